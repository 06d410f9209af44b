"""workbench train"""

from typing import Annotated

import typer

from workbench.cli.gold_options import Gold, Limit, Split
from workbench.cli.options import (
    Force,
    Home,
    IndexName,
    Jobs,
    Langs,
    Name,
    ReferenceName,
    Scheduler,
    Seed,
    TokenizerName,
)
from workbench.render.safety import printable


def train(
    gold: Gold = None,
    langs: Langs = None,
    methods: Annotated[
        str,
        typer.Option(
            "--method", "-m", metavar="METHODS", help="Methods that learn, separated by commas."
        ),
    ] = "indoc+qpp",
    name: Name = "default",
    force: Force = False,
    split: Split = None,
    limit: Limit = None,
    seed: Seed = 0,
    tokenizer: TokenizerName = "word",
    reference: ReferenceName = "default",
    index: IndexName = "default",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Train a method on a gold set, and store the model that extract then uses.

    It learns from the set's train split if it has one, else from all of it.

    \b
    Example:
      workbench train -l en -m indoc+qpp --gold wiki --limit 100
    """
    from workbench.operations.train import train as train_models
    from workbench.runtime.workers import Workers
    from workbench.workspace import Choice, Workspace

    models = train_models(
        Workspace.locate(home),
        gold,
        langs,
        methods,
        name=name,
        force=force,
        split=split,
        limit=limit,
        seed=seed,
        choice=Choice(tokenizer, reference, index),
        workers=Workers(jobs, scheduler),
    )
    for model in models:
        print(
            f"Trained {model.method} for {model.lang} on {model.documents:,} documents of "
            f"'{model.gold}': {model.keyphrases:,} of {model.candidates:,} candidates are gold.\n"
            f"Stored in {printable(str(model.folder))}"
        )
