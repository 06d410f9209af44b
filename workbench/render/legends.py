"""The sentences that explain a report's tables."""

from workbench.evaluation.published import Published
from workbench.evaluation.scores import Scores
from workbench.evaluation.statistics import ALPHA
from workbench.render.grids import BETTER, CPU, FAILED, WORSE

BESIDE_THE_PAPER = "Beside the paper"
_TERMS = {
    "P": "precision",
    "R": "recall",
    "Rpresent": "recall of gold that is in the text",
    "KeyPerDoc": "the number of hits, not in percent",
}


def data(report: Scores) -> str:
    used = {name for result in report.results for name, it in result.run.resources.items() if it}
    sentences = ["In text: the share of the gold that occurs in its document."]
    if "reference" in used:
        sentences.append("Reference: words.")
    if "index" in used:
        sentences.append("Index: articles.")
    return " ".join(sentences)


def scores(report: Scores, highest: str = "The highest is bold.") -> str:
    """`highest` says how this format marks the highest figure."""
    experiment = report.experiment
    used = {name.partition("@")[0] for name in experiment.columns}
    sentences = [
        "The top k phrases against the gold: in percent, the mean over documents, "
        f"with {experiment.match} matching.",
        *(f"{name}: {text}." for name, text in _TERMS.items() if name in used),
    ]
    if experiment.precision == "returned":
        sentences.append("Precision is of the phrases returned.")
    if any(name.endswith("@N") for name in experiment.columns):
        sentences.append("N is the size of a document's gold.")
    if highest:
        sentences.append(highest)
    if experiment.baseline:
        sentences.append(
            f"{BETTER} and {WORSE} mark figures significantly above and below the baseline, "
            f"{experiment.baseline} (paired permutation test, Holm-corrected, p < {ALPHA})."
        )
    return " ".join(sentences)


def details(report: Scores) -> str:
    sentences = ["Intervals are by bootstrap over documents."]
    if report.experiment.baseline:
        sentences.append("Diff. and p are against the baseline.")
    sentences.append(_returned(report))
    if any(result.candidates is not None for result in report.results):
        sentences.append("Ceiling: the share of the gold that is among a method's candidates.")
    return " ".join([*sentences, *costs(report)])


def joined(report: Scores) -> str:
    return f"{scores(report)} {details(report)}"


def costs(report: Scores) -> list[str]:
    sentences = []
    if any(result.cpu_seconds is not None for result in report.results):
        sentences.append(f"{CPU}: for a document, without loading or training.")
    if any(result.failures for result in report.results):
        sentences.append(f"{FAILED}: documents on which the method raised an error. They score 0.")
    return sentences


def published(paper: Published) -> str:
    return f"Paper: {paper.source.rstrip('.')}. {paper.note}".strip()


def overall(report: Scores) -> str:
    kind = "sets" if report.has_several_sets else "languages"
    wins = f"Wins: the {kind} in which no method has a higher {report.experiment.headline}."
    sentences = [_returned(report), wins, *costs(report)]
    if (tau := report.agreement["tau"]) is not None:
        sentences.append(
            f"Agreement of the {kind} on the methods' order: {tau:.2f} "
            "(Kendall's tau, the mean of all pairs; 1 is the same order, 0 is chance)."
        )
    return " ".join(sentences)


def _returned(report: Scores) -> str:
    return f"Returned: how many of the top {report.experiment.longest} places were filled."
