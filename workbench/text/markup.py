"""The prose of an HTML or Markdown text, which can still point into the source."""

import re

from workbench.errors import WorkbenchError, notice
from workbench.text.cleaning import Edited

HTML, MARKDOWN, PLAIN = "html", "markdown", "plain"

_PAGE = re.compile(
    r"[\s\ufeff]*+(?:(?:<\?xml[^>]*+>|<!--.{0,2000}?-->)\s*+){0,5}+<(?:!doctype\s+)?html\b",
    re.IGNORECASE | re.DOTALL,
)
_FEW_WORDS = 20
_HARDLY_ANY = 0.05  # of the characters


def markup_by_opening(text: str) -> str:
    """HTML for a whole page, and else PLAIN: a text may well quote a tag or two."""
    return HTML if _PAGE.match(text) else PLAIN


def prose_of(source: str, markup: str, label: str = "The text") -> Edited:
    """The source's prose, without code, menus and the targets of links. `label` begins messages."""
    if markup == PLAIN:
        return Edited.of(source)
    if markup == HTML:
        from workbench.text.html_prose import read_html as read
    else:
        from workbench.text.markdown_prose import read_markdown as read
    try:
        prose = read(source)
    except WorkbenchError as error:
        raise WorkbenchError(f"{label} {error}. Mend it, or give --markup plain.") from error
    edited = prose.edited()
    kept, lost = len(edited.text.split()), prose.words_left_out
    if lost > max(kept, _FEW_WORDS):
        notice(
            f"{label}: {lost:,} of its {kept + lost:,} words are left out as menus, code or "
            "hidden text. To read them, save the page as plain text."
        )
    elif len(edited.text) < _HARDLY_ANY * len(source) and kept < _FEW_WORDS:
        notice(f"{label} has hardly any text. If a script writes it, save it from a browser.")
    return edited
