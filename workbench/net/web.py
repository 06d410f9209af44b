"""Polite HTTP: send a user agent, back off when told to, and give up in good time."""

import re
import time
from collections.abc import Callable
from html import unescape
from textwrap import shorten
from typing import TypeVar
from urllib.parse import quote, urlsplit

import requests
import urllib3

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.net.retry_after import retry_after
from workbench.version import VERSION

T = TypeVar("T")

ATTEMPTS = 7
FIRST_WAIT = 1.0  # seconds, doubled for each further attempt
LONGEST_WAIT = 600
# Until a server first answers: the timeouts to connect and to read, and how long to retry.
# Together they report an unreachable server within 30 s.
FIRST_TIMEOUTS = (5.0, 15.0)
FIRST_ANSWER_SECONDS = 5.0
_TIMEOUTS = (5.0, 60.0)
_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}
_LONGEST_CONTACT = 300
_CONTACT = re.compile(
    r"https?://[^\s()<>]+|[\w.+%'-]+@[\w-]+(?:\.[\w-]+)+|[a-z]+:[a-z-]+; *User:[^()]+"
)
_REFUSAL_BYTES, _REFUSAL_CHARACTERS = 16_000, 400
_MARKUP = re.compile(r"<(style|script|title)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL | re.IGNORECASE)


class TransientError(Exception):
    """A failure that a retry may get past. `seconds` is the wait that the server asked for."""

    def __init__(self, cause: str, seconds: float = 0) -> None:
        super().__init__(cause)
        self.seconds = seconds


TRANSIENT_ERRORS = (TransientError, requests.RequestException, urllib3.exceptions.HTTPError)


def check_url(url: str, example: str) -> None:
    try:
        is_web = (
            urlsplit(url).scheme in ("http", "https") and requests.Request("GET", url).prepare()
        )
    except (ValueError, requests.RequestException):
        is_web = False
    if not is_web:
        raise WorkbenchError(
            f"'{without_credentials(url)}' is not a web address. Write it like {example}"
        )


def without_credentials(url: str) -> str:
    """The URL without user name and password, for messages and provenance."""
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1)


def user_agent(contact: str | None) -> str:
    """The User-Agent header, with the contact in a form that Wikimedia accepts."""
    product = f"keyphrase-workbench/{VERSION}"
    if not contact:
        return product
    found = _CONTACT.search(contact[:_LONGEST_CONTACT]) if contact.isprintable() else None
    if not found:
        raise WorkbenchError(
            "--contact must be an e-mail address, a web address with its https://, or a wiki "
            f"account like 'wikipedia:de; User:Name', not {contact[:80]!r}."
        )
    in_ascii = quote(found[0].strip(), safe=" !#$%&'*+,/:;=?@")
    return f"{product} ({in_ascii})"


def refusal(response: requests.Response) -> str:
    """What the server says in the body of its reply, as a line of plain text."""
    start = next(response.iter_content(_REFUSAL_BYTES), b"")
    words = " ".join(unescape(_MARKUP.sub(" ", start.decode(errors="replace"))).split())
    return shorten(words, _REFUSAL_CHARACTERS, placeholder=" …") or "no reason given"


class HttpClient:
    """A session with one server, and the one policy of retries for the wikis and for downloads.

    A request that is worth retrying raises one of TRANSIENT_ERRORS.
    """

    def __init__(self, url: str, agent: str) -> None:
        self._url = without_credentials(url)
        self._has_answered = False
        self.session = requests.Session()
        self.session.headers["User-Agent"] = agent
        self.session.hooks["response"].append(self._check_response)
        self.reset_failures()

    @property
    def timeouts(self) -> tuple[float, float]:
        return _TIMEOUTS if self._has_answered else FIRST_TIMEOUTS

    def request(
        self, method: str, url: str, headers: dict[str, str] | None = None
    ) -> requests.Response:
        """A streamed response, whose body is left for the caller to read."""
        return self.session.request(
            method, url, headers=headers, stream=True, timeout=self.timeouts
        )

    def with_retries(self, ask: Callable[[], T]) -> T:
        self.reset_failures()
        while True:
            try:
                return ask()
            except TRANSIENT_ERRORS as error:
                self.wait_after(error)

    def reset_failures(self) -> None:
        self._failures, self._started = 0, time.monotonic()

    def wait_after(self, error: Exception) -> None:
        """Sleep until the next attempt is due, or raise UnreachableError to give up."""
        asked = error.seconds if isinstance(error, TransientError) else 0
        seconds = max(asked, FIRST_WAIT * 2**self._failures)
        self._failures += 1
        is_too_late = time.monotonic() + seconds > self._started + FIRST_ANSWER_SECONDS
        cause = _cause(error)
        if not self._has_answered and (is_too_late or self._failures == ATTEMPTS):
            raise UnreachableError(
                f"Cannot reach {self._url} ({cause}). Check the network and the address."
            ) from error
        if self._failures == ATTEMPTS or asked > LONGEST_WAIT:
            why = f"asks to wait {asked:.0f} s" if asked > LONGEST_WAIT else "keeps failing"
            raise UnreachableError(
                f"{self._url} {why} ({cause}). "
                "Run the same command later: it goes on from where it stopped."
            ) from error
        if self._has_answered and seconds >= 5:
            notice(f"{self._url}: {cause}. Trying again in {seconds:.0f} s.")
        time.sleep(seconds)

    def _check_response(self, response: requests.Response, **options: object) -> None:
        self._has_answered = True
        if response.status_code in _TRANSIENT_STATUSES:
            response.close()
            raise TransientError(f"HTTP {response.status_code}", retry_after(response.headers))


def _cause(error: BaseException) -> str:
    """The innermost cause's message, without the layers that the libraries wrap around it."""
    if isinstance(error, TransientError):
        return str(error)
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, OSError):
        return str(error.strerror or error)
    return "the reply was cut short"
