"""Build a small index from random articles of a live wiki."""

from collections.abc import Iterator
from itertools import islice

from workbench.build.index import store_index
from workbench.errors import notice
from workbench.index.layout import MIN_CHARACTERS
from workbench.index.search import Index
from workbench.language import Language
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.wiki.api import Wikis
from workbench.wiki.article import Article
from workbench.wiki.live import TITLES_AT_ONCE, LiveWiki
from workbench.wiki.sources import readable, report_skipped
from workbench.workspace import Workspace

_DRAWS_AN_ARTICLE = 20
_DRAWS_AT_ONCE = 500


def store_live_index(
    workspace: Workspace,
    language: Language,
    wikis: Wikis,
    count: int,
    *,
    name: str,
    tokenizer: str,
    force: bool,
    workers: Workers,
) -> Index:
    api = wikis.api(language)

    def articles() -> Iterator[Article]:
        wiki = LiveWiki(api, language)
        skipped: list[str] = []
        titles = islice(wiki.random("index"), count * _DRAWS_AN_ARTICLE)
        drawn = readable((page for _, page in wiki.pages(titles) if page), skipped)
        fit = (article for article in drawn if len(article.text) > MIN_CHARACTERS)
        yield from track(islice(fit, count), f"Reading {language.name} articles", count)
        report_skipped(skipped)
        api.cache.report()

    source = {"api": api.url, "random": count}
    index = store_index(
        workspace,
        language,
        articles(),
        source,
        name=name,
        tokenizer=tokenizer,
        force=force,
        workers=workers,
    )
    if index.articles < count:
        notice(f"Only {index.articles:,} drawn articles have over {MIN_CHARACTERS} characters.")
    return index


def requests_for_index(count: int) -> int:
    """The wiki's description, the draws and the texts, if no article is too short."""
    return 1 + -(-count // _DRAWS_AT_ONCE) + -(-count // TITLES_AT_ONCE)
