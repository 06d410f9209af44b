"""workbench gold build"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Jobs, Lang, Name, Scheduler, Seed


def build(
    lang: Lang,
    name: Name,
    sources: Annotated[
        list[Path],
        typer.Option("--from", metavar="FILE...", help="MediaWiki XML, or articles as JSON Lines."),
    ],
    # An option takes one value, so the other files of a shell's glob arrive as arguments.
    more_sources: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    titles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only these articles, one title a line.")
    ] = None,
    min_links: Annotated[
        int, typer.Option(metavar="N", help="The fewest reciprocal links of a document.")
    ] = 5,
    min_words: Annotated[int, typer.Option(metavar="N", help="The fewest words of one.")] = 0,
    calendar: Annotated[
        bool, typer.Option("--calendar", help="Keep the pages of years, decades and days.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Keep a seeded sample of N documents.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles.

    \b
    Example:
      workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2
    """
    from workbench.goldset.reciprocal import Selection
    from workbench.operations.gold import read_titles, store_gold
    from workbench.parallel import Workers
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    language = workspace.language(lang)
    gold = store_gold(
        workspace,
        language,
        name,
        [*sources, *(more_sources or [])],
        Selection(min_links, min_words, calendar, limit, seed),
        read_titles(titles, language) if titles else None,
        force=force,
        workers=Workers(jobs, scheduler),
    )
    print(
        f"Stored the gold set '{name}' for {gold.lang}. Documents: {gold.documents:,}; "
        f"keyphrases: {gold.keyphrases:,}, {gold.present / gold.keyphrases:.0%} in the text."
        f"\nNext: workbench evaluate -l {gold.lang} --gold {name}"
    )
