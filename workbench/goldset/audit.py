"""Warn of flaws in an imported gold set that would make its scores misleading."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from workbench.errors import some_of
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.keyword_lists import without_lists
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher

_STEM_CHECK_DOCUMENTS = 100
_CLEAR_LEAD = 5  # phrases that the texts have only if they are read as stems
_ARE_STEMS = "The texts show that the keyphrases come stemmed, so they are not stemmed again."
_MAY_BE_STEMS = "A few keyphrases look stemmed. If all are, import the set with --stemmed."


@dataclass
class Audit:
    matcher: Matcher
    splits: Counter[str] = field(default_factory=Counter)
    without_keyphrases: list[str] = field(default_factory=list)
    with_lists: list[str] = field(default_factory=list)
    _without_text: list[str] = field(default_factory=list)
    _on_stems: str = ""

    def checked(self, benchmark: Benchmark) -> Iterator[GoldDocument]:
        """Its documents, marked as stemmed if the first ones leave no doubt that they are."""
        first = list(islice(documents := benchmark.documents(), _STEM_CHECK_DOCUMENTS))
        doubtful = () if benchmark.provenances else first  # an export must arrive unchanged
        lead = sum(self._lead_of_stems(document) for document in doubtful if not document.stemmed)
        if lead > 0:
            self._on_stems = _ARE_STEMS if lead >= _CLEAR_LEAD else _MAY_BE_STEMS
        for document in map(self._see, chain(first, documents)):
            yield replace(document, stemmed=True) if lead >= _CLEAR_LEAD else document

    def _see(self, document: GoldDocument) -> GoldDocument:
        """Check the document, and return it unchanged."""
        self.splits[document.split] += 1
        if not document.keyphrases:
            self.without_keyphrases.append(document.id)
        if without_lists(document, self.matcher) is not document:
            self.with_lists.append(document.id)
        if document.text.strip() in ("", document.title.strip()):
            self._without_text.append(document.id)
        return document

    def notices(self) -> list[str]:
        ids, total = self._without_text, self.splits.total()
        lacking = f"{len(ids):,} of {total:,} documents have no text, or only a title"
        return list(filter(None, (f"{lacking} ({some_of(ids)})." if ids else "", self._on_stems)))

    def _lead_of_stems(self, document: GoldDocument) -> int:
        """How many more of its phrases the text has if they are not stemmed again."""
        is_found, key = self.matcher.finder(document.text), self.matcher.key
        return sum(is_found(key(text, True)) - is_found(key(text)) for text in document.keyphrases)
