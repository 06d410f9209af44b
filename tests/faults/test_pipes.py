import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests import generated


@pytest.fixture
def extract(tmp_path):
    """Starts a command whose output is far more than a pipe holds."""
    records = "".join(json.dumps({"text": text}) + "\n" for text in generated.texts(50))
    (tmp_path / "a.jsonl").write_text(records * 100)

    def start(stdout=subprocess.PIPE, jobs="2"):
        command = ["extract", tmp_path / "a.jsonl", "-l", "en", "-m", "likey", "-j", jobs]
        return subprocess.Popen(
            [sys.executable, "-m", "workbench", *command],
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    return start


def test_a_closed_pipe_ends_quietly(extract):
    with extract() as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


def test_ctrl_c_ends_the_command_and_its_workers_quietly(extract):
    with extract() as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        # The pipes only end when no worker holds them.
        assert (process.communicate()[1].strip(), process.returncode) == (b"", 130)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error(extract):
    with Path("/dev/full").open("wb") as full, extract(full, "1") as process:
        message = process.stderr.read().decode()
    assert process.returncode == 2
    assert "No space left" in message and message.count("\n") == 1
