"""Why scores are what they are: one document's hits and misses, and those of a whole gold set.

Unlike the metrics, a set's figures pool all gold phrases, so that a long list counts for more.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from workbench.evaluation.experiment import Experiment
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import WHOLE_LIST, Cutoff, cutoff_of, places
from workbench.evaluation.results import Result, Section
from workbench.goldset.model import GoldDocument, GoldKeys

PhraseStatus = Literal["hit", "repeat", "wrong"]  # a repeat is another form of an earlier hit

CAUSES = ("not in the text", "not a candidate", "ranked too low", "not returned", "no answer")
_ABSENT, _NO_CANDIDATE, _TOO_LOW, _NOT_RETURNED, _NO_ANSWER = CAUSES
# The classes of length and of frequency, each by the largest value in it.
_WORDS = {1: "1 word", 2: "2 words", 3: "3 words", WHOLE_LIST: "4+ words"}
_CHARACTERS = {2: "1-2 chars", 4: "3-4 chars", 6: "5-6 chars", WHOLE_LIST: "7+ chars"}
_OCCURRENCES = {0: "never", 1: "once", 2: "twice", 5: "3-5 times", WHOLE_LIST: "6+ times"}
_WRONG_PHRASES = 10
_EXAMPLES = 3  # for each of the two methods


@dataclass(frozen=True)
class Review:
    """One list of phrases on one document."""

    phrases: list[tuple[str, PhraseStatus]]  # the top k
    misses: list[tuple[str, str]]  # each gold phrase that is not among them, with the cause

    @property
    def hits(self) -> int:
        return sum(status == "hit" for _, status in self.phrases)


@dataclass(frozen=True)
class Inspection:
    document: GoldDocument
    gold: int
    k: int
    reviews: dict[str, Review]  # by method
    notices: Sequence[str]


def review(gold: GoldKeys, result: Result, row: int, k: int, depth: int) -> Review:
    """One document's top k phrases and misses. The result has read its list `depth` deep."""
    prediction, matches = result.run.prediction(gold.document.id), result.matches[row]
    read = distinct_phrases(prediction.phrases, gold.matcher, depth)
    keys = list(read)
    in_top = gold.hits(keys[:k])
    ranks = {entry: max(rank, k + 1) for entry, rank in gold.hits(keys).items()} | in_top

    def status(rank: int, key: str) -> PhraseStatus:
        return "hit" if rank in in_top.values() else "repeat" if key in gold.entries else "wrong"

    def cause(entry: int) -> str:
        if entry in ranks:
            return f"ranked {ordinal(ranks[entry])}"
        if prediction.error:
            return "the method failed"
        if not gold.present[entry]:
            return "not in the text"
        if matches.coverage and entry not in matches.coverage[1]:
            return "not a candidate"
        if matches.returned >= depth:
            return f"not in the top {depth:,}"
        return "a candidate, but filtered out" if matches.coverage else "not returned"

    missed = sorted(
        (ranks.get(entry, depth + 1), cause(entry), name)
        for entry, name in gold.spellings().items()
        if ranks.get(entry, k + 1) > k
    )
    phrases = [(read[key], status(rank, key)) for rank, key in enumerate(keys[:k], 1)]
    return Review(phrases, [(name, why) for _, why, name in missed])


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"


@dataclass
class Recall:
    gold: int = 0
    hits: int = 0


@dataclass(frozen=True)
class MethodErrors:
    method: str
    hits: int
    misses: dict[str, int]  # by cause
    by_length: dict[str, Recall]
    by_frequency: dict[str, Recall]  # in the text
    wrong: list[dict[str, Any]]  # the commonest: each `phrase`, with its number of `documents`


@dataclass(frozen=True)
class Disagreement:
    """A document on which one method beats another."""

    id: str
    title: str
    ahead: str
    scores: dict[str, float]  # by method
    phrases: dict[str, dict[str, PhraseStatus]]  # by method, as in its `Review`
    misses: dict[str, dict[str, str]]


@dataclass(frozen=True)
class ErrorAnalysis:
    lang: str
    gold: str
    metric: str
    k: Cutoff
    gold_phrases: int
    methods: list[MethodErrors]
    # For the two methods of the verdict: on how many documents each is ahead, and the clearest.
    ahead: dict[str, int]
    examples: list[Disagreement]


def analyse_errors(section: Section, experiment: Experiment) -> ErrorAnalysis:
    metric = experiment.headline
    cutoff, verdict = cutoff_of(metric), section.verdicts[metric]
    golds = [GoldKeys(document, section.matcher) for document in section.documents]
    classes = list(map(_classes, golds))
    methods = [_errors(result, golds, classes, cutoff) for result in section.results]
    names = (verdict.leader, verdict.rival)
    pair = [result for name in names for result in section.results if result.method == name]
    ahead, examples = _contrast(pair, golds, metric) if len(pair) == 2 else ({}, [])
    size = sum(map(len, golds))
    return ErrorAnalysis(section.lang, section.gold, metric, cutoff, size, methods, ahead, examples)


def _classes(gold: GoldKeys) -> list[tuple[str, str]]:
    """For each entry, the class of its length and that of its frequency."""
    matcher, counts = gold.matcher, [0] * len(gold)
    found = matcher.counts(gold.entries, gold.document.text)
    for entries, count in zip(gold.entries.values(), found, strict=True):
        for entry in entries:
            counts[entry] = max(counts[entry], count)
    keys = [matcher.key(name, stemmed=True) for _, name in sorted(gold.spellings().items())]
    lengths = (len(key.split() if matcher.spaced else key) for key in keys)
    names = (_class(length, _WORDS if matcher.spaced else _CHARACTERS) for length in lengths)
    return [(name, _class(count, _OCCURRENCES)) for name, count in zip(names, counts, strict=True)]


def _class(value: int, classes: dict[int, str]) -> str:
    return next(name for largest, name in classes.items() if value <= largest)


def _errors(
    result: Result, golds: Sequence[GoldKeys], classes: list[list[tuple[str, str]]], cutoff: Cutoff
) -> MethodErrors:
    lengths = _WORDS if golds[0].matcher.spaced else _CHARACTERS
    by_length = {name: Recall() for name in lengths.values()}
    by_frequency = {name: Recall() for name in _OCCURRENCES.values()}
    misses, spellings = dict.fromkeys(CAUSES, 0), dict[str, str]()
    wrong: Counter[str] = Counter()
    for row, gold in enumerate(golds):
        phrases = result.run.prediction(gold.document.id).phrases
        top = distinct_phrases(phrases, gold.matcher, places(cutoff, len(gold)))
        hits = gold.hits(list(top))
        for entry, (length, frequency) in enumerate(classes[row]):
            for recall in by_length[length], by_frequency[frequency]:
                recall.gold += 1
                recall.hits += entry in hits
        for cause in _causes(result, row, gold, hits):
            misses[cause] += 1
        for key in (key for key in top if key not in gold.entries):
            wrong[key] += 1
            spellings.setdefault(key, top[key])
    repeated = sorted((-count, spellings[key]) for key, count in wrong.items() if count > 1)
    commonest = [{"phrase": text, "documents": -n} for n, text in repeated[:_WRONG_PHRASES]]
    total = sum(recall.hits for recall in by_length.values())
    return MethodErrors(result.method, total, misses, by_length, by_frequency, commonest)


def _causes(result: Result, row: int, gold: GoldKeys, hits: Container[int]) -> Iterator[str]:
    """The cause of each miss. A known candidate that was left out counts as ranked too low."""
    prediction, coverage = result.run.prediction(gold.document.id), result.matches[row].coverage
    has_no_answer = prediction.error or gold.document.id not in result.run.predictions
    listed = coverage[1] if coverage else gold.accepting(gold.matcher.keys(prediction.phrases))
    for entry in (entry for entry in range(len(gold)) if entry not in hits):
        if has_no_answer:
            yield _NO_ANSWER
        elif entry in listed:
            yield _TOO_LOW
        elif not gold.present[entry]:
            yield _ABSENT
        else:
            yield _NO_CANDIDATE if coverage else _NOT_RETURNED


def _contrast(
    pair: Sequence[Result], golds: Sequence[GoldKeys], metric: str
) -> tuple[dict[str, int], list[Disagreement]]:
    """On how many documents each of two methods is ahead, and the clearest of those."""
    figures = {r.method: [value or 0 for value in r.by_document[metric]] for r in pair}
    ahead, examples = {}, []
    for first, second in (list(figures), list(figures)[::-1]):
        leads = [a - b for a, b in zip(figures[first], figures[second], strict=True)]
        rows = [row for row, lead in enumerate(leads) if lead > 0]
        ahead[first] = len(rows)
        for row in sorted(rows, key=lambda row: (-leads[row], golds[row].document.id))[:_EXAMPLES]:
            gold, k = golds[row], places(cutoff_of(metric), len(golds[row]))
            reviews = {result.method: review(gold, result, row, k, k) for result in pair}
            phrases = {name: dict(found.phrases) for name, found in reviews.items()}
            misses = {name: dict(found.misses) for name, found in reviews.items()}
            scores = {name: values[row] for name, values in figures.items()}
            about = gold.document.id, gold.document.title, first
            examples.append(Disagreement(*about, scores, phrases, misses))
    return ahead, examples
