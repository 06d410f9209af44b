"""A sentencepiece model: where it cuts a string, and the root left after a word's endings."""

import base64
import math
import zlib
from bisect import bisect_left
from functools import cached_property, lru_cache
from itertools import accumulate
from types import ModuleType

from workbench.errors import MissingError

# Models are trained with this mark after each word, so that endings are pieces of their own.
WORD_END = "▁"
_LONGEST_ENDING = 5
_SHORTEST_ROOT = 4
_LONGEST_WORD = 100
_MAX_ENDINGS = 40
_SHARE_OF_ENDINGS = 0.6


def import_sentencepiece() -> ModuleType:
    try:
        import sentencepiece
    except ImportError as error:
        raise MissingError(
            "This tokenizer needs sentencepiece. Where it has no wheel, it needs CMake and a C++ "
            "compiler.",
            "pip install sentencepiece",
        ) from error
    module: ModuleType = sentencepiece
    return module


class Pieces:
    def __init__(self, model: bytes) -> None:
        self._processor = import_sentencepiece().SentencePieceProcessor(model_proto=model)
        if len(self._processor) < 2:
            raise RuntimeError("the model is empty")

    @cached_property
    def vocabulary(self) -> list[str]:
        """The pieces, likeliest first. Without entry 0, which stands for unknown characters."""
        return list(self._processor.id_to_piece(list(range(1, len(self._processor)))))

    def cuts(self, string: str) -> list[int]:
        """Where each piece ends. The model normalises nothing, so these are offsets in `string`."""
        return list(accumulate(map(len, self._processor.encode(string, out_type=str))))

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
        if len(form) > _LONGEST_WORD:
            return form
        while len(form) > _SHORTEST_ROOT and form.endswith(self.endings):
            for cut in range(max(_SHORTEST_ROOT, len(form) - _LONGEST_ENDING), len(form)):
                if form[cut:] in self._ending_set:
                    form = form[:cut]
                    break
            else:
                break
        return form

    @cached_property
    def _ending_set(self) -> frozenset[str]:
        return frozenset(self.endings)


def pack_pieces(model: bytes) -> str:
    """The model as a string that JSON can hold."""
    return base64.b64encode(zlib.compress(model)).decode()


@lru_cache(maxsize=16)
def load_pieces(packed: str) -> Pieces:
    try:
        return Pieces(zlib.decompress(base64.b64decode(packed)))
    except (zlib.error, RuntimeError) as error:
        raise ValueError("not a sentencepiece model") from error
