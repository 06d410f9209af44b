"""Print the tables of reports/judging.md: python -m scripts.simulate_judge BENCHMARKS

A judge who answers from a set's gold goes through `Workbench.judge`. Each trial then draws from
those documents with replacement, so their means are the truth, and looks after every document.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import t as student

from workbench import Workbench
from workbench.arrays import Floats
from workbench.evaluation.pooling import MARGIN, decide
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
_FIRST_T_TEST = 5


def judged_precisions(path: Path, lang: str) -> Floats:
    """A row for each method, and a column for each document."""
    with TemporaryDirectory() as home:
        bench, matcher = Workbench(home), Workspace(Path(home)).language(lang).matcher()
        bench.import_gold(path, lang, "answers")
        documents = bench.gold("answers", lang).documents
        gold = {document.id: GoldKeys(document, matcher) for document in documents}
        judging = bench.judge(path, lang, METHODS, limit=_JUDGED)
        while sheet := judging.sheet():
            good = {text for text in sheet.phrases if matcher.key(text) in gold[sheet.id].entries}
            judging.answer(sheet.id, good, set(sheet.phrases) - good)
        rows = judging.verdict().to_json(per_document=True)["per_document"]
    return np.array([row["precision"] for row in rows]).reshape(len(METHODS), -1)


def first_verdict(precisions: Floats, truth: Floats) -> tuple[float, bool]:
    """After how many documents the leader is ahead of or level with all, and whether falsely."""
    for count in range(1, precisions.shape[1] + 1):
        seen = precisions[:, :count]
        pairs = list(combinations(np.argsort(-seen.mean(axis=1), kind="stable"), 2))
        tests = decide([seen[first] - seen[second] for first, second in pairs])
        claims = [
            (outcome, truth[first] - truth[second])
            for (first, second), (_, outcome) in zip(pairs[: len(truth) - 1], tests, strict=False)
        ]
        if all(outcome != "open" for outcome, _ in claims):
            holds = (lead > 0 if said == "ahead" else abs(lead) < MARGIN for said, lead in claims)
            return count, not all(holds)
    return np.inf, False


def t_test_rejects(leads: Floats) -> bool:
    """Whether a paired t-test is significant at any look."""
    counts = np.arange(1, len(leads) + 1)[_FIRST_T_TEST - 1 :]
    sums, squares = (np.cumsum(terms)[_FIRST_T_TEST - 1 :] for terms in (leads, leads**2))
    variance = np.maximum(squares - sums**2 / counts, 0) / (counts - 1)
    return bool((abs(sums) > student.isf(ALPHA / 2, counts - 1) * np.sqrt(variance * counts)).any())


def documents_needed(precisions: Floats, random: np.random.Generator) -> list[str]:
    draws = random.integers(precisions.shape[1], size=(_TRIALS, _LOOKS))
    trials = [first_verdict(precisions[:, drawn], precisions.mean(axis=1)) for drawn in draws]
    counts, wrong = zip(*trials, strict=True)
    quantiles = np.quantile(counts, [0.5, 0.9], method="higher")
    shown = [f"{count:.0f}" if count <= _LOOKS else f"over {_LOOKS}" for count in quantiles]
    return [*shown, f"{np.mean(wrong):.1%}"]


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


def table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    for row in (header, [":--", *["--:"] * (len(header) - 1)], *rows):
        yield f"| {' | '.join(row)} |"
    yield ""


def main(benchmarks: Path) -> None:
    needed, false = [], []
    for name, lang in SETS.items():
        precisions = judged_precisions(benchmarks / name / "test.jsonl.xz", lang)
        random = np.random.default_rng(0)
        means = [f"{100 * mean:.1f}" for mean in precisions.mean(axis=1)]
        two, three = (documents_needed(rows, random) for rows in (precisions[:2], precisions))
        needed.append([name, str(precisions.shape[1]), *means, *two, *three])
        rates = (false_verdicts(precisions, equalise, random) for equalise in (swapped, failing))
        false.append([name, *(rate for pair in rates for rate in pair)])
    stops = [f"{n}: {what}" for n in ("Two", "Three") for what in ("median", "90%", "wrong")]
    tests = [f"{how}: {test}" for how in ("Swapped", "Failing") for test in ("judge", "t-test")]
    print(*table(["Set", "Judged", *METHODS, *stops], needed), sep="\n")
    print(*table(["Set", *tests], false), sep="\n", end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
