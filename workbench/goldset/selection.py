"""The options that choose a wiki's articles for a gold set."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from datetime import UTC, date, datetime
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Any, Literal

from msgspec import Meta

from workbench.errors import WorkbenchError
from workbench.options import Count, Options, Seed, option

if TYPE_CHECKING:
    from workbench.language import Language
    from workbench.wiki.sources import Entry

# The settings of a language that the plain rules do without.
_DISAMBIGUATION = ("disambiguation_templates", "disambiguation_patterns")
_ONLY_CLEAN = ("series_patterns", "list_patterns", "link_templates", *_DISAMBIGUATION)


def _file_or_titles(given: Iterable[str] | PathLike[str]) -> object:
    return given if isinstance(given, str | PathLike) else list(given)


def _day(given: str | date) -> date:
    try:
        day = date.fromisoformat(str(given).strip())
    except ValueError:
        raise WorkbenchError(f"--as-of takes a day such as 2008-03-31, not '{given}'.") from None
    if day > datetime.now(UTC).date():
        raise WorkbenchError(f"--as-of {day} lies in the future. Leave it out for today's wiki.")
    return day


TOPICS = option(
    None,
    "Take the articles on these topics: English titles, found elsewhere by language links.",
    "common|likey|FILE",
    parse=_file_or_titles,
)


@dataclass(frozen=True)
class ArticleChoice(Options):
    """Which articles to try, and as of when. `topics` and `titles` are each a file or a list."""

    topics: Any = TOPICS
    titles: Any = option(
        None,
        "Take the articles in this file, which has a title or an address on each line.",
        "FILE",
        parse=_file_or_titles,
    )
    category: str | None = option(None, "Take the articles in this category.")
    random: Count | None = option(None, "Draw random articles until N qualify.", "N")
    as_of: date | None = option(None, "Read the wiki as of this day.", "YYYY-MM-DD", parse=_day)

    def __post_init__(self) -> None:
        if len(self.ways) > 1:
            raise WorkbenchError(
                f"{' and '.join(self.ways)} each choose the articles. Give only one."
            )

    @property
    def ways(self) -> list[str]:
        """The flags that were given to choose the articles."""
        return [f"--{way}" for way in ("topics", "titles", "category", "random") if vars(self)[way]]


@dataclass(frozen=True)
class Selection(Options):
    """Which articles become documents, and which links their gold."""

    min_links: Count = option(5, "Keep articles with at least N reciprocal links.", "N")
    min_words: Annotated[int, Meta(ge=0)] = option(0, "Keep articles of N words or more.", "N")
    calendar: bool = option(False, "Keep the pages of years, months and days.")
    limit: Count | None = option(None, "Keep a seeded sample of N documents.", "N")
    seed: Seed = option(0, "The seed of samples and random draws.", "S")
    rules: Literal["clean", "plain"] = option(
        "clean",
        "Choose the gold by these rules. plain is the paper's: an article's own title and its "
        "links in {{Main}} are not gold, and lists and months are kept.",
        "clean|plain",
    )
    lead: bool = option(False, "Take only each article's opening, and the gold in it.")

    def __post_init__(self) -> None:
        if self.seed >= 2**64:
            raise WorkbenchError("--seed must have fewer than 20 digits.")

    @property
    def thresholds(self) -> str:
        words = f" and --min-words {self.min_words}" if self.min_words else ""
        return f"--min-links {self.min_links}{words}{' in its lead' if self.lead else ''}"

    @property
    def own_title(self) -> bool:
        """Whether an article's own title is gold."""
        return self.rules == "clean"

    @property
    def settings(self) -> dict[str, Any]:
        """What a set records. Older sets by the clean rules lack `own_title`, and the titles."""
        return asdict(self) | {"own_title": self.own_title}

    def applied_to(self, language: "Language") -> "Language":
        """The language without those of its settings that these rules don't use."""
        if self.rules == "clean":
            return language
        unused: dict[str, Any] = dict.fromkeys(_ONLY_CLEAN, ())
        return replace(language, wikipedia=replace(language.wikipedia, **unused))

    def admits(self, entry: "Entry") -> bool:
        """Whether the article may be a document or a phrase at all."""
        if entry.site.is_list(entry.title) or entry.is_disambiguation:
            return False
        return self.calendar or not entry.site.is_calendar_page(entry.title)

    def is_long_enough(self, text: str, language: "Language") -> bool:
        if not self.min_words:
            return True
        tokenizer = language.tokenizer
        return len(text.split() if tokenizer.spaced else tokenizer.tokenize(text)) >= self.min_words
