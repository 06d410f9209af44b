"""Benchmarks in the layouts they were published in: a file for each text, and gold beside it.

Hulth        2.abstr         2.uncontr, 2.contr
SemEval-2010 C-1.txt.final   one answer file for all, named *.final
LIAAD        docsutf8/a.txt  keys/a.key
Maui         a.txt           a.key
Annif        a.txt           a.tsv or a.key
ake-datasets test/1.xml      references/test.reader.json
one2seq      test_src.txt    test_trg.txt, paired by line
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.goldset.ake import ake_records, is_reference
from workbench.goldset.split_names import split_of_file, split_of_folder
from workbench.io.files import inner_suffix, read_lines, read_text
from workbench.io.formats import is_named_as_records
from workbench.io.jsonlines import Placed
from workbench.io.markers import split_at_markers
from workbench.language import Language

_SEMEVAL_TEXT = ".txt.final"
_GOLD_SUFFIXES = {".abstr": (".uncontr", ".contr"), ".txt": (".key", ".tsv")}
_LIAAD_FOLDERS = ("docsutf8", "keys")
_NOTES = re.compile(
    r"(lan|language|readme|licen[cs]e|sources|dataset_infos?)(\.\w+)?", re.IGNORECASE
)
_SOURCE = re.compile(r"(?<![a-z])(src|source|context)(?![a-z])")
_TARGETS = ("trg", "tgt", "target", "allkeywords")
_VARIANT_SEPARATOR = re.compile(r"(?<=[^+\s])\+(?=[^+\s])")  # not the one of "c++" or "b+ tree"


@dataclass
class BenchmarkFiles:
    """Texts with their gold files, and the files that belong to no layout."""

    pairs: dict[Path, list[Path]] = field(default_factory=dict)
    semeval_texts: list[Path] = field(default_factory=list)
    semeval_answers: list[Path] = field(default_factory=list)
    ake_texts: list[Path] = field(default_factory=list)
    ake_references: list[Path] = field(default_factory=list)
    by_line: dict[Path, Path] = field(default_factory=dict)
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
    by_name = {(path.parent, path.name.lower()): path for path in files}
    for (folder, name), path in by_name.items():
        if _SOURCE.search(name) and not is_named_as_records(path):
            keys_by_line = ((folder, _SOURCE.sub(word, name)) for word in _TARGETS)
            if target := next(filter(None, map(by_name.get, keys_by_line)), None):
                grouped.by_line[path] = target
    if any(inner_suffix(path) == ".xml" for path in files):
        grouped.ake_references = list(filter(is_reference, files))
    if grouped.ake_references:
        grouped.ake_texts = [path for path in files if inner_suffix(path) == ".xml"]
    paired = set(grouped.pairs).union(*grouped.pairs.values(), *grouped.by_line.items())
    paired.update(grouped.ake_texts, grouped.ake_references)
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


def native_records(
    grouped: BenchmarkFiles, language: Language, column: str | None
) -> Iterator[Placed]:
    """`column` is the kind of gold that the user asked for, if any."""
    code_page = language.code_page
    for path, gold in grouped.pairs.items():
        read = _hulth if path.suffix.lower() == ".abstr" else _plain
        folder, identifier = _document_key(path)
        known = {"id": identifier, "split": split_of_folder(folder)}
        yield str(path), known | read(path, gold, code_page)
    if grouped.semeval_texts or grouped.semeval_answers:
        yield from _semeval(grouped, code_page)
    yield from ake_records(grouped.ake_texts, grouped.ake_references, language, column)
    for source, target in grouped.by_line.items():
        yield from _by_line(source, target, code_page)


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


def _by_line(source: Path, target: Path, code_page: str | None) -> Iterator[Placed]:
    pairs = zip_longest(read_lines(source, code_page), read_lines(target, code_page))
    for number, (text, gold) in enumerate(pairs, 1):
        if not (text or "").strip() and not (gold or "").strip():
            continue
        if text is None or gold is None or not text.strip():
            has, lacks = (source, target) if gold is None else (target, source)
            raise WorkbenchError(
                f"{has}, line {number} has no partner in {lacks}. The two files are paired by "
                "line, so they must have a line for each document, in the same order."
            )
        parts = list(filter(None, split_at_markers(text)))
        record = {"id": f"{source.name}:{number}", "split": split_of_file(source)}
        if len(parts) == 2:
            record |= {"title": parts[0], "abstract": parts[1]}
        content = {"text": "\n\n".join(parts), "keyphrases": gold.split(";")}
        yield f"{source}, line {number}", record | content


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
