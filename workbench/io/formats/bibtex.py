"""BibTeX files: each entry's fields, with their LaTeX as text."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import accumulate, chain
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.records import CITATION_KEY, KEYPHRASES, column_key

_START = re.compile(r"^[ \t]*@[a-z]+ ?\{\s*[^\s,]*,\s*[\w-]+\s*=", re.I | re.MULTILINE)
_KEYWORD_FIELDS = (*KEYPHRASES, "author_keywords")
_COMMENTED_ENTRY = re.compile(r"^([ \t]*+%[% \t]*+)@", re.MULTILINE)
_DELIMITER = re.compile(r'(?<!\\)[{}"]')
_NAME_OR_NUMBER = re.compile(r'[^\s{}"#%=]++')
_SPACE_AND_COMMENTS = re.compile(r"(?:\s++|%[^\n]*+)*+")
# Exporters rarely escape these, and LaTeX would drop the rest of an abstract after a bare %.
_BARE = re.compile(r"(?<!\\)[%&#]")
_DOLLAR = re.compile(r"(?<!\\)\$")
_PRICE = re.compile(r"(?<![\\\w}])\$(?=\d[\d.,]*(?: [a-zA-Z]|[.,;)] |\.?$))")
# What a reader sees as a number, a colour or a space, or not at all.
_NOT_PROSE = re.compile(
    r"\\(?:cite[a-z]*|(?:eq|auto|c|page)?ref|label|href|(?:text)?color|[hv]space)\*?"
    r"(?:\[[^\[\]\\]*+\])*+\{[^{}]*+\}"
)
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ff]+")  # what \mathbf and its kin give
_SYMBOL = re.compile(r"\\([a-zA-Z]+)")


def _read(file: InputFile) -> RawRecords:
    """Each record has all the needed columns that any has. Only those lose their LaTeX."""
    bibtexparser, _ = (file.needs(name, "a BibTeX file") for name in ("bibtexparser", "pylatexenc"))
    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    text = limits.BIBTEX.joined(file.lines, file.name)
    text = _COMMENTED_ENTRY.sub(r"\1", re.sub(r"\r\n?", "\n", text))
    entries = list(_entries(bibtexparser, text, file))
    columns = set(chain(*file.columns))
    empty = {field: "" for _, entry in entries for field in entry if field in columns}
    for place, entry in entries:
        record: dict[str, Any] = {"title": ""} | empty | entry
        if "author_keywords" in empty and "keywords" in columns:
            record.pop("keywords", None)  # which in Scopus are the indexers' terms
        try:
            for field in record.keys() & {"title", *columns}:
                convert = _keywords if field in _KEYWORD_FIELDS else _latex_to_text
                record[field] = convert(record[field], f"{place}, field '{field[:40]}',")
            yield place, record
        except WorkbenchError as error:
            file.on_error(error)


def _entries(library: Any, text: str, file: InputFile) -> Iterator[tuple[str, dict[str, str]]]:
    strings: dict[str, str] = {}
    expanded = 0
    # The library's own later steps neither join values with # nor notice a missing comma.
    for block in library.parse_string(text, parse_stack=[]).blocks:
        place = f"{file.name}, line {block.start_line + 1}"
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
            file.on_error(error)
        limits.BIBTEX.check(expanded, f"{file.name}, with its @string names written out,")


def _fields(entry: Any, strings: Mapping[str, str], place: str) -> dict[str, str]:
    fields: dict[str, list[str]] = {}
    size = 0
    for field in entry.fields:
        key = field.key.rpartition("\n")[2].strip()  # any lines before it are comments
        if not key.startswith("%"):
            about = f"{place} begins an entry whose field '{key[:40]}'"
            value = _value(field.value, strings, about)
            limits.BIBTEX.check(size := size + len(value), place)
            fields.setdefault(column_key(key), []).append(value)
    joined = {key: "; ".join(values) for key, values in fields.items() if key != "id"}
    return joined | {CITATION_KEY: entry.key}


def _value(written: str, strings: Mapping[str, str], about: str) -> str:
    """A field's value. Its parts, joined by #, are in braces or quotes, @strings or numbers."""
    parts: list[str] = []
    size, start = 0, _after_space(written, 0)
    while start < len(written):
        if bare := _NAME_OR_NUMBER.match(written, start):
            end = bare.end()
            parts.append(strings.get(bare[0].lower(), bare[0]))
        else:
            end = _end_of_enclosed(written, start)
            parts.append(written[start + 1 : end - 1])
        limits.BIBTEX.check(size := size + len(parts[-1]), about)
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
    """The end of the part in braces or quotes at `start`, or `start` if there is no such part."""
    closing, depth = {"{": "}", '"': '"'}.get(written[start]), 0
    for mark in _DELIMITER.finditer(written, start + 1):
        if mark[0] == closing and not depth:
            return mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return start


def _keywords(latex: str, place: str) -> str | list[str]:
    """Each publisher has its own separator, and a library mixes them, so each entry decides."""
    if ";" in latex or "|" in latex or "," not in latex:
        return _latex_to_text(latex, place)
    limits.LATEX.check(len(latex), place)
    depths = accumulate((char == "{") - (char == "}") for char in latex)
    cuts = [at for at, depth in enumerate(depths) if latex[at] == "," and not depth]
    cuts = [at for at in cuts if latex[at - 1] != "\\"]  # which is a thin space
    spans = zip([-1, *cuts], [*cuts, len(latex)], strict=True)
    return [_latex_to_text(latex[start + 1 : end], place) for start, end in spans]


def _latex_to_text(latex: str, place: str) -> str:
    if re.search(r"[\\{$~]|--|``|''", latex):
        limits.LATEX.check(len(latex), place)
        depths = accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", latex))
        if max(depths, default=0) > limits.NESTING:
            raise limits.too_deep(place)
        latex = _PRICE.sub(r"\\$", _BARE.sub(r"\\\g<0>", _NOT_PROSE.sub("", latex)))
        if len(_DOLLAR.findall(latex)) % 2:
            latex = _DOLLAR.sub(r"\\$", latex)
        try:
            latex = _decoder()(latex)
        except Exception as error:  # pylatexenc passes on whatever its macros raise
            raise WorkbenchError(
                f"{place} has LaTeX that cannot be read. Mend it, or export as RIS."
            ) from error
        latex = _MATH_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), latex)
    return " ".join(latex.split())


@cache
def _decoder() -> Callable[[str], str]:
    """By itself, pylatexenc drops a macro that it has no text for, and the words inside it too."""
    from pylatexenc import latex2text, latexencode, latexwalker

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    context = latex2text.get_default_latex_context_db()
    symbols = {
        found[1]: chr(point)
        for point, latex in latexencode.get_builtin_uni2latex_dict().items()
        if (found := _SYMBOL.fullmatch(latex))
    }
    symbols |= {"textless": "<", "textgreater": ">", "textbar": "|", "TeX": "TeX", "LaTeX": "LaTeX"}

    def text_of(node: Any, l2tobj: Any) -> str:
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        groups = [part for part in arguments if isinstance(part, latexwalker.LatexGroupNode)]
        return symbols.get(node.macroname, "") + str(l2tobj.nodelist_to_text(groups[-1:]))

    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", text_of))
    decode: Callable[[str], str] = latex2text.LatexNodes2Text(context).latex_to_text
    return decode


FORMAT = RecordFormat(_read, (".bib", ".bibtex"), lambda file: _START.search(file.opening))
