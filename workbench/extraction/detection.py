"""Which language a text is in: for `-l auto`, and for the warning that `-l` may be wrong.

Only py3langid names a text's language. Its model takes a second to load, so the warning asks it
only about texts whose function words do not fit the chosen language.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import filterfalse
from typing import Any, NamedTuple, TypeVar

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.language import STOP_LIST, Language, language_tag, read_stop_list
from workbench.text.pieces import in_unspaced_script
from workbench.workspace import Workspace

T = TypeVar("T")

AUTO = "auto"
_CODE = re.compile(r"[a-z]{2}(-[a-z0-9]+)*")
_CHARACTERS_TO_DETECT, _CHARACTERS_TO_CHECK = 2_000, 3_000
# A short text often looks a little more like a close relative: Spanish like Galician.
_ODDS_FOR_ANOTHER = 20

_WORD = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS_ONLY = bytes(
    byte if byte > 127 or chr(byte).isalpha() else ord(" ") for byte in range(256)
).lower()
# Function words make up 25 to 60% of prose.
_LEAST_OWN_SHARE, _LEAST_FOREIGN_SHARE = 0.01, 0.15
_FEWEST_WORDS, _FEWEST_FOREIGN_WORDS = 50, 4  # distinct ones, for each of those shares to count
_FOREIGN_WORDS_FOR_EACH_OWN = 4  # distinct function words that only one of two languages has
_SAMPLES = 9  # of a large source


def is_auto(workspace: Workspace, lang: str) -> bool:
    """Whether `-l` asks for detection. A language that a user has added as "auto" goes first."""
    return language_tag(lang) == AUTO and AUTO not in workspace.language_codes()


class Detector:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def language_of(self, text: Text) -> str:
        """The code that the text's record names, else the detected one. "" without letters."""
        if named := self._named(text):
            return named
        likely = _likely_languages(text.prose.text)
        if not (code := self.first_added(likely)) and likely:
            raise _not_added(text, "looks like", likely[0])
        return code

    def first_added(self, codes: list[str]) -> str:
        """The workspace's code for the first of these languages that it has, or ""."""
        return next(filter(None, map(self._by_base.get, codes)), "")

    def _named(self, text: Text) -> str | None:
        """None if the record has no language, or names it in a way that is not understood."""
        tag = language_tag(text.lang)
        for code in (tag, tag.split("-")[0]):
            if code in self._codes:
                return code
        if _CODE.fullmatch(tag):
            raise _not_added(text, "is marked as", tag)
        return self._by_name.get(tag) if tag else None

    @cached_property
    def names(self) -> dict[str, str]:
        """The name of each language that loads, by its code."""
        names = {}
        for code in self._codes:
            with suppress(WorkbenchError):
                names[code] = self._workspace.language(code).name
        return names

    @cached_property
    def _codes(self) -> list[str]:
        return self._workspace.language_codes()

    @cached_property
    def _by_base(self) -> dict[str, str]:
        """`pt` for Portuguese, or `pt-br` if that is the only one."""
        return {code.split("-")[0]: code for code in sorted(self._codes, reverse=True)}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {language_tag(name): code for code, name in self.names.items()}


class Doubt(NamedTuple):
    name: str  # of the language that a text seems to be in
    message: str  # a sentence without its subject


class LanguageCheck:
    """Warns of texts that are plainly in another language than the chosen one."""

    def __init__(self, workspace: Workspace, language: Language) -> None:
        self._detector, self._language = Detector(workspace), language
        self._own = _function_words(language.tokenizer.stopwords)
        self._others: list[set[str]] = []  # the function words of each other language
        for code, folder in workspace.language_folders().items():
            with suppress(WorkbenchError):  # a fault in another language is no concern of this run
                if code != language.code:
                    self._others.append(_function_words(read_stop_list(folder / STOP_LIST, None)))
        self._listed = self._own.union(*self._others)
        self._only_own = self._own.difference(*self._others)

    def count_foreign(self, texts: Iterable[Text]) -> Iterator[Text]:
        """Pass the texts on. The first in another language gets a notice, and the end a count."""
        counts: Counter[str] = Counter()
        total = 0
        for text in texts:
            total += 1
            if doubt := self.doubt(text.prose.text):
                if not counts:
                    notice(f"{text.label} {doubt.message}")
                counts[doubt.name] += 1
            yield text
        if counts and total > 1:
            kinds = ", ".join(f"{count:,} {name}" for name, count in counts.most_common())
            notice(
                f"Texts that do not look {self._language.name}: {counts.total():,} of {total:,} "
                f"({kinds}). To take each in its own language, give -l auto."
            )

    def watch(
        self, items: Iterable[T], text_of: Callable[[T], str], tell: Callable[[str], object]
    ) -> Iterator[T]:
        """Pass a large source on. A few foreign texts are usual, so most samples must agree."""
        doubts: Counter[Doubt | None] = Counter()
        sample = ""
        items = iter(items)
        for item in items:
            yield item
            if len(sample := f"{sample} {text_of(item)}") >= _CHARACTERS_TO_CHECK:
                doubts[self.doubt(sample)] += 1
                sample = ""
            if doubts.total() == _SAMPLES:
                break
        ((doubt, count),) = (doubts or Counter([self.doubt(sample)])).most_common(1)
        if doubt and 2 * count > doubts.total():
            tell(f"The source {doubt.message}")
        yield from items

    def doubt(self, text: str) -> Doubt | None:
        if not self._own or self._fits(_middle(text, _CHARACTERS_TO_CHECK)):
            return None
        likely, own = _likely_languages(text), self._language
        if not likely or own.code.split("-")[0] in likely:
            return None
        if (code := self._detector.first_added(likely)) in self._detector.names:
            name = self._detector.names[code]
            return Doubt(name, f"looks like {name}, not {own.name}. If it is, use -l {code}.")
        name = f"'{likely[0]}'"
        return Doubt(name, f"looks like the language {name}, not {own.name}. Check -l.")

    def _fits(self, sample: str) -> bool:
        """False if it has next to none of the language's function words, or mostly another's."""
        words = _words(sample)
        listed = self._listed.intersection(words)
        foreign = listed - self._own
        if len(words) >= _FEWEST_WORDS and self._lacks_own(words, len(listed) - len(foreign)):
            # Without spaces, the runs of letters are whole clauses.
            return not self._language.tokenizer.spaced and in_unspaced_script(sample)
        # Most texts have too few foreign words to be worth comparing with each language.
        if len(foreign) < _FEWEST_FOREIGN_WORDS:
            return True
        own = listed - foreign
        return not _outnumbers(foreign, own & self._only_own) or not any(
            _outnumbers(foreign & other, own - other)
            and _count(words, other) >= max(_count(words, own), _LEAST_FOREIGN_SHARE * len(words))
            for other in self._others
        )

    def _lacks_own(self, words: list[str], distinct_own: int) -> bool:
        least = _LEAST_OWN_SHARE * len(words)
        is_scarce = distinct_own < least and _count(words, self._own) < least
        return is_scarce and len(set(words)) >= _FEWEST_WORDS


def _likely_languages(text: str) -> list[str]:
    """py3langid's codes for the text, likeliest first. Empty for a text without letters."""
    for sample in _middle(text, _CHARACTERS_TO_DETECT), text.lstrip()[:_CHARACTERS_TO_DETECT]:
        if any(map(str.isalpha, sample)):
            ranked = _identifier().rank(sample)
            return [code for code, chance in ranked if chance * _ODDS_FOR_ANOTHER >= ranked[0][1]]
    return []


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _not_added(text: Text, verb: str, code: str) -> WorkbenchError:
    return WorkbenchError(
        f"{text.label} {verb} the language '{code[:40]}', which the workbench lacks. Name another "
        f"with -l, or add it: workbench languages add {code[:40]} --reference FILE"
    )


def _middle(text: str, characters: int) -> str:
    """A sample from the middle, since a paper may open with an abstract in another language."""
    start = (len(text) - characters) // 2
    return text[start : start + characters] if start > 0 else text[:characters]


def _words(text: str) -> list[str]:
    """The lower-case runs of letters. The pattern is slow, so it gets only what is not ASCII."""
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS_ONLY).decode().split()
    lowered = unicodedata.normalize("NFC", text.lower())
    words = lowered.encode(errors="replace").translate(_ASCII_LETTERS_ONLY).decode().split()
    if mixed := list(filterfalse(str.isalpha, words)):
        return [*filter(str.isalpha, words), *_WORD.findall(" ".join(mixed))]
    return words


def _function_words(stopwords: Iterable[str]) -> set[str]:
    return set(_words(" ".join(stopwords)))


def _count(words: list[str], among: set[str]) -> int:
    return sum(map(among.__contains__, words))


def _outnumbers(foreign: set[str], own: set[str]) -> bool:
    return len(foreign) >= max(_FEWEST_FOREIGN_WORDS, _FOREIGN_WORDS_FOR_EACH_OWN * len(own))
