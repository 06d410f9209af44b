"""Score runs against gold. Nothing here knows where a run came from."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from workbench.errors import WorkbenchError, some_of
from workbench.evaluation.comparison import compare
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import (
    Coverage,
    Matches,
    covered,
    distinct_keys,
    match_keys,
    share_not_in_text,
    share_unjudged,
)
from workbench.evaluation.metrics import Cutoff, cutoff_of, depth, places, semantic_cutoffs
from workbench.evaluation.results import Result, Section
from workbench.evaluation.run import Run
from workbench.evaluation.semantic import checked_encoder, with_similarities
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import GoldDocument
from workbench.runs.store import Prediction, unpack
from workbench.runtime.workers import Workers, batches
from workbench.text.matching import Matcher

# A document, and each run's prediction for it.
Row = tuple[GoldDocument, Sequence[Prediction]]

_MISSING = Prediction()
_BYTES_A_TASK = 1_000_000


def match_runs(
    section: Section, runs: Sequence[Run], experiment: Experiment, workers: Workers = Workers(1)
) -> Section:
    """The section with a result for each run, but no statistics yet."""
    columns = [tuple(run.predictions.get(name, _MISSING) for name in section.ids) for run in runs]
    rows = zip(section.documents, zip(*columns, strict=True), strict=True)
    headline = cutoff_of(experiment.headline)
    match_rows = partial(_match_rows, section.matcher, experiment.k, experiment.longest, headline)
    found = [
        row for part in workers.map(match_rows, batches(rows, _size, _BYTES_A_TASK)) for row in part
    ]
    results = (
        Result(
            section.lang,
            section.gold,
            run.name,
            run,
            replace(run.experiment, k=experiment.k),
            predictions,
            matches,
        )
        for run, predictions, matches in zip(runs, columns, zip(*found, strict=True), strict=True)
    )
    return replace(section, results=tuple(results))


def score_runs(
    section: Section, runs: Sequence[Run], experiment: Experiment, workers: Workers = Workers(1)
) -> Section:
    """The section with a result for each run, its intervals, and its tests against the baseline."""
    runs = [_with_failures_told(run, section) for run in runs]
    results = match_runs(section, runs, experiment, workers).results
    for result in results:
        _check_depth(result)
    if cutoffs := semantic_cutoffs(experiment.metrics):
        results = _with_meanings(section, results, cutoffs)
    rows = {result.method: [result.per_document()] for result in results}
    found = compare(rows, [section.documents], experiment, results[0].experiment.seed)
    completed = (result.with_statistics(found) for result in results)
    return replace(section, results=tuple(completed), verdicts=found.verdicts)


def _with_meanings(
    section: Section, results: Sequence[Result], cutoffs: Sequence[Cutoff]
) -> tuple[Result, ...]:
    encoder = checked_encoder(section.gold, section.documents)
    rows = [
        (
            GoldKeys(document, section.matcher),
            [each.predictions[number].phrases for each in results],
            [each.matches[number] for each in results],
        )
        for number, document in enumerate(section.documents)
    ]
    columns = zip(*with_similarities(rows, cutoffs), strict=True)
    return tuple(
        replace(result, matches=matches, encoder=encoder)
        for result, matches in zip(results, columns, strict=True)
    )


def _match_rows(
    matcher: Matcher,
    cutoffs: Sequence[Cutoff],
    longest: Cutoff,
    headline: Cutoff,
    rows: Sequence[Row],
) -> list[list[Matches]]:
    golds = ((GoldKeys(document, matcher), predictions) for document, predictions in rows)
    return [
        _match_all(
            gold,
            each,
            depth(cutoffs, len(gold)),
            places(longest, len(gold)),
            places(headline, len(gold)),
        )
        for gold, each in golds
    ]


def _match_all(
    gold: GoldKeys, predictions: Sequence[Prediction], deepest: int, top: int, headline: int
) -> list[Matches]:
    coverages: dict[bytes, Coverage] = {}  # several methods often have the same candidates
    found = []
    for prediction in predictions:
        if isinstance(coverage := prediction.candidates, bytes):
            if coverage not in coverages:
                coverages[coverage] = covered(gold, unpack(coverage))
            coverage = coverages[coverage]
        keys = distinct_keys(prediction.phrases, gold.matcher, deepest)
        absent, unjudged = (
            share_not_in_text(gold, keys[:top]),
            share_unjudged(gold, keys[:headline]),
        )
        matches = match_keys(gold, keys, deepest, coverage)
        found.append(matches._replace(not_in_text=absent, unjudged=unjudged))
    return found


def _size(row: Row) -> int:
    document, predictions = row
    return len(document.text) + sum(len(p.lines) + 3 * len(p.candidates or ()) for p in predictions)


def _with_failures_told(run: Run, section: Section) -> Run:
    errors = {name: each.error for name, each in run.predictions.items() if each.error}
    if not errors:
        return run
    first = min(errors)
    again = ", and is tried again if you evaluate again"
    if any(prediction.tokens for prediction in run.predictions.values()):
        again = ". One without a reply is tried again next time; a bad reply is kept until --fresh"
    text = (
        f"{{methods}} failed on {len(errors):,} of the {len(section.documents):,} documents "
        f"({some_of(sorted(errors))}). Each scores 0{again}. On '{first}': {errors[first]}"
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
