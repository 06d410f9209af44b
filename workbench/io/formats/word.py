"""A Word file's text as it is shown with its changes accepted, and then its footnotes."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.documents import Text
from workbench.io.formats.base import DocumentFormat, InputFile

# A text box is stored twice, the second time as a Fallback. Headers and footers are other parts.
_SHOWN_RUNS = """.//w:r[not(
    w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false')] or ancestor::w:del
    or ancestor::w:moveFrom or ancestor::w:rt or ancestor::*[local-name() = 'Fallback']
    or ancestor::w:sdt[w:sdtPr//w:docPartGallery/@w:val = 'Table of Contents']
)]"""
_NOTES = ("/footnotes", "/endnotes")
_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def _read(file: InputFile) -> Text:
    docx, content = file.needs("docx", "a Word file", "documents"), file.content()
    if content.startswith(_OLD_OR_ENCRYPTED):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in content
        kind = "an encrypted Word file" if is_encrypted else "in Word's old format"
        raise WorkbenchError(f"{file.name} is {kind}. Save it as .docx, with no password.")
    try:
        limits.check_zip(content, file.name)
        main = docx.opc.package.OpcPackage.open(io.BytesIO(content)).main_document_part
        notes = [link.target_part for link in main.rels.values() if link.reltype.endswith(_NOTES)]
        paragraphs = (text for part in (main, *notes) for text in _paragraphs(part, docx))
        text = limits.DOCUMENT.joined(paragraphs, file.name).strip()
    except (WorkbenchError, MemoryError):
        raise
    except Exception as error:  # python-docx passes on whatever its parts raise
        raise WorkbenchError(
            f"{file.name} is a damaged Word file, or not one at all. Save it again as .docx."
        ) from error
    if not text:
        raise WorkbenchError(f"{file.name} is a Word file with no text. If it is a scan, run OCR.")
    return Text(str(file.path), text)


def _paragraphs(part: Any, docx: Any) -> Iterator[str]:
    """python-docx's own paragraphs lack tracked insertions, text boxes and content controls."""
    is_parsed = isinstance(part, docx.opc.part.XmlPart)
    tree = (part.element if is_parsed else docx.oxml.parse_xml(part.blob)).getroottree()
    if tree.docinfo.doctype:
        raise ValueError("a document type declaration could define entities")
    runs = tree.xpath(_SHOWN_RUNS, namespaces=docx.oxml.ns.nsmap)
    paragraph = docx.oxml.ns.qn("w:p")
    for _, own in groupby(runs, lambda run: next(run.iterancestors(paragraph), None)):
        if text := "".join(run.text for run in own).strip():
            yield f"{text}\n\n"


def _begins_as_word(file: InputFile) -> bool:
    return file.first_bytes.startswith(b"PK\x03\x04") and b"word/" in file.first_bytes


FORMAT = DocumentFormat(_read, (".docx", ".docm", ".dotx"), _begins_as_word)
