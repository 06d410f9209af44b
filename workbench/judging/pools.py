"""One document's pool of phrases, and what each judge has made of it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

from workbench.evaluation.matching import Span, locate
from workbench.evaluation.pooling import Mark
from workbench.judging.store import Ending, Store
from workbench.store.slots import hash_json
from workbench.text.characters import APOSTROPHES
from workbench.text.matching import Matcher
from workbench.text.tokenizer import Tokenizer
from workbench.text.words import clitic_pattern


@dataclass(frozen=True)
class PoolMatcher(Matcher):
    """Matches by stem, and takes l'acqua for acqua."""

    clitics: str = ""

    def key(self, phrase: str, stemmed: bool = False) -> str:
        return super().key(re.sub(self.clitics, "", phrase), stemmed)


def clitics_of(tokenizer: Tokenizer) -> str:
    """A pattern for an elided word that begins a phrase, or an ending like 's that closes it."""
    elided = "|".join(map(re.escape, tokenizer.elisions)) or "(?!)"
    ending = clitic_pattern(tokenizer.possessives, tokenizer.colon_endings, "$")
    return rf"^(?i:{elided}) ?[{APOSTROPHES}] ?(?=\w)|(?<=\w)(?:{ending})"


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


class Pool:
    """As it is stored now."""

    def __init__(self, store: Store, number: int) -> None:
        with store.transaction():
            self.number, self.document = number, store.document(number)
            self.settings, self.steps = store.settings(), store.steps("document = ?", number)
            lists = {one.name: store.top_list(number, one) for one in self.settings.methods}
        self.lists = {name: found for name, found in lists.items() if found}
        self.matcher = PoolMatcher(**vars(store.language.matcher()), clitics=self.settings.clitics)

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
    def is_left_out(self) -> bool:
        """A document that is unfair to one method counts for none."""
        runs = {method.name for method in self.settings.methods if method.is_run}
        return bool(runs - self.lists.keys()) or any(one.trained_on for one in self.lists.values())

    @property
    def counts(self) -> bool:
        return not self.is_left_out and any(map(self.is_complete, self.finished))

    def work_of(self, judge: str) -> Work:
        return self.works.get(judge, Work())

    def is_complete(self, work: Work) -> bool:
        has_lists = len(self.lists) == len(self.settings.methods)
        return has_lists and work.ending == "finish" and self.spellings.keys() <= work.marks.keys()

    def awaits(self, judge: str) -> bool:
        work = self.work_of(judge)
        return not (self.is_left_out or work.ending == "skip" or self.is_complete(work))

    def shown_to(self, judge: str) -> list[PooledPhrase]:
        """The phrases to judge. Neither order nor spelling tells a phrase's method or rank."""
        work, text, seed = self.work_of(judge), self.document.text, self.settings.seed
        pooled = sorted(self.spellings, key=lambda key: hash_json([seed, self.number, key]))
        added = [key for key, mark in work.marks.items() if mark == "good" and key not in pooled]
        forms = *chain(*self.spellings.values()), *map(work.spellings.__getitem__, added)
        spans = _spans((*pooled, *added), text, self.matcher, forms)
        return [
            PooledPhrase(
                work.spellings.get(key) or self._neutral(key, spans[key]),
                spans[key],
                work.marks.get(key),
                key in added,
            )
            for key in chain(pooled, added)
        ]

    def _neutral(self, key: str, spans: Iterable[Span]) -> str:
        """A random one of the spellings, with the capitals that it mostly has in the text."""
        bare = [form for form in self.spellings[key] if not re.search(self.matcher.clitics, form)]
        chosen = min(bare or self.spellings[key], key=lambda form: hash_json(form.casefold()))
        written = (" ".join(self.document.text[start:end].split()) for start, end in spans)
        alike = Counter(form for form in written if form.casefold() == chosen.casefold())
        return max(alike, key=lambda form: (alike[form], form), default=chosen)


def begun_pools(store: Store) -> list[Pool]:
    """The pools that any judge has worked on, in order."""
    with store.transaction():
        return [Pool(store, number) for number in store.begun()]


_spans = lru_cache(maxsize=4)(locate)  # asked for again after every key
