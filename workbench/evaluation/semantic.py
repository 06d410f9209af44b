"""Semantic precision and recall: credit for phrases that mean what the gold does.

Wu, Yin and Chang (2024), "KPEval: Towards Fine-Grained Semantic-Based Keyphrase Evaluation":

    SemP = the mean, over the phrases, of the highest cosine with a gold phrase
    SemR = the mean, over the gold, of the highest cosine with a phrase

As in KPEval's settings, a cosine below 0 counts as 0. Our choices: a multilingual encoder; phrases
in lower case; an entry's nearest accepted form stands for it; and a match is 1 in both directions.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from workbench.arrays import Floats
from workbench.errors import WorkbenchError
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import Cutoff, Matches, depth, places
from workbench.goldset.model import GoldDocument, GoldKeys
from workbench.methods.neural.encoder import DEFAULT_ENCODER, encoder_version, load_encoder
from workbench.runtime.progress import track
from workbench.runtime.workers import chunks

# A document's gold, and for each run its phrases and their exact matches.
GoldAndAnswers = tuple[GoldKeys, Sequence[Sequence[str]], Sequence[Matches]]

_DOCUMENTS_A_BATCH = 32


def checked_encoder(name: str, documents: Iterable[GoldDocument]) -> str:
    """The encoder and its revision. Raises if there is none, or if it cannot read this gold set."""
    if any(document.stemmed for document in documents):
        raise WorkbenchError(
            f"The gold set '{name}' comes stemmed, and an encoder cannot read stems fairly. Leave "
            "SemP, SemR and SemF1 out of --metrics, or import the gold as it was written."
        )
    return encoder_version(DEFAULT_ENCODER)


def with_similarities(
    rows: Sequence[GoldAndAnswers], cutoffs: Sequence[Cutoff]
) -> list[list[Matches]]:
    """Each row's matches, with their semantic precision and recall at these cut-offs."""
    encoder, completed = load_encoder(DEFAULT_ENCODER, "metrics"), []
    batches = list(chunks(rows, _DOCUMENTS_A_BATCH))
    for batch in track(batches, "Comparing meanings", len(batches)):
        forms = [_forms(gold) for gold, _, _ in batch]
        tops = [
            [distinct_phrases(ranked, gold.matcher, depth(cutoffs, len(gold))) for ranked in lists]
            for gold, lists, _ in batch
        ]
        phrases = (phrase for top in chain.from_iterable(tops) for phrase in top.values())
        texts = sorted({text.lower() for text in chain(*forms, phrases)})
        vectors = dict(zip(texts, encoder.phrases(texts).astype(np.float64), strict=True))
        for (gold, _, matches), accepted, row in zip(batch, forms, tops, strict=True):
            tables = (_similarities(gold, accepted, top, vectors) for top in row)
            cuts = {k: places(k, len(gold)) for k in cutoffs}
            pairs = ({k: _means(table[:n]) for k, n in cuts.items()} for table in tables)
            completed.append([m._replace(semantic=s) for m, s in zip(matches, pairs, strict=True)])
    return completed


def _forms(gold: GoldKeys) -> dict[str, list[int]]:
    """Each accepted form as it is written, with the entries that accept it."""
    written = chain(gold.document.keyphrases, *gold.document.keyphrase_variants)
    keys = {" ".join(form.split()): gold.matcher.key(form) for form in written}
    return {form: gold.entries[key] for form, key in keys.items() if key in gold.entries}


def _similarities(
    gold: GoldKeys,
    forms: Mapping[str, list[int]],
    top: Mapping[str, str],
    vectors: Mapping[str, Floats],
) -> Floats:
    """A row for each phrase, and a column for each gold entry."""
    table = np.zeros((len(top), len(gold)))
    if not top:
        return table
    phrases = np.array([vectors[phrase.lower()] for phrase in top.values()])
    for form, entries in forms.items():
        cosines = np.minimum(phrases @ vectors[form.lower()], 1)
        table[:, entries] = np.maximum(table[:, entries], cosines[:, None])
    for row, key in enumerate(top):
        table[row, gold.entries.get(key, [])] = 1
    return table


def _means(table: Floats) -> tuple[float, float]:
    if not table.size:
        return 0, 0
    return float(table.max(axis=1).mean()), float(table.max(axis=0).mean())
