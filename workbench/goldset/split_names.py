"""Train, dev and test, under the names that benchmarks give them."""

import re
from pathlib import Path

from workbench.errors import WorkbenchError

_NAMES = {
    "train": ("train", "training"),
    "dev": ("dev", "devel", "development", "val", "valid", "validate", "validation", "trial"),
    "test": ("test", "testing"),
}
SPLITS = (*_NAMES, "")
_SPLITS = {name: split for split, names in _NAMES.items() for name in names}


def named_split(name: str, place: str) -> str:
    key = name.strip().lower()
    if key and key not in _SPLITS:
        raise WorkbenchError(f"{place} has the split {name[:30]!r}. Write train, dev or test.")
    return _SPLITS.get(key, "")


def split_of_file(path: Path) -> str:
    """The split that the file's name gives, as in kp20k_testing.json, else its folder's."""
    found = {_SPLITS[word] for word in re.findall("[a-z]+", path.name.lower()) if word in _SPLITS}
    return found.pop() if len(found) == 1 else split_of_folder(path.parent)


def split_of_folder(folder: Path) -> str:
    return _SPLITS.get(folder.absolute().name.lower(), "")
