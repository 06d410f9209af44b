"""brat's standoff files: a.txt, with its spans in a.ann. Relations and notes are no gold."""

import re
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.files import read_lines, read_text, uncompressed
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat

_SPAN = r"T\S*\t\S+ (\d{1,9}) (\d{1,9})((?:;\d+ \d+)*)\t(.*)"


def annotations_of(path: Path) -> Path | None:
    name = uncompressed(path).stem + ".ann" + path.name.removeprefix(uncompressed(path).name)
    return path.with_name(name) if path.name and path.with_name(name).is_file() else None


def _read(file: InputFile) -> RawRecords:
    spans, gold = [], annotations_of(file.path) or file.path
    for number, line in enumerate(read_lines(gold, file.code_page), 1):
        if found := re.match(_SPAN, line):
            spans.append({"start": int(found[1]), "text": found[4], "has_gaps": bool(found[3])})
        elif re.match(r"T\d", line):
            raise WorkbenchError(f"{gold}, line {number} is no span, like: T1\tKey 0 3\tice")
    text = re.sub(r"\r\n?", "\n", read_text(file.path, file.code_page))
    yield str(gold), {"id": str(file.path), "text": text, "keyphrases": spans}


FORMAT = RecordFormat(_read, (), lambda file: file.suffix == ".txt" and annotations_of(file.path))
