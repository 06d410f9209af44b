"""The sentences that explain a report's tables."""

from workbench.evaluation.metrics import SEMANTIC, SEPARATE, cutoff_of
from workbench.evaluation.published import Published
from workbench.evaluation.scores import Scores
from workbench.evaluation.statistics import ALPHA
from workbench.render.grids import (
    BETTER,
    COST,
    CPU,
    FAILED,
    NOT_IN_TEXT,
    UNJUDGED,
    WORSE,
    shows_absence,
)

BESIDE_THE_PAPER = "Beside the paper"
INTERVALS = (
    "Intervals are by bootstrap over documents. Those with one topic or id are drawn together."
)
_TERMS = {
    "R": "hits divided by all gold",
    "Rpresent": "recall of gold that is in the text",
    "KeyPerDoc": "the number of hits, not in percent",
    "F1present": "of the phrases and the gold that are in the text",
    "F1absent": "of the phrases and the gold that are not in the text",
    "Rabsent": "recall of gold that is not in the text, by the top k such phrases",
}
_SEMANTIC = (
    "SemP: the mean similarity of each returned phrase to its nearest gold phrase; SemR: the "
    "reverse; SemF1: their harmonic mean. Unrelated phrases score well above 0, and other encoders "
    "give other figures than {}."
)
_CUTOFFS = {
    "N": "N is the size of a document's gold.",
    "M": "M is all that a method returned.",
}


def data(report: Scores) -> str:
    used = {name for result in report.results for name, it in result.run.resources.items() if it}
    sentences = ["In text: the share of the gold that occurs in its document."]
    if "reference" in used:
        sentences.append("Reference: words.")
    if "index" in used:
        sentences.append("Index: articles.")
    return " ".join(sentences)


def scores(report: Scores, highest: str = "The highest is bold.", metric: str = "") -> str:
    """`highest` says how this format marks the highest figure. `metric` is a table's only one."""
    experiment = report.experiment
    names = [name.split("@") for name in ([metric] if metric else experiment.columns)]
    used, cutoffs = ({name[part] for name in names} for part in (0, 1))
    sentences = [
        "The top k phrases against the gold: in percent, the mean over documents, "
        f"with {experiment.match} matching."
    ]
    if any(name == "P" or name.startswith("F1") for name in used):
        cut = any(at != "M" for name, at in names if name == "P" or name.startswith("F1"))
        by_k = experiment.precision == "k" and cut
        divisor = "k, even if fewer are returned" if by_k else "the phrases returned"
        sentences.append(f"{'P' if 'P' in used else 'Precision in F1'}: hits divided by {divisor}.")
    sentences += [f"{name}: {text}." for name, text in _TERMS.items() if name in used]
    if not used.isdisjoint(("Rpresent", *SEPARATE)):
        sentences.append("Documents without such gold are skipped there.")
    if not used.isdisjoint(SEMANTIC):
        sentences.append(_SEMANTIC.format(report.results[0].encoder.rpartition("@")[0]))
    sentences += [text for name, text in _CUTOFFS.items() if name in cutoffs]
    if highest:
        sentences.append(highest)
    if experiment.baseline:
        sentences.append(
            f"{BETTER} and {WORSE} mark figures significantly above and below the baseline, "
            f"{experiment.baseline} (paired permutation test, Holm-corrected, p < {ALPHA})."
        )
    return " ".join(sentences)


def details(report: Scores) -> str:
    sentences = [INTERVALS]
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
    if any(result.tokens for result in report.results):
        sentences.append("Tokens: for all documents, as the server counted them, without tuning.")
    if any(result.cost is not None for result in report.results):
        sentences.append(f"{COST}: of those tokens, at the given price.")
    if any(result.failures for result in report.results):
        sentences.append(f"{FAILED}: documents with an error or a bad reply. They score 0.")
    if any(result.unjudged is not None for result in report.results):
        sentences.append(
            f"{UNJUDGED}: the share of the top {cutoff_of(report.experiment.headline)} that no "
            "judge has called good or bad. They count as wrong."
        )
    return sentences


def published(paper: Published) -> str:
    return f"Paper: {paper.source.rstrip('.')}. {paper.note}".strip()


def overall(report: Scores) -> str:
    kind = "sets" if report.has_several_sets else "languages"
    wins = f"Wins: the {kind} in which no method has a higher {report.experiment.headline}."
    equal = f"All {kind} count the same."
    sentences = [equal, INTERVALS, _returned(report), wins, *costs(report)]
    if (tau := report.agreement["tau"]) is not None:
        sentences.append(
            f"Agreement of the {kind} on the methods' order: {tau:.2f} "
            "(Kendall's tau, the mean of all pairs; 1 is the same order, 0 is chance)."
        )
    return " ".join(sentences)


def _returned(report: Scores) -> str:
    text = f"Returned: how many of the top {report.experiment.longest} places were filled."
    if report.experiment.longest == "M":
        text = "Returned: phrases a document."
    if shows_absence(report.results):
        text += f" {NOT_IN_TEXT}: the share of those phrases that their document lacks."
    return text
