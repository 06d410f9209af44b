"""An article's gold phrases are the titles of the articles that it links to and that link back.

Paukkeri, Nieminen, Pöllä and Honkela (2008). Whatever the source of the links, articles are chosen
and documents are made here, so that the result is the same.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Hashes
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.wiki.article import Article
from workbench.wiki.site import Site
from workbench.wiki.sources import report_titles

_QUALIFIER = re.compile(r" \([^()]*\)$")


@dataclass(frozen=True)
class Selection:
    """Which articles become documents."""

    min_links: int = 5
    min_words: int = 0
    calendar: bool = False  # keep years, decades and days
    limit: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {"min_links": 1, "min_words": 0, "limit": 1, "seed": 0}.items():
            value: Any = getattr(self, name)
            if value is not None and value < least:
                flag = name.replace("_", "-")
                raise WorkbenchError(f"--{flag} must be {least} or more, not {value}.")
        if self.seed >= 2**64:
            raise WorkbenchError("--seed must have fewer than 20 digits.")

    @property
    def thresholds(self) -> str:
        words = f" and --min-words {self.min_words}" if self.min_words else ""
        return f"--min-links {self.min_links}{words}"

    def admits(self, title: str, site: Site) -> bool:
        """Whether the article may be a document or a phrase at all."""
        return self.calendar or not site.is_calendar_page(title)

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
    report_titles("Titles left out (too few reciprocal links or words, or calendar pages)", titles)


def title_phrase(title: str) -> str:
    """The title without a qualifier in brackets: "Mercury (planet)" gives "Mercury"."""
    return _QUALIFIER.sub("", title)


def gold_document(article: Article, lang: str, reciprocal: Mapping[str, str]) -> GoldDocument:
    """The article with its gold. `reciprocal` maps each reciprocal link to its target's title."""
    link_texts: dict[str, set[str]] = {}
    for link, title in reciprocal.items():
        link_texts.setdefault(title_phrase(title), set()).update(article.anchors.get(link, ()))
    phrases = tuple(sorted(link_texts))
    texts = tuple(tuple(sorted(link_texts[phrase])) for phrase in phrases)
    return GoldDocument(
        id=article.title,
        lang=lang,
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
