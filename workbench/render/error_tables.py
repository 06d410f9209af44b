"""An error analysis as tables and sentences that are not yet laid out. All formats show these."""

from collections.abc import Sequence
from itertools import zip_longest

from workbench.evaluation.error_analysis import CAUSES, ErrorAnalysis, Example, Recall
from workbench.render.grids import Cell, Grid, figure

TITLE = "Errors"
LEGEND = (
    "In percent of all gold phrases, pooled over the documents. The second and third table give "
    "recall: by a gold phrase's length, and by how often the text has it."
)
WRONG = "The commonest wrong phrases, with their numbers of documents"
_MARKS = {"hit": "+ ", "repeat": "= ", "wrong": "  "}
MARKS = "+ marks a hit, and = another form of one."
_MOST_PHRASES = 15  # of an example


def tables(analysis: ErrorAnalysis) -> list[Grid]:
    methods, total = analysis.methods, analysis.gold_phrases
    labels = [each.method for each in methods]
    causes = {"Hit": [_share(each.hits, total) for each in methods]} | {
        cause.capitalize(): [_share(each.misses[cause], total) for each in methods]
        for cause in CAUSES
        if any(each.misses[cause] for each in methods)
    }
    return [
        Grid(f"Top {analysis.k}", labels, causes),
        _recall_grid("Length", labels, [each.by_length for each in methods]),
        _recall_grid("In the text", labels, [each.by_frequency for each in methods]),
    ]


def wrong_phrases(analysis: ErrorAnalysis) -> list[str]:
    return [
        f"{each.method}: {', '.join(f'{phrase} ({count:,})' for phrase, count in each.wrong)}"
        for each in analysis.methods
        if each.wrong
    ]


def contrast(analysis: ErrorAnalysis) -> str:
    (one, wins), (other, losses) = analysis.ahead.items()
    return f"Documents with a higher {analysis.metric}: {wins:,} for {one}, {losses:,} for {other}."


def example_title(example: Example) -> str:
    name = ": ".join(dict.fromkeys(filter(None, (example.id, example.title))))
    return f"{name} ({example.ahead} is ahead)"


def example_headers(analysis: ErrorAnalysis, example: Example) -> list[str]:
    scores = example.scores.items()
    return [f"{name}: {figure(analysis.metric, score)}" for name, score in scores]


def example_rows(example: Example) -> list[tuple[tuple[str, str], ...]]:
    """For each rank, each method's phrase and its kind."""
    lists = (review.phrases[:_MOST_PHRASES] for review in example.reviews.values())
    return list(zip_longest(*lists, fillvalue=("", "wrong")))


def marked(phrase: str, kind: str) -> str:
    return _MARKS[kind] + phrase


def missed_by_both(example: Example) -> str:
    one, other = ([name for name, _ in review.misses] for review in example.reviews.values())
    both = [name for name in one if name in other]
    return f"Both missed: {'; '.join(sorted(both))}" if both else ""


def _recall_grid(title: str, labels: list[str], rows: Sequence[dict[str, Recall]]) -> Grid:
    columns = {
        name: [Cell(f"{first.gold:,}"), *(_share(row[name].hits, first.gold) for row in rows)]
        for name, first in rows[0].items()
        if first.gold
    }
    return Grid(title, ["Gold phrases", *labels], columns)


def _share(count: int, total: int) -> Cell:
    return Cell(f"{100 * count / total:.1f}")
