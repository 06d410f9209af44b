"""Files that are not text are named for what they are, never mined for words."""

import codecs
import re

from workbench.errors import WorkbenchError

_EXPORT = "Save its text as a .txt file"
_KINDS = [
    (rb"\s*%PDF-\d", "a PDF file", f"{_EXPORT}, for instance with pdftotext"),
    (rb"PK\x03\x04.*word/", "a Word file", _EXPORT),
    (rb"PK\x03\x04.*xl/", "an Excel workbook", "Tables are read from .xlsx, .csv and .tsv files"),
    (rb"PK\x03\x04.*opendocument", "an OpenDocument file", f"{_EXPORT}, or a table as .csv"),
    (
        rb"PK\x03\x04",
        "a ZIP archive or an Office file",
        "Unpack it, or save its text as a .txt file",
    ),
    (rb"\xd0\xcf\x11\xe0", "an old Word or Excel file", f"{_EXPORT}, or a table as .xlsx"),
    (rb"\{\\rtf", "a rich text (RTF) file", _EXPORT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "an image", "Give a text file"),
    (rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar *\0", "an archive", "Unpack it first"),
    (rb"PAR1\x15", "a Parquet file", "Save it as JSON Lines or CSV"),
]
_HEAD = 2**16
# Not white space, nor the escape of coloured logs. A text copied from a PDF has a few of them.
_CONTROLS = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_STRAY_CONTROLS = 5
_MOST_CONTROLS = 0.04


def refuse_binary(head: bytes, name: str) -> None:
    head = head[:_HEAD]
    for signature, kind, cure in _KINDS:
        if re.match(signature, head, re.DOTALL):
            raise WorkbenchError(f"{name} is {kind}, not text. {cure}.")
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide and len(_CONTROLS.findall(head)) > _STRAY_CONTROLS + _MOST_CONTROLS * len(head):
        raise WorkbenchError(
            f"{name} is a binary file, or UTF-16 without a byte-order mark. Give UTF-8 text."
        )
