"""What a workspace holds: what is ready in each language, and what can be freed.

Only what the workbench itself wrote is ever removed.
"""

import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from workbench.build.options import CleanOptions
from workbench.errors import MissingError, WorkbenchError, notice, unknown
from workbench.goldset.store import GoldSummary, summarise_gold
from workbench.index.layout import FORMAT as INDEX_FORMAT
from workbench.language import Language
from workbench.options import DEFAULT
from workbench.reference.counts import STARTER
from workbench.runs.models import FORMAT as MODEL_FORMAT
from workbench.store.integrity import is_held
from workbench.store.slots import Slot
from workbench.text.tokenizer import WORD
from workbench.workspace import SHELVES, Workspace, kept_slot

# A stored thing's name and sizes.
StoredItem: TypeAlias = dict[str, str | int]

KINDS = ("runs", "caches", "drafts", "superseded", "downloads", "replies")
# Downloads may have taken hours and replies have cost money, so they go only if they are named.
DEFAULT_KINDS = KINDS[:-2]
_HASH = re.compile("[0-9a-f]{16}")
_DOWNLOAD = re.compile(r"[0-9a-f]{16}|first-[\w-]+")


@dataclass
class Readiness:
    lang: str
    name: str = ""
    tokenizers: list[str] = field(default_factory=list)
    references: list[StoredItem] = field(default_factory=list)
    indexes: list[StoredItem] = field(default_factory=list)
    gold: list[StoredItem] = field(default_factory=list)
    models: list[StoredItem] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    next: str = ""


def readiness(workspace: Workspace, code: str) -> Readiness:
    """What the language has. A damaged thing is one of the `problems`, and hides no other."""
    try:
        language = workspace.language(code)
    except WorkbenchError as error:
        return Readiness(code, problems=[str(error)])
    ready = Readiness(language.code, language.name)
    code, references = language.code, {}

    @contextmanager
    def checking() -> Iterator[None]:
        try:
            with suppress(MissingError):
                yield
        except WorkbenchError as error:
            ready.problems.append(str(error))

    for name in workspace.tokenizer_names(language):
        with checking():
            if workspace.tokenizer_slot(code, name).exists():
                workspace.tokenizer(language, name)
            ready.tokenizers.append(name)
    for tokenizer, name in dict.fromkeys([(WORD, DEFAULT), *workspace.stored("references", code)]):
        with checking():
            found = workspace.reference(language, tokenizer, name)
            item: StoredItem = {"name": found.name, "tokenizer": tokenizer, "words": found.words}
            caveat = {"caveat": found.caveat} if found.caveat else {}
            references[tokenizer, found.name] = item | caveat  # a stand-in is found twice
    ready.references += references.values()
    for tokenizer, name in workspace.stored("indexes", code):
        with checking(), (slot := workspace.index_slot(code, tokenizer, name)).reading():
            details = slot.open(INDEX_FORMAT).details
            sizes = {key: int(details[key]) for key in ("articles", "words")}
            ready.indexes.append({"name": name, "tokenizer": tokenizer, **sizes})
    for (name,) in workspace.stored("gold", code):
        with checking():
            summary = summarise_gold(workspace.gold_slot(code, name))
            ready.gold.append({"name": name, "documents": summary.documents})
    for tokenizer, method, name in workspace.stored("models", code):
        with checking():
            workspace.model_slot(code, method, tokenizer, name).open(MODEL_FORMAT)
            ready.models.append({"name": name, "tokenizer": tokenizer, "method": method})
    ready.next = _next_command(workspace, language, ready)
    return ready


def _next_command(workspace: Workspace, language: Language, ready: Readiness) -> str:
    code = language.code
    if ready.gold and ready.references:
        return f"workbench evaluate -l {code} --gold {ready.gold[0]['name']}"
    has_own = any(reference["name"] != STARTER for reference in ready.references)
    if not ready.indexes and language.wikipedia.dump_url and (has_own or language.europarl.url):
        return f"workbench setup -l {code}"
    if not ready.references:
        return workspace.reference_slot(code).command
    return workspace.gold_slot(code, "wiki").command


def clean(workspace: Workspace, options: CleanOptions) -> list[dict[str, Any]]:
    """What can be freed, each with its kind, path and bytes. Only `force` removes it."""
    kinds = options.only or DEFAULT_KINDS
    for kind in kinds:
        if kind not in KINDS:
            raise unknown("kind of thing to free", kind, KINDS)
    found = []
    for kind, path in _removable(workspace):
        if kind in kinds and not path.is_symlink():
            size = _size(path)
            if not options.force or _remove(path):
                found.append({"kind": kind, "path": str(path), "bytes": size})
    return found


def _removable(workspace: Workspace) -> Iterator[tuple[str, Path]]:
    """Each removable path with its kind. A slot stays locked while its leftovers are yielded."""
    for kind, folder, name in (
        ("runs", workspace.runs, _HASH),
        ("caches", workspace.wiki_cache, _HASH),
        ("downloads", workspace.downloads, _DOWNLOAD),
        ("replies", workspace.replies, _HASH),
    ):
        yield from ((kind, p) for p in sorted(folder.glob("*/")) if name.fullmatch(p.name))
    for shelf, depth in SHELVES.items():
        for folder in sorted((workspace.home / shelf).glob("*/" * depth)):
            yield from _leftovers(slot := Slot(folder, shelf, f"thing in {folder}", ""))
            data = slot.current_data() if kept_slot(slot) == slot else None
            if data and not (is_held(data) or workspace.is_needed_by_a_model(slot)):
                yield "superseded", folder


def _leftovers(slot: Slot) -> Iterator[tuple[str, Path]]:
    if current := slot.current_data():
        yield from (("caches", path) for path in sorted(current.glob("cache-*.sqlite*")))
    if slot.drafts() or slot.superseded():
        with suppress(WorkbenchError), slot.locked():  # else a build is under way
            drafts, superseded = slot.drafts(), slot.superseded()
            yield from (("drafts", path) for path in drafts)
            yield from (("superseded", path) for path in superseded if not is_held(path))


def _size(path: Path) -> int:
    total = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(OSError):  # another command has removed it
            total += file.lstat().st_size if file.is_file() else 0
    return total


def _remove(path: Path) -> bool:
    remove: Callable[[Path], None] = shutil.rmtree if path.is_dir() else Path.unlink
    try:
        remove(path)
    except OSError as error:
        notice(f"Cannot remove {path}: {error.strerror}.")
    return not path.exists()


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
