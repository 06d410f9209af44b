"""A lexicon for the languages that have little gold, by way of a multilingual encoder.

"Result" is seldom a keyphrase, and neither is "resultado". A ridge regression learns the lexicon's
values from a word's vector and frequency, and estimates them for other languages' common words.
"""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np

from workbench.arrays import Floats, Hashes, find_sorted
from workbench.language import language_folders
from workbench.methods.neural.encoder import DEFAULT_ENCODER, load_encoder
from workbench.methods.ranker.lexicon import (
    AFTER,
    BEFORE,
    DOCUMENTS,
    Lexicon,
    lexicon_keys,
    short_keys,
)
from workbench.workspace import Workspace

_WORDS_READ, _STEMS = 30_000, 8_000
_RIDGE, _VECTOR_SCALE = 30, 0.3
_STEP = 4  # of an estimate. A coarser one makes a smaller file
_TRUSTED = 15  # a word's value for DOCUMENTS, from which it has its full weight


class _Words(NamedTuple):
    keys: Hashes
    figures: Floats  # a row for each


def with_other_languages(
    workspace: Workspace, lexicon: Lexicon, teachers: Collection[str]
) -> Lexicon:
    """The lexicon, with the common words that it lacks in each built-in language but `teachers`."""
    known = [_common_words(workspace, code) for code in sorted(teachers)]
    places = find_sorted(lexicon.keys, np.concatenate([words.keys for words in known]))
    figures = np.concatenate([words.figures for words in known])[places >= 0]
    values = lexicon.values[places[places >= 0]].astype(np.float64)
    weighted = figures.T * np.minimum(values[:, DOCUMENTS] / _TRUSTED, 1)
    penalty = _RIDGE * np.eye(len(weighted))
    slopes = np.linalg.solve(weighted @ figures + penalty, weighted @ values)

    others = [_common_words(workspace, code) for code in language_folders() if code not in teachers]
    keys = np.concatenate([words.keys for words in others])
    estimates = np.concatenate([words.figures for words in others]) @ slopes
    estimates[:, [BEFORE, AFTER]] = 0  # what stands beside a keyphrase does not carry over
    estimates[:, :DOCUMENTS] = _STEP * (estimates[:, :DOCUMENTS] / _STEP).round()
    estimates[:, DOCUMENTS] = np.maximum(estimates[:, DOCUMENTS], 1)  # 0 is for unknown words
    keys, firsts = np.unique(short_keys(np.concatenate((lexicon.keys, keys))), return_index=True)
    rows = np.concatenate((lexicon.values, estimates.round().clip(-127, 127).astype(np.int8)))
    return Lexicon(keys, rows[firsts])


@cache
def _common_words(workspace: Workspace, code: str) -> _Words:
    """The commonest stems of wordfreq. Encoding is slow, so the workspace keeps them."""
    from wordfreq import get_frequency_dict, top_n_list

    path = workspace.home / "encoded" / f"{code}.npz"
    if not path.exists():
        shares = get_frequency_dict(code)
        words = list(filter(str.isalpha, top_n_list(code, _WORDS_READ)))
        tokens = workspace.language(code).tokenizer.tokenize("\n\n".join(words))
        by_word = np.cumsum([len(word) + 2 for word in words]).searchsorted(
            tokens.source.source_spans(tokens.starts, tokens.ends)[0], "right"
        )
        stems = lexicon_keys(tokens, code)[0][tokens.types]
        keys, firsts, which = np.unique(stems, return_index=True, return_inverse=True)
        frequencies = np.bincount(which, [shares[words[number]] for number in by_word])
        kept = (-frequencies).argsort(kind="stable")[:_STEMS]
        firsts, zipf = firsts[kept], np.log10(frequencies[kept]) + 5
        vectors = load_encoder(DEFAULT_ENCODER).phrases([tokens.spelling(n) for n in firsts])
        vectors = vectors - vectors.mean(0)  # the mean tells the language, and not the meaning
        vectors *= _VECTOR_SCALE / vectors.std()
        figures = (vectors, zipf, zipf**2, 3 * tokens.is_stop[firsts], np.ones(len(kept)))
        path.parent.mkdir(exist_ok=True)
        np.savez(path, keys=keys[kept], figures=np.column_stack(figures).astype(np.float32))
    with np.load(path) as stored:
        return _Words(stored["keys"], stored["figures"])
