"""Documents' keyphrases as they are written: lists, or marks in the text."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, zip_longest
from shutil import get_terminal_size
from typing import TYPE_CHECKING, Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.io.documents import Text
from workbench.methods.base import Keyphrase
from workbench.render.blocks import colours
from workbench.render.safety import csv_lines, one_line, printable, printable_json
from workbench.runtime.workers import chunks
from workbench.text.characters import direction

if TYPE_CHECKING:
    from workbench.extraction.collection import Collection

Compared: TypeAlias = tuple[Text, Mapping[str, Sequence[Keyphrase]]]  # the lists by method

_IN_COLOUR, _PLAIN = ("\x1b[1;30;43m", "\x1b[0m"), ("[[", "]]")
_HTML = "html"
_NARROWEST_COLUMN = 20
_COLUMNS = ("id", "rank", "keyphrase", "score", "count", "features")
_KEYS = ("text", "score", "spans", "base_form", "tag", "term_id")


@dataclass(frozen=True)
class Layout:
    """The format, and the columns that only some runs have."""

    name: str
    highlight: bool = False
    languages: bool = False
    base_forms: bool = False
    methods: bool = False
    terms: bool = False
    tags: bool = False  # a collection implies them
    with_text: bool = False
    # By method and language, the stored model that makes the phrases.
    models: Mapping[tuple[str, str], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.name not in (choices := (*_FORMATS, _HTML)):
            raise unknown("format", self.name, choices)
        if self.highlight and self.name not in ("table", _HTML):
            raise WorkbenchError("--highlight needs --format table or html. jsonl has the spans.")
        if self.with_text and self.name != "jsonl":
            raise WorkbenchError("--with-text needs --format jsonl.")

    @property
    def shows_text(self) -> bool:
        return self.highlight or self.name == _HTML

    @property
    def has_room_for_collection(self) -> bool:
        """Every line of the other formats is one document's, which programs rely on."""
        return self.name in ("table", _HTML)

    @property
    def columns(self) -> list[str]:
        """Those of a CSV file."""
        shown = {"lang": self.languages, "base_form": self.base_forms, "method": self.methods}
        shown |= {"tag": self.tags or self.terms, "term_id": self.terms, "model": any(self.models)}
        return [*_COLUMNS, *compress(shown, shown.values())]


def _jsonl(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout, method: str) -> str:
    record: dict[str, object] = {"id": document.id, "lang": document.lang or None}
    record |= {"method": method} if layout.methods else {}
    record |= {"model": model} if (model := layout.models.get((method, document.lang))) else {}
    record |= {"text": document.text} if layout.with_text else {}
    return printable_json(record | {"keyphrases": list(map(_to_json, keyphrases))}, allow_nan=False)


def _to_json(keyphrase: Keyphrase) -> dict[str, Any]:
    record = {name: value for name in _KEYS if (value := getattr(keyphrase, name)) is not None}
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
        rows = zip_longest(*(map(Styled, column) for column in texts), fillvalue=Styled())
        room = min(width, 2 * _NARROWEST_COLUMN * len(names))
        table = side_by_side(names, rows, room, numbered=True)
        lines += [*(line.plain.rstrip() for line in table), ""]
    return "\n".join(lines) + "\n"


def _shown(keyphrase: Keyphrase) -> str:
    """The text, and of its base form, tag and term's id those that say something new."""
    forms = dict.fromkeys(filter(None, (keyphrase.text, keyphrase.base_form, keyphrase.tag)))
    is_new = keyphrase.term_id and keyphrase.term_id not in forms
    return one_line(" → ".join(forms) + (f" [{keyphrase.term_id}]" if is_new else ""))


def _csv(document: Text, keyphrases: Sequence[Keyphrase], layout: Layout, method: str) -> str:
    """A row for each phrase. A document without any gets one too, to show that it was read."""
    model = layout.models.get((method, document.lang))
    shared = {"id": document.id, "lang": document.lang, "method": method, "model": model}
    rows = []
    for rank, phrase in enumerate(keyphrases, 1):
        row = {"rank": rank, "keyphrase": phrase.text, "count": len(phrase.spans)}
        features = None if phrase.features is None else json.dumps(dict(phrase.features))
        rows.append(_to_json(phrase) | row | {"features": features})
    cells = (map((shared | row).get, layout.columns) for row in rows or [{}])
    return csv_lines(cells).removesuffix("\n")


_FORMATS = {"table": _table, "jsonl": _jsonl, "csv": _csv}


def render(
    documents: Iterable[Compared],
    layout: Layout,
    collection: Collection | None = None,
    problems: Sequence[str] = (),
) -> Iterator[str]:
    """Pieces of the output, as the documents come. A single method's list has the name "".

    A page names the `problems`, which may grow while the documents are read.
    """
    if layout.name == _HTML:
        yield from _page(list(documents), layout, collection, problems)
        return
    if layout.name == "csv":
        layout = replace(layout, tags=True) if collection else layout
        yield csv_lines([layout.columns])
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


def _page(
    documents: list[Compared],
    layout: Layout,
    collection: Collection | None,
    problems: Sequence[str],
) -> Iterator[str]:
    from workbench.render.html import fill

    by_language: dict[str, list[str]] = {}
    for text, _ in documents:
        by_language.setdefault(text.lang, []).append(text.text)
    return fill(
        "keyphrases.html",
        title="Keyphrases",
        documents=[(text, _pieces(text.text, found), found) for text, found in documents],
        directions={lang: direction(texts) for lang, texts in by_language.items()},
        colours=colours(list(dict.fromkeys(chain(*(found for _, found in documents))))),
        lists=_lists(collection, layout) if collection else {},
        problems=problems,
        shown=_shown,
    )


def collection_lists(collection: Collection, layout: Layout) -> str:
    lines = []
    for heading, phrases in _lists(collection, layout).items():
        lines += [heading, f"{'Documents':>14}  Keyphrase" if phrases else "     (none)"]
        lines += [*(f"{count:>14,}  {phrase}" for phrase, count in phrases), ""]
    return "\n".join(lines)


def _lists(collection: Collection, layout: Layout) -> dict[str, list[tuple[str, int]]]:
    """The collection's lists by heading: phrases with their numbers of documents."""
    total = f"{len(collection.documents):,}"
    first = f"The collection's keyphrases, by how many of its {total} lists have them"
    lists = {first: collection.keyphrases, "Demoted, as common to its documents": collection.common}
    lists |= {"Not in the vocabulary": collection.unlisted} if collection.unlisted else {}
    name = "{0.text} ({0.lang})" if layout.languages else "{0.text}"
    return {
        heading: [(one_line(name.format(phrase)), phrase.documents) for phrase in phrases]
        for heading, phrases in lists.items()
    }


def marked_text(text: str, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    """Of phrases inside one another, only the outermost is marked."""
    (begin, end), parts, depth = _IN_COLOUR if colour else _PLAIN, [], 0
    for piece in _pieces(text, {"": keyphrases}):
        if isinstance(piece, str):
            parts.append(printable(piece))
        else:
            depth += 1 if piece else -1
            parts.append(begin * (depth == 1) if piece else end * (depth == 0))
    return "".join(parts).rstrip()


def _pieces(text: str, lists: Mapping[str, Sequence[Keyphrase]]) -> Iterator[str | dict[str, int]]:
    """The text, with a phrase's ranks by method where it begins, and an empty dict where it ends.

    A mark is always one whole phrase. It may hold others, but one that crosses its end is left out.
    """
    ranks: dict[tuple[int, int], dict[str, int]] = {}
    for method, keyphrases in lists.items():
        for rank, phrase in enumerate(keyphrases, 1):
            for span in phrase.spans:
                ranks.setdefault(span, {}).setdefault(method, rank)
    edges: list[tuple[int, dict[str, int]]] = []
    ends: list[int] = []  # of the marks that are open
    for start, end in sorted(ranks, key=lambda span: (span[0], -span[1])):
        while ends and ends[-1] <= start:
            edges.append((ends.pop(), {}))
        if not ends or end <= ends[-1]:
            edges.append((start, ranks[start, end]))
            ends.append(end)
    done = 0
    for place, edge in (*edges, *((end, {}) for end in reversed(ends))):
        yield from (_unix_lines(text[done:place]), edge)
        done = place
    yield _unix_lines(text[done:])


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
