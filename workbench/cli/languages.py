"""The command `workbench languages`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from workbench.build.options import LANGUAGE_OPTIONS
from workbench.cli.options import Home, Lang, Langs, bench, with_flags
from workbench.errors import WorkbenchError
from workbench.render import listings
from workbench.render.safety import printable

app = typer.Typer(
    help="Show what is ready in each language and the next command to run, or add a language.",
    epilog="Example: workbench languages -l fi,sv",
)


@app.callback(invoke_without_command=True)
def languages(
    context: typer.Context,
    langs: Langs = None,
    output: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    home: Home = None,
) -> None:
    if context.invoked_subcommand:
        if home:
            os.environ["WORKBENCH_HOME"] = str(home)
        return
    states = bench(home).status(langs)
    if output == "json":
        print(json.dumps({"languages": states}, ensure_ascii=False, indent=1))
    else:
        place = printable(f"Workspace: {bench(home).home}")
        print(*map(listings.language_entry, states), place, sep="\n\n")


@app.command()
@with_flags(LANGUAGE_OPTIONS)
def add(
    code: Annotated[str, typer.Argument(metavar="CODE", help="That of its Wikipedia, like pl.")],
    more: Annotated[list[Path] | None, typer.Argument(metavar="", hidden=True)] = None,
    reference: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE...",
            help="The corpus: text, Wikipedia dumps or folders. Plain or compressed.",
        ),
    ] = None,
    *,
    home: Home = None,
    **options: Any,
) -> None:
    """Make a language from a corpus: its settings, stop list and reference.

    \b
    Examples:
      workbench languages add pl --reference plwiki-latest-pages-articles.xml.bz2
      workbench languages add th --name Thai --reference news/ --tokenizer sentencepiece
    """
    if not reference:
        raise WorkbenchError(
            f"A language needs a corpus: workbench languages add {code} --reference FILE"
        )
    added = bench(home).add_language(code, [*reference, *(more or [])], **options)
    lines = [
        f"Added {added['name']} in {added['folder']}",
        f"  words       {added['segmentation']}",
        f"  stemmer     {added['stemmer'] or 'none'}",
        f"  stop list   {added['stopwords']} words, worth a look",
        f"  reference   {added['words']:,} words",
        f"Next: workbench extract FILE -l {added['lang']}",
    ]
    print(printable("\n".join(lines)))


@app.command(epilog="Example: workbench languages stopwords -l fi > stopwords.txt")
def stopwords(lang: Lang, home: Home = None) -> None:
    """Write the language's stop list, a word a line."""
    print(printable("\n".join(bench(home).stopwords(lang))))
