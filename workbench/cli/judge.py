"""The command that compares methods on documents without gold."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.evaluate import OutputOptions
from workbench.cli.options import Home, IdColumn, Markup, TextColumns, bench, with_flags
from workbench.errors import missing_extra
from workbench.render import FORMATS

_ONLY_WRITE = ("format", "per_document", "plot")  # with any of these, no page is served


@with_flags(
    OutputOptions.declared(*_ONLY_WRITE, "force"),
    format=f"Only write the verdict, as one of {', '.join(FORMATS)}.",
    per_document="Only write each document's scores.",
    plot="Only draw the verdict: .svg, .pdf or .png.",
    force="Replace the plot's file.",
)
def judge(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="What extract reads, and run files. - is standard input. Needed only to begin.",
        ),
    ] = None,
    lang: Annotated[
        str | None, typer.Option("--lang", "-l", metavar="CODE", help="The language.")
    ] = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHODS",
            help="With commas. They join earlier ones. Default: ranker,multipartiterank,kpminer.",
        ),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--name", metavar="NAME", help="Of the judgments and their gold set. Default: mine."
        ),
    ] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Try it on bundled texts.")] = False,
    verdict: Annotated[
        bool, typer.Option("--verdict", help="Print the verdict so far, and serve no page.")
    ] = False,
    *,
    runs: Annotated[
        list[str] | None,
        typer.Option(
            "--run", metavar="[NAME=]FILE", help="Another tool's output. May be repeated."
        ),
    ] = None,
    drop: Annotated[
        list[str] | None,
        typer.Option(metavar="METHODS", help="Take these out of the pool. Judgments are kept."),
    ] = None,
    judge: Annotated[
        str, typer.Option("--judge", metavar="NAME", help="Who judges, if there are several.")
    ] = "me",
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Phrases of each method. Default: 10.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The sample's size. Default: 500.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="S", help="Seeds the sample. Default: 0.")
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The page's port. 0 is any free one.")
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Print the page's address, but don't open it.")
    ] = False,
    markup: Markup = None,
    id_column: IdColumn = None,
    text_columns: TextColumns = None,
    tokenizer: Annotated[str | None, typer.Option(metavar="NAME", help="As for extract.")] = None,
    reference: Annotated[str | None, typer.Option(metavar="NAME", help="As for extract.")] = None,
    index: Annotated[str | None, typer.Option(metavar="NAME", help="As for extract.")] = None,
    home: Home = None,
    **options: Any,
) -> None:
    """Find the best extractor for your own unlabelled documents.

    A page in the browser shows a sample of them, with the methods' top phrases mixed. You call each
    good or bad, until one method is ahead. The same command goes on where you stopped, and the
    judgments are a gold set for evaluate and train.

    \b
    Examples:
      workbench judge --demo
      workbench judge tickets.csv -l nl -m ranker,yake,likey --name mine
      workbench judge -l nl --name mine -m keybert --run old=other-tool.jsonl
      workbench judge -l nl --name mine --verdict --format markdown
    """
    serves = not verdict and options.keys().isdisjoint(_ONLY_WRITE)
    output = OutputOptions.taken_from(options)
    if serves and not find_spec("flask"):
        raise missing_extra("The judging page needs Flask.", "judge")
    judging = bench(home).judge(
        paths,
        lang,
        methods,
        name=name,
        runs=runs,
        drop=drop,
        judge=judge,
        top=top,
        limit=limit,
        seed=seed,
        demo=demo,
        markup=markup,
        id_column=id_column,
        text_columns=text_columns,
        tokenizer=tokenizer,
        reference=reference,
        index=index,
    )
    if serves:
        judging.serve(port, not no_browser, lambda address: print(address, flush=True))
        print()
    output.write(judging.verdict())
    if serves:
        raise KeyboardInterrupt  # which alone ends the server
