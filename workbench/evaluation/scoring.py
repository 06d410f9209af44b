"""Score runs against gold. Nothing here knows where a run came from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from statistics import fmean

from workbench.errors import WorkbenchError, some_of
from workbench.evaluation import matching, metrics, semantic, statistics
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.metrics import Coverage, Matches, depth, mean, places
from workbench.evaluation.results import Learning, Result, Run, Section
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.language import Language
from workbench.methods.base import THIS_SET
from workbench.methods.llm.costs import cost, total
from workbench.methods.popular import Popular
from workbench.runs.store import Prediction, unpack
from workbench.runtime.workers import Workers, batches
from workbench.text.matching import Matcher

DocumentPredictions = tuple[GoldDocument, Sequence[Prediction]]  # a prediction of each run

_BYTES_A_TASK = 1_000_000
SMALL_INDEX = 10_000
_MOST = 0.5
_LONG_LIST = 40
# A dictionary of lemmas takes seconds to load, so it is tried only where much gold is absent.
_LEMMAS_TRIED_BELOW = 0.7
_LEMMAS_TRIED_ON = 200
_FAR_MORE = 0.08


def score_runs(section: Section, experiment: Experiment, workers: Workers = Workers(1)) -> Section:
    """The section with a result for each run, its intervals, and its tests against the baseline."""
    runs, count = [_with_failure_notice(run, section) for run in section.runs], len(section.runs)
    if section.popular and all(run.signature.get("method") != Popular.name for run in runs):
        lists = {name: Prediction(lines) for lines, ids in section.popular.items() for name in ids}
        runs.append(Run(Popular.name, lists, {}, runs[0].experiment, learning=Learning(THIS_SET)))
    matched, encoder = match_runs(section, runs, experiment, workers), ""
    for run, matches in zip(runs, matched, strict=True):
        _check_depth(run, section, matches, experiment)
    if cutoffs := metrics.semantic_cutoffs(experiment.metrics):
        encoder = semantic.checked_encoder(section.gold, section.documents)
        golds = (GoldKeys(document, section.matcher) for document in section.documents)
        phrases = ([answer.phrases for answer in row] for _, row in _by_document(section, runs))
        rows = list(zip(golds, phrases, zip(*matched, strict=True), strict=True))
        matched = list(zip(*semantic.with_similarities(rows, cutoffs), strict=True))
    results = tuple(map(partial(result_of, section, experiment, encoder=encoder), runs, matched))
    results, floor = results[:count], results[-1] if len(runs) > count else None
    terms, seed = [[result.terms] for result in results], results[0].experiment.seed
    sets, lowest = [section.documents], floor.metrics if floor else {}
    results, verdicts = statistics.compare(results, terms, sets, experiment, seed, lowest)
    return replace(section, runs=runs[:count], results=results, floor=floor, verdicts=verdicts)


def match_runs(
    section: Section, runs: Sequence[Run], experiment: Experiment, workers: Workers = Workers(1)
) -> list[tuple[Matches, ...]]:
    """For each run, its matches on each document."""
    tasks = batches(_by_document(section, runs), _size, _BYTES_A_TASK)
    found = workers.map(partial(_match_batch, section.matcher, experiment), tasks)
    return list(zip(*chain.from_iterable(found), strict=True))


def result_of(
    section: Section, shown: Experiment, run: Run, matches: tuple[Matches, ...], encoder: str = ""
) -> Result:
    """The run's figures, without intervals and tests."""
    predictions = tuple(map(run.prediction, section.ids))
    experiment = replace(run.experiment, k=shown.k, average=shown.average)
    by_document, terms, figures = statistics.measure(matches, experiment)
    seconds = mean(prediction.cpu_seconds for prediction in predictions)
    tokens, longest = total(prediction.tokens for prediction in predictions), shown.longest
    return Result(
        lang=section.lang,
        gold=section.gold,
        method=run.name,
        learned_from=run.learning.source,
        run=run,
        experiment=experiment,
        matches=matches,
        by_document=by_document,
        terms=terms,
        metrics=figures,
        encoder=encoder,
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


def _by_document(section: Section, runs: Sequence[Run]) -> Iterator[DocumentPredictions]:
    return ((gold, [run.prediction(gold.id) for run in runs]) for gold in section.documents)


def _match_batch(
    matcher: Matcher, experiment: Experiment, batch: Sequence[DocumentPredictions]
) -> list[list[Matches]]:
    """For each document, the matches of each run."""
    longest, headline = experiment.longest, metrics.cutoff_of(experiment.headline)

    def match_all(gold: GoldKeys, predictions: Sequence[Prediction]) -> Iterator[Matches]:
        deepest = depth(experiment.k, len(gold))
        shown, judged = places(longest, len(gold)), places(headline, len(gold))
        coverages: dict[bytes, Coverage] = {}  # several methods often have the same candidates
        for prediction in predictions:
            if isinstance(coverage := prediction.candidates, bytes):
                if coverage not in coverages:
                    keys = matcher.keys(unpack(coverage))
                    coverages[coverage] = len(keys), tuple(sorted(gold.accepting(keys)))
                coverage = coverages[coverage]
            matches = matching.match(gold, prediction.phrases, deepest, shown, judged)
            yield matches._replace(coverage=coverage)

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


def _check_depth(run: Run, section: Section, matches: Sequence[Matches], shown: Experiment) -> None:
    """A list that was cut off must not be scored as if the method had returned no more."""
    if "changed" in run.signature:  # its phrases may now be repeats, and a notice says so
        return
    short = [
        found.returned
        for name, found in zip(section.ids, matches, strict=True)
        if not run.prediction(name).complete and found.returned < depth(shown.k, found.gold)
    ]
    if short:
        raise WorkbenchError(
            f"The run of {run.name} was saved only as deep as k = {min(short):,}. "
            "Choose cut-offs within that, or evaluate again with a larger --k. The cut-off M, and "
            "present and absent gold apart, need whole lists: --k M."
        )


def advice(section: Section, language: Language, shown: Sequence[str]) -> Iterator[str]:
    """Notices on what holds the scores down, other than the methods. `shown` names the metrics."""
    present = section.results[0].gold_present
    gain = _gain_by_lemmas(section, language) if present < _LEMMAS_TRIED_BELOW else 0
    methods = (result.run.signature.get("method", "") for result in section.results)
    if round(present, 2) < _MOST and not any(name.startswith("ranker+tags") for name in methods):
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
