"""One document's gold in matching form: its entries, and the keys that each accepts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, count

import numpy as np

from workbench.arrays import Ints
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher


class GoldKeys:
    """A document's gold entries, numbered from 0.

    Keyphrases that share a form are one entry. A link text is no such form: "the king" may link to
    two kings, and is then accepted for either.
    """

    def __init__(self, document: GoldDocument, matcher: Matcher) -> None:
        self.document, self.matcher = document, matcher
        if not (document.keyphrase_variants or document.link_texts or document.stemmed):
            # The usual case, made quick. A repeated phrase takes the place of its last mention.
            backwards = dict.fromkeys(filter(None, matcher.keys(reversed(document.keyphrases))))
            self.entries = {key: [entry] for entry, key in enumerate(reversed(backwards))}
            self._count = len(backwards)
            return
        keyed = [(self._keys(own), self._keys(linked)) for own, linked in self._accepted_forms()]
        groups: list[set[str]] = []
        for keys in filter(None, (own for own, _ in keyed)):
            keys = keys.union(*(group for group in groups if not keys.isdisjoint(group)))
            groups = [group for group in groups if keys.isdisjoint(group)] + [keys]
        self._count = len(groups)
        self.entries = {key: [entry] for entry, keys in enumerate(groups) for key in sorted(keys)}
        for own, linked in keyed:
            for key in sorted(linked) if own else ():
                entry, accepting = self.entries[min(own)][0], self.entries.setdefault(key, [])
                if entry not in accepting:
                    accepting.append(entry)

    def __len__(self) -> int:
        return self._count

    @cached_property
    def present(self) -> tuple[bool, ...]:
        """Whether each entry occurs in the text."""
        found = self.accepting(filter(self.is_in_text, self.entries))
        return tuple(map(found.__contains__, range(len(self))))

    @cached_property
    def is_in_text(self) -> Callable[[str], bool]:
        return self.matcher.finder(self.document.text)

    @cached_property
    def rejected(self) -> set[str] | None:
        """The keys of the phrases that were judged bad. None unless the gold was pooled."""
        phrases = self.document.rejected
        return None if phrases is None else self._keys(phrases)

    def accepting(self, keys: Iterable[str]) -> set[int]:
        """The entries that accept one of the keys."""
        return {entry for key in keys if key in self.entries for entry in self.entries[key]}

    def spellings(self) -> dict[int, str]:
        """Each entry's first spelling."""
        names: dict[int, str] = {}
        for own, _ in self._accepted_forms():
            for form in own:
                if key := self.matcher.key(form, self.document.stemmed):
                    names.setdefault(self.entries[key][0], form)
        return names

    def look_up(self, phrases: Sequence[str]) -> Ints:
        """Each phrase's gold entry, or -1."""
        found = (self.entries.get(key, (-1,))[0] for key in self.matcher.keys(phrases))
        return np.fromiter(found, np.int64, len(phrases))

    def hits(self, keys: Sequence[str]) -> dict[int, int]:
        """The rank, from 1, at which each entry is hit. A key hits one entry at most."""
        ranks: dict[int, int] = {}
        for rank in compress(count(1), map(self.entries.__contains__, keys)):
            if (first := self.entries[keys[rank - 1]][0]) not in ranks:
                ranks[first] = rank
            else:
                self._place(keys, ranks, rank, set())
        return ranks

    def _place(
        self, keys: Sequence[str], ranks: dict[int, int], rank: int, tried: set[int]
    ) -> bool:
        """A shared link text moves to another of its entries, if that makes room."""
        for entry in sorted(self.entries[keys[rank - 1]], key=ranks.__contains__):
            if entry not in tried:
                tried.add(entry)
                if entry not in ranks or self._place(keys, ranks, ranks[entry], tried):
                    ranks[entry] = rank
                    return True
        return False

    def _keys(self, forms: Iterable[str]) -> set[str]:
        return {self.matcher.key(form, self.document.stemmed) for form in forms} - {""}

    def _accepted_forms(self) -> Iterator[tuple[list[str], list[str]]]:
        """For each keyphrase: its own forms, and those that are only its link texts."""
        document = self.document
        nothing = [()] * len(document.keyphrases)
        variants, link_texts = (
            document.keyphrase_variants or nothing,
            document.link_texts or nothing,
        )
        for phrase, forms, linked in zip(document.keyphrases, variants, link_texts, strict=True):
            own = [phrase, *(form for form in forms if form not in linked)]
            yield own, [form for form in forms if form in linked]
