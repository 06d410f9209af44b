import shutil
import subprocess
import sys
from importlib.resources import files

import pytest

from workbench import Workbench
from workbench.workspace import Workspace

WIKI = files("workbench.gold") / "demo" / "en.xml"


@pytest.fixture
def used(cli, home):
    """A workspace with one of each kind of leftover, and files of the user's among them."""
    cli("gold", "build", "-l", "en", "--name", "a", "--from", WIKI, "--min-links", 2)
    cli("index", "build", WIKI, "-l", "en")
    cli("evaluate", "-m", "likey,qpp", "--save", home / "runs" / "saved", "-j", 1)
    (data,) = home.glob("indexes/en/word/default/*.0")
    shutil.copytree(data, data.with_name(f"{'0' * 16}.0"))
    for name in (
        "indexes/fi/word/default/.building/shard",
        f"cache/{'a' * 16}/reply.json.gz",
        f"downloads/{'b' * 16}/dump.xml",
        "runs/mine.jsonl",
        "cache/notes/mine.txt",
    ):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("12345")
    return home


def files_in(home):
    return {path for path in home.rglob("*") if path.is_file()}


def test_nothing_goes_without_force(cli, used):
    before = files_in(used)

    lines = cli("clean").out.splitlines()

    # One run of likey, and one for each of qpp's folds.
    folds = len(list(used.glob("runs/*/*.lines"))) - 1
    assert [line.split()[:2] for line in lines[:4]] == [
        ["runs", str(1 + folds)],
        ["caches", "2"],
        ["drafts", "1"],
        ["superseded", "1"],
    ]
    assert "5 bytes" in lines[2] and "--force" in lines[-1]
    assert files_in(used) == before


def test_force_frees_the_leftovers_and_nothing_else(cli, used):
    figures = Workbench().evaluate(methods="qpp", jobs=1).results[0].metrics
    sizes = {path: path.stat().st_size for path in files_in(used)}

    freed = Workbench().clean(force=True)

    assert sum(thing["bytes"] for thing in freed) == sum(
        sizes[p] for p in sizes.keys() - files_in(used)
    )
    assert {path.name for path in used.glob("runs/*")} == {"mine.jsonl", "saved"}
    assert [path.name for path in used.glob("cache/*")] == ["notes"]
    assert not [*used.rglob("*.sqlite"), *used.rglob(".building"), *used.rglob(f"{'0' * 16}.0")]
    assert cli("clean").out == "There is nothing to free.\n"
    assert Workbench().evaluate(methods="qpp", jobs=1).results[0].metrics == figures


def test_downloads_go_only_if_named(cli, used):
    assert cli("clean", "--only", "downloads", "--force").out.endswith("Freed 5 bytes.\n")
    assert list(used.glob("downloads/*")) == []
    assert "Choose from: runs" in cli("clean", "--only", "gold", status=2).err


def test_a_running_build_and_data_in_use_are_left_alone(used):
    (old,) = used.rglob(f"{'0' * 16}.0")
    reader = (
        "import sys, pathlib; from workbench.store.integrity import hold\n"
        "held = hold(pathlib.Path(sys.argv[1])); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", reader, old], **pipes) as process,
        Workspace(used).index_slot("fi").build(force=False, resumable=True) as draft,
    ):
        process.stdout.readline()

        assert Workbench().clean("drafts,superseded", force=True) == []
        assert old.exists() and (draft.folder / "shard").exists()


@pytest.mark.parametrize("manifest", ["{", None])
def test_data_whose_manifest_is_damaged_or_gone_is_kept(used, manifest):
    path = used / "indexes/en/word/default/manifest.json"
    path.write_text(manifest) if manifest else path.unlink()

    Workbench().clean(force=True)

    assert len(list(path.parent.glob("*.0"))) == 2
