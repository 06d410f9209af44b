import json
import os
import signal
import socket
import subprocess
import sys
from functools import partial
from importlib.resources import files

import pytest
from distributed import LocalCluster

from tests import generated
from tests.scoring import without_times
from workbench.errors import WorkbenchError
from workbench.index import build
from workbench.runtime import workers as cluster
from workbench.runtime.workers import Workers

DEMO = files("workbench.gold") / "demo" / "en.xml"


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(
        host="127.0.0.1",
        n_workers=2,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as local:
        yield local.scheduler_address
        cluster._client(local.scheduler_address).close()


@pytest.fixture
def articles(tmp_path):
    records = [{"title": f"Page {n}", "text": text} for n, text in enumerate(generated.texts(200))]
    (tmp_path / "articles.jsonl").write_text("\n".join(map(json.dumps, records)))
    return tmp_path / "articles.jsonl"


def test_processes_and_a_cluster_give_what_one_job_gives(
    cli, tmp_path, articles, scheduler, monkeypatch
):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 30_000)

    def everything(name, *workers):
        common = ("-l", "en", "--home", tmp_path / name, *workers)
        cli("reference", "build", articles, *common)
        cli("index", "build", articles, DEMO, *common)
        cli("gold", "build", "--name", "demo", "--from", DEMO, "--min-links", 2, *common)
        cli("train", *common)
        return (
            without_times(cli("evaluate", "--format", "json", *common).out),
            cli("extract", articles, "-m", "likey", "--format", "jsonl", *common).out,
        )

    alone = everything("alone", "--jobs", 1)
    assert len(alone[1].splitlines()) == 200
    assert everything("two", "--jobs", 2) == alone
    assert everything("cluster", "--scheduler", scheduler) == alone


def test_a_build_survives_a_worker_killed_in_mid_run(
    cli, tmp_path, articles, scheduler, monkeypatch
):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 10_000)
    cli("index", "build", articles, "-l", "en", "--name", "calm", "--jobs", 1)
    monkeypatch.setattr(build, "_build_shard", partial(die_once, tmp_path / "died"))
    cli("index", "build", articles, "-l", "en", "--name", "rough", "--scheduler", scheduler)
    assert (tmp_path / "died").exists()
    calm, rough = (
        {path.name: path.read_bytes() for path in tmp_path.glob(f"**/{name}/*/*.bin")}
        for name in ("calm", "rough")
    )
    assert "stream.bin" in calm
    assert rough == calm


def die_once(marker, shelf, tokenizer, numbered):
    result = build._build_shard(shelf, tokenizer, numbered)  # a worker has the real one
    if numbered[0] == 5 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return result


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_WAIT", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        workers = Workers(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(WorkbenchError, match="No Dask scheduler"):
            list(workers.map(abs, [1, 2]))


def test_a_dead_process_is_an_error():
    with pytest.raises(WorkbenchError, match="worker process died"):
        list(Workers(2).map(os._exit, [1, 1]))


def test_results_are_the_same_where_processes_start_by_spawn():
    script = """
import multiprocessing, workbench
multiprocessing.set_start_method("spawn")
bench, texts = workbench.Workbench(), [f"Oak{n} trees grow. Oak{n} trees fall." for n in range(400)]
many = list(bench.extract_many(texts, "en", jobs=2))
assert many[-1] and many == list(bench.extract_many(texts, "en", jobs=1))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_workers_end_when_their_parent_is_killed():
    script = """
import os, time
from workbench.runtime.workers import Workers
for _ in Workers(2).map(time.sleep, [0, 600, 600]):
    os.kill(os.getpid(), 9)
"""
    # The workers hold the pipe too, so it ends only when they have.
    ended = subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, timeout=120)
    assert ended.returncode == -signal.SIGKILL
