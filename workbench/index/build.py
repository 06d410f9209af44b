"""Build an index in shards, on all cores and in bounded memory, and merge them into one."""

import hashlib
import json
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np

from workbench.arrays import Hashes, Ints, distinct, hash_strings, offsets, sort_in_groups
from workbench.errors import WorkbenchError, notice
from workbench.index import layout
from workbench.index.layout import BOUNDARY, DATABASE, LAYOUT, import_xapian, map_arrays
from workbench.index.search import Searcher
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers, batches, chunks
from workbench.store.columns import append_columns, read_columns
from workbench.store.slots import Draft
from workbench.text.tokenizer import STOP_MARK, Tokenizer
from workbench.wiki.page import Article

SHARD_CHARACTERS = 6_000_000
# Each open shard takes several file descriptors, of which macOS allows 256.
FAN_IN = 32
WORDS_AT_ONCE = 4_000_000  # whose pairs are sorted in memory
COMMON_ARTICLES = 300  # a word that is in so many is common

_SHARDS_FOLDER, _SORTED = "shards", "sorted"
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
        if len(article.text) > layout.MIN_CHARACTERS
    )
    groups = enumerate(batches(unlinked, lambda article: len(article.text), SHARD_CHARACTERS))
    shards = list(workers.map(partial(_build_shard, folder, tokenizer), groups))
    if not shards:
        raise WorkbenchError(
            f"No article has more than {layout.MIN_CHARACTERS} characters, so there is nothing to "
            "index. Give a Wikipedia dump, or longer documents."
        )
    return shards


def _merge(shards: list[Path], folder: Path, scratch: Path, workers: Workers) -> dict[str, Any]:
    """Make one index of the shards, and return its size."""
    folder.mkdir()
    scratch.mkdir()
    vocabulary = _all_terms(shards)
    boundary = int(vocabulary.searchsorted(hash_strings([BOUNDARY]))[0])
    size = _merge_arrays(shards, vocabulary, boundary, folder)
    _write_pairs(folder, scratch / "pairs", boundary, workers)
    _merge_databases([shard / DATABASE for shard in shards], folder, scratch, workers)
    _write_common_words(folder)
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
        append_columns(folder, LAYOUT, **columns)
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
    """Each shard's columns of articles, and its terms' new ids, which keep their order."""
    for shard in shards:
        columns = map_arrays(shard, *layout.SHARD_LAYOUT)
        yield columns, vocabulary.searchsorted(columns.pop("vocabulary"))


def _all_terms(shards: list[Path]) -> Hashes:
    vocabulary = np.zeros(0, np.uint64)
    for group in chunks(shards, FAN_IN):
        parts = [map_arrays(shard, "vocabulary")["vocabulary"] for shard in group]
        vocabulary = distinct(np.concatenate([vocabulary, *parts]))
    return vocabulary


def _write_pairs(folder: Path, scratch: Path, boundary: int, workers: Workers) -> None:
    """Sort the stream's pairs in bounded memory: split them into buckets by key, and sort each."""
    columns = map_arrays(folder, "stream", "probabilities")
    is_stop = columns["probabilities"] == 0
    starts = range(0, len(columns["stream"]), WORDS_AT_ONCE)
    buckets = [scratch / str(number) for number in range(len(starts))]
    for bucket in buckets:
        bucket.mkdir(parents=True)
    for start in track(starts, "Finding word pairs", len(starts)):
        part = slice(start, start + WORDS_AT_ONCE + 1)
        words = read_columns(folder, {"stream": LAYOUT["stream"]}, part)["stream"]
        stops, inside = is_stop[words], words != boundary
        places = (inside[:-1] & inside[1:] & ~(stops[:-1] & stops[1:])).nonzero()[0]
        _distribute(layout.pair_keys(words[places], words[places + 1]), places + start, buckets)
    written = 0
    for bucket in track(workers.map(_sort_bucket, buckets), "Sorting word pairs", len(buckets)):
        done = map_arrays(bucket / _SORTED, "pairs", "pair_starts", "pair_places")
        append_columns(folder, LAYOUT, **done | {"pair_starts": done["pair_starts"] + written})
        written += len(done["pair_places"])
        del done  # Windows removes no file that is mapped
        shutil.rmtree(bucket)
    append_columns(folder, LAYOUT, pair_starts=[written])


def _distribute(keys: Hashes, places: Ints, buckets: list[Path]) -> None:
    numbers = ((keys >> np.uint64(32)) * np.uint64(len(buckets)) >> np.uint64(32)).astype(np.uint16)
    order = numbers.argsort(kind="stable")
    bounds = numbers[order].searchsorted(np.arange(len(buckets) + 1))
    for bucket, (begin, end) in zip(buckets, pairwise(bounds), strict=True):
        rows = order[begin:end]
        append_columns(bucket, LAYOUT, pairs=keys[rows], pair_places=places[rows])


def _sort_bucket(bucket: Path) -> Path:
    keys, places = map_arrays(bucket, "pairs", "pair_places").values()
    order, starts = sort_in_groups(keys)
    pairs, places = keys[order[starts]], places[order]
    done = bucket / _SORTED
    # A task may run twice if its first worker was lost.
    shutil.rmtree(done, ignore_errors=True)
    done.mkdir()
    append_columns(done, LAYOUT, pairs=pairs, pair_starts=starts, pair_places=places)
    return bucket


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


def _write_common_words(folder: Path) -> None:
    """Find each common word's best articles once.

    To rank a word's articles, Xapian reads its whole posting list. On a large index, that would
    keep the first documents waiting.
    """
    searcher = Searcher(folder)
    with closing(searcher.database) as database:
        items = database.allterms()
        terms = [item.term.decode() for item in items if item.termfreq >= COMMON_ARTICLES]
        hits = np.full((len(terms), 1 + layout.COMMON_DEPTH), -1)
        for row, term in zip(hits, terms, strict=True):
            found, row[0] = searcher.best_matches([term], layout.COMMON_DEPTH)
            row[1 : 1 + len(found)] = found
    hashes = hash_strings(terms)
    order = hashes.argsort()
    append_columns(folder, LAYOUT, common_words=hashes[order], common_hits=hits[order].ravel())


class _Stream:
    """The text of a batch of articles as term ids, with BOUNDARY at each break."""

    def __init__(self, tokenizer: Tokenizer, texts: list[str]) -> None:
        tokens = tokenizer.tokenize(_SEPARATOR.join(texts))
        stems = [*tokens.stems, BOUNDARY]
        self.vocabulary, examples, ids = np.unique(hash_strings(stems), True, True)
        self.stems = [stems[example] for example in examples.tolist()]
        self.is_stop = np.array([stem.endswith(STOP_MARK) for stem in self.stems])
        breaks = tokens.breaks.nonzero()[0]
        self.terms = np.insert(ids[tokens.types], breaks, ids[-1])
        text_bounds = offsets(np.array([len(text) + len(_SEPARATOR) for text in texts]))
        starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
        token_bounds = starts.searchsorted(text_bounds)
        self.bounds = token_bounds + breaks.searchsorted(token_bounds)  # of each article


def _build_shard(parent: Path, tokenizer: Tokenizer, numbered: tuple[int, list[Article]]) -> Path:
    """Index one batch of articles, with term ids of its own, and return the shard's folder.

    That is named by its content, so that a rerun reuses a finished shard.
    """
    number, articles = numbered
    fields = [(article.title, article.page_id, article.text) for article in articles]
    content = json.dumps([tokenizer.fingerprint, fields])
    folder = parent / f"{number}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"
    if not (folder / "texts.bin").exists():  # unbuilt, or left by version 0.1
        draft = Path(mkdtemp(dir=parent))
        stream = _Stream(tokenizer, [article.text for article in articles])
        _write_arrays(draft, articles, stream)
        _write_database(draft / DATABASE, stream)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder


def _write_arrays(folder: Path, articles: list[Article], stream: _Stream) -> None:
    sizes = np.diff(stream.bounds)
    article_ids = np.arange(len(articles)).repeat(sizes)
    content = (article_ids << 32 | stream.terms)[~stream.is_stop[stream.terms]]
    cells, counts = np.unique(content, return_counts=True)
    terms, owners = cells & 0xFFFFFFFF, cells >> 32
    encoded = (article.text.encode(errors="surrogatepass") for article in articles)
    packed = [zlib.compress(text, level=1) for text in encoded]
    append_columns(
        folder,
        LAYOUT,
        vocabulary=stream.vocabulary,
        titles=hash_strings(layout.title_key(article.title) for article in articles),
        page_ids=[-1 if article.page_id is None else article.page_id for article in articles],
        lengths=np.bincount(owners, counts, len(articles)),
        vector_sizes=np.bincount(owners, minlength=len(articles)),
        stream_sizes=sizes,
        text_sizes=list(map(len, packed)),
        vector_terms=terms,
        vector_counts=counts,
        stream=stream.terms,
        texts=np.frombuffer(b"".join(packed), np.uint8),
    )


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
