"""A text with its keyphrases marked, in the terminal or as HTML."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from workbench.methods.base import Keyphrase
from workbench.render.markup import element, escape, page_end, page_start
from workbench.render.safety import printable

Found: TypeAlias = tuple[str, str, Sequence[Keyphrase]]  # a document's id, text and phrases

_IN_COLOUR = "\x1b[1;30;43m{}\x1b[0m"
_PLAIN = "[[{}]]"


def marked_text(text: str, keyphrases: Sequence[Keyphrase], colour: bool) -> str:
    form = _IN_COLOUR if colour else _PLAIN
    return "".join(
        form.format(printable(piece)) if ranks else printable(piece)
        for piece, ranks in _pieces(text, keyphrases)
    ).rstrip()


def marked_page(documents: Iterable[Found], lang: str) -> Iterator[str]:
    """In parts, as the documents come."""
    yield page_start("Keyphrases")
    for name, text, keyphrases in documents:
        marked = (
            element("mark", escape(piece), title=f"Rank {', '.join(map(str, ranks))}")
            if ranks
            else escape(piece)
            for piece, ranks in _pieces(text, keyphrases)
        )
        items = "".join(element("li", escape(each.text), dir="auto") for each in keyphrases)
        body = element("div", "".join(marked), class_="text", dir="auto") + element("ol", items)
        yield element("h2", escape(name)) + element("div", body, class_="document", lang=lang)
    yield page_end()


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
