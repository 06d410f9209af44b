"""`workbench gold`: build, export and list gold sets."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Jobs, Lang, Langs, Name, Seed, split_list
from workbench.errors import notice
from workbench.report.safety import printable

app = typer.Typer(
    help="Build, export and list gold sets.",
    epilog="Example: workbench gold list",
    no_args_is_help=True,
)


@app.command(epilog="Example: workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2")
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
    home: Home = None,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles."""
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
        workers=Workers(jobs),
    )
    print(
        f"Stored the gold set '{name}' for {gold.lang}. Documents: {gold.documents:,}; "
        f"keyphrases: {gold.keyphrases:,}, {gold.present / gold.keyphrases:.0%} in the text."
        f"\nNext: workbench evaluate -l {gold.lang} --gold {name}"
    )


@app.command(epilog="Example: workbench gold export wiki -l fi > wiki.jsonl")
def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The gold set.")],
    lang: Lang,
    home: Home = None,
) -> None:
    """Write a gold set to standard output, as JSON Lines."""
    from workbench.goldset.store import export_gold, json_line
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    records = export_gold(workspace.gold_slot(workspace.language(lang).code, name))
    sys.stdout.buffer.writelines(map(json_line, records))


@app.command("list", epilog="Example: workbench gold list -l fi,sv")
def list_sets(langs: Langs = None, home: Home = None) -> None:
    """Show the stored gold sets, with their sizes and origins."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from workbench.operations.gold import list_gold
    from workbench.workspace import Workspace

    sets = list_gold(Workspace.locate(home), [c for c in split_list(langs) if c.lower() != "all"])
    if not sets:
        notice("No gold set yet. Make one: workbench gold build -l CODE --name NAME --from FILE")
        return
    numbers = ("Documents", "Words", "Phrases a\ndocument", "Present\nin text")
    table = Table(
        "Lang",
        Column("Name", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=box.SIMPLE_HEAD,
    )
    notes: list[str] = []
    for gold in sets:
        table.add_row(
            gold.lang,
            gold.name,
            f"{gold.documents:,}",
            f"{gold.words:,}",
            f"{gold.keyphrases / max(gold.documents, 1):.1f}",
            f"{gold.present / max(gold.keyphrases, 1):.1%}",
        )
        about = gold.provenance
        files = [file["name"] for file in about.get("files", [])]
        origin = ", ".join(filter(None, [about.get("wiki"), *files, about.get("date")]))
        notes += [f"{gold.lang} {gold.name}: {note}" for note in (origin, *gold.notices) if note]
    credits = dict.fromkeys(gold.provenance.get("credit") for gold in sets)
    Console(markup=False, highlight=False, emoji=False).print(table)
    print(printable("\n".join(filter(None, [*notes, *credits]))))
