"""A PDF file's text, in paragraphs, without running heads and page numbers."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from itertools import chain, pairwise
from statistics import median
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.formats.base import DocumentFormat, InputFile

_PDFIUM = threading.Lock()  # it is not safe for threads, even on different files
_HYPHEN = "\x02"  # how PDFium gives a hyphen at a line's end
_LINE = re.compile(rf"\S(?:[^\r\n{_HYPHEN}]*[^\s{_HYPHEN}])?{_HYPHEN}?")
_UNREADABLE = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_DIGITS_AFTER_WORD = re.compile(r"(?<=[^\W\d_]{3})\d")
_NUMBER = re.compile(r"\d+|\b(?:[ivx]{1,7}|[IVX]{1,7})\b")
_PAGE_NUMBER = re.compile(r"\W*(?:\w+\.? )?#(?: ?(?:/|\w{1,3}) ?#)?\W*")  # as in "Page # of #"
# Older TeX draws an accent as a character of its own, which may come a line later.
_ACCENTS = dict(zip("¨´`ˆ˜˚ˇ¸", "\u0308\u0301\u0300\u0302\u0303\u030a\u030c\u0327", strict=True))
_LOOSE_ACCENT = re.compile(rf"(?<!\s)\s*+([{''.join(_ACCENTS)}])\s*+")
_NEAR = 150  # characters from an accent to its letter
_GONE = "\x01"  # keeps the place of what is taken out
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_MARGIN = 0.2  # of a page's height
_LINES_OF_A_HEAD = 4
_SHARE_WITH_A_HEAD = 1 / 6
_SPACING = 1.6  # font sizes from one line to the next, if a page does not show its own
_SPARSE, _CELL_GAP = 0.7, 3  # in font sizes: for each character of a table's row, and between cells
_PARAGRAPH_GAP, _OTHER_SIZE, _SHORT_LINE = 1.25, 1.12, 0.75


class _Line(NamedTuple):
    text: str
    height: float  # of its baseline, in points above the page's middle
    width: float
    size: float  # of its font
    is_in_margin: bool


def _read(file: InputFile) -> Text:
    pdfium, content = file.needs("pypdfium2", "a PDF file", "documents"), file.content()
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(content)) as document:
            pages = list(_pages(pdfium.raw, document, file.name))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            cause = "is an encrypted PDF file. Save a copy without the password"
        else:
            cause = "is a damaged PDF file, or not a PDF at all. Get a whole copy of it"
        raise WorkbenchError(f"{file.name} {cause}.") from error
    text = "".join(_paragraphs(_without_running_lines(pages)))
    readable, unreadable = _UNREADABLE.subn(" ", text)
    if unreadable > sum(map(str.isalpha, readable)):
        raise WorkbenchError(f"{file.name} has fonts that hide their letters. Run OCR on it.")
    readable = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), readable)
    # PDFium gives an emoji in two halves.
    whole = readable.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Text(str(file.path), unicodedata.normalize("NFC", whole).strip())


def _pages(raw: Any, document: Any, name: str) -> Iterator[list[_Line]]:
    limits.PAGES.check(len(document), name)
    characters = scans = with_text = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            limits.DOCUMENT.check(characters := characters + text.count_chars(), name)
            lines = list(_lines(raw, text, page.get_bbox()))
            pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
            # A scanner or an archive may stamp a line or two on the picture.
            is_scan = len(lines) < 3 and any(_fills(page, picture) for picture in pictures)
            scans, with_text = scans + is_scan, with_text + bool(lines and not is_scan)
            yield lines
    if not with_text:
        kind = "a scanned PDF file, with pictures for text" if scans else "a PDF file with no text"
        raise WorkbenchError(f"{name} is {kind}. Run OCR on it, for instance with ocrmypdf.")
    if scans:
        notice(f"{name}: {scans:,} of its {len(document):,} pages are pictures, and are not read.")


def _fills(page: Any, picture: Any) -> bool:
    left, bottom, right, top = picture.get_bounds()
    return bool(2 * (right - left) * (top - bottom) > math.prod(page.get_size()))


def _lines(raw: Any, page: Any, box: tuple[float, ...]) -> Iterator[_Line]:
    left, bottom, right, top = box

    def place(index: int) -> tuple[float, float, float, bool]:
        """Along the line and across it, which may be turned; the font's size; if in a margin."""
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
        raw.FPDFText_GetMatrix(page.raw, index, matrix)
        turn = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(turn), math.sin(turn)
        east, north = x.value - (left + right) / 2, y.value - (bottom + top) / 2
        up, extent = north * cos - east * sin, abs((top - bottom) * cos) + abs((right - left) * sin)
        size = raw.FPDFText_GetFontSize(page.raw, index) * math.hypot(matrix.c, matrix.d)
        return east * cos + north * sin, up, abs(size), abs(up) > (0.5 - _MARGIN) * extent

    for line in _LINE.finditer(_characters(raw, page)):
        start, text = line.start(), list(line[0])
        letters = [index for index, letter in enumerate(text, start) if letter.strip(f" {_GONE}")]
        letters = letters or [start]
        first, middle, last = map(place, (letters[0], letters[len(letters) // 2], letters[-1]))
        # The median, since one of the three may be a bullet or a raised number.
        _, height, size, is_in_margin = map(median, zip(first, middle, last, strict=True))
        width = abs(last[0] - first[0])
        for digit in _DIGITS_AFTER_WORD.finditer(line[0]):
            if place(start + digit.start())[1] > height + size / 5:  # a footnote's mark
                text[digit.start()] = f" {digit[0]}"
        for end, following in pairwise(letters) if width > _SPARSE * size * len(text) else ():
            if following > end + 1 and place(following)[0] - place(end)[0] > _CELL_GAP * size:
                text[end - start] += " |"
                text[-1] = f"{line[0][-1]} |"
        shown = "".join(text).replace(_HYPHEN, "-").replace(_GONE, "")
        yield _Line(shown, height, width, size, is_in_margin > 0)


def _characters(raw: Any, page: Any) -> str:
    """A character for each of PDFium's, with each loose accent on the letter that it overlaps."""
    codes = (raw.FPDFText_GetUnicode(page.raw, index) for index in range(page.count_chars()))
    text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    letters, box = list(text), cache(partial(page.get_charbox, loose=True))
    for accent in _LOOSE_ACCENT.finditer(text, 1, len(text) - 1):
        (left, bottom, right, top), (start, end) = box(accent.start(1)), accent.span()
        x, y = (left + right) / 2, (bottom + top) / 2
        for at in range(max(start - _NEAR, 0), min(end + _NEAR, len(text))):
            if text[at].isalpha() and box(at)[0] < x < box(at)[2] and box(at)[1] < y < box(at)[3]:
                marked = text[at].replace("ı", "i") + _ACCENTS[accent[1]]
                letters[at] = unicodedata.normalize("NFC", marked)[0]
                # PDFium has put spaces or line ends around the accent.
                gap, height = box(end)[0] - box(start - 1)[2], top - bottom
                between = "\n" if abs(gap) > 3 * height else " " if gap > height / 6 else ""
                letters[start:end] = between.rjust(end - start, _GONE)
                break
    return "".join(letters)


def _without_running_lines(pages: list[list[_Line]]) -> list[list[_Line]]:
    """A running line is set apart in a margin, and repeats there but for its numbers."""
    body_size = median(line.size for page in pages for line in page)
    outer = [{*_outermost(page, 1), *_outermost(page, -1)} for page in pages]

    def key(line: _Line) -> tuple[int, str]:
        return round(line.height), _NUMBER.sub("#", line.text)

    repeats = Counter(chain.from_iterable({key(line) for line in lines} for lines in outer))
    repeated = Counter(key(line)[0] for line in chain(*outer) if repeats[key(line)] > 1)

    def is_running(line: _Line) -> bool:
        height, text = key(line)
        if line.size > _OTHER_SIZE * body_size:  # a heading, which a few slides may share
            return repeats[height, text] > max(1, len(pages) / 2)
        # A short section's name does not repeat, but stands where those of the others do.
        is_head = repeats[height, text] > 1 or repeated[height] > 2
        is_usual = repeated[height] >= _SHARE_WITH_A_HEAD * len(pages)
        return (is_head and is_usual) or bool(_PAGE_NUMBER.fullmatch(text))

    return [
        [line for line in page if not (line in lines and is_running(line))]
        for page, lines in zip(pages, outer, strict=True)
    ]


def _outermost(page: list[_Line], upwards: int) -> list[_Line]:
    """The few lines in the top or bottom margin that a gap parts from the others."""
    lines = sorted(page, key=lambda line: -upwards * line.height)[: _LINES_OF_A_HEAD + 1]
    for count, (line, inner) in enumerate(pairwise(lines), 1):
        if not line.is_in_margin or upwards * line.height < 0:
            break
        if abs(line.height - inner.height) > _SPACING * max(line.size, inner.size):
            return lines[:count]
    return []


def _paragraphs(pages: list[list[_Line]]) -> Iterator[str]:
    """Each line after one line end, or after two where a paragraph or a heading ends."""
    before = None
    for page in filter(None, pages):
        width = median(line.width for line in page)
        steps = [(a.height - b.height) / a.size for a, b in pairwise(page) if a.size]
        spacing = median([step for step in steps if 0.9 < step < 2.5] or [_SPACING])
        for line in page:
            if before:
                is_apart = before.height - line.height > _PARAGRAPH_GAP * spacing * before.size
                is_short = before.width < _SHORT_LINE * max(width, line.width)
                small, large = sorted((before.size, line.size))
                is_end = is_apart or is_short or large > _OTHER_SIZE * small
                yield "\n\n" if is_end and not before.text.endswith("-") else "\n"
            yield (before := line).text


FORMAT = DocumentFormat(_read, (".pdf",), lambda file: re.match(rb"\s*%PDF-\d", file.first_bytes))
