"""What a user can put right: errors, which stop the work, and notices, which don't."""

import logging
from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from typing import Any

LOG = logging.getLogger("workbench")
IN_REPORT = "in_report"


class WorkbenchError(Exception):
    """A mistake in the input or the setup. The message names the cause and the cure."""


class MissingError(WorkbenchError):
    """Something has not been built or installed yet; `command` would provide it."""

    def __init__(self, cause: str, command: str) -> None:
        super().__init__(cause, command)
        self.cause = cause
        self.command = command

    def __str__(self) -> str:
        return f"{self.cause}\nTo add it, run: {self.command}"


class UnreachableError(WorkbenchError):
    """The network or the server is down, so there is no use in asking for anything else."""


class DamagedError(WorkbenchError):
    """A compressed file cannot be unpacked."""


class MethodError(Exception):
    """A user's method failed on a batch of texts. Whatever it raised, the command goes on."""


def unknown(kind: str, value: str, choices: Iterable[str]) -> WorkbenchError:
    return WorkbenchError(f"Unknown {kind} '{value}'. Choose from: {', '.join(choices)}.")


def notice(message: str) -> None:
    LOG.warning("%s", message)


def notice_in_report(message: str) -> None:
    """A notice that the report holds too. The command line prints it only there."""
    LOG.warning("%s", message, extra={IN_REPORT: True})


def announce(message: str) -> None:
    """Tell what a long job has done so far. The command line prints it on standard output."""
    LOG.info("%s", message)


def extra(name: str) -> str:
    """The command that installs one of the workbench's extras."""
    return f'pip install ".[{name}]"   (in the clone, or with the wheel in place of the dot)'


def import_optional(module: str, cause: str, command: str) -> Any:
    """A library that may be missing. If it is, the error gives the cause and the command."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingError(cause, command) from error


def some_of(names: Iterable[str], count: int = 3) -> str:
    """The first few, for a message."""
    first = list(islice(names, count + 1))
    return ", ".join([*first[:count], "…"] if len(first) > count else first)
