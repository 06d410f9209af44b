"""Cut out the keyword lists that documents print, since they give the gold away.

A list follows a heading such as "Keywords:", or is a line of nothing but the gold. The less the
heading stands out from prose, the more of the list must be gold.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from statistics import fmean

from workbench.errors import some_of
from workbench.goldset.model import GoldDocument, GoldKeys, GoldSet
from workbench.store.slots import hash_json
from workbench.text.matching import Matcher


def _with_optional_accent(letter: re.Match[str]) -> str:
    """Capitals often lose their accents, and a text may be decomposed."""
    base, *accent = list(unicodedata.normalize("NFD", letter[0]))
    return f"(?:{letter[0]}|{base}{accent[0]}?)" if accent else base


# A heading's language need not be the text's.
_NAMES = re.sub(
    "[^ -~]",
    _with_optional_accent,
    "key_(?:word|phrase|term)s?(?: and phrases)?|index_terms?|subject_terms"
    "|mots?_cléf?s?|descripteurs|(?:schlag|schlüe?ssel|stich)(?:wöe?rte?r?|begriffe)"
    "|palavras?_chaves?|palabras?_claves?|descrip?tores|unitermos|mesh_terms|parol[ae]_chiav[ei]"
    "|(?:tref|sleutel|kern|steek)woorden|(?:nyckel|ämnes|sök|nøgle|nøkkel|emne|stik)ord"
    "|(?:avain|asia|haku)sanat|λέξεις_κλειδιά|όροι_ευρετηρίου|ключевые_слова|klíčová_slova"
    "|słowa_kluczowe|kata_kunci|关键[词字]|關鍵[詞字]|キーワード",
).replace("_", r"[\s‐‑–-]{0,3}")
_ANY_NAME = re.compile(f"[^a-z](?:{_NAMES})")  # a quick first look
_HEADING = re.compile(
    rf"\b(?:(?:additional|author|authors?['’]s?) )?(?:{_NAMES})(?!\w)"
    rf"(?: ?[/|–-] ?(?:{_NAMES})(?!\w)| ?\([^()\n]{{1,30}}\)|\(s\))?(?:[*_\]】]|</\w+>)*+[^\S\n]*+"
    r"(?:(?P<mark>[:：—–\n]|-+(?=\s)|--|-(?=(?-i:[A-Z])))|\.)?(?:[\s*_:]|</?\w+>)*+",
    re.IGNORECASE,
)
# What stands between the start of a line or a sentence, and a heading.
_OPENING = re.compile(r"(?:^|(?<=[.!?。])|(?<=[.!?][\"”’)]))(?:[ \t#*_(\[【•>-]|<\w+>)*\Z", re.M)
_SEGMENT = re.compile(r"(?:\d+\. )?.+?(?:(?<!\b\w)\.(?=\s|\Z)|。|$)", re.M)  # a line or a sentence
_ITEM = re.compile(r"(?:(?!\s[-–—/]\s)[^,;·•∙⋅|—，；、\t])+")
_LABEL = re.compile(r"^\W*\w+(?: \w+){0,2}[\s*_]*[:：{|]")  # as in "Tags:"
_SINGULAR = re.compile(r"(key.?(word|phrase|term)|\w+wort)\b", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|(?:[^\W\u3040-\u9fff]|[\u0300-\u036f])+")
_LONGEST_LIST, _LONGEST_OPENING = 2_000, 20  # characters
_LONGEST_ITEM, _USUAL_ITEM = 7, 3  # words
_SHORTEST_BARE_LIST, _NEARLY_ALL = 3, 0.75
_PRINT_LISTS = "documents print their own keyword list"
_ARE_CUT = "A printed keyword list is cut from"


def as_given_to_methods(gold: GoldSet, matcher: Matcher, keep: bool = False) -> GoldSet:
    """The set without its lists, unless they are to be kept. Either way a notice counts them."""
    documents = tuple(without_lists(document, matcher) for document in gold.documents)
    cut = [new for new, old in zip(documents, gold.documents, strict=True) if new is not old]
    # A set may have been stored with the notice that its lists are in the texts.
    notices = tuple(text for text in gold.notices if _PRINT_LISTS not in text)
    if not cut:
        return replace(gold, notices=notices)
    notices += (told_lists([document.id for document in cut], len(documents), keep),)
    if keep:
        return replace(gold, notices=notices)
    digest = hash_json([gold.hash, [(document.text, document.abstract) for document in cut]])
    return replace(gold, documents=documents, hash=digest, notices=notices)


def told_lists(ids: list[str], total: int, keep: bool = False) -> str:
    count = f"{len(ids):,} of {total:,}"
    if keep:
        return f"{count} {_PRINT_LISTS} ({some_of(ids)}), which makes extraction look easier."
    return (
        f"{_ARE_CUT} {count} documents ({some_of(ids)}), so that no method "
        "sees it here or in gold export. --keep-keyword-lists keeps the set as published."
    )


def says_cut(notice: str) -> bool:
    return notice.startswith(_ARE_CUT)


def without_lists(document: GoldDocument, matcher: Matcher) -> GoldDocument:
    """The same object if it prints none. Judges' gold is no copy of a list, and has none cut."""
    if document.rejected is not None:
        return document
    finder = _ListFinder(document, matcher)
    text, abstract = finder.cut(document.text), finder.cut(document.abstract)
    is_same = (text, abstract) == (document.text, document.abstract)
    return document if is_same else replace(document, text=text, abstract=abstract)


class _ListFinder:
    def __init__(self, document: GoldDocument, matcher: Matcher) -> None:
        self._document, self._matcher = document, matcher

    @cached_property
    def _gold(self) -> GoldKeys:
        return GoldKeys(self._document, self._matcher)

    def cut(self, text: str) -> str:
        parts, done = [], 0
        for start, end in sorted([*self._headed_lists(text), *self._bare_lists(text)]):
            parts.append(text[done:start])
            done = max(done, end)
        kept = (part.strip() for part in (*parts, text[done:]))
        return "\n\n".join(filter(None, kept)) if parts else text

    def _bare_lists(self, text: str) -> Iterator[tuple[int, int]]:
        """Not the first line, since a title may name all the gold."""
        phrases = {phrase.lower() for phrase in self._document.keyphrases}
        needed = max(2, _NEARLY_ALL * len(phrases))
        for line in re.finditer(r"\n(.+)", text):
            if sum(map(line[1].lower().__contains__, phrases)) >= needed:
                listed = _LABEL.sub("", line[1])
                fewest = max(needed, _SHORTEST_BARE_LIST if listed == line[1] else 0)
                items = _items(listed)
                gold = list(map(self._is_gold, items))
                is_enough = sum(gold) >= max(fewest, _NEARLY_ALL * len(items))
                if is_enough and gold[0] and all(map(self._is_item, items)):
                    yield line.span(1)

    def _headed_lists(self, text: str) -> Iterator[tuple[int, int]]:
        for heading in _HEADING.finditer(text) if _ANY_NAME.search(f" {text.lower()}") else ():
            start, end = heading.span()
            opening = _OPENING.search(text, max(start - _LONGEST_OPENING, 0), start)
            following = text[end : end + _LONGEST_LIST]
            listed = following[: self._list_length(following)]
            if self._is_list(heading, listed, begins_sentence=bool(opening)):
                yield (opening.start() if opening else start), end + len(listed)

    def _is_list(self, heading: re.Match[str], listed: str, begins_sentence: bool) -> bool:
        items = [item for segment in _SEGMENT.findall(listed) for item in _items(segment)]
        words = self._gold_words(listed)
        is_capitalised = heading[0][0].isupper() or heading.string.islower()
        found = self._gold.accepting(filter(self._matcher.finder(listed), self._gold.entries))
        gold = sum(map(self._is_gold, items))
        is_mostly_gold = len(found) > 1 and fmean(words) >= 0.5
        # A table's column may have such a heading, on a line of its own.
        may_head_column = heading["mark"] == "\n" and _SINGULAR.match(heading[0])
        if heading["mark"] and begins_sentence and not may_head_column:
            return _are_terse(items) or is_mostly_gold or gold > 0
        if heading["mark"]:
            return is_capitalised and is_mostly_gold
        # Prose begins like this too: "Keyword search in databases".
        stands_out = begins_sentence and is_capitalised and not _SINGULAR.match(heading[0])
        return stands_out and is_mostly_gold and (all(words) or 2 * gold > len(items))

    def _list_length(self, text: str) -> int:
        """How many characters at the text's start could be a list."""
        end, before, is_one_each = 0, "", True  # whether each item is a line or sentence
        for segment in _SEGMENT.finditer(text):
            part, gap = segment[0].strip(), text[len(before) : segment.start()]
            items = [part] if self._is_gold(part) else _items(part)
            gold = list(map(self._is_gold, items))
            is_gold = any(gold) and (_are_terse(items) or (gold[-1] and fmean(gold) > 0.5))
            if gap.count("\n") > 1 and not (is_one_each and is_gold):
                break
            prose = next((item for item in items if not self._is_item(item)), None)
            if prose and not (is_gold and gold[-1]):
                is_open = not before or before.rstrip()[-1:] in ",;·•"
                return segment.start() + self._before_prose(segment[0], prose) if is_open else end
            is_one_each &= len(items) <= 1
            is_bullet = is_one_each and part[:1] in "-–•*·"
            if not before or is_gold or is_bullet or self._is_wrapped(before, part, text.islower()):
                end = segment.end()
            elif not is_one_each or part.endswith(".") != before.endswith("."):
                break
            # Else it belongs to the list if gold follows, or if it is short and ends the text.
            elif not text[segment.end() :].strip() and len(_WORD.findall(part)) < _USUAL_ITEM:
                end = segment.end()
            before = text[: segment.end()]
        return end

    def _is_wrapped(self, before: str, line: str, is_lower_case: bool) -> bool:
        """Whether the line goes on with the list before it."""
        return not before.endswith(".") and (
            before.rstrip()[-1:] in ",;·•-"
            or (line[:1].islower() and not is_lower_case)
            or self._is_gold(" ".join(_items(before)[-1:] + _items(line)[:1]))
        )

    def _before_prose(self, segment: str, prose: str) -> int:
        """Where a list ends that runs into prose: after the gold words that begin that item."""
        start, words = segment.index(prose), list(_WORD.finditer(prose))
        count = len(list(takewhile(bool, self._gold_words(prose))))
        return start + (words[count - 1].end() if count else 0)

    def _is_item(self, item: str) -> bool:
        return len(_WORD.findall(item)) <= _LONGEST_ITEM or all(self._gold_words(item))

    def _is_gold(self, item: str) -> bool:
        return self._matcher.key(re.sub(r"^\s*\d+[.)] ", "", item)) in self._gold.entries

    def _gold_words(self, text: str) -> list[bool]:
        """Whether each word is part of a gold phrase."""
        edge = " " if self._matcher.spaced else ""
        known = f" {' '.join(self._gold.entries).replace('+', '').replace('#', '')} "
        return [f"{edge}{key}{edge}" in known for key in self._matcher.keys(_WORD.findall(text))]


def _items(text: str) -> list[str]:
    return [item for item in _ITEM.findall(text) if _WORD.search(item)]


def _are_terse(items: list[str]) -> bool:
    return len(items) > 1 and len(_WORD.findall(" ".join(items))) <= _USUAL_ITEM * len(items)
