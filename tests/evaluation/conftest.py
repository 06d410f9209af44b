import sys
from textwrap import dedent

import pytest


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a user's module into the current folder, as if Python were then started anew."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    names = set()

    def write(source, name="mine"):
        names.add(name)
        (tmp_path / f"{name}.py").write_text(dedent(source))
        sys.path_importer_cache.clear()
        for module in names:
            sys.modules.pop(module, None)

    yield write
    for name in names:
        sys.modules.pop(name, None)


@pytest.fixture
def calls(tmp_path):
    """Takes the lines that methods have added to calls.txt, in whatever process."""

    def take():
        path = tmp_path / "calls.txt"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines

    return take
