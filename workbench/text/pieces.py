"""Words and roots that spaces don't show, by a sentencepiece model or by ICU's dictionaries.

Neither may cut inside a written syllable.
"""

import base64
import math
import re
import zlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from typing import Any

from workbench.errors import import_optional
from workbench.text.characters import INVISIBLE_CHARACTERS, LETTER, marks_for

# Models are trained with this mark after each word, so that endings are pieces of their own.
WORD_END = "▁"
_LONGEST_ENDING = 5
_SHORTEST_ROOT = 4
_LONGEST_WORD = 100
_MAX_ENDINGS = 40
_SHARE_OF_ENDINGS = 0.6

_HAN = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HIRAGANA = "\u3041-\u309f"
# Thai, Lao, Myanmar, Khmer and the Tai scripts. A space in them ends a clause or a sentence.
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf"
# Katakana is absent: a run of it is one word, mostly a borrowed one.
_SCRIPTS = (_HAN, _HIRAGANA, _SOUTHEAST_ASIAN)
# Signs that need the next letter: vowels written before their consonant, and stacking signs.
_LEADING = "\u0e40-\u0e44\u0ec0-\u0ec4\u1039\u17d2"
# Letters that need the one before: Thai and Lao vowels, small kana, and decomposed Hangul.
_TRAILING = "ะาำๅๆະາຳໆぁぃぅぇぉっゃゅょゎゝゞ々\u1160-\u11ff"
# These are left for `re` to compile on first use, since their wide ranges would slow every start.
_UNSPACED_LETTER = f"(?={LETTER})[{''.join(_SCRIPTS)}]"
# The scripts for which ICU has a dictionary: the Tai scripts are not among them.
_DICTIONARY_LETTER = f"[{_HAN}{_HIRAGANA}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
_CLAUSE_SPACE = f"(?<=[{_SOUTHEAST_ASIAN}])(?<![ๆໆ]) (?=[{_SOUTHEAST_ASIAN}])(?![ๆໆ])"


def import_sentencepiece() -> Any:
    cause = "This tokenizer needs sentencepiece. Where it has no wheel, it needs CMake and C++."
    return import_optional("sentencepiece", cause, "pip install sentencepiece")


class Pieces:
    def __init__(self, model: bytes) -> None:
        self._processor = import_sentencepiece().SentencePieceProcessor(model_proto=model)
        if len(self._processor) < 2:
            raise RuntimeError("the model is empty")

    @cached_property
    def vocabulary(self) -> list[str]:
        """The pieces, likeliest first. Without entry 0, which stands for unknown characters."""
        return list(self._processor.id_to_piece(list(range(1, len(self._processor)))))

    @cached_property
    def cuts_any_script(self) -> bool:
        return not in_unspaced_script("".join(self.vocabulary))

    def split(self, string: str) -> list[str]:
        """The string's pieces. The model normalises nothing, so their lengths add up to its own."""
        return list(self._processor.encode(string, out_type=str))

    @cached_property
    def endings(self) -> tuple[str, ...]:
        """The likeliest short word-final pieces, up to a share of their total probability."""
        probabilities = {
            piece[:-1]: math.exp(self._processor.get_score(number))
            for number, piece in enumerate(self.vocabulary, 1)
            if piece.endswith(WORD_END) and 1 <= len(piece) - 1 <= _LONGEST_ENDING
        }
        sums = [0.0, *accumulate(probabilities.values())]
        enough = bisect_left(sums, _SHARE_OF_ENDINGS * sums[-1])
        return tuple(probabilities)[: min(enough, _MAX_ENDINGS)]

    def root(self, form: str) -> str:
        """The form without its endings, which are stripped one by one, the longest first."""
        while len(form) <= _LONGEST_WORD and form.endswith(self.endings):
            if not (ending := self._ending.search(form, _SHORTEST_ROOT)):
                break
            form = form[: ending.start()]
        return form

    @cached_property
    def _ending(self) -> re.Pattern[str]:
        return re.compile(rf"(?:{'|'.join(map(re.escape, self.endings))})\Z")


def pack_pieces(model: bytes) -> str:
    """The model as a string that JSON can hold."""
    return base64.b64encode(zlib.compress(model)).decode()


@lru_cache(maxsize=16)
def load_pieces(packed: str) -> Pieces:
    try:
        return Pieces(zlib.decompress(base64.b64decode(packed)))
    except (zlib.error, RuntimeError) as error:
        raise ValueError("not a sentencepiece model") from error


def in_unspaced_script(text: str) -> bool:
    """Whether the text is written in a script that has no spaces, foreign words aside."""
    return 4 * len(re.findall(_UNSPACED_LETTER, text)) > sum(map(str.isalpha, text))


def has_dictionary(text: str) -> bool:
    """Whether ICU knows the words of this text's script."""
    return 4 * len(re.findall(_DICTIONARY_LETTER, text)) > sum(map(str.isalpha, text))


@cache
def _icu(module: str = "icu4py") -> Any:
    cause = "This language's words are cut by ICU, which is not installed."
    cure = "To do without it, add the language with --tokenizer sentencepiece."
    return import_optional(module, f"{cause} {cure}", "pip install icu4py")


def icu_version() -> str:
    return f"ICU {_icu().icu_version}"


def unspaced_run_pattern(text: str, any_script: bool) -> re.Pattern[str]:
    """Matches what is to be cut into pieces. Numbers and other scripts stay whole words."""
    return _run_pattern(marks_for(text), (r"\w",) if any_script else _SCRIPTS)


@cache
def _run_pattern(marks: str, scripts: tuple[str, ...]) -> re.Pattern[str]:
    attached = f"[{marks}{INVISIBLE_CHARACTERS}]*+"
    return re.compile("|".join(f"(?:(?={LETTER})[{script}]{attached})++" for script in scripts))


@cache
def _syllable_pattern(marks: str) -> re.Pattern[str]:
    attached = f"[{marks}{INVISIBLE_CHARACTERS}{_TRAILING}]"
    return re.compile(f".(?:{attached}|(?<=[{_LEADING}]).)*+")


def split_unspaced(
    text: str,
    words: re.Pattern[str],
    pieces: Pieces | None,
    forms: Callable[[list[str]], list[str]],
) -> list[str]:
    """As `words.split(text)`: gap, word, dropped ending, gap, …, gap. ICU cuts without `pieces`."""
    if pieces:
        runs = unspaced_run_pattern(text, pieces.cuts_any_script)
    else:  # a Japanese word may hold both kanji and hiragana
        runs = _run_pattern(marks_for(text), (_HAN + _HIRAGANA, _SOUTHEAST_ASIAN))
    text = re.sub(_CLAUSE_SPACE, "|", text)
    syllables = _syllable_pattern(marks_for(text))
    parts: list[str] = []
    done = 0
    for run in runs.finditer(text):
        parts += words.split(text[done : run.start()])
        written = syllables.findall(run[0])
        for piece in _cut(written, forms(written), pieces):
            parts += (piece, "", "")
        parts.pop()
        done = run.end()
    return parts + words.split(text[done:])


def _cut(syllables: list[str], folded: list[str], pieces: Pieces | None) -> Iterator[str]:
    """The syllables joined into words. Folding changes lengths, so cuts map back by syllable."""
    run = "".join(folded)
    words = pieces.split(run) if pieces else _icu("icu4py.breakers").WordBreaker(run, "und")
    cuts = set(accumulate(map(len, words)))
    first = 0
    for last, end in enumerate(accumulate(map(len, folded)), 1):
        if end in cuts or last == len(syllables):
            yield "".join(syllables[first:last])
            first = last
