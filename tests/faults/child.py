"""Commands in real processes, with a fault injected. They are forked, to spare the imports."""

import multiprocessing
import os
import resource
import signal
import sys
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "filelock",
        "pytest",
        "scipy.sparse",
        "scipy.stats",
        "workbench.api",
        "workbench.cli.main",
    ]
)
_CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir"}


@dataclass
class SignalAt:
    """Signals the process just before its nth change to the file system."""

    step: int
    number: int = signal.SIGKILL

    def __call__(self):
        steps = count(1)

        def listen(event, arguments):
            if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
                os.write(1, b"\0")
                if next(steps) == self.step:
                    os.kill(os.getpid(), self.number)

        sys.addaudithook(listen)


@dataclass
class Cap:
    kind: int
    size: int

    def __call__(self):
        resource.setrlimit(self.kind, (self.size, self.size))


class Child:
    def __init__(self, scratch, *arguments, fault=None):
        self._messages, sending = _PROCESSES.Pipe(duplex=False)
        self._out = Path(mkdtemp(dir=scratch), "out")
        task = list(map(str, arguments)), dict(os.environ), fault, self._out, sending
        self.process = _PROCESSES.Process(target=_run, args=task)
        self.process.start()
        sending.close()

    def wait(self):
        with open(self._messages.fileno(), closefd=False) as messages:
            self.err = messages.read()
        self.process.join()
        self.status = self.process.exitcode
        self.steps = self._out.read_bytes().count(b"\0")
        return self


def _run(arguments, environment, fault, out, messages):
    from workbench.cli.main import run

    os.environ.update(environment)
    sys.dont_write_bytecode = True
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(out, os.O_WRONLY | os.O_CREAT), 1)
    os.dup2(messages.fileno(), 2)  # a pipe, which no limit on files cuts short
    sys.stdout, sys.stderr = open(1, "w", closefd=False), open(2, "w", 1, closefd=False)  # noqa: SIM115
    if fault:
        fault()
    run(arguments)
