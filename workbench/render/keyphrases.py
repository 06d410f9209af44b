"""Documents' keyphrases as they are written: lists, or marks in the text."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from shutil import get_terminal_size
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.extraction.collection import Collection, CollectionPhrase
from workbench.io.documents import Text
from workbench.methods.base import Keyphrase
from workbench.render.safety import csv_lines, one_line, printable, printable_json
from workbench.runtime.workers import chunks

Compared: TypeAlias = tuple[Text, Mapping[str, Sequence[Keyphrase]]]  # the lists by method

_IN_COLOUR = "\x1b[1;30;43m{}\x1b[0m"
_PLAIN = "[[{}]]"
_HTML = "html"
_NARROWEST_COLUMN = 20
_COLUMNS = ("id", "rank", "keyphrase", "score", "count", "features")


@dataclass(frozen=True)
class Layout:
    """The format, and the columns that only some runs have."""

    name: str
    highlight: bool = False
    languages: bool = False
    base_forms: bool = False
    methods: bool = False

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

    def added(self, *values: object) -> list[object]:
        """Of the language, the base form and the method, those that end a CSV row."""
        shown = (self.languages, self.base_forms, self.methods)
        return [value for value, is_shown in zip(values, shown, strict=True) if is_shown]


def _jsonl(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout, method: str) -> str:
    record: dict[str, object] = {"id": document.id, "lang": document.lang or None}
    record |= {"method": method} if layout.methods else {}
    return printable_json(record | {"keyphrases": list(map(_to_json, keyphrases))}, allow_nan=False)


def _to_json(keyphrase: Keyphrase) -> dict[str, Any]:
    record = {"text": keyphrase.text, "score": keyphrase.score, "spans": keyphrase.spans}
    if keyphrase.base_form is not None:
        record["base_form"] = keyphrase.base_form
    return record if keyphrase.features is None else record | {"features": dict(keyphrase.features)}


def _table(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout, method: str) -> str:
    """Plain text: the phrase comes last, so that no script's width or direction upsets a column."""
    name = _name(document, layout)
    lines = [
        f"{name}: {method}" if method else name,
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


def _name(document: Text, layout: Layout) -> str:
    name = " ".join(document.id.split())
    return f"{name} ({document.lang})" if layout.languages and document.lang else name


def _columns(document: Text, lists: Mapping[str, Sequence[Keyphrase]], layout: Layout) -> str:
    """The methods' lists side by side, without scores: no two methods have one scale."""
    from rich.text import Text as Styled

    from workbench.render.terminal import side_by_side

    width = max(get_terminal_size().columns, _NARROWEST_COLUMN)
    lines = [printable(_name(document, layout))]
    for names in chunks(lists, width // _NARROWEST_COLUMN):
        texts = (list(map(_shown, lists[name])) or ["(no keyphrases)"] for name in names)
        columns = ([Styled(one_line(text)) for text in column] for column in texts)
        rows = zip_longest(*columns, fillvalue=Styled())
        table = side_by_side(
            names, rows, min(width, 2 * _NARROWEST_COLUMN * len(names)), numbered=True
        )
        lines += [*(line.plain.rstrip() for line in table), ""]
    return "\n".join(lines) + "\n"


def _shown(keyphrase: Keyphrase) -> str:
    is_inflected = keyphrase.base_form not in (None, keyphrase.text)
    return f"{keyphrase.text} → {keyphrase.base_form}" if is_inflected else keyphrase.text


def _csv(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout, method: str) -> str:
    """A row for each phrase. A document without any gets one too, to show that it was read."""
    rows: list[list[object]] = [
        [
            *(document.id, rank, phrase.text, phrase.score, len(phrase.spans), _features(phrase)),
            *layout.added(document.lang, phrase.base_form, method),
        ]
        for rank, phrase in enumerate(keyphrases, 1)
    ]
    empty = [document.id, *[None] * (len(_COLUMNS) - 1), *layout.added(document.lang, None, method)]
    return csv_lines(rows or [empty]).removesuffix("\n")


def _features(keyphrase: Keyphrase) -> str | None:
    return None if keyphrase.features is None else json.dumps(dict(keyphrase.features))


_FORMATS: dict[str, Callable[[Text, Sequence[Keyphrase], Layout, str], str]] = {
    "table": _table,
    "jsonl": _jsonl,
    "csv": _csv,
}


def render(
    documents: Iterable[Compared], layout: Layout, collection: Collection | None = None
) -> Iterator[str]:
    """Pieces of the output, as the documents come. A single method's list has the name ""."""
    if layout.name == _HTML:
        yield from marked_page(documents, layout, collection)
        return
    if layout.name == "csv":
        yield csv_lines([[*_COLUMNS, *layout.added("lang", "base_form", "method")]])
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    # Marks or features leave a table no room for columns.
    in_columns = layout.methods and layout.name == "table" and not layout.highlight
    for document, lists in documents:
        if in_columns and not any(phrase.features for phrase in chain(*lists.values())):
            yield _columns(document, lists, layout)
            continue
        for method, keyphrases in lists.items():
            yield _FORMATS[layout.name](document, keyphrases, layout, method) + "\n"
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
    """The collection's two lists: each heading, and its phrases with their numbers of documents."""

    def row(phrase: CollectionPhrase) -> tuple[str, int]:
        text = f"{phrase.text} ({phrase.lang})" if layout.languages else phrase.text
        return text, phrase.documents

    total = f"{len(collection.documents):,}"
    heading = f"The collection's keyphrases, by how many of its {total} lists have them"
    return [
        (heading, list(map(row, collection.keyphrases))),
        ("Demoted, as common to its documents", list(map(row, collection.common))),
    ]


def marked_text(text: str, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    form = _IN_COLOUR if colour else _PLAIN
    return "".join(
        form.format(printable(piece)) if ranks else printable(piece)
        for piece, ranks in _pieces(text, {"": keyphrases})
    ).rstrip()


def marked_page(
    documents: Iterable[Compared], layout: Layout, collection: Collection | None
) -> Iterator[str]:
    from workbench.render.html import fill

    marked = ((document, _pieces(document.text, found), found) for document, found in documents)
    lists = _lists(collection, layout) if collection else []
    return fill("keyphrases.html", title="Keyphrases", documents=marked, lists=lists, shown=_shown)


def _pieces(text: str, lists: Mapping[str, Sequence[Keyphrase]]) -> Iterator[tuple[str, list[str]]]:
    """All of the text, each piece with the ranks of its phrases. Those that overlap are one."""
    marks: list[tuple[int, int, set[tuple[int, str]]]] = []
    spans = (
        (*span, (rank, method))
        for method, keyphrases in lists.items()
        for rank, phrase in enumerate(keyphrases, 1)
        for span in phrase.spans
    )
    for start, end, rank in sorted(spans):
        if marks and start < marks[-1][1]:
            start, reach, ranks = marks.pop()
            marks.append((start, max(end, reach), ranks | {rank}))
        else:
            marks.append((start, end, {rank}))
    done = 0
    for start, end, ranks in marks:
        yield _unix_lines(text[done:start]), []
        names = [f"{rank} in {method}" if method else str(rank) for rank, method in sorted(ranks)]
        yield _unix_lines(text[start:end]), names
        done = end
    yield _unix_lines(text[done:]), []


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
