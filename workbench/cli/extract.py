"""workbench extract"""

import sys
from itertools import tee
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.column_options import IdColumn, TextColumns
from workbench.cli.options import (
    Home,
    IndexName,
    Jobs,
    Lang,
    ReferenceName,
    Scheduler,
    Seed,
    TokenizerName,
    split_list,
)
from workbench.errors import LOG, WorkbenchError


def extract(
    lang: Lang,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE]...",
            help="Text files, JSON Lines, tables or folders. Default: standard input.",
        ),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            "--method", "-m", metavar="METHOD", help="With options after colons. Default: ranker."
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

    A bad file or record is reported and skipped, and the exit status is then 2.

    \b
    Examples:
      workbench extract article.txt -l fi
      workbench extract abstracts.jsonl -l en -m tfidf+p --top 5 --format jsonl
      workbench extract papers.xlsx -l en --id-column doi --text-columns title,abstract
    """
    from workbench.extraction.extractor import open_extractor
    from workbench.extraction.language_check import LanguageCheck
    from workbench.io.documents import read_documents
    from workbench.io.files import expand_folders
    from workbench.io.records import Fields
    from workbench.io.streams import STANDARD_INPUT
    from workbench.render.keyphrases import check_format, render
    from workbench.runtime.workers import Workers
    from workbench.workspace import Choice, Workspace

    check_format(output, highlight)
    if not paths and sys.stdin.isatty():
        raise WorkbenchError("Name a file, or pipe a text in: workbench extract FILE -l CODE")
    files = expand_folders(paths or [STANDARD_INPUT])
    workspace = Workspace.locate(home)
    extractor = open_extractor(
        workspace,
        lang,
        method,
        top=top,
        explain=explain,
        model=model,
        choice=Choice(tokenizer, reference, index),
        seed=seed,
    )
    status = 0

    def report(error: WorkbenchError) -> None:
        nonlocal status
        status = 2
        LOG.error("%s", error)

    language = extractor.resources.language
    fields = Fields(id_column, tuple(split_list(text_columns)))
    documents = read_documents(files, language.code_page, report, fields)
    texts, again = tee(map(LanguageCheck(workspace, language).passed, documents))
    extractions = zip(extractor.extract_all(texts, Workers(jobs, scheduler)), again, strict=True)
    found = ((each.id, text.text, each.keyphrases) for each, text in extractions)
    for block in render(found, output, highlight, language.code):
        print(block)
    raise typer.Exit(status)
