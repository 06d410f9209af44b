"""A report as Markdown, with tables as GitHub reads them."""

import re

from workbench.render import blocks
from workbench.render.blocks import Cell, Grid
from workbench.render.exports import Exportable
from workbench.render.safety import one_line

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def write(report: Exportable, errors: bool = False) -> str:
    return "\n\n".join(filter(None, map(_block, report.blocks("document", errors=errors)))) + "\n"


def _block(block: blocks.Block) -> str:
    match block:
        case blocks.Heading(title):
            return f"**{_escape(title)}**"
        case blocks.Paragraph(text, "signature"):
            return f"Signature: `{one_line(text).replace('`', chr(39))}`"
        case blocks.Paragraph(text, role):
            return f"**{_escape(text)}**" if role == "answer" else _escape(text)
        case blocks.Notes(texts, title) if texts:
            items = "\n".join(map(_item, texts))
            return f"{title}:\n\n{items}" if title else items
        case blocks.PhraseLists(title, headers, rows, remark):
            columns = {
                header: [Cell(row[side][0], row[side][1] == "hit") for row in rows]
                for side, header in enumerate(headers)
            }
            ranks = [str(rank) for rank in range(1, len(rows) + 1)]
            return f"{_table(Grid(title, ranks, columns))}\n\n{_escape(remark)}".rstrip()
    return _table(block) if isinstance(block, Grid) else ""


def _item(text: str) -> str:
    """Its indented lines are commands."""
    words, *commands = text.split("\n  ")
    code = "".join(f"\n      {one_line(command)}" for command in commands)
    return f"- {_escape(words)}\n{code}".rstrip()


def _table(grid: Grid) -> str:
    rows = [
        list(map(_escape, [grid.title, *grid.columns])),
        [":--", *(":--" if name in grid.of_words else "--:" for name in grid.columns)],
        *([_escape(label), *map(_cell, cells)] for label, cells in grid.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(cell: Cell) -> str:
    return (f"**{_escape(cell.text)}**" if cell.highest else _escape(cell.text)) + cell.verdict


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
