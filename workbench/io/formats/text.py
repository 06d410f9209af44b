"""Plain text, HTML and Markdown: a file is one document."""

import re

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.formats.base import DocumentFormat, InputFile
from workbench.text.markup import HTML, MARKDOWN, PLAIN

_MARKUPS = {".html": HTML, ".htm": HTML, ".xhtml": HTML, ".md": MARKDOWN, ".markdown": MARKDOWN}
_MARKUP_START = re.compile(r"\s*+<(!doctype|html|\?xml|mediawiki)\b", re.IGNORECASE)
_HTML = re.compile(r"<(!doctype\s+)?html\b", re.IGNORECASE)


def refuse_markup(file: InputFile) -> None:
    if _MARKUP_START.match(file.opening):
        raise WorkbenchError(
            f"{file.name} is an HTML or XML file, not plain text. Save its text as a .txt file."
        )


def _read(file: InputFile) -> Text:
    markup = file.markup or _MARKUPS.get(file.suffix)
    if not markup and _MARKUP_START.match(file.opening) and _HTML.search(file.opening):
        markup = HTML
    if not markup:
        refuse_markup(file)
    return Text(
        str(file.path), limits.DOCUMENT.joined(file.lines, file.name), markup=markup or PLAIN
    )


MARKED_UP = DocumentFormat(_read, tuple(_MARKUPS))
PLAIN_TEXT = DocumentFormat(_read)  # of a file that fits no other format
