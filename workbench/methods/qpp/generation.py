"""The QPP paper's generation experiment: gold that the text lacks joins the candidates."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.arrays import extend_hashes, offsets
from workbench.methods.document import Document
from workbench.text.phrases import Phrases

_BREAK = "\n\n"


@dataclass(eq=False)
class DocumentWithGold(Document):
    """Only a method that asks for `absent_gold` gets one, and only in an evaluation."""

    absent: tuple[str, ...] = ()


def with_absent(candidates: Phrases, absent: tuple[str, ...]) -> Phrases:
    """Phrases are stretches of a text, so the absent ones stand after a copy of the document's."""
    parts = [candidates.tokens.source.original, *absent]
    tokens = candidates.tokens.tokenizer.tokenize(_BREAK.join(parts))
    starts, _ = tokens.source.source_spans(tokens.starts, tokens.ends)
    edges = np.searchsorted(starts, np.cumsum([len(part + _BREAK) for part in parts]))
    firsts, lengths = edges[:-1], np.diff(edges)
    firsts, lengths = firsts[lengths > 0], lengths[lengths > 0]
    words = (tokens.stem_hashes[a : a + n, None] for a, n in zip(firsts, lengths, strict=True))
    hashes = np.concatenate([candidates.hashes, *(reduce(extend_hashes, each) for each in words)])
    joined = Phrases(
        tokens,
        hashes,
        np.append(candidates.lengths, lengths),
        offsets(np.append(candidates.counts, np.ones_like(firsts))),
        np.append(candidates.places, firsts),
    )
    return joined.select(np.unique(hashes, return_index=True)[1])
