"""Gold from LibreOffice's installed help, whose index entries are translated with its pages.

The English page decides whether a page has a useful size, so that no language gets easier ones.
The test split holds the pages that are translated into every compared language.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from workbench.goldset.help_page import HelpPage, parse_page
from workbench.goldset.model import TEST, TRAIN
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


@dataclass
class Help:
    folders: dict[str, Path]  # by LibreOffice's name for the language
    chosen: Path | None = None  # if the user named one language's folder
    _pages: dict[tuple[Path, str], HelpPage | None] = field(default_factory=dict)

    @classmethod
    def find(cls, path: Path) -> Self | None:
        """From the help's folder, one language's folder in it, or LibreOffice's own."""
        path = path.resolve()
        if _has_pages(path):
            return cls(_language_folders(path.parent), path)
        found = filter(None, (_language_folders(path / each) for each in _IN_INSTALLATION))
        return next(map(cls, found), None)

    def folder(self, code: str) -> Path | None:
        """For `pt` it is pt, else pt-BR."""
        names = [name for name in self.folders if f"{name.lower()}-".startswith(f"{code.lower()}-")]
        if self.chosen and self.chosen.name in names:
            return self.chosen
        return self.folders[min(names, key=lambda n: (n != ENGLISH, n))] if names else None

    def common_pages(self, languages: Collection[Language]) -> set[str]:
        """The ids of the pages that are usable in all these languages."""
        common: set[str] | None = None
        for language in track(languages, "Comparing the translations", len(languages)):
            common = {each["id"] for each in self._usable(language, common)}
        return common or set()

    def records(self, language: Language, test: Collection[str]) -> Iterator[dict[str, Any]]:
        for record in self._usable(language):
            yield record | {"split": TEST if record["id"] in test else TRAIN}

    def _usable(
        self, language: Language, among: Collection[str] | None = None
    ) -> Iterator[dict[str, Any]]:
        if not (folder := self.folder(language.code)):
            return
        english = self.folders.get(ENGLISH, folder)
        is_translation = english != folder and not folder.name.startswith("en-")
        for name in sorted(_page_ids(folder) if among is None else among):
            original = self._page(english, name)
            if not original or not _has_a_useful_size(original):
                continue
            page = self._page(folder, name)
            if not page or (is_translation and not _is_translated(page, original)):
                continue
            entries = _without_cross_references(page, original)
            if is_translation:
                entries = [each for each in entries if each not in _all_entries(original)]
            keyphrases = _keyphrases(entries, language)
            if len(keyphrases) >= _ENTRIES.start:
                text = "\n\n".join(page.paragraphs)
                known = {"id": name, "topic": name, "title": page.title}
                yield known | {"text": text, "keyphrases": keyphrases}

    def _page(self, folder: Path, name: str) -> HelpPage | None:
        """None if it is missing, or has too few entries to be worth parsing."""
        if (folder, name) not in self._pages:
            path = folder / "text" / f"{name}.html"
            html = read_text(path) if path.is_file() else ""
            has_entries = html.count('itemprop="keywords"') > 1
            self._pages[folder, name] = parse_page(html, str(path)) if has_entries else None
        return self._pages[folder, name]


def _has_pages(folder: Path) -> bool:
    return any(any((folder / "text" / module).rglob("*.html")) for module in _MODULES)


def _language_folders(root: Path) -> dict[str, Path]:
    folders = sorted(each.parent for each in root.glob("*/text"))
    return {folder.name: folder for folder in folders if _has_pages(folder)}


def _page_ids(folder: Path) -> Iterator[str]:
    for path in (folder / "text").rglob("*.html"):
        yield path.relative_to(folder / "text").with_suffix("").as_posix()


def _all_entries(page: HelpPage) -> list[str]:
    return [entry for group in page.entries.values() for entry in group]


def _has_a_useful_size(page: HelpPage) -> bool:
    words = sum(len(paragraph.split()) for paragraph in page.paragraphs)
    return words in _WORDS and len(_all_entries(page)) <= _ENTRIES[-1]


def _is_translated(page: HelpPage, original: HelpPage) -> bool:
    """What nobody has translated yet stays in English."""
    same = {each for each in original.paragraphs if len(each.split()) >= _SHORTEST_SENTENCE}
    untranslated = sum(len(each) for each in page.paragraphs if each in same)
    entries = _all_entries(page)
    left = sum(each in _all_entries(original) for each in entries)
    return (
        untranslated <= _MAX_UNTRANSLATED_TEXT * sum(map(len, page.paragraphs))
        and left <= _MAX_UNTRANSLATED_ENTRIES * len(entries)
    )  # fmt: skip


def _without_cross_references(page: HelpPage, original: HelpPage) -> list[str]:
    """A translation of "lexicon, see thesaurus" is known by its place under its bookmark."""
    kept = []
    for bookmark, group in page.entries.items():
        refers = [_CROSS_REFERENCE.search(each) for each in original.entries.get(bookmark, [])]
        if not any(refers):
            kept += group
        elif len(group) == len(refers):
            kept += [entry for entry, found in zip(group, refers, strict=True) if not found]
    return kept


def _keyphrases(entries: list[str], language: Language) -> list[str]:
    """Each level of an entry is one, unless it is a fragment like "in text"."""
    phrases: dict[str, str] = {}
    for level in (" ".join(part.split()) for entry in entries for part in _LEVELS.split(entry)):
        is_stop = language.tokenizer.tokenize(level).is_stop
        if len(is_stop) and not is_stop[0] and not is_stop[-1]:
            phrases.setdefault(level.casefold(), level)
    return list(phrases.values())
