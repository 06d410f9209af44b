"""A worker may die at any moment, also halfway through sending its result."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

PROGRAM = """
import multiprocessing, os, signal, sys, threading, time
from multiprocessing.connection import Connection
from workbench import WorkbenchError
from workbench.runtime.workers import Workers

def send_half(connection, message):
    os.write(connection.fileno(), message[:-1])
    time.sleep(0.5)  # for the pool to start reading
    if sys.argv[2] == "Ctrl-C":
        os.killpg(0, signal.SIGINT)
    os.kill(os.getpid(), signal.SIGKILL)

def task(number):
    if number == 1:
        Connection._send = send_half

def close_slowly(connection, close=Connection._close):
    close(connection)
    thread = threading.current_thread()
    if thread.daemon and thread.name != "QueueFeederThread":
        time.sleep(0.5)  # for any other thread that closes the same pipe to get there

if __name__ == "__main__":
    Connection._close = close_slowly
    multiprocessing.set_start_method(sys.argv[1])
    try:
        list(Workers(2).map(task, range(2)))
    except KeyboardInterrupt:
        print("Interrupted")
    except WorkbenchError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("start", ["fork", "forkserver", "spawn"])
@pytest.mark.parametrize(
    ("cause", "said"), [("Ctrl-C", "Interrupted"), ("kill", "A worker process died")]
)
def test_half_a_result_is_not_waited_for(tmp_path, start, cause, said):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    command = [sys.executable, program, start, cause]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            assert process.communicate(timeout=100)[0].startswith(said)
            assert process.returncode == 0
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
