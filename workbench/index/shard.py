"""Index one batch of articles. A shard has term ids of its own until the shards are merged."""

import hashlib
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

import numpy as np

from workbench.arrays import Bools, Hashes, Ints, hash_strings, offsets
from workbench.index.layout import (
    BOUNDARY,
    DATABASE,
    LAYOUT,
    TEXT_LAYOUT,
    has_texts,
    import_xapian,
    pack_text,
    title_key,
    xapian_term,
)
from workbench.store.columns import append_columns
from workbench.text.tokenizer import STOP_MARK, Tokenizer

SHARD_NAME = re.compile(r"\d+-[0-9a-f]{16}")  # of a finished one
_SEPARATOR = "\n\n"


@dataclass(frozen=True)
class Entry:
    """All that an index keeps of an article. Its links, which are the answer, stay outside."""

    title: str
    page_id: int | None
    text: str


@dataclass(frozen=True)
class _Stream:
    """The text of a batch of articles as term ids, with BOUNDARY at each break."""

    vocabulary: Hashes
    stems: list[str]
    is_stop: Bools  # of each term
    terms: Ints
    bounds: Ints  # of each article


def build_shard(parent: Path, tokenizer: Tokenizer, numbered: tuple[int, list[Entry]]) -> Path:
    """The shard's folder. It is named by its content, so that a rerun reuses a finished one."""
    number, entries = numbered
    content = json.dumps([tokenizer.fingerprint, [(e.title, e.page_id, e.text) for e in entries]])
    folder = parent / f"{number}-{hashlib.sha256(content.encode()).hexdigest()[:16]}"
    if not has_texts(folder):  # unbuilt, or left by version 0.1
        draft = Path(mkdtemp(dir=parent))
        stream = _tokenize(tokenizer, entries)
        _write_arrays(draft, entries, stream)
        _write_texts(draft, entries)
        _write_database(draft / DATABASE, stream)
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
    return folder


def _tokenize(tokenizer: Tokenizer, entries: list[Entry]) -> _Stream:
    tokens = tokenizer.tokenize(_SEPARATOR.join(entry.text for entry in entries))
    stems = [*tokens.stems, BOUNDARY]
    vocabulary, examples, ids = np.unique(hash_strings(stems), True, True)
    stems = [stems[example] for example in examples.tolist()]
    breaks = tokens.breaks.nonzero()[0]
    terms = np.insert(ids[tokens.types], breaks, ids[-1])
    text_bounds = offsets(np.array([len(entry.text) + len(_SEPARATOR) for entry in entries]))
    starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
    token_bounds = starts.searchsorted(text_bounds)
    is_stop = np.array([stem.endswith(STOP_MARK) for stem in stems])
    return _Stream(
        vocabulary, stems, is_stop, terms, token_bounds + breaks.searchsorted(token_bounds)
    )


def _write_arrays(folder: Path, entries: list[Entry], stream: _Stream) -> None:
    sizes = np.diff(stream.bounds)
    article_ids = np.arange(len(entries)).repeat(sizes)
    content = (article_ids << 32 | stream.terms)[~stream.is_stop[stream.terms]]
    cells, counts = np.unique(content, return_counts=True)
    terms, articles = cells & 0xFFFFFFFF, cells >> 32
    append_columns(
        folder,
        LAYOUT,
        vocabulary=stream.vocabulary,
        titles=hash_strings(title_key(entry.title) for entry in entries),
        page_ids=[-1 if entry.page_id is None else entry.page_id for entry in entries],
        lengths=np.bincount(articles, counts, len(entries)),
        vector_sizes=np.bincount(articles, minlength=len(entries)),
        stream_sizes=sizes,
        vector_terms=terms,
        vector_counts=counts,
        stream=stream.terms,
    )


def _write_texts(folder: Path, entries: list[Entry]) -> None:
    packed = [pack_text(entry.text) for entry in entries]
    texts = np.frombuffer(b"".join(packed), np.uint8)
    append_columns(folder, TEXT_LAYOUT, text_sizes=list(map(len, packed)), texts=texts)


def _write_database(path: Path, stream: _Stream) -> None:
    xapian = import_xapian()
    names = np.array([xapian_term(stem) for stem in stream.stems], object)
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
