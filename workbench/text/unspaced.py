"""Words in text without spaces. ICU's dictionaries cut it, or a sentencepiece model does.

Neither may cut inside a written syllable.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from types import ModuleType

from workbench.errors import MissingError
from workbench.text.characters import INVISIBLE_CHARACTERS, marks_for
from workbench.text.pieces import Pieces

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HIRAGANA = "\u3041-\u309f"
# Thai, Lao, Myanmar, Khmer and the Tai scripts. A space in them ends a clause or a sentence.
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf"
# Katakana is absent: a run of it is one word, mostly a borrowed one.
_SCRIPTS = (_HAN, _HIRAGANA, _SOUTHEAST_ASIAN)
_LETTER = r"[^\W\d_]"
# Signs that need the next letter: vowels written before their consonant, and stacking signs.
_LEADING = "\u0e40-\u0e44\u0ec0-\u0ec4\u1039\u17d2"
# Letters that need the one before: Thai and Lao vowels, small kana, and decomposed Hangul.
_TRAILING = "ะาำๅๆະາຳໆぁぃぅぇぉっゃゅょゎゝゞ々\u1160-\u11ff"

_UNSPACED_LETTER = re.compile(f"(?={_LETTER})[{''.join(_SCRIPTS)}]")
# The scripts for which ICU has a dictionary: the Tai scripts are not among them.
_DICTIONARY_LETTER = re.compile(f"[{_HAN}{_HIRAGANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_CLAUSE_SPACE = re.compile(f"(?<=[{_SOUTHEAST_ASIAN}])(?<![ๆໆ]) (?=[{_SOUTHEAST_ASIAN}])(?![ๆໆ])")


def in_unspaced_script(text: str) -> bool:
    """Whether the text is written in a script that has no spaces, foreign words aside."""
    return 4 * len(_UNSPACED_LETTER.findall(text)) > sum(map(str.isalpha, text))


def has_dictionary(text: str) -> bool:
    """Whether ICU knows the words of this text's script."""
    return 4 * len(_DICTIONARY_LETTER.findall(text)) > sum(map(str.isalpha, text))


@cache
def _icu() -> ModuleType:
    try:
        import icu4py.breakers
    except ImportError as error:
        raise MissingError(
            "This language's words are cut by ICU, which is not installed. To do without it, add "
            "the language with --tokenizer sentencepiece.",
            "pip install icu4py",
        ) from error
    return icu4py


def icu_version() -> str:
    return f"ICU {_icu().icu_version}"


def unspaced_run_pattern(text: str, any_script: bool) -> re.Pattern[str]:
    """Matches what is to be cut into pieces. Numbers and other scripts stay whole words."""
    return _run_pattern(marks_for(text), (r"\w",) if any_script else _SCRIPTS)


@cache
def _run_pattern(marks: str, scripts: tuple[str, ...]) -> re.Pattern[str]:
    attached = f"[{marks}{INVISIBLE_CHARACTERS}]*+"
    return re.compile("|".join(f"(?:(?={_LETTER})[{script}]{attached})++" for script in scripts))


@cache
def _syllable_pattern(marks: str) -> re.Pattern[str]:
    attached = f"[{marks}{INVISIBLE_CHARACTERS}{_TRAILING}]"
    return re.compile(f".(?:{attached}|(?<=[{_LEADING}]).)*+")


@lru_cache(maxsize=16)
def _cuts_any_script(pieces: Pieces) -> bool:
    return not in_unspaced_script("".join(pieces.vocabulary))


def split_unspaced(
    text: str,
    words: re.Pattern[str],
    pieces: Pieces | None,
    forms: Callable[[list[str]], list[str]],
) -> list[str]:
    """As `words.split(text)`: gap, word, dropped ending, gap, …, gap. ICU cuts without `pieces`."""
    if pieces:
        runs = unspaced_run_pattern(text, _cuts_any_script(pieces))
    else:  # a Japanese word may hold both kanji and hiragana
        runs = _run_pattern(marks_for(text), (_HAN + _HIRAGANA, _SOUTHEAST_ASIAN))
    cuts = pieces.cuts if pieces else _dictionary_cuts
    text = _CLAUSE_SPACE.sub("|", text)
    syllables = _syllable_pattern(marks_for(text))
    parts: list[str] = []
    done = 0
    for run in runs.finditer(text):
        parts += words.split(text[done : run.start()])
        written = syllables.findall(run[0])
        for piece in _cut(written, forms(written), cuts):
            parts += (piece, "", "")
        parts.pop()
        done = run.end()
    return parts + words.split(text[done:])


def _dictionary_cuts(run: str) -> list[int]:
    return list(accumulate(map(len, _icu().breakers.WordBreaker(run, "und"))))


def _cut(
    syllables: list[str], folded: list[str], find_cuts: Callable[[str], list[int]]
) -> Iterator[str]:
    """The syllables joined into words. Folding changes lengths, so cuts map back by syllable."""
    cuts = set(find_cuts("".join(folded)))
    first = 0
    for last, end in enumerate(accumulate(map(len, folded)), 1):
        if end in cuts or last == len(syllables):
            yield "".join(syllables[first:last])
            first = last
