import sys
from types import SimpleNamespace

import pytest

from workbench import Report, Workbench
from workbench.evaluation.pooling import JudgedDocument
from workbench.render import FORMATS, ReportFormat
from workbench.render.blocks import Caption, Cell, Grid, Notes, Paragraph
from workbench.render.judged import JudgedReport


@pytest.fixture
def verdict():
    document = JudgedDocument("1", {"a": ["ice", "the"]}, [{"ice": "good", "the": "bad"}])
    return JudgedReport("mine", "en", 2, ("a",), (document,), 0)


@pytest.fixture
def first_cells(monkeypatch):
    """A further format, which writes the first cell of each table."""

    def write(report):
        grids = [block for block in report.blocks("document") if isinstance(block, Grid)]
        return " ".join(grid.rows[0][1][0].text for grid in grids)

    monkeypatch.setitem(sys.modules, "workbench.render.cells", SimpleNamespace(write=write))
    monkeypatch.setitem(FORMATS, "cells", ReportFormat("cells.write", "txt"))


def test_a_new_format_is_one_function_and_one_line(first_cells, cli, awkward, verdict):
    # The method to take; P@10, with two hits and one of ten places; two documents.
    assert cli("score", awkward[0], "--format", "cells").out == "mine 15.0 2"
    assert (
        "no place in cells" in cli("score", awkward[0], "--format=cells", "--errors", status=2).err
    )
    assert FORMATS["cells"].write(verdict) == "50.0"


@pytest.mark.parametrize("form", ["to_text", "to_markdown", "to_latex", "to_html", "_repr_html_"])
def test_every_format_follows_the_outline(form, awkward, monkeypatch):
    def table(name):
        return Grid("Method", [name], {"P": [Cell("1")]}, caption=Caption("A table", ["t"]))

    blocks = [table("zebra"), Notes([]), table("aardvark"), Paragraph("k:10", "signature")]
    monkeypatch.setattr(Report, "blocks", lambda *medium, **shown: blocks)

    text = getattr(Workbench().score(awkward), form)()

    assert text.index("zebra") < text.index("aardvark")
    assert "k:10" in text and "Notes" not in text


def test_the_answer_opens_a_verdict(verdict):
    answer = "a is the only method, so nothing is compared."

    assert verdict.to_text().splitlines()[0] == answer
    assert verdict.to_markdown().splitlines()[0] == f"**{answer}**"
