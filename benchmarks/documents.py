"""One long document in each format, read by the workbench and by the bare library."""

import email.policy
import textwrap
from html import escape
from pathlib import Path

import docx
import pypdfium2
from justhtml import JustHTML
from markdown_it import MarkdownIt

from benchmarks.corpus import real_articles, up_to
from benchmarks.harness import Work, scratch
from tests.documents import mail, pdf, word
from workbench import Workbench
from workbench.runtime.workers import chunks


def _pdf(paragraphs: list[str]) -> bytes:
    lines = (line for text in paragraphs for line in [*textwrap.wrap(text, 85), ""])
    pages = ([(780 - 14 * n, line) for n, line in enumerate(page)] for page in chunks(lines, 50))
    return pdf(*([*page, (40, f"Page {number}")] for number, page in enumerate(pages)))


def _marked_up(form: str, paragraphs: list[str]) -> bytes:
    return "".join(
        form.format(escape(text[:20]), escape(text[20:])) for text in paragraphs
    ).encode()


# For each: how it is written, the peer, and how the peer reads it.
KINDS = {
    "PDF": (
        _pdf,
        "PDFium",
        lambda path: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)],
    ),
    "Word": (
        lambda paragraphs: word(*paragraphs),
        "python-docx",
        lambda path: [paragraph.text for paragraph in docx.Document(path).paragraphs],
    ),
    "mail": (
        lambda paragraphs: bytes(mail("\n\n".join(paragraphs))),
        "`email`",
        lambda path: email.message_from_bytes(
            path.read_bytes(), policy=email.policy.default
        ).get_content(),
    ),
    "HTML": (
        lambda paragraphs: _marked_up('<p><a href="/a">{}</a>{}</p>\n', paragraphs),
        "justhtml",
        lambda path: JustHTML(path.read_text(), sanitize=False).to_text(),
    ),
    "Markdown": (
        lambda paragraphs: _marked_up("[{}](/a){}\n\n", paragraphs),
        "markdown-it",
        lambda path: MarkdownIt().parse(path.read_text()),
    ),
}
_SUFFIXES = {"Word": "docx", "mail": "eml"}


def _write(kind: str, words: int) -> Path:
    texts = (article.text for article in up_to(words, real_articles()))
    paragraphs = [line for text in texts for line in text.splitlines() if line]
    path = scratch() / f"a.{_SUFFIXES.get(kind, kind.lower())}"
    path.write_bytes(KINDS[kind][0](paragraphs))
    return path


def ours(kind: str, words: int) -> Work:
    bench, path = Workbench(scratch()), _write(kind, words)
    list(bench.read_texts(_write(kind, 100), "en"))
    return lambda: list(bench.read_texts(path, "en")), words


def peers(kind: str, words: int) -> Work:
    read, path = KINDS[kind][2], _write(kind, words)
    read(_write(kind, 100))
    return lambda: read(path), words
