import json
import os
import resource
import shutil
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import pytest

from tests import generated
from tests.faults.child import Cap, Child, SignalAt
from workbench.store.slots import MANIFEST, Slot

DEMO = files("workbench.gold") / "demo" / "en.xml"
GOLD = "gold build --name wiki --from {demo} --min-links 2 -j 1"
# What builds the old thing; what must be added to build another; where it lies; what reads it.
BUILDS = {
    "gold build": (GOLD, "--limit 3", "gold/en/wiki", "gold export wiki"),
    "gold import": ("gold import {in}/a.jsonl --name a", "--stemmed", "gold/en/a", "gold export a"),
    "reference build": (
        "reference build -j 1 {in}/a.jsonl",
        "{demo}",
        "references/en/word/default",
        "extract {in}/a.jsonl -m likey",
    ),
    "index build": (
        "index build -j 1 {in}/a.jsonl",
        "{demo}",
        "indexes/en/word/default",
        "evaluate -m qpp -j 1",
    ),
    "tokenizer train": (
        "tokenizer train {in}/a.jsonl -j 1 --vocab-size 100",
        "{demo}",
        "tokenizers/en/sentencepiece",
        "reference build {demo} --tokenizer sentencepiece",
    ),
    "train": (
        "train -m indoc -j 1",
        "--limit 3",
        "models/en/word/indoc/default",
        "extract {in}/a.jsonl -m indoc",
    ),
    "evaluate": ("evaluate -m likey -j 1 --save {home}/saved", "--limit 3", "saved", None),
}


@dataclass
class Build:
    name: str
    folder: Path
    again: list
    use: list

    def hash(self):
        """Opening checks every file against the manifest."""
        kind = json.loads((self.folder / MANIFEST).read_bytes())["kind"]
        return Slot(self.folder, kind, kind, "").open(99).hash

    def entries(self):
        paths = (path for path in self.folder.iterdir() if path.name != "experiment.toml")
        return sorted(path.name.partition(".")[0] for path in paths)


@pytest.fixture(params=BUILDS)
def build(request, cli, home, tmp_path):
    """A workspace that holds the old thing."""

    def words(command):
        places = {"demo": DEMO, "in": tmp_path, "home": home}
        return [word.format_map(places) for word in f"{command} -l en".split()]

    records = (
        {"title": f"A{number}", "text": text, "keyphrases": text.split()[:2]}
        for number, text in enumerate(generated.texts(12))
    )
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    first, change, folder, use = BUILDS[request.param]
    if request.param in ("index build", "train", "evaluate"):
        cli(*words(GOLD))
    if request.param == "train":
        cli(*words("index build -j 1 {demo}"))
    cli(*words(first))
    using = words(use) if use else ["score", home / folder]
    return Build(request.param, home / folder, words(f"{first} {change} --force"), using)


def test_a_kill_leaves_the_old_thing_or_the_new_and_a_rerun_succeeds(build, cli, home, tmp_path):
    old, before = build.hash(), shutil.copytree(home, tmp_path / "before")
    steps = Child(tmp_path, *build.again, fault=SignalAt(0)).wait().steps
    new, seen = build.hash(), set()
    stride = 1 if os.environ.get("WORKBENCH_TEST_EVERY_STEP") else steps // 4
    for step in range(steps, 0, -stride):
        shutil.rmtree(home)
        shutil.copytree(before, home)
        assert Child(tmp_path, *build.again, fault=SignalAt(step)).wait().status == -signal.SIGKILL
        seen.add(build.hash())
        cli(*build.again)
        assert build.entries() == [new, "manifest"]
    assert seen == {old, new} and old != new


def test_a_full_disk_is_named_and_costs_nothing(build, tmp_path):
    old = build.hash()
    child = Child(tmp_path, *build.again, fault=Cap(resource.RLIMIT_FSIZE, 600)).wait()
    assert child.status == 2 and "Traceback" not in child.err
    assert "space" in child.err
    assert build.entries() == [old, "manifest"] and build.hash() == old


def test_a_destination_that_cannot_be_written_is_refused_before_the_work(build, tmp_path):
    shutil.rmtree(build.folder)
    build.folder.write_text("A file where the folder belongs, which stops root too.")
    child = Child(tmp_path, *build.again, fault=SignalAt(0)).wait()
    assert child.status == 2 and str(build.folder) in child.err and "Traceback" not in child.err
    assert child.steps <= 4  # the probes, and no draft, run or cache


def test_ctrl_c_ends_quietly(build, tmp_path):
    old = build.hash()
    child = Child(tmp_path, *build.again, fault=SignalAt(4, signal.SIGINT)).wait()
    assert (child.status, child.err.strip(), build.hash()) == (130, "", old)


def test_nothing_is_replaced_without_force(build, cli):
    old = build.hash()
    assert "--force" in cli(*(w for w in build.again if w != "--force"), status=2).err
    assert build.hash() == old


def test_damage_is_named_with_the_command_that_mends_it(build, cli):
    def refused(path, content, cause):
        whole = path.read_bytes()
        path.write_bytes(content)
        message = cli(*build.use, status=2).err
        path.write_bytes(whole)
        assert cause in message and f"workbench {build.name}" in message and "--force" in message

    manifest = build.folder / MANIFEST
    about = json.loads(manifest.read_bytes())
    largest = build.folder / about["data"] / max(about["files"], key=about["files"].get)
    refused(largest, largest.read_bytes()[:-1], "has the wrong size")
    refused(largest, largest.read_bytes()[::-1], "has been changed")
    refused(manifest, manifest.read_bytes()[:50], "is not a manifest")
    for change, cause in [
        ({"format": 99}, "stored by a newer workbench"),
        ({"kind": "recipe"}, "of the kind 'recipe'"),
        ({"data": "../.."}, "is not a manifest"),
    ]:
        refused(manifest, json.dumps(about | change).encode(), cause)
    largest.unlink()
    cli(*build.again)
    cli(*build.use)


@pytest.mark.parametrize("build", ["index build"], indirect=True)
def test_during_a_build_a_second_is_refused_and_readers_get_the_old_thing(build, cli, tmp_path):
    old = build.hash()
    first = Child(tmp_path, *build.again, fault=SignalAt(12, signal.SIGSTOP))
    try:
        while not any(build.folder.glob(".building/*/*")) and first.process.is_alive():
            time.sleep(0.05)
        assert "Another command is building" in cli(*build.again, status=2).err
        cli(*build.use)
        assert build.hash() == old
    finally:
        while first.process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(first.process.pid, signal.SIGCONT)
            first.process.join(0.1)
    assert first.wait().status == 0 and build.hash() != old


@pytest.mark.parametrize("build", ["gold import"], indirect=True)
def test_racing_builds_leave_one_whole_thing(build, tmp_path):
    children = [Child(tmp_path, *build.again) for _ in range(5)]
    while any(child.process.is_alive() for child in children):
        build.hash()
        time.sleep(0.005)
    for child in map(Child.wait, children):
        assert child.status == 0 or "Another command is building" in child.err
    assert 0 in [child.status for child in children]


@pytest.mark.parametrize("build", ["gold import"], indirect=True)
def test_a_reader_keeps_its_files_through_a_rebuild(build, tmp_path):
    opened = Slot(build.folder, "gold", "gold set", "").open(2)
    assert Child(tmp_path, *build.again).wait().status == 0
    assert build.hash() != opened.hash and (opened.data / "documents.jsonl").is_file()


@pytest.mark.parametrize("name", ["../a", "/tmp/a", "a/b", "..", "a\\b", "", "a\n"])
def test_a_name_leads_nowhere_else(cli, tmp_path, name):
    message = cli("index", "build", DEMO, "-l", "en", "--name", name, status=2).err
    assert "cannot be a name" in message and not any(tmp_path.iterdir())
