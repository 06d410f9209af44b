"""The commands on users' own texts, and the list of methods."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from workbench.cli.options import (
    Home,
    IdColumn,
    IndexName,
    Jobs,
    Lang,
    ReferenceName,
    Scheduler,
    Seed,
    TextColumns,
    TokenizerName,
    bench,
)
from workbench.errors import LOG, WorkbenchError
from workbench.render import listings
from workbench.render.safety import printable_json

if TYPE_CHECKING:
    from workbench.io.documents import Text

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Text files, JSON Lines, tables, RIS, BibTeX or folders. Default: standard input.",
    ),
]


def extract(
    lang: Lang,
    paths: Files = None,
    method: Annotated[
        str | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHOD",
            help="With options after colons, or MODULE:FUNCTION. Default: ranker.",
        ),
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Phrases a document.")] = 10,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the figures behind each score.")
    ] = False,
    output: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="table, jsonl, csv or html.")
    ] = "table",
    highlight: Annotated[
        bool, typer.Option("--highlight", help="Mark the phrases in the text.")
    ] = False,
    model: Annotated[
        str, typer.Option("--model", metavar="NAME", help="The name that train stored it under.")
    ] = "default",
    id_column: IdColumn = None,
    text_columns: TextColumns = None,
    tokenizer: TokenizerName = "word",
    reference: ReferenceName = "default",
    index: IndexName = "default",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Find the keyphrases of your own texts.

    The best phrase comes first, and with every method a higher score is better. A bad file or
    record is reported and skipped, and the exit status is then 2.

    \b
    Examples:
      workbench extract article.txt -l fi
      workbench extract abstracts.jsonl -l en -m tfidf+p --top 5 --format jsonl
      workbench extract papers.xlsx -l en --id-column doi --text-columns title,abstract
    """
    from workbench.language import language_tag
    from workbench.render.keyphrases import check_format, render

    check_format(output, highlight)
    with _reading(paths, lang, id_column, text_columns, home) as documents:
        texts, again = tee(documents)
        lists = bench(home).extract_many(
            texts,
            lang,
            method,
            top,
            explain=explain,
            model=model,
            tokenizer=tokenizer,
            reference=reference,
            index=index,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
        )
        found = ((text.id, text.text, each) for each, text in zip(lists, again, strict=True))
        sys.stdout.writelines(render(found, output, highlight, language_tag(lang)))


def candidates(
    lang: Lang,
    paths: Files = None,
    kind: Annotated[
        Literal["ngrams", "pos", "all"], typer.Option(help="As a method's option `candidates`.")
    ] = "ngrams",
    id_column: IdColumn = None,
    text_columns: TextColumns = None,
    home: Home = None,
) -> None:
    """Write each text's candidate phrases, for a ranker of your own.

    \b
    Example:
      workbench candidates abstracts.jsonl -l en > candidates.jsonl
    """
    workbench = bench(home)
    with _reading(paths, lang, id_column, text_columns, home) as documents:
        for text in documents:
            found = workbench.candidates(text.text, lang, kind)
            print(printable_json({"id": text.id, "candidates": found}))


def methods() -> None:
    """Show the methods, what each needs, and its options with their defaults.

    \b
    Example, with an option:
      workbench extract article.txt -l fi -m likey:xi=50
    """
    for method in bench(None).describe_methods():
        print(listings.method_entry(method))


@contextmanager
def _reading(
    paths: list[Path] | None,
    lang: str,
    id_column: str | None,
    text_columns: str | None,
    home: Path | None,
) -> Iterator[Iterator["Text"]]:
    """The documents. A bad one is reported and skipped, and the exit status is then 2."""
    if not paths and sys.stdin.isatty():
        raise WorkbenchError("Name a file, or pipe a text in: workbench extract FILE -l CODE")
    status = 0

    def report(error: WorkbenchError) -> None:
        nonlocal status
        status = 2
        LOG.error("%s", error)

    yield bench(home).read_texts(
        paths or "-", lang, id_column=id_column, text_columns=text_columns, on_error=report
    )
    raise typer.Exit(status)
