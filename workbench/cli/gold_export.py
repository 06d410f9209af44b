"""workbench gold export"""

import sys
from typing import Annotated

import typer

from workbench.cli.options import Home, Lang


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The gold set.")],
    lang: Lang,
    home: Home = None,
) -> None:
    """Write a gold set to standard output, as JSON Lines.

    \b
    Example:
      workbench gold export wiki -l fi > wiki.jsonl
    """
    from workbench.goldset.store import export_gold, json_line
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    records = export_gold(workspace.gold_slot(workspace.language(lang).code, name))
    sys.stdout.buffer.writelines(map(json_line, records))
