"""Which of a record's fields hold the id, the text and the keyphrases."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.io.cells import as_list
from workbench.io.jsonlines import Placed
from workbench.io.limits import check_document
from workbench.io.markers import join_tokens, without_markers
from workbench.io.tables import column_key

Record = Mapping[str, Any]
# A record's place, its fields also by `column_key`, and the id to use if it has none.
Keyed = tuple[str, dict[str, Any], str]

IDS = ("id", "doc_id", "docid", "document_id", "identifier")
KEYPHRASES = ("keyphrases", "key_phrases", "keyphrase", "keywords", "key_words", "keyword")
CITATION_KEY = "reference_key"  # what the readers of RIS and BibTeX call an entry's own name
_TEXT = "text"
_TITLES = ("title", "document_title", "article_title", "item_title")
_ABSTRACTS = ("abstract", "abstract_note")
_BODIES = ("description", "body", "content", "fulltext", "full_text")
_TOKENIZED = ("document", "src", "sec_text")
# Of IEEE Xplore and Scopus, Zotero, Annif, and sequence-to-sequence models.
_OTHER_KEYPHRASES = ("author_keywords", "manual_tags", "subjects", "trg", "tgt")
_TWO_LISTS = ("extractive_keyphrases", "abstractive_keyphrases")
# Its column ID holds the "Keywords Plus", which are no id and not the authors' own.
_WEB_OF_SCIENCE = {IDS: ("ut",), _TITLES: ("ti",), _ABSTRACTS: ("ab",), KEYPHRASES: ("de",)}
_NO_ABSTRACT = "[No abstract available]"  # Scopus
_WORDS_OF_PROSE = 30

TEXTS = (_TEXT, *_TITLES, *_ABSTRACTS, *_BODIES, *_TOKENIZED, "ti", "ab")


@dataclass(frozen=True)
class Fields:
    """What the user named. Where nothing is named, the usual names are looked for."""

    id: str | None = None
    texts: tuple[str, ...] = ()
    keyphrases: str | None = None

    def wanted(self, with_keyphrases: bool = False) -> list[tuple[str, ...]]:
        """For each column that a table must have, the names it may have."""
        wanted: list[tuple[str, ...]] = [
            (column_key(name),) for name in (self.id, *self.texts) if name
        ]
        if not self.texts:
            wanted.append(TEXTS)
        if with_keyphrases:
            usual = (*KEYPHRASES, *_OTHER_KEYPHRASES, *_TWO_LISTS, "de")
            wanted.append((column_key(self.keyphrases),) if self.keyphrases else usual)
        return wanted

    def id_of(self, record: Record, place: str) -> str:
        """Empty if the record has no field for an id."""
        names = _first_of((column_key(self.id),), record) if self.id else _usual(IDS, record)
        if not names and self.id:
            raise _lacks(record, place, f"field '{self.id}'", "--id-column")
        # Some of the midas sets have null for every id.
        if not names or (not self.id and record[names[0]] is None and "document" in record):
            return ""
        if not (identifier := as_id(record[names[0]])):
            raise WorkbenchError(
                f"{place} has no usable {names[0]}. Write a name or a number there."
            )
        return identifier

    def text_of(self, record: Record, place: str) -> str:
        names = self._text_names(record)
        if not names or any(name not in record for name in names):
            raise _lacks(record, place, "text", "--text-columns")
        parts = [_as_text(name, record[name]) for name in names if record[name] is not None]
        if not parts or None in parts:
            raise WorkbenchError(f'{place} has no text. Write {{"{names[0]}": "…"}}, as a string.')
        text = "\n\n".join(filter(None, parts))
        check_document(len(text), place)
        return text

    def keyphrases_of(self, record: Record, place: str) -> list[Any]:
        """The value of each field that holds them."""
        if not (names := self._keyphrase_names(record)):
            raise _lacks(record, place, "keyphrases", "--keyphrase-column")
        return [record[name] for name in names]

    def guesses(self, record: Record, with_keyphrases: bool = False) -> str:
        """Says which columns are read, unless they are named or leave no doubt."""
        said, texts = [], self._text_names(record)
        golds = self._keyphrase_names(record) if with_keyphrases else []
        if not self.texts and texts not in ([], [_TEXT]):
            said.append(f"The text is read from {_as_written(texts, record)}.")
            if unread := [name for name in _prose_fields(record) if name not in texts + golds]:
                said.append(f"To add {_as_written(unread, record)}, give --text-columns.")
        if not self.keyphrases and golds and golds[0] not in KEYPHRASES:
            said.append(f"The keyphrases are read from {_as_written(golds, record)}.")
        return " ".join(said)

    def _text_names(self, record: Record) -> list[str]:
        if self.texts or _TEXT in record:
            return list(map(column_key, self.texts)) or [_TEXT]
        bodies = [name for name in _BODIES if name in record]
        after_title = _usual(_ABSTRACTS, record) + bodies
        return _usual(_TITLES, record) + (after_title or _first_of(_TOKENIZED, record))

    def _keyphrase_names(self, record: Record) -> list[str]:
        if self.keyphrases:
            return _first_of([column_key(self.keyphrases)], record)
        both = [name for name in _TWO_LISTS if name in record]
        return _usual(KEYPHRASES, record) or both or _first_of(_OTHER_KEYPHRASES, record)


class Reading:
    """What one command remembers across its files: titles that serve as ids, and its notices."""

    def __init__(self, fields: Fields, titles_to_remember: float = float("inf")) -> None:
        self.fields, self._room = fields, titles_to_remember
        self._uses: Counter[str] = Counter()
        self._said: set[str] = set()

    def id_of(self, record: Record, place: str, default: str) -> str:
        """A record with no id field goes by its title, as an article does, or by `default`."""
        if identifier := self.fields.id_of(record, place):
            return identifier
        if not (title := as_id(record.get(CITATION_KEY)) or as_id(record.get("title"))):
            return default
        identifier = title
        while self._uses[identifier]:
            self._uses[title] += 1
            identifier = f"{title} ({self._uses[title]})"
        if len(self._uses) < self._room:
            self._uses[identifier] = 1
        if identifier != title:
            said = f"{place} has no id and repeats '{title[:80]}', so it is '{identifier[:90]}'."
            self._say_once("repeat", f"{said} Other repeats are numbered too.")
        return identifier

    def tell_columns(self, record: Record, name: str, with_keyphrases: bool = False) -> None:
        if guesses := self.fields.guesses(record, with_keyphrases):
            self._say_once(guesses, f"{name}: {guesses}")

    def _say_once(self, kind: str, message: str) -> None:
        if kind not in self._said:
            self._said.add(kind)
            notice(message)


def title_of(record: Record) -> Any:
    details = record.get("metadata")  # Annif
    titles = [record[name] for name in _usual(_TITLES, record)]
    if not titles and isinstance(details, dict):
        return details.get("title")
    return next(iter(titles), None)


def abstract_of(record: Record) -> Any:
    abstract = next(map(record.get, _usual(_ABSTRACTS, record)), None)
    return None if abstract == _NO_ABSTRACT else abstract


def as_id(value: object) -> str:
    """7, 7.0 and " 7" are one id. What can be no id gives the empty string."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() else str(value)
    return unicodedata.normalize("NFC", str(value)).strip() if type(value) in (str, int) else ""


def keyed(records: Iterable[Placed], path: Path) -> Iterator[Keyed]:
    for number, (place, record) in enumerate(records, 1):
        yield place, by_column_key(record), f"{path.name}:{number}"


def by_column_key(record: dict[str, Any]) -> dict[str, Any]:
    return {column_key(name): value for name, value in record.items()} | record


def _as_text(name: str, value: object) -> str | None:
    """A string, or a list of tokens, which a table holds as Python writes it."""
    if name in _TOKENIZED and isinstance(value, str):
        value = as_list(value) or without_markers(value)
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return without_markers(join_tokens(value))
    if name == "sec_text" and isinstance(value, list):  # midas's long documents, by section
        return "\n\n".join(filter(None, (_as_text("document", each) for each in value))) or None
    if not isinstance(value, str):
        return None
    return "" if value == _NO_ABSTRACT else value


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


def _lacks(record: Record, place: str, what: str, option: str) -> WorkbenchError:
    keys = [name[:30] for name in record if name == column_key(name)]
    has = ", ".join(keys[:20]) or "nothing"
    return WorkbenchError(f"{place} has no {what}. Choose with {option} from: {has}.")
