"""What holds the scores down, where it is not the methods."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Answers
from workbench.evaluation.results import Result
from workbench.evaluation.trial import Trial
from workbench.text.matching import Matcher

SMALL_INDEX = 10_000
_MOST = 0.5
# A dictionary of lemmas takes seconds to load, so it is tried only where much gold is absent.
_LEMMAS_TRIED_BELOW = 0.7
_LEMMAS_TRIED_ON = 200
_FAR_MORE = 0.08


def advice(trial: Trial, results: Sequence[Result]) -> Iterator[str]:
    present = results[0].gold_present
    gain = _gain_by_lemmas(trial) if present < _LEMMAS_TRIED_BELOW else 0
    if present < _MOST:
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
    indexes = (each.origin.index for each in results if each.origin.index)
    if any((index.articles or 0) < SMALL_INDEX for index in indexes):
        yield (
            f"The index is small (under {SMALL_INDEX:,} articles). QPP judges a phrase by the "
            "articles that hold it, so with few of them its features can be useless, or do harm."
        )


def _gain_by_lemmas(trial: Trial) -> float:
    documents = [trial.settings.view(each) for each in trial.sample.documents[:_LEMMAS_TRIED_ON]]
    if trial.settings.match == "lemma" or any(document.stemmed for document in documents):
        return 0

    def present(matcher: Matcher) -> float:
        return fmean(fmean(Answers.of(document, matcher).present) for document in documents)

    try:
        return present(trial.language.matcher("lemma")) - present(trial.matcher)
    except WorkbenchError:  # no lemmas are installed for this language
        return 0
