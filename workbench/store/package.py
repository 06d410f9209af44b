"""The installed package: its data, and hashes of its code, which key stored answers."""

import time
from pathlib import Path

from xxhash import xxh3_64

from workbench.version import IMPORTED_AT

PACKAGE = Path(__file__).parents[1]


def shipped_data(name: str) -> Path:
    """`langs` and `gold` lie inside an installed package, but beside it in a clone."""
    inside = PACKAGE / name
    return inside if inside.is_dir() else PACKAGE.parent / name


def source_hash(*parts: str) -> str:
    """Of these folders and files of the package, whatever their line ends."""
    digest = xxh3_64()
    for path in _source_files(*parts):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()


def package_fingerprint() -> str:
    """Empty if a file was changed after Python had imported it, and so is not what runs."""
    is_edited = any(IMPORTED_AT < f.stat().st_mtime <= time.time() for f in _source_files("."))
    return "" if is_edited else source_hash(".")


def _source_files(*parts: str) -> list[Path]:
    places = [PACKAGE / part for part in parts]
    files = (file for at in places for file in (at.rglob("*.py") if at.is_dir() else [at]))
    return sorted(files, key=Path.as_posix)
