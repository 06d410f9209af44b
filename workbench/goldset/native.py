"""Benchmarks in the layouts they were published in: a file for each text, and gold beside it.

Hulth        2.abstr         2.uncontr, 2.contr
SemEval-2010 C-1.txt.final   one answer file for all, named *.final
LIAAD        docsutf8/a.txt  keys/a.key
Maui         a.txt, a.pdf    a.key
Annif        a.txt           a.tsv or a.key
ake-datasets test/1.xml      references/test.reader.json
one2seq      test_src.txt    test_trg.txt, paired by line
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from workbench.errors import WorkbenchError, notice, some_of, unknown
from workbench.goldset.model import split_of_file, split_of_folder
from workbench.io import limits
from workbench.io.cells import split_at_markers, with_brackets
from workbench.io.files import (
    RawRecord,
    inner_suffix,
    read_json_lines,
    read_lines,
    read_text,
    stop,
    uncompressed,
)
from workbench.io.formats import is_named_as_records
from workbench.io.source import Source
from workbench.language import Language

_SEMEVAL_TEXT = ".txt.final"
_DOCUMENTS = (".pdf", ".docx", ".html", ".md", ".eml")
_GOLD_SUFFIXES: dict[str, tuple[str, ...]] = dict.fromkeys(_DOCUMENTS, (".key",))
_GOLD_SUFFIXES |= {".abstr": (".uncontr", ".contr"), ".txt": (".key", ".tsv")}
_LIAAD_FOLDERS = ("docsutf8", "keys")
_NOTES = re.compile(
    r"(lan|language|readme|licen[cs]e|sources|dataset_infos?)(\.\w+)?", re.IGNORECASE
)
_SOURCE = re.compile(r"(?<![a-z])(src|source|context)(?![a-z])")
_TARGETS = ("trg", "tgt", "target", "allkeywords")
# Not a sign of "c++", "b+ tree" or "b+-tree", but the last one of "c+++cpp".
_VARIANT_SEPARATOR = re.compile(r"(?:(?<=[^+\s])|(?<=\+\+))\+(?=[\w.])")
# Who chose the keyphrases. Papers score against the first of these that a set has.
_AKE_KINDS = ("combined", "uncontr", "reader", "author", "editor", "indexer", "extra", "contr")
_AKE_GOLD = re.compile(r"(?P<split>[^.]+)\.(?P<kind>[a-z]+)(?P<stem>\.stem)?\.json")
_QUOTES = {"``": '"', "''": '"'}


class BenchmarkFiles:
    """Files, grouped by the layout that they belong to. The `others` belong to none."""

    def __init__(self, files: list[Path]) -> None:
        self.pairs: dict[Path, list[Path]] = {}  # a text, and its files of gold
        by_key = {(*_document_key(path), path.suffix.lower()): path for path in files}
        for path in files:
            suffixes = _GOLD_SUFFIXES.get(path.suffix.lower(), ())
            keys = [(*_document_key(path), suffix) for suffix in suffixes]
            if gold := [by_key[key] for key in keys if key in by_key]:
                self.pairs[path] = gold
        self.by_line: dict[Path, Path] = {}
        by_name = {(path.parent, path.name.lower()): path for path in files}
        for (folder, name), path in by_name.items():
            if _SOURCE.search(name) and not is_named_as_records(path):
                keys_by_line = ((folder, _SOURCE.sub(word, name)) for word in _TARGETS)
                if target := next(filter(None, map(by_name.get, keys_by_line)), None):
                    self.by_line[path] = target
        xml = [path for path in files if inner_suffix(path) == ".xml"]
        self.ake_references = list(filter(_is_ake_gold, files)) if xml else []
        self.ake_texts = xml if self.ake_references else []
        final = [path for path in files if path.suffix.lower() == ".final"]
        self.semeval_texts = [p for p in final if p.name.lower().endswith(_SEMEVAL_TEXT)]
        self.semeval_answers = [p for p in final if not p.name.lower().endswith(_SEMEVAL_TEXT)]
        self.texts = [*self.pairs, *self.semeval_texts, *self.ake_texts, *self.by_line]
        placed = {*self.texts, *final, *self.ake_references, *self.by_line.values()}
        placed.update(*self.pairs.values())
        self.others = [p for p in files if p not in placed and not _NOTES.fullmatch(p.name)]


def _document_key(path: Path) -> tuple[Path, str]:
    folder = path.absolute().parent
    return folder.parent if folder.name.lower() in _LIAAD_FOLDERS else folder, path.stem


def native_records(
    grouped: BenchmarkFiles, language: Language, column: str | None
) -> Iterator[RawRecord]:
    """A record for each text. `column` is the kind of gold that the user asked for, if any."""
    code_page = language.code_page
    for path, gold in grouped.pairs.items():
        read = _hulth if path.suffix.lower() == ".abstr" else _plain
        folder, identifier = _document_key(path)
        known = {"id": identifier, "split": split_of_folder(folder)}
        yield str(path), known | read(path, gold, code_page)
    yield from _semeval(grouped, code_page)
    yield from _ake(grouped.ake_texts, grouped.ake_references, language, column)
    for source, target in grouped.by_line.items():
        yield from _by_line(source, target, code_page)


def native_texts(grouped: BenchmarkFiles, code_page: str | None) -> Iterator[str]:
    """The texts alone, whatever the state of their gold."""
    for path in grouped.pairs:
        is_hulth = path.suffix.lower() == ".abstr"
        yield _hulth(path, [], code_page)["text"] if is_hulth else _text(path, code_page)
    yield from (_text(path, code_page) for path in grouped.semeval_texts)
    yield from (_corenlp_text(path, code_page) for path in grouped.ake_texts)
    for path in grouped.by_line:
        yield from ("\n".join(split_at_markers(line)) for line in read_lines(path, code_page))


def _text(path: Path, code_page: str | None) -> str:
    if path.suffix.lower() in _DOCUMENTS:
        return next(Source([path]).texts(code_page, stop)).prose.text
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


def _by_line(source: Path, target: Path, code_page: str | None) -> Iterator[RawRecord]:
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


def _semeval(files: BenchmarkFiles, code_page: str | None) -> Iterator[RawRecord]:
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


def _is_ake_gold(path: Path) -> bool:
    return bool(_name_parts(path)) and "references" in path.absolute().parts[-3:-1]


def _ake(
    texts: list[Path], references: list[Path], language: Language, kind: str | None
) -> Iterator[RawRecord]:
    folders: dict[Path, list[Path]] = {}
    for path in texts:
        folders.setdefault(path.absolute().parent, []).append(path)
    for folder, paths in folders.items():
        reference = _choose_ake_gold(references, folder, language.code, kind)
        if reference is None:
            notice(f"{folder} is left out: there is no references/{folder.name}.KIND.json.")
            continue
        gold: dict[str, Any] = {}
        for _, record in read_json_lines(reference, language.code_page):
            gold |= record
        known = {"split": split_of_folder(folder), "stemmed": bool(_name_parts(reference)["stem"])}
        for path in paths:
            identifier = uncompressed(path).stem
            content = {"id": identifier, "text": _corenlp_text(path, language.code_page)}
            yield str(path), known | content | {kind or "keyphrases": gold.pop(identifier, [])}
        if gold:
            notice(f"{reference}: ids with no text are left out: {len(gold):,} ({some_of(gold)}).")


def _name_parts(path: Path) -> dict[str, str]:
    found = _AKE_GOLD.fullmatch(uncompressed(path).name.lower())
    return found.groupdict("") if found else {}


def _choose_ake_gold(
    references: list[Path], folder: Path, lang: str, kind: str | None
) -> Path | None:
    """The file with a folder's gold. A set in two languages has it in references/LANG."""
    homes = [folder.parent / "references", folder.parent / "references" / lang]
    near = {path: _name_parts(path) for path in references if path.absolute().parent in homes}
    if not (own := {p: name for p, name in near.items() if name["split"] == folder.name.lower()}):
        return None
    kinds = list(dict.fromkeys(name["kind"] for name in own.values()))
    if kind and kind.lower() not in kinds:
        raise unknown(f"kind of gold for {folder}:", kind, kinds)
    chosen = kind.lower() if kind else next(name for name in (*_AKE_KINDS, *kinds) if name in kinds)
    reference = min(own, key=lambda path: (own[path]["kind"] != chosen, own[path]["stem"]))
    if not kind and len(kinds) > 1:
        others = ", ".join(name for name in kinds if name != chosen)
        notice(f"The gold is read from {reference}. --keyphrase-column chooses from: {others}.")
    return reference


def _corenlp_text(path: Path, code_page: str | None) -> str:
    parser = DefusedXMLParser(target=_CoreNlpWords(str(path)), forbid_dtd=True)
    try:
        for line in read_lines(path, code_page):
            parser.feed(line)
        text = str(parser.close())
    except (ParseError, DefusedXmlException) as error:
        cause = "it has a DOCTYPE" if isinstance(error, DefusedXmlException) else error
        raise WorkbenchError(f"{path} is not CoreNLP's XML ({cause}). Get a whole copy.") from error
    if not text:
        raise WorkbenchError(f"{path} is not CoreNLP's XML: it has no <token> with a <word>.")
    return text


class _CoreNlpWords:
    """Receives the XML, and makes a text of its words, spaced as their offsets say."""

    def __init__(self, place: str) -> None:
        self._place = place
        self._open: list[str] = []
        self._token: dict[str, list[str]] = {}
        self._pieces: list[str] = []
        self._size = 0
        self._last_end: str | None = None

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append(tag)
        if len(self._open) > limits.NESTING:
            raise limits.too_deep(self._place)

    def data(self, text: str) -> None:
        if self._open[-2:-1] == ["token"]:
            self._token.setdefault(self._open[-1], []).append(text)

    def end(self, tag: str) -> None:
        self._open.pop()
        if tag == "token":
            token = {name: "".join(parts).strip() for name, parts in self._token.items()}
            word = with_brackets(token.get("word", ""))
            touches = token.get("CharacterOffsetBegin", "") == self._last_end
            if self._pieces and self._pieces[-1] != "\n\n" and not touches:
                self._pieces.append(" ")
            self._pieces.append(_QUOTES.get(word, word))
            self._token, self._last_end = {}, token.get("CharacterOffsetEnd")
            self._size += len(word) + 1
            limits.DOCUMENT.check(self._size, self._place)
        elif tag == "tokens" and self._pieces and self._pieces[-1] not in (".", "?", "!", "\n\n"):
            self._pieces.append("\n\n")  # after a title or a heading

    def close(self) -> str:
        return "".join(self._pieces).strip()
