"""Score runs against gold. Nothing here knows where a run came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import fmean

from workbench.errors import WorkbenchError, some_of
from workbench.evaluation import matching, metrics, semantic, statistics
from workbench.evaluation.averages import averages, terms_of
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.learning import Learning
from workbench.evaluation.metrics import Coverage, Cutoff, Matches, depth, mean, places
from workbench.evaluation.results import Result, Run, Section
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.language import Language
from workbench.methods.base import THIS_SET
from workbench.methods.llm.costs import cost, total
from workbench.methods.popular import Popular
from workbench.runs.store import Prediction, unpack
from workbench.runtime.workers import Workers, batches
from workbench.text.matching import Matcher

DocumentPredictions = tuple[GoldDocument, Sequence[Prediction]]  # a prediction of each run

_MISSING = Prediction()
_BYTES_A_TASK = 1_000_000
SMALL_INDEX = 10_000
_MOST = 0.5
_LONG_LIST = 40
# A dictionary of lemmas takes seconds to load, so it is tried only where much gold is absent.
_LEMMAS_TRIED_BELOW = 0.7
_LEMMAS_TRIED_ON = 200
_FAR_MORE = 0.08


def match_runs(
    section: Section, runs: Sequence[Run], experiment: Experiment, workers: Workers = Workers(1)
) -> Section:
    """The section with a result for each run, but no metrics or statistics yet."""
    columns = [_in_order(run, section) for run in runs]
    rows = zip(section.documents, zip(*columns, strict=True), strict=True)
    shown = Experiment(k=experiment.k, metrics=experiment.metrics)  # its methods may not pickle
    match_batch = partial(_match_batch, section.matcher, shown)
    found = chain.from_iterable(workers.map(match_batch, batches(rows, _size, _BYTES_A_TASK)))
    results = map(partial(_result, section, experiment), runs, zip(*found, strict=True))
    return replace(section, results=tuple(results))


def score_runs(
    section: Section, runs: Sequence[Run], experiment: Experiment, workers: Workers = Workers(1)
) -> Section:
    """The section with a result for each run, its intervals, and its tests against the baseline."""
    runs = [_with_failure_notice(run, section) for run in runs]
    floors = _floor_runs(section, runs)
    results = match_runs(section, [*runs, *floors], experiment, workers).results
    for result in results:
        _check_depth(result)
    if cutoffs := metrics.semantic_cutoffs(experiment.metrics):
        results = _with_semantic_matches(section, results, cutoffs)
    results = tuple(map(_with_metrics, results))
    results, floor = results[: len(runs)], results[-1] if floors else None
    terms, seed = [[result.terms] for result in results], results[0].experiment.seed
    sets, lowest = [section.documents], floor.metrics if floor else {}
    results, verdicts = statistics.compare(results, terms, sets, experiment, seed, lowest)
    return replace(section, results=results, floor=floor, verdicts=verdicts)


def _floor_runs(section: Section, runs: Sequence[Run]) -> list[Run]:
    """The run of `popular`, unless the table has it already."""
    if not section.popular or any(run.signature.get("method") == Popular.name for run in runs):
        return []
    lists = {name: Prediction(lines) for lines, ids in section.popular.items() for name in ids}
    return [Run(Popular.name, lists, {}, runs[0].experiment, learning=Learning(THIS_SET))]


def _in_order(run: Run, section: Section) -> tuple[Prediction, ...]:
    return tuple(run.predictions.get(name, _MISSING) for name in section.ids)


def _result(section: Section, shown: Experiment, run: Run, matches: tuple[Matches, ...]) -> Result:
    predictions = _in_order(run, section)
    seconds = mean(prediction.cpu_seconds for prediction in predictions)
    tokens, longest = total(prediction.tokens for prediction in predictions), shown.longest
    return Result(
        lang=section.lang,
        gold=section.gold,
        method=run.name,
        learned_from=run.learning.source,
        run=run,
        experiment=replace(run.experiment, k=shown.k, average=shown.average),
        predictions=predictions,
        matches=matches,
        returned=fmean([min(m.returned, places(longest, m.gold)) for m in matches]),
        not_in_text=mean(m.not_in_text for m in matches),
        unjudged=mean(m.unjudged for m in matches),
        gold_size=fmean([m.gold for m in matches]),
        gold_present=fmean([m.present / m.gold for m in matches]),
        candidates=mean(m.coverage[0] for m in matches if m.coverage),
        gold_in_candidates=mean(len(m.coverage[1]) / m.gold for m in matches if m.coverage),
        documents=len(matches),
        failures=sum(bool(prediction.error) for prediction in predictions),
        cpu_seconds=None if seconds is None else seconds * len(matches),
        input_tokens=tokens and tokens[0],
        output_tokens=tokens and tokens[1],
        cost=cost(tokens, run.price),
    )


def _with_metrics(result: Result) -> Result:
    values = metrics.per_document(result.matches, result.experiment.k, result.experiment.precision)
    terms = terms_of(result.matches, values, result.experiment)
    figures = dict(zip(values, averages(terms), strict=True))
    return replace(result, by_document=values, terms=terms, metrics=figures)


def _with_semantic_matches(
    section: Section, results: Sequence[Result], cutoffs: Sequence[Cutoff]
) -> tuple[Result, ...]:
    encoder = semantic.checked_encoder(section.gold, section.documents)
    rows = [
        (
            GoldKeys(document, section.matcher),
            [result.predictions[number].phrases for result in results],
            [result.matches[number] for result in results],
        )
        for number, document in enumerate(section.documents)
    ]
    columns = zip(*semantic.with_similarities(rows, cutoffs), strict=True)
    return tuple(
        replace(result, matches=matches, encoder=encoder)
        for result, matches in zip(results, columns, strict=True)
    )


def _match_batch(
    matcher: Matcher, experiment: Experiment, batch: Sequence[DocumentPredictions]
) -> list[list[Matches]]:
    """For each document, the matches of each run."""
    cutoffs, longest, headline = (
        experiment.k,
        experiment.longest,
        metrics.cutoff_of(experiment.headline),
    )

    def match_all(gold: GoldKeys, predictions: Sequence[Prediction]) -> Iterator[Matches]:
        deepest = depth(cutoffs, len(gold))
        shown, judged = places(longest, len(gold)), places(headline, len(gold))
        coverages: dict[bytes, Coverage] = {}  # several methods often have the same candidates
        for prediction in predictions:
            if isinstance(coverage := prediction.candidates, bytes):
                if coverage not in coverages:
                    coverages[coverage] = matching.covered(gold, unpack(coverage))
                coverage = coverages[coverage]
            keys = matching.distinct_keys(prediction.phrases, matcher, deepest)
            yield matching.match_keys(gold, keys, deepest, coverage)._replace(
                not_in_text=matching.share_not_in_text(gold, keys[:shown]),
                unjudged=matching.share_unjudged(gold, keys[:judged]),
            )

    return [list(match_all(GoldKeys(document, matcher), lists)) for document, lists in batch]


def _size(row: DocumentPredictions) -> int:
    document, predictions = row
    return len(document.text) + sum(len(p.lines) + 3 * len(p.candidates or ()) for p in predictions)


def _with_failure_notice(run: Run, section: Section) -> Run:
    errors = {name: answer.error for name, answer in run.predictions.items() if answer.error}
    if not errors:
        return run
    first = min(errors)
    again = ", and is tried again if you evaluate again"
    if any(prediction.tokens for prediction in run.predictions.values()):
        again = ". One without a reply is tried again next time; a bad reply is kept until --fresh"
    text = (
        f"{{methods}} failed on {len(errors):,} of the {len(section.documents):,} documents "
        f"(ids: {some_of(sorted(errors))}). Each scores 0{again}. On '{first}': {errors[first]}"
    )
    return replace(run, notices=tuple(dict.fromkeys((*run.notices, text))))


def _check_depth(result: Result) -> None:
    """A list that was cut off must not be scored as if the method had returned no more."""
    if "changed" in result.run.signature:  # its phrases may now be repeats, and a notice says so
        return
    short = [
        matches.returned
        for prediction, matches in zip(result.predictions, result.matches, strict=True)
        if not prediction.complete and matches.returned < depth(result.experiment.k, matches.gold)
    ]
    if short:
        raise WorkbenchError(
            f"The run of {result.method} was saved only as deep as k = {min(short):,}. "
            "Choose cut-offs within that, or evaluate again with a larger --k. The cut-off M, and "
            "present and absent gold apart, need whole lists: --k M."
        )


def advice(section: Section, language: Language, shown: Sequence[str]) -> Iterator[str]:
    """Notices on what holds the scores down, other than the methods. `shown` names the metrics."""
    present = section.results[0].gold_present
    gain = _gain_by_lemmas(section, language) if present < _LEMMAS_TRIED_BELOW else 0
    if round(present, 2) < _MOST:
        yield (
            f"Most gold is absent from the texts: only {present:.0%} occurs in them, and no "
            "extractor's recall can pass that. If the gold is tags or subject headings, "
            "-m ranker+tags can give them all the same."
        )
    if gain >= _FAR_MORE:
        yield (
            f"--match lemma would find far more of the gold in the texts: about "
            f"{present + gain:.0%}, not {present:.0%}."
        )
    long = [r.method for r in section.results if fmean(m.returned for m in r.matches) > _LONG_LIST]
    if long and any(name.endswith("@M") for name in shown):
        yield (
            f"On average, {', '.join(long)} returned over {_LONG_LIST} phrases a document. A "
            "metric @M counts them all, so it suits only methods that choose their number."
        )
    indexes = filter(None, (result.run.resources.get("index") for result in section.results))
    if any(index["articles"] < SMALL_INDEX for index in indexes):
        yield f"The index is small (under {SMALL_INDEX:,} articles), so QPP's features can mislead."


def _gain_by_lemmas(section: Section, language: Language) -> float:
    """The further share of the gold that matching by lemma would find in the texts."""
    documents = section.documents[:_LEMMAS_TRIED_ON]
    if section.matcher.mode == "lemma" or any(document.stemmed for document in documents):
        return 0

    def present(matcher: Matcher) -> float:
        return fmean(fmean(GoldKeys(document, matcher).present) for document in documents)

    try:
        return present(language.matcher("lemma")) - present(section.matcher)
    except WorkbenchError:  # no lemmas are installed for this language
        return 0
