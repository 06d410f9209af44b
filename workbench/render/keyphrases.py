"""Documents' keyphrases as they are written: lists, or marks in the text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.methods.base import Keyphrase
from workbench.render.safety import csv_lines, printable, printable_json

Found: TypeAlias = tuple[str, str, Sequence[Keyphrase]]  # a document's id, text and phrases

_IN_COLOUR = "\x1b[1;30;43m{}\x1b[0m"
_PLAIN = "[[{}]]"
_HTML = "html"
_COLUMNS = ("id", "rank", "keyphrase", "score", "count", "features")


def _jsonl(document: str, keyphrases: Sequence[Keyphrase]) -> str:
    record = {"id": document, "keyphrases": list(map(_to_json, keyphrases))}
    return printable_json(record, allow_nan=False)


def _to_json(keyphrase: Keyphrase) -> dict[str, Any]:
    record = {"text": keyphrase.text, "score": keyphrase.score, "spans": keyphrase.spans}
    return record if keyphrase.features is None else record | {"features": dict(keyphrase.features)}


def _table(document: str, keyphrases: Sequence[Keyphrase]) -> str:
    """Plain text: the phrase comes last, so that no script's width or direction upsets a column."""
    lines = [
        " ".join(document.split()),
        f"{'':>4} {'Score':>9} {'Count':>6}  Keyphrase (a higher score is better)",
    ]
    for place, keyphrase in enumerate(keyphrases, 1):
        count = len(keyphrase.spans) or ""
        lines.append(f"{place:>4} {keyphrase.score:>9.4f} {count:>6}  {keyphrase.text}")
        for name, value in (keyphrase.features or {}).items():
            shown = "missing" if value is None else f"{value:.4g}"
            lines.append(f"{'':>25}{name:<32}{shown:>10}")
    if not keyphrases:
        lines[1] = "     (no keyphrases)"
    return printable("\n".join(lines)) + "\n"


def _csv(document: str, keyphrases: Sequence[Keyphrase]) -> str:
    """A row for each phrase. A document without any gets one too, to show that it was read."""
    rows: list[list[object]] = [
        [document, rank, each.text, each.score, len(each.spans), _features(each)]
        for rank, each in enumerate(keyphrases, 1)
    ]
    return csv_lines(rows or [[document, *[None] * (len(_COLUMNS) - 1)]]).removesuffix("\n")


def _features(keyphrase: Keyphrase) -> str | None:
    return None if keyphrase.features is None else json.dumps(dict(keyphrase.features))


FORMATS: dict[str, Callable[[str, Sequence[Keyphrase]], str]] = {
    "table": _table,
    "jsonl": _jsonl,
    "csv": _csv,
}


def check_format(name: str, highlight: bool) -> None:
    if name not in (choices := (*FORMATS, _HTML)):
        raise unknown("format", name, choices)
    if highlight and name not in ("table", _HTML):
        raise WorkbenchError("--highlight needs --format table or html. jsonl has the spans.")


def render(documents: Iterable[Found], name: str, highlight: bool, lang: str) -> Iterator[str]:
    """Pieces of the output, as the documents come. HTML is always highlighted."""
    if name == _HTML:
        yield from marked_page(documents, lang)
        return
    if name == "csv":
        yield csv_lines([_COLUMNS])
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for document, text, keyphrases in documents:
        yield FORMATS[name](document, keyphrases) + "\n"
        if highlight:
            yield marked_text(text, keyphrases, colour) + "\n\n"


def marked_text(text: str, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    form = _IN_COLOUR if colour else _PLAIN
    return "".join(
        form.format(printable(piece)) if ranks else printable(piece)
        for piece, ranks in _pieces(text, keyphrases)
    ).rstrip()


def marked_page(documents: Iterable[Found], lang: str) -> Iterator[str]:
    from workbench.render.html import fill

    marked = ((name, _pieces(text, found), found) for name, text, found in documents)
    return fill("keyphrases.html", title="Keyphrases", documents=marked, lang=lang)


def _pieces(text: str, keyphrases: Sequence[Keyphrase]) -> Iterator[tuple[str, list[int]]]:
    """All of the text, each piece with the ranks of its phrases. Those that overlap are one."""
    marks: list[tuple[int, int, set[int]]] = []
    spans = ((*span, rank) for rank, each in enumerate(keyphrases, 1) for span in each.spans)
    for start, end, rank in sorted(spans):
        if marks and start < marks[-1][1]:
            start, reach, ranks = marks.pop()
            marks.append((start, max(end, reach), ranks | {rank}))
        else:
            marks.append((start, end, {rank}))
    done = 0
    for start, end, ranks in marks:
        yield _unix_lines(text[done:start]), []
        yield _unix_lines(text[start:end]), sorted(ranks)
        done = end
    yield _unix_lines(text[done:]), []


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
