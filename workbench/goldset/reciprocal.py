"""An article's gold phrases are the titles of the articles that it links to and that link back.

Paukkeri, Nieminen, Pöllä and Honkela (2008). Our clean rules add the article's own title. Whatever
the source of the links, documents are made here, so that the result is the same.
"""

from collections.abc import Iterable, Mapping
from itertools import compress

import numpy as np
from xxhash import xxh3_64_intdigest

from workbench.arrays import Hashes
from workbench.goldset.model import GoldDocument
from workbench.goldset.selection import Selection
from workbench.language import Language
from workbench.text.matching import Matcher
from workbench.wiki.page import Article
from workbench.wiki.site import Site, without_qualifier
from workbench.wiki.sources import report_titles


def hash_titles(titles: Iterable[str], seed: int = 0) -> Hashes:
    """A hash of each title. A seeded sample takes the lowest, whatever the source."""
    encoded = (title.encode(errors="surrogatepass") for title in titles)
    return np.fromiter((xxh3_64_intdigest(title, seed) for title in encoded), np.uint64)


def report_unfit(titles: list[str]) -> None:
    causes = "too few reciprocal links or words, or calendar, list or disambiguation pages"
    report_titles(f"Titles left out ({causes})", titles)


def _in_text(article: Article, reciprocal: Mapping[str, str], matcher: Matcher) -> dict[str, str]:
    """The reciprocal links whose phrase, or one of whose link texts, is in the text."""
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
    if selection.own_title:  # of a lead too, which is about its subject however it words it
        link_texts[without_qualifier(article.title)] = set()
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
