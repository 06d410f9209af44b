"""Documents' keyphrases as they are written: lists, or marks in the text."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress, zip_longest
from shutil import get_terminal_size
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError, unknown
from workbench.extraction.collection import Collection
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
    documents: Iterable[Compared], layout: Layout, collection: Collection | None = None
) -> Iterator[str]:
    """Pieces of the output, as the documents come. A single method's list has the name ""."""
    if layout.name == _HTML:
        from workbench.render.html import fill

        marked = ((text, _pieces(text.text, found), found) for text, found in documents)
        values = {"documents": marked, "lists": _lists(collection, layout) if collection else {}}
        yield from fill("keyphrases.html", script="", title="Keyphrases", shown=_shown, **values)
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
    form = _IN_COLOUR if colour else _PLAIN
    pieces = ((printable(piece), ranks) for piece, ranks in _pieces(text, {"": keyphrases}))
    return "".join(form.format(piece) if ranks else piece for piece, ranks in pieces).rstrip()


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
