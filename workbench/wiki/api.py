"""Queries to MediaWiki's API: serial, rate-limited, retried, continued and cached."""

import gzip
import json
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias
from urllib.parse import urlencode, urlsplit

import mwclient
import requests

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.net import web
from workbench.net.retry_after import retry_after
from workbench.net.web import TransientError
from workbench.store.slots import hash_json, replacing

ApiJson: TypeAlias = dict[str, Any]

# Wikimedia asks for this pause after a request that took it this long.
SLOW_SECONDS, PAUSE_SECONDS = 1.0, 5.0

_COMMON_PARAMETERS = {"formatversion": 2, "maxlag": 5}
_LONGEST_QUERY = 4000  # for GET: servers refuse long addresses
_TRANSIENT_CODES = ("maxlag", "ratelimited", "readonly", "internal_api_error")

KEPT_DAYS = 7


class ReplyCache:
    """A wiki's replies, a file each in its folder under `root`, so that a rerun repeats none."""

    def __init__(self, root: Path, url: str, refresh: bool) -> None:
        self._folder = root / hash_json(url)
        self.hits = 0
        self._opened = self.oldest = time.time()  # `oldest`: the date of the oldest reply used
        for path in root.glob("*/*"):
            with suppress(OSError):  # another command may be tidying too
                is_old = path.stat().st_mtime < self.oldest - KEPT_DAYS * 24 * 3600
                if is_old or (refresh and path.parent == self._folder):
                    path.unlink()

    def get(self, request: object) -> ApiJson | None:
        path = self._path(request)
        try:
            reply: ApiJson = json.loads(gzip.decompress(path.read_bytes()))
            self.oldest = min(self.oldest, path.stat().st_mtime)
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        self.hits += 1
        return reply

    def put(self, request: object, reply: ApiJson) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(request)) as temporary:
            temporary.write_bytes(gzip.compress(json.dumps(reply).encode(), compresslevel=3))

    def report(self) -> None:
        if self.oldest < self._opened:
            since = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.oldest))
            notice(f"Replies cached since {since} were used. --refresh would ask the wiki anew.")

    def _path(self, request: object) -> Path:
        return self._folder / f"{hash_json(request)}.json.gz"


@dataclass
class RateLimiter:
    interval: float
    next_turn: float = 0

    def wait(self) -> None:
        time.sleep(max(0, self.next_turn - time.monotonic()))
        self.next_turn = time.monotonic() + self.interval

    def note(self, response: requests.Response, **options: object) -> None:
        if response.elapsed.total_seconds() > SLOW_SECONDS:
            self.next_turn = max(self.next_turn, time.monotonic() + PAUSE_SECONDS)


class Api:
    def __init__(self, url: str, agent: str, limiter: RateLimiter, cache: ReplyCache) -> None:
        self.url, self.cache = web.without_credentials(url), cache
        self.sent = 0
        self._http, self._limiter = web.HttpClient(url, agent), limiter
        session, parts = self._http.session, urlsplit(url)
        session.hooks["response"] = [limiter.note, *session.hooks["response"], self._check_response]
        self._client = mwclient.Site(
            parts.netloc,
            parts.path.removesuffix("api.php").rstrip("/") + "/",
            scheme=parts.scheme,
            pool=session,
            max_retries=0,  # it would retry neither a 429 nor a cut reply, so `HttpClient` does all
            do_init=False,
        )

    def query(self, purpose: str = "", **parameters: object) -> Iterator[ApiJson]:
        """Each part of a continued answer. Queries with different `purpose` are cached apart."""
        continuation: ApiJson = {}
        seen = []
        while True:
            request = parameters | continuation
            if (reply := self.cache.get([purpose, request])) is None:
                reply = self._http.with_retries(partial(self._send, request))
                self.sent += 1
                if reply.get("continue") in seen:
                    raise WorkbenchError(
                        f"{self.url} sends the same part of an answer again and again. A page "
                        "may be larger than its $wgAPIMaxResultSize. Read a dump of it instead."
                    )
                self.cache.put([purpose, request], reply)
            yield reply.get("query", {})
            if not (continuation := reply.get("continue", {})):
                return
            seen.append(continuation)

    def _send(self, request: ApiJson) -> ApiJson:
        self._limiter.wait()
        method = "GET" if len(urlencode(request)) < _LONGEST_QUERY else "POST"
        self._client.requests["timeout"] = self._http.timeouts
        parameters = request | _COMMON_PARAMETERS
        try:
            reply = self._client.raw_api("query", method, retry_on_error=False, **parameters)
        except requests.HTTPError as error:
            raise self._failure(error.response) from error
        except mwclient.errors.MwClientError as error:
            text = getattr(error, "response_text", None) or ""
            if self.sent or text[:1] in "{":
                raise TransientError("the reply was cut short") from error
            raise self._not_an_api("something that is not JSON") from error
        if isinstance(reply, dict) and isinstance(failure := reply.get("error"), dict):
            code = str(failure.get("code"))
            if code.startswith(_TRANSIENT_CODES):
                raise TransientError(code)
            raise WorkbenchError(
                f"{self.url} refuses the request: {failure.get('info')} ({code}). "
                "If the wiki is closed to visitors, read a dump of it instead."
            )
        if not isinstance(reply, dict) or reply.keys().isdisjoint({"batchcomplete", "continue"}):
            raise self._not_an_api("JSON of another kind")
        return reply

    def _failure(self, response: Any) -> Exception:
        status = f"HTTP {response.status_code}"
        if response.status_code >= 500:
            return TransientError(status)
        if response.status_code == 403:
            return UnreachableError(
                f"{self.url} refuses us ({status}): {web.refusal(response)}\n"
                "Check --contact, and lower --rate."
            )
        return self._not_an_api(status)

    def _check_response(self, response: requests.Response, **options: object) -> None:
        if "X-Database-Lag" in response.headers:
            raise TransientError("its database lags", retry_after(response.headers))
        if response.is_redirect:  # a POST would lose its query on the way
            raise self._not_an_api(f"a move to {response.headers['Location'].partition('?')[0]}")

    def _not_an_api(self, answer: str) -> WorkbenchError:
        return WorkbenchError(
            f"{self.url} answers with {answer}. Give the address of an open wiki's api.php as "
            "--api; the wiki's page Special:Version shows it."
        )
