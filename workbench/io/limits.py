"""How large an input may be. Each limit lies well above real use; docs/formats.md lists them."""

import io
from collections.abc import Iterable
from typing import NamedTuple

from workbench.errors import WorkbenchError


class Limit(NamedTuple):
    characters: int
    unit: str
    cure: str
    counted: str = "characters"

    def check(self, characters: int, place: str) -> None:
        if characters > self.characters:
            most = f"{self.characters:,} {self.counted} {self.unit}"
            raise WorkbenchError(f"{place} is longer than the limit of {most}. {self.cure}")

    def joined(self, lines: Iterable[str], place: str) -> str:
        """The lines as one text. None is read once they are past the limit."""
        text, size = io.StringIO(newline=""), 0
        for line in lines:
            self.check(size := size + text.write(line), place)
        return text.getvalue()


DOCUMENT = Limit(10_000_000, "a document", "Split it into several documents.")
LINE = Limit(32_000_000, "a line", "Write a paragraph or a record a line.")
JSON = Limit(LINE.characters, "for JSON that is read in one piece", "Write one JSON object a line.")
# Also once its abbreviations are written out: each @string can double the one before it.
BIBTEX = Limit(LINE.characters, "of BibTeX", "Split it, or export it as RIS.")
LATEX = Limit(100_000, "of LaTeX", "Export it as RIS or CSV.")
# Python's parser takes hundreds of bytes for each character.
LIST = Limit(1_000_000, "for a list in a cell", "Save the file as JSON Lines.")
TERM = Limit(1_000, "a term", "Give a term a line.")
SPAN = Limit(1_000, "a phrase", "Mark phrases, not passages.")
FRONT_MATTER = Limit(100_000, "of front matter", "Keep its title and tags.")
FILE = Limit(500_000_000, "for a file that is read in one piece", "Split it.", "bytes")
MAIL = Limit(100_000_000, "a mail", "Remove its attachments.", "bytes")
# Python parses it in quadratic time.
MIME_HEADER = Limit(4_000, "for a header such as Content-Type", "Save the mail's text.")
PAGES = Limit(10_000, "a PDF file", "Split it.", "pages")
NESTING = 100
# Text compresses about 5 to 1, and a wiki's history 50 to 1, however large the file is.
EXPANSION_RATIO = 300
EXPANSION_ALLOWANCE = 32 * 2**20


def check_expansion(packed: int, unpacked: int, place: str) -> None:
    if unpacked > EXPANSION_ALLOWANCE + EXPANSION_RATIO * packed:
        raise WorkbenchError(
            f"{place} expands past the limit of {EXPANSION_RATIO} times its compressed size, "
            "which real text does not. If you trust the file, unpack it first."
        )


def check_zip(content: bytes, place: str) -> None:
    from zipfile import ZipFile

    members = ZipFile(io.BytesIO(content)).infolist()
    check_expansion(len(content), sum(member.file_size for member in members), place)


def check_nesting(value: object, place: str) -> None:
    level = [value]
    for _ in range(NESTING + 1):
        parents = [item for item in level if isinstance(item, dict | list)]
        if not parents:
            return
        level = [c for item in parents for c in (item.values() if isinstance(item, dict) else item)]
    raise too_deep(place)


def too_deep(place: str) -> WorkbenchError:
    return WorkbenchError(f"{place} is nested past the limit of {NESTING} levels. Flatten it.")
