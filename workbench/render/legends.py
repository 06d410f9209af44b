"""The sentences that explain an evaluation's tables."""

from workbench.evaluation.overview import Evaluation
from workbench.evaluation.published import Published
from workbench.evaluation.significance import ALPHA
from workbench.render.grids import BETTER, WORSE

BESIDE_THE_PAPER = "Beside the paper"
_TERMS = {
    "P": "precision",
    "R": "recall",
    "Rpresent": "recall of gold that is in the text",
    "KeyPerDoc": "the number of hits, not in percent",
}


def data(evaluation: Evaluation) -> str:
    origins = [result.origin for result in evaluation.results]
    return (
        "In text: the share of the gold that occurs in its document."
        + " Reference: words." * any(each.reference for each in origins)
        + " Index: articles." * any(each.index for each in origins)
    )


def scores(evaluation: Evaluation, highest: str) -> str:
    """`highest` says how this format marks the highest figure."""
    settings = evaluation.settings
    used = {name.partition("@")[0] for name in settings.columns}
    terms = [f"{name}: {text}." for name, text in _TERMS.items() if name in used]
    sentences = [
        "The top k phrases against the gold: in percent, the mean over documents, "
        f"with {settings.match} matching.",
        *terms,
        "Precision is of the phrases returned." * (settings.precision == "returned"),
        "N is the size of a document's gold." * any(n[-1] == "N" for n in settings.columns),
        highest,
    ]
    if evaluation.baseline:
        sentences.append(
            f"{BETTER} and {WORSE} mark figures significantly above and below the baseline, "
            f"{evaluation.baseline} (paired permutation test, Holm-corrected, p < {ALPHA})."
        )
    return " ".join(filter(None, sentences))


def details(evaluation: Evaluation) -> str:
    results = evaluation.results
    sentences = [
        "Intervals are by bootstrap over documents.",
        "Diff. and p are against the baseline." * bool(evaluation.baseline),
        _returned(evaluation),
        "Ceiling: the share of the gold that is among a method's candidates."
        * any(result.candidates is not None for result in results),
    ]
    return " ".join(filter(None, sentences))


def published(paper: Published) -> str:
    return f"Paper: {paper.source.rstrip('.')}. {paper.note}".strip()


def _returned(evaluation: Evaluation) -> str:
    return f"Returned: how many of the top {evaluation.settings.longest} places were filled."


def overall(evaluation: Evaluation) -> str:
    kind = "sets" if evaluation.has_several_sets else "languages"
    agreement = evaluation.agreement
    wins = f"Wins: the {kind} in which no method has a higher {agreement.metric}."
    text = f"{_returned(evaluation)} {wins}"
    if agreement.tau is None:
        return text
    return (
        f"{text} Agreement of the {kind} on the methods' order: {agreement.tau:.2f} "
        "(Kendall's tau, the mean of all pairs; 1 is the same order, 0 is chance)."
    )
