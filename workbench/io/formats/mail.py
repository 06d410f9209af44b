"""A mail, or a mailbox of them: the subject, and the sender's own words."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.files import RawRecord, decoded
from workbench.io.formats.base import DocumentFormat, InputFile, RecordFormat
from workbench.text.markup import HTML, prose_of
from workbench.text.replies import own_words

_HEADERS = re.compile(rb"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){2,}+")
_OF_A_MAIL = {b"from", b"subject", b"received", b"message-id", b"mime-version", b"content-type"}
_MAILBOX = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_STUB = 200  # characters, as of "Your program cannot show this mail"


def _read_message(file: InputFile) -> Text:
    content = file.content(limits.MAIL)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # saved by an editor
        content = decoded(content, None, file.name).encode()
    subject, text = _subject_and_text(content.removeprefix(codecs.BOM_UTF8), file, file.name)
    return Text(str(file.path), text, subject)


def _read_mailbox(file: InputFile) -> Iterator[RawRecord]:
    for number, content in enumerate(_messages(file), 1):
        place = f"{file.name}, message {number}"
        try:
            subject, text = _subject_and_text(content, file, place)
            yield place, {"id": f"{file.path}:{number}", "title": subject, "text": text}
        except WorkbenchError as error:
            file.on_error(error)


def _messages(file: InputFile) -> Iterator[bytes]:
    """The standard library's reader takes neither a pipe nor a compressed file."""
    message = bytearray()
    while line := file.stream.readline(limits.LINE.characters):
        if message and _MAILBOX.match(line):
            yield bytes(message)
            message.clear()
        message += line[1:] if line.startswith(b">From ") else line
        limits.MAIL.check(len(message), f"A message of {file.name}")
    yield from [bytes(message)] if message else []


def _subject_and_text(content: bytes, file: InputFile, place: str) -> tuple[str, str]:
    from email import message_from_bytes, policy

    content = re.sub(rb"\r\n?", b"\n", content)
    for header in re.finditer(rb"(?im)^content-.*+(?:\n[ \t].*+)*+", content):
        limits.MIME_HEADER.check(len(header[0]), f"{place} has a header that")
    # The parser does not expect a space at the end of these lines.
    content = re.sub(rb"(?im)(^content-.*\S|=|^)[ \t]++$", rb"\1", content)
    try:
        message = message_from_bytes(content, policy=policy.default)
        subject, sender = (_header(message, name) for name in ("subject", "from"))
        kinds = " ".join(part.get_content_type() for part in message.walk())
        bodies = _bodies(message, file.code_page, place)
    except (LookupError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise WorkbenchError(
            f"{place} is a damaged mail ({error!s:.80}). Save it again."
        ) from error
    if re.search("encrypted|pkcs7-mime", kinds) or "-----BEGIN PGP MESSAGE-----" in "".join(bodies):
        raise WorkbenchError(f"{place} is an encrypted mail. Save its text from your mail program.")
    if not message.keys():
        raise WorkbenchError(f"{place} is no mail, since it has no headers. Name it .txt.")
    subject, *texts = own_words(subject, sender, bodies)
    limits.DOCUMENT.check(_size(texts), place)
    return subject, "\n\n".join(filter(None, (subject, *texts)))


def _header(message: Any, name: str) -> str:
    """As free text, since the parser of addresses is slow, and fails on many."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return str(message.policy.header_fetch_parse("subject", raw[:2000]))


def _bodies(part: Any, code_page: str | None, place: str) -> list[str]:
    """The texts that a mail program shows. Pictures may cut one into several."""
    kind = part.get_content_type()
    if part.is_multipart():
        inner = (_bodies(child, code_page, place) for child in part.get_payload())
        if kind not in ("multipart/alternative", "multipart/related"):
            return list(chain(*inner))
        first = next(filter(None, inner), [])
        return max([first, *inner], key=_size) if _size(first) < _STUB else first
    if part.is_attachment() or not kind.startswith(("text/plain", "text/html", "multipart/")):
        return []
    declared, payload = part.get_content_charset("ascii"), part.get_payload(decode=True)
    # A label is often wrong where the bytes are UTF-8, but ISO-2022 is valid UTF-8 too.
    is_escaped = declared.startswith("iso-2022")
    text = part.get_content() if is_escaped else decoded(payload, code_page, place, declared)
    limits.DOCUMENT.check(len(text), place)
    if kind == "text/html":
        text = prose_of(text, HTML, place).text
    elif part.get_param("delsp", "").lower() == "yes":
        text = re.sub(" \r?\n", "", text)
    return [text] if text.strip() else []


def _size(texts: list[str]) -> int:
    return sum(map(len, texts))


def _begins_as_mail(file: InputFile) -> bool:
    headers = _HEADERS.match(file.first_bytes)
    names = set(re.findall(rb"(?m)^[\w-]+", headers[0].lower())) if headers else set()
    return len(names & _OF_A_MAIL) > 1 and not file.markup


MESSAGE = DocumentFormat(_read_message, (".eml", ".mht", ".mhtml"), _begins_as_mail)
MAILBOX = RecordFormat(_read_mailbox, (".mbox",), lambda file: _MAILBOX.match(file.first_bytes))
