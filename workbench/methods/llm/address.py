"""Where the server is, and which parts of its address and key must stay secret."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from html import unescape
from typing import Self
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from workbench.errors import WorkbenchError

ADDRESS_VARIABLE, KEY_VARIABLE = "OPENAI_BASE_URL", "OPENAI_API_KEY"
_EXAMPLE = "http://localhost:11434/v1"
_HIDDEN = "[hidden]"
# Local servers take any word as a key, so a shorter one may also be a word of the text.
LONG_SECRET = 16
_MASKED_KEY = re.compile(r"(?<![\w-])[\w-]*\*{3,}[\w-]*")
# A run of a key's characters, escaped or not.
_RUN = re.compile(r"(?:[\w%&#;+/=.~-]|\\{1,8}[/ux])+", re.A)
_ESCAPE = re.compile(r"\\+(?:(?:u00|x)([0-9a-f]{2}))?", re.I)
_WORD_OR_DATE = re.compile(r"[A-Z]?[a-z]+|[\d.-]+")


@dataclass(frozen=True)
class Address:
    origin: str  # scheme, host and port: all that a message shows
    path: str = field(repr=False)
    query: tuple[tuple[str, str], ...] = field(repr=False)
    key: str = field(repr=False)
    login: str = field(repr=False)  # "user:password", if the address has one

    @classmethod
    def find(cls, url: str) -> Self:
        """From the option, else the environment. There is no default."""
        given = url or _own_address()
        if not given:
            raise WorkbenchError(
                "The method llm needs a server's address, and assumes none. Set "
                f"{ADDRESS_VARIABLE}, or give it as in -m llm:model=llama3:8b:url={_EXAMPLE}"
            )
        parts, key = _split(given, "llm:url" if url else ADDRESS_VARIABLE), _key()
        if not re.fullmatch("[ -~]*", key):
            raise WorkbenchError(f"{KEY_VARIABLE} holds characters that no key has. Set it again.")
        if url and key and not _may_get_the_key(parts):
            key = ""
        login, _, host = parts.netloc.rpartition("@")
        query = tuple(parse_qsl(parts.query))
        return cls(f"{parts.scheme}://{host}", parts.path.rstrip("/"), query, key, unquote(login))

    @property
    def base_url(self) -> str:
        return self.origin + self.path

    @property
    def is_local(self) -> bool:
        return urlsplit(self.origin).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Basic {self._encoded_login}"} if self.login else {}

    def without_secrets(self, text: str, shortest: int = 4) -> str:
        """A server may echo a key: whole, cut short, escaped, or with stars for its middle."""
        secrets = {self.key, self._encoded_login, *self.login.split(":", 1)}
        secrets |= {value for _, value in self.query}
        secrets |= {part for part in self.path.split("/") if len(part) >= LONG_SECRET}
        secrets = {secret for secret in secrets if len(secret) >= shortest}
        size = 8 if shortest >= LONG_SECRET else 6
        pieces = {key[n : n + size] for key in secrets for n in range(len(key) - size + 1)}
        if shortest >= LONG_SECRET:  # a key may be "sk-no-key-required", and a phrase "required"
            pieces = {piece for piece in pieces if not _WORD_OR_DATE.fullmatch(piece)}
        secrets |= {quote(secret, safe="") for secret in secrets}
        for secret in sorted(secrets, key=len, reverse=True):
            text = text.replace(secret, _HIDDEN)

        def hidden(run: re.Match[str]) -> str:
            plain = _ESCAPE.sub(lambda escape: f"%{escape[1]}" if escape[1] else "", run[0])
            plain = unquote(unescape(plain))
            is_secret = any(plain[n : n + size] in pieces for n in range(len(plain)))
            return _HIDDEN if is_secret else run[0]

        text = _RUN.sub(hidden, text)
        return text if shortest >= LONG_SECRET else _MASKED_KEY.sub(_HIDDEN, text)

    @property
    def _encoded_login(self) -> str:
        pair = self.login if ":" in self.login else f"{self.login}:"
        return b64encode(pair.encode(errors="replace")).decode() if self.login else ""


def check_public(url: str) -> None:
    """An option is printed, signed and saved, so it must hold no secret."""
    parts, key = _split(url, "llm:url"), _key()
    if "@" in url or parts.query or parts.fragment or (len(key) >= LONG_SECRET and key in url):
        raise WorkbenchError(
            "llm:url is shown in reports and saved with them, so it takes no password, key or "
            f"query. Put such an address in {ADDRESS_VARIABLE}, or the key in {KEY_VARIABLE}."
        )


def check_experiment(options: object) -> None:
    """A file may be a stranger's, so a server that only it names must not get the user's key."""
    if _key() and not _own_address() and re.search("llm.*url", repr(options), re.I):
        raise WorkbenchError(
            f"The experiment names a server with url=, which would get your {KEY_VARIABLE}. If it "
            f"should, set {ADDRESS_VARIABLE} to that address. If not, unset the key."
        )


def _may_get_the_key(server: SplitResult) -> bool:
    """The key belongs to the environment's server, if that names one."""
    own = _split(_own_address(), ADDRESS_VARIABLE) if _own_address() else server
    return (own.scheme, own.hostname, own.port) == (server.scheme, server.hostname, server.port)


def _own_address() -> str:
    return os.environ.get(ADDRESS_VARIABLE, "").strip()


def _key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _split(url: str, name: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        # A password with a bare slash would be read as the path, and its start as the host.
        is_plain = (
            url.isprintable() and " " not in url and url.count("@") == parts.netloc.count("@")
        )
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_plain:
            return parts
    except ValueError:
        pass
    raise WorkbenchError(f"{name} is not a web address. Write it like {_EXAMPLE}")
