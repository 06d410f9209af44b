"""What a user can put right: errors, which stop the work, and notices, which don't."""

import logging
from collections.abc import Iterable
from itertools import islice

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


def missing_extra(what: str, extra: str) -> MissingError:
    return MissingError(what, f'pip install ".[{extra}]"   (in the workbench\'s folder)')


def some_of(names: Iterable[str], count: int = 3) -> str:
    """The first few, for a message."""
    first = list(islice(names, count + 1))
    return ", ".join([*first[:count], "…"] if len(first) > count else first)
