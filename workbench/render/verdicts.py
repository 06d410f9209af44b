"""The one plain sentence under each table that says what it shows."""

from collections import Counter
from math import ceil

from workbench.evaluation.comparison import Verdict
from workbench.evaluation.scores import Scores
from workbench.render.grids import difference, p_value

_MOST_DOCUMENTS = 1_000_000


def sentence(verdict: Verdict) -> str:
    leader, metric, compared = verdict.leader, verdict.metric, verdict.comparison
    if not leader:
        return f"No document has the gold that {metric} needs."
    if not compared:
        return f"{leader} is the only method in this table, so nothing is compared."
    rival = f"the baseline {verdict.rival}" if verdict.rival_is_baseline else verdict.rival
    if verdict.tied:
        *first, last = leader, *verdict.tied
        return f"{', '.join(first)} and {last} share the highest {metric}."
    lead = difference(metric, compared.difference)
    lead = lead if float(lead) else f"under {lead[:-1]}1"
    p = f"p = {p_value(compared.p)}".replace("= <", "< ")
    opening = f"{leader} has the highest {metric}"
    if compared.significant and verdict.rival_is_baseline:
        return f"{opening}, significantly above {rival} ({lead}, {p})."
    if compared.significant:
        return f"{opening}, significantly above every other method ({lead} on {rival}, {p})."
    doubt = f"{opening}, but its lead on {rival} ({lead}) is not significant ({p})"
    if not compared.documents_needed:
        return f"{doubt}."
    needed = _about(ceil(compared.documents_needed * verdict.works / verdict.documents))
    unit = "documents" if verdict.works == verdict.documents else "documents with their versions"
    return f"{doubt}: a lead of that size needs {needed} {unit}, not {verdict.works:,}."


def overall(report: Scores, metric: str) -> str:
    is_whole = len(report.overall) == len(report.methods)
    among = "" if is_whole else " of the methods that ran on every set"
    return f"In the mean{among}, {_uncapitalised(report.overall_verdicts[metric])}"


def across_sections(report: Scores, metric: str) -> str:
    """For a table that has a column for each."""
    found = [section.verdicts[metric] for section in report.sections]
    led = [each for each in found if each.comparison and not each.tied]
    kind = "sets" if report.has_several_sets else "languages"
    if len(report.methods) == 1:
        return sentence(report.sections[0].verdicts[metric])
    if not led:
        return f"In none of the {kind} is one method ahead of all others on {metric}."
    ((leader, count),) = Counter(each.leader for each in led).most_common(1)
    own = [each for each in led if each.leader == leader]
    sure = sum(bool(each.comparison and each.comparison.significant) for each in own)
    rivals = "its baseline" if any(each.rival_is_baseline for each in own) else "all others"
    ties = sum(leader in (each.leader, *each.tied) for each in found if each.tied)
    shared = f" It ties for the highest in {ties} more." if ties else ""
    return (
        f"{leader} has the highest {metric} in {count} of the {len(report.sections)} {kind}, "
        f"and is significantly above {rivals} in {sure or 'none'} of those.{shared}"
    )


def of_table(report: Scores, metric: str) -> str:
    """For a table of all sections and their mean."""
    if len(report.sections) == 1:
        return sentence(report.sections[0].verdicts[metric])
    return overall(report, metric) if report.overall else across_sections(report, metric)


def _uncapitalised(verdict: Verdict) -> str:
    """A method's name keeps its case."""
    text = sentence(verdict)
    return text if verdict.leader else text[0].lower() + text[1:]


def _about(count: int) -> str:
    """Rounded up to two digits."""
    if count > _MOST_DOCUMENTS:
        return "over a million"
    step = 10 ** max(len(str(count)) - 2, 0)
    return f"about {ceil(count / step) * step:,}"
