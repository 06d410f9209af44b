"""One document in the terminal: hits, wrong phrases, and each miss with its cause."""

from collections.abc import Iterator

from rich.console import Console
from rich.text import Text

from workbench.evaluation.diagnostics import Inspection, Review
from workbench.evaluation.metrics import WHOLE_LIST
from workbench.render.grids import document_title
from workbench.render.layout import heading, page_width, paragraph, print_lines
from workbench.render.safety import one_line

STYLES = {"hit": "bold green", "repeat": "yellow", "wrong": ""}
_OPENING = 400


def print_inspection(inspection: Inspection, console: Console) -> None:
    print_lines(_lines(inspection, page_width(console)), console)


def _lines(inspection: Inspection, width: int) -> Iterator[Text]:
    document = inspection.document
    yield heading(document_title(document))
    text = one_line(document.text)
    yield from paragraph(f"{text[:_OPENING]} ..." if len(text) > _OPENING else text, width, "dim")
    for label, review in inspection.reviews.items():
        yield Text()
        among = "in all" if inspection.k == WHOLE_LIST else f"in the top {inspection.k}"
        yield heading(f"{label}: {review.hits} of {inspection.gold} gold phrases {among}")
        yield from _review(review)
    if inspection.notices:
        yield Text()
    for notice in inspection.notices:
        yield from paragraph(notice, width, bullet="- ")


def _review(review: Review) -> Iterator[Text]:
    """The phrase comes last, so that no script's width or direction upsets a column."""
    for rank, (phrase, kind) in enumerate(review.phrases, 1):
        yield Text(f"{rank:>4}  {kind:<6}  {one_line(phrase)}", STYLES[kind])
    if not review.phrases:
        yield Text("      (no keyphrases)")
    if review.misses:
        yield Text("  Missed", "bold")
    room = max((len(cause) for _, cause in review.misses), default=0)
    for phrase, cause in review.misses:
        yield Text(f"      {cause:<{room}}  {one_line(phrase)}")
