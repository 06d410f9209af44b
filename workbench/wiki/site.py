"""What one wiki's names mean: titles, namespaces, prefixes, redirects and kinds of pages."""

import html
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property
from urllib.parse import unquote

from workbench.language import Wikipedia

# A topic is named by its title on this wiki, so that it has one name in every language.
TOPIC_WIKI = "en"
FILE_NAMESPACE = 6
CATEGORY_NAMESPACE = 14
REDIRECT_HOPS = 8

_ENTITY = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple|minnan")
# These names work on every wiki, beside its own.
_CANONICAL = "media special talk user project mediawiki template help module wikipedia"
_SISTER_WIKIS = (
    "w wikt wiktionary n wikinews b wikibooks q wikiquote s wikisource species wikispecies v "
    "wikiversity voy wikivoyage c commons m meta mw d wikidata wmf foundation doi rfc hdl arxiv"
)


class LinkKind(Enum):
    """Where a link leads."""

    ARTICLE = auto()
    FILE = auto()
    CATEGORY = auto()
    LANGUAGE = auto()
    ELSEWHERE = auto()


def decode_entities(text: str) -> str:
    """Unlike a browser, MediaWiki wants the semicolon: `R&notes` stays as it is."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def tidy_title(title: str) -> str:
    if not title.isascii():
        title = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", title))
    return " ".join(title.replace("_", " ").split())


def normal_title(title: str) -> str:
    """The form in which two spellings of one title are equal."""
    title = tidy_title(title.partition("#")[0])
    first = title[:1].upper()
    # "ß" and "SS" are two pages.
    return first + title[1:] if len(first) == 1 else title


def without_qualifier(title: str) -> str:
    """The title without a qualifier in brackets: "Mercury (planet)" gives "Mercury"."""
    return _QUALIFIER.sub("", title)


def name_key(name: str) -> str:
    """The name of a namespace, template or section in a form that ignores case."""
    return tidy_title(name).casefold()


@dataclass(frozen=True)
class Site:
    """A language's Wikipedia settings, together with what the wiki says about itself."""

    lang: str
    settings: Wikipedia
    name: str = ""
    main_page: str = ""  # its address
    namespaces: tuple[tuple[int, str], ...] = ()  # a number may come again, for an alias
    language_prefixes: tuple[str, ...] = ()
    other_wiki_prefixes: tuple[str, ...] = ()
    redirect_words: tuple[str, ...] = ()
    capitalises: bool = True

    @cached_property
    def _prefixes(self) -> dict[str, LinkKind]:
        special = {FILE_NAMESPACE: LinkKind.FILE, CATEGORY_NAMESPACE: LinkKind.CATEGORY}
        talk = [f"{name} talk" for name in f"{_CANONICAL} file category".split()]
        groups = [
            (LinkKind.ELSEWHERE, f"{_CANONICAL} {_SISTER_WIKIS}".split()),
            (LinkKind.ELSEWHERE, talk),
            (LinkKind.ELSEWHERE, [*self.settings.other_namespaces, *self.other_wiki_prefixes]),
            (LinkKind.LANGUAGE, [*self.language_prefixes]),
            (LinkKind.FILE, ["file", "image", *self.settings.file_namespaces]),
            (LinkKind.CATEGORY, ["category", *self.settings.category_namespaces]),
        ]
        known = {name_key(name): kind for kind, names in groups for name in names}
        own = {name_key(name): number for number, name in self.namespaces if number}
        return known | {name: special.get(own[name], LinkKind.ELSEWHERE) for name in own}

    def link_kind(self, target: str) -> LinkKind:
        """What kind of page a link's target is. The target must have no leading colon."""
        prefix, colon, _ = target.partition(":")
        if not colon:
            return LinkKind.ARTICLE
        if known := self._prefixes.get(name_key(prefix)):
            return known
        # A dump does not list the languages. Lower case tells `fi:Olut` from `CSI: Miami`.
        return LinkKind.LANGUAGE if _LANGUAGE_PREFIX.fullmatch(prefix.strip()) else LinkKind.ARTICLE

    def article_title(self, target: str) -> str:
        """The article that a link's target names, or "" if it leads anywhere else."""
        target = decode_entities(unquote(target) if "%" in target else target)
        if ":" in target:
            target = target.lstrip(": ").removeprefix(f"{self.lang}:")
            if self.link_kind(target) is not LinkKind.ARTICLE:
                return ""
        return self.normalise(target)

    def normalise(self, title: str) -> str:
        return normal_title(title) if self.capitalises else tidy_title(title.partition("#")[0])

    @property
    def is_wikipedia(self) -> bool:
        """Whether its address or name is Wikipedia's. Files that name no wiki count as such."""
        spellings = ("", "Wikipedia", *self.settings.other_namespaces)
        return ".wikipedia.org/" in self.main_page or self.name in spellings

    @cached_property
    def redirect(self) -> re.Pattern[str]:
        """Matches the start of a redirect's wikitext. The group is its target."""
        known = ("#REDIRECT", *self.settings.redirect_words, *self.redirect_words)
        words = "|".join(map(re.escape, known))
        return re.compile(rf"\s*+(?:{words})\s*+:?\s*+\[\[([^\[\]|\n]++)", re.IGNORECASE)

    @cached_property
    def link_trail(self) -> re.Pattern[str]:
        letters = self.settings.link_trail
        return re.compile(f"[{letters}]*" if letters else "")

    @cached_property
    def closing_sections(self) -> frozenset[str]:
        return frozenset(map(name_key, self.settings.closing_sections))

    @cached_property
    def templates(self) -> dict[str, str]:
        return {name_key(name): words for name, words in self.settings.templates.items()}

    @cached_property
    def template_families(self) -> list[tuple[re.Pattern[str], str]]:
        families = self.settings.template_families.items()
        return [(re.compile(expression), words) for expression, words in families]

    @cached_property
    def link_template(self) -> re.Pattern[str]:
        """The groups are its arguments up to any template inside it, and the brace after them."""
        return re.compile(_calls(self.settings.link_templates) + r"\|([^{}]*+)([{}])", re.I)

    @cached_property
    def link_writing_template(self) -> re.Pattern[str]:
        """Matches the call of a link template whose pattern says which arguments are links."""
        names = self.settings.link_templates
        writing = [name for name in names if "[[" in self.templates.get(name_key(name), "")]
        return re.compile(_calls(writing) + r"\|", re.IGNORECASE)

    @cached_property
    def disambiguation(self) -> re.Pattern[str]:
        calls = _calls(
            self.settings.disambiguation_templates, self.settings.disambiguation_patterns
        )
        return re.compile(calls + "[|}]", re.IGNORECASE)

    def is_calendar_page(self, title: str) -> bool:
        patterns = self.settings.calendar_patterns + self.settings.series_patterns
        return _any_of(patterns).fullmatch(title) is not None

    def is_list(self, title: str) -> bool:
        return _any_of(self.settings.list_patterns).fullmatch(title) is not None


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)", re.IGNORECASE)


def _calls(templates: Iterable[str], patterns: Iterable[str] = ()) -> str:
    """An expression for the opening braces and a template's name: listed, or fitting a pattern."""
    names = ("[ _]+".join(map(re.escape, tidy_title(name).split())) for name in templates)
    return rf"\{{\{{\s*+(?:{'|'.join([*names, *patterns]) or '(?!)'})\s*+"
