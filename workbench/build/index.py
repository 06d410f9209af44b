"""Build an index from the articles of files, or from random ones of a live wiki."""

from collections.abc import Iterable, Iterator
from itertools import islice
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.build import each_language as each
from workbench.errors import WorkbenchError, announce, notice
from workbench.extraction.language_check import LanguageCheck
from workbench.index.build import write_index
from workbench.index.layout import MIN_CHARACTERS
from workbench.index.search import Index, open_index
from workbench.io.streams import check_files
from workbench.language import Language
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.slots import Slot
from workbench.wiki.article import Article
from workbench.wiki.sources import Losses, read_articles, readable
from workbench.workspace import DEFAULT, WORD, Workspace

if TYPE_CHECKING:
    from workbench.wiki.api import Api

_DRAWS_AN_ARTICLE = 20
_DRAWS_AT_ONCE = 500


def build_indexes(
    workspace: Workspace,
    languages: list[Language],
    paths: list[Path],
    random: int | None,
    live: each.LiveOptions,
    **options: Any,
) -> list[dict[str, Any]]:
    """Facts on each stored index, or on its cost in a dry run. `options` go to `store_index`."""
    if bool(paths) == bool(random):
        raise WorkbenchError("Give either files to index, or --random N for the live wiki.")
    if paths and (live.api or live.refresh or live.dry_run):
        raise WorkbenchError("--api, --refresh and --dry-run go with --random N, not with files.")
    each.check_placeholders(languages, {"each file's name": paths})
    if random and live.dry_run:
        return [live.tell_cost("In all", len(languages) * requests_for_index(random))]
    wikis = live.open_wikis(workspace, languages) if random else None
    name = options["name"]

    def store(language: Language) -> dict[str, Any]:
        if wikis and random:
            index = build_live_index(workspace, language, wikis.api(language), random, **options)
        else:
            files = [Path(each.filled_in(path, language)) for path in paths]
            index = build_index(workspace, language.code, files, **options)
        sizes = f"{index.articles:,} articles, {index.words:,} words"
        announce(f"Stored the index '{name}' for {language.code}: {sizes}.")
        return {
            "lang": language.code,
            "name": name,
            "articles": index.articles,
            "words": index.words,
        }

    def slot_of(code: str) -> Slot:
        return workspace.index_slot(code, options["tokenizer"], name)

    return each.for_each_language(each.still_to_build(languages, slot_of, options["force"]), store)


def build_index(
    workspace: Workspace,
    lang: str,
    paths: list[Path],
    *,
    name: str = DEFAULT,
    tokenizer: str = WORD,
    force: bool = False,
    workers: Workers = Workers(),
) -> Index:
    language = workspace.language(lang)
    check_files(paths)
    articles = read_articles(paths, language, workers)
    return store_index(
        workspace,
        language,
        LanguageCheck(workspace, language).watch(articles, attrgetter("text"), notice),
        [path.name for path in paths],
        name=name,
        tokenizer=tokenizer,
        force=force,
        workers=workers,
    )


def store_index(
    workspace: Workspace,
    language: Language,
    articles: Iterable[Article],
    source: object,
    *,
    name: str = DEFAULT,
    tokenizer: str = WORD,
    force: bool = False,
    workers: Workers = Workers(),
) -> Index:
    tokenizer = workspace.tokenizer_name(language, tokenizer)
    settings = workspace.tokenizer(language, tokenizer)
    slot = workspace.index_slot(language.code, tokenizer, name)
    with slot.build(force, resumable=True) as draft:
        write_index(articles, settings, draft, source, workers)
    return open_index(slot)


def build_live_index(
    workspace: Workspace, language: Language, api: "Api", count: int, **options: Any
) -> Index:
    from workbench.wiki.live import LiveWiki

    def articles() -> Iterator[Article]:
        wiki = LiveWiki(api, language)
        losses = Losses()
        titles = islice(wiki.random("index"), count * _DRAWS_AN_ARTICLE)
        drawn = readable((page for _, page in wiki.pages(titles) if page), losses)
        fit = (article for article in drawn if len(article.text) > MIN_CHARACTERS)
        yield from track(islice(fit, count), f"Reading {language.name} articles", count)
        losses.report(language)
        api.cache.report()

    source = {"api": api.url, "random": count}
    index = store_index(workspace, language, articles(), source, **options)
    if index.articles < count:
        notice(f"Only {index.articles:,} drawn articles have over {MIN_CHARACTERS} characters.")
    return index


def requests_for_index(count: int) -> int:
    """The wiki's description, the draws and the texts, if no article is too short."""
    from workbench.wiki.live import TITLES_AT_ONCE

    return 1 + ceil(count / _DRAWS_AT_ONCE) + ceil(count / TITLES_AT_ONCE)
