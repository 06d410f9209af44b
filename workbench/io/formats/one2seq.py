"""The source file of a sequence-to-sequence model: "title <eos> abstract" on each line."""

from workbench.io.formats.base import InputFile, RawRecords, RecordFormat


def _read(file: InputFile) -> RawRecords:
    for number, line in enumerate(file.lines, 1):
        if line.strip():
            yield f"{file.name}, line {number}", {"id": f"{file.path.name}:{number}", "src": line}


def _has_markers(file: InputFile) -> bool:
    return bool(file.first_lines) and all("<eos>" in line for line in file.first_lines)


FORMAT = RecordFormat(_read, recognises=_has_markers)
