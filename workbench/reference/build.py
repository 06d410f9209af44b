"""Read a corpus and count it. It may be Europarl's tar archive, text files, records or dumps.

Memory is bounded: sorted runs are spilled to disk, then merged by hash range.
"""

import re
import shutil
import tarfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from workbench.arrays import Bools, Hashes, Ints, sort_in_groups
from workbench.errors import MissingError, WorkbenchError, notice
from workbench.io import limits
from workbench.io.files import Advance, inner_suffix, open_bytes, read_lines, total_bytes
from workbench.io.formats import format_of, read_records, text, workbooks
from workbench.io.formats.base import DocumentFormat, InputFile
from workbench.io.formats.tables import NoHeaderError
from workbench.io.records import Fields, RecordReader
from workbench.language import Language
from workbench.reference.counts import LAYOUT, MAX_WORDS, count_levels, entry_keys, entry_lengths
from workbench.runtime.progress import progress_bar, track
from workbench.runtime.workers import Workers, batches
from workbench.store.columns import append_columns, map_columns, read_columns
from workbench.text.markup import PLAIN
from workbench.text.phrases import ngrams_by_length
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import room_before_breaks
from workbench.text.words import Break
from workbench.wiki.sources import read_articles

SENTENCES_PER_BLOCK = 100
BATCH_CHARACTERS = 1_000_000
RUN_WORDS = 500_000
MERGE_ENTRIES = 2_000_000
_RUN_LAYOUT = {name: LAYOUT[name] for name in ("entries", "counts", "blocks")}

_TAR_MAGIC = slice(257, 262)  # where a tar header says "ustar"
# Europarl's own markup, each on a line of its own and never closed.
_TAG_LINE = re.compile(r"\s*<(?:CHAPTER|SPEAKER|P)\b[^\n]*>\s*")
# Europarl marks a translated speech with its source language: "(DE)", or tokenised "( DE )".
_LANGUAGE_MARK = re.compile(r"\( ?[A-Z]{2} ?\)")
_CURE = "Name the columns with --text-columns."


@dataclass(frozen=True)
class Words:
    hashes: Hashes
    breaks: Ints


@dataclass(frozen=True)
class SortedRun:
    """The sorted counts of one part of the corpus, spilled to a folder."""

    folder: Path
    words: int
    sentences: int
    entries: int


def build_counts(
    passages: Iterable[str], tokenizer: Tokenizer, folder: Path, min_count: int, workers: Workers
) -> dict[str, Any]:
    """Write a reference's columns into the folder, and return the details for its manifest."""
    texts = map("\n\n".join, batches(passages, len, BATCH_CHARACTERS))
    chunks = workers.map(partial(_words, tokenizer), texts)
    return {"tokenizer": tokenizer.to_json(), **count_words(chunks, folder, min_count, workers)}


def count_words(
    chunks: Iterable[Words], folder: Path, min_count: int, workers: Workers
) -> dict[str, Any]:
    """Count and store the n-grams. Longer ones under `min_count` are pruned, after ranking."""
    spills = folder / "runs"
    runs = list(workers.map(partial(_spill, spills), enumerate(_whole_blocks(chunks))))
    if not runs:
        raise WorkbenchError("The corpus has no words. Give files that hold running text.")
    parts = sum(run.entries for run in runs) // MERGE_ENTRIES + 1
    merged = workers.map(partial(_merge, runs, parts, min_count), range(parts))
    levels = []
    for columns, part_levels in track(merged, "Merging counts", parts):
        append_columns(folder, LAYOUT, **columns)
        levels.append(part_levels)
    append_columns(folder, LAYOUT, levels=np.unique(np.concatenate(levels)))
    shutil.rmtree(spills)
    return {
        "words": sum(run.words for run in runs),
        "blocks": -(-sum(run.sentences for run in runs) // SENTENCES_PER_BLOCK),
        "min_count": min_count,
    }


def _words(tokenizer: Tokenizer, text: str) -> Words:
    tokens = tokenizer.tokenize(text)
    return Words(tokens.key_hashes, tokens.breaks)


def _whole_blocks(chunks: Iterable[Words]) -> Iterator[Words]:
    """The words in chunks that end where a block ends, so that the runs' block counts add up."""
    rest = Words(np.zeros(0, np.uint64), np.zeros(0, np.uint8))
    for batch in batches(chunks, lambda chunk: len(chunk.hashes), RUN_WORDS):
        hashes = np.concatenate([chunk.hashes for chunk in (rest, *batch)])
        breaks = np.concatenate([chunk.breaks for chunk in (rest, *batch)])
        block_starts = (breaks >= Break.SENTENCE).nonzero()[0][::SENTENCES_PER_BLOCK]
        cut = block_starts[-1] if len(hashes) >= RUN_WORDS else len(hashes)
        if cut:
            yield Words(hashes[:cut], breaks[:cut])
        rest = Words(hashes[cut:], breaks[cut:])
    if len(rest.hashes):
        yield rest


def _spill(spills: Path, numbered: tuple[int, Words]) -> SortedRun:
    """Count one chunk's n-grams, and write them to disk as a sorted run."""
    number, words = numbered
    sentences = (words.breaks >= Break.SENTENCE).cumsum(dtype=np.int32)
    block_of = (sentences - 1) // SENTENCES_PER_BLOCK
    by_length = list(ngrams_by_length(room_before_breaks(words.breaks), words.hashes, MAX_WORDS))
    entries = np.concatenate([entry_keys(hashes, n) for n, (_, hashes) in enumerate(by_length, 1)])
    order, group_starts = sort_in_groups(entries)
    blocks = np.concatenate([block_of.take(places) for places, _ in by_length]).take(order)
    new_block = np.ones(len(blocks), np.bool_)
    new_block[1:] = blocks[1:] != blocks[:-1]
    new_block[group_starts] = True
    folder = spills / str(number)
    # A task may run twice if its first worker was lost.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    append_columns(
        folder,
        LAYOUT,
        entries=entries[order[group_starts]],
        counts=np.diff(group_starts, append=len(order)),
        blocks=_group_sums(new_block, group_starts),
    )
    return SortedRun(folder, len(words.hashes), int(sentences[-1]), len(group_starts))


def _merge(
    runs: list[SortedRun], parts: int, min_count: int, part: int
) -> tuple[dict[str, Ints], Ints]:
    """The merged columns of one hash range, and its `count_levels` before pruning."""
    slices = [_read_hash_range(run, part, parts) for run in runs]
    entries = np.concatenate([piece["entries"] for piece in slices])
    order, group_starts = sort_in_groups(entries)
    entries = entries[order[group_starts]]
    counts, blocks = (
        _group_sums(np.concatenate([piece[name] for piece in slices]).take(order), group_starts)
        for name in ("counts", "blocks")
    )
    lengths = entry_lengths(entries)
    kept = (lengths == 1) | (counts >= min_count) if min_count > 1 else slice(None)
    columns = {"entries": entries[kept], "counts": counts[kept], "blocks": blocks[kept]}
    return columns, count_levels(lengths, counts.astype(np.int64))


def _group_sums(values: Ints | Bools, group_starts: Ints) -> Ints:
    """The sum of each group of values. The running total may overflow without harm."""
    totals = np.zeros(len(values) + 1, np.uint32)
    values.cumsum(dtype=np.uint32, out=totals[1:])
    return np.diff(totals.take(group_starts), append=totals[-1:])


def _read_hash_range(run: SortedRun, part: int, parts: int) -> dict[str, Ints]:
    """The run's entries in one of `parts` equal ranges of hashes."""
    columns = map_columns(run.folder, {"entries": LAYOUT["entries"]})
    width = -(-(2**64) // parts)
    first = columns["entries"].searchsorted(np.uint64(part * width))
    last = columns["entries"].searchsorted(np.uint64(min((part + 1) * width, 2**64) - 1), "right")
    return read_columns(run.folder, _RUN_LAYOUT, slice(first, last))


def read_corpus(
    paths: list[Path], language: Language, wrapped: bool, columns: Sequence[str], workers: Workers
) -> Iterator[str]:
    """The passages of text files and the texts of records, then the articles of dumps."""
    dumps = [path for path in paths if inner_suffix(path).startswith(".xml")]
    others = [path for path in paths if path not in dumps]
    reader = RecordReader(Fields(text_columns=tuple(columns)))
    with progress_bar("Counting the corpus", total_bytes(others)) as advance:
        for path in others:
            if _is_archive(path):
                yield from passages(_archive_lines(path, language.code, advance))
            else:
                file = InputFile(path, language.code_page, reader.fields.columns(), _CURE, advance)
                yield from _file_passages(file, reader, wrapped)
    if dumps:
        yield from (article.text for article in read_articles(dumps, language, workers))


def _is_archive(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        return stream.read(_TAR_MAGIC.stop)[_TAR_MAGIC] == b"ustar"


def _archive_lines(path: Path, lang: str, advance: Advance) -> Iterator[str]:
    """The lines of the language's files: `txt/fi/ep-*.txt`, or `europarl-v7.fi-en.fi`."""
    code = re.escape(lang)
    is_wanted = re.compile(rf"(^|/)({code}/ep-[^/]*\.txt|europarl-[^/]*\.{code})$").search
    found = False
    try:
        with (
            open_bytes(path, advance) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            for member in archive:
                file = member.isfile() and is_wanted(member.name) and archive.extractfile(member)
                if file:
                    found = True
                    for line in iter(partial(file.readline, limits.LINE.characters + 1), b""):
                        limits.LINE.check(len(line), f"A line of {path}")
                        yield line.decode("utf-8-sig", errors="replace")
    except tarfile.TarError as error:
        raise WorkbenchError(
            f"{path} is damaged or cut short ({error}). Get a whole copy of it."
        ) from error
    if not found:
        raise WorkbenchError(
            f"{path} has no files {lang}/ep-*.txt, as Europarl would. If it is another corpus, "
            "unpack it and name its folder."
        )


def _file_passages(file: InputFile, reader: RecordReader, wrapped: bool) -> Iterator[str]:
    found, fields = format_of(file), reader.fields
    if found is text.PLAIN_TEXT and text.markup_of(file) == PLAIN and not fields.text_columns:
        yield from passages(file.lines, wrapped)  # a line at a time, so it may have any size
    elif isinstance(found, DocumentFormat) and not fields.text_columns:
        try:
            # In these formats, only an empty line ends a paragraph.
            yield from passages(found.read(file).prose.text.splitlines(), wrapped=True)
        except MissingError:
            raise
        except WorkbenchError as error:
            notice(f"{error} It is left out.")
    else:
        try:
            for number, record in enumerate(read_records(file)):
                if not number:
                    reader.tell_columns(record, file.name)
                if (passage := fields.text_of(record)).strip():
                    yield passage
        except NoHeaderError as error:
            if fields.text_columns or found is workbooks.FORMAT:
                raise
            notice(f"{error} Without them, all of each line is counted.")
            yield from passages(read_lines(file.path, file.code_page), wrapped)


def passages(lines: Iterable[str], wrapped: bool = False) -> Iterator[str]:
    """The lines, or if `wrapped` the paragraphs, without Europarl's markup.

    Each passage begins a sentence.
    """
    paragraph: list[str] = []
    for line in lines:
        prose = "" if _TAG_LINE.fullmatch(line) else _LANGUAGE_MARK.sub("()", line).strip()
        if prose:
            paragraph.append(prose)
        if paragraph and not (wrapped and prose):
            yield " ".join(paragraph)
            paragraph = []
    if paragraph:
        yield " ".join(paragraph)
