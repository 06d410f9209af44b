"""workbench gold"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    RATE,
    ApiUrl,
    Contact,
    DryRun,
    Force,
    Home,
    IdColumn,
    Jobs,
    Lang,
    Langs,
    Lead,
    Limit,
    Name,
    Rate,
    Refresh,
    Rules,
    Scheduler,
    Seed,
    SeveralLangs,
    Split,
    TextColumns,
    Topics,
    bench,
)
from workbench.errors import WorkbenchError, notice
from workbench.render import listings
from workbench.render.safety import printable_json

app = typer.Typer(
    help="Build, import, export and list gold sets.",
    epilog="Example: workbench gold list",
    no_args_is_help=True,
)


@app.command()
def build(
    langs: SeveralLangs,
    name: Name,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE...",
            help="MediaWiki XML, or articles as JSON Lines. Without it, the live wiki is read.",
        ),
    ] = None,
    # An option takes one value, so the other files of a shell's glob arrive as arguments.
    more_sources: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    topics: Topics = None,
    titles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="These articles, a title or address a line.")
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="The articles in this category.")
    ] = None,
    random: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw articles until N qualify.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Take the revisions of that day.")
    ] = None,
    min_links: Annotated[
        int, typer.Option(metavar="N", help="The fewest reciprocal links of a document.")
    ] = 5,
    min_words: Annotated[int, typer.Option(metavar="N", help="The fewest words of one.")] = 0,
    calendar: Annotated[
        bool, typer.Option("--calendar", help="Keep the pages of years, months and days.")
    ] = False,
    rules: Rules = "clean",
    lead: Lead = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Keep a seeded sample of N documents.")
    ] = None,
    seed: Seed = 0,
    contact: Contact = None,
    api: ApiUrl = None,
    rate: Rate = RATE,
    refresh: Refresh = False,
    dry_run: DryRun = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles, live or in a dump.

    \b
    Examples:
      workbench gold build -l all --name likey --topics likey --contact MAIL
      workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2
    """
    if more_sources and not sources:
        raise WorkbenchError(
            f"'{more_sources[0]}' follows no option. Put --from before files, and quotes around "
            "a name with spaces."
        )
    bench(home).build_gold(
        langs,
        name,
        [*(sources or []), *(more_sources or [])],
        topics=topics,
        titles=titles,
        category=category,
        random=random,
        as_of=as_of,
        min_links=min_links,
        min_words=min_words,
        calendar=calendar,
        rules=rules,
        lead=lead,
        limit=limit,
        seed=seed,
        contact=contact,
        api=api,
        rate=rate,
        refresh=refresh,
        dry_run=dry_run,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )
    if not dry_run:
        codes = ",".join(
            each["lang"] for each in bench(home).gold_sets(langs) if each["name"] == name
        )
        print(f"Next: workbench evaluate -l {codes} --gold {name}")


@app.command("import")
def import_set(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or folders.")],
    lang: Annotated[
        str,
        typer.Option(
            "--lang", "-l", metavar="CODE", help="The language. For LibreOffice's help, also all."
        ),
    ],
    name: Name,
    id_column: IdColumn = None,
    text_columns: TextColumns = None,
    keyphrase_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The column of gold. Default: keyphrases or keywords."),
    ] = None,
    separator: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What parts a cell's phrases. Default: the file's own."),
    ] = None,
    nested: Annotated[
        str | None,
        typer.Option(
            metavar="words|variants",
            help="What a keyphrase that is a list holds. Default: what the texts show.",
        ),
    ] = None,
    stemmed: Annotated[
        bool, typer.Option("--stemmed", help="The keyphrases are stems: don't stem them again.")
    ] = False,
    force: Force = False,
    home: Home = None,
) -> None:
    """Store documents with their keyphrases as a gold set.

    Reads JSON Lines, tables (CSV, TSV, XLSX, Parquet), bibliographies (RIS, BibTeX, Web of
    Science), LibreOffice's help, and folders in the layouts of Hulth, SemEval-2010, LIAAD, Maui,
    Annif, ake-datasets and one2seq. A file or folder named train, dev or test gives that split.

    \b
    Examples:
      workbench gold import train.jsonl test.jsonl -l en --name inspec
      workbench gold import theses.xlsx -l fi --name theses \\
          --text-columns title,summary --keyphrase-column subjects
      workbench gold import /usr/share/libreoffice/help -l all --name help
    """
    from workbench.workspace import means_all

    if len(paths) == 1 and (means_all(lang) or "," in lang):
        sets = bench(home).import_help(paths[0], lang, name, force=force)
        codes = ",".join(each["lang"] for each in sets) or lang
        print(f"Next: workbench evaluate -l {codes} --gold {name}")
        return
    gold = bench(home).import_gold(
        paths,
        lang,
        name,
        id_column=id_column,
        text_columns=text_columns,
        keyphrase_column=keyphrase_column,
        separator=separator,
        nested=nested,
        stemmed=stemmed,
        force=force,
    )
    print(f"Next: workbench evaluate -l {gold['lang']} --gold {name}")


@app.command()
def export(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The gold set.")],
    lang: Lang,
    split: Split = None,
    limit: Limit = None,
    folds: Annotated[
        bool, typer.Option("--folds", help="Add each document's fold of cross-validation, 0 to 4.")
    ] = False,
    seed: Seed = 0,
    home: Home = None,
) -> None:
    """Write a gold set to standard output, as JSON Lines.

    With --limit, it gives the documents that evaluate scores with the same --split, --limit and
    --seed.

    With --folds, a tool of your own can be cross-validated as evaluate does with that --seed:
    answer for each fold with a model trained on the other four. Where the set has train and test
    splits, evaluate uses those instead.

    \b
    Examples:
      workbench gold export wiki -l fi > wiki.jsonl
      workbench gold export inspec -l en --split test --limit 100 > sample.jsonl
      workbench gold export wiki -l fi --folds > folds.jsonl
    """
    records = bench(home).export_gold(name, lang, split=split, limit=limit, folds=folds, seed=seed)
    sys.stdout.buffer.writelines(f"{printable_json(each)}\n".encode() for each in records)


@app.command("list")
def list_sets(langs: Langs = None, home: Home = None) -> None:
    """Show the stored gold sets, with their sizes and origins.

    \b
    Example:
      workbench gold list -l fi,sv
    """
    if sets := bench(home).gold_sets(langs):
        listings.print_gold_sets(sets)
    else:
        notice("No gold set yet. Make one: workbench gold build -l CODE --name NAME --from FILE")
