"""workbench gold import"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Lang, Name


def import_set(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    lang: Lang,
    name: Name,
    force: Force = False,
    home: Home = None,
) -> None:
    """Store documents with their keyphrases as a gold set.

    \b
    Example:
      workbench gold import train.jsonl test.jsonl -l en --name inspec
    """
    from workbench.operations.gold_import import import_gold
    from workbench.workspace import Workspace

    gold = import_gold(Workspace.locate(home), lang, name, paths, force=force)
    print(f"Stored the gold set '{name}' for {gold.lang}. Documents: {gold.documents:,}.")
