"""Build a reference from the user's corpus."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from workbench.errors import notice
from workbench.extraction.language_check import LanguageCheck
from workbench.io.files import expand_folders, inner_suffix, total_bytes
from workbench.io.records import Fields, Reading
from workbench.language import Language
from workbench.reference.build import build_counts
from workbench.reference.corpus import archive_lines, file_passages, is_archive, passages
from workbench.reference.counts import FORMAT, Reference, open_reference, open_starter
from workbench.runtime.progress import progress_bar
from workbench.runtime.workers import Workers
from workbench.wiki.sources import read_articles
from workbench.workspace import DEFAULT, WORD, Workspace


def build_reference(
    workspace: Workspace,
    lang: str,
    paths: list[Path],
    *,
    name: str = DEFAULT,
    tokenizer: str = WORD,
    min_count: int = 1,
    wrapped: bool = False,
    columns: Sequence[str] = (),
    force: bool = False,
    workers: Workers = Workers(),
) -> Reference:
    language = workspace.language(lang)
    paths = expand_folders(paths)
    corpus = read_corpus(paths, language, wrapped, workers, columns)
    reference = store_reference(
        workspace,
        language,
        LanguageCheck(workspace, language).watch(corpus, str, notice),
        [path.name for path in paths],
        name=name,
        tokenizer=tokenizer,
        min_count=min_count,
        force=force,
        workers=workers,
    )
    starter = open_starter(language) if (tokenizer, name) == (WORD, DEFAULT) else None
    if starter and reference.words < starter.words / 2:
        notice(
            f"This corpus is far smaller than the starter reference ({starter.words:,} words), "
            "whose place it takes. To use the starter, give --reference starter, or delete "
            f"{workspace.reference_slot(language.code).folder}"
        )
    return reference


def store_reference(
    workspace: Workspace,
    language: Language,
    text: Iterable[str],
    source: object,
    *,
    name: str = DEFAULT,
    tokenizer: str = WORD,
    min_count: int = 1,
    force: bool = False,
    workers: Workers = Workers(),
) -> Reference:
    tokenizer = workspace.tokenizer_name(language, tokenizer)
    settings = workspace.tokenizer(language, tokenizer)
    slot = workspace.reference_slot(language.code, tokenizer, name)
    with slot.build(force) as draft:
        details = build_counts(text, settings, draft.folder, min_count, workers)
        draft.publish(FORMAT, {"source": source, **details})
    return open_reference(slot)


def read_corpus(
    paths: list[Path],
    language: Language,
    wrapped: bool = False,
    workers: Workers = Workers(),
    columns: Sequence[str] = (),
) -> Iterator[str]:
    """The passages of text files and the texts of records, then those of dumps."""
    dumps = [path for path in paths if inner_suffix(path).startswith(".xml")]
    others = [path for path in paths if path not in dumps]
    reading = Reading(Fields(texts=tuple(columns)))
    with progress_bar("Counting the corpus", total_bytes(others)) as advance:
        for path in others:
            if is_archive(path):
                yield from passages(archive_lines(path, language.code, advance))
            else:
                yield from file_passages(path, reading, language.code_page, wrapped, advance)
    if dumps:
        yield from (article.text for article in read_articles(dumps, language, workers))
