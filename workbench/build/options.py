"""The options of each build. A field is both a flag and a keyword of the Python API."""

import os
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from workbench.evaluation.experiment import Experiment
from workbench.goldset.selection import TOPICS, ArticleChoice, Selection
from workbench.io.records import TEXT_COLUMNS, Fields
from workbench.options import DEFAULT, Count, Options, ResourceNames, Seed, option, split_names
from workbench.runtime.workers import Workers


def _places(given: Any) -> tuple[str, ...]:
    places = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(os.fspath(place) for place in places)


# Options that several builds have.
_FORCE = option(False, "Replace what exists already.")
_NAME = option(DEFAULT, "The name to store it under.")
_TOKENIZER = option("word", "Cut words with this tokenizer: word, stem, lemma or a trained one.")
_MIN_COUNT = option(
    1, "Save space by dropping phrases of 2 to 4 words seen fewer than N times.", "N"
)
_WRAPPED = option(False, "Read sentences as running on over the ends of lines.")


@dataclass(frozen=True)
class LiveOptions(Options):
    """How to ask a live wiki."""

    contact: str | None = option(
        None, "Send this address to the server's operators. Default: WORKBENCH_CONTACT.", "MAIL"
    )
    api: str | None = option(None, "Ask this MediaWiki's api.php. It may hold {lang}.", "URL")
    # Wikimedia allows about 200 to a client that gives a contact.
    rate: Count = option(170, "Send at most N requests a minute.", "N")
    refresh: bool = option(False, "Forget the wiki's cached replies.")
    dry_run: bool = option(False, "Only tell the requests, time and cache that it would take.")

    @property
    def known_contact(self) -> str | None:
        return self.contact or os.environ.get("WORKBENCH_CONTACT")


@dataclass(frozen=True)
class GoldOptions(Options):
    articles: ArticleChoice = option(ArticleChoice())
    selection: Selection = option(Selection())
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())
    notices: tuple[str, ...] = ()  # what every report on the set must say


@dataclass(frozen=True)
class ImportOptions(Options):
    fields: Fields = option(Fields())
    separator: str | None = option(
        None, "Split a cell's phrases at this. Default: detected.", "TEXT"
    )
    nested: Literal["words", "variants"] | None = option(
        None, "Read a list as one phrase's words or variants. Default: detected.", "words|variants"
    )
    stemmed: bool = option(False, "The keyphrases are stems: don't stem them again.")
    force: bool = _FORCE


@dataclass(frozen=True)
class ReferenceOptions(Options):
    name: str = _NAME
    tokenizer: str = _TOKENIZER
    min_count: Count = _MIN_COUNT
    wrapped: bool = _WRAPPED
    text_columns: tuple[str, ...] = TEXT_COLUMNS
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class IndexOptions(Options):
    name: str = _NAME
    tokenizer: str = _TOKENIZER
    text_columns: tuple[str, ...] = TEXT_COLUMNS
    random: Count | None = option(None, "Draw N articles from the live wiki.", "N")
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class TokenizerOptions(Options):
    name: str = option("sentencepiece", "The name to store it under.")
    vocab_size: Annotated[int, Meta(ge=1, le=1_000_000)] | None = option(
        None, "Learn at most N pieces. Default: 8,000, or 32,000 in a language without spaces.", "N"
    )
    text_columns: tuple[str, ...] = TEXT_COLUMNS
    seed: Seed = option(0, "The seed of the sample that is taken from a large corpus.", "S")
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class LanguageOptions(TokenizerOptions):
    name: str = option(None, "The language's name in reports.")
    tokenizer: Literal["word", "sentencepiece"] | None = option(
        None, "Cut words this way. Default: as the corpus's script needs.", "word|sentencepiece"
    )
    min_count: Count = _MIN_COUNT
    wrapped: bool = _WRAPPED


@dataclass(frozen=True)
class SetupOptions(Options):
    live: bool = option(False, "Take the gold and the index from the live wiki, not from a dump.")
    only: tuple[str, ...] = option(
        (),
        "Build only these parts, with commas: reference, index or gold.",
        "PARTS",
        parse=split_names,
    )
    articles: Count | None = option(
        None, "Index only N articles: the dump's first, or random live ones.", "N"
    )
    europarl_url: str | None = option(
        None, "Take the reference's corpus from this address or file.", "URL", parse=os.fspath
    )
    dump_url: tuple[str, ...] = option(
        (),
        "Take the dump from this address or file. Repeat it for each part.",
        "URL",
        repeats=True,
        parse=_places,
    )
    name: str = option("wiki", "The name of the gold set.")
    selection: Selection = option(Selection())
    limit: Count = option(
        1000, "Keep at most N gold documents.", "N"
    )  # in place of the selection's
    topics: Any = TOPICS
    wiki: LiveOptions = option(LiveOptions())
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class TrainOptions(Options):
    as_evaluated: bool = option(
        False, "Store the model that evaluate trains with these options. As there, --split and "
        "--limit then choose the scored documents, which it does not learn from.",
    )  # fmt: skip
    fold: Annotated[int, Meta(ge=0, le=4)] | None = option(
        None, "With --as-evaluated, store fold N's model (0 to 4). Else it learns from all.", "N"
    )
    name: str = _NAME
    force: bool = _FORCE
    workers: Workers = option(Workers())


@dataclass(frozen=True)
class CleanOptions(Options):
    only: tuple[str, ...] = option(
        (), "Take only these kinds: runs, caches, drafts, superseded, downloads or replies. "
        "Default: all but the last two.", "KINDS", parse=split_names,
    )  # fmt: skip
    force: bool = option(False, "Delete what is listed.")


TRAIN_OPTIONS = {
    **Experiment.declared("gold", "langs", "methods", "split", "limit", "seed"),
    **Experiment.declared("keep_keyword_lists", "field", "match", "link_texts"),
    **Experiment.declared("train_on", "train_limit"),
    **ResourceNames.declared(),
    **TrainOptions.declared(),
}
EXPORT_OPTIONS = Experiment.declared("split", "limit", "seed", "keep_keyword_lists")
TOKENIZER_OPTIONS = TokenizerOptions.declared(without=["scheduler"])
LANGUAGE_OPTIONS = LanguageOptions.declared(without=["scheduler"])
SETUP_OPTIONS = SetupOptions.declared(without=["min_words", "calendar"])
