"""workbench reference"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Jobs, Lang, Name, Scheduler, TokenizerName

Corpus = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...",
        help="Text, raw or tokenised; Wikipedia dumps; or folders. Plain or compressed.",
    ),
]
MinCount = Annotated[
    int, typer.Option(min=1, metavar="N", help="Save space: drop rarer phrases of 2-4 words.")
]
Wrapped = Annotated[
    bool, typer.Option("--wrapped", help="Sentences run on over the ends of lines.")
]

app = typer.Typer(
    help="Build the reference that tells how common a phrase is in the language.",
    epilog="Example: workbench reference build europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)


@app.command(epilog="Example: workbench reference build europarl-fi.txt.gz -l fi")
def build(
    paths: Corpus,
    lang: Lang,
    name: Name = "default",
    tokenizer: TokenizerName = "word",
    min_count: MinCount = 1,
    wrapped: Wrapped = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Count a corpus. It then takes the place of the language's small starter reference."""
    from workbench.build.reference import build_reference
    from workbench.runtime.workers import Workers
    from workbench.workspace import Workspace

    reference = build_reference(
        Workspace.locate(home),
        lang,
        paths,
        name=name,
        tokenizer=tokenizer,
        min_count=min_count,
        wrapped=wrapped,
        force=force,
        workers=Workers(jobs, scheduler),
    )
    print(f"Stored the reference '{name}': {reference.words:,} words.")
