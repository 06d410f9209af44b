"""A language: one folder of `langs/`, loaded and checked."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

from workbench.errors import WorkbenchError, unknown
from workbench.files import read_text
from workbench.text.matching import Matcher
from workbench.text.stemming import algorithms
from workbench.text.tokenizer import Tokenizer

T = TypeVar("T")

SETTINGS = "language.toml"
STOP_LIST = "stopwords.txt"


@dataclass(frozen=True)
class Europarl:
    url: str = ""


@dataclass(frozen=True)
class Pos:
    model: str = ""
    pattern: str = "(ADJ|NOUN)* NOUN"


@dataclass(frozen=True)
class Wikipedia:
    host: str = ""
    dump_url: str = ""
    file_namespaces: tuple[str, ...] = ()
    category_namespaces: tuple[str, ...] = ()
    other_namespaces: tuple[str, ...] = ()
    redirect_words: tuple[str, ...] = ()
    link_trail: str = "a-z"
    closing_sections: tuple[str, ...] = ()
    calendar_patterns: tuple[str, ...] = ()
    templates: dict[str, str] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Language:
    code: str
    folder: Path
    name: str
    tokenizer: Tokenizer
    code_page: str | None = None
    europarl: Europarl = Europarl()
    wikipedia: Wikipedia = field(default_factory=Wikipedia)
    pos: Pos = Pos()
    lemmatizer: str = ""

    def matcher(self, mode: str = "stem") -> Matcher:
        """The same whichever tokenizer extracted the phrases."""
        return Matcher(self.tokenizer.stemmer, mode, self.tokenizer.spaced, self.lemmatizer)


def shipped_folder() -> Path:
    return Path(str(files("workbench.langs")))


def language_folders(roots: Sequence[Path] = ()) -> dict[str, Path]:
    """The folder of each language, by code. One in `roots` overrides a shipped one."""
    found = {
        settings.parent.name: settings.parent
        for root in (shipped_folder(), *roots)
        for settings in root.glob(f"*/{SETTINGS}")
    }
    return dict(sorted(found.items()))


def load_language(code: str, roots: Sequence[Path] = ()) -> Language:
    """Case and region don't matter: `DE` is de, and `pt-BR` is pt unless pt-br exists."""
    folders = language_folders(roots)
    tag = code.strip().lower().replace("_", "-")
    for known in (tag, tag.split("-")[0]):
        if known in folders:
            return _read(known, folders[known])
    raise unknown("language", code, folders)


def _read(code: str, folder: Path) -> Language:
    path = folder / SETTINGS
    try:
        table = tomllib.loads(unicodedata.normalize("NFC", read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path} is not valid TOML: {error}.") from error
    stemmer = table.pop("stemmer", None)
    if stemmer is not None and stemmer not in algorithms():
        raise WorkbenchError(f"{path}: {unknown('stemmer', stemmer, algorithms())}")
    stopwords = _read_stop_list(folder / STOP_LIST, table.get("code_page"))
    parts = {
        "tokenizer": _section(
            Tokenizer, table.pop("tokenizer", {}), path, stemmer=stemmer, stopwords=stopwords
        ),
        "europarl": _section(Europarl, table.pop("europarl", {}), path),
        "pos": _section(Pos, table.pop("pos", {}), path),
        "wikipedia": _section(Wikipedia, table.pop("wikipedia", {}), path),
    }
    language = _section(
        Language,
        {"name": code, "lemmatizer": code.split("-")[0]} | table,
        path,
        code=code,
        folder=folder,
        **parts,
    )
    for pattern in (*language.wikipedia.calendar_patterns, f"[{language.wikipedia.link_trail}_]"):
        try:
            re.compile(pattern)
        except re.error as error:
            raise WorkbenchError(f"{path}: '{pattern}' is a broken pattern: {error}.") from error
    return language


def _read_stop_list(path: Path, code_page: str | None) -> tuple[str, ...]:
    if not path.is_file():
        raise WorkbenchError(f"{path} is missing. Write the language's function words into it.")
    text = unicodedata.normalize("NFC", read_text(path, code_page))
    return tuple(sorted(set(re.sub("#.*", "", text).split())))


def _section(kind: type[T], table: object, path: Path, **given: Any) -> T:
    """Fill a dataclass from a TOML table, refusing unknown keys and values of the wrong type."""
    if not isinstance(table, dict):
        raise WorkbenchError(f"{path}: '{kind.__name__.lower()}' must be a [table].")
    hints = get_type_hints(kind)
    allowed = [each.name for each in fields(kind) if each.name not in given]  # type: ignore[arg-type]
    for key, value in table.items():
        if key not in allowed:
            raise WorkbenchError(f"{path}: {unknown('setting', key, allowed)}")
        if get_origin(hints[key]) is tuple:
            fits = isinstance(value, list) and all(isinstance(v, str) and v.strip() for v in value)
            value = tuple(value) if fits else value
        elif get_origin(hints[key]) is dict:
            fits = isinstance(value, dict) and all(isinstance(v, str) for v in value.values())
        else:
            fits = isinstance(value, hints[key])
        if not fits:
            raise WorkbenchError(
                f"{path}: '{key}' cannot be {value!r}. Write it as the shipped languages do."
            )
        given[key] = value
    return kind(**given)
