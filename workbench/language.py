"""A language: one folder of `langs/`, loaded and checked."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain, repeat
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

from msgspec import Meta

from workbench.errors import WorkbenchError, unknown
from workbench.io.files import read_text
from workbench.options import check_table, check_value, parse_toml, unknown_setting
from workbench.store.package import shipped_data
from workbench.store.slots import hash_file, hash_json
from workbench.text import characters, morphology, pieces, tagging
from workbench.text.inflections import Inflections, Rules, WordMatcher
from workbench.text.matching import Matcher
from workbench.text.tokenizer import LEMMA, STEM, Tokenizer
from workbench.text.word_classes import WordClasses, load_word_classes
from workbench.text.words import clitic_pattern

T = TypeVar("T")

SETTINGS = "language.toml"
STOP_LIST = "stopwords.txt"
PIECES = "pieces.model"
FILLER = "filler.toml"
INFLECTIONS = "inflections.toml"
WORD_CLASSES, _EARLIER_WORD_CLASSES = "word-classes.npz", "word-classes-0.2.npz"
DATA_FILES = (FILLER, INFLECTIONS, WORD_CLASSES)
CODE = re.compile(r"(?!all$|auto$)[a-z][a-z0-9]{1,19}(-[a-z0-9]{1,19}){0,3}")
_SAME_LANGUAGE = {"iw": "he", "zh-cn": "zh", "zh-hans": "zh"}
_WORDS = tuple[Annotated[str, Meta(pattern=r"\S")], ...]
_TOP = "above the first table"


@dataclass(frozen=True)
class Europarl:
    url: str = ""


@dataclass(frozen=True)
class Pos:
    model: str = ""
    pattern: str = "(ADJ|NOUN)* NOUN"


@dataclass(frozen=True)
class BaseForms:
    """A rule is a regular expression and its replacement. docs/languages.md explains them."""

    head: Literal["first", "last", ""] = ""
    names: bool | tuple[str, ...] = True  # or the endings that a name may lose
    unchanged_after: tuple[str, ...] = ()
    modifiers: str = r"\S+"
    proofs: Rules = ()
    nouns: Rules = ((r"\S+ (\S+)", r"\1"),)
    adjectives: Rules = ()


@dataclass(frozen=True)
class Filler:
    """The words of `filler.toml`."""

    greetings: str = ""
    courtesies: str = ""  # words that greet only in a formula, like "advance" after "thanks in"
    generic: str = ""
    dates: str = ""


@dataclass(frozen=True)
class Wikipedia:
    host: str = ""
    dump_url: str = ""
    old_dump_url: str = ""  # for a wiki that has no export at `dump_url`
    file_namespaces: tuple[str, ...] = ()
    category_namespaces: tuple[str, ...] = ()
    other_namespaces: tuple[str, ...] = ()
    redirect_words: tuple[str, ...] = ()
    link_trail: str = "a-z"
    closing_sections: tuple[str, ...] = ()
    calendar_patterns: tuple[str, ...] = ()
    series_patterns: tuple[str, ...] = ()
    list_patterns: tuple[str, ...] = ()
    # The English names work on most wikis.
    disambiguation_templates: tuple[str, ...] = ("Disambig", "Disambiguation")
    disambiguation_patterns: tuple[str, ...] = ()
    link_templates: tuple[str, ...] = ("Main", "See also")
    months: tuple[str, ...] = ()
    templates: dict[str, str] = field(default_factory=dict, hash=False)
    template_families: dict[str, str] = field(default_factory=dict, hash=False)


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
    base_forms: BaseForms = BaseForms()

    @property
    def base_code(self) -> str:
        return without_region(self.code)  # pt for pt-br

    @property
    def direction(self) -> str:
        return characters.direction(self.tokenizer.stopwords)

    def matcher(self, mode: str = "stem") -> Matcher:
        """The matching rule, which is the same whichever tokenizer extracted the phrases."""
        return Matcher(self.tokenizer.stemmer, mode, self.tokenizer.spaced, self.lemmatizer)

    @cached_property
    def word_matcher(self) -> Matcher:
        """Matches the inflections of a phrase, and no other words with its stems."""
        tokenizer = self.tokenizer
        if not (self.inflections.nouns and tokenizer.spaced):
            return self.matcher()
        return WordMatcher(
            tokenizer.stemmer,
            inflections=self.inflections,
            strips_accents=tokenizer.strip_accents,
            clitics=clitic_pattern(tokenizer.possessives, tokenizer.colon_endings, r"\b"),
        )

    @cached_property
    def inflections(self) -> Inflections:
        return self._data_table(INFLECTIONS, Inflections)

    @cached_property
    def filler(self) -> Filler:
        return self._data_table(FILLER, Filler)

    @property
    def word_classes(self) -> WordClasses | None:
        return _word_classes(self.data_file(WORD_CLASSES), self.own_data_hash)

    @property
    def earlier_word_classes(self) -> WordClasses | None:
        """Those that the models of version 0.2 were trained with, where they have changed."""
        own, earlier = self.data_file(WORD_CLASSES), self.data_file(_EARLIER_WORD_CLASSES)
        is_replaced = own and earlier and own.parent == earlier.parent  # and not by a user
        return _word_classes(earlier if is_replaced else own, self.own_data_hash)

    @cached_property
    def own_data_hash(self) -> str:
        """Of what a user's folder changes for the rankers, beyond the tokenizer. Else empty."""
        if self.folder == shipped_folder() / self.code:
            return ""
        paths = filter(None, map(self.data_file, DATA_FILES))
        return hash_json([self.base_forms.head, *map(hash_file, paths)])

    def _data_table(self, name: str, kind: type[T]) -> T:
        """The TOML file's settings, or the defaults if the language lacks that file."""
        if not (path := self.data_file(name)):
            return kind()
        with _toml_file(path, self.code_page) as table:
            settings = check_table(table, get_type_hints(kind))
            _check_patterns(*(rules for rules in settings.values() if isinstance(rules, tuple)))
        return kind(**settings)

    def data_file(self, name: str) -> Path | None:
        """The file in its folder, or else in that of the shipped language that it overrides."""
        return self._files.get(name)

    @cached_property
    def _files(self) -> dict[str, Path]:
        folders = shipped_folder() / self.code, self.folder
        return {path.name: path for one in folders for path in filter(Path.is_file, one.glob("*"))}

    def conflating(self, kind: str) -> Tokenizer:
        """The tokenizer whose keys are stems or lemmas."""
        if not self.tokenizer.spaced:
            raise WorkbenchError(
                f"{self.name} is written without spaces, and its words have no {kind}s. "
                "Use the tokenizer word."
            )
        if kind == STEM and not self.tokenizer.stemmer:
            raise WorkbenchError(
                f"{self.folder / SETTINGS} names no stemmer. Name one there, or learn the "
                f"language's endings: workbench tokenizer train FILE -l {self.code}"
            )
        lemmatizer = self.lemmatizer if kind == LEMMA else ""
        tokenizer = replace(self.tokenizer, kind=kind, lemmatizer=lemmatizer)
        return replace(tokenizer, library=tokenizer.installed_library())


# The tables of language.toml, by name.
_TABLES: dict[str, Any] = {
    name: kind for name, kind in get_type_hints(Language).items() if is_dataclass(kind)
}


@lru_cache(maxsize=32)
def _word_classes(path: Path | None, own_data_hash: str) -> WordClasses | None:
    """The hash is part of the key, so that a file is read again once its user has replaced it."""
    return load_word_classes(path) if path else None


def shipped_folder() -> Path:
    return shipped_data("langs")


def language_tag(code: str) -> str:
    return code.strip().lower().replace("_", "-")


def without_region(tag: str) -> str:
    return tag.split("-")[0]


def language_folders(roots: Sequence[Path] = ()) -> dict[str, Path]:
    """The folder of each language, by code. One in `roots` overrides a shipped one."""
    found = {
        language_tag(settings.parent.name): settings.parent
        for root in (shipped_folder(), *roots)
        for settings in sorted(root.glob(f"[!.]*/{SETTINGS}"))
    }
    return dict(sorted(found.items()))


def load_language(code: str, roots: Sequence[Path] = ()) -> Language:
    """Case and region don't matter: `DE` is de, and `pt-BR` is pt unless pt-br exists."""
    folders = language_folders(roots)
    tag = language_tag(code)
    for known in (tag, without_region(tag)):
        _refuse_folder_without_settings(known, roots)
        if known in folders:
            return read_language(known, folders[known])
    cure = f"To add it, run: {command_to_add(tag)}"
    raise WorkbenchError(f"{unknown('language', code, folders)}\n{cure}")


@cache
def wordfreq_languages() -> dict[str, Any]:
    """The settings of the languages that can be added without a corpus, by code."""
    path = shipped_folder() / "wordfreq.toml"
    return parse_toml(path.read_text("utf-8"), path)


def command_to_add(tag: str) -> str:
    # wordfreq's Chinese is the simplified script, and zh-yue is another language.
    base = _SAME_LANGUAGE.get(tag) or (tag if tag.startswith("zh-") else without_region(tag))
    if base in wordfreq_languages():
        return f"workbench languages add {base}"
    return f"workbench languages add {tag if CODE.fullmatch(tag) else 'CODE'} --reference FILE"


def _refuse_folder_without_settings(code: str, roots: Sequence[Path]) -> None:
    """A stop list on its own, or a language.toml.txt, would be passed over in silence."""
    for folder in (root / code for root in roots if code.replace("-", "").isalnum()):
        names = sorted(path.name for path in folder.glob("[!.]*"))
        if names and not (folder / SETTINGS).exists():
            raise WorkbenchError(
                f"{folder} holds {', '.join(names[:5])}, but no {SETTINGS}. "
                f"Put one there (those in {shipped_folder()} can be copied), or remove the folder."
            )


@contextmanager
def _toml_file(path: Path, code_page: str | None) -> Iterator[dict[str, Any]]:
    """Yield the file's settings. An error in checking them begins with the file's name."""
    table = parse_toml(unicodedata.normalize("NFC", read_text(path, code_page)), path)
    try:
        yield table
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error


def read_language(code: str, folder: Path) -> Language:
    declared = re.search(rb'(?m)^code_page *= *"(cp\d+)"', (folder / SETTINGS).read_bytes())
    with _toml_file(folder / SETTINGS, declared[1].decode() if declared else None) as table:
        stemmer = table.pop("stemmer", "")
        if stemmer != "" and stemmer not in morphology.STEMMERS:
            raise unknown("stemmer", stemmer, morphology.STEMMERS)
        settings: dict[str, Any] = {"name": code, "lemmatizer": without_region(code)}
        for name, kind in _TABLES.items():
            section = check_value(name, table.pop(name, {}), dict[str, Any])
            settings[name] = kind(**_checked(section, f"under [{name}]"))
        language = Language(code, folder, **settings | _checked(table, _TOP))
        _check(language)
    needs_pieces = not (language.tokenizer.spaced or language.tokenizer.dictionary)
    tokenizer = replace(
        language.tokenizer,
        stemmer=stemmer or None,
        library=language.tokenizer.installed_library(),
        stopwords=read_stop_list(folder / STOP_LIST, language.code_page),
        pieces=_read_pieces(folder / PIECES, code) if needs_pieces else "",
    )
    return replace(language, tokenizer=tokenizer)


def _checked(table: dict[str, Any], place: str) -> dict[str, Any]:
    """The settings at one place of language.toml, as their fields' types."""
    known, checked = _settings_by_place(), {}
    for key, value in table.items():
        if not (home := next((other for other in known if key in known[other]), "")):
            raise unknown_setting(key, known[place], place)
        if home != place:
            raise WorkbenchError(f"'{key}' belongs {home}, not {place}.")
        kind = known[place][key]
        checked[key] = check_value(key, value, _WORDS if kind == tuple[str, ...] else kind)
    return checked


@cache
def _settings_by_place() -> dict[str, dict[str, Any]]:
    """The name and type of each setting that may stand at each place of language.toml."""
    places = {f"under [{name}]": get_type_hints(kind) for name, kind in _TABLES.items()}
    places[_TOP] = get_type_hints(Language) | {"stemmer": str}
    for name in "stemmer", "lemmatizer", "stopwords", "rules", "kind", "library", "pieces":
        del places["under [tokenizer]"][name]
    del places[_TOP]["code"], places[_TOP]["folder"]
    return places


def _check(language: Language) -> None:
    wiki = language.wikipedia
    titles = (*wiki.calendar_patterns, *wiki.series_patterns, *wiki.list_patterns)
    forms, templates = language.base_forms, (*wiki.template_families, *wiki.disambiguation_patterns)
    patterns = (*titles, *templates, f"[{wiki.link_trail}_]", forms.modifiers)
    _check_patterns(zip(patterns, repeat("")), forms.nouns, forms.adjectives, forms.proofs)
    tagging.compile_pattern(language.pos.pattern)
    try:
        codecs.lookup(language.code_page or "utf-8")
    except (LookupError, ValueError) as error:
        raise WorkbenchError(
            f"'{language.code_page}' is no code page. Write one like cp1250."
        ) from error
    tokenizer = language.tokenizer
    if tokenizer.dictionary and tokenizer.spaced:
        raise WorkbenchError("'dictionary' is for a script without spaces. Set spaced = false too.")
    if re.search(r"[\w\s|]", tokenizer.joiners):
        raise WorkbenchError("'joiners' must be signs alone, without letters, spaces, _ or |.")
    for word in (*tokenizer.elisions, *tokenizer.possessives, *tokenizer.colon_endings):
        if not (word[0].isalnum() and word == word.strip(f" {characters.APOSTROPHES}:")):
            raise WorkbenchError(f"Write {word!r} as letters alone, without apostrophe or colon.")


def _check_patterns(*rules: Iterable[tuple[str, str]]) -> None:
    for pattern, replacement in chain(*rules):
        try:
            re.sub(pattern, replacement, "")
        except (re.error, IndexError) as error:
            raise WorkbenchError(f"'{pattern}' is a broken pattern: {error}.") from error


def read_stop_list(path: Path, code_page: str | None) -> tuple[str, ...]:
    if not path.is_file():
        raise WorkbenchError(f"{path} is missing. Write the language's function words into it.")
    text = unicodedata.normalize("NFC", read_text(path, code_page))
    return tuple(sorted(set(re.findall(r"[^\s,;]+", re.sub(r"#[^\r\n]*", "", text)))))


@cache
def unspaced_function_words() -> re.Pattern[str]:
    """Matches the Chinese and Japanese function words, for any language without spaces."""
    patterns = read_stop_list(shipped_folder() / "unspaced-function-words.txt", None)
    return re.compile("|".join(patterns))


def _read_pieces(path: Path, code: str) -> str:
    try:
        packed = pieces.pack_pieces(path.read_bytes())
        pieces.load_pieces(packed)
    except (FileNotFoundError, ValueError) as error:
        raise WorkbenchError(
            f"{path} is missing or damaged, and a language without spaces needs it. Make it anew: "
            f"workbench languages add {code} --reference FILE --tokenizer sentencepiece --force"
        ) from error
    return packed
