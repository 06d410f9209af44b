"""A mail, or a mailbox of them: the subject, and what the sender wrote.

Quoted replies and signatures are left out. In doubt, a text stays.
"""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.files import decoded
from workbench.io.formats.base import DocumentFormat, InputFile, RawRecords, RecordFormat
from workbench.text.markup import HTML, prose_of

_HEADERS = re.compile(rb"(?:[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+){2,}+")
_OF_A_MAIL = {b"from", b"subject", b"received", b"message-id", b"mime-version", b"content-type"}
_MAILBOX = re.compile(rb"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d")
_STUB = 200  # characters, as of "Your program cannot show this mail"

_FORWARD = "fwd?|wg|tr|rv|enc|vb|vl|i|doorst|πρθ|pd"
_TAGS = r"(?:\s*+\[[^\]]*+\])*+\s*+"  # as in "[EXTERNAL] FW: Printer"
_PREFIXES = rf"(?i)\A(?:{_TAGS}(?:re|aw|sv|vs|antw|r|rif|res|απ|odp|{_FORWARD})\s?(?:\[\d+\])?:)++"
# Outlook quotes a message under its headers, in the sender's language.
# After a colon, the sender has pasted them.
_QUOTED_HEADERS = r"""(?mx)^(?<!:\n)(?<!:\n\n)(?:[-_]{2,}.*+\s++)?
    \*?(?:From|Fra|Von|Από|De|Lähettäjä|Da|Van|Från|Od|От)\s?:.++
    (?=(?:\n++.++){0,4}?\n++\*?(?:Sent|Sendt|Gesendet|Envoyé|Enviad|Inviato|Verzonden|Skickat|Lähetetty
        |Subject|Emne|Betreff|Θέμα|Asunto|Aihe|Objet|Oggetto|Onderwerp|Assunto|Ämne|Temat|Тема))
    (?:\n++\*?\w[\w .-]{0,20}\s?:.*+){2,}+"""
_WROTE = r"\d:\d\d|@|wr[io]te|schr(ieb|eef)|écrit|escr[ei]|scritto|skrev|kirjoitti|έγραψε|Quoting"
_PLACEHOLDER = r"(?m)\[(?:cid|image):[^\]\n]{0,200}\]|^##-.*-##$"
_DISCLAIMER = "confiden|vertraulich|vertrouwelijk|luottamuksel|fortrolig|konfiden|riservat|εμπιστ"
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


def _read_mailbox(file: InputFile) -> RawRecords:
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
    subject, *texts = _own_words(subject, sender, bodies)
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


def _own_words(subject: str, sender: str, bodies: list[str]) -> list[str]:
    """The subject without "Re:", and then the texts."""
    # In Finnish, VS marks a reply.
    forward = _FORWARD + "|vs" * any("\nFra:" in body for body in bodies)
    is_forwarded = bool(re.match(rf"(?i){_TAGS}({forward})\s?:", subject))
    texts = [re.sub(_PREFIXES, "", subject).strip()]
    for body in bodies:
        # What is forwarded is the message's matter, and what is answered is not.
        body = re.sub(_PLACEHOLDER, "", "\n".join(body.splitlines()))
        parts = re.split(_QUOTED_HEADERS, body)[: 1 + is_forwarded]
        texts += [_without_signature(_without_quotes(part, is_forwarded), sender) for part in parts]
    return texts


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
            if is_wrapped or re.search(_WROTE, last):
                kept[-1] = "\n".join(own if is_wrapped else [*own, before])
    return "\n\n".join(kept)


def _without_signature(body: str, sender: str) -> str:
    """It begins at "-- ", or near the end with a line like "Best regards," or the sender's name."""
    body = re.sub(_PHONE, "", re.split(r"(?m)^-- $", body)[0].strip()).strip()
    name = re.findall(r"\w{2,}", sender.partition("<")[0] or sender.partition("@")[0])
    lines = list(re.finditer(r"\S.*", body))[-_LINES_OF_A_SIGNATURE - 1 :]
    for before, line in pairwise(lines):
        own, (block, *rest) = body[: line.start()], re.split(r"\n\s*\n", body[line.start() :])
        is_apart = before[0].rstrip().endswith(tuple(".?!")) or own.rstrip(" ").endswith("\n\n")
        is_closing = is_apart and re.fullmatch(rf"(?:{_FEW_WORDS},|--)\s*", line[0])
        words = re.findall(r"\w{2,}", re.split("[|,]", line[0])[0])
        is_name = words and {*words} <= {*name} and not before[0].rstrip().endswith(":")
        goes_on = _has_sentence(block) or (is_closing and block.partition("\n")[2][:1].islower())
        if (is_closing or is_name) and not goes_on:
            if is_name and before.start() and re.fullmatch(rf"{_FEW_WORDS}[,!]?\s*", before[0]):
                own = body[: before.start()]  # "Kind regards", in any language
            # What follows may be a postscript or a log, but also an address or a disclaimer.
            more = (p for p in rest if _has_sentence(p) or re.search(r"(?m)^P\.? ?S\b|:$", p))
            return "\n\n".join(
                [own.strip(), *(p for p in more if not re.search(_DISCLAIMER, p.lower()))]
            )
    return body


def _has_sentence(text: str) -> bool:
    return bool(re.search(r"\w \w+ \w{3,}[.?!](?!\S)|[。！？]", text))


def _begins_as_mail(file: InputFile) -> bool:
    headers = _HEADERS.match(file.first_bytes)
    names = set(re.findall(rb"(?m)^[\w-]+", headers[0].lower())) if headers else set()
    return len(names & _OF_A_MAIL) > 1 and not file.markup


MESSAGE = DocumentFormat(_read_message, (".eml", ".mht", ".mhtml"), _begins_as_mail)
MAILBOX = RecordFormat(_read_mailbox, (".mbox",), lambda file: _MAILBOX.match(file.first_bytes))
