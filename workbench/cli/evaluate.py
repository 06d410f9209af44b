"""workbench evaluate"""

from functools import partial
from typing import Annotated

import typer

from workbench.cli import gold_options as scoring
from workbench.cli import options
from workbench.cli.delivery import Delivery
from workbench.errors import WorkbenchError


def evaluate(
    demo: Annotated[
        bool, typer.Option("--demo", help="Run on the small bundled wiki. Needs no setup.")
    ] = False,
    gold: scoring.Golds = None,
    langs: options.Langs = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHODS",
            help="Separated by commas, with options after colons. "
            "Default: those of the two papers that the workspace can serve.",
        ),
    ] = None,
    runs: scoring.Runs = None,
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
    train_on: scoring.TrainOn = None,
    train_limit: scoring.TrainLimit = None,
    seed: options.Seed = 0,
    output: scoring.Format = "table",
    details: scoring.Details = False,
    plot: scoring.Plot = None,
    save: scoring.Save = None,
    force: options.Force = False,
    tokenizer: Annotated[
        str,
        typer.Option(
            "--tokenizer", metavar="NAMES", help="Tokenizer configurations, with commas to compare."
        ),
    ] = "word",
    reference: options.ReferenceName = "default",
    index: options.IndexName = "default",
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    home: options.Home = None,
) -> None:
    """Compare extractors against gold sets, language by language.

    With no -l, in every language that has the set. Methods that learn are trained on its train
    split and scored on its test split, or else cross-validated in five folds.

    \b
    Examples:
      workbench evaluate --demo
      workbench evaluate -l en,pt --gold wiki -m likey,indoc+qpp --limit 100
      workbench evaluate --gold wiki --run 'mine=runs/{lang}.jsonl' -m likey --baseline likey
    """
    from workbench.operations.evaluate import evaluate as evaluate_stored
    from workbench.parallel import Workers
    from workbench.workspace import Choice, Workspace

    delivery = Delivery(output, details, plot, save, force)
    choice = Choice(tokenizer, reference, index)
    if not demo:
        run = partial(evaluate_stored, Workspace.locate(home), gold, choice=choice)
    elif gold or choice != Choice():
        raise WorkbenchError(
            "The demo brings its own gold set, tokenizer, reference and index. "
            "Leave out --demo to use yours."
        )
    else:
        from workbench.operations.demo import evaluate_demo

        run = partial(evaluate_demo)
    evaluation = run(
        langs,
        methods,
        runs=runs,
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
        train_on=train_on,
        train_limit=train_limit,
        seed=seed,
        workers=Workers(jobs, scheduler),
    )
    delivery.deliver(evaluation)
