"""BibTeX files: each entry's fields, with their LaTeX as text."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from workbench.errors import WorkbenchError, missing_extra
from workbench.io import limits
from workbench.io.jsonlines import Placed, Report, in_one_piece
from workbench.io.latex import latex_to_text
from workbench.io.records import CITATION_KEY, KEYPHRASES
from workbench.io.tables import column_key

SUFFIXES = (".bib", ".bibtex")
START = re.compile(r"^[ \t]*@[a-z]+ ?\{\s*[^\s,]*,\s*[\w-]+\s*=", re.I | re.MULTILINE)

_KEYWORD_FIELDS = (*KEYPHRASES, "author_keywords")
_COMMENTED_ENTRY = re.compile(r"^([ \t]*+%[% \t]*+)@", re.MULTILINE)
_DELIMITER = re.compile(r'(?<!\\)[{}"]')
_NAME_OR_NUMBER = re.compile(r'[^\s{}"#%=]++')
_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|%[^\n]*+)*+")


def bibtex_records(
    lines: Iterable[str], name: str, columns: Collection[str], report: Report
) -> Iterator[Placed]:
    """Each has all the fields that any has. Only the `columns` are turned from LaTeX into text."""
    try:
        import bibtexparser
        import pylatexenc  # noqa: F401
    except ImportError as error:
        what = f"{name} is a BibTeX file, which needs bibtexparser and pylatexenc."
        raise missing_extra(what, "formats") from error
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    text = in_one_piece(lines, name, "BibTeX", "Split it, or export it as RIS.")
    text = _COMMENTED_ENTRY.sub(r"\1", re.sub(r"\r\n?", "\n", text))
    entries = list(_entries(bibtexparser, text, name, report))
    empty = {field: "" for _, entry in entries for field in entry}
    if "author_keywords" in empty and "keywords" in columns and "author_keywords" in columns:
        empty.pop("keywords", None)  # which in Scopus are the indexers' terms
    for place, entry in entries:
        record: dict[str, Any] = {field: entry.get(field, "") for field in {"title": ""} | empty}
        try:
            for field in record.keys() & {"title", *columns}:
                convert = _keywords if field in _KEYWORD_FIELDS else latex_to_text
                record[field] = convert(record[field], f"{place}, field '{field[:40]}',")
            yield place, record
        except WorkbenchError as error:
            report(error)


def _entries(
    library: Any, text: str, name: str, report: Report
) -> Iterator[tuple[str, dict[str, str]]]:
    strings: dict[str, str] = {}
    expanded = 0
    # The library's own later steps neither join values with # nor notice a missing comma.
    for block in library.parse_string(text, parse_stack=[]).blocks:
        place = f"{name}, line {block.start_line + 1}"
        # It sets aside a block whose key, or one of whose fields, repeats.
        block = getattr(block, "ignore_error_block", None) or block
        try:
            if isinstance(block, library.model.ParsingFailedBlock):
                raise WorkbenchError(
                    f"{place} begins an entry that is not valid. Check its braces."
                )
            if isinstance(block, library.model.String):
                value = _value(block.value, strings, f"{place} begins a @string that")
                strings[block.key.lower()] = value
                expanded += len(value)
            elif isinstance(block, library.model.Entry):
                fields = _fields(block, strings, place)
                expanded += sum(map(len, fields.values()))
                yield place, fields
        except WorkbenchError as error:
            report(error)
        _check_expanded(expanded, name)


def _fields(entry: Any, strings: Mapping[str, str], place: str) -> dict[str, str]:
    fields: dict[str, list[str]] = {}
    size = 0
    for field in entry.fields:
        key = field.key.rpartition("\n")[2].strip()  # any lines before it are comments
        if not key.startswith("%"):
            about = f"{place} begins an entry whose field '{key[:40]}'"
            value = _value(field.value, strings, about)
            _check_expanded(size := size + len(value), place)
            fields.setdefault(column_key(key), []).append(value)
    joined = {key: "; ".join(each) for key, each in fields.items() if key != "id"}
    return joined | {CITATION_KEY: entry.key}


def _value(written: str, strings: Mapping[str, str], about: str) -> str:
    """Of parts joined by #: each in braces or quotes, or the name of a @string, or a number."""
    parts: list[str] = []
    size, start = 0, _after_space(written, 0)
    while start < len(written):
        if bare := _NAME_OR_NUMBER.match(written, start):
            end = bare.end()
            parts.append(strings.get(bare[0].lower(), bare[0]))
        else:
            end = _end_of_enclosed(written, start)
            parts.append(written[start + 1 : end - 1])
        _check_expanded(size := size + len(parts[-1]), about)
        rest = _after_space(written, end)
        if end == start or written[rest : rest + 1] not in ("", "#"):
            if "=" not in written and written[0] not in '{"':
                return written  # as in `month = 3 May`, which loses nothing
            raise WorkbenchError(
                f"{about} runs on with {written[rest : rest + 30]!r}. Add a comma before that."
            )
        start = _after_space(written, rest + 1)
    return "".join(parts)


def _after_space(written: str, start: int) -> int:
    found = _SPACE_AND_COMMENTS.match(written, start)
    return found.end() if found else start


def _end_of_enclosed(written: str, start: int) -> int:
    """Of the part in braces or quotes that begins at `start`. That is `start` if there is none."""
    closing, depth = {"{": "}", '"': '"'}.get(written[start]), 0
    for mark in _DELIMITER.finditer(written, start + 1):
        if mark[0] == closing and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return start


def _check_expanded(characters: int, place: str) -> None:
    """Each @string can double the one before it."""
    if characters > limits.LINE_CHARACTERS:
        raise WorkbenchError(
            f"{place} expands past the limit of {limits.LINE_CHARACTERS:,} characters."
        )


def _keywords(latex: str, place: str) -> str | list[str]:
    """Each publisher has its own separator, and a library mixes them, so each entry decides."""
    if ";" in latex or "|" in latex or "," not in latex:
        return latex_to_text(latex, place)
    limits.check_latex(len(latex), place)
    depths = accumulate((each == "{") - (each == "}") for each in latex)
    cuts = [at for at, depth in enumerate(depths) if latex[at] == "," and not depth]
    cuts = [at for at in cuts if latex[at - 1] != "\\"]  # which is a thin space
    spans = zip([-1, *cuts], [*cuts, len(latex)], strict=True)
    return [latex_to_text(latex[start + 1 : end], place) for start, end in spans]
