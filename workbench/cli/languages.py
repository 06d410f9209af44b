"""workbench languages"""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli.options import Force, Home, Jobs, Langs, split_list
from workbench.cli.reference import MinCount, Wrapped
from workbench.cli.tokenizer import SampleSeed, VocabSize
from workbench.errors import WorkbenchError
from workbench.render.safety import printable

if TYPE_CHECKING:
    from workbench.build.status import Facts, Readiness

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
    from workbench.build.status import readiness
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    asked = [workspace.language(code).code for code in split_list(langs) if code.lower() != "all"]
    states = [readiness(workspace, code) for code in asked or workspace.language_codes()]
    if output == "json":
        print(json.dumps({"languages": list(map(asdict, states))}, ensure_ascii=False, indent=1))
    else:
        print(printable("\n\n".join([*map(_describe, states), f"Workspace: {workspace.home}"])))


def _describe(state: "Readiness") -> str:
    rows = {
        "tokenizers": [", ".join(state.tokenizers)],
        "reference": [_line(each, "words") for each in state.references],
        "index": [_line(each, "articles", "words") for each in state.indexes],
        "gold": [_line(each, "documents") for each in state.gold],
        "models": [_line(each) for each in state.models],
        "problem": [line for problem in state.problems for line in problem.splitlines()],
        "next": [state.next],
    }
    lines = [f"{state.lang}  {state.name}".rstrip()]
    for heading, values in rows.items():
        for place, value in enumerate(filter(None, values)):
            lines.append(f"  {heading * (place == 0):<12}{value}")
    return "\n".join(lines)


def _line(facts: "Facts", *sizes: str) -> str:
    title = " ".join(str(facts[key]) for key in ("method", "name") if key in facts)
    if facts.get("tokenizer", "word") != "word":
        title += f" ({facts['tokenizer']})"
    return ": ".join(filter(None, [title, ", ".join(f"{facts[key]:,} {key}" for key in sizes)]))


@app.command()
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
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="The language's name in reports.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(
            metavar="word|sentencepiece",
            help="Default: sentencepiece for a script without spaces, else word.",
        ),
    ] = None,
    vocab_size: VocabSize = None,
    min_count: MinCount = 1,
    wrapped: Wrapped = False,
    seed: SampleSeed = 0,
    force: Force = False,
    jobs: Jobs = None,
    home: Home = None,
) -> None:
    """Make a language from a corpus: its settings, stop list and reference.

    \b
    Examples:
      workbench languages add pl --reference plwiki-latest-pages-articles.xml.bz2
      workbench languages add th --name Thai --reference news/ --tokenizer sentencepiece
    """
    from workbench.build.language import add_language
    from workbench.build.tokenizer import describe_pieces
    from workbench.runtime.workers import Workers
    from workbench.workspace import Workspace

    if not reference:
        raise WorkbenchError(
            f"A language needs a corpus: workbench languages add {code} --reference FILE"
        )
    added = add_language(
        Workspace.locate(home),
        code,
        [*reference, *(more or [])],
        name=name,
        tokenizer=tokenizer,
        size=vocab_size,
        min_count=min_count,
        wrapped=wrapped,
        seed=seed,
        force=force,
        workers=Workers(jobs),
    )
    language, settings = added.language, added.language.tokenizer
    words = (
        "between spaces" if settings.spaced else f"by sentencepiece, {describe_pieces(settings)}"
    )
    lines = [
        f"Added {language.name} in {language.folder}",
        f"  words       {words}",
        f"  stemmer     {settings.stemmer or 'none'}",
        f"  stop list   {len(settings.stopwords)} words, worth a look",
        f"  reference   {added.reference.words:,} words",
        f"Next: workbench extract FILE -l {language.code}",
    ]
    print(printable("\n".join(lines)))
