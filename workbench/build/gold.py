"""Build gold sets from articles, import them from benchmarks, and list them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset.audit import Audit
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.from_files import FileGold
from workbench.goldset.model import GoldSet
from workbench.goldset.reciprocal import Selection, credit
from workbench.goldset.split_names import SPLITS
from workbench.goldset.store import (
    GoldSummary,
    open_gold,
    publish_gold,
    summarise_gold,
    write_documents,
)
from workbench.io.cells import named_separator
from workbench.io.files import expand_folders, total_bytes
from workbench.io.records import Fields
from workbench.io.streams import STANDARD_INPUT, check_files
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.wiki.sources import Source, report_skipped
from workbench.workspace import Workspace

_ALL_CORES = Workers()


def build_gold(
    workspace: Workspace,
    lang: str,
    name: str,
    paths: Sequence[Path],
    *,
    titles: Sequence[str] | None = None,
    min_links: int = 5,
    min_words: int = 0,
    calendar: bool = False,
    limit: int | None = None,
    seed: int = 0,
    notices: Sequence[str] = (),
    force: bool = False,
    workers: Workers = _ALL_CORES,
) -> GoldSet:
    """Store a gold set and load it. `notices` are what every report on it must say."""
    selection = Selection(min_links, min_words, calendar, limit, seed)
    language = workspace.language(lang)
    store_gold(workspace, language, name, list(paths), selection, titles, notices, force, workers)
    return open_gold(workspace.gold_slot(language.code, name))


def store_gold(
    workspace: Workspace,
    language: Language,
    name: str,
    paths: list[Path],
    selection: Selection,
    titles: Sequence[str] | None = None,
    notices: Sequence[str] = (),
    force: bool = False,
    workers: Workers = _ALL_CORES,
) -> GoldSummary:
    """Store a gold set of any size, holding no more than a few of its texts in memory."""
    check_files(paths)
    if not paths or any(path == STANDARD_INPUT or path.is_fifo() for path in paths):
        raise WorkbenchError(
            "A gold set is built from files, which are read twice, so a pipe will not do. "
            "Name them: --from FILE…"
        )
    doubts: list[str] = []
    with workspace.gold_slot(language.code, name).build(force) as draft:
        with TemporaryDirectory(dir=draft.folder, ignore_cleanup_errors=True) as scratch:
            source = FileGold(Source(paths, language, workers), selection, Path(scratch))
            documents = LanguageCheck(workspace, language).watch(
                source.documents(source.choose(titles)), attrgetter("text"), doubts.append
            )
            figures = write_documents(draft, documents, language.tokenizer.stemmer)
        report_skipped(source.skipped)
        provenance = {
            "wiki": ", ".join(sorted({site.name for site in source.graph.sites} - {""})),
            "files": [{"name": path.name, "bytes": path.stat().st_size} for path in paths],
            "date": datetime.now(UTC).date().isoformat(),
            "settings": asdict(selection) | {"titles": None if titles is None else len(titles)},
            "skipped_pages": len(source.skipped),
            "credit": credit(source.graph.sites),
        }
        return publish_gold(draft, figures, provenance, [*doubts, *(notices or source.warnings())])


def list_gold(workspace: Workspace, langs: Sequence[str] = ()) -> list[GoldSummary]:
    """The stored sets, of all languages unless some are named. A damaged one gets a notice."""
    codes = {workspace.language(lang).code for lang in langs}
    summaries = []
    for lang, name in workspace.stored("gold"):
        if not codes or lang in codes:
            try:
                summaries.append(summarise_gold(workspace.gold_slot(lang, name)))
            except WorkbenchError as error:
                notice(str(error))
    return summaries


@dataclass(frozen=True)
class Imported:
    gold: GoldSummary
    splits: dict[str, int]


def import_gold(
    workspace: Workspace,
    lang: str,
    name: str,
    paths: Sequence[Path],
    *,
    fields: Fields | None = None,
    separator: str | None = None,
    stemmed: bool = False,
    force: bool = False,
) -> Imported:
    if not paths:
        raise WorkbenchError("Name the files or folders that hold the documents.")
    language = workspace.language(lang)
    others = set(workspace.language_codes()) - {language.code, language.code.split("-")[0]}
    separator = None if separator is None else named_separator(separator)
    source = Benchmark(list(paths), language, others, fields or Fields(), separator, stemmed)
    audit = Audit(language.matcher())
    doubts: list[str] = []
    documents = LanguageCheck(workspace, language).watch(
        map(audit.see, source.documents()), attrgetter("text"), doubts.append
    )
    with workspace.gold_slot(language.code, name).build(force) as draft:
        figures = write_documents(draft, documents, language.tokenizer.stemmer)
        if not figures["keyphrases"]:
            raise WorkbenchError(f"No document in {paths[0]} has keyphrases. Check their column.")
        # An export brings its notices along, and must arrive unchanged.
        notices = source.notices + ([] if source.provenances else doubts + audit.notices())
        gold = publish_gold(draft, figures, _provenance(source), notices)
    for each in notices:
        notice(each)
    return Imported(gold, {name: audit.splits[name] for name in SPLITS if name in audit.splits})


def _provenance(source: Benchmark) -> dict[str, Any]:
    if len(source.provenances) == 1:
        return source.provenances[0]
    files = [
        {"name": path.absolute().name, "bytes": total_bytes(expand_folders([path]))}
        for path in source.paths
    ]
    credits = dict.fromkeys(str(each["credit"]) for each in source.provenances if "credit" in each)
    joined = {"parts": source.provenances, "credit": " ".join(credits)}
    return {"files": files} | {name: value for name, value in joined.items() if value}
