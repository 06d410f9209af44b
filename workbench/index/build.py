"""Build an index in shards, on all cores and in bounded memory, and merge them into one."""

import hashlib
import json
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from workbench.arrays import Bools, Hashes, Ints, distinct, hash_strings, offsets
from workbench.errors import WorkbenchError, notice
from workbench.index import layout
from workbench.index.layout import BOUNDARY, DATABASE, LAYOUT, MIN_CHARACTERS, import_xapian
from workbench.index.pairs import write_pairs
from workbench.index.search import Searcher
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers, batches, chunks
from workbench.store.columns import append_columns, map_columns
from workbench.store.slots import Draft
from workbench.text.tokenizer import STOP_MARK, Tokenizer
from workbench.wiki.page import Article

SHARD_CHARACTERS = 6_000_000
# Each open shard takes several file descriptors, of which macOS allows 256.
FAN_IN = 32
_SHARDS_FOLDER = "shards"

_SHARD_NAME = re.compile(r"\d+-[0-9a-f]{16}")  # of a finished one
_SEPARATOR = "\n\n"


def write_index(
    articles: Iterable[Article],
    tokenizer: Tokenizer,
    draft: Draft,
    origin: dict[str, Any],
    workers: Workers,
) -> None:
    """Fill the draft and publish it. A failure leaves the finished shards, for a rerun to use."""
    import_xapian()
    _drop_unfinished(draft.folder)
    try:
        shards = _build_shards(articles, tokenizer, draft.folder / _SHARDS_FOLDER, workers)
        merged = replace(draft, folder=draft.folder / "merged")
        details = _merge(shards, merged.folder, draft.folder / "scratch", workers)
        details |= origin | {"tokenizer": tokenizer.to_json()}
        # Xapian's files hold a random id, so the hash is taken from what went in.
        merged.publish(layout.FORMAT, details, content=[shard.name for shard in shards])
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
    finished = {path for path in shards.glob("*") if _SHARD_NAME.fullmatch(path.name)}
    for path in {*folder.glob("*"), *shards.glob("*")} - finished - {shards}:
        with suppress(OSError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return len(finished)


def _build_shards(
    articles: Iterable[Article], tokenizer: Tokenizer, folder: Path, workers: Workers
) -> list[Path]:
    folder.mkdir(exist_ok=True)
    # The links are the gold, and stay out of the index.
    unlinked = (
        Article(article.title, article.text, page_id=article.page_id)
        for article in articles
        if len(article.text) > MIN_CHARACTERS
    )
    groups = enumerate(batches(unlinked, lambda article: len(article.text), SHARD_CHARACTERS))
    shards = list(workers.map(partial(_build_shard, folder, tokenizer), groups))
    if not shards:
        raise WorkbenchError(
            f"No article has more than {MIN_CHARACTERS} characters, so there is nothing to index. "
            "Give a Wikipedia dump, or longer documents."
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
        append_columns(folder, layout.TEXT_LAYOUT, **map_columns(shard, layout.TEXT_LAYOUT))
    write_pairs(folder, scratch / "pairs", boundary, workers)
    _merge_databases([shard / DATABASE for shard in shards], folder, scratch, workers)
    with closing(Searcher(folder)) as searcher:
        searcher.write_common_words(folder)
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
        append_columns(folder, LAYOUT, **{name: columns[name] for name in layout.ARTICLE_LAYOUT})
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
        columns = map_columns(shard, layout.SHARD_LAYOUT)
        yield columns, vocabulary.searchsorted(columns["vocabulary"])


def _all_terms(shards: list[Path]) -> Hashes:
    vocabulary = np.zeros(0, np.uint64)
    for group in chunks(shards, FAN_IN):
        parts = [map_columns(shard, layout.VOCABULARY_LAYOUT)["vocabulary"] for shard in group]
        vocabulary = distinct(np.concatenate([vocabulary, *parts]))
    return vocabulary


def _merge_databases(databases: list[Path], folder: Path, scratch: Path, workers: Workers) -> None:
    rounds = 0
    while len(databases) > FAN_IN:
        tasks = [
            (group, scratch / f"merged-{rounds}-{number}")
            for number, group in enumerate(chunks(databases, FAN_IN))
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


@dataclass(frozen=True)
class _Stream:
    """The text of a batch of articles as term ids, with BOUNDARY at each break."""

    vocabulary: Hashes
    stems: list[str]
    is_stop: Bools  # of each term
    terms: Ints
    bounds: Ints  # of each article


def _build_shard(parent: Path, tokenizer: Tokenizer, numbered: tuple[int, list[Article]]) -> Path:
    """Index one batch of articles, with term ids of its own, and return the shard's folder.

    That is named by its content, so that a rerun reuses a finished shard.
    """
    number, articles = numbered
    fields = [(article.title, article.page_id, article.text) for article in articles]
    content = json.dumps([tokenizer.fingerprint, fields])
    folder = parent / f"{number}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"
    if not layout.has_texts(folder):  # unbuilt, or left by version 0.1
        draft = Path(mkdtemp(dir=parent))
        stream = _tokenize(tokenizer, articles)
        _write_arrays(draft, articles, stream)
        _write_texts(draft, articles)
        _write_database(draft / DATABASE, stream)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder


def _tokenize(tokenizer: Tokenizer, articles: list[Article]) -> _Stream:
    tokens = tokenizer.tokenize(_SEPARATOR.join(article.text for article in articles))
    stems = [*tokens.stems, BOUNDARY]
    vocabulary, examples, ids = np.unique(hash_strings(stems), True, True)
    stems = [stems[example] for example in examples.tolist()]
    breaks = tokens.breaks.nonzero()[0]
    terms = np.insert(ids[tokens.types], breaks, ids[-1])
    text_bounds = offsets(np.array([len(article.text) + len(_SEPARATOR) for article in articles]))
    starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
    token_bounds = starts.searchsorted(text_bounds)
    is_stop = np.array([stem.endswith(STOP_MARK) for stem in stems])
    bounds = token_bounds + breaks.searchsorted(token_bounds)
    return _Stream(vocabulary, stems, is_stop, terms, bounds)


def _write_arrays(folder: Path, articles: list[Article], stream: _Stream) -> None:
    sizes = np.diff(stream.bounds)
    article_ids = np.arange(len(articles)).repeat(sizes)
    content = (article_ids << 32 | stream.terms)[~stream.is_stop[stream.terms]]
    cells, counts = np.unique(content, return_counts=True)
    terms, owners = cells & 0xFFFFFFFF, cells >> 32
    append_columns(
        folder,
        LAYOUT,
        vocabulary=stream.vocabulary,
        titles=hash_strings(layout.title_key(article.title) for article in articles),
        page_ids=[-1 if article.page_id is None else article.page_id for article in articles],
        lengths=np.bincount(owners, counts, len(articles)),
        vector_sizes=np.bincount(owners, minlength=len(articles)),
        stream_sizes=sizes,
        vector_terms=terms,
        vector_counts=counts,
        stream=stream.terms,
    )


def _write_texts(folder: Path, articles: list[Article]) -> None:
    encoded = (article.text.encode(errors="surrogatepass") for article in articles)
    packed = [zlib.compress(text, level=1) for text in encoded]
    texts = np.frombuffer(b"".join(packed), np.uint8)
    append_columns(folder, layout.TEXT_LAYOUT, text_sizes=list(map(len, packed)), texts=texts)


def _write_database(path: Path, stream: _Stream) -> None:
    xapian = import_xapian()
    names = np.array([layout.xapian_term(stem) for stem in stream.stems], object)
    generator = xapian.TermGenerator()
    flags = xapian.DB_CREATE | xapian.DB_NO_TERMLIST | xapian.DB_NO_SYNC | xapian.DB_DANGEROUS
    try:
        database = xapian.WritableDatabase(str(path), flags)
        for terms in np.split(stream.terms, stream.bounds[1:-1]):
            document = xapian.Document()
            generator.set_document(document)
            # Adding the positions one by one from Python would take several times as long.
            generator.index_text(" ".join(names[terms].tolist()))
            # Without the stop words' weight, Xapian's lengths and BM25 are those of equation 1.
            places = stream.is_stop[terms].nonzero()[0]
            stops, firsts, counts = np.unique(terms[places], True, return_counts=True)
            positions = (places[firsts] + 1).tolist()
            for name, position, count in zip(names[stops], positions, counts.tolist(), strict=True):
                document.remove_posting(name, position, count)
                document.add_posting(name, position, 0)
            database.add_document(document)
        database.commit()
        database.close()
    except xapian.DatabaseError as error:
        raise OSError(str(error)) from error
