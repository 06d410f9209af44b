"""The sentences of an evaluation's report: each table's legend, and its verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import ceil

from workbench.evaluation.metrics import DIVISORS, SEMANTIC, SEPARATE, cutoff_of
from workbench.evaluation.published import Published
from workbench.evaluation.results import Scores
from workbench.evaluation.statistics import ALPHA, Comparison, Verdict, closest_rival
from workbench.render import grids
from workbench.render.blocks import BETTER, WORSE, Grid

BOLD = "The highest is bold."
LEARNED = "Learned from: whose gold trained or tuned it."
ERRORS = (
    "In percent of all gold phrases, pooled over the documents. The second and third table give "
    "recall: by a gold phrase's length, and by how often the text has it."
)
INTERVALS = "Intervals are by bootstrap over documents, with those of one topic drawn together."
SIGNIFICANT = f"Significant: above all others (paired permutation test, Holm, p < {ALPHA})."
_AVERAGES = {
    "macro": "the mean over documents",
    "micro": "from the summed counts of all documents (micro average)",
    "means": "P and R as means over documents and F1 from those two",
}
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
_FLOOR = "The floor, which is not compared, gives every text the commonest gold of other texts."
_CUTOFFS = {"N": "N is the size of a document's gold.", "M": "M is all that a method returned."}
RECIPES = "To get a row's extractor"
_FOLDS = "For another fold, change --fold and --name. Without --fold, it learns from all five."
_MOST_DOCUMENTS = 1_000_000


def section_noun(report: Scores) -> str:
    return "sets" if report.has_several_sets else "languages"


def mean_title(report: Scores) -> str:
    return f"Mean of {len(report.sections)} {section_noun(report)}" if report.has_overall else ""


def data_legend(grid: Grid) -> str:
    legends = {
        "In text": "the share of the gold that occurs in its document",
        "Reference": "words",
        "Index": "articles",
    }
    return " ".join(f"{title}: {legends[title]}." for title in grid.columns if title in legends)


def _scale(report: Scores) -> str:
    experiment = report.experiment
    return f"In percent, {_AVERAGES[experiment.average]}, with {experiment.match} matching."


def brief_legend(report: Scores, highest: str) -> str:
    """For the table of all sections, whose metrics the details explain."""
    marks = _baseline_marks(report) if report.experiment.baseline else ""
    sentences = [_scale(report), highest, marks, learned_note(report, report.methods)]
    sizes = {grids.sample_size(section, len(section.ids)) for section in report.sections}
    if any(len(section.ids) < section.available for section in report.sections):
        sentences.append(f"Documents: {', '.join(sorted(sizes))}.")
    if report.has_overall:
        sentences.append(f"{mean_title(report)}: each counts the same.")
    return " ".join(filter(None, sentences))


def _baseline_marks(report: Scores) -> str:
    return (
        f"{BETTER} and {WORSE} mark figures significantly above and below the baseline, "
        f"{report.experiment.baseline} (paired permutation test, Holm-corrected, p < {ALPHA})."
    )


def score_legend(
    report: Scores, highest: str = BOLD, metrics: Sequence[str] = (), learned: str = LEARNED
) -> str:
    """`highest` says how this format marks the highest figure. `metrics` are one table's.

    `learned` is the `learned_note` of a table that lacks that column.
    """
    experiment = report.experiment
    names = [name.split("@") for name in metrics or experiment.columns]
    used, cutoffs = ({name[part] for name in names} for part in (0, 1))
    sentences = [_scale(report)]
    uncounted = [name for name in sorted(used) if name not in (*DIVISORS, *SEPARATE)]
    if uncounted and experiment.average != "macro":
        sentences.append(f"{', '.join(uncounted)}: the mean over documents.")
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
    sentences += learned, highest, _baseline_marks(report) if experiment.baseline else ""
    if any(section.under_floor("@".join(name)) for section in report.sections for name in names):
        sentences.append(_FLOOR)
    if experiment.published and any(map(report.published_name, report.sections)):
        sentences.append(source("Published, and not compared", experiment.published))
    return " ".join(filter(None, sentences))


def source(title: str, paper: Published) -> str:
    return f"{title}: {paper.source.rstrip('.')}. {paper.note}".strip()


def learned_note(report: Scores, labels: Iterable[str]) -> str:
    """In place of that column, for a table that has no room for it."""
    rows: dict[str, list[str]] = {}
    for label in filter({*report.methods, grids.FLOOR}.__contains__, labels):
        rows.setdefault(grids.learned_from(report, label), []).append(label)
    return " ".join(f"Learned from {gold}: {'; '.join(rows[gold])}." for gold in rows)


def short_note(report: Scores, metrics: Sequence[str], labels: Iterable[str]) -> str:
    """All that a paper prints under a table of several cut-offs."""
    sizes = ", ".join(grids.sample_size(s, s.documents_in(metrics[0])) for s in report.sections)
    failed = (
        f"{row.method} failed on {row.failures:,} documents of {row.gold}, which score 0."
        for row in report.results
        if row.failures
    )
    legend = score_legend(report, metrics=metrics, learned=learned_note(report, labels))
    return " ".join([f"Documents: {sizes}.", legend, *failed])


def detail_legend(report: Scores) -> str:
    sentences, longest = [INTERVALS], report.experiment.longest
    if report.experiment.baseline:
        sentences.append("Diff. and p are against the baseline.")
    filled = f"how many of the top {longest} places were filled"
    sentences.append(f"Returned: {'phrases a document' if longest == 'M' else filled}.")
    if grids.absence_column(report.results):
        sentences.append("Not in text: the share of those phrases that their document lacks.")
    if any(result.candidates is not None for result in report.results):
        sentences.append("Ceiling: the share of the gold that is among a method's candidates.")
    return " ".join([*sentences, *cost_legends(report)])


def cost_legends(report: Scores) -> list[str]:
    legends = {
        grids.CPU: "CPU ms: for a document, without loading or training.",
        grids.TOKENS_IN: "Tokens: for all documents, as the server counted them, without tuning.",
        grids.COST: "Cost: of those tokens, at the given price.",
        grids.FAILED: "Failed: documents with an error or a bad reply. They score 0.",
        grids.UNJUDGED: f"Unjudged: the share of the top {cutoff_of(report.experiment.headline)} "
        "that no judge has called good or bad. They count as wrong.",
    }
    return [legends[title] for title in grids.cost_columns(report.results) if title in legends]


def overall_legend(report: Scores) -> str:
    kind = section_noun(report)
    wins = f"Wins: the {kind} in which no method has a higher {report.experiment.headline}."
    sentences = [f"All {kind} count the same.", wins]
    if (tau := report.agreement["tau"]) is not None:
        sentences.append(
            f"Agreement of the {kind} on the methods' order: {tau:.2f} "
            "(Kendall's tau; 1 is the same order, 0 is chance)."
        )
    return " ".join(sentences)


def recipes(report: Scores) -> list[str]:
    """The commands for each row that was trained or tuned here. Languages that agree share them."""
    langs: dict[str, list[str]] = {}
    for result in report.results:
        is_made_here = result.training_documents or result.run.tuning
        for first in result.run.learning.distinct_extractors if is_made_here else ():
            text = f"{result.method} on {result.gold}" if report.has_several_sets else result.method
            folds = [str(one.fold) for one in result.extractors if one.method == first.method]
            text += "" if first.fold is None else f", in fold {'/'.join(folds)}"
            commands = "".join(f"\n  {line}" for line in first.commands)
            text += f":{commands}".replace(f" -l {result.lang} ", " -l LANG ")
            langs.setdefault(text, []).append(result.lang)
    texts = [
        text.replace(" -l LANG ", f" -l {codes[0]} ")
        if len(codes) == 1
        else f"{', '.join(codes)}: {text}"
        for text, codes in langs.items()
    ]
    return [*texts, _FOLDS] if any(" --fold " in text for text in texts) else texts


def verdict(verdict: Verdict) -> str:
    """What a table shows, in plain words."""
    caveat = " But the floor, which reads no text, is higher." if verdict.is_under_floor else ""
    return _lead(verdict) + caveat


def _lead(verdict: Verdict) -> str:
    leader, metric, compared = verdict.leader, verdict.metric, verdict.comparison
    if not leader:
        return f"No document has the gold that {metric} needs."
    if not compared:
        return f"{leader} is the only method in this table, so nothing is compared."
    rival = f"the baseline {verdict.rival}" if verdict.rival_is_baseline else verdict.rival
    if verdict.tied:
        return f"{listed([leader, *verdict.tied])} share the highest {metric}."
    opening, (lead, p) = f"{leader} has the highest {metric}", _lead_and_p(metric, compared)
    if compared.significant and verdict.rival_is_baseline:
        closest = closest_rival(verdict.leads)
        evidence = ", ".join(_lead_and_p(metric, verdict.leads[closest]))
        level = f" As far as these documents tell, it is level with {closest} ({evidence})."
        is_sure = verdict.leads[closest].significant or closest == verdict.rival
        return f"{opening}, significantly above {rival} ({lead}, {p}).{'' if is_sure else level}"
    if compared.significant:
        return f"{opening}, significantly above every other method ({lead} on {rival}, {p})."
    doubt = f"{opening}, but its lead on {rival} ({lead}) is not significant ({p})"
    if not compared.documents_needed:
        return f"{doubt}."
    needed = _about(ceil(compared.documents_needed * verdict.works / verdict.documents))
    unit = "documents" if verdict.works == verdict.documents else "documents with their versions"
    return f"{doubt}: a lead of that size needs {needed} {unit}, not {verdict.works:,}."


def _lead_and_p(metric: str, compared: Comparison) -> tuple[str, str]:
    lead = grids.difference(metric, compared.difference)
    p = f"p = {grids.p_value(compared.p)}".replace("= <", "< ")
    return lead if float(lead) else f"under {lead[:-1]}1", p


def verdict_across_sections(report: Scores, metric: str) -> str:
    """The verdict on a table that has a column for each section."""
    found = [section.verdicts[metric] for section in report.sections]
    leads, kind = [v for v in found if v.comparison and not v.tied], section_noun(report)
    low = sum(one.is_under_floor for one in found)
    floor = f" The floor, which reads no text, is higher than all in {low}." if low else ""
    if len(report.methods) == 1:
        return _lead(found[0]) + floor
    if not leads:
        return f"In none of the {kind} is one method ahead of all others on {metric}.{floor}"
    ((leader, count),) = Counter(lead.leader for lead in leads).most_common(1)
    own = [lead for lead in leads if lead.leader == leader]
    sure = sum(bool(lead.comparison and lead.comparison.significant) for lead in own)
    rivals = "its baseline" if any(lead.rival_is_baseline for lead in own) else "all others"
    ties = sum(leader in (tie.leader, *tie.tied) for tie in found if tie.tied)
    shared = f" It ties for the highest in {ties} more." if ties else ""
    return (
        f"{leader} has the highest {metric} in {count} of the {len(report.sections)} {kind}, "
        f"and is significantly above {rivals} in {sure or 'none'} of those.{shared}{floor}"
    )


def left_out(report: Scores) -> str:
    """For the end of the answer, which would else seem to be about all rows that were asked for."""
    rows = ", ".join(dict.fromkeys(row for *_, row in report.left_out))
    cure = "Without model=, a method is trained on the set instead."
    return rows and f" Left out where its model knows the documents: {rows}. {cure}"


def answer(report: Scores, metric: str) -> str:
    """The verdict on all sections."""
    if len(report.sections) == 1:
        return verdict(report.sections[0].verdicts[metric])
    if len(report.overall) < min(2, len(report.methods)):  # the mean has nothing to compare
        return verdict_across_sections(report, metric)
    everywhere = {row.method for row in report.overall}
    absent = ", ".join(name for name in report.methods if name not in everywhere)
    among = f" without {absent}, which did not run on every set" if absent else ""
    text = verdict(found := report.overall_verdicts[metric])
    # A method's name keeps its case.
    return f"In the mean{among}, {text if found.leader else text[0].lower() + text[1:]}"


def listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def _about(count: int) -> str:
    """The count in words, rounded up to two digits."""
    if count > _MOST_DOCUMENTS:
        return "over a million"
    step = 10 ** max(len(str(count)) - 2, 0)
    return f"about {ceil(count / step) * step:,}"
