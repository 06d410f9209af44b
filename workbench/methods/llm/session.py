"""One job's dealings with a model: stored replies first, then the server, and a tally of both."""

import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.methods.llm.costs import Price, cost, money, total
from workbench.methods.llm.replies import Reply, ReplyStore, Request, Tokens
from workbench.methods.llm.server import RequestError, Server, TooLongError
from workbench.runtime.cluster import Submit
from workbench.runtime.workers import Workers
from workbench.store.slots import check_writable

_FAILURES_IN_A_ROW = 5


class Session:
    def __init__(self, server: Server, store: ReplyStore) -> None:
        self.server, self.store = server, store
        self.remarks: Counter[str] = Counter()
        self._paid: list[Tokens | None] = []
        self._reused = self._failures_in_a_row = 0
        self._is_writable = False
        self._locks: dict[Path, threading.Lock] = {}
        self._counting = threading.Lock()

    def reply(self, request: Request) -> Reply:
        """Raises as `Server.ask` does. Of two equal requests, the second waits for the first."""
        with self._locks.setdefault(self.store.path(request), threading.Lock()):
            stored = self.store.get(request)
            reply = stored or self._ask(request)
        with self._counting:
            self._failures_in_a_row = 0
            self._reused += bool(stored)
        return reply

    def bill(self, price: Price | None) -> str:
        """What this job has paid for, and what it had in store. Empty if it has done nothing."""
        parts = []
        if self._paid:
            tokens = total(self._paid)
            amount = cost(tokens, price)
            parts.append(
                f"New replies: {len(self._paid):,}"
                + (f", of {tokens[0]:,} input and {tokens[1]:,} output tokens" if tokens else "")
                + ("." if amount is None else f", which cost {money(amount)}.")
            )
        if self._reused:
            parts.append(f"Stored replies: {self._reused:,}.")
        return " ".join(parts)

    def _ask(self, request: Request) -> Reply:
        try:
            if not self._is_writable:
                check_writable(self.store.folder)
                self._is_writable = True
            reply = self.server.ask(request)
            self._paid.append(reply.tokens)
            self.store.add(request, reply)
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


@dataclass(frozen=True, kw_only=True)
class RequestThreads(Workers):
    """After Ctrl-C or an error they retry nothing, but keep the replies that are under way."""

    server: Server

    @contextmanager
    def _pool(self) -> Iterator[Submit]:
        # Unlike an executor's threads, these don't hold up the exit after a second Ctrl-C.
        from multiprocessing.pool import ThreadPool

        pool = ThreadPool(self.count)

        def submit(task: Callable[[Any], Any], item: Any) -> Future[Any]:
            future: Future[Any] = Future()
            pool.apply_async(task, [item], {}, future.set_result, future.set_exception)
            return future

        def wait() -> None:
            pool.close()
            if not sys.is_finalizing():
                pool.join()

        # Not in a `finally`, which would still wait if the second Ctrl-C came during the notice.
        try:
            yield submit
        except BaseException as error:
            self.server.stop()
            if isinstance(error, KeyboardInterrupt):
                notice("Waiting to keep the replies that are under way. Ctrl-C again drops them.")
            wait()
            raise
        wait()
