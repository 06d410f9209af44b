"""workbench gold export"""

import sys
from typing import Annotated

import typer

from workbench.cli.options import Home, Lang, Seed
from workbench.render.safety import printable_json


def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The gold set.")],
    lang: Lang,
    folds: Annotated[
        bool, typer.Option("--folds", help="Add each document's fold of cross-validation, 0 to 4.")
    ] = False,
    seed: Seed = 0,
    home: Home = None,
) -> None:
    """Write a gold set to standard output, as JSON Lines.

    With --folds, a tool of your own can be cross-validated as evaluate does with that --seed:
    answer for each fold with a model trained on the other four. Where the set has train and test
    splits, evaluate uses those instead.

    \b
    Examples:
      workbench gold export wiki -l fi > wiki.jsonl
      workbench gold export wiki -l fi --folds > folds.jsonl
    """
    from workbench.evaluation.folds import with_fold
    from workbench.goldset.store import export_gold
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    records = export_gold(workspace.gold_slot(workspace.language(lang).code, name))
    if folds:
        records = (with_fold(record, seed) for record in records)
    sys.stdout.buffer.writelines(f"{printable_json(each)}\n".encode() for each in records)
