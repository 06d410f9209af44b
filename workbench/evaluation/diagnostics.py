"""Why scores are what they are: advice on a gold set, and one document's hits and misses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from workbench.errors import WorkbenchError
from workbench.evaluation.matching import distinct_phrases
from workbench.evaluation.metrics import Matches
from workbench.evaluation.results import Section
from workbench.goldset.keys import GoldKeys
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.runs.store import Prediction
from workbench.text.matching import Matcher

PhraseStatus = Literal["hit", "repeat", "wrong"]  # a repeat is another form of an earlier hit

SMALL_INDEX = 10_000
_MOST = 0.5
_LONG_LIST = 40
# A dictionary of lemmas takes seconds to load, so it is tried only where much gold is absent.
_LEMMAS_TRIED_BELOW = 0.7
_LEMMAS_TRIED_ON = 200
_FAR_MORE = 0.08


def advice(section: Section, language: Language, shown: Sequence[str]) -> Iterator[str]:
    """Notices on what holds the scores down, other than the methods. `shown` names the metrics."""
    present = section.results[0].gold_present
    gain = _gain_by_lemmas(section, language) if present < _LEMMAS_TRIED_BELOW else 0
    if round(present, 2) < _MOST:
        yield (
            f"Most gold is absent from the texts: only {present:.0%} occurs in them, and no "
            "extractor's recall can pass that. If the gold is subject headings, extraction is the "
            "wrong tool: use one that assigns terms from a vocabulary, such as Annif."
        )
    if gain >= _FAR_MORE:
        yield (
            f"--match lemma would find far more of the gold in the texts: about "
            f"{present + gain:.0%}, not {present:.0%}."
        )
    if any(name.endswith("@M") for name in shown):
        long = [
            r.method for r in section.results if fmean(m.returned for m in r.matches) > _LONG_LIST
        ]
        if long:
            yield (
                f"On average, {', '.join(long)} returned over {_LONG_LIST} phrases a document. A "
                "metric @M counts them all, so it suits only methods that choose their number."
            )
    indexes = filter(None, (result.run.resources.get("index") for result in section.results))
    if any(index["articles"] < SMALL_INDEX for index in indexes):
        yield (
            f"The index is small (under {SMALL_INDEX:,} articles). QPP judges a phrase by the "
            "articles that hold it, so with few of them its features can be useless, or do harm."
        )


def _gain_by_lemmas(section: Section, language: Language) -> float:
    """The further share of the gold that matching by lemma would find in the texts."""
    documents = section.documents[:_LEMMAS_TRIED_ON]
    if section.matcher.mode == "lemma" or any(document.stemmed for document in documents):
        return 0

    def present(matcher: Matcher) -> float:
        return fmean(fmean(GoldKeys(document, matcher).present) for document in documents)

    try:
        return present(language.matcher("lemma")) - present(section.matcher)
    except WorkbenchError:  # no lemmas are installed for this language
        return 0


def curve(documents: Sequence[Matches], last: int, precision: str) -> list[tuple[float, float]]:
    """Mean recall and precision at each k from 1 to `last`."""
    cutoffs = np.arange(1, last + 1)
    hits = np.zeros((len(documents), last))
    for row, matches in zip(hits, documents, strict=True):
        row[[rank - 1 for rank in matches.hits if rank <= last]] = 1
    hits = hits.cumsum(1)
    gold, returned = np.array([(m.gold, m.returned) for m in documents]).T[..., None]
    divisors = np.maximum(np.minimum(returned, cutoffs), 1) if precision == "returned" else cutoffs
    return list(
        zip((hits / gold).mean(0).tolist(), (hits / divisors).mean(0).tolist(), strict=True)
    )


@dataclass(frozen=True)
class Review:
    """One list of phrases on one document."""

    phrases: list[tuple[str, PhraseStatus]]  # the top k
    misses: list[tuple[str, str]]  # each gold phrase that is not among them, with the cause

    @property
    def hits(self) -> int:
        return sum(status == "hit" for _, status in self.phrases)


@dataclass(frozen=True)
class Inspection:
    document: GoldDocument
    gold: int
    k: int
    reviews: dict[str, Review]  # by method
    notices: Sequence[str]


def review(gold: GoldKeys, prediction: Prediction, matches: Matches, k: int, depth: int) -> Review:
    """The top k phrases and the misses. The list was read `depth` deep for the `matches`."""
    read = distinct_phrases(prediction.phrases, gold.matcher, depth)
    keys = list(read)
    in_top = gold.hits(keys[:k])
    ranks = {entry: max(rank, k + 1) for entry, rank in gold.hits(keys).items()} | in_top

    def status(rank: int, key: str) -> PhraseStatus:
        return "hit" if rank in in_top.values() else "repeat" if key in gold.entries else "wrong"

    def cause(entry: int) -> str:
        if entry in ranks:
            return f"ranked {ordinal(ranks[entry])}"
        if prediction.error:
            return "the method failed"
        if not gold.present[entry]:
            return "not in the text"
        if matches.coverage and entry not in matches.coverage[1]:
            return "not a candidate"
        if matches.returned >= depth:
            return f"not in the top {depth:,}"
        return "a candidate, but filtered out" if matches.coverage else "not returned"

    missed = sorted(
        (ranks.get(entry, depth + 1), cause(entry), name)
        for entry, name in gold.spellings().items()
        if ranks.get(entry, k + 1) > k
    )
    phrases = [(read[key], status(rank, key)) for rank, key in enumerate(keys[:k], 1)]
    return Review(phrases, [(name, why) for _, why, name in missed])


def ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number:,}{endings.get(number % 10, 'th')}"
