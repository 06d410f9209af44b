"""A record, of a file or in memory, and which of its fields hold the id, the text and the gold."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from functools import lru_cache
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.io import limits
from workbench.io.cells import as_list, join_tokens, without_markers
from workbench.options import Options, option, split_names

IDS = ("id", "doc_id", "docid", "document_id", "identifier")
KEYPHRASES = ("keyphrases", "key_phrases", "keyphrase", "keywords", "key_words", "keyword")
CITATION_KEY = "reference_key"  # what the readers of RIS and BibTeX call an entry's own name
_TEXT = "text"
TITLES = ("title", "document_title", "article_title", "item_title")
_ABSTRACTS = ("abstract", "abstract_note", "abstract_inverted_index")
_BODIES = ("description", "body", "content", "fulltext", "full_text")
_TOKENIZED = ("document", "src", "sec_text")
# Of IEEE Xplore and Scopus, Zotero, Annif, and sequence-to-sequence models.
_OTHER_KEYPHRASES = ("author_keywords", "manual_tags", "subjects", "trg", "tgt")
# Of doccano, Label Studio and sets of tagged words. These names serve only for lists.
_MARKED = ("entities", "label", "labels", "annotations", "doc_bio_tags", "ner_tags", "tags")
_TWO_LISTS = ("extractive_keyphrases", "abstractive_keyphrases")
# Its column ID holds the "Keywords Plus", which are no id and not the authors' own.
_WEB_OF_SCIENCE = {IDS: ("ut",), TITLES: ("ti",), _ABSTRACTS: ("ab",), KEYPHRASES: ("de",)}
_OTHER_ABSTRACT = r"(?!.*(key|tag|title)).*abstract(?!ive)"  # such as "Abstract Text"
_SUMMARIES = ("summary", "synopsis", "résumé", "resumen", "resumo", "zusammenfassung")
_LAST_CHOICES = (*_TOKENIZED, *_SUMMARIES, "tokens")
_NO_ABSTRACT = "[No abstract available]"  # Scopus
_WORDS_OF_PROSE = 30

TEXTS = (_TEXT, *TITLES, *_ABSTRACTS, *_BODIES, *_TOKENIZED, "ti", "ab")
TEXT_COLUMNS = option(
    (), "Join these columns. Default: text, else title,abstract,body.", "NAMES", parse=split_names
)


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name, normalised so that `Doc ID`, `doc-id` and `doc_id` are equal."""
    return "_".join(re.split(r"[\s_-]+", unicodedata.normalize("NFC", name).casefold().strip()))


class Record(dict[str, Any]):
    """A record's fields, by their names as they are `written` and by their `column_key` too.

    `place` begins a message about it. `default_id` serves if it has neither an id nor a title.
    """

    def __init__(self, place: str, written: dict[str, Any], default_id: str = "") -> None:
        super().__init__({column_key(name): value for name, value in written.items()} | written)
        self.place, self.written, self.default_id = place, written, default_id

    @property
    def lang(self) -> str:
        lang = self.get("lang") or self.get("language")
        return lang if isinstance(lang, str) else ""

    @property
    def title(self) -> Any:
        if names := _usual(TITLES, self):
            return self[names[0]]
        details = self.get("metadata")  # Annif
        return details.get("title") if isinstance(details, dict) else None

    @property
    def abstract(self) -> Any:
        names = _abstract_names(self)
        return _as_text(names[0], self[names[0]]) if len(names) == 1 else None


@dataclass(frozen=True)
class Fields(Options):
    """The columns that the user named. For the others, the usual names are looked for."""

    id_column: str | None = option(None, "Take the ids from this column. Default: id.")
    text_columns: tuple[str, ...] = TEXT_COLUMNS
    keyphrase_column: str | None = option(
        None, "Take the gold from this column. Default: detected."
    )

    def columns(self, with_keyphrases: bool = False) -> list[tuple[str, ...]]:
        """For each column that a table must have, the names it may have."""
        named = filter(None, (self.id_column, *self.text_columns))
        columns: list[tuple[str, ...]] = [(column_key(name),) for name in named]
        if not self.text_columns:
            columns.append(TEXTS)
        if with_keyphrases:
            usual = (*KEYPHRASES, *_OTHER_KEYPHRASES, *_TWO_LISTS, *_MARKED, "de")
            gold = self.keyphrase_column
            columns.append((column_key(gold),) if gold else usual)
        return columns

    def id_of(self, record: Record) -> str:
        """The record's id, or the empty string if it has no field for one."""
        column = self.id_column
        names = _first_of([column_key(column)], record) if column else _usual(IDS, record)
        if not names and column:
            raise _lacks(record, f"field '{column}'", "--id-column")
        # Some of the midas sets have null for every id.
        if not names or (not column and record[names[0]] is None and "document" in record):
            return ""
        if not (identifier := as_id(record[names[0]])):
            raise WorkbenchError(
                f"{record.place} has no usable {names[0]}. Write a name or a number there."
            )
        return identifier

    def text_of(self, record: Record) -> str:
        names = self._text_names(record)
        if not names or any(name not in record for name in names):
            raise _lacks(record, "text", "--text-columns")
        parts = [_as_text(name, record[name]) for name in names if record[name] is not None]
        if not parts or None in parts:
            raise WorkbenchError(
                f'{record.place} has no text. Write {{"{names[0]}": "…"}}, as a string.'
            )
        text = "\n\n".join(filter(None, parts))
        limits.DOCUMENT.check(len(text), record.place)
        return text

    def keyphrases_of(self, record: Record) -> list[Any]:
        """The value of each field that holds keyphrases."""
        if not (names := self._keyphrase_names(record)):
            raise _lacks(record, "keyphrases", "--keyphrase-column")
        return [record[name] for name in names]

    def guesses(self, record: Record, with_keyphrases: bool = False) -> str:
        """A note on the columns that are read. It is empty if they are named or leave no doubt."""
        said, texts = [], self._text_names(record)
        golds = self._keyphrase_names(record) if with_keyphrases else []
        if not self.text_columns and texts not in ([], [_TEXT]):
            said.append(f"The text is read from {_as_written(texts, record)}.")
            read = [record[name] for name in texts + golds]
            if unread := [name for name in _prose_fields(record) if record[name] not in read]:
                said.append(f"To add {_as_written(unread, record)}, give --text-columns.")
        if not self.keyphrase_column and golds and golds[0] not in KEYPHRASES:
            said.append(f"The keyphrases are read from {_as_written(golds, record)}.")
        return " ".join(said)

    def _text_names(self, record: Record) -> list[str]:
        if self.text_columns or _TEXT in record:
            return list(map(column_key, self.text_columns)) or [_TEXT]
        if len(abstracts := _abstract_names(record)) > 1:
            raise _lacks(record, "single abstract", "--text-columns")
        after_title = abstracts + [name for name in _BODIES if name in record]
        return _usual(TITLES, record) + (after_title or _first_of(_LAST_CHOICES, record))

    def _keyphrase_names(self, record: Record) -> list[str]:
        if self.keyphrase_column:
            return _first_of([column_key(self.keyphrase_column)], record)
        both = [name for name in _TWO_LISTS if name in record]
        usual = _usual(KEYPHRASES, record) or both or _first_of(_OTHER_KEYPHRASES, record)
        return usual or [name for name in _MARKED if _is_list(record.get(name))][:1]


class RecordReader:
    """Gives records their ids and notices, remembering both across a command's files."""

    def __init__(self, fields: Fields, titles_to_remember: float = float("inf")) -> None:
        self.fields, self._room = fields, titles_to_remember
        self._uses: Counter[str] = Counter()
        self._said: set[str] = set()

    def id_of(self, record: Record) -> str:
        """The record's id, else its citation key or title, else its default id."""
        if identifier := self.fields.id_of(record):
            return identifier
        if not (title := as_id(record.get(CITATION_KEY)) or as_id(record.get("title"))):
            return record.default_id
        identifier = title
        while self._uses[identifier]:
            self._uses[title] += 1
            identifier = f"{title} ({self._uses[title]})"
        if len(self._uses) < self._room:
            self._uses[identifier] = 1
        if identifier != title:
            said = f"has no id and repeats '{title[:80]}', so it is '{identifier[:90]}'."
            self._say_once("repeat", f"{record.place} {said} Other repeats are numbered too.")
        return identifier

    def tell_columns(self, record: Record, name: str, with_keyphrases: bool = False) -> None:
        if guesses := self.fields.guesses(record, with_keyphrases):
            self._say_once(guesses, f"{name}: {guesses}")

    def _say_once(self, kind: str, message: str) -> None:
        if kind not in self._said:
            self._said.add(kind)
            notice(message)


class LanguageFilter:
    """Leaves out the records that are marked with the code of another known language."""

    def __init__(self, code: str, known_codes: Collection[str]) -> None:
        self._others = set(known_codes) - {code, code.split("-")[0]}
        self._left_out: Counter[str] = Counter()

    def admits(self, lang: str) -> bool:
        if (code := lang.strip().lower()) in self._others:
            self._left_out[code] += 1
        return code not in self._others

    @property
    def left_out(self) -> str:
        """The counts so far, as in "12 in de, 3 in fr"."""
        return ", ".join(f"{count:,} in {code}" for code, count in self._left_out.most_common())

    def report(self) -> None:
        if self._left_out:
            notice(f"Records of other languages are left out: {self.left_out}.")


def as_id(value: object) -> str:
    """The value as an id, or the empty string if it is none. 7, 7.0 and " 7" are one id."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else str(value)
    return unicodedata.normalize("NFC", str(value)).strip() if type(value) in (str, int) else ""


def _as_text(name: str, value: object) -> str | None:
    """The text of a string, or of a list of tokens, which a table holds as Python prints it."""
    if name == "abstract_inverted_index":
        return _from_inverted_index(value)
    if name in (*_TOKENIZED, "tokens") and isinstance(value, str):
        value = as_list(value) or without_markers(value)
    if isinstance(value, list) and value and all(isinstance(token, str) for token in value):
        return without_markers(join_tokens(value))
    if name == "sec_text" and isinstance(value, list):  # midas's long documents, by section
        return "\n\n".join(filter(None, (_as_text("document", part) for part in value))) or None
    if value == _NO_ABSTRACT or (value == [] and name in TITLES):  # Scopus, Crossref
        return ""
    return value if isinstance(value, str) else None


def _from_inverted_index(index: Any) -> str | None:
    """OpenAlex gives an abstract as each word's places. A table holds that as JSON."""
    with suppress(AttributeError, TypeError, ValueError, RecursionError):
        index = (json.loads(index) if isinstance(index, str) else index) if index else {}
        words = sorted((at, word) for word, places in index.items() for at in places)
        limits.DOCUMENT.check(sum(len(word) for _, word in words), "An inverted abstract")
        return " ".join(word for _, word in words)
    return None


def _abstract_names(record: Record) -> list[str]:
    if usual := _usual(_ABSTRACTS, record):
        return usual
    keys = [key for key in record if key == column_key(key) and re.match(_OTHER_ABSTRACT, key)]
    # Its id, address, length or language is one word.
    filled = [key for key in keys if not re.fullmatch("[!-~]*", str(record[key] or ""))]
    return filled or [key for key in keys if record[key] in ("", None)][:1]


def _is_list(value: object) -> bool:
    """Classes that go by numbers are no phrases."""
    return (items := as_list(value)) is not None and not any(type(item) is int for item in items)


def _usual(names: tuple[str, ...], record: Record) -> list[str]:
    is_web_of_science = "ti" in record and ("pt" in record or "ut" in record)
    return _first_of(_WEB_OF_SCIENCE[names] if is_web_of_science else names, record)


def _first_of(names: Iterable[str], record: Record) -> list[str]:
    """A list of the first name that the record has, or an empty one."""
    return [name for name in names if name in record][:1]


def _prose_fields(record: Record) -> Iterator[str]:
    for name, value in record.items():
        # Lists of authors, addresses and references are long too, but full of semicolons.
        is_long = isinstance(value, str) and value.count(" ") >= _WORDS_OF_PROSE
        if is_long and name == column_key(name) and 25 * value.count(";") < value.count(" "):
            yield name


def _as_written(keys: Sequence[str], record: Record) -> str:
    written = {column_key(name): name for name in record}
    return " and ".join(f"'{written[key][:40]}'" for key in keys[:6])


def _lacks(record: Record, what: str, option: str) -> WorkbenchError:
    keys = [name[:30] for name in record if name == column_key(name)]
    has = ", ".join(keys[:20]) or "nothing"
    return WorkbenchError(f"{record.place} has no {what}. Choose with {option} from: {has}.")


def is_frame(value: object) -> bool:
    """Whether it is a DataFrame of pandas or Polars. Neither is imported for this."""
    return hasattr(value, "columns") and hasattr(value, "to_dict")


def memory_records(given: Any, name: str, sets_as_lists: bool = False) -> Iterator[Record]:
    """The rows as records with JSON's types. A row's default id is its index, or its number."""
    for label, row in _rows(given, name):
        place = f"{name}, row {label!r}"
        record = asdict(row) if is_dataclass(row) and not isinstance(row, type) else row
        if not isinstance(record, Mapping):
            raise WorkbenchError(f"{place} is a {type(row).__name__}. Give a dict for each row.")
        values = {str(key): as_json(value, sets_as_lists) for key, value in record.items()}
        yield Record(place, values, str(label))


def _rows(given: Any, name: str) -> Iterable[tuple[object, object]]:
    if not is_frame(given):
        if isinstance(given, Mapping) or not isinstance(given, Iterable):
            kind = type(given).__name__
            raise WorkbenchError(f"{name} must be a DataFrame or a list of dicts, not a {kind}.")
        return enumerate(given)
    if hasattr(given, "to_dicts"):  # Polars
        return enumerate(given.to_dicts())
    if not given.columns.is_unique:
        raise WorkbenchError(f"{name} has two columns of the same name. Rename one.")
    rows, index = given.to_dict("records"), given.index
    # An index holds the ids if it has a name, or if it is not just numbers.
    if index.name is not None or index.inferred_type == "string":
        columns = {column_key(str(column)) for column in given.columns}
        names = [index.name, *(["id"] if columns.isdisjoint(IDS) else [])]
        keys = [key for key in names if key is not None]
        rows = [dict.fromkeys(keys, label) | row for label, row in zip(index, rows, strict=True)]
    return zip(index.tolist(), rows, strict=True)


def as_json(value: Any, sets_as_lists: bool = False) -> Any:
    """The value in JSON's types: an array as a list, NaN as None, and a Keyphrase as its text."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return str(value)
    if sets_as_lists and isinstance(value, Set):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [as_json(item, sets_as_lists) for item in value]
    if type(value).__name__ in ("NAType", "NaTType") or (type(value) is float and value != value):
        return None
    return getattr(value, "text", value)
