"""A word a line with its BIO tag, as in CoNLL's columns. A blank line ends a sentence."""

import re
from itertools import chain, groupby, islice, zip_longest

from workbench.errors import WorkbenchError, notice
from workbench.io.cells import join_tokens
from workbench.io.formats.base import InputFile, RawRecords, RecordFormat
from workbench.io.spans import is_tag, tagged_phrases

_NEW_DOCUMENT = r"-DOCSTART-|# ?newdoc\b"
_NO_WORD = r"(?i)\s*$|-DOCSTART-|#|(word|token)s?\s+\w\w"  # but "#" may be a word too
_LABEL_STUDIO = "-DOCSTART- -X- O"  # it begins the file, and each task is a block
_LINES_TO_TELL = 500


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.rstrip().split("\t")] if "\t" in line else line.split()


def _columns(lines: list[str]) -> tuple[int, list[int]]:
    """The column of the words, and those of tags, of which the likeliest is last."""
    rows = [_cells(line) for line in lines if not re.match(_NO_WORD, line)]
    columns = list(zip_longest(*rows, fillvalue=""))
    tags = [n for n, cells in enumerate(columns) if len([*filter(is_tag, cells)]) > len(rows) / 2]
    words = [n for n, cells in enumerate(columns) if not all(c.isdigit() for c in cells)]
    word = next((number for number in words if number not in tags), -1)
    # CoNLL-2003 has chunks before entities. GermEval numbers its words, and has nested ones last.
    return word, [] if word < 0 else tags[::-1] if word else tags


def _read(file: InputFile) -> RawRecords:
    word, choices = _columns(head := list(islice(file.lines, _LINES_TO_TELL)))
    if not choices:
        raise WorkbenchError(f"{file.name} needs a word and its tag B, I or O on every line.")
    named = {f"column_{number + 1}": number for number in choices}
    field = next((name for name in file.named_columns if name in named), "keyphrases")
    tag = named.get(field, choices[-1])
    if len(choices) > 1 and field not in named:
        notice(f"{file.name}: the gold is column_{tag + 1}. See --keyphrase-column.")
    sentences, pairs, documents = [], [], 0
    for number, line in enumerate(chain(head, file.lines, [""]), 1):
        cells, is_new = _cells(line), bool(re.match(_NEW_DOCUMENT, line))
        if not is_new and len(cells) > max(word, tag) and is_tag(cells[tag]):
            pairs.append((cells[word], cells[tag]))
        elif not re.match(_NO_WORD, line):
            raise WorkbenchError(f"{file.name}, line {number} has no tag in column {tag + 1}.")
        elif pairs and (is_new or not line.strip()):
            text = join_tokens(token for token, _ in pairs)
            sentences.append((documents, number - len(pairs), text, tagged_phrases(pairs)))
            pairs = []
        documents += is_new and line.strip() != _LABEL_STUDIO
    if not documents and len(sentences) > 1:
        notice(f"{file.name}: no -DOCSTART- parts its documents, so each blank line does.")
    for _, group in groupby(sentences, lambda sentence: sentence[0 if documents else 1]):
        _, numbers, texts, phrases = zip(*group, strict=True)
        record = {"text": "\n\n".join(texts), field: list(dict.fromkeys(chain(*phrases)))}
        yield f"{file.name}, line {numbers[0]}", record


def _has_tags(file: InputFile) -> bool:
    """A list of terms, such as "Vitamin B" and "private E-Mail", has no tag O, and no I."""
    if not re.search(r"(?<!\S)(O(?!\S)|I[-_]\w|B\n\S+\sI(?!\S))", file.opening):
        return False
    lines = file.opening.split("\n")
    rows = [_cells(line) for line in lines if not re.match(_NO_WORD, line)]
    word, tags = _columns(lines)
    if not tags or len(rows) < 2 or len(set(map(len, rows))) > 1:
        return file.opening.startswith("-DOCSTART-")
    return all(is_tag(row[tags[-1]]) for row in rows) and sum(" " in row[word] for row in rows) < 2


FORMAT = RecordFormat(_read, (".bio", ".iob", ".iob2", ".conll"), _has_tags)
