"""workbench score"""

from typing import Annotated

import typer

from workbench.cli import gold_options as scoring
from workbench.cli import options
from workbench.cli.delivery import Delivery


def score(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...",
            help="JSON Lines or tables with id and keyphrases, each as FILE or NAME=FILE. "
            "Or one folder from --save.",
        ),
    ],
    gold: scoring.Golds = None,
    langs: options.Langs = None,
    separator: scoring.Separator = None,
    baseline: scoring.Baseline = None,
    k: scoring.Cutoffs = None,
    metrics: scoring.Metrics = None,
    match: scoring.Match = "stem",
    precision: scoring.Precision = "k",
    link_texts: scoring.LinkTexts = False,
    field: scoring.Field = "text",
    split: scoring.Split = None,
    limit: scoring.Limit = None,
    seed: options.Seed = 0,
    output: scoring.Format = "table",
    details: scoring.Details = False,
    plot: scoring.Plot = None,
    save: scoring.Save = None,
    force: options.Force = False,
    home: options.Home = None,
) -> None:
    """Score any tool's output, or a saved evaluation, with the report of evaluate.

    A path may hold {lang} and {gold}. A document that a run lacks scores 0.

    \b
    Examples:
      workbench score yake.jsonl mine.csv -l en --gold inspec --baseline yake
      workbench score saved-evaluation/ --format latex
    """
    from workbench.operations.score import score as score_runs
    from workbench.workspace import Workspace

    delivery = Delivery(output, details, plot, save, force)
    evaluation = score_runs(
        Workspace.locate(home),
        runs,
        gold=gold,
        langs=langs,
        separator=separator,
        baseline=baseline,
        k=k,
        metrics=metrics,
        match=match,
        precision=precision,
        link_texts=link_texts,
        field=field,
        split=split,
        limit=limit,
        seed=seed,
    )
    delivery.deliver(evaluation)
