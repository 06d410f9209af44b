"""Which language each text is in, for `-l auto` and `-l en,de,nl`.

py3langid tells a long text's language. For a short one, its chances are weighed with the words
that each language's reference knows, and with the languages of the other texts.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from itertools import starmap, zip_longest
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.errors import WorkbenchError, notice
from workbench.io.documents import Text
from workbench.language import Language, command_to_add, language_tag, without_region
from workbench.options import Names, split_names
from workbench.reference.counts import Reference, open_starter
from workbench.workspace import Workspace

AUTO = "auto"
ONE_FOR_EACH = '`lang` must have one code for each text, or be a str like "en" or "en,de".'
_CODE = re.compile(r"[a-z]{2}(-[a-z0-9]+)*")
_WORD = re.compile(r"[^\W\d_]{2,}")
_IN_PY3LANGID = {"nb": "no", "fil": "tl"}
_SHORT, _SAMPLE = 200, 2_000  # characters
_SURE, _CERTAIN = 0.9, 0.999
# Odds. The first two were fitted on the first 2 to 12 words of texts in 13 languages.
_FOR_A_CANDIDATE, _FOR_A_KNOWN_WORD, _FOR_ALL_OTHER_TEXTS = 45, 6.7, 100
_FEW_TEXTS = 20  # so many others, all in one language, give it half of those odds
_RAREST_KNOWN = 1 / 600_000  # as in a starter, so that a larger reference has no advantage
_MOST_TEXTS_AHEAD, _MOST_CHARACTERS_AHEAD = 1_000, 5_000_000


class _Doubtful(NamedTuple):
    text: Text
    chances: dict[str, float]  # by itself
    rivals: list[str]  # the languages that its function words speak for as much


class Detector:
    """Chooses among the languages that the user has listed, or else among the workspace's."""

    def __init__(
        self, workspace: Workspace, listed: Sequence[Language] = (), marks: Names = None
    ) -> None:
        self._marks = marks  # each text's language, if the caller has named them
        self._workspace, self._listed = workspace, [language.code for language in listed]
        pages = {language.code_page for language in listed}
        self.code_page = pages.pop() if len(pages) == 1 else None

    @classmethod
    def asked_for(cls, workspace: Workspace, lang: Names) -> Self | None:
        """None for one language. One that a user has added as "auto" goes before detection."""
        if not isinstance(lang, str):
            if isinstance(lang, Set | Mapping) or not isinstance(lang, Iterable):
                raise WorkbenchError(ONE_FOR_EACH)
            return cls(workspace, marks=lang)
        if len(codes := split_names(lang)) > 1:
            return cls(workspace, workspace.languages(codes))
        is_auto = list(map(language_tag, codes)) == [AUTO]
        return cls(workspace) if is_auto and AUTO not in workspace.language_codes() else None

    def with_languages(
        self, texts: Iterable[Text | WorkbenchError]
    ) -> Iterator[Text | WorkbenchError]:
        """Each text with its record's language or else the detected one, or the cause against it.

        A text without letters has the language "". Only a doubtful one makes it read ahead.
        """
        if self._marks is not None:
            texts = starmap(self._marked, zip_longest(texts, self._marks, fillvalue=...))
        votes: Counter[str] = Counter()
        texts = iter(texts)
        for text in texts:
            waiting, characters = [self._by_itself(text, votes)], 0
            for later in texts if isinstance(waiting[0], _Doubtful) else ():
                waiting.append(self._by_itself(later, votes))
                characters += len(later.text) if isinstance(later, Text) else 0
                if len(waiting) > _MOST_TEXTS_AHEAD or characters > _MOST_CHARACTERS_AHEAD:
                    break
            for found in waiting:
                yield self._by_others(found, votes) if isinstance(found, _Doubtful) else found

    def likeliest(self, text: str) -> str:
        """The workspace's code, or py3langid's for a language that it lacks. "" without letters."""
        return _best(self._chances(text))[0]

    def _marked(self, text: Any, mark: Any) -> Text | WorkbenchError:
        if text is ... or mark is ...:
            raise WorkbenchError(ONE_FOR_EACH)
        if isinstance(text, Text) and not (isinstance(mark, str) and self._named(mark)):
            return WorkbenchError(f"{text.label} is marked as {mark!r:.40}, which is no language.")
        return replace(text, lang=mark) if isinstance(text, Text) else text

    def _by_itself(
        self, text: Text | WorkbenchError, votes: Counter[str]
    ) -> Text | _Doubtful | WorkbenchError:
        """Adds the text's own vote to `votes`."""
        if isinstance(text, WorkbenchError):
            return text
        try:
            code, text = self._named(text.lang), text.in_language("")
        except WorkbenchError as error:
            return error
        chances = {code: 1.0} if code else self._chances(text.prose.text)
        prose, (best, chance) = text.prose.text.strip(), _best(chances)
        if best and not code and len(prose) <= _SHORT:
            if chance < _CERTAIN:
                chances = self._with_known_words(prose, chances)
            if (rivals := self._rivals(prose, _best(chances)[0])) or chance < _CERTAIN:
                votes += _vote(chances)
                return _Doubtful(text, chances, rivals)
        votes[best] += 1
        return self._taken(text, best, "is marked as" if code else "looks like")

    def _by_others(self, doubtful: _Doubtful, votes: Counter[str]) -> Text | WorkbenchError:
        """A rival that other texts are in draws level. Then each language gains by its votes."""
        text, own = doubtful.text, _vote(doubtful.chances)
        others = votes - own
        odds = _FOR_ALL_OTHER_TEXTS / (others.total() + _FEW_TEXTS)
        rivals = (code for code in doubtful.rivals if others[code])
        chances = doubtful.chances | dict.fromkeys(rivals, max(doubtful.chances.values()))
        chances = {code: p * (1 + odds * others[code]) for code, p in chances.items()}
        code, chance = _best(chances)
        usual, share = _best({code: others[code] for code in others if code} or {"": 0})
        if chance < _SURE <= share and others[usual] >= _FEW_TEXTS / 2 and not any(own):
            code, chance = usual, share  # nothing speaks against the language of nearly all others
        if chance >= _SURE:
            return self._taken(text, code, "looks like")
        if not self._listed:
            return WorkbenchError(
                f"{text.label} is too short to tell its language. "
                "Name the languages that it may be in, as in -l en,de."
            )
        code = max(self._listed, key=lambda code: chances.get(code, 0))
        notice(f"{text.label} is too short to tell its language, and is taken as {code}.")
        return text.in_language(code)

    def _taken(self, text: Text, code: str, verb: str) -> Text | WorkbenchError:
        if not code or code in self.candidates:
            return text.in_language(code)
        opening = f"{text.label} {verb} the language '{code[:40]}', which"
        if self._listed:
            return WorkbenchError(f"{opening} is not among those of -l.")
        cure = f"Name another with -l, or add it: {command_to_add(code)}"
        return WorkbenchError(f"{opening} the workbench lacks. {cure}")

    def _named(self, mark: str) -> str:
        """Empty if the record has no language, or names it in a way that is not understood."""
        tag = language_tag(mark)
        for code in (tag, without_region(tag)):
            if code in self.candidates:
                return code
        return tag if not tag or _CODE.fullmatch(tag) else self._by_name.get(tag, "")

    def _chances(self, text: str) -> dict[str, float]:
        for sample in middle(text, _SAMPLE), text.lstrip()[:_SAMPLE]:
            if any(map(str.isalpha, sample)):
                # It misreads capitals, and its chances are too timid until they are squared.
                ranked = _identifier().rank(f" {sample.lower()} ")
                return {
                    self._own.get(code, code): p**2 * (_FOR_A_CANDIDATE if code in self._own else 1)
                    for code, p in ranked
                    if code != "zxx"  # its class for what is no language
                }
        return {"": 1.0}

    def _with_known_words(self, text: str, chances: dict[str, float]) -> dict[str, float]:
        """Shares out anew what the candidates have together. The others have no reference."""
        before = {code: chances.get(code, 0) for code in self.candidates}
        after = dict(before)
        for code, reference in self._references.items():
            tokens = reference.tokenizer.tokenize(text)
            words = tokens.key_hashes[~tokens.is_number]
            counts = reference.look_up(words, np.ones(len(words), np.int64)).counts
            known = np.count_nonzero(counts > _RAREST_KNOWN * reference.words)
            after[code] *= _FOR_A_KNOWN_WORD ** int(known)
        scale = sum(before.values()) / (sum(after.values()) or 1)
        return chances | {code: chance * scale for code, chance in after.items()}

    def _rivals(self, text: str, likeliest: str) -> list[str]:
        """The languages with as many function words here. Titles borrow nouns, but seldom those."""
        if likeliest not in self.languages:
            return []
        words = {word.casefold() for word in _WORD.findall(text) if not word.isupper()}
        found = {code: words & one.tokenizer.stop_keys for code, one in self.languages.items()}
        own = found[likeliest]
        return [
            code
            for code in self.candidates
            if len(found.get(code, own) - own) >= max(len(own - found.get(code, own)), 1)
        ]

    @cached_property
    def candidates(self) -> list[str]:
        return self._listed or self._workspace.language_codes()

    @cached_property
    def languages(self) -> dict[str, Language]:
        return self._workspace.usable_languages()

    @cached_property
    def _references(self) -> dict[str, Reference]:
        references = {}
        for code in self.candidates:
            with suppress(WorkbenchError, KeyError):
                language = self.languages[code]
                references[code] = open_starter(language) or self._workspace.reference(language)
        return references

    @cached_property
    def _own(self) -> dict[str, str]:
        """The candidates by py3langid's codes: `pt`, or `pt-br` if that is the only one."""
        bases = {code: without_region(code) for code in sorted(self.candidates, reverse=True)}
        return {_IN_PY3LANGID.get(base, base): code for code, base in bases.items()}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {language_tag(language.name): code for code, language in self.languages.items()}


def _best(chances: dict[str, float]) -> tuple[str, float]:
    """The likeliest language, and its share of the chances."""
    code = max(chances, key=chances.__getitem__)
    return code, chances[code] / (sum(chances.values()) or 1)


def _vote(chances: dict[str, float]) -> Counter[str]:
    """A text in doubt counts for "", so that the few sure ones don't speak for a whole file."""
    code, chance = _best(chances)
    return Counter([code if chance >= _SURE else ""])


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def middle(text: str, characters: int) -> str:
    """A sample from the middle, since a paper may open with an abstract in another language."""
    start = (len(text) - characters) // 2
    return text[start : start + characters] if start > 0 else text[:characters]
