"""workbench gold import"""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.column_options import IdColumn, TextColumns
from workbench.cli.options import Force, Home, Lang, Name, split_list


def import_set(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files or folders.")],
    lang: Lang,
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
    stemmed: Annotated[
        bool, typer.Option("--stemmed", help="The keyphrases are stems: don't stem them again.")
    ] = False,
    force: Force = False,
    home: Home = None,
) -> None:
    """Store documents with their keyphrases as a gold set.

    Reads JSON Lines, tables (CSV, TSV, XLSX), and folders in the layouts of Hulth, SemEval-2010,
    LIAAD, Maui and Annif. A file or folder named train, dev or test gives that split.

    \b
    Examples:
      workbench gold import train.jsonl test.jsonl -l en --name inspec
      workbench gold import theses.xlsx -l fi --name theses \\
          --text-columns title,summary --keyphrase-column subjects
    """
    from workbench.build.gold import import_gold
    from workbench.io.records import Fields
    from workbench.workspace import Workspace

    imported = import_gold(
        Workspace.locate(home),
        lang,
        name,
        paths,
        fields=Fields(id_column, tuple(split_list(text_columns)), keyphrase_column),
        separator=separator,
        stemmed=stemmed,
        force=force,
    )
    gold = imported.gold
    splits = ", ".join(f"{count:,} {split or 'other'}" for split, count in imported.splits.items())
    shown = f" ({splits})" if any(imported.splits) else ""
    print(
        f"Stored the gold set '{name}' for {gold.lang}. Documents: {gold.documents:,}{shown}; "
        f"keyphrases: {gold.keyphrases:,}, {gold.present / gold.keyphrases:.0%} in the text."
        f"\nNext: workbench evaluate -l {gold.lang} --gold {name}"
    )
