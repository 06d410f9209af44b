"""One command's dealings with a model: stored replies first, then the server, and their tally.

Each request is paid for once. Its reply is in replies/<server and model>/<request>.json, by hashes.
"""

import json
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.methods.base import Connections, Price, TokenCounts
from workbench.methods.llm.costs import cost, money, total
from workbench.methods.llm.server import Reply, Request, RequestError, Server, TooLongError
from workbench.store.slots import check_writable, hash_json, replacing

_FAILURES_IN_A_ROW = 5
_NO_PHRASES = Reply('{"keyphrases": []}', "stop", "", (0, 0))
_BYTES_A_TOKEN, _TOKENS_A_MESSAGE, _TOKENS_A_PHRASE, _TOKENS_AN_ANSWER = 4, 5, 6, 10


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


class ModelClient:
    def __init__(
        self,
        connections: Connections,
        server: Server,
        model: str,
        prompt: str,
        label: str,
        price: Price | None,
    ) -> None:
        self.server, self.stop = server, server.stop
        self.prompt = prompt  # as it was when the command began
        self._connections, self._label, self._price = connections, label, price
        self._store = ReplyStore(connections.replies / hash_json([server.address.base_url, model]))
        self._paid: dict[Path, Reply] = {}
        self._reused: set[Path] = set()
        # In a dry run, each unsent request's tokens: read, written, and written at most.
        self._unsent: dict[Path, tuple[int, int, int]] = {}
        self._failures_in_a_row = 0
        self._locks: dict[Path, threading.Lock] = {}
        self._counting = threading.Lock()

    def reply(self, request: Request, phrases: int) -> Reply:
        """Raises as `Server.ask` does. Of two equal requests, the second waits for the first."""
        path, mode = self._store.path(request), self._connections.mode
        with self._locks.setdefault(path, threading.Lock()):
            reply = self._paid.get(path)
            if not (reply or self._connections.fresh) and (reply := self._store.get(request)):
                self._reused.add(path)
            if not reply and mode == "send":
                reply = self._ask(request)
            elif not reply and mode == "discard":
                self._store.forget(request)
            elif not reply:
                self._unsent[path] = *estimated_tokens(request, phrases), request["max_tokens"]
        self._failures_in_a_row = 0
        return reply or _NO_PHRASES

    def estimate(self) -> dict[str, Any]:
        """What the requests of a dry run would take, as JSON values. Equal ones count once."""
        read, written, most = (sum(row[n] for row in self._unsent.values()) for n in range(3))
        return {
            "method": self._label,
            "server": self.server.address.origin,
            "requests": len(self._unsent),
            "stored": len(self._reused),
            "input_tokens": read,
            "output_tokens": written,
            "output_limit": most,
            "cost": cost((read, written), self._price),
            "cost_at_limit": cost((read, most), self._price),
        }

    def tell_bill(self) -> None:
        """What the command has paid for, and what it had in store."""
        parts = []
        if self._paid:
            tokens = total(reply.tokens for reply in list(self._paid.values()))
            amount = cost(tokens, self._price)
            parts.append(
                f"New replies: {len(self._paid):,}"
                + (f", of {tokens[0]:,} input and {tokens[1]:,} output tokens" if tokens else "")
                + ("." if amount is None else f", which cost {money(amount)}.")
            )
        if self._reused:
            parts.append(f"Stored replies: {len(self._reused):,}.")
        if parts and self._connections.mode == "send":
            notice(f"{self._label}: {' '.join(parts)}")

    def _ask(self, request: Request) -> Reply:
        try:
            is_kept = self._can_keep_replies
            reply = self._paid[self._store.path(request)] = self.server.ask(request)
            if is_kept:
                self._store.add(request, reply)
        except WorkbenchError as error:
            raise self.server.stop(error) from None
        except RequestError as error:
            with self._counting:
                self._failures_in_a_row += not isinstance(error, TooLongError)
                if self._failures_in_a_row < _FAILURES_IN_A_ROW:
                    raise
            cause = (
                f"{self.server.address.origin} failed on {_FAILURES_IN_A_ROW} documents in a row "
                f"({error}). Check the server and llm:model; if it is just slow, raise llm:timeout."
            )
            raise self.server.stop(UnreachableError(cause)) from None
        return reply

    @cached_property
    def _can_keep_replies(self) -> bool:
        """Raises if not, unless the user has asked to pay for new ones in any case."""
        try:
            check_writable(self._store.folder)
        except WorkbenchError as error:
            if not self._connections.fresh:
                raise
            notice(f"{error} The new replies are used, but not kept.")
            return False
        return True


def estimated_tokens(request: Request, phrases: int) -> TokenCounts:
    """Rough, since each model has its own tokenizer. Reasoning is not foreseen."""
    sizes = [len(message["content"].encode()) for message in request["messages"]]
    read = sum(sizes) // _BYTES_A_TOKEN + _TOKENS_A_MESSAGE * len(sizes)
    return read, min(_TOKENS_AN_ANSWER + _TOKENS_A_PHRASE * phrases, request["max_tokens"])
