"""Build an index from articles."""

from collections.abc import Iterable
from operator import attrgetter
from pathlib import Path

from workbench.errors import notice
from workbench.extraction.language_check import LanguageCheck
from workbench.index.build import write_index
from workbench.index.search import Index, open_index
from workbench.io.streams import check_files
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.wiki.article import Article
from workbench.wiki.sources import read_articles
from workbench.workspace import DEFAULT, WORD, Workspace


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
