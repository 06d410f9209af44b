"""Whole commands: start-up, streaming and scaling over workers."""

import json
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from hashlib import file_digest
from itertools import islice
from pathlib import Path
from urllib.request import urlopen

from benchmarks.corpus import generated_articles, real_articles
from benchmarks.harness import Cost, measure_command, median_turn, scratch

_STARTS = 21
_PAGE_WORDS = 500
_RECORD_WORDS = 30
BIN = Path(sys.executable).parent


def workbench(*arguments: object, units: int = 1) -> tuple[Cost, bytes]:
    """In an empty workspace, unless a later --home names another. Also gives the output."""
    output = scratch() / "output"
    command = [BIN / "workbench", "--home", scratch(), *arguments]
    cost = measure_command(command, output, units)
    with output.open("rb") as file:
        return cost, file_digest(file, "sha256").digest()


def one_page(pages: int) -> list[Cost]:
    """Ours and YAKE's."""
    words = " ".join(article.text for article in islice(real_articles(), 100, 120)).split(" ")
    page = scratch() / "page.txt"
    page.write_text(" ".join(words[: pages * _PAGE_WORDS]), encoding="utf-8")
    # Both start from bytecode, however they were installed. An untimed start writes it.
    compiled = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={scratch()}"]
    programs = (
        [BIN / "workbench", "--home", scratch(), "extract", page],
        [BIN / "yake", "-i", page],
    )
    ours, peer = (
        partial(measure_command, [*compiled, *program, "-l", "en"], scratch() / "output")
        for program in programs
    )
    ours(), peer()
    return median_turn(ours, peer, _STARTS)


def write_records(texts: Iterable[str]) -> Path:
    path = scratch() / "records.jsonl"
    with path.open("w") as file:
        for number, text in enumerate(texts):
            print(json.dumps({"id": number, "title": f"Record {number}", "text": text}), file=file)
    return path


def write_files(texts: Iterable[str]) -> Path:
    folder = scratch()
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text, encoding="utf-8")
    return folder


def seconds_to_first_sheet(documents: Path, methods: str) -> float:
    """Wall time from the start of `judge` until its page has the first document."""
    command = [BIN / "workbench", "--home", scratch(), "judge", documents, "-l", "en"]
    command += ["-m", methods, "--no-browser"]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            address = server.stdout.readline().decode().strip()
            for path in ("/?", "/state?"):
                with urlopen(address.replace("/?", path)) as reply:
                    reply.read()
            return time.perf_counter() - started
        finally:
            server.kill()


def short_texts(length: int = _RECORD_WORDS) -> Iterator[str]:
    for words in (article.text.split() for article in generated_articles()):
        for start in range(0, len(words), length):
            yield " ".join(words[start : start + length])


@contextmanager
def local_cluster(workers: int) -> Iterator[str]:
    from distributed import LocalCluster

    with LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        yield cluster.scheduler_address
