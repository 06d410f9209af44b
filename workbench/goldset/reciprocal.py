"""An article's gold phrases are the titles of the articles that it links to and that link back.

Paukkeri, Nieminen, Pöllä and Honkela (2008). Whatever the source of the links, articles are chosen
and documents are made here, so that the result is the same.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Hashes
from workbench.errors import WorkbenchError, unknown
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.text.matching import Matcher
from workbench.wiki.article import Article
from workbench.wiki.site import Site, without_qualifier
from workbench.wiki.sources import Entry, report_titles

CLEAN, PLAIN = RULES = "clean", "plain"


@dataclass(frozen=True)
class Selection:
    """Which articles become documents, and which links their gold."""

    min_links: int = 5
    min_words: int = 0
    calendar: bool = False  # keep years, decades, months and days
    limit: int | None = None
    seed: int = 0
    rules: str = CLEAN
    lead: bool = False

    def __post_init__(self) -> None:
        for name, least in {"min_links": 1, "min_words": 0, "limit": 1, "seed": 0}.items():
            value: Any = getattr(self, name)
            if value is not None and value < least:
                flag = name.replace("_", "-")
                raise WorkbenchError(f"--{flag} must be {least} or more, not {value}.")
        if self.seed >= 2**64:
            raise WorkbenchError("--seed must have fewer than 20 digits.")
        if self.rules not in RULES:
            raise unknown("rules", self.rules, RULES)

    @property
    def thresholds(self) -> str:
        words = f" and --min-words {self.min_words}" if self.min_words else ""
        return f"--min-links {self.min_links}{words}{' in its lead' if self.lead else ''}"

    def applied_to(self, language: Language) -> Language:
        """The language without those of its settings that these rules don't use."""
        if self.rules == CLEAN:
            return language
        plain = replace(
            language.wikipedia,
            series_patterns=(),
            list_patterns=(),
            disambiguation_templates=(),
            link_templates=(),
        )
        return replace(language, wikipedia=plain)

    def admits(self, entry: Entry) -> bool:
        """Whether the article may be a document or a phrase at all."""
        if entry.site.is_list(entry.title) or entry.is_disambiguation:
            return False
        return self.calendar or not entry.site.is_calendar_page(entry.title)

    def is_long_enough(self, article: Article, language: Language) -> bool:
        return not self.min_words or count_words(article.text, language) >= self.min_words

    def draws(self, titles: Iterable[str]) -> Hashes:
        """A seeded hash of each title. A sample takes the lowest, whatever the source."""
        return hash_titles(titles, self.seed)


def hash_titles(titles: Iterable[str], seed: int = 0) -> Hashes:
    encoded = (title.encode(errors="surrogatepass") for title in titles)
    return np.fromiter((xxh3_64_intdigest(title, seed) for title in encoded), np.uint64)


def count_words(text: str, language: Language) -> int:
    tokenizer = language.tokenizer
    return len(text.split()) if tokenizer.spaced else len(tokenizer.tokenize(text))


def report_unfit(titles: list[str]) -> None:
    causes = "too few reciprocal links or words, or calendar, list or disambiguation pages"
    report_titles(f"Titles left out ({causes})", titles)


def _in_text(article: Article, reciprocal: Mapping[str, str], matcher: Matcher) -> dict[str, str]:
    """Those of the reciprocal links whose phrase, or one of whose link texts, is in the text."""
    forms = [
        (link, matcher.key(form))
        for link, title in reciprocal.items()
        for form in (without_qualifier(title), *article.anchors.get(link, ()))
    ]
    present = matcher.present([key for _, key in forms], article.text)
    return {link: reciprocal[link] for link, _ in compress(forms, present)}


def gold_document(
    article: Article, language: Language, reciprocal: Mapping[str, str], selection: Selection
) -> GoldDocument | None:
    """The article with its gold, if that is enough. `reciprocal` maps links to their targets."""
    if selection.lead:
        reciprocal = _in_text(article, reciprocal, language.matcher())
    if len(set(reciprocal.values())) < selection.min_links:
        return None
    link_texts: dict[str, set[str]] = {}
    for link, title in reciprocal.items():
        link_texts.setdefault(without_qualifier(title), set()).update(article.anchors.get(link, ()))
    phrases = tuple(sorted(link_texts))
    texts = tuple(tuple(sorted(link_texts[phrase])) for phrase in phrases)
    return GoldDocument(
        id=article.title,
        lang=language.code,
        title=article.title,
        text=article.text,
        keyphrases=phrases,
        link_texts=texts if any(texts) else (),
        topic=article.topic,
        page_id=article.page_id,
        revision_id=article.revision_id,
    )


def credit(sites: Iterable[Site]) -> str:
    """The attribution that Wikipedia's licence asks for, or "" for other wikis."""
    for site in sites:
        if site.is_wikipedia:
            host = site.settings.host
            history = f" Each article's history at https://{host}/wiki/<title> lists them."
            licence = "Text from Wikipedia is licensed under CC BY-SA by its contributors."
            return licence + history if host else licence
    return ""
