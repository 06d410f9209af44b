"""An evaluation in the terminal. It reads the same without colour, and fits 80 columns."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from workbench.evaluation.metrics import Cutoff, N
from workbench.evaluation.results import Evaluation, Section
from workbench.report.bars import Rows, bar_chart
from workbench.report.cells import percent, plain, section_title, short_number

_BEST = "*"
_RETURNED = "Returned"
_WIDEST_LABEL = 22
_WIDEST_PAGE = 100


def print_evaluation(evaluation: Evaluation, console: Console) -> None:
    """From the details to the sum: the end is what stays on the screen."""
    sections, settings = evaluation.sections, evaluation.settings
    width = min(console.width, _WIDEST_PAGE)
    blocks: list[tuple[str, Rows]] = [(section_title(each), each.results) for each in sections]
    overall: list[tuple[str, Rows]] = []
    if len(sections) > 1 and evaluation.overall:
        overall = [("Overall", evaluation.overall)]
    labels = [title for title, _ in blocks] + [result.method for result in evaluation.results]
    label_width = min(max(map(cell_len, labels)), _WIDEST_LABEL)

    def heading(title: str, explanation: str = "") -> None:
        console.print(plain(title, "bold underline"))
        if explanation:
            console.print(plain(explanation, "dim"), width=width)

    def scores(tables: Sequence[tuple[str, Rows]]) -> None:
        for title, rows in tables:
            for names in _column_groups(settings.cutoffs, width - label_width):
                console.print()
                console.print(_score_table(title, rows, names, label_width))
        console.print()

    heading(f"Gold set: {', '.join(dict.fromkeys(section.gold for section in sections))}")
    console.print()
    console.print(_data_table(sections))
    console.print()
    heading("Scores", _legend(evaluation))
    scores(blocks)
    heading(f"Precision and recall at {settings.headline}")
    console.print()
    chart = bar_chart(
        blocks + overall, settings.headline, label_width, width, console.options.ascii_only
    )
    console.print(chart)
    console.print()
    if overall:
        heading(f"Mean of {len(sections)} languages")
        scores(overall)
    if evaluation.notices:
        heading("Notes")
        console.print(_notes(evaluation.notices), width=width)
        console.print()
    # On one line, to be copied.
    console.print(plain(f"Signature: {evaluation.signature}", "dim"), soft_wrap=True)


def _legend(evaluation: Evaluation) -> str:
    settings = evaluation.settings
    legend = (
        f"Precision, recall and F1 of the top k phrases: in percent, the mean over documents, "
        f"with {settings.match} matching. {_BEST} marks the highest. "
    )
    if N in settings.cutoffs:
        legend += "N is the size of a document's gold; there P, R and F1 are equal. "
    return f"{legend}{_RETURNED}: how many of the top {settings.longest} places were filled."


def _data_table(sections: Sequence[Section]) -> Table:
    headers = ["\nDocuments", "Gold\neach", "Gold in\nthe text", "Reference\n(words)"]
    table = Table(
        Column("\nLanguage", overflow="fold"),
        *(Column(h, justify="right", overflow="fold") for h in [*headers, "Index\n(articles)"]),
        box=None,
        pad_edge=False,
    )
    for section in sections:
        first = section.results[0]
        sampled = f" of {section.available:,}" * (section.available > first.documents)
        references = (each.reference for each in section.results if each.reference)
        indexes = (each.index for each in section.results if each.index)
        cells = (
            section_title(section),
            f"{first.documents:,}{sampled}",
            f"{first.gold_size:.1f}",
            f"{first.gold_present:.0%}",
            _lines([f"{each.name} {short_number(each.words)}" for each in references]),
            _lines([f"{each.name} {each.articles:,}" for each in indexes]),
        )
        table.add_row(*map(plain, cells))
    return table


def _lines(values: Sequence[str]) -> str:
    return "\n".join(dict.fromkeys(values)) or "not used"


def _column_width(name: str) -> int:
    """With room for the mark, and a space before."""
    return max(len(name), len("100.0")) + 2


def _column_groups(cutoffs: Sequence[Cutoff], room: int) -> Iterator[list[str]]:
    """The columns of as many tables as it takes. Those of one cut-off stay together."""
    groups = [["P@N"] if k == N else [f"P@{k}", f"R@{k}", f"F1@{k}"] for k in cutoffs]
    groups[-1].append(_RETURNED)
    names: list[str] = []
    for group in groups:
        if names and sum(map(_column_width, names + group)) - 1 > room:
            yield names
            names = []
        names += group
    yield names


def _score_table(title: str, rows: Rows, names: Sequence[str], label_width: int) -> Table:
    table = Table(box=None, padding=0)
    table.add_column(plain(title), width=label_width, overflow="fold")
    columns = [[plain(row.method) for row in rows]]
    for name in names:
        if name == _RETURNED:
            table.add_column(name, justify="right", width=_column_width(name) - 1)
            columns.append([Text(f"{row.returned:.1f}") for row in rows])
        else:
            # Aligned by hand: rich would drop the space that stands in for the mark.
            width = _column_width(name)
            table.add_column(name.rjust(width - 1), width=width, no_wrap=True)
            columns.append(_marked([percent(row.metrics[name]) for row in rows], width))
    for cells in zip(*columns, strict=True):
        table.add_row(*cells)
    return table


def _marked(figures: Sequence[str], width: int) -> list[Text]:
    """Figures that are printed alike are marked alike, unless that is all of them."""
    best = max(figures, key=float) if len(set(figures)) > 1 else None
    return [
        Text(f"{figure}{_BEST}".rjust(width), "bold green")
        if figure == best
        else Text(figure.rjust(width - 1))
        for figure in figures
    ]


def _notes(notices: Sequence[str]) -> Table:
    table = Table.grid(Column(), Column(overflow="fold"), padding=(0, 1))
    for text in notices:
        table.add_row("-", plain(text))
    return table
