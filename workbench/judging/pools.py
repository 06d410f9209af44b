"""One document's pool of phrases, and what each judge has made of it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from workbench.evaluation.matching import Span, locate
from workbench.evaluation.pooling import Mark
from workbench.judging.store import Ending, PooledMethod, Records, Step, TopList
from workbench.store.slots import hash_json
from workbench.text.matching import Matcher

_MOST_SPANS = 200


@dataclass
class Work:
    """One judge's marks on one document. Phrases go by their matching keys."""

    marks: dict[str, Mark] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    ending: Ending = ""


@dataclass(frozen=True)
class PooledPhrase:
    """All that a judge may know of a phrase."""

    text: str
    spans: Sequence[Span]
    mark: Mark | None
    added: bool


@dataclass(frozen=True)
class Pool:
    number: int
    matcher: Matcher
    methods: Sequence[PooledMethod]
    lists: Mapping[str, TopList]
    steps: Sequence[Step]

    @cached_property
    def keys(self) -> dict[str, list[str]]:
        """The matching keys of each method's list."""
        return {
            name: list(dict.fromkeys(map(self.matcher.key, found.phrases)))
            for name, found in self.lists.items()
        }

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """The pooled phrases that share each key."""
        merged: dict[str, list[str]] = {}
        for phrase in sorted({phrase for found in self.lists.values() for phrase in found.phrases}):
            merged.setdefault(self.matcher.key(phrase), []).append(phrase)
        return merged

    @cached_property
    def works(self) -> dict[str, Work]:
        """Each judge's work. A later step overrides an earlier one."""
        works: dict[str, Work] = {}
        for step in self.steps:
            work = works.setdefault(step.judge, Work())
            work.ending = step.ending or work.ending
            for phrase, mark in step.marks.items():
                key = self.matcher.key(phrase)
                work.marks[key] = mark
                work.spellings.setdefault(key, phrase)
        return dict(sorted(works.items()))

    @property
    def finished(self) -> list[Work]:
        return [work for work in self.works.values() if work.ending == "finish"]

    @property
    def trained(self) -> list[str]:
        """The methods that have learned from this document."""
        return [name for name, found in self.lists.items() if found.trained_on]

    @property
    def is_left_out(self) -> bool:
        """A document that is unfair to one method counts for none."""
        runs = {method.name for method in self.methods if method.is_run}
        return bool(runs - self.lists.keys() or self.trained)

    def work_of(self, judge: str) -> Work:
        return self.works.get(judge, Work())

    def is_complete(self, work: Work) -> bool:
        has_lists = len(self.lists) == len(self.methods)
        return has_lists and work.ending == "finish" and self.spellings.keys() <= work.marks.keys()

    def awaits(self, judge: str) -> bool:
        work = self.work_of(judge)
        return not (self.is_left_out or work.ending == "skip" or self.is_complete(work))

    def shown_to(self, judge: str, text: str, seed: int) -> list[PooledPhrase]:
        """The phrases to judge. Neither order nor spelling tells a phrase's method or rank."""
        work = self.work_of(judge)
        pooled = sorted(self.spellings, key=lambda key: hash_json([seed, self.number, key]))
        added = [key for key, mark in work.marks.items() if mark == "good" and key not in pooled]
        spans = _spans((*pooled, *added), text, self.matcher)
        return [
            PooledPhrase(
                work.spellings.get(key) or _neutral(self.spellings[key], text, spans[key]),
                spans[key][:_MOST_SPANS],
                work.marks.get(key),
                key in added,
            )
            for key in chain(pooled, added)
        ]


def read_pool(records: Records, number: int, matcher: Matcher) -> Pool:
    methods = records.settings().methods
    return Pool(number, matcher, methods, records.lists(number, methods), records.steps(number))


def begun_pools(records: Records, matcher: Matcher) -> dict[int, Pool]:
    """The pools that any judge has worked on, by number and in order."""
    methods = records.settings().methods
    steps: dict[int, list[Step]] = {}
    for step in records.steps():
        steps.setdefault(step.document, []).append(step)
    return {
        number: Pool(number, matcher, methods, records.lists(number, methods), own)
        for number, own in sorted(steps.items())
    }


_spans = lru_cache(maxsize=4)(locate)  # asked for again after every key


def _neutral(spellings: Sequence[str], text: str, spans: Iterable[Span]) -> str:
    """A random one of the spellings, with the capitals that it mostly has in the text."""
    chosen = min(spellings, key=lambda spelling: hash_json(spelling.casefold()))
    written = (" ".join(text[start:end].split()) for start, end in spans)
    alike = Counter(form for form in written if form.casefold() == chosen.casefold())
    return max(alike, key=lambda form: (alike[form], form), default=chosen)
