"""Warn of flaws in an imported gold set that would make its scores misleading."""

import re
from collections import Counter
from dataclasses import dataclass, field

from workbench.errors import some_of
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher

# Headings of keyword lists in journals. Their language need not be the text's.
_HEADING = re.compile(
    r"(?:^|(?<=[.!?] ))(?:additional )?(?:(?!keyword-)key[ -]?(?:words?|phrases?)(?: and phrases)?"
    r"|index terms|mots[ -]cl[ée]f?s|schl(?:agw|üsselw)[öo]rte?r?|stichw[öo]rte?r?"
    r"|palavras[ -]chaves?|palabras claves?|parole chiave|trefwoorden|nyckelord|nøgleord"
    r"|avainsanat|asiasanat|λέξεις[ -]κλειδιά) ?[:.—–\r\n-]",
    re.IGNORECASE | re.MULTILINE,
)
_LIST_CHARACTERS = 200
_LIST_SEPARATORS = re.compile(r"[,;:.·•—|\n]")
_SHORTEST_BARE_LIST = 3
_STEM_CHECK_DOCUMENTS = 100
_PRINT_LISTS = "print their own keyword list ({}), which makes extraction look easier than it is."
_LACK_TEXT = "have no text, or only a title ({})."


@dataclass
class Audit:
    matcher: Matcher
    splits: Counter[str] = field(default_factory=Counter)
    without_keyphrases: list[str] = field(default_factory=list)
    _with_lists: list[str] = field(default_factory=list)
    _without_text: list[str] = field(default_factory=list)
    _found_as_words: int = 0
    _found_as_stems: int = 0

    def see(self, document: GoldDocument) -> GoldDocument:
        """Check the document, and return it unchanged."""
        self.splits[document.split] += 1
        if not document.keyphrases:
            self.without_keyphrases.append(document.id)
        if self._has_headed_list(document) or _has_bare_list(document):
            self._with_lists.append(document.id)
        if document.text.strip() in ("", document.title.strip()):
            self._without_text.append(document.id)
        if not document.stemmed and self.splits.total() <= _STEM_CHECK_DOCUMENTS:
            phrases = document.keyphrases
            as_stems = (self.matcher.key(phrase, True) for phrase in phrases)
            found = self.matcher.present(
                [*map(self.matcher.key, phrases), *as_stems], document.text
            )
            self._found_as_words += sum(found[: len(phrases)])
            self._found_as_stems += sum(found[len(phrases) :])
        return document

    def notices(self) -> list[str]:
        flaws = {_PRINT_LISTS: self._with_lists, _LACK_TEXT: self._without_text}
        found = [
            f"{len(ids):,} of {self.splits.total():,} documents {flaw.format(some_of(ids))}"
            for flaw, ids in flaws.items()
            if ids
        ]
        if self._found_as_stems > self._found_as_words:
            found.append(
                "The keyphrases look stemmed, and stemming them again loses matches. "
                "If they are, import the set with --stemmed."
            )
        return found

    def _has_headed_list(self, document: GoldDocument) -> bool:
        text = document.text
        lists = [
            text[heading.end() : heading.end() + _LIST_CHARACTERS]
            for heading in _HEADING.finditer(text)
            # A wrapped line of prose may begin with "keywords." too.
            if heading[0][0].isupper() or heading[0].endswith(":")
        ]
        keys = (self.matcher.key(phrase, document.stemmed) for phrase in document.keyphrases)
        return bool(lists) and any(self.matcher.present(keys, " ".join(lists[:10])))


def _has_bare_list(document: GoldDocument) -> bool:
    """Whether the text has nearly all its keyphrases in a row, with only punctuation between."""
    gold = {phrase.casefold() for phrase in document.keyphrases}
    needed = max(_SHORTEST_BARE_LIST, 0.75 * len(gold))
    row: set[str] = set()
    for part in filter(None, map(str.strip, _LIST_SEPARATORS.split(document.text.casefold()))):
        if part not in gold:
            row.clear()
            continue
        row.add(part)
        if len(row) >= needed:
            return True
    return False
