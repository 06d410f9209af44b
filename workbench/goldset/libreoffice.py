"""Gold from LibreOffice's installed help, whose index entries are translated with its pages.

The English page decides whether a page has a useful size, so that no language gets easier ones.
The test split holds the pages that are translated into every compared language.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.files import read_text
from workbench.language import Language
from workbench.runtime.progress import track

CREDIT = "LibreOffice's help, by its writers and translators: MPL-2.0, parts Apache-2.0."
ENGLISH = "en-US"

_ENTRIES = range(3, 26)
_WORDS = range(80, 1501)
_MAX_UNTRANSLATED_TEXT = 0.1
_MAX_UNTRANSLATED_ENTRIES = 0.5
_SHORTEST_SENTENCE = 4  # words. A name or a formula may be the same in both languages.
_MODULES = ("shared", "swriter", "scalc", "simpress", "sdraw", "smath", "sbasic", "schart")
_IN_INSTALLATION = (".", "help", "Contents/Resources/help")
_LEVELS = re.compile("[,;，；]")
_CROSS_REFERENCE = re.compile(r"[,;]\s*see\b", re.IGNORECASE)
_BODY = "DisplayArea"
_BLOCKS = {"p", "div", "li", "td", "th", "br", "h1", "h2", "h3", "h4", "h5", "h6"}
_NESTING_TAGS = {"div", "span", "pre", "script", "style"}  # which are always closed
# Tooltips, links to other pages, and program code.
_UNSEEN_CLASSES = {"avis", "relatedtopics", "bascode", "pycode"}


@dataclass(frozen=True)
class HelpPage:
    """The text that a reader sees, and the page's entries in the index."""

    title: str
    paragraphs: tuple[str, ...]
    entries: dict[str, list[str]]  # by the id of their bookmark, which translations keep

    @property
    def all_entries(self) -> list[str]:
        return [entry for group in self.entries.values() for entry in group]


@dataclass
class Help:
    """An installed help, with a folder for each language."""

    folders: dict[str, Path]  # by LibreOffice's name for the language
    chosen: Path | None = None  # if the user named one language's folder
    _pages: dict[tuple[Path, str], HelpPage | None] = field(default_factory=dict)

    @classmethod
    def find(cls, path: Path) -> Self | None:
        """The help at the path, which is its folder, one language's, or LibreOffice's own."""
        path = path.resolve()
        if _has_pages(path):
            return cls(_language_folders(path.parent), path)
        found = filter(None, (_language_folders(path / inner) for inner in _IN_INSTALLATION))
        return next(map(cls, found), None)

    def folder(self, code: str) -> Path | None:
        """The language's folder: for `pt` it is pt, else pt-BR."""
        names = [name for name in self.folders if f"{name.lower()}-".startswith(f"{code.lower()}-")]
        if self.chosen and self.chosen.name in names:
            return self.chosen
        return self.folders[min(names, key=lambda n: (n != ENGLISH, n))] if names else None

    def common_pages(self, languages: Collection[Language]) -> set[str]:
        """The ids of the pages that are usable in all these languages."""
        common: set[str] | None = None
        for language in track(languages, "Comparing the translations", len(languages)):
            common = {record["id"] for record in self.records(language, common)}
        return common or set()

    def records(
        self, language: Language, among: Collection[str] | None = None
    ) -> Iterator[dict[str, Any]]:
        """A record for each usable page: of all, or of those whose ids are given."""
        if not (folder := self.folder(language.code)):
            return
        english = self.folders.get(ENGLISH, folder)
        is_translation = english != folder and not folder.name.startswith("en-")
        paths = (path.relative_to(folder / "text") for path in (folder / "text").rglob("*.html"))
        ids = (path.with_suffix("").as_posix() for path in paths)
        for name in sorted(ids if among is None else among):
            original = self._page(english, name)
            if not original or not _has_a_useful_size(original):
                continue
            page = self._page(folder, name)
            if not page or (is_translation and not _is_translated(page, original)):
                continue
            entries = _without_cross_references(page, original)
            if is_translation:
                entries = [entry for entry in entries if entry not in original.all_entries]
            keyphrases = _keyphrases(entries, language)
            if len(keyphrases) >= _ENTRIES.start:
                text = "\n\n".join(page.paragraphs)
                known = {"id": name, "topic": name, "title": page.title}
                yield known | {"text": text, "keyphrases": keyphrases}

    def _page(self, folder: Path, name: str) -> HelpPage | None:
        """The page, or None if it is missing or has too few entries to be worth parsing."""
        if (folder, name) not in self._pages:
            path = folder / "text" / f"{name}.html"
            html = read_text(path) if path.is_file() else ""
            has_entries = html.count('itemprop="keywords"') > 1
            self._pages[folder, name] = parse_page(html, str(path)) if has_entries else None
        return self._pages[folder, name]


def _has_pages(folder: Path) -> bool:
    return any(any((folder / "text" / module).rglob("*.html")) for module in _MODULES)


def _language_folders(root: Path) -> dict[str, Path]:
    folders = sorted(text.parent for text in root.glob("*/text"))
    return {folder.name: folder for folder in folders if _has_pages(folder)}


def _has_a_useful_size(page: HelpPage) -> bool:
    words = sum(len(paragraph.split()) for paragraph in page.paragraphs)
    return words in _WORDS and len(page.all_entries) <= _ENTRIES[-1]


def _is_translated(page: HelpPage, original: HelpPage) -> bool:
    """Whether enough differs from the original. What nobody has translated stays in English."""
    same = {text for text in original.paragraphs if len(text.split()) >= _SHORTEST_SENTENCE}
    untranslated = sum(len(text) for text in page.paragraphs if text in same)
    entries = page.all_entries
    left = sum(entry in original.all_entries for entry in entries)
    has_own_text = untranslated <= _MAX_UNTRANSLATED_TEXT * sum(map(len, page.paragraphs))
    return has_own_text and left <= _MAX_UNTRANSLATED_ENTRIES * len(entries)


def _without_cross_references(page: HelpPage, original: HelpPage) -> list[str]:
    """The entries but those like "lexicon, see thesaurus", known by their original's place."""
    kept = []
    for bookmark, group in page.entries.items():
        refers = [_CROSS_REFERENCE.search(entry) for entry in original.entries.get(bookmark, [])]
        if not any(refers):
            kept += group
        elif len(group) == len(refers):
            kept += [entry for entry, found in zip(group, refers, strict=True) if not found]
    return kept


def _keyphrases(entries: list[str], language: Language) -> list[str]:
    """A keyphrase for each level of an entry, unless it is a fragment like "in text"."""
    phrases: dict[str, str] = {}
    for level in (" ".join(part.split()) for entry in entries for part in _LEVELS.split(entry)):
        is_stop = language.tokenizer.tokenize(level).is_stop
        if len(is_stop) and not is_stop[0] and not is_stop[-1]:
            phrases.setdefault(level.casefold(), level)
    return list(phrases.values())


def parse_page(html: str, place: str) -> HelpPage:
    invalid = WorkbenchError(f"{place} is not valid HTML. Install LibreOffice's help again.")
    if html.count("<") > html.count(">") + limits.NESTING:  # the parser is quadratic in these
        raise invalid
    parser = _PageParser(place)
    try:
        parser.feed(html)
        parser.close()
    except (AssertionError, ValueError) as error:  # how it refuses a bad declaration or number
        raise invalid from error
    paragraphs = (" ".join("".join(block).split()) for block in parser.blocks)
    title = " ".join("".join(parser.title).split())
    return HelpPage(title, tuple(filter(None, paragraphs)), parser.entries)


class _PageParser(HTMLParser):
    def __init__(self, place: str) -> None:
        super().__init__()
        self.title: list[str] = []
        self.blocks: list[list[str]] = [[]]
        self.entries: dict[str, list[str]] = {}
        self._place, self._bookmark = place, ""
        self._is_seen: list[bool] = []  # for each element that is open in the body
        self._in_title = self._in_related = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._in_title = tag == "title"
        if tag == "a" and given.get("name", "").startswith("bm_"):
            self._bookmark = given["name"]
        elif tag == "meta" and given.get("itemprop") == "keywords":
            self.entries.setdefault(self._bookmark, []).append(given.get("content", ""))
        if tag in _BLOCKS:
            self.blocks.append([])
        # Older pages have no element around their links to related topics.
        if given.get("class") == "related" or tag in ("h1", "h2", "h3"):
            self._in_related = tag == "p"
        if tag in _NESTING_TAGS and (self._is_seen or given.get("id") == _BODY):
            # A script shows one case of a switch, as of "Ctrl" or "Command". We take the default.
            is_hidden = "hidden" in given and not given.get("id", "").startswith("default")
            is_unseen = not _UNSEEN_CLASSES.isdisjoint(given.get("class", "").split())
            self._is_seen.append(tag in ("div", "span") and not is_hidden and not is_unseen)
            if len(self._is_seen) > limits.NESTING:
                raise limits.too_deep(self._place)

    def handle_endtag(self, tag: str) -> None:
        self._in_title = False
        if tag in _BLOCKS:
            self.blocks.append([])
        if tag in _NESTING_TAGS and self._is_seen:
            self._is_seen.pop()

    def handle_data(self, data: str) -> None:
        if self._in_title:
            self.title.append(data)
        elif self._is_seen and all(self._is_seen) and not self._in_related:
            self.blocks[-1].append(data)
