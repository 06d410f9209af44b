"""workbench inspect"""

from typing import Annotated

import typer

from workbench.cli import gold_options as scoring
from workbench.cli import options


def inspect(
    identifier: Annotated[str, typer.Argument(metavar="ID", help="The document's id.")],
    lang: options.Langs = None,
    gold: scoring.Gold = None,
    methods: Annotated[
        list[str] | None,
        typer.Option("--method", "-m", metavar="METHODS", help="With commas. Default: likey."),
    ] = None,
    runs: scoring.Runs = None,
    k: Annotated[str, typer.Option("--k", metavar="K", help="The cut-off, or N.")] = "10",
    match: scoring.Match = "stem",
    link_texts: scoring.LinkTexts = False,
    field: scoring.Field = "text",
    limit: scoring.Limit = None,
    train_on: scoring.TrainOn = None,
    train_limit: scoring.TrainLimit = None,
    seed: options.Seed = 0,
    tokenizer: options.TokenizerName = "word",
    reference: options.ReferenceName = "default",
    index: options.IndexName = "default",
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    home: options.Home = None,
) -> None:
    """Show one document's hits and wrong phrases, and the cause of each miss.

    A method that learns is first trained as in evaluate, never on this document. Give the same
    --limit and --seed to get the same model.

    \b
    Example:
      workbench inspect Volcano -l en --gold wiki -m likey,tfidf+p --k 15
    """
    from rich.console import Console

    from workbench.evaluation.settings import Settings
    from workbench.operations.inspect import inspect_document
    from workbench.render.inspection import print_inspection
    from workbench.runtime.workers import Workers
    from workbench.workspace import Choice, Workspace

    settings = Settings(
        match=match,
        link_texts=link_texts,
        field=field,
        limit=limit,
        train_limit=train_limit,
        seed=seed,
    )
    inspection = inspect_document(
        Workspace.locate(home),
        identifier,
        gold,
        lang,
        methods,
        settings,
        k=k,
        runs=runs,
        train_on=train_on,
        choice=Choice(tokenizer, reference, index),
        workers=Workers(jobs, scheduler),
    )
    print_inspection(inspection, Console(highlight=False))
