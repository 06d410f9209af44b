"""workbench evaluate"""

from functools import partial
from typing import Annotated

import typer

from workbench.cli.gold_options import Gold, Limit, Split
from workbench.cli.options import (
    Home,
    IndexName,
    Jobs,
    Langs,
    ReferenceName,
    Scheduler,
    Seed,
    TokenizerName,
)
from workbench.errors import WorkbenchError


def evaluate(
    demo: Annotated[
        bool, typer.Option("--demo", help="Run on the small bundled wiki. Needs no setup.")
    ] = False,
    gold: Gold = None,
    langs: Langs = None,
    methods: Annotated[
        str | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHODS",
            help="Separated by commas, with options after colons. "
            "Default: those of the two papers that the workspace can serve.",
        ),
    ] = None,
    k: Annotated[
        str,
        typer.Option("--k", metavar="LIST", help="Cut-offs. N is the size of a document's gold."),
    ] = "10,60,N",
    match: Annotated[
        str, typer.Option("--match", metavar="RULE", help="How phrases match: stem or exact.")
    ] = "stem",
    split: Split = None,
    limit: Limit = None,
    seed: Seed = 0,
    output: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="table or json.")
    ] = "table",
    tokenizer: TokenizerName = "word",
    reference: ReferenceName = "default",
    index: IndexName = "default",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Compare extractors against a gold set, language by language.

    With no -l, in every language that has the set. Methods that learn are trained on its train
    split and scored on its test split, or else cross-validated in five folds.

    \b
    Examples:
      workbench evaluate --demo
      workbench evaluate -l en,pt --gold wiki -m likey,indoc+qpp --limit 100
    """
    from workbench.operations.evaluate import evaluate as evaluate_stored
    from workbench.parallel import Workers
    from workbench.report.formats import writer
    from workbench.workspace import Choice, Workspace

    write = writer(output)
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
    workers = Workers(jobs, scheduler)
    write(
        run(langs, methods, k=k, match=match, split=split, limit=limit, seed=seed, workers=workers)
    )
