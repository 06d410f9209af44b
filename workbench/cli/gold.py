"""The command `workbench gold`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.build.options import EXPORT_OPTIONS, GoldOptions, ImportOptions
from workbench.cli.options import (
    Bench,
    Lang,
    Langs,
    MoreFiles,
    Name,
    SeveralLangs,
    lang_flag,
    with_flags,
)
from workbench.errors import WorkbenchError, notice
from workbench.render import listings
from workbench.render.safety import printable_json

_FROM = "MediaWiki XML, or articles as JSON Lines. Without it, the live wiki is read."
_From = Annotated[list[Path] | None, typer.Option("--from", metavar="FILE...", help=_FROM)]
_Paths = Annotated[list[Path], typer.Argument(metavar="PATH", help="Files or folders.")]
_Lang = Annotated[str, lang_flag("The language. For LibreOffice's help, also all.")]
_Set = Annotated[str, typer.Argument(metavar="NAME", help="The gold set.")]
_Folds = Annotated[bool, typer.Option("--folds", help="Add each document's fold, 0 to 4.")]

app = typer.Typer(
    help="Build, import, export and list gold sets.",
    epilog="Example: workbench gold list",
    no_args_is_help=True,
)


@app.command()
@with_flags(GoldOptions.declared())
def build(
    workbench: Bench,
    langs: SeveralLangs,
    name: Name,
    sources: _From = None,
    more: MoreFiles = None,
    **options: Any,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles, live or in a dump.

    \b
    Examples:
      workbench gold build -l all --name likey --topics likey --contact MAIL
      workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2
    """
    if more and not sources:
        raise WorkbenchError(
            f"'{more[0]}' follows no option. Put --from before files, and quotes around "
            "a name with spaces."
        )
    workbench.build_gold(langs, name, [*(sources or []), *(more or [])], **options)
    if not options.get("dry_run"):
        codes = [gold["lang"] for gold in workbench.gold_sets(langs) if gold["name"] == name]
        print(f"Next: workbench evaluate -l {','.join(codes)} --gold {name}")


@app.command("import")
@with_flags(ImportOptions.declared())
def import_set(workbench: Bench, paths: _Paths, lang: _Lang, name: Name, **options: Any) -> None:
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
        sets = workbench.import_help(paths[0], lang, name, force=options.get("force", False))
    else:
        sets = [workbench.import_gold(paths, lang, name, **options)]
    codes = ",".join(gold["lang"] for gold in sets) or lang
    print(f"Next: workbench evaluate -l {codes} --gold {name}")


@app.command()
@with_flags(EXPORT_OPTIONS)
def export(workbench: Bench, name: _Set, lang: Lang, folds: _Folds = False, **options: Any) -> None:
    """Write a gold set to standard output, as JSON Lines.

    With --limit, it gives the documents that evaluate scores with the same --split, --limit and
    --seed. As there, the keyword lists that texts print are cut.

    With --folds, a tool of your own can be cross-validated as evaluate does with that --seed:
    answer for each fold with a model trained on the other four. Near-copies share a fold. Where
    the set has train and test splits, evaluate uses those instead.

    \b
    Examples:
      workbench gold export wiki -l fi > wiki.jsonl
      workbench gold export inspec -l en --split test --limit 100 > sample.jsonl
      workbench gold export wiki -l fi --folds > folds.jsonl
    """
    records = workbench.export_gold(name, lang, folds=folds, **options)
    sys.stdout.buffer.writelines(f"{printable_json(record)}\n".encode() for record in records)


@app.command("list")
@with_flags()
def list_sets(workbench: Bench, langs: Langs = None) -> None:
    """Show the stored gold sets, with their sizes and origins.

    \b
    Example:
      workbench gold list -l fi,sv
    """
    if sets := workbench.gold_sets(langs):
        listings.print_gold_sets(sets)
    else:
        notice("No gold set yet. Make one: workbench gold build -l CODE --name NAME --from FILE")
