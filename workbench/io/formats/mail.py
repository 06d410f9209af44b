"""Mail: a message's subject and its sender's own words, without quoted replies and signatures."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.files import RawRecord, decoded
from workbench.io.formats.base import DocumentFormat, InputFile, RecordFormat
from workbench.text.markup import HTML, prose_of

_HEADERS = re.compile(rb"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){2,}+")
_OF_A_MAIL = {b"from", b"subject", b"received", b"message-id", b"mime-version", b"content-type"}
_MAILBOX = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_PREFIXES = r"(?i)\A(?:\s*+(?:(?:re|aw|sv|vs|antw|r|rif|res|απ|odp|{0})\s?(?:\[\d+\])?:))++"
_FORWARD = "fwd?|wg|tr|rv|enc|vb|vl|i|doorst|πρθ|pd"
# Outlook quotes a message under its headers, in the sender's language.
_QUOTED_HEADERS = r"""(?mx)^(?:[-_]{2,}.*+\s++)?
    \*?(?:From|Fra|Von|Από|De|Lähettäjä|Da|Van|Från|Od|От)\s?:.++
    (?:\n++\*?\w[\w .-]{0,20}\s?:.*+){2,}+"""
_PHONE = r"""(?imx)^
    (?=sen[td]t?\ |von\ m|envoy|[ei]nvia|verzonden|verstuurd|skickat|lähetetty|στάλθηκε|get\ o)
    (?:\S+\ ){1,4}(?:iPhone|iPad|Android|Galaxy|Outlook\ \w+\ iOS)\S*(?:\ \S+){0,2}\s*\Z"""
_LINES_OF_A_SIGNATURE = 15
_FEW_WORDS = r"\w[\w.'-]*+(?: [\w.'-]++){0,3}(?<!\.)"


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
    is_forwarded = bool(re.match(rf"(?i)\s*({_FORWARD})\s?:", subject))
    subject = re.sub(_PREFIXES.format(_FORWARD), "", subject).strip()
    texts = [subject]
    for body in bodies:
        # What is forwarded is the message's matter, and what is answered is not.
        parts = re.split(_QUOTED_HEADERS, "\n".join(body.splitlines()))[: 1 + is_forwarded]
        texts += [_without_signature(_without_quotes(part, is_forwarded), sender) for part in parts]
    limits.DOCUMENT.check(sum(map(len, texts)), place)
    return subject, "\n\n".join(filter(None, texts))


def _header(message: Any, name: str) -> str:
    """As free text, since the parser of addresses is slow, and fails on many."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    return str(message.policy.header_fetch_parse("subject", raw[:2000]))


def _bodies(part: Any, code_page: str | None, place: str) -> list[str]:
    """The texts that a mail program shows. Pictures may cut one into several."""
    kind = part.get_content_type()
    if part.is_multipart():
        inner = (_bodies(child, code_page, place) for child in part.get_payload())
        is_choice = kind in ("multipart/alternative", "multipart/related")
        return next(filter(None, inner), []) if is_choice else list(chain(*inner))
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


def _without_quotes(body: str, is_forwarded: bool) -> str:
    """Without the lines that begin with >, and without "On Monday, Ann wrote:" above them."""
    kept: list[str] = []
    for is_quoted, group in groupby(body.split("\n"), lambda line: line.lstrip().startswith(">")):
        lines = list(group)
        if not is_quoted:
            kept.append("\n".join(lines).strip("\n"))
        elif is_forwarded:
            unquoted = "\n".join(line.lstrip("> ") for line in lines)
            kept.append(re.sub(_QUOTED_HEADERS, "", unquoted))
        elif kept and kept[-1].rstrip().endswith(":"):
            *own, before, last = "", *kept[-1].rstrip().split("\n")
            is_wrapped = re.search(r"\d:\d\d|\d{4}", before) and not re.search(r"\d:\d\d", last)
            kept[-1] = "\n".join(own if is_wrapped else [*own, before])
    return "\n\n".join(kept)


def _without_signature(body: str, sender: str) -> str:
    """It begins at "-- ", or near the end with a line like "Best regards," or the sender's name."""
    body = re.sub(_PHONE, "", re.split(r"(?m)^-- $", body)[0].strip()).strip()
    names = re.findall(r"\w{2,}", sender.partition("@")[0])
    lines = list(re.finditer(r"\S.*", body))[-_LINES_OF_A_SIGNATURE - 1 :]
    for before, line in pairwise(lines):
        own, rest = body[: line.start()], body[line.end() :]
        is_apart = before[0].rstrip().endswith(tuple(".?!")) or own.rstrip(" ").endswith("\n\n")
        is_closing = re.fullmatch(rf"{_FEW_WORDS},\s*", line[0]) and not _has_sentence(rest)
        is_name = re.fullmatch(rf"{_FEW_WORDS}\s*", line[0]) and line[0].split()[0] in names
        if (is_closing and is_apart) or (is_name and line[0].istitle()) or line[0].strip() == "--":
            if is_name and before.start() and re.fullmatch(rf"{_FEW_WORDS}[,!]?\s*", before[0]):
                own = body[: before.start()]  # "Kind regards", in any language
            return "\n\n".join([own.strip(), *re.findall(r"(?m)^P\.? ?S\b.*(?:\n.+)*", rest)])
    return body


def _has_sentence(text: str) -> bool:
    return bool(re.search(r"\w \w+ \w{3,}[.?!](?!\S)", text))


def _begins_as_mail(file: InputFile) -> bool:
    headers = _HEADERS.match(file.first_bytes)
    names = set(re.findall(rb"(?m)^[\w-]+", headers[0].lower())) if headers else set()
    return len(names & _OF_A_MAIL) > 1 and not file.markup


MESSAGE = DocumentFormat(_read_message, (".eml", ".mht", ".mhtml"), _begins_as_mail)
MAILBOX = RecordFormat(_read_mailbox, (".mbox",), lambda file: _MAILBOX.match(file.first_bytes))
