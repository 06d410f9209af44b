"""Where a package has no wheel, all that doesn't need it works, and the rest says what to do."""

import json
import platform
import subprocess
import sys

import pytest

from tests.faults.test_builds import DEMO
from workbench.errors import MissingError
from workbench.index.layout import import_xapian

WITHOUT_WHEELS = ("lightgbm", "mwparserfromhell", "sentencepiece", "Stemmer", "xapian")


def without_wheels(*arguments):
    script = f"""if True:
        import sys
        sys.modules.update(dict.fromkeys({WITHOUT_WHEELS}))
        from workbench.cli.main import run
        run(sys.argv[1:])"""
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def test_the_demo_and_the_shipped_ranker_need_none_of_them(cli):
    command = ["evaluate", "--demo", "-m", "likey,ranker:model=shipped", "-j", "1"]
    command += ["--format", "json"]
    results = json.loads(without_wheels(*command).stdout)["results"]
    usual = json.loads(cli(*command, "--fresh").out)["results"]
    assert len(results) == 22
    assert [result["metrics"] for result in results] == [result["metrics"] for result in usual]


def test_the_demo_says_once_that_xapian_is_missing():
    done = without_wheels("evaluate", "--demo", "-l", "en,fi,sv", "-j", "1")
    assert done.stderr.count("Leaving out") == 1


def test_a_build_names_the_package_before_it_starts(cli, home, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    assert "pip install sentencepiece" in cli("tokenizer", "train", DEMO, "-l", "en", status=2).err
    assert not any(home.rglob("*"))


@pytest.mark.parametrize(
    ("system", "processor", "advice"),
    [
        ("Windows", "AMD64", "wsl --install"),
        ("Darwin", "arm64", "brew install xapian"),
        ("Darwin", "x86_64", "conda-forge python-xapian"),
        ("Linux", "x86_64", "pip install xapian-bindings-binary"),
    ],
)
def test_xapian_advice_fits_the_machine(monkeypatch, system, processor, advice):
    monkeypatch.setitem(sys.modules, "xapian", None)
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: processor)
    with pytest.raises(MissingError, match=advice):
        import_xapian()
