"""workbench evaluate"""

from dataclasses import replace
from typing import Annotated, Any

import typer

from workbench.cli import gold_options as scoring
from workbench.cli import options
from workbench.cli.delivery import Delivery
from workbench.errors import WorkbenchError


def evaluate(
    context: typer.Context,
    demo: Annotated[
        bool, typer.Option("--demo", help="Run on the small bundled wiki. Needs no setup.")
    ] = False,
    experiment: Annotated[
        str | None,
        typer.Option(
            "--experiment",
            metavar="FILE",
            help="Take the options from a TOML file, or from a paper's experiment such as "
            "likey-table1 or qpp-table3. Options given here win.",
        ),
    ] = None,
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
      workbench evaluate --experiment likey-table1 --gold wiki
      workbench evaluate --gold wiki --run 'mine=runs/{lang}.jsonl' -m likey --baseline likey
    """
    from workbench.operations.evaluate import evaluate as evaluate_stored
    from workbench.operations.experiment import Experiment, read_experiment
    from workbench.runtime.workers import Workers
    from workbench.workspace import Choice, Workspace

    delivery = Delivery(output, details, plot, save, force)
    filed = read_experiment(experiment) if experiment else Experiment({})
    chosen = filed.overridden(_typed(context))
    names = chosen.keys() & {"tokenizer", "reference", "index"}
    choice = Choice(**{name: chosen.pop(name) for name in names})
    chosen["workers"] = Workers(jobs, scheduler)
    if not demo:
        workspace = Workspace.locate(home)
        if not gold:
            filed.check_gold(workspace)
        evaluation = evaluate_stored(workspace, choice=choice, **chosen)
    elif gold or choice != Choice():
        raise WorkbenchError(
            "The demo brings its own gold set, tokenizer, reference and index. "
            "Leave out --demo to use yours."
        )
    else:
        from workbench.operations.demo import evaluate_demo

        chosen.pop("gold", None)
        evaluation = evaluate_demo(**chosen)
    delivery.deliver(replace(evaluation, published=filed.published))


def _typed(context: typer.Context) -> dict[str, Any]:
    """The options on the command line, also those whose value is the default."""
    sources = {name: context.get_parameter_source(name) for name in context.params}
    return {
        name: context.params[name]
        for name, source in sources.items()
        if source and source.name == "COMMANDLINE"
    }
