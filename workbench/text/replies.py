"""What a mail's sender wrote, without quoted replies and signatures. In doubt, a text stays."""

import re
from itertools import groupby, pairwise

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


def own_words(subject: str, sender: str, bodies: list[str]) -> list[str]:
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
