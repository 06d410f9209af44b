"""One command's dealings with a model: stored replies first, then the server, and their tally.

Each request is paid for once. Its reply is in replies/<server and model>/<request>.json, by hashes.
"""

import json
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import msgspec

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.methods.base import Connections, Price, TokenCounts
from workbench.methods.llm.costs import cost, money, total
from workbench.methods.llm.server import Reply, Request, RequestError, Server, TooLongError
from workbench.store.slots import check_writable, hash_json, replacing

IF_SPENT = "set llm:reasoning_effort=none or low, or raise llm:max_tokens"
_IF_NO_REPLY = "check the server and llm:model; if it is just slow, raise llm:timeout"
_FAILURES_IN_A_ROW = 5
_NO_PHRASES = Reply('{"keyphrases": []}', "stop", "", (0, 0))
_BYTES_A_TOKEN, _TOKENS_A_MESSAGE, _TOKENS_A_PHRASE, _TOKENS_AN_ANSWER = 4, 5, 6, 10
_SMALLEST_CONTEXT, _SMALLEST_USUAL_CONTEXT = 1000, 2048
_MOST_LETTERS_A_TOKEN = 8
_LONGEST_PADDING = 300_000  # characters
_SLACK = 12  # tokens that a server keeps free, or counts on top of its context
# For the whole process, since a user's threads each have a client of their own.
_LOCKS: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_FINDING_A_LOCK = threading.Lock()


@dataclass(frozen=True)
class ReplyStore:
    folder: Path
    is_hosted: bool  # such a server refuses a request with too many examples, and drops none

    def path(self, request: Request) -> Path:
        return self.folder / f"{hash_json(request)}.json"

    def get(self, request: Request) -> Reply | None:
        """A damaged one is asked for again, and so is a doubtful one that was stored unchecked."""
        try:
            reply = msgspec.convert(json.loads(self.path(request).read_bytes()), Reply)
        except (OSError, ValueError, RecursionError, msgspec.ValidationError):
            return None
        # Version 0.2 kept no answer that came in the field for reasoning.
        is_lost = reply.finish_reason == "stop" and not reply.content.strip()
        at_risk = {"messages": request["messages"][-1:]} if self.is_hosted else request
        return reply if reply.read_all or not (is_lost or may_be_cut(at_risk, reply)) else None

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

    def forget(self, path: Path) -> None:
        with suppress(OSError):
            path.unlink()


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
        url = server.address.base_url
        folder = connections.replies / hash_json([url, model])
        self._store = ReplyStore(folder, is_hosted=url.startswith("https"))
        self._paid: dict[Path, Reply] = {}
        self._bill: list[TokenCounts | None] = []  # of probes too
        self._reused: set[Path] = set()
        # In a dry run, each unsent request's tokens: read, written, and written at most.
        self._unsent: dict[Path, tuple[int, int, int]] = {}
        self._failures_in_a_row = 0
        self._context: float = 0  # the most tokens that the server has read at once
        self._stored_models: set[str] = set()  # as the server named them
        self._new_models: set[str] = set()
        self._counting, self._probing = threading.Lock(), threading.Lock()

    def reply(self, request: Request, phrases: int) -> Reply:
        """Raises as `Server.ask` does. Of two equal requests, the second waits for the first."""
        path, mode = self._store.path(request), self._connections.mode
        with _FINDING_A_LOCK:
            lock = _LOCKS.setdefault(path.parent.name + path.name, threading.Lock())
        with lock:
            reply = self._paid.get(path)
            if not (reply or self._connections.fresh) and (reply := self._store.get(request)):
                self._reused.add(path)
                self._stored_models.add(reply.model)
                self._failures_in_a_row = 0
            if not reply and mode == "send":
                reply = self._ask(request)
            elif not reply and mode == "discard":
                self._store.forget(path)
            elif not reply:
                self._unsent[path] = *_estimated_tokens(request, phrases), request["max_tokens"]
        self._refuse_to_mix_models()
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
        if self._bill:
            tokens = total(self._bill)
            amount = cost(tokens, self._price)
            parts.append(
                f"New replies: {len(self._bill):,}"
                + (f", of {tokens[0]:,} input and {tokens[1]:,} output tokens" if tokens else "")
                + ("." if amount is None else f", which cost {money(amount)}.")
            )
        if self._reused:
            parts.append(f"Stored replies: {len(self._reused):,}.")
        if parts and self._connections.mode == "send":
            notice(f"{self._label}: {' '.join(parts)}")

    def _ask(self, request: Request) -> Reply:
        try:
            is_kept, reply = self._can_keep_replies, self._pay_for(request)
            reply = replace(reply, read_all=self._has_read_all(request, reply))
            self._paid[self._store.path(request)] = reply
            if is_kept and reply.read_all:
                self._store.add(request, reply)
        except WorkbenchError as error:
            raise self.server.stop(error) from None
        except RequestError as error:
            if not isinstance(error, TooLongError):
                self._count_failure(str(error), _IF_NO_REPLY)
            raise
        self._new_models.add(reply.model)
        if reply.is_spent:
            self._count_failure(f"no answer within {request['max_tokens']} tokens", IF_SPENT)
        else:
            self._failures_in_a_row = 0
        return reply

    def _pay_for(self, request: Request) -> Reply:
        reply = self.server.ask(request)
        self._bill.append(reply.tokens)
        self._context = max(self._context, reply.tokens[0] if reply.tokens else 0)
        return reply

    def _has_read_all(self, request: Request, reply: Reply) -> bool:
        with self._probing:  # one probe may answer the other threads' doubts
            if not (reply.tokens and may_be_cut(request, reply, self._context)):
                return True
            try:
                tokens = self._pay_for(_probe_for(request)).tokens
            except TooLongError:  # so this server refuses what it cannot read
                self._context = inf
                return True
        return not tokens or abs(tokens[0] - reply.tokens[0]) > 2  # a cut may spare a word

    def _count_failure(self, cause: str, cure: str) -> None:
        with self._counting:
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                failed = f"failed on {_FAILURES_IN_A_ROW} documents in a row ({cause}): {cure}."
                raise self.stop(UnreachableError(f"{self.server.address.origin} {failed}"))

    def _refuse_to_mix_models(self) -> None:
        """The new replies are not kept, or the next command would find both kinds in store."""
        stored, new = self._stored_models - {""}, self._new_models - {""}
        if stored and new and stored.isdisjoint(new):
            for path in list(self._paid):
                self._store.forget(path)
            cause = (
                f"The model behind {self._label} has changed: its stored replies are by "
                f"{min(stored)!r}, and now {min(new)!r} answers. To ask anew, give evaluate "
                f"--fresh, or delete {self._store.folder}"
            )
            raise self.stop(WorkbenchError(cause))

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


def _estimated_tokens(request: Request, phrases: int) -> TokenCounts:
    """Rough, since each model has its own tokenizer. Reasoning is not foreseen."""
    sizes = [len(message["content"].encode()) for message in request["messages"]]
    read = sum(sizes) // _BYTES_A_TOKEN + _TOKENS_A_MESSAGE * len(sizes)
    return read, min(_TOKENS_AN_ANSWER + _TOKENS_A_PHRASE * phrases, request["max_tokens"])


def may_be_cut(request: Request, reply: Reply, context: float = 0) -> bool:
    """Whether the server may have cut the request to fit its context, and said nothing.

    Ollama drops the oldest messages, which are the examples, and then the start of the last one,
    which is the instruction. Only the count of tokens betrays it, and the tokenizer is unknown.
    `context` is what the server is known to read. Without it, a power of two is assumed.
    """
    texts = [message["content"] for message in request["messages"]]
    most = list(map(_most_tokens, texts))
    if not reply.tokens or sum(most) <= max(context / 2, _SMALLEST_CONTEXT):
        return False
    read, words = reply.tokens[0], " ".join(texts).split()
    fewest = max(len(words), sum(map(len, words)) // _MOST_LETTERS_A_TOKEN)
    usual = max(_SMALLEST_USUAL_CONTEXT, 1 << (read - _SLACK).bit_length())
    # A message that is cut fills the context, whose size is a round number.
    is_full = usual - read <= _SLACK or any((read + 1) % size <= 3 for size in (1000, 1024))
    # An example is dropped whole if there is no room for it.
    needed = min(read + max(most[:-1], default=0), sum(most))
    room = max(context, read, _SMALLEST_USUAL_CONTEXT) if context else usual
    return fewest > max(read, context, _SMALLEST_CONTEXT) or is_full or needed > room


def _most_tokens(text: str) -> int:
    """Half a token for a byte of ASCII. A script that a model hardly knows takes nearly one."""
    plain = len(text.encode("ascii", "ignore"))
    return int(0.5 * plain + 0.8 * (len(text.encode()) - plain))


def _probe_for(request: Request) -> Request:
    """If more text at the start leaves the count of tokens as it was, the start is not read.

    It is four times as long, so that a server that reads it all needs no probe for the next ones.
    """
    first, *others = request["messages"]
    texts = [message["content"] for message in request["messages"]]
    longer = first | {"content": "\n".join(texts * 3)[:_LONGEST_PADDING] + f"\n{texts[0]}"}
    return request | {"messages": [longer, *others], "max_tokens": 16}
