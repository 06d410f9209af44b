"""What a user can put right: errors, which stop the work, and notices, which don't."""

import logging
from collections.abc import Iterable

LOG = logging.getLogger("workbench")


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


def unknown(kind: str, value: str, choices: Iterable[str]) -> WorkbenchError:
    return WorkbenchError(f"Unknown {kind} '{value}'. Choose from: {', '.join(choices)}.")


def notice(message: str) -> None:
    LOG.warning("%s", message)
