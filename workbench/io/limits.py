"""How large an input may be. Each limit lies well above real use; docs/formats.md lists them."""

from workbench.errors import WorkbenchError

DOCUMENT_CHARACTERS = 10_000_000
LINE_CHARACTERS = 32_000_000
LIST_CHARACTERS = 1_000_000  # Python's parser takes hundreds of bytes for each
LATEX_CHARACTERS = 100_000
NESTING = 100
# Text compresses about 5 to 1, and a wiki's history 50 to 1, however large the file is.
EXPANSION_RATIO = 300
EXPANSION_ALLOWANCE = 32 * 2**20


def check_document(characters: int, place: str) -> None:
    if characters > DOCUMENT_CHARACTERS:
        raise WorkbenchError(
            f"{place} is longer than the limit of {DOCUMENT_CHARACTERS:,} characters a document. "
            "Split it into several documents."
        )


def check_line(characters: int, place: str) -> None:
    if characters > LINE_CHARACTERS:
        raise WorkbenchError(
            f"{place} is longer than the limit of {LINE_CHARACTERS:,} characters a line. "
            "Write a paragraph or a record a line."
        )


def check_latex(characters: int, place: str) -> None:
    if characters > LATEX_CHARACTERS:
        raise WorkbenchError(
            f"{place} has a field past the limit of {LATEX_CHARACTERS:,} characters of LaTeX. "
            "Export it as RIS or CSV."
        )


def check_expansion(packed: int, unpacked: int, place: str) -> None:
    if unpacked > EXPANSION_ALLOWANCE + EXPANSION_RATIO * packed:
        raise WorkbenchError(
            f"{place} expands past the limit of {EXPANSION_RATIO} times its compressed size, "
            "which real text does not. If you trust the file, unpack it first."
        )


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
