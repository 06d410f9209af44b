"""Benchmarks in the layouts they were published in: a file for each text, and gold beside it.

Hulth        2.abstr         2.uncontr, 2.contr
SemEval-2010 C-1.txt.final   one answer file for all, named *.final
LIAAD        docsutf8/a.txt  keys/a.key
Maui         a.txt           a.key
Annif        a.txt           a.tsv or a.key
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.goldset.split_names import split_of_folder
from workbench.io.files import read_lines, read_text
from workbench.io.jsonlines import Placed

_SEMEVAL_TEXT = ".txt.final"
_GOLD_SUFFIXES = {".abstr": (".uncontr", ".contr"), ".txt": (".key", ".tsv")}
_LIAAD_FOLDERS = ("docsutf8", "keys")
_NOTES = re.compile(r"(lan|language|readme|licen[cs]e|sources)(\.\w+)?", re.IGNORECASE)
_VARIANT_SEPARATOR = re.compile(r"(?<=[^+\s])\+(?=[^+\s])")  # not the one of "c++" or "b+ tree"


@dataclass
class BenchmarkFiles:
    """Texts with their gold files, and the files that belong to no layout."""

    pairs: dict[Path, list[Path]] = field(default_factory=dict)
    semeval_texts: list[Path] = field(default_factory=list)
    semeval_answers: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)


def sort_files(files: list[Path]) -> BenchmarkFiles:
    """Group the files by the benchmark layout that they belong to."""
    grouped = BenchmarkFiles()
    by_key = {(*_document_key(path), path.suffix.lower()): path for path in files}
    for path in files:
        suffixes = _GOLD_SUFFIXES.get(path.suffix.lower(), ())
        keys = [(*_document_key(path), suffix) for suffix in suffixes]
        if gold := [by_key[key] for key in keys if key in by_key]:
            grouped.pairs[path] = gold
    paired = set(grouped.pairs).union(*grouped.pairs.values())
    for path in files:
        if path.name.lower().endswith(_SEMEVAL_TEXT):
            grouped.semeval_texts.append(path)
        elif path.suffix.lower() == ".final":
            grouped.semeval_answers.append(path)
        elif path not in paired and not _NOTES.fullmatch(path.name):
            grouped.others.append(path)
    return grouped


def _document_key(path: Path) -> tuple[Path, str]:
    folder = path.absolute().parent
    return folder.parent if folder.name.lower() in _LIAAD_FOLDERS else folder, path.stem


def native_records(grouped: BenchmarkFiles, code_page: str | None) -> Iterator[Placed]:
    for path, gold in grouped.pairs.items():
        read = _hulth if path.suffix.lower() == ".abstr" else _plain
        folder, identifier = _document_key(path)
        known = {"id": identifier, "split": split_of_folder(folder)}
        yield str(path), known | read(path, gold, code_page)
    if grouped.semeval_texts or grouped.semeval_answers:
        yield from _semeval(grouped, code_page)


def _text(path: Path, code_page: str | None) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, code_page)).strip()


def _hulth(path: Path, gold: list[Path], code_page: str | None) -> dict[str, Any]:
    def unwrapped(file: Path) -> list[str]:
        return [" ".join(part.split()) for part in re.split(r"\n(?![\t ])", _text(file, code_page))]

    title, *rest = unwrapped(path)
    abstract = " ".join(filter(None, rest))
    terms = {file.suffix[1:].lower(): " ".join(unwrapped(file)).split(";") for file in gold}
    uncontrolled = {"keyphrases": terms["uncontr"]} if "uncontr" in terms else {}
    text = f"{title}\n\n{abstract}".strip()
    return {"title": title, "abstract": abstract, "text": text} | terms | uncontrolled


def _plain(path: Path, gold: list[Path], code_page: str | None) -> dict[str, Any]:
    phrases = []
    for number, line in enumerate(read_lines(gold[0], code_page), 1):
        cells = line.strip().split("\t")  # Maui: phrase, votes. Annif: <uri>, label
        if re.fullmatch(r"<\S+:\S+>", cells[0]) and not (cells := cells[1:]):
            raise WorkbenchError(
                f"{gold[0]}, line {number} has a subject's URI but no label. Add it after a tab."
            )
        phrases.append(" ".join(cells[0].split()))
    return {"text": _text(path, code_page), "keyphrases": phrases}


def _semeval(files: BenchmarkFiles, code_page: str | None) -> Iterator[Placed]:
    answers: dict[str, tuple[Path, list[list[str]]]] = {}
    # The task scored against authors' and readers' phrases combined. Prefer unstemmed ones.
    ordered = sorted(files.semeval_answers, key=lambda p: ("combined" in p.name, not _stemmed(p)))
    for path in ordered:
        answers |= {name: (path, phrases) for name, phrases in _answers(path, code_page)}
    texts = [(path.name[: -len(_SEMEVAL_TEXT)], path) for path in files.semeval_texts]
    for identifier, path in texts:
        if identifier not in answers:
            raise WorkbenchError(
                f"No answer file has a line for {path}. "
                "Name the answer file too, such as test.combined.stem.final."
            )
        source, phrases = answers[identifier]
        record = {"id": identifier, "text": _text(path, code_page), "keyphrases": phrases}
        details = {"stemmed": _stemmed(source), "split": split_of_folder(path.parent)}
        yield str(path), record | details
    if unused := answers.keys() - dict(texts).keys():
        notice(f"Answers left out, since they have no {_SEMEVAL_TEXT} file: {len(unused):,}.")


def _stemmed(path: Path) -> bool:
    return "stem" in path.name.lower().split(".")


def _answers(path: Path, code_page: str | None) -> Iterator[tuple[str, list[list[str]]]]:
    for number, line in enumerate(read_lines(path, code_page), 1):
        identifier, colon, phrases = line.partition(":")
        if colon:
            yield identifier.strip(), list(map(_VARIANT_SEPARATOR.split, phrases.split(",")))
        elif line.strip():
            raise WorkbenchError(f"{path}, line {number} is no answer. Write: ID : phrase,phrase")
