"""The outline of an evaluation's report: which blocks it has, and in what order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from workbench.evaluation.diagnostics import CAUSES, ErrorAnalysis, Recall, analyse_errors
from workbench.evaluation.metrics import figure
from workbench.evaluation.results import Scores, Section
from workbench.render import blocks, grids, page, sentences
from workbench.render.blocks import Block, Caption, Cell, Grid, Heading, Medium, Notes, Paragraph
from workbench.render.safety import shorten

# With more sections than this, or several cut-offs to compare, a terminal has one table for all.
_MOST_IN_FULL = 3
_SHORT_LABEL = 12  # two of these leave a terminal room for the name of a language
_MOST_PHRASES = 15  # of an example
_WRONG = "{phrase} ({documents:,})"
_HOW_HITS_SHOW = {
    "terminal": "+ marks a hit, and = another form of one.",
    "page": "These are the clearest. Hits are marked.",
}


@dataclass(frozen=True)
class Outline:
    report: Scores
    medium: Medium
    details: bool
    with_errors: bool

    def blocks(self) -> Iterator[Block]:
        """The answer, the scores by language, and then the details."""
        report, is_page = self.report, self.medium == "page"
        notes = [Notes(report.notices)]
        if self.medium == "paper":
            yield from map(self._paper_table, report.experiment.tabled)
        else:
            yield from chain(self._answer(), self._overview(), notes if is_page else ())
        if not self._is_brief:
            yield from chain(self._sections(), self._mean(), self._gold())
        yield from self._published()
        if is_page:
            yield from page.documents(report, self._analyses.values())
        else:
            yield from chain(self._errors(), notes)
        yield Notes(sentences.recipes(report), sentences.RECIPES)
        if self.details or not self._is_narrow:
            cited = [section.citation for section in report.sections if section.citation]
            yield Notes(cited, "To cite the gold")
        yield Paragraph(report.signature, "signature")

    def _answer(self) -> Iterator[Block]:
        report, headline = self.report, self.report.experiment.headline
        yield Paragraph(sentences.answer(report, headline) + sentences.left_out(report), "answer")
        if self.medium == "page" and report.overall:
            yield grids.bars(report, {sentences.mean_title(report): None}, [headline])
        grid = grids.answer_grid(report, with_links=self.medium == "page")
        is_tight = self.medium == "terminal" and max(map(len, report.methods)) > _SHORT_LABEL
        codes = list(map(report.short_name, report.sections))
        yield grid._replace(labels=codes) if is_tight else grid
        if len(report.methods) > 1 and (self.details or self.medium != "terminal"):
            yield Paragraph(sentences.SIGNIFICANT, "legend")

    def _overview(self) -> Iterator[Block]:
        """All sections in one table, and for several cut-offs the table that papers print."""
        report, experiment = self.report, self.report.experiment
        if len(report.sections) < 2:
            return
        if self.medium == "page":
            yield Heading("Scores" if experiment.metrics else "Precision and recall")
        if self._has_cutoffs:
            tables = [grids.sets_grid(report, metrics) for metrics in experiment.tabled]
            yield from tables
            learned = sentences.learned_note(report, tables[0].labels)
            legend = sentences.score_legend(report, self._highest, learned=learned)
            yield Paragraph(legend, "legend")
        elif self._is_brief or not self._is_narrow or self.details:
            yield grids.languages_grid(report)
            more = " See --details." if self._is_brief and self.medium == "terminal" else ""
            yield Paragraph(sentences.brief_legend(report, self._highest) + more, "legend")

    def _sections(self) -> Iterator[Block]:
        report, sections = self.report, self.report.sections
        legends = sentences.score_legend(report, self._highest), sentences.detail_legend(report)
        tables = [grids.score_tables(report, section, self._is_narrow) for section in sections]
        noun = sentences.section_noun(report).removesuffix("s")
        yield from self._heading(f"By {noun}" if len(sections) > 1 else "Scores", self._labels)
        if self._is_narrow:
            for same_kind, legend in zip(zip(*tables, strict=True), legends, strict=True):
                yield from (*same_kind, Paragraph(legend, "legend"))
            return
        for section, (table,) in zip(sections, tables, strict=True):
            yield from self._in_page(section, table) if self.medium == "page" else [table]
        yield Paragraph(" ".join(legends), "legend")

    def _in_page(self, section: Section, table: Grid) -> Iterator[Block]:
        report, title = self.report, grids.section_title(self.report, section)
        yield Heading(title, anchor=grids.anchor(report, section))
        if len(report.sections) > 1:
            verdict = section.verdicts[report.experiment.headline]
            yield Paragraph(sentences.verdict(verdict), "verdict")
        yield table._replace(title="Method")
        charts = grids.bars(report, {"": section}), page.curves(section)
        yield blocks.Embedded("charts.html", charts)
        errors = grids.anchor(report, section, "errors"), title, list(self._errors_of(section))
        is_open = len(report.sections) == 1
        yield blocks.Embedded("errors.html", (*errors, section.direction, is_open))

    def _mean(self) -> Iterator[Block]:
        report = self.report
        if report.has_overall:
            yield from self._heading(sentences.mean_title(report), self._labels)
            yield from grids.score_tables(report, None, self._is_narrow)
            legend = f"{sentences.mean_title(report)}. " * (self.medium == "document")
            yield Paragraph(legend + sentences.overall_legend(report), "legend")
        if self.details and self.medium == "terminal":
            titles = {grids.section_title(report, section): section for section in report.sections}
            yield Heading(", ".join(report.experiment.charted), self._labels)
            yield grids.bars(report, titles | {"Overall": None} if report.has_overall else titles)

    def _gold(self) -> Iterator[Block]:
        report = self.report
        title = "Gold sets" if report.has_several_sets else f"Gold set: {report.gold_names[0]}"
        grid = grids.data_grid(report)
        yield from self._heading(title)
        yield from (grid, Paragraph(sentences.data_legend(grid), "legend"))

    def _published(self) -> Iterator[Block]:
        if (paper := self.report.experiment.published) and paper.figures:
            legend = sentences.source("Paper", paper)
            caption = Caption(legend, self._cross_references(["published"]))
            yield from self._heading("Beside the paper")
            yield grids.published_grid(self.report, paper)._replace(caption=caption)
            yield Paragraph(legend, "legend")

    def _errors(self) -> Iterator[Block]:
        for section in self.report.sections if self.with_errors else ():
            body = list(self._errors_of(section))
            tables = (block for block in body if isinstance(block, Grid))
            labels = [label for grid in tables for label in (grid.title, *grid.labels)]
            yield Heading(f"Errors: {grids.section_title(self.report, section)}", labels)
            yield from body

    def _errors_of(self, section: Section) -> Iterator[Block]:
        """The tables, the commonest wrong phrases, and where two methods differ most."""
        analysis = self._analyses[section.lang, section.gold]
        yield from _error_tables(analysis)
        yield Paragraph(sentences.ERRORS, "legend")
        wrong = [
            f"{errors.method}: {', '.join(map(_WRONG.format_map, errors.wrong))}"
            for errors in analysis.methods
            if errors.wrong
        ]
        yield Notes(wrong, "The commonest wrong phrases, with their numbers of documents")
        if analysis.examples:
            wins = ", ".join(f"{count:,} for {name}" for name, count in analysis.ahead.items())
            told = f"Documents with a higher {analysis.metric}: {wins}."
            marks = _HOW_HITS_SHOW.get(self.medium, "Hits are bold.")
            yield Paragraph(f"{told} {marks}", "verdict")
        for example in analysis.examples:
            first, second = example.misses.values()
            both = sorted(first.keys() & second.keys())
            lists = (list(phrases.items())[:_MOST_PHRASES] for phrases in example.phrases.values())
            yield blocks.PhraseLists(
                f"{grids.document_title(example.id, example.title)} ({example.ahead} is ahead)",
                [f"{name}: {figure(analysis.metric, x)}" for name, x in example.scores.items()],
                list(zip_longest(*lists, fillvalue=("", "wrong"))),
                f"Both missed: {'; '.join(both)}" if both else "",
                shorten(section.documents[section.ids.index(example.id)].text),
                page.link(self.report, section, example),
            )

    def _heading(self, title: str, labels: Sequence[str] = ()) -> list[Block]:
        """None for what goes among the user's own text."""
        return [Heading(title, labels)] if self.medium in ("terminal", "page") else []

    def _paper_table(self, metrics: Sequence[str]) -> Grid:
        """Several cut-offs leave no room for intervals, means and long notes."""
        report, labels = self.report, self._cross_references(metrics)
        sets = ", ".join(report.gold_names)
        if len(metrics) > 1:
            grid = grids.sets_grid(report, metrics)
            bare = {n: [cell._replace(interval=()) for cell in grid.columns[n]] for n in grid.heads}
            notes = [sentences.short_note(report, metrics, grid.labels)]
            caption = Caption(f"{grid.title} on {sets}.", labels, notes)
            return grid._replace(columns=bare, caption=caption)
        verdict = sentences.answer(report, metrics[0])
        text = f"{metrics[0]} on {sets}, with 95% intervals. {verdict}"
        legend = [sentences.score_legend(report, metrics=metrics), sentences.INTERVALS]
        notes = [" ".join([*legend, *sentences.cost_legends(report)]), *report.notices]
        caption = Caption(text, labels, notes, header_rows=1)
        return grids.paper_grid(report, metrics[0])._replace(caption=caption)

    def _cross_references(self, endings: Iterable[str]) -> list[str]:
        return [" ".join([*self.report.gold_names, ending]) for ending in endings]

    @cached_property
    def _analyses(self) -> dict[tuple[str, str], ErrorAnalysis]:
        sections, experiment = self.report.sections, self.report.experiment
        return {(one.lang, one.gold): analyse_errors(one, experiment) for one in sections}

    @property
    def _is_narrow(self) -> bool:
        return self.medium in ("terminal", "notebook")

    @property
    def _has_cutoffs(self) -> bool:
        return len(self.report.experiment.tabled[0]) > 1

    @property
    def _is_brief(self) -> bool:
        """Whether the table of all sections stands for the sections' own."""
        most = _MOST_IN_FULL if self.medium == "terminal" and not self._has_cutoffs else 1
        is_long = self._is_narrow and not self.details and len(self.report.sections) > most
        return is_long or self.medium == "paper"

    @property
    def _highest(self) -> str:
        """How this medium marks the highest figure."""
        if len(self.report.methods) == 1:
            return ""
        if self.medium != "terminal":
            return sentences.BOLD
        return "" if self.report.experiment.baseline else f"{blocks.HIGHEST} marks the highest."

    @property
    def _labels(self) -> list[str]:
        """All that can stand in the first column of the methods' tables."""
        report = self.report
        titles = (grids.section_title(report, section) for section in report.sections)
        others = grids.other_rows(report, report.sections, report.experiment.columns)
        return [*report.methods, *others, "Overall", *report.experiment.judged, *titles]


def _error_tables(analysis: ErrorAnalysis) -> list[Grid]:
    methods, total = analysis.methods, analysis.gold_phrases
    labels = [errors.method for errors in methods]
    causes = {"Hit": [_share(errors.hits, total) for errors in methods]} | {
        cause.capitalize(): [_share(errors.misses[cause], total) for errors in methods]
        for cause in CAUSES
        if any(errors.misses[cause] for errors in methods)
    }
    return [
        Grid(f"Top {analysis.k}", labels, causes),
        _recall_grid("Length", labels, [errors.by_length for errors in methods]),
        _recall_grid("In the text", labels, [errors.by_frequency for errors in methods]),
    ]


def _recall_grid(title: str, labels: list[str], rows: Sequence[dict[str, Recall]]) -> Grid:
    columns = {
        name: [Cell(f"{first.gold:,}"), *(_share(row[name].hits, first.gold) for row in rows)]
        for name, first in rows[0].items()
        if first.gold
    }
    return Grid(title, ["Gold phrases", *labels], columns)


def _share(count: int, total: int) -> Cell:
    return Cell(f"{100 * count / total:.1f}")
