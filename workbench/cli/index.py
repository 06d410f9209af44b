"""workbench index"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Jobs, Lang, Name, Scheduler, TokenizerName

app = typer.Typer(
    help="Build the index of Wikipedia that the QPP methods search.",
    epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi",
    no_args_is_help=True,
)


@app.command(epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi")
def build(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="MediaWiki XML, or articles as JSON Lines."),
    ],
    lang: Lang,
    name: Name = "default",
    tokenizer: TokenizerName = "word",
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Index articles. After an interruption, the same command goes on where it stopped."""
    from workbench.operations.index import build_index
    from workbench.parallel import Workers
    from workbench.workspace import Workspace

    index = build_index(
        Workspace.locate(home),
        lang,
        paths,
        name=name,
        tokenizer=tokenizer,
        force=force,
        workers=Workers(jobs, scheduler),
    )
    print(f"Stored the index '{name}': {index.articles:,} articles, {index.words:,} words.")
