"""The data that ships with the package."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]


def shipped_data(name: str) -> Path:
    """`langs` and `gold` lie inside an installed package, but beside it in a clone."""
    inside = PACKAGE / name
    return inside if inside.is_dir() else PACKAGE.parent / name
