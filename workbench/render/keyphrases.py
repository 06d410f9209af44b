"""Documents' keyphrases as they are written: lists, or marks in the text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.extraction.collection import Collection, CollectionPhrase
from workbench.io.documents import Text
from workbench.methods.base import Keyphrase
from workbench.render.safety import csv_lines, printable, printable_json

Found: TypeAlias = tuple[Text, Sequence[Keyphrase]]

_IN_COLOUR = "\x1b[1;30;43m{}\x1b[0m"
_PLAIN = "[[{}]]"
_HTML = "html"
_COLUMNS = ("id", "rank", "keyphrase", "score", "count", "features")


@dataclass(frozen=True)
class Layout:
    """The format, and the columns that only some runs have."""

    name: str
    highlight: bool = False
    languages: bool = False
    base_forms: bool = False

    def __post_init__(self) -> None:
        if self.name not in (choices := (*_FORMATS, _HTML)):
            raise unknown("format", self.name, choices)
        if self.highlight and self.name not in ("table", _HTML):
            raise WorkbenchError("--highlight needs --format table or html. jsonl has the spans.")

    @property
    def shows_text(self) -> bool:
        return self.highlight or self.name == _HTML

    @property
    def has_room_for_collection(self) -> bool:
        """Every line of the other formats is one document's, which programs rely on."""
        return self.name in ("table", _HTML)

    def added(self, lang: object, base_form: object) -> list[object]:
        """The values of a CSV row's last columns."""
        shown = (self.languages, self.base_forms)
        return [value for value, is_shown in zip((lang, base_form), shown, strict=True) if is_shown]


def _jsonl(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout) -> str:
    phrases = list(map(_to_json, keyphrases))
    record = {"id": document.id, "lang": document.lang or None, "keyphrases": phrases}
    return printable_json(record, allow_nan=False)


def _to_json(keyphrase: Keyphrase) -> dict[str, Any]:
    record = {"text": keyphrase.text, "score": keyphrase.score, "spans": keyphrase.spans}
    if keyphrase.base_form is not None:
        record["base_form"] = keyphrase.base_form
    return record if keyphrase.features is None else record | {"features": dict(keyphrase.features)}


def _table(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout) -> str:
    """Plain text: the phrase comes last, so that no script's width or direction upsets a column."""
    name = " ".join(document.id.split())
    lines = [
        f"{name} ({document.lang})" if layout.languages and document.lang else name,
        f"{'':>4} {'Score':>9} {'Count':>6}  Keyphrase (a higher score is better)",
    ]
    for place, keyphrase in enumerate(keyphrases, 1):
        count = len(keyphrase.spans) or ""
        lines.append(f"{place:>4} {keyphrase.score:>9.4f} {count:>6}  {_shown(keyphrase)}")
        for name, value in (keyphrase.features or {}).items():
            shown = "missing" if value is None else f"{value:.4g}"
            lines.append(f"{'':>25}{name:<32}{shown:>10}")
    if not keyphrases:
        lines[1] = "     (no keyphrases)"
    return printable("\n".join(lines)) + "\n"


def _shown(keyphrase: Keyphrase) -> str:
    is_inflected = keyphrase.base_form not in (None, keyphrase.text)
    return f"{keyphrase.text} → {keyphrase.base_form}" if is_inflected else keyphrase.text


def _csv(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout) -> str:
    """A row for each phrase. A document without any gets one too, to show that it was read."""
    rows: list[list[object]] = [
        [
            *(document.id, rank, each.text, each.score, len(each.spans), _features(each)),
            *layout.added(document.lang, each.base_form),
        ]
        for rank, each in enumerate(keyphrases, 1)
    ]
    empty = [document.id, *[None] * (len(_COLUMNS) - 1), *layout.added(document.lang, None)]
    return csv_lines(rows or [empty]).removesuffix("\n")


def _features(keyphrase: Keyphrase) -> str | None:
    return None if keyphrase.features is None else json.dumps(dict(keyphrase.features))


_FORMATS: dict[str, Callable[[Text, Sequence[Keyphrase], Layout], str]] = {
    "table": _table,
    "jsonl": _jsonl,
    "csv": _csv,
}


def render(
    documents: Iterable[Found], layout: Layout, collection: Collection | None = None
) -> Iterator[str]:
    """Pieces of the output, as the documents come. HTML is always highlighted."""
    if layout.name == _HTML:
        yield from marked_page(documents, layout, collection)
        return
    if layout.name == "csv":
        yield csv_lines([[*_COLUMNS, *layout.added("lang", "base_form")]])
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for document, keyphrases in documents:
        yield _FORMATS[layout.name](document, keyphrases, layout) + "\n"
        if layout.highlight:
            yield marked_text(document.text, keyphrases, colour) + "\n\n"
    if collection and layout.has_room_for_collection:
        yield collection_lists(collection, layout)


def collection_lists(collection: Collection, layout: Layout) -> str:
    lines = []
    for heading, phrases in _lists(collection, layout):
        lines += [heading, f"{'Documents':>14}  Keyphrase" if phrases else "     (none)"]
        lines += [*(f"{count:>14,}  {phrase}" for phrase, count in phrases), ""]
    return printable("\n".join(lines))


def _lists(collection: Collection, layout: Layout) -> list[tuple[str, list[tuple[str, int]]]]:
    def rows(phrases: list[CollectionPhrase]) -> list[tuple[str, int]]:
        return [
            (f"{each.text} ({each.lang})" if layout.languages else each.text, each.documents)
            for each in phrases
        ]

    total = f"{len(collection.documents):,}"
    return [
        (
            f"The collection's keyphrases, by how many of its {total} lists have them",
            rows(collection.keyphrases),
        ),
        ("Demoted, as common to its documents", rows(collection.common)),
    ]


def marked_text(text: str, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    form = _IN_COLOUR if colour else _PLAIN
    return "".join(
        form.format(printable(piece)) if ranks else printable(piece)
        for piece, ranks in _pieces(text, keyphrases)
    ).rstrip()


def marked_page(
    documents: Iterable[Found], layout: Layout, collection: Collection | None
) -> Iterator[str]:
    from workbench.render.html import fill

    marked = (
        (document, _pieces(document.text, found), list(map(_shown, found)))
        for document, found in documents
    )
    lists = _lists(collection, layout) if collection else []
    return fill("keyphrases.html", title="Keyphrases", documents=marked, lists=lists)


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
