"""The commands on users' own texts, and the list of methods."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from os import sep
from os.path import commonpath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from workbench.cli.options import ESTIMATE, Bench, Lang, lang_flag, with_flags
from workbench.errors import LOG, WorkbenchError
from workbench.extraction.options import READ_OPTIONS, ExtractOptions
from workbench.options import DEFAULT, Options, ResourceNames, option
from workbench.render import listings
from workbench.render.safety import printable_json
from workbench.runtime.workers import Workers

if TYPE_CHECKING:
    from workbench.io.documents import Text

_MOST_PROBLEMS = 1000  # that a page names
_FILES = "Read text, PDF, Word, mail, web pages, tables, records or folders, else standard input."
_Files = Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", help=_FILES)]
_AnyLang = Annotated[
    str, lang_flag("The language's code. With auto, or several codes, each text's own is detected.")
]
_KIND = "Give ngrams between stop words, noun phrases (pos), or all n-grams."
_Kind = Annotated[Literal["ngrams", "pos", "all"], typer.Option(metavar="KIND", help=_KIND)]


@dataclass(frozen=True)
class JobOptions(Options):
    """The flags of `extract` that choose among the API's jobs, and how its result is written."""

    methods: Any = option(
        (), "Use this method, with options after colons, or MODULE:FUNCTION. Several, with commas, "
        "are shown side by side. Default: the method of --model, or ranker.",
        "METHOD", flags=("--method", "-m"), repeats=True,
    )  # fmt: skip
    format: str = option("table", "Write the phrases as table, jsonl, csv or html.", "FORMAT")
    highlight: bool = option(False, "Mark the phrases in the text.")
    with_text: bool = option(False, "Add to jsonl the text that the spans point into.")
    collection: bool = option(False, "Give each concept one tag, and demote what most texts have.")
    dry_run: bool = ESTIMATE


@with_flags(JobOptions.declared(), ExtractOptions.declared(), READ_OPTIONS, Workers.declared())
def extract(workbench: Bench, lang: _AnyLang, paths: _Files = None, **options: Any) -> None:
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
    from workbench.methods.registry import choose_methods, names_several, split_specification
    from workbench.render.keyphrases import Layout, collection_lists, render
    from workbench.runs.models import model_labels, trained_as
    from workbench.workspace import Workspace

    job, workspace = JobOptions.taken_from(options), Workspace(workbench.home)
    model, is_auto = options.get("model", ""), lang.strip().lower() == "auto" or "," in lang
    method = ",".join(job.methods) or trained_as(workspace, model)
    model = model or split_specification(method)[1].get("model")  # it may bring its language
    several, failures = names_several(method), 0
    columns = is_auto, "base_forms" in options, several, "ranker+tags" in method.lower()
    chosen = choose_methods(method if several else {"": method})
    asked = options.get("model", DEFAULT), ResourceNames.among(options), lang.strip().lower()
    models = dict(model_labels(workspace, chosen, *asked))
    layout = Layout(job.format, job.highlight, *columns, with_text=job.with_text, models=models)
    if several and job.collection:
        raise WorkbenchError("--collection takes one method.")

    def answers(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Without the failures, since an empty list would pass for the method's answer."""
        nonlocal failures
        for row in rows:
            kept = {name: found for name, found in row.items() if not isinstance(found, Unanswered)}
            failures += len(row) - len(kept)
            yield kept

    with _reading(workbench, paths, lang, options, model=model) as (documents, problems):
        if job.dry_run:
            named = list(chosen.values())
            asking = [one for one in named if one.execution.on_server] or named[:1]
            copies = zip(asking, tee(documents, len(asking)), strict=True)
            estimates = [workbench.estimate_extraction(t, lang, m, **options) for m, t in copies]
            as_json = "\n".join(map(printable_json, estimates))
            print(as_json if job.format == "jsonl" else listings.estimate_summary(estimates))
            return
        if layout.shows_text:
            documents = (document.without_markup() for document in documents)
        texts, again = tee(documents)
        given = texts, lang, method
        whole = workbench.extract_collection(*given, **options) if job.collection else None
        if several:
            rows = answers(workbench.extract_side_by_side(*given, **options))
        else:
            lists = whole.documents if whole else workbench.extract_many(*given, **options)
            rows = answers({"": found} for found in lists)
        answered = ((text, row) for row, text in zip(rows, again, strict=True) if row)
        if job.format == "html":  # which is sent to others
            local = _without_folders_above(paths)
            answered = ((replace(text, id=local(text.id)), row) for text, row in answered)
        sys.stdout.writelines(render(answered, layout, whole, problems))
        if whole and not layout.has_room_for_collection:
            sys.stderr.write(collection_lists(whole, layout))
        if failures:
            raise WorkbenchError(
                f"Texts that the method failed on, and are left out: {failures:,}."
            )


@with_flags(READ_OPTIONS)
def candidates(
    workbench: Bench, lang: Lang, paths: _Files = None, kind: _Kind = "ngrams", **options: Any
) -> None:
    """Write each text's candidate phrases, for a ranker of your own.

    \b
    Example:
      workbench candidates abstracts.jsonl -l en > candidates.jsonl
    """
    with _reading(workbench, paths, lang, options) as (documents, _):
        for text in documents:
            found = workbench.candidates(text.prose.text, text.lang, kind) if text.lang else []
            print(printable_json({"id": text.id, "candidates": found}))


@with_flags()
def methods(workbench: Bench) -> None:
    """Show the methods, with their needs and options.

    \b
    Example, with an option:
      workbench extract article.txt -l fi -m likey:xi=50
    """
    for method in workbench.describe_methods():
        print(listings.method_entry(method))


@contextmanager
def _reading(
    workbench: Bench, paths: list[Path] | None, lang: str, options: dict[str, Any], **more: Any
) -> Iterator[tuple[Iterator["Text"], list[str]]]:
    """The documents, and a growing list of the bad ones, which make the status 2.

    It removes the options that it reads by.
    """
    if not paths and sys.stdin.isatty():
        raise WorkbenchError("Name a file, or pipe a text in: workbench extract FILE -l CODE")
    problems: list[str] = []
    local = _without_folders_above(paths)

    def report(error: WorkbenchError) -> None:
        if len(problems) < _MOST_PROBLEMS:
            problems.append(local(str(error)))
        LOG.error("%s", error)

    reading = {name: options.pop(name, None) for name in READ_OPTIONS}
    yield workbench.read_texts(paths or "-", lang, on_error=report, **reading, **more), problems
    raise typer.Exit(2 if problems else 0)


def _without_folders_above(paths: list[Path] | None) -> Callable[[str], str]:
    """A function that takes the folders above the given paths out of a text."""
    folders = [str(path.parent.expanduser()) for path in paths or () if path.parent.name]
    with suppress(ValueError):  # no folders, or none in common
        if (above := Path(commonpath(folders))).name:
            return partial(re.compile(rf"(?<![^\s']){re.escape(f'{above}{sep}')}").sub, "")
    return str
