"""The layout of ake-datasets: CoreNLP's XML for each text, and each split's gold keyed by id."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from workbench.errors import WorkbenchError, notice, some_of, unknown
from workbench.goldset.split_names import split_of_folder
from workbench.io import limits
from workbench.io.files import read_json_lines, read_lines, uncompressed
from workbench.io.jsonlines import Placed
from workbench.io.markers import with_brackets
from workbench.language import Language

# Who chose the keyphrases. Papers score against the first of these that a set has.
_KINDS = ("combined", "uncontr", "reader", "author", "editor", "indexer", "extra", "contr")
_REFERENCE = re.compile(r"(?P<split>[^.]+)\.(?P<kind>[a-z]+)(?P<stem>\.stem)?\.json")
_QUOTES = {"``": '"', "''": '"'}


def is_reference(path: Path) -> bool:
    return bool(_parts(path)) and "references" in path.absolute().parts[-3:-1]


def ake_records(
    texts: list[Path], references: list[Path], language: Language, kind: str | None
) -> Iterator[Placed]:
    folders: dict[Path, list[Path]] = {}
    for path in texts:
        folders.setdefault(path.absolute().parent, []).append(path)
    for folder, paths in folders.items():
        reference = _choose(references, folder, language.code, kind)
        if reference is None:
            notice(f"{folder} is left out: there is no references/{folder.name}.KIND.json.")
            continue
        gold: dict[str, Any] = {}
        for _, record in read_json_lines(reference, language.code_page):
            gold |= record
        known = {"split": split_of_folder(folder), "stemmed": bool(_parts(reference)["stem"])}
        for path in paths:
            identifier = uncompressed(path).stem
            content = {"id": identifier, "text": _text(path, language.code_page)}
            yield str(path), known | content | {kind or "keyphrases": gold.pop(identifier, [])}
        if gold:
            notice(f"{reference}: ids with no text are left out: {len(gold):,} ({some_of(gold)}).")


def _parts(path: Path) -> dict[str, str]:
    found = _REFERENCE.fullmatch(uncompressed(path).name.lower())
    return found.groupdict("") if found else {}


def _choose(references: list[Path], folder: Path, lang: str, kind: str | None) -> Path | None:
    """A set in two languages has its gold in references/LANG."""
    homes = [folder.parent / "references", folder.parent / "references" / lang]
    own = [
        path
        for path in references
        if path.absolute().parent in homes and _parts(path)["split"] == folder.name.lower()
    ]
    kinds = list(dict.fromkeys(_parts(path)["kind"] for path in own))
    if not own:
        return None
    if kind and kind.lower() not in kinds:
        raise unknown(f"kind of gold for {folder}:", kind, kinds)
    chosen = kind.lower() if kind else next(each for each in (*_KINDS, *kinds) if each in kinds)
    fitting = (path for path in own if _parts(path)["kind"] == chosen)
    reference = min(fitting, key=lambda path: _parts(path)["stem"])
    if not kind and len(kinds) > 1:
        others = ", ".join(each for each in kinds if each != chosen)
        notice(f"The gold is read from {reference}. --keyphrase-column chooses from: {others}.")
    return reference


def _text(path: Path, code_page: str | None) -> str:
    parser = DefusedXMLParser(target=_Tokens(str(path)), forbid_dtd=True)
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


class _Tokens:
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
            limits.check_document(self._size, self._place)
        elif tag == "tokens" and self._pieces and self._pieces[-1] not in (".", "?", "!", "\n\n"):
            self._pieces.append("\n\n")  # after a title or a heading

    def close(self) -> str:
        return "".join(self._pieces).strip()
