"""From labelled documents to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.arrays import Bools, Floats
from workbench.errors import WorkbenchError
from workbench.methods.ranker.boosting import as_forest, boost
from workbench.methods.ranker.lexicon import Lexicon, Tallies, Tally
from workbench.methods.ranker.model import Model, input_names, inputs
from workbench.methods.ranker.prior import PLAIN, Prior
from workbench.methods.ranker.table import Table

_FOLDS = 5
_WITHOUT_LEXICON = 0.25
_MAX_ROWS = 5_000  # of a document. LightGBM takes no more than 10,000


@dataclass(frozen=True, eq=False)
class Lesson:
    """A training document, cut down to its gold and a sample of its other candidates."""

    table: Table
    labels: Bools
    tally: Tally

    @classmethod
    def of(cls, table: Table, labels: Bools, rivals: int, random: np.random.Generator) -> Self:
        """The first `rivals` by a simple score are all kept, and ever fewer of those below."""
        ranks = np.exp(table.values[:, table.names.index(PLAIN)])
        kept = labels | (random.random(len(labels)) < (rivals / ranks) ** 0.8)
        rows = random.permutation(kept.nonzero()[0])[:_MAX_ROWS]
        tally = Tally.of(table.phrases.select(labels), table.lang)
        return cls(table.select(rows), labels[rows], tally)


@dataclass(frozen=True, eq=False)
class Course:
    """The lessons from one source."""

    lessons: Sequence[Lesson]
    # Also of documents that gave no lesson, or an evaluation would keep just these hopeless ones.
    marks: Sequence[str]
    weight: float = 1.0  # of each
    links: bool = False  # whether the gold is an encyclopedia's links, which no lexicon takes in


def learn(courses: Sequence[Course], seed: int, with_lexicon: bool = True) -> Model:
    lessons = [lesson for course in courses for lesson in course.lessons]
    if not lessons:
        raise WorkbenchError("The ranker has nothing to learn from: no candidate is a gold phrase.")
    counts = [len(course.lessons) for course in courses]
    links = np.repeat([course.links for course in courses], counts)
    tallies = Tallies([each.tally for each in lessons], [each.table.lang for each in lessons])
    teaches = ~links & with_lexicon
    sources = np.arange(len(courses)).repeat(counts)
    lexicons = _lexicons(tallies, teaches, sources, np.random.default_rng(seed))
    parts = zip(lessons, lexicons, links, strict=True)
    values = np.concatenate([inputs(each.table, known, link).T for each, known, link in parts])
    labels = np.concatenate([lesson.labels for lesson in lessons])
    sizes = np.array([len(lesson.labels) for lesson in lessons])
    weights: Floats = np.repeat([course.weight for course in courses], counts).repeat(sizes)
    golds = np.repeat([lesson.labels.sum() for lesson in lessons], sizes)
    names = input_names(lessons[0].table)
    forest = as_forest(boost(values, names, labels, weights / weights.mean(), sizes, seed))
    seen = " ".join(sorted({mark for course in courses for mark in course.marks}))
    langs = {lesson.table.lang for lesson, link in zip(lessons, links, strict=True) if not link}
    several = np.concatenate([lesson.table.phrases.lengths > 1 for lesson in lessons])
    share = round(float(np.average(several[labels], weights=(weights / golds)[labels])), 4)
    prior = Prior(tuple(sorted(langs)), share)
    return Model(names, forest, tallies.lexicon(teaches), prior, seen)


def _lexicons(
    tallies: Tallies, teaches: Bools, sources: np.ndarray, random: np.random.Generator
) -> Iterator[Lexicon]:
    """One for each lesson, which never holds its own gold.

    Some get none and some only that of other sources, as will texts in a new language or field.
    """
    folds = random.integers(_FOLDS, size=len(sources))
    by_fold = [tallies.lexicon(teaches & (folds != fold)) for fold in range(_FOLDS)]
    by_source = {each: tallies.lexicon(teaches & (sources != each)) for each in set(sources)}
    for fold, source, lot in zip(folds, sources, random.random(len(folds)), strict=True):
        if lot < _WITHOUT_LEXICON:
            yield Lexicon.empty()
        else:
            yield by_source[source] if lot < 0.65 and len(by_source) > 1 else by_fold[fold]
