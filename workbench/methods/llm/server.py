"""Requests to a server of OpenAI's chat API: what to retry, what to go without, and when to stop.

The client's own retries are off: they cut a long Retry-After short, and hold back only one thread.
"""

import json
import logging
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from textwrap import shorten
from typing import TYPE_CHECKING, Any, TypeAlias

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.methods.base import TokenCounts
from workbench.methods.llm.address import ADDRESS_VARIABLE, KEY_VARIABLE, LONG_SECRET, Address
from workbench.methods.llm.messages import Source, ends_in_json, read_phrases
from workbench.net.retry_after import retry_after

if TYPE_CHECKING:
    from openai import OpenAI

FIRST_WAIT = 1.0  # seconds, doubled for each further attempt
LONGEST_WAIT = 600
_LONGEST_BACKOFF, _WAIT_TO_TELL, _SECONDS_TO_CONNECT = 60, 5, 5
_QUOTED_CHARACTERS, _READ_CHARACTERS = 200, 20_000
_NO_REPLY = "no reply within"
_RESUME = "The replies so far are kept, so the same command goes on from here."
_HOW_TO_GIVE_A_KEY = f"Set {KEY_VARIABLE}. If {ADDRESS_VARIABLE} is set, only its server gets it."

_TOO_LONG = re.compile(
    r"context.(?:length|size|window)|too (?:long|large)|maximum.{0,30}tokens", re.I
)
_OVER_THE_LIMIT = re.compile(r"limit:? (\d{1,12}).{0,40}requested:? ~?(\d{1,12})", re.I)
_NO_CREDIT = re.compile(
    r"insufficient.(?:quota|balance|credit|funds)|credit.balance|current_quota|hard.limit", re.I
)
_UNKNOWN_MODEL = re.compile(
    r"model\b.{0,100}(?:not.found|not exist)|(?:unknown|invalid|no such|not a valid) model", re.I
)
_WRONG_KEY = re.compile(r"api.?key", re.I)
# How servers say that they don't take a parameter. Some do so with the status 500.
_NO = "support|deprecat|allow|permit|accept|only|must|invalid|unknown|unrecogni|no longer"
_REFUSALS = {
    "response_format": re.compile("response.format|json.schema|structured.output|grammar", re.I),
    "max_tokens": re.compile("(?:unsupported|not supported).*max_completion_tokens", re.I),
    "reasoning_effort": re.compile("reasoning.?effort|support (?:think|reason)", re.I),
    "temperature": re.compile(f"(?:{_NO}).{{0,40}}temperature|temperature.{{0,40}}(?:{_NO})", re.I),
    "seed": re.compile(r"\bseed\b"),
}
Request: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    """As the server gave it. Its phrases are read anew each time, so better reading is free."""

    content: str
    finish_reason: str
    model: str
    tokens: TokenCounts | None
    refused: tuple[str, ...] = ()  # the parameters that the request had to go without
    read_all: bool | None = None  # whether the server read the whole request. None if not checked

    @property
    def is_spent(self) -> bool:
        """Whether the model used up its tokens, or only reasoned, before it had given a list."""
        if self.finish_reason == "length":
            return read_phrases(self.content, Source("", ()), is_finished=False) is None
        return self.finish_reason == "stop" and not self.content.strip()


class RequestError(Exception):
    """One request got no reply, though others may."""


class TooLongError(RequestError):
    """The text is at fault, so this says nothing of the server."""


class _FailedAttemptError(Exception):
    """`status` is HTTP's, if the server answered. `wait` is what it asked for."""

    def __init__(self, words: str, status: int = 0, wait: float = 0, is_down: bool = False) -> None:
        super().__init__(f"HTTP {status}: {words}" if status else words)
        self.words, self.status, self.wait, self.is_down = words, status, wait, is_down
        self.is_timeout = not status and words.startswith(_NO_REPLY)
        self.may_pass = status < 300 or status in (408, 409, 429) or status >= 500

    @property
    def is_too_long(self) -> bool:
        if self.status != 429:
            return self.status == 413 or bool(self.status and _TOO_LONG.search(self.words))
        # No wait helps a request that alone exceeds the tokens a minute.
        if sizes := _OVER_THE_LIMIT.search(self.words.replace(",", "")):
            return int(sizes[2]) > int(sizes[1])
        return bool(re.search("too.(?:large|long|big)", self.words, re.I))


class Server:
    """Shared by the threads of one job. Errors are raised without their causes, which hold keys."""

    def __init__(self, address: Address, timeout: float, retries: int) -> None:
        self.address, self._timeout, self._retries = address, timeout, retries
        self._refused: set[str] = set()
        self._has_answered = False
        self._paused_until = 0.0
        self._stopped = threading.Event()
        self._cause_of_stop = WorkbenchError("The requests were interrupted.")
        self._lock = threading.Lock()

    def ask(self, request: Request) -> Reply:
        """Raises RequestError, or WorkbenchError if no other request would fare better."""
        refused: set[str] = set()
        failures, timeouts, due = 0, 0, 0.0
        while True:
            self._wait_until(due)
            refused |= self._refused
            try:
                return self._attempt(request, refused)
            except _FailedAttemptError as error:
                failure = error
            if name := self._refused_parameter(failure, request.keys() - refused):
                refused.add(name)
                continue
            if failure.is_too_long:
                raise TooLongError(f"too long: set llm:max_chars, or lower max_tokens ({failure})")
            seconds = failure.wait or min(FIRST_WAIT * 2**failures, _LONGEST_BACKOFF)
            failures, due = failures + 1, time.monotonic() + seconds
            if failure.wait or failure.status == 429:  # a limit holds for all threads
                self._paused_until = max(self._paused_until, due)
            # A request that timed out may be paid for all the same, so it is repeated only once.
            timeouts += failure.is_timeout
            is_last = failures > self._retries or timeouts > 1
            self._give_up_if_hopeless(failure, request["model"], is_last)
            if seconds >= _WAIT_TO_TELL or failure.is_timeout:
                notice(f"{self.address.origin}: {failure}. Trying again in {seconds:.0f} s.")

    def stop(self, cause: WorkbenchError | None = None) -> WorkbenchError:
        """No further request is sent. Returns the first cause, for the caller to raise."""
        with self._lock:
            if cause and not self._stopped.is_set():
                self._cause_of_stop = cause
            self._stopped.set()
        return self._cause_of_stop

    def _wait_until(self, due: float) -> None:
        while not self._stopped.is_set():
            if (seconds := max(due, self._paused_until) - time.monotonic()) <= 0:
                return
            self._stopped.wait(seconds)
        raise self._cause_of_stop

    def _attempt(self, request: Request, refused: set[str]) -> Reply:
        body = {name: value for name, value in request.items() if name not in refused}
        if "max_tokens" in refused:
            body["max_completion_tokens"] = request["max_tokens"]
        with self._lock:
            import openai

            client = _client(self.address, self._timeout)
        try:
            text = client.chat.completions.with_raw_response.create(**body).text
        except openai.APIStatusError as error:
            self._has_answered, response = True, error.response
            words, wait = self._quoted(response.text), retry_after(response.headers)
            failure = _FailedAttemptError(words, response.status_code, wait)
            # Its words change, so its type and code are searched too. Gemini's quota is a rate.
            is_quota = "current quota" in words and not wait and "retry" not in response.text
            if failure.status == 402 or is_quota or _NO_CREDIT.search(response.text):
                cause = f"{self.address.origin} says that the credit is used up ({failure})."
                raise self.stop(UnreachableError(f"{cause} {_RESUME}")) from None
            raise failure from None
        except openai.APIConnectionError as error:
            kind = type(error.__cause__).__name__
            if isinstance(error, openai.APITimeoutError) and kind != "ConnectTimeout":
                raise _FailedAttemptError(f"{_NO_REPLY} {self._timeout:g} s") from None
            words = self._quoted(str(error.__cause__ or error))
            raise _FailedAttemptError(words, is_down=kind.startswith("Connect")) from None
        self._has_answered = True
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return self._reply(json.loads(text), refused & request.keys())
        raise _FailedAttemptError(f"not a chat completion: {self._quoted(text)}", 200)

    def _reply(self, completion: dict[str, Any], refused: set[str]) -> Reply:
        choice = completion["choices"][0]
        if choice.get("finish_reason") in ("error", "abort"):  # the server's fault, so not kept
            raise _FailedAttemptError("the server broke off the reply", 200)
        message, ending = choice["message"], str(choice.get("finish_reason") or "")
        content = message.get("content") or ""
        if not isinstance(content, str):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        # Given a schema, some servers put the answer where the reasoning belongs.
        reasoning = str(message.get("reasoning_content") or message.get("reasoning") or "")
        if not content.strip() and ends_in_json(reasoning):
            content = reasoning
        if message.get("refusal"):
            content, ending = str(message["refusal"]), "refusal"
        return Reply(
            self.address.without_secrets(content, LONG_SECRET),
            self.address.without_secrets(ending, LONG_SECRET),
            self.address.without_secrets(str(completion.get("model") or ""), LONG_SECRET),
            _tokens(completion.get("usage")),
            tuple(sorted(refused)),
        )

    def _quoted(self, text: str) -> str:
        """The message in a server's error, on one line."""
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            error = json.loads(text)
            error = error[0] if isinstance(error, list) else error
            text = str(error)
            error = error["error"]
            text = error if isinstance(error, str) else str(error["message"])
        text = self.address.without_secrets(text[:_READ_CHARACTERS])
        return shorten(text, _QUOTED_CHARACTERS, placeholder=" …").rstrip(".") or "no reason given"

    def _refused_parameter(self, failure: _FailedAttemptError, sent: set[str]) -> str | None:
        if failure.status not in (400, 422, 500, 501):
            return None
        for name, refusal in _REFUSALS.items():
            if name in sent and refusal.search(failure.words):
                self._refused = self._refused | {name}
                return name
        # A server that names no parameter most likely means this one.
        is_explained = any(p.search(failure.words) for p in (_TOO_LONG, _UNKNOWN_MODEL, _WRONG_KEY))
        is_worth_trying = "response_format" in sent and failure.status < 500 and not is_explained
        return "response_format" if is_worth_trying else None

    def _give_up_if_hopeless(self, failure: _FailedAttemptError, model: str, is_last: bool) -> None:
        origin, status, words = self.address.origin, failure.status, failure.words
        cause = None
        if status in (401, 407) or (status in (400, 403) and _WRONG_KEY.search(words)):
            problem = "refuses the key" if self.address.key or self.address.login else "wants a key"
            cause = f"{origin} {problem} (HTTP {status}). {_HOW_TO_GIVE_A_KEY}"
        elif status and _UNKNOWN_MODEL.search(words):
            cause = f"{origin} does not serve the model '{model}' ({failure}). Check llm:model."
        elif 300 <= status < 400 or status in (404, 405):
            cause = (
                f"{origin} serves no chat API at this address, or not the model '{model}' "
                f"({failure}). Check both: the address usually ends in /v1, without /chat/…"
            )
        elif failure.wait > LONGEST_WAIT:
            cause = f"{origin} asks to wait {failure.wait:,.0f} s ({failure}). {_RESUME}"
        elif status == 429 and is_last:
            cause = (
                f"{origin} keeps limiting the rate ({failure}). Lower llm:concurrency. {_RESUME}"
            )
        elif failure.is_down and not self._has_answered:
            cause = f"Cannot reach {origin} ({failure}). Start the server, or check the address."
        elif failure.is_down and is_last:
            cause = f"{origin} no longer answers ({failure}). {_RESUME}"
        if cause:
            raise self.stop(UnreachableError(cause))
        if is_last or not failure.may_pass:
            raise RequestError(str(failure))


def _tokens(usage: object) -> TokenCounts | None:
    match usage:
        case {"prompt_tokens": int(read), "completion_tokens": int(written), **more}:
            details = more.get("prompt_tokens_details")
            named = more | details if isinstance(details, dict) else more
            counts = {name: count for name, count in named.items() if isinstance(count, int)}
            cached = max(counts.get("cached_tokens", 0), counts.get("cache_read_input_tokens", 0))
            cached += counts.get("cache_creation_input_tokens", 0)
            total = counts.get("total_tokens", 0)
            # Some servers count cached tokens apart, and some count reasoning only in the total.
            if cached > read or total == read + cached + written:
                read += cached
            return (read, max(written, total - read)) if read > 0 else None
    return None


@lru_cache(8)
def _client(address: Address, timeout: float) -> "OpenAI":
    import openai

    def hide_secrets(record: logging.LogRecord) -> bool:
        record.msg, record.args = address.without_secrets(record.getMessage()), ()
        return True

    for name in ("httpx", "httpx2", "openai._base_client"):  # they log each request's address
        logging.getLogger(name).addFilter(hide_secrets)
    return openai.OpenAI(
        base_url=address.base_url,
        api_key=address.key or "none",  # it insists on one, and local servers take any
        default_headers=address.headers,
        default_query=dict(address.query),
        max_retries=0,
        timeout=openai.Timeout(timeout, connect=_SECONDS_TO_CONNECT),
        # Neither a redirect nor, for a local server, a proxy may take the texts elsewhere.
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=not address.is_local
        ),
    )
