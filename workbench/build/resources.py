"""Build a reference from a corpus, and an index from articles: of files, or of a live wiki."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.build import each_language
from workbench.build.options import IndexOptions, ReferenceOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset.native import BenchmarkFiles, native_texts
from workbench.index.build import write_index
from workbench.index.layout import MIN_CHARACTERS
from workbench.index.search import Index, open_index
from workbench.io.files import describe_files, expand_folders, is_gold_only, stop
from workbench.io.records import Fields
from workbench.io.source import Source
from workbench.language import Language
from workbench.options import DEFAULT
from workbench.reference.build import build_counts, passages, read_corpus
from workbench.reference.counts import FORMAT, WORDFREQ, Reference, open_reference
from workbench.reference.wordfreq import WordList
from workbench.runtime.workers import Workers
from workbench.store.slots import Slot
from workbench.wiki.page import Article
from workbench.wiki.sources import is_dump, read_articles
from workbench.workspace import Workspace, kept_slot

if TYPE_CHECKING:
    from workbench.build.live import Wikis

_FEWEST_BY_CHANCE = 3  # in words of random order, a rarer phrase is only noise


def build_reference(
    workspace: Workspace, language: Language, paths: list[Path] | None, options: ReferenceOptions
) -> Reference:
    if paths is None:
        listed = WordList.of(language.code, workspace.reference_slot(language.code).command)
        return store_reference(workspace, language, listed.sentences(), listed, **vars(options))
    paths = expand_folders(paths, with_gold=True)
    corpus = read_texts(paths, language, options.wrapped, options.text_columns, options.workers)
    text = LanguageCheck(workspace, language).watch(corpus, str, notice)
    reference = store_reference(workspace, language, text, [p.name for p in paths], **vars(options))
    other = workspace.stand_in(language, options.tokenizer) if options.name == DEFAULT else None
    if other and reference.words < other.words / 2:
        notice(
            f"This corpus is far smaller than the {other.name} reference ({other.words:,} words), "
            f"whose place it takes. To use that, give --reference {other.name}, or delete "
            f"{workspace.reference_slot(language.code, options.tokenizer).folder}"
        )
    return reference


def read_texts(
    paths: list[Path], language: Language, wrapped: bool, columns: Sequence[str], workers: Workers
) -> Iterator[str]:
    """A corpus's passages. Of a benchmark's files, only the texts count, and not the gold."""
    layout = BenchmarkFiles(paths)
    others = [path for path in layout.others if not is_gold_only(path.name)]
    others = paths if len(others) == len(layout.others) and not layout.texts else others
    if count := len(paths) - len(layout.texts) - len(others):
        notice(f"Files left out, as a benchmark's gold or notes: {count:,}.")
    for text in native_texts(layout, language.code_page):
        yield from passages(text.splitlines(), wrapped)
    yield from read_corpus(others, language, wrapped, columns, workers)


def store_reference(
    workspace: Workspace, language: Language, text: Iterable[str], source: object, **given: Any
) -> Reference:
    """Count the text. The keywords are fields of `ReferenceOptions`."""
    options, about = ReferenceOptions(**given), {"source": source}
    if isinstance(source, WordList):
        about = {"source": WORDFREQ, "caveat": source.caveat()}
        # Under a name of its own, so that a real corpus takes over without --force.
        name = WORDFREQ if options.name == DEFAULT else options.name
        options = replace(options, name=name, min_count=max(options.min_count, _FEWEST_BY_CHANCE))
    tokenizer = workspace.tokenizer_name(language, options.tokenizer)
    settings = workspace.tokenizer(language, tokenizer)
    slot = workspace.reference_slot(language.code, tokenizer, options.name)
    with slot.build(options.force) as draft, _kept_for_models(workspace, slot):
        details = build_counts(text, settings, draft.folder, options.min_count, options.workers)
        draft.publish(FORMAT, about | details)
    return open_reference(slot)


@contextmanager
def _kept_for_models(workspace: Workspace, slot: Slot) -> Iterator[None]:
    """Around a rebuild. If stored models need what it replaces, that stays under another name."""
    kept = kept_slot(slot)
    if kept.exists() or not (workspace.is_needed_by_a_model(slot) and _is_whole(slot)):
        yield
        return
    slot.copy_to(kept)
    try:
        yield
    finally:
        if slot.manifest().get("hash") == kept.manifest().get("hash"):
            shutil.rmtree(kept.folder)
        else:
            notice(
                f"Stored models go on using the earlier {slot.kind}, now called "
                f"'{kept.folder.name}'. To use the new one, train them again."
            )


def _is_whole(slot: Slot) -> bool:
    """Damage may be why it is rebuilt."""
    with suppress(WorkbenchError):
        return bool(slot.open(newest_format=sys.maxsize))
    return False


def build_indexes(
    workspace: Workspace, languages: list[Language], source: Source, options: IndexOptions
) -> list[dict[str, Any]]:
    """The sizes of each stored index or, in a dry run, the cost of all."""
    name, random, wiki, wikis = options.name, options.random, options.wiki, None
    if source.is_given == bool(random):
        raise WorkbenchError("Give either files to index, or --random N for the live wiki.")
    if not random and (wiki.api or wiki.refresh or wiki.dry_run):
        raise WorkbenchError("--api, --refresh and --dry-run go with --random N, not with files.")
    each_language.check_placeholders(languages, "each file's name", *source.paths)
    if random:
        from workbench.build.live import Wikis, requests_for_index, tell_cost

        if wiki.dry_run:
            return [tell_cost("In all", len(languages) * requests_for_index(random), wiki)]
        wikis = Wikis(workspace, languages, wiki)

    def store(language: Language) -> dict[str, Any]:
        code = language.code
        files = [Path(each_language.filled_in(path, language)) for path in source.paths]
        index = build_index(workspace, code, files, source.rows, wikis, **vars(options))
        sizes = f"{index.articles:,} articles, {index.words:,} words"
        announce(f"Stored the index '{name}' for {code}: {sizes}.")
        return {"lang": code, "name": name, "articles": index.articles, "words": index.words}

    slot_of = partial(workspace.index_slot, tokenizer=options.tokenizer, name=name)
    to_build = each_language.still_to_build(languages, slot_of, options.force)
    return each_language.for_each_language(to_build, store)


def build_index(
    workspace: Workspace,
    lang: str,
    paths: list[Path],
    rows: Any = None,
    wikis: "Wikis | None" = None,
    **given: Any,
) -> Index:
    """Index `random` articles of the wiki, else files or rows. The keywords are `IndexOptions`."""
    language, options = workspace.language(lang), IndexOptions(**given)
    if wikis and (count := options.random):
        origin = {"api": wikis.api_of(language).url, "random": count}
        drawn = wikis.random_articles(language, count)
        if (index := store_index(workspace, language, drawn, origin, **given)).articles < count:
            notice(f"Only {index.articles:,} drawn articles have over {MIN_CHARACTERS} characters.")
        return index
    source = Source(paths, rows, Fields(text_columns=options.text_columns))
    articles = _articles(source, language, options.workers)
    checked = LanguageCheck(workspace, language).watch(articles, attrgetter("text"), notice)
    names = [path.name for path in paths]
    return store_index(workspace, language, checked, names, describe_files(paths), **given)


def _articles(source: Source, language: Language, workers: Workers) -> Iterator[Article]:
    """The articles of dumps, and all else as `extract` reads it."""

    def leave_out(error: WorkbenchError) -> None:
        notice(f"Left out: {error}")

    # A folder may hold pictures and the like beside its texts.
    on_error = leave_out if any(path.is_dir() for path in source.paths) else stop
    files = [p for p in expand_folders(list(source.paths)) if not is_gold_only(p.name)]
    for are_dumps, paths in groupby(files, is_dump) if source.paths else [(False, ())]:
        if are_dumps:
            yield from read_articles(list(paths), language, workers)
            continue
        part = replace(source, paths=list(paths))
        for text in part.texts(language.code_page, on_error, "Reading documents"):
            yield Article(text.title, text.prose.text, page_id=text.page_id)


def store_index(
    workspace: Workspace,
    language: Language,
    articles: Iterable[Article],
    source: object,
    files: Sequence[dict[str, Any]] = (),
    **given: Any,
) -> Index:
    """Index the articles. The keywords are fields of `IndexOptions`."""
    options = IndexOptions(**given)
    tokenizer = workspace.tokenizer_name(language, options.tokenizer)
    settings = workspace.tokenizer(language, tokenizer)
    slot = workspace.index_slot(language.code, tokenizer, options.name)
    with slot.build(options.force, resumable=True) as draft, _kept_for_models(workspace, slot):
        write_index(articles, settings, draft, {"source": source, "files": files}, options.workers)
    return open_index(slot)
