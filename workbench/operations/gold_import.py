"""Store a benchmark as a gold set."""

from pathlib import Path

from workbench.files import expand_folders, read_json_lines
from workbench.goldset.records import gold_document
from workbench.goldset.store import GoldSummary, publish_gold, write_documents
from workbench.workspace import Workspace


def import_gold(
    workspace: Workspace, lang: str, name: str, paths: list[Path], *, force: bool = False
) -> GoldSummary:
    language = workspace.language(lang)
    files = expand_folders(paths)
    documents = (
        gold_document({"split": path.name.split(".")[0]} | record, place, language.code)
        for path in files
        for place, record in read_json_lines(path, language.code_page)
    )
    with workspace.gold_slot(language.code, name).build(force) as draft:
        figures = write_documents(draft, documents, language.tokenizer.stemmer)
        sizes = [{"name": path.name, "bytes": path.stat().st_size} for path in files]
        return publish_gold(draft, figures, {"files": sizes})
