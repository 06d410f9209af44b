"""The options of each build. A field is both a flag and a keyword of the Python API."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta

from workbench.build import RATE
from workbench.evaluation.experiment import Experiment
from workbench.goldset.selection import TOPICS, ArticleChoice, Selection
from workbench.options import Count, Declared, Options, option, split_names
from workbench.runtime.workers import Workers


def _names(given: Any) -> tuple[str, ...]:
    return tuple(split_names(given))


def _places(given: Any) -> tuple[str, ...]:
    places = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(place) for place in places)


EXPORT_OPTIONS = Experiment.declared("split", "limit", "seed")

# Options that several builds have.
_FORCE = option(False, "Replace what exists already.")
_NAME = option("default", "The name to store it under.")
_TOKENIZER = option("word", "The tokenizer configuration.")
_TEXT_COLUMNS = option(
    (),
    "The columns to join as the text. Default: text, else title,abstract,body.",
    "NAMES",
    parse=_names,
)
_MIN_COUNT = option(1, "Save space: drop rarer phrases of 2-4 words.", "N")
_WRAPPED = option(False, "Sentences run on over the ends of lines.")


@dataclass(frozen=True)
class BuildOptions(Options):
    """A field may hold a group of options, such as `Workers`. They are offered in its place."""

    not_offered: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def declared(cls, *names: str, without: tuple[str, ...] = ()) -> Declared:
        offered: dict[str, Any] = {}
        for field in fields(cls):
            group = field.default.declared() if isinstance(field.default, Options) else None
            offered |= group or {field.name: field}
        left_out = (*without, *cls.not_offered)
        return {name: offered[name] for name in names or offered if name not in left_out}

    @classmethod
    def among(cls, given: Mapping[str, Any]) -> Self:
        own = super().among(given)
        groups = {name: value for name, value in vars(own).items() if isinstance(value, Options)}
        return replace(own, **{name: group.among(given) for name, group in groups.items()})


@dataclass(frozen=True)
class LiveOptions(Options):
    """How to ask a live wiki."""

    contact: str | None = option(
        None, "Your address, for the server's operators. Default: WORKBENCH_CONTACT.", "MAIL"
    )
    api: str | None = option(None, "Any MediaWiki's api.php. It may hold {lang}.", "URL")
    rate: Count = option(RATE, "Requests a minute.", "N")
    refresh: bool = option(False, "Forget the wiki's cached replies.")
    dry_run: bool = option(False, "Only tell the requests and minutes that it would take.")

    @property
    def known_contact(self) -> str | None:
        return self.contact or os.environ.get("WORKBENCH_CONTACT")


@dataclass(frozen=True)
class GoldOptions(BuildOptions):
    articles: ArticleChoice = option(ArticleChoice())
    selection: Selection = option(Selection())
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class ImportOptions(BuildOptions):
    id_column: str | None = option(None, "The column of ids. Default: id.")
    text_columns: tuple[str, ...] = _TEXT_COLUMNS
    keyphrase_column: str | None = option(
        None, "The column of gold. Default: keyphrases or keywords."
    )
    separator: str | None = option(
        None, "What parts a cell's phrases. Default: the file's own.", "TEXT"
    )
    nested: Literal["words", "variants"] | None = option(
        None,
        "What a keyphrase that is a list holds. Default: what the texts show.",
        "words|variants",
    )
    stemmed: bool = option(False, "The keyphrases are stems: don't stem them again.")
    force: bool = _FORCE


@dataclass(frozen=True)
class ReferenceOptions(BuildOptions):
    name: str = _NAME
    tokenizer: str = _TOKENIZER
    min_count: Count = _MIN_COUNT
    wrapped: bool = _WRAPPED
    text_columns: tuple[str, ...] = _TEXT_COLUMNS
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class IndexOptions(BuildOptions):
    name: str = _NAME
    tokenizer: str = _TOKENIZER
    random: Count | None = option(None, "Draw N articles from the live wiki.", "N")
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class TokenizerOptions(BuildOptions):
    not_offered = ("scheduler",)

    name: str = option("sentencepiece", "The name to store it under.")
    vocab_size: Annotated[int, Meta(ge=1, le=1_000_000)] | None = option(
        None, "The most pieces. Default: 8,000, and 32,000 in a language without spaces.", "N"
    )
    text_columns: tuple[str, ...] = _TEXT_COLUMNS
    seed: Annotated[int, Meta(ge=0)] = option(0, "Seeds the sample of a large corpus.", "S")
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class LanguageOptions(TokenizerOptions):
    name: str = option(None, "The language's name in reports.")
    tokenizer: Literal["word", "sentencepiece"] | None = option(
        None, "Default: sentencepiece for a script without spaces, else word.", "word|sentencepiece"
    )
    min_count: Count = _MIN_COUNT
    wrapped: bool = _WRAPPED


@dataclass(frozen=True)
class SetupOptions(BuildOptions):
    not_offered = ("min_words", "calendar")

    live: bool = option(False, "Need no dump: take gold and index from the live wiki.")
    only: tuple[str, ...] = option((), "Any of reference, index and gold.", "PARTS", parse=_names)
    articles: Count | None = option(
        None, "Index only N articles: the dump's first, or random live ones.", "N"
    )
    europarl_url: str | None = option(None, "The corpus's address or file.", "URL", parse=os.fspath)
    dump_url: tuple[str, ...] = option(
        (),
        "The dump's address or file. Repeat it for each part.",
        "URL",
        repeats=True,
        parse=_places,
    )
    name: str = option("wiki", "The name of the gold set.")
    selection: Selection = option(Selection())
    limit: Count = option(1000, "The most gold documents.", "N")  # in place of the selection's
    topics: Any = TOPICS
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())
