"""The first release, from this repository's history, as a peer."""

import io
import subprocess
import tarfile
from pathlib import Path

from benchmarks.corpus import WORK

_COMMIT = "cac9577"


def folder() -> Path:
    """To put first on Python's path. It is kept for the next run."""
    place = WORK / "first-release"
    if not (place / "workbench" / "gold").exists():
        archive = subprocess.check_output(["git", "archive", _COMMIT, "workbench", "langs", "gold"])
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(place, filter="data")
        for data in ("langs", "gold"):  # where its wheel has them
            (place / data).rename(place / "workbench" / data)
    return place
