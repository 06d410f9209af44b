import errno
import json
import os
from hashlib import sha256

import pytest

from tests import generated
from workbench import Workbench
from workbench.build.resources import store_index
from workbench.errors import WorkbenchError
from workbench.index import build
from workbench.runtime.workers import Workers
from workbench.wiki.page import Article
from workbench.workspace import Workspace

ARTICLES = [Article(f"Page {n}", text) for n, text in enumerate(generated.texts(10))]
BUILD_SHARD = build._build_shard
FULL_DISK = OSError(errno.ENOSPC, "No space left on device")


@pytest.fixture
def store(home, monkeypatch):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 1)  # an article a shard
    workspace = Workspace(home)
    return lambda name, jobs=1: store_index(
        workspace, workspace.language("en"), ARTICLES, "", name=name, workers=Workers(jobs)
    )


@pytest.fixture
def written(monkeypatch):
    """Gets an entry for each shard that is begun."""
    calls, write = [], build._write_database
    monkeypatch.setattr(build, "_write_database", lambda *given: calls.append(write(*given)))
    return calls


def assert_same(index, other):
    assert index.columns["stream"].tolist() == other.columns["stream"].tolist()
    assert index.searcher().matches(["balax"], 10) == other.searcher().matches(["balax"], 10) != []


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), FULL_DISK, MemoryError()])
def test_a_failed_build_reuses_its_finished_shards(store, written, monkeypatch, fault):
    write = build._write_database

    def write_or_fail(*arguments):
        write(*arguments)
        if len(written) == 7:
            raise fault

    monkeypatch.setattr(build, "_write_database", write_or_fail)
    with pytest.raises((type(fault), WorkbenchError)):
        store("resumed")
    resumed = store("resumed")
    # Six were finished, one was lost, and four were left.
    assert len(written) == 6 + 1 + 4
    assert_same(resumed, store("whole"))


def test_a_disk_that_fills_during_the_merge_costs_no_shard(store, written, home, monkeypatch):
    def fail(*arguments):
        raise FULL_DISK

    with monkeypatch.context() as patch, pytest.raises(WorkbenchError, match="Free some space"):
        patch.setattr(build, "_merge_databases", fail)
        store("resumed")
    draft = home / "indexes/en/word/resumed/.building"
    assert [path.name for path in draft.iterdir()] == ["shards"]
    resumed = store("resumed")
    assert len(written) == 10 and not draft.exists()
    assert_same(resumed, store("whole"))


def build_or_die(folder, tokenizer, task):
    if task[0] == 9:
        os._exit(1)
    return BUILD_SHARD(folder, tokenizer, task)


def test_a_dead_worker_costs_only_the_shards_in_progress(store, written, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(WorkbenchError, match="worker"):
        patch.setattr(build, "_build_shard", build_or_die)
        store("resumed", jobs=2)
    written.clear()
    resumed = store("resumed")
    # The dead worker's own, and at most the other worker's.
    assert len(written) in (1, 2)
    assert_same(resumed, store("whole"))


def test_the_texts_come_back_as_written_from_all_shards(store):
    assert store("whole").texts([9, 0, 4]) == [ARTICLES[n].text for n in (9, 0, 4)]


def test_a_shard_that_the_first_release_left_is_built_again(store, written, home, monkeypatch):
    def fail(*arguments):
        raise FULL_DISK

    with monkeypatch.context() as patch, pytest.raises(WorkbenchError):
        patch.setattr(build, "_merge_databases", fail)
        store("resumed")
    for path in home.glob("indexes/en/word/resumed/.building/shards/3-*/text*.bin"):
        path.unlink()

    assert store("resumed").texts(range(10)) == [article.text for article in ARTICLES]
    assert len(written) == 10 + 1


def test_an_index_records_its_files_checksums_outside_its_hash(tmp_path, home):
    records = "\n".join(json.dumps({"title": a.title, "text": a.text}) for a in ARTICLES)
    indexes = []
    for name, content in ("one", records), ("two", records + "\n\n"):
        (tmp_path / name).write_bytes(content.encode())
        Workbench().build_index(tmp_path / name, "en", name=name, jobs=1)
        indexes.append(Workspace(home).index_slot("en", name=name).open(1))
        (file,) = indexes[-1].details["files"]
        assert (file["name"], file["sha256"]) == (name, sha256(content.encode()).hexdigest())
    assert indexes[0].hash == indexes[1].hash
