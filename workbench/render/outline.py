"""The outline of an evaluation's report: which blocks it has, and in what order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from workbench.evaluation.diagnostics import CAUSES, ErrorAnalysis, Recall, analyse_errors
from workbench.evaluation.metrics import figure
from workbench.evaluation.results import Scores, Section
from workbench.render import blocks, grids, page, sentences
from workbench.render.blocks import Block, Caption, Cell, Grid, Heading, Medium, Notes, Paragraph

# With more sections than this, or several cut-offs to compare, a terminal shows them as columns.
_MOST_IN_FULL = 3
_MOST_PHRASES = 15  # of an example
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
        """The parts in order. A page has the mean early; a terminal late, to stay on the screen."""
        gold, scores, summary = self._gold(), self._scores(), chain(self._mean(), self._published())
        errors, notes = self._errors(), [Notes(self.report.notices)]
        recipes = Notes(sentences.recipes(self.report), sentences.RECIPES)
        cited = [section.citation for section in self.report.sections if section.citation]
        signature: list[Block] = [Paragraph(self.report.signature, "signature")]
        if self.details or not self._is_narrow:
            signature.insert(0, Notes(cited, "To cite the gold"))
        if self.medium == "page":
            curves, documents = page.curves(self.report), page.documents(self.report)
            return chain(
                gold, notes, summary, scores, [recipes], curves, errors, documents, signature
            )
        return chain(gold, scores, summary, errors, notes, [recipes], signature)

    def _gold(self) -> list[Block]:
        report = self.report
        title = "Gold sets" if report.has_several_sets else f"Gold set: {report.gold_names[0]}"
        return self._part(Heading(title, sentences.data_legend(report)), [grids.data_grid(report)])

    def _scores(self) -> Iterator[Block]:
        report, experiment = self.report, self.report.experiment
        if self.medium == "paper":
            yield from map(self._paper_table, experiment.tabled)
            return
        star = "" if experiment.baseline else f"{blocks.HIGHEST} marks the highest."
        is_terminal = self.medium == "terminal"
        legend = sentences.score_legend(report, star if is_terminal else sentences.BOLD)
        if self._is_side_by_side:
            if is_terminal:
                legend += " --details shows every column in full, with intervals."
            tables = chain(*map(self._across_sections, experiment.tabled))
            yield from self._part(Heading("Scores", legend, self._labels), tables)
            return
        body: list[Block] = []
        for section in report.sections:
            verdict = sentences.verdict(section.verdicts[experiment.headline])
            body += self._tables(*grids.section_grids(report, section), verdict, [section])
        legend += f" {sentences.detail_legend(report)}"
        yield from self._part(Heading("Scores", legend, self._labels), body)
        if self._stands_alone:
            titles = {grids.section_title(report, section): section for section in report.sections}
            yield Heading(", ".join(experiment.charted), labels=self._labels)
            yield grids.bars(report, titles)

    def _mean(self) -> list[Block]:
        report, headline = self.report, self.report.experiment.headline
        if not report.has_overall:
            return []
        title = f"Mean of {len(report.sections)} {sentences.section_noun(report)}"
        legend = sentences.overall_legend(report)
        legend = f"{title}. {legend}" if self.medium == "document" else legend
        verdict = sentences.overall_verdict(report, headline)
        means = self._tables(*grids.overall_grids(report), verdict, report.sections)
        across = [] if self._is_narrow else self._across_sections(report.experiment.tabled[0])
        body = [*means, *across] if self.medium == "page" else [*across, *means]
        body += [grids.bars(report, {"Overall": None})] if self._stands_alone else []
        return self._part(Heading(title, legend, self._labels), body)

    def _published(self) -> list[Block]:
        if not (paper := self.report.experiment.published) or not paper.figures:
            return []
        legend = sentences.source("Paper", paper)
        caption = Caption(legend, self._cross_references(["published"]))
        grid = grids.published_grid(self.report, paper)._replace(caption=caption)
        return self._part(Heading("Beside the paper", legend), [grid])

    def _errors(self) -> Iterator[Block]:
        """A page always has them, with each section folded away under its title."""
        report, sections = self.report, []
        for section in report.sections if self.with_errors or self.medium == "page" else ():
            analysis = analyse_errors(section, report.experiment)
            tables = _error_tables(analysis)
            labels = [label for grid in tables for label in (grid.title, *grid.labels)]
            body = [*tables, *_error_examples(analysis, self.medium)]
            sections.append((grids.section_title(report, section), labels, body))
        if self.medium == "page":
            yield from (
                Heading("Errors", sentences.ERRORS),
                blocks.Embedded("errors.html", sections),
            )
            return
        for title, labels, body in sections:
            yield from (Heading(f"Errors: {title}", sentences.ERRORS, labels), *body)

    def _part(self, heading: Heading, body: Iterable[Block]) -> list[Block]:
        """What goes among the user's own text has no heading, and its legend below."""
        if self._stands_alone:
            return [heading, *body]
        return [*body, Paragraph(heading.legend, "legend")]

    def _tables(
        self, scores: Grid, details: Grid, verdict: str, sections: Sequence[Section]
    ) -> list[Block]:
        first, *rest = [scores, details] if self._is_narrow else [grids.joined(scores, details)]
        first = grids.with_other_rows(first, self.report, sections)
        return [first, *rest, Paragraph(verdict, "verdict")]

    def _across_sections(self, metrics: Sequence[str]) -> list[Block]:
        verdict = sentences.verdict_across_sections(self.report, metrics[0])
        grid = grids.sets_grid(self.report, metrics)
        learned = Paragraph(sentences.learned_note(self.report, grid.labels), "legend")
        return [grid, *([learned] if grid.heads else []), Paragraph(verdict, "verdict")]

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
        verdict = sentences.paper_verdict(report, metrics[0])
        text = f"{metrics[0]} on {sets}, with 95% intervals. {verdict}"
        legend = [sentences.score_legend(report, metrics=metrics), sentences.INTERVALS]
        notes = [" ".join([*legend, *sentences.cost_legends(report)]), *report.notices]
        caption = Caption(text, labels, notes, header_rows=1)
        return grids.paper_grid(report, metrics[0])._replace(caption=caption)

    def _cross_references(self, endings: Iterable[str]) -> list[str]:
        return [" ".join([*self.report.gold_names, ending]) for ending in endings]

    @property
    def _stands_alone(self) -> bool:
        return self.medium in ("terminal", "page")

    @property
    def _is_narrow(self) -> bool:
        return self.medium in ("terminal", "notebook")

    @property
    def _is_side_by_side(self) -> bool:
        """Whether the sections are the columns of a table for each metric."""
        if self.medium == "terminal":
            most = 1 if len(self.report.experiment.tabled[0]) > 1 else _MOST_IN_FULL
            return not self.details and len(self.report.sections) > most
        return self.medium == "notebook" and self.report.has_overall

    @property
    def _labels(self) -> list[str]:
        """All that can stand in the first column of the methods' tables."""
        report, sections = self.report, () if self._is_side_by_side else self.report.sections
        titles = (grids.section_title(report, section) for section in sections)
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


def _error_examples(analysis: ErrorAnalysis, medium: Medium) -> Iterator[Block]:
    """The commonest wrong phrases, and the documents on which two methods differ most."""
    wrong = [
        f"{errors.method}: {', '.join(f'{phrase} ({count:,})' for phrase, count in errors.wrong)}"
        for errors in analysis.methods
        if errors.wrong
    ]
    yield Notes(wrong, "The commonest wrong phrases, with their numbers of documents")
    if analysis.examples:
        wins = ", ".join(f"{count:,} for {method}" for method, count in analysis.ahead.items())
        marks = _HOW_HITS_SHOW.get(medium, "Hits are bold.")
        yield Paragraph(f"Documents with a higher {analysis.metric}: {wins}. {marks}", "verdict")
    for example in analysis.examples:
        reviews = example.reviews.values()
        first, second = ([name for name, _ in review.misses] for review in reviews)
        both = sorted(name for name in first if name in second)
        lists = (review.phrases[:_MOST_PHRASES] for review in reviews)
        yield blocks.PhraseLists(
            f"{grids.document_title(example.id, example.title)} ({example.ahead} is ahead)",
            [f"{name}: {figure(analysis.metric, x)}" for name, x in example.scores.items()],
            list(zip_longest(*lists, fillvalue=("", "wrong"))),
            f"Both missed: {'; '.join(both)}" if both else "",
        )
