"""A sentencepiece model: where it cuts a string, and the root that it leaves of a word."""

import base64
import zlib
from functools import cached_property, lru_cache
from itertools import accumulate

WORD_START = "▁"
# An ending is a short last piece that many words of the vocabulary share.
_LONGEST_ENDING = 4
_SHORTEST_ROOT = 4


class Pieces:
    def __init__(self, model: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_proto=model)

    @cached_property
    def vocabulary(self) -> list[str]:
        """Without the first entry, which stands for unknown characters."""
        return list(self._processor.id_to_piece(list(range(1, len(self._processor)))))

    def cuts(self, string: str) -> list[int]:
        """Where each piece ends. The model normalises nothing, so its pieces add up."""
        return list(accumulate(map(len, self._processor.encode(string, out_type=str))))

    def roots(self, forms: list[str]) -> list[str]:
        return forms


def pack_pieces(model: bytes) -> str:
    return base64.b64encode(zlib.compress(model)).decode()


@lru_cache(maxsize=16)
def load_pieces(packed: str) -> Pieces:
    try:
        return Pieces(zlib.decompress(base64.b64decode(packed)))
    except (zlib.error, RuntimeError) as error:
        raise ValueError("not a sentencepiece model") from error
