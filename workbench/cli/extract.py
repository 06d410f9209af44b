"""The commands on users' own texts, and the list of methods."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from workbench.cli.options import Estimate, Home, Lang, bench, with_flags
from workbench.errors import LOG, WorkbenchError
from workbench.extraction.options import READ_OPTIONS, ExtractOptions
from workbench.render import listings
from workbench.render.safety import printable_json
from workbench.runtime.workers import Workers

if TYPE_CHECKING:
    from workbench.api import Workbench
    from workbench.io.documents import Text
    from workbench.methods.base import Keyphrase

Files = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[FILE]...",
        help="Text, HTML, Markdown, JSON Lines, tables, RIS, BibTeX or folders. "
        "Default: standard input.",
    ),
]


@with_flags(ExtractOptions.declared(), READ_OPTIONS, Workers.declared())
def extract(
    lang: Annotated[
        str,
        typer.Option(
            "--lang", "-l", metavar="CODE", help="The language, or auto for each text's own."
        ),
    ],
    paths: Files = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            "-m",
            metavar="METHOD",
            help="With options after colons, or MODULE:FUNCTION. Several, with commas, stand side "
            "by side. Default: ranker.",
        ),
    ] = None,
    *,
    output: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="table, jsonl, csv or html.")
    ] = "table",
    highlight: Annotated[
        bool, typer.Option("--highlight", help="Mark the phrases in the text.")
    ] = False,
    collection: Annotated[
        bool,
        typer.Option(
            "--collection", help="Demote what most texts have, and list the collection's phrases."
        ),
    ] = False,
    dry_run: Estimate = False,
    home: Home = None,
    **options: Any,
) -> None:
    """Find the keyphrases of your own texts.

    The best phrase comes first, and with every method a higher score is better. A bad file or
    record is reported and skipped, and the exit status is then 2.

    \b
    Examples:
      workbench extract article.txt -l fi
      workbench extract article.txt -l en -m ranker,likey,kpminer
      workbench extract abstracts.jsonl -l en -m tfidf+p --top 5 --format jsonl
      workbench extract tickets.csv -l auto --collection --base-forms --no-filler
      workbench extract papers.xlsx -l en --id-column doi --text-columns title,abstract
    """
    from workbench.extraction.job import Unanswered
    from workbench.methods.registry import choose_methods, names_several
    from workbench.render.keyphrases import Layout, collection_lists, render, render_side_by_side

    method, workbench = ",".join(methods or ()), bench(home)
    several, is_auto = names_several(method), lang.strip().lower() == "auto"
    layout = Layout(output, highlight, is_auto, "base_forms" in options, several)
    if several and collection:
        raise WorkbenchError("--collection takes one method.")
    failures = 0

    def is_answer(found: list["Keyphrase"]) -> bool:
        """An empty list would pass for the method's answer."""
        nonlocal failures
        failures += isinstance(found, Unanswered)
        return not isinstance(found, Unanswered)

    with _reading(workbench, paths, lang, options) as documents:
        if dry_run:
            asking: list[Any] = [
                m for m in choose_methods(method).values() if m.execution.on_server
            ]
            copies = zip(asking or [method], tee(documents, len(asking) or 1), strict=True)
            estimates = [workbench.estimate_extraction(t, lang, m, **options) for m, t in copies]
            as_json = "\n".join(map(printable_json, estimates))
            print(as_json if output == "jsonl" else listings.estimate_summary(estimates))
            return
        if layout.shows_text:
            documents = (document.without_markup() for document in documents)
        texts, again = tee(documents)
        if several:
            rows = workbench.extract_side_by_side(texts, lang, method, **options)
            answers = ({n: found for n, found in row.items() if is_answer(found)} for row in rows)
            sys.stdout.writelines(render_side_by_side(zip(again, answers, strict=True), layout))
        else:
            given = texts, lang, method
            whole = workbench.extract_collection(*given, **options) if collection else None
            lists = whole.documents if whole else workbench.extract_many(*given, **options)
            pairs = zip(lists, again, strict=True)
            answered = ((text, found) for found, text in pairs if is_answer(found))
            sys.stdout.writelines(render(answered, layout, whole))
            if whole and not layout.has_room_for_collection:
                sys.stderr.write(collection_lists(whole, layout))
        if failures:
            raise WorkbenchError(
                f"Texts that the method failed on, and are left out: {failures:,}."
            )


@with_flags(READ_OPTIONS)
def candidates(
    lang: Lang,
    paths: Files = None,
    kind: Annotated[
        Literal["ngrams", "pos", "all"], typer.Option(help="As a method's option `candidates`.")
    ] = "ngrams",
    *,
    home: Home = None,
    **options: Any,
) -> None:
    """Write each text's candidate phrases, for a ranker of your own.

    \b
    Example:
      workbench candidates abstracts.jsonl -l en > candidates.jsonl
    """
    workbench = bench(home)
    with _reading(workbench, paths, lang, options) as documents:
        for text in documents:
            found = workbench.candidates(text.prose.text, text.lang, kind) if text.lang else []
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
    workbench: "Workbench", paths: list[Path] | None, lang: str, options: dict[str, Any]
) -> Iterator[Iterator["Text"]]:
    """The documents, read by the options that this removes. A bad one makes the status 2."""
    if not paths and sys.stdin.isatty():
        raise WorkbenchError("Name a file, or pipe a text in: workbench extract FILE -l CODE")
    status = 0

    def report(error: WorkbenchError) -> None:
        nonlocal status
        status = 2
        LOG.error("%s", error)

    reading = {name: options.pop(name, None) for name in READ_OPTIONS}
    yield workbench.read_texts(paths or "-", lang, on_error=report, **reading)
    raise typer.Exit(status)
