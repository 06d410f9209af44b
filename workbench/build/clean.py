"""Free what a workspace can do without. Only what the workbench itself wrote is ever removed."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice, unknown
from workbench.store.integrity import is_held
from workbench.store.slots import Slot
from workbench.workspace import SHELVES, Workspace

KINDS = ("runs", "caches", "drafts", "superseded", "downloads", "replies")
# Downloads may have taken hours and replies have cost money, so they go only if they are named.
DEFAULT_KINDS = KINDS[:-2]

_HASH = re.compile("[0-9a-f]{16}")
_DOWNLOAD = re.compile(r"[0-9a-f]{16}|first-[\w-]+")


def clean(workspace: Workspace, kinds: Iterable[str], force: bool) -> list[dict[str, Any]]:
    """What can be freed, each with its kind, path and bytes. Only `force` removes it."""
    kinds = list(kinds) or DEFAULT_KINDS
    for kind in kinds:
        if kind not in KINDS:
            raise unknown("kind of thing to free", kind, KINDS)
    found = []
    for kind, path in _removable(workspace):
        if kind in kinds and not path.is_symlink():
            size = _size(path)
            if not force or _remove(path):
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
            yield from _leftovers(Slot(folder, shelf, f"thing in {folder}", ""))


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
