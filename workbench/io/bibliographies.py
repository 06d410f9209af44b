"""What reference managers export: RIS, Web of Science's tagged text, and BibTeX."""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import accumulate, product
from string import ascii_uppercase, digits
from typing import Any

from workbench.errors import WorkbenchError, missing_extra
from workbench.io import limits
from workbench.io.jsonlines import Placed, Report, in_one_piece
from workbench.io.records import CITATION_KEY
from workbench.io.tables import column_key

RIS_SUFFIXES, BIBTEX_SUFFIXES = (".ris", ".ciw"), (".bib", ".bibtex")
RIS_START = re.compile(r"^TY {1,2}- ?[A-Za-z]+\s*$|\AFN .*\s+VR \d", re.MULTILINE)
BIBTEX_START = re.compile(r"^[ \t]*@[a-z]+ ?\{\s*[^\s,]*,\s*[\w-]+\s*=", re.I | re.MULTILINE)

_TAGS = {"".join(tag): "".join(tag) for tag in product(ascii_uppercase, ascii_uppercase + digits)}
_RECORD_START = re.compile(r"TY {1,2}-|(PT) [A-Z]\s*$")
_RECORD_END = re.compile(r"ER( {1,2}-.*)?\s*$")
_ONE_SPACE = re.compile(r"^([A-Z][A-Z0-9]) -")
_RIS_FIELDS = {"title": ("TI", "T1"), "abstract": ("AB", "N2"), CITATION_KEY: ("ID",)}
# Exporters rarely escape these, and LaTeX would drop the rest of an abstract after a bare %.
_BARE = re.compile(r"(?<!\\)[%&#]")
_DOLLAR = re.compile(r"(?<!\\)\$")
_PRICE = re.compile(r"(?<![\\\w}])\$(?=\d[\d.,]*(?: [a-zA-Z]|[.,;)] |\.?$))")


def ris_records(
    lines: Iterable[str], name: str, columns: Collection[str], report: Report
) -> Iterator[Placed]:
    """An entry that lacks one of the `columns` has it empty, as in a table."""
    try:
        import rispy
    except ImportError as error:
        raise missing_extra(f"{name} is a RIS file, which needs rispy.", "formats") from error
    options = {"mapping": _TAGS, "list_tags": _TAGS, "delimiter_tags_mapping": {}}
    ris, web_of_science = rispy.RisParser(**options), rispy.WokParser(**options)
    absent = {column.upper(): "" for column in columns if column.upper() in _TAGS}
    for place, entry in _entries(lines, name, report):
        if entry[0].startswith("PT"):
            tags = _parsed(web_of_science, entry, "ER")
            empty = dict.fromkeys(("TI", "AB", "DE"), "")
            yield place, absent | empty | {tag: " ".join(each) for tag, each in tags.items()}
            continue
        if _ONE_SPACE.match(entry[0]):
            entry = [_ONE_SPACE.sub(r"\1  -", line) for line in entry]
        tags = _parsed(ris, entry, "ER  -")
        record = {tag: ("; " if tag == "KW" else " ").join(each) for tag, each in tags.items()}
        for field, names in (_RIS_FIELDS | {"keywords": ("KW",)}).items():
            record[field] = next(filter(None, map(record.get, names)), "")
        # These would be taken for an id that must not repeat, and for Web of Science's tags.
        dropped = {"ID", "PT", "UT"}.difference(map(str.upper, columns))
        yield place, {key: each for key, each in (absent | record).items() if key not in dropped}


def _parsed(parser: Any, entry: list[str], end: str) -> dict[str, list[str]]:
    """The lines of each tag."""
    tags = parser.parse_lines(iter([*entry, end]))[0]
    return {
        tag: list(filter(None, lines)) if isinstance(lines, list) else [""]
        for tag, lines in tags.items()
    }


def _entries(lines: Iterable[str], name: str, report: Report) -> Iterator[tuple[str, list[str]]]:
    """rispy drops an entry that has no end, or joins it to the next, so they are parted here."""
    entry: list[str] = []
    place, size = "", 0
    for number, line in enumerate(lines, 1):
        start = _RECORD_START.match(line)
        if start and not (start[1] and entry[:1] and entry[0].startswith("TY")):
            if entry:
                report(_unfinished(place))
            entry, place, size = [line], f"{name}, line {number}", 0
        elif entry and _RECORD_END.match(line):
            yield place, entry
            entry = []
        elif entry and line.strip():
            limits.check_document(size := size + len(line), place)
            entry.append(line)
        elif line.startswith(("TI  - ", "AB  - ")):
            report(WorkbenchError(f"{name}, line {number} is in no entry. Begin one: TY  - JOUR"))
    if entry:
        report(_unfinished(place))


def _unfinished(place: str) -> WorkbenchError:
    return WorkbenchError(
        f"{place} begins an entry that has no end, so the file may be cut short. Export it again, "
        "or end the entry with a line 'ER  -'."
    )


def bibtex_records(
    lines: Iterable[str], name: str, columns: Collection[str], report: Report
) -> Iterator[Placed]:
    """Each has all the fields that any has. Only the `columns` are turned from LaTeX into text."""
    try:
        import bibtexparser
        from pylatexenc.latex2text import LatexNodes2Text
    except ImportError as error:
        what = f"{name} is a BibTeX file, which needs bibtexparser and pylatexenc."
        raise missing_extra(what, "formats") from error
    for library in "bibtexparser", "pylatexenc":
        logging.getLogger(library).setLevel(logging.CRITICAL)
    text = in_one_piece(lines, name, "BibTeX", "Split it, or export it as RIS.")
    entries = dict(_bibtex_entries(bibtexparser, re.sub(r"\r\n?", "\n", text), name, report))
    empty = {field: "" for entry in entries.values() for field in entry}
    if "author_keywords" in empty and "keywords" in columns and "author_keywords" in columns:
        empty.pop("keywords", None)  # which in Scopus are the indexers' terms
    decode = LatexNodes2Text().latex_to_text
    for (place, _), entry in entries.items():
        record = {field: entry.get(field, "") for field in {"title": ""} | empty}
        try:
            for field in record.keys() & {"title", *columns}:
                record[field] = _plain(record[field], decode, place)
            yield place, record
        except WorkbenchError as error:
            report(error)


def _bibtex_entries(
    library: Any, text: str, name: str, report: Report
) -> Iterator[tuple[tuple[str, int], dict[str, str]]]:
    for number, block in enumerate(library.parse_string(text).blocks):
        place = f"{name}, line {block.start_line + 1}"
        # The library sets aside an entry whose key, or one of whose fields, repeats.
        entry = getattr(block, "ignore_error_block", None) or block
        if isinstance(entry, library.model.ParsingFailedBlock):
            report(WorkbenchError(f"{place} begins an entry that is not valid. Check its braces."))
        elif isinstance(entry, library.model.Entry):
            fields: dict[str, list[str]] = {}
            for field in entry.fields:
                value = str(field.value)
                is_quoted = entry is not block and value[:1] + value[-1:] in ('""', "{}")
                fields.setdefault(column_key(field.key), []).append(
                    value[1:-1] if is_quoted else value
                )
            joined = {key: "; ".join(each) for key, each in fields.items() if key != "id"}
            yield (place, number), joined | {CITATION_KEY: entry.key}


def _plain(latex: str, decode: Callable[[str], str], place: str) -> str:
    if re.search(r"[\\{$~]|--|``|''", latex):
        limits.check_latex(len(latex), place)
        depths = accumulate(1 if each == "{" else -1 for each in re.findall("[{}]", latex))
        if max(depths, default=0) > limits.NESTING:
            raise limits.too_deep(place)
        latex = _PRICE.sub(r"\\$", _BARE.sub(r"\\\g<0>", latex))
        if len(_DOLLAR.findall(latex)) % 2:
            latex = _DOLLAR.sub(r"\\$", latex)
        try:
            latex = decode(latex)
        except Exception as error:  # pylatexenc passes on whatever its macros raise
            raise WorkbenchError(
                f"{place} begins an entry whose LaTeX cannot be read. Mend it, or export as RIS."
            ) from error
    return " ".join(latex.split())
