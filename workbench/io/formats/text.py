"""Plain text, HTML and Markdown: a file is one document."""

from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.formats import front_matter
from workbench.io.formats.base import DocumentFormat, InputFile
from workbench.text.markup import HTML, MARKDOWN, markup_by_opening

_MARKUPS = dict.fromkeys((".html", ".htm", ".xhtml"), HTML)
_MARKUPS |= dict.fromkeys(front_matter.SUFFIXES, MARKDOWN)


def markup_of(file: InputFile) -> str:
    if markup := file.markup or _MARKUPS.get(file.suffix):
        return markup
    return MARKDOWN if front_matter.begins_as_post(file) else markup_by_opening(file.opening)


def _read(file: InputFile) -> Text:
    text = limits.DOCUMENT.joined(file.lines, file.name)
    return Text(str(file.path), text, markup=markup_of(file))


MARKED_UP = DocumentFormat(_read, tuple(_MARKUPS))
PLAIN_TEXT = DocumentFormat(_read)  # of a file that fits no other format
