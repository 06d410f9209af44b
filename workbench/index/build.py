"""Build an index in shards, on all cores and in bounded memory, and merge them into one."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Hashes, Ints, distinct, hash_strings
from workbench.errors import WorkbenchError, notice
from workbench.index.common_words import write_common_words
from workbench.index.layout import (
    ARTICLE_LAYOUT,
    BOUNDARY,
    DATABASE,
    FORMAT,
    LAYOUT,
    MIN_CHARACTERS,
    SHARD_LAYOUT,
    TEXT_LAYOUT,
    VOCABULARY_LAYOUT,
    import_xapian,
)
from workbench.index.pairs import write_pairs
from workbench.index.search import Searcher
from workbench.index.shard import SHARD_NAME, Entry, build_shard
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers, batches
from workbench.store.columns import append_columns, map_columns
from workbench.store.slots import Draft
from workbench.text.tokenizer import Tokenizer
from workbench.wiki.article import Article

SHARD_CHARACTERS = 6_000_000
# Each open shard takes several file descriptors, of which macOS allows 256.
FAN_IN = 32
_SHARDS_FOLDER = "shards"


def write_index(
    articles: Iterable[Article],
    tokenizer: Tokenizer,
    draft: Draft,
    source: object,
    workers: Workers,
) -> None:
    """Fill the draft and publish it. A failure leaves the finished shards, for a rerun to use."""
    import_xapian()
    _drop_unfinished(draft.folder)
    try:
        shards = _build_shards(articles, tokenizer, draft.folder / _SHARDS_FOLDER, workers)
        merged = replace(draft, folder=draft.folder / "merged")
        details = _merge(shards, merged.folder, draft.folder / "scratch", workers)
        details |= {"source": source, "tokenizer": tokenizer.to_json()}
        # Xapian's files hold a random id, so the hash is taken from what went in.
        merged.publish(FORMAT, details, content=[shard.name for shard in shards])
    except BaseException:
        if kept := _drop_unfinished(draft.folder):
            notice(
                f"The finished parts of the index are kept ({kept:,}), and the same command goes "
                "on from them. `workbench clean --only drafts` frees their space."
            )
        raise


def _drop_unfinished(folder: Path) -> int:
    """Remove all but the finished shards, and count those."""
    shards = folder / _SHARDS_FOLDER
    finished = {path for path in shards.glob("*") if SHARD_NAME.fullmatch(path.name)}
    for path in {*folder.glob("*"), *shards.glob("*")} - finished - {shards}:
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return len(finished)


def _build_shards(
    articles: Iterable[Article], tokenizer: Tokenizer, folder: Path, workers: Workers
) -> list[Path]:
    folder.mkdir(exist_ok=True)
    entries = (
        Entry(article.title, article.page_id, article.text)
        for article in articles
        if len(article.text) > MIN_CHARACTERS
    )
    groups = enumerate(batches(entries, lambda entry: len(entry.text), SHARD_CHARACTERS))
    shards = list(workers.map(partial(build_shard, folder, tokenizer), groups))
    if not shards:
        raise WorkbenchError(
            f"No article has more than {MIN_CHARACTERS} characters, so there is nothing to index. "
            "Give a Wikipedia dump, or JSON Lines with a title and a text on each line."
        )
    return shards


def _merge(shards: list[Path], folder: Path, scratch: Path, workers: Workers) -> dict[str, Any]:
    """Make one index of the shards, and return its size."""
    folder.mkdir()
    scratch.mkdir()
    vocabulary = _all_terms(shards)
    boundary = int(vocabulary.searchsorted(hash_strings([BOUNDARY]))[0])
    size = _merge_arrays(shards, vocabulary, boundary, folder)
    for shard in shards:
        append_columns(folder, TEXT_LAYOUT, **map_columns(shard, TEXT_LAYOUT))
    write_pairs(folder, scratch / "pairs", boundary, workers)
    _merge_databases([shard / DATABASE for shard in shards], folder, scratch, workers)
    with closing(Searcher(folder)) as searcher:
        write_common_words(folder, searcher)
    return size


def _merge_arrays(
    shards: list[Path], vocabulary: Hashes, boundary: int, folder: Path
) -> dict[str, Any]:
    """Join the shards' arrays, add the statistics of the whole index, and return its size."""
    dfs, occurrences = np.zeros((2, len(vocabulary)))
    articles = words = 0
    for columns, ids in track(_renumbered(shards, vocabulary), "Merging vectors", len(shards)):
        dfs[ids] += np.bincount(columns["vector_terms"], minlength=len(ids))
        occurrences[ids] += np.bincount(columns["vector_terms"], columns["vector_counts"], len(ids))
        columns |= {name: ids[columns[name]] for name in ("vector_terms", "stream")}
        append_columns(folder, LAYOUT, **{name: columns[name] for name in ARTICLE_LAYOUT})
        articles += len(columns["titles"])
        words += int(np.count_nonzero(columns["stream"] != boundary))

    idfs = np.log(articles / np.where(dfs > 0, dfs, articles))
    probabilities = occurrences / max(occurrences.sum(), 1)
    append_columns(folder, LAYOUT, vocabulary=vocabulary, idfs=idfs, probabilities=probabilities)
    for columns, ids in _renumbered(shards, vocabulary):
        weights = columns["vector_counts"] * idfs[ids][columns["vector_terms"]]
        sizes = columns["vector_sizes"]
        squares = np.bincount(np.arange(len(sizes)).repeat(sizes), weights**2, len(sizes))
        append_columns(folder, LAYOUT, norms=np.sqrt(squares))
    return {"articles": articles, "words": words}


def _renumbered(shards: list[Path], vocabulary: Hashes) -> Iterator[tuple[dict[str, Any], Ints]]:
    """Each shard's columns and its terms' new ids, which keep their order."""
    for shard in shards:
        columns = map_columns(shard, SHARD_LAYOUT)
        yield columns, vocabulary.searchsorted(columns["vocabulary"])


def _all_terms(shards: list[Path]) -> Hashes:
    vocabulary = np.zeros(0, np.uint64)
    for group in batches(shards, lambda _: 1, FAN_IN):
        parts = [map_columns(shard, VOCABULARY_LAYOUT)["vocabulary"] for shard in group]
        vocabulary = distinct(np.concatenate([vocabulary, *parts]))
    return vocabulary


def _merge_databases(databases: list[Path], folder: Path, scratch: Path, workers: Workers) -> None:
    rounds = 0
    while len(databases) > FAN_IN:
        tasks = [
            (group, scratch / f"merged-{rounds}-{number}")
            for number, group in enumerate(batches(databases, lambda _: 1, FAN_IN))
        ]
        merged = list(track(workers.map(_compact, tasks), "Merging shards", len(tasks)))
        # The shards themselves stay until the end, for a rerun after a failure.
        for used in databases if rounds else ():
            shutil.rmtree(used)
        databases, rounds = merged, rounds + 1
    for task in track([(databases, folder / DATABASE)], "Merging shards"):
        _compact(task)


def _compact(task: tuple[list[Path], Path]) -> Path:
    """Merge Xapian databases. Documents are numbered shard after shard, as in the arrays."""
    sources, target = task
    xapian = import_xapian()
    shutil.rmtree(target, ignore_errors=True)
    try:
        combined = xapian.Database()
        for source in sources:
            combined.add_database(xapian.Database(str(source)))
        combined.compact(str(target))
        combined.close()
    except xapian.DatabaseError as error:
        raise OSError(str(error)) from error
    return target
