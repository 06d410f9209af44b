"""Print the tables of reports/judging.md: python -m scripts.simulate_judge BENCHMARKS

A judge who answers from a set's gold goes through `Workbench.judge`. Each trial then draws from
those documents with replacement, so their means are the truth, and looks after every document.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import t as student

from workbench import Workbench
from workbench.arrays import Floats
from workbench.evaluation.pooling import MARGIN, PoolScores, Shares, decide
from workbench.evaluation.statistics import ALPHA
from workbench.goldset.model import GoldKeys
from workbench.workspace import Workspace

# The shipped ranker has not learned from their test splits.
SETS = {
    "inspec": "en",
    "semeval2010": "en",
    "krapivin-abstracts": "en",
    "kirjastonhoitaja-fi": "fi",
    "lohelp-nl": "nl",
}
METHODS = ("ranker", "yake", "likey")
_JUDGED, _LOOKS = 200, 300
_TRIALS, _EQUAL_TRIALS = 200, 1000
_FIRST_T_TEST, _FORECAST_AT = 5, 10
_TOP = 10
_NEAR_MARGIN = (MARGIN, MARGIN + 0.01)
# Leads that are far from normal, with their chances. The means are 0, or the margin.
_SKEWED: dict[str, dict[float, float]] = {
    "10 points ahead on 9 documents in 10, else 90 behind": {0.1: 0.9, -0.9: 0.1},
    "20 points ahead on 3 documents in 4, else 60 behind": {0.2: 0.75, -0.6: 0.25},
    "tied on 9 documents in 10, else 10 points either way": {0: 0.9, 0.1: 0.05, -0.1: 0.05},
    "tied on 9 documents in 10, else 50 points ahead": {0: 0.9, 0.5: 0.1},
    "tied on 19 documents in 20, else 100 points ahead": {0: 0.95, 1: 0.05},
}


def judge(path: Path, lang: str) -> PoolScores:
    with TemporaryDirectory() as home:
        bench, matcher = Workbench(home), Workspace(Path(home)).language(lang).matcher()
        bench.import_gold(path, lang, "answers")
        documents = bench.gold("answers", lang).documents
        gold = {document.id: GoldKeys(document, matcher) for document in documents}
        judging = bench.judge(path, lang, METHODS, top=_TOP, limit=_JUDGED)
        while sheet := judging.sheet():
            good = {text for text in sheet.phrases if matcher.key(text) in gold[sheet.id].entries}
            judging.answer(sheet.id, good, set(sheet.phrases) - good)
        return judging.verdict()


def precisions_of(scores: PoolScores) -> Floats:
    """A row for each method, and a column for each document."""
    return np.array([[one.precision(method, _TOP) for one in scores.judged] for method in METHODS])


def looks(values: Floats, phrases: float = _TOP) -> Iterator[Shares]:
    """The sample after each document."""
    counts = np.arange(1, len(values) + 1)
    means = values.cumsum() / counts
    variances = ((values**2).cumsum() - counts * means**2) / np.maximum(counts - 1, 1)
    for count, mean, variance in zip(
        counts.tolist(), means.tolist(), variances.tolist(), strict=True
    ):
        yield Shares(count, mean, variance, phrases)


def first_verdict(precisions: Floats, truth: Floats) -> tuple[float, bool]:
    """After how many documents the leader is ahead of or level with all, and whether falsely."""
    pairs = list(combinations(range(len(truth)), 2))
    leaders = precisions.cumsum(axis=1).argmax(axis=0)
    samples = zip(*(looks(precisions[a] - precisions[b]) for a, b in pairs), strict=True)
    for leader, leads in zip(leaders, samples, strict=True):
        claims = [
            (outcome, round(truth[leader] - truth[b if leader == a else a], 9))
            for (a, b), (_, outcome) in zip(pairs, decide(leads), strict=True)
            if leader in (a, b)
        ]
        if all(outcome != "open" for outcome, _ in claims):
            holds = (lead > 0 if said == "ahead" else abs(lead) < MARGIN for said, lead in claims)
            return leads[0].count, not all(holds)
    return np.inf, False


def t_test_rejects(leads: Floats) -> bool:
    """Whether a paired t-test is significant at any look."""
    counts = np.arange(1, len(leads) + 1)[_FIRST_T_TEST - 1 :]
    sums, squares = (np.cumsum(terms)[_FIRST_T_TEST - 1 :] for terms in (leads, leads**2))
    variance = np.maximum(squares - sums**2 / counts, 0) / (counts - 1)
    return bool((abs(sums) > student.isf(ALPHA / 2, counts - 1) * np.sqrt(variance * counts)).any())


def shown(documents: float) -> str:
    return f"{documents:.0f}" if documents <= _LOOKS else f"over {_LOOKS}"


def documents_needed(precisions: Floats, random: np.random.Generator) -> list[str]:
    draws = random.integers(precisions.shape[1], size=(_TRIALS, _LOOKS))
    trials = [first_verdict(precisions[:, drawn], precisions.mean(axis=1)) for drawn in draws]
    counts, wrong = zip(*trials, strict=True)
    quantiles = np.quantile(counts, [0.5, 0.9], method="higher")
    return [*map(shown, quantiles), f"{np.mean(wrong):.1%}"]


def swapped(precisions: Floats, random: np.random.Generator) -> Floats:
    """A coin decides on each document which of two methods is called the first."""
    drawn = precisions[:2, random.integers(precisions.shape[1], size=_LOOKS)]
    return random.permuted(drawn, axis=0)


def failing(precisions: Floats, random: np.random.Generator) -> Floats:
    """The better of two methods fails just often enough to have the other's mean."""
    drawn = precisions[:2, random.integers(precisions.shape[1], size=_LOOKS)]
    means = precisions[:2].mean(axis=1)
    drawn[means.argmax()] *= random.random(_LOOKS) < means.min() / means.max()
    return drawn


def false_verdicts(
    precisions: Floats,
    equalise: Callable[[Floats, np.random.Generator], Floats],
    random: np.random.Generator,
) -> list[str]:
    trials = [equalise(precisions, random) for _ in range(_EQUAL_TRIALS)]
    ours = np.mean([first_verdict(trial, np.zeros(2))[1] for trial in trials])
    naive = np.mean([t_test_rejects(first - second) for first, second in trials])
    return [f"{ours:.1%}", f"{naive:.1%}"]


def wrong_verdicts(leads: Floats, lead: float) -> str:
    """`leads` has a row for each trial, and the true mean `lead`."""
    truth = np.array([lead, 0])
    return f"{np.mean([first_verdict(np.array([row, 0 * row]), truth)[1] for row in leads]):.1%}"


def near_margin(precisions: Floats, random: np.random.Generator) -> Iterator[str]:
    """Wrong verdicts at each true lead: by a biased coin, then against a failing copy."""
    shape, gaps = (_EQUAL_TRIALS, _LOOKS), abs(precisions[0] - precisions[1])
    for lead in _NEAR_MARGIN:
        assert lead <= gaps.mean(), "no coin gives this lead"
        signs = np.where(random.random(shape) < (1 + lead / gaps.mean()) / 2, 1, -1)
        yield wrong_verdicts(signs * random.choice(gaps, shape), lead)
    for lead in _NEAR_MARGIN:
        fails = random.random(shape) < lead / precisions[0].mean()
        yield wrong_verdicts(fails * random.choice(precisions[0], shape), lead)


def coverage(trials: Floats, truth: float, phrases: float = _TOP) -> float:
    """The share of trials whose interval holds the truth at every look."""
    intervals = ((sample.interval(-1) for sample in looks(row, phrases)) for row in trials)
    return float(np.mean([all(low <= truth <= high for low, high in row) for row in intervals]))


def coverages(scores: PoolScores, random: np.random.Generator) -> Iterator[str]:
    """The lowest among the precisions, the recalls, the leads, and the leads of equal methods."""
    precisions, shape = precisions_of(scores), (_EQUAL_TRIALS, _LOOKS)
    with_good = [one for one in scores.judged if any(one.goodness.values())]
    recalls = np.array([[one.recall(method) for one in with_good] for method in METHODS])
    good = harmonic_mean([sum(one.goodness.values()) for one in with_good])
    leads = np.array([first - second for first, second in combinations(precisions, 2)])
    for rows, phrases in ((precisions, _TOP), (recalls, good), (leads, _TOP)):
        yield f"{min(coverage(random.choice(row, shape), row.mean(), phrases) for row in rows):.1%}"
    for equalise in (swapped, failing):
        trials = np.array([equalise(precisions, random) for _ in range(_EQUAL_TRIALS)])
        yield f"{coverage(trials[:, 0] - trials[:, 1], 0):.1%}"


def forecasts(scores: PoolScores, random: np.random.Generator) -> list[str]:
    """The forecast total divided by the true one, in trials that have no verdict by then."""
    precisions, ratios = precisions_of(scores), []
    for drawn in random.integers(scores.documents, size=(_TRIALS, _LOOKS)):
        early = replace(scores, judged=tuple(scores.judged[at] for at in drawn[:_FORECAST_AT]))
        if needed := early.documents_needed:
            total, _ = first_verdict(precisions[:, drawn], precisions.mean(axis=1))
            ratios.append((_FORECAST_AT + needed) / total)
    return [f"{ratio:.1f}" for ratio in np.quantile(ratios, [0.1, 0.5, 0.9])]


def documents_to_level(precisions: Floats, random: np.random.Generator) -> str:
    trials = (first_verdict(swapped(precisions, random), np.zeros(2)) for _ in range(_TRIALS))
    return shown(float(np.median([count for count, is_wrong in trials if not is_wrong])))


def skewed(chances: dict[float, float]) -> list[str]:
    values, weights = np.array(list(chances.items())).T
    leads = values[np.random.default_rng(0).choice(len(values), (_EQUAL_TRIALS, _LOOKS), p=weights)]
    lead = round(values @ weights, 9)
    return [f"{abs(100 * lead):.0f}", wrong_verdicts(leads, lead)]


def table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for row in (header, [":--", *["--:"] * (len(header) - 1)], *rows):
        yield f"| {' | '.join(row)} |"
    yield ""


def main(benchmarks: Path) -> None:
    needed, false, level, covered, forecast = [], [], [], [], []
    for name, lang in SETS.items():
        scores = judge(benchmarks / name / "test.jsonl.xz", lang)
        precisions, random = precisions_of(scores), np.random.default_rng(0)
        means = [f"{100 * mean:.1f}" for mean in precisions.mean(axis=1)]
        two, three = (documents_needed(rows, random) for rows in (precisions[:2], precisions))
        needed.append([name, str(precisions.shape[1]), *means, *two, *three])
        rates = (false_verdicts(precisions, equalise, random) for equalise in (swapped, failing))
        false.append([name, *(rate for pair in rates for rate in pair)])
        level.append(
            [name, documents_to_level(precisions, random), *near_margin(precisions, random)]
        )
        covered.append([name, *coverages(scores, random)])
        forecast.append([name, *forecasts(scores, random)])
    stops = [f"{n}: {what}" for n in ("Two", "Three") for what in ("median", "90%", "wrong")]
    tests = [f"{how}: {test}" for how in ("Swapped", "Failing") for test in ("judge", "t-test")]
    print(*table(["Set", "Judged", *METHODS, *stops], needed), sep="\n")
    print(*table(["Set", *tests], false), sep="\n")
    ways = ("Biased coin", "Failing copy")
    near = [f"{how}, lead {100 * lead:.0f}: wrong" for how in ways for lead in _NEAR_MARGIN]
    print(*table(["Set", "Swapped: median to level", *near], level), sep="\n")
    figures = ("precision", "recall", "lead", "swapped", "failing")
    print(*table(["Set", *(f"Covered: {figure}" for figure in figures)], covered), sep="\n")
    ratios = [f"Forecast / true: {quantile}" for quantile in ("10%", "median", "90%")]
    print(*table(["Set", *ratios], forecast), sep="\n")
    rows = [[label, *skewed(chances)] for label, chances in _SKEWED.items()]
    print(*table(["A method is", "True lead", "Wrong"], rows), sep="\n", end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
