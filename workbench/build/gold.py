"""Build gold sets from articles, import them, export them and list them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.errors import WorkbenchError, announce, notice, some_of, unknown
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.splits import fold_number, in_split, scored_sample
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset.audit import Audit
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.entries import NESTED
from workbench.goldset.from_files import FileGold
from workbench.goldset.model import ALL
from workbench.goldset.reciprocal import Selection, credit
from workbench.goldset.split_names import SPLITS
from workbench.goldset.store import (
    GoldSummary,
    export_gold,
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
from workbench.wiki.sources import Source
from workbench.workspace import Workspace


def store_gold(
    workspace: Workspace,
    language: Language,
    name: str,
    paths: list[Path],
    selection: Selection,
    titles: Sequence[str] | None = None,
    notices: Sequence[str] = (),
    force: bool = False,
    workers: Workers = Workers(),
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
            files = Source(paths, selection.applied_to(language), workers)
            source = FileGold(files, selection, Path(scratch))
            documents = LanguageCheck(workspace, language).watch(
                source.documents(source.choose(titles)), attrgetter("text"), doubts.append
            )
            figures = write_documents(draft, documents, language.matcher())
            source.graph.close()
        source.losses.report(language)
        provenance = {
            "wiki": ", ".join(sorted({site.name for site in source.graph.sites} - {""})),
            "files": [{"name": path.name, "bytes": path.stat().st_size} for path in paths],
            "date": datetime.now(UTC).date().isoformat(),
            "settings": asdict(selection) | {"titles": None if titles is None else len(titles)},
            "skipped_pages": len(source.losses.skipped),
            "credit": credit(source.graph.sites),
        }
        return publish_gold(draft, figures, provenance, [*doubts, *(notices or source.warnings())])


def tell_stored(gold: GoldSummary, splits: Mapping[str, int] | None = None) -> dict[str, Any]:
    """Announce the set, give its notices, and return its facts."""
    sizes = ", ".join(f"{count:,} {name or 'other'}" for name, count in (splits or {}).items())
    in_splits = f" ({sizes})" if splits and any(splits) else ""
    announce(
        f"Stored the gold set '{gold.name}' for {gold.lang}. Documents: {gold.documents:,}"
        f"{in_splits}; keyphrases: {gold.keyphrases:,}, {gold.gold_present:.0%} in the "
        f"text{'' if gold.split == ALL else f' ({gold.split} split)'}."
    )
    for each in gold.notices:
        notice(each)
    return asdict(gold)


def export_records(
    workspace: Workspace, language: Language, name: str, experiment: Experiment, folds: bool
) -> Iterator[dict[str, Any]]:
    """In the stored order. With a limit, just the documents that the experiment would score."""
    wanted = None
    if experiment.limit:
        sample = scored_sample(language, workspace.gold(language.code, name), experiment)
        wanted = {document.id for document in sample.documents}
    elif experiment.split:
        documents = in_split(workspace.gold(language.code, name), experiment.split)
        wanted = {document.id for document in documents}
    every = in_split(workspace.gold(language.code, name), ALL) if folds else ()
    numbers = {document.id: fold_number(document, experiment.seed) for document in every}
    return (
        record | {"fold": numbers[document.id]} if folds else record
        for document, record in export_gold(workspace.gold_slot(language.code, name))
        if wanted is None or document.id in wanted
    )


def list_gold(workspace: Workspace, codes: Sequence[str] = ()) -> list[GoldSummary]:
    """The stored sets, of all languages unless some are named. A damaged one gets a notice."""
    summaries = []
    for lang, name in workspace.stored("gold"):
        if not codes or lang in codes:
            matcher = None
            with suppress(WorkbenchError):  # a set outlives its language
                matcher = workspace.language(lang).matcher()
            try:
                summaries.append(summarise_gold(workspace.gold_slot(lang, name), matcher))
            except WorkbenchError as error:
                notice(str(error))
    return summaries


def import_gold(
    workspace: Workspace,
    language: Language,
    name: str,
    paths: list[Path],
    records: object,
    fields: Fields,
    separator: str | None,
    nested: str | None,
    stemmed: bool,
    force: bool,
) -> dict[str, Any]:
    """From `paths` or, if there are none, from `records` in memory."""
    others = set(workspace.language_codes()) - {language.code, language.code.split("-")[0]}
    separator = None if separator is None else named_separator(separator)
    if nested not in (None, *NESTED):
        raise unknown("value of --nested", str(nested), NESTED)
    source = Benchmark(paths, language, others, fields, separator, stemmed, records, nested)
    return store_benchmark(workspace, name, source, force)


def store_benchmark(
    workspace: Workspace,
    name: str,
    source: Benchmark,
    force: bool,
    provenance: dict[str, Any] | None = None,
) -> dict[str, Any]:
    language = source.language
    audit = Audit(language.matcher())
    doubts: list[str] = []
    documents = LanguageCheck(workspace, language).watch(
        map(audit.see, source.documents()), attrgetter("text"), doubts.append
    )
    with workspace.gold_slot(language.code, name).build(force) as draft:
        figures = write_documents(draft, documents, language.matcher())
        if not figures["figures"]["keyphrases"]:
            raise WorkbenchError(
                f"No document in {source.name} has keyphrases. Check their column."
            )
        # An export brings its notices along, and must arrive unchanged.
        notices = source.notices + ([] if source.provenances else doubts + audit.notices())
        gold = publish_gold(draft, figures, provenance or _provenance(source), notices)
    facts = tell_stored(gold, {name: audit.splits[name] for name in SPLITS if name in audit.splits})
    if empty := audit.without_keyphrases:
        notice(
            f"{len(empty):,} of {audit.splits.total():,} documents have no keyphrases "
            f"({some_of(empty)}). They are stored, but not scored."
        )
    return facts | {"without_keyphrases": len(empty)}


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
