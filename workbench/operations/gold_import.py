"""Store a benchmark as a gold set."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.fields import Fields
from workbench.files import expand_folders, total_bytes
from workbench.goldset.audit import Audit
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.cells import named_separator
from workbench.goldset.splits import SPLITS
from workbench.goldset.store import GoldSummary, publish_gold, write_documents
from workbench.operations.wrong_language import LanguageCheck
from workbench.workspace import Workspace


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
