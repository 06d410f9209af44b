"""A model's replies on disk, so that each request is paid for once.

replies/<server and model>/<request>.json   both names are hashes
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from workbench.errors import WorkbenchError
from workbench.methods.base import TokenCounts
from workbench.store.slots import hash_json, replacing

Request: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """As the server gave it. Its phrases are read anew each time, so better reading is free."""

    content: str
    finish_reason: str
    model: str
    tokens: TokenCounts | None
    refused: tuple[str, ...] = ()  # the parameters that the request had to go without


@dataclass(frozen=True)
class ReplyStore:
    folder: Path

    def path(self, request: Request) -> Path:
        return self.folder / f"{hash_json(request)}.json"

    def get(self, request: Request) -> Reply | None:
        """A damaged one is asked for again."""
        try:
            return msgspec.convert(json.loads(self.path(request).read_bytes()), Reply)
        except (OSError, ValueError, RecursionError, msgspec.ValidationError):
            return None

    def add(self, request: Request, reply: Reply) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self.path(request)) as aside:
                aside.write_text(json.dumps(asdict(reply)), "ascii")
        except OSError as error:
            raise WorkbenchError(
                f"Cannot keep the model's replies in {self.folder}: {error.strerror}. They would "
                "be paid for again, so no more are asked for. Free space, or use another --home."
            ) from error

    def forget(self, request: Request) -> None:
        with suppress(OSError):
            self.path(request).unlink()
