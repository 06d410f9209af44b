"""The report of an evaluation: its scores as blocks, and as records for JSON, CSV and pandas."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain, product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.evaluation.diagnostics import analyse_errors
from workbench.evaluation.metrics import parse_limits, with_cutoffs
from workbench.evaluation.results import Result, Scores, Section
from workbench.evaluation.saved import save_evaluation
from workbench.evaluation.scoring import score_runs
from workbench.render import grids, sentences
from workbench.render.blocks import Bars, Block, Medium
from workbench.render.exports import Exportable, json_values
from workbench.render.outline import Outline

if TYPE_CHECKING:
    from pandas import DataFrame

# Users' programs rely on these fields, and on their order.
_ABOUT = ("lang", "gold", "method", "tokenizer", "documents")
_SIZES = ("returned", "candidates", "gold_size", "gold_present", "gold_in_candidates")
_SHARES = ("not_in_text", "unjudged")
_TESTS = ("intervals", "baseline", "comparisons")
_USAGE = ("cpu_seconds", "input_tokens", "output_tokens", "cost")
_SOURCES = ("reference", "index", "tuning", "signature")
_RESOURCES = ("tokenizer", "reference", "index")
_DERIVED = ("signature", "training_documents", "extractors")
_LEARNING = ("learned_from", "training_documents", "available")
_RECIPE = ("extractors", "citation")
_RESULT = (*_ABOUT, "failures", "metrics", *_TESTS, *_SIZES, *_SHARES, *_USAGE, *_SOURCES)
_OVERALL = ("method", "metrics", "returned", *_SHARES, "wins", "documents", "failures")
_MAY_BE_MISSING = ("not_in_text", "input_tokens", "output_tokens", "cost", "unjudged")


class Report(Scores, Exportable):
    """What `evaluate` and `score` return. Print it, or show it in a notebook."""

    @property
    def title(self) -> str:
        return f"Keyphrase evaluation: {', '.join(self.gold_names)}"

    def blocks(self, medium: Medium, details: bool = False, errors: bool = False) -> list[Block]:
        return list(Outline(self, medium, details, errors).blocks())

    def errors(self) -> list[dict[str, Any]]:
        """For each gold set, as JSON values: where the methods go wrong, and where two differ."""
        return [asdict(analyse_errors(section, self.experiment)) for section in self.sections]

    def to_json(self, errors: bool = False, per_document: bool = False) -> dict[str, Any]:
        """As JSON values, in the form of `evaluate --format json`."""
        floors = filter(None, (section.floor for section in self.sections))
        record = {
            "signature": self.signature,
            "results": [_picked(row, *_RESULT, *_LEARNING, *_RECIPE) for row in self._fields()],
            "overall": [
                _picked(vars(row), *_OVERALL, *_USAGE, *_TESTS, "learned_from")
                for row in self.overall
            ],
            "agreement": self.agreement,
            "notices": self.notices,
            "published": self.experiment.published,
            "verdicts": list(self._verdict_records()),
            "floors": [_picked(vars(floor), "lang", "gold", "metrics") for floor in floors],
        }
        found = json_values(record) | ({"errors": self.errors()} if errors else {})
        return found | ({"per_document": self._rows(per_document)} if per_document else {})

    def below(self, limits: str | Iterable[str]) -> list[str]:
        """A sentence on each row that misses a limit like "F1@10=0.2", or has no such figure."""
        told = [f"{row} is left out of {lang}:{gold}." for lang, gold, row in self.left_out]
        for section, (metric, least) in product(self.sections, parse_limits(limits)):
            if metric not in section.results[0].metrics:  # scored apart, to keep the signatures
                names, cutoffs = with_cutoffs([metric], ())
                section = score_runs(section, replace(self.experiment, metrics=names, k=cutoffs))
            for row in section.results:
                name, value = f"{row.method} in {row.lang}:{row.gold}", row.rounded(metric)
                if row.metrics[metric] is None:
                    told.append(f"{name} has no figure for {metric}.")
                elif value < least:
                    shown = round(value, 4) if round(value, 4) < least else value
                    told.append(f"{name} has {metric} {shown}, which is below {least}.")
        return told

    def save(self, folder: str | os.PathLike[str], force: bool = False) -> None:
        """Keep the gold and the runs for `score`, with the experiment file that reruns them."""
        save_evaluation(self, Path(folder).expanduser(), force)

    def _chart(self) -> Bars:
        titles = {self.short_name(section).replace(":", "\n"): section for section in self.sections}
        return grids.bars(self, {**titles, **({"Mean": None} if self.has_overall else {})})

    def _rows(self, per_document: bool) -> list[dict[str, Any]]:
        if not per_document:
            return list(map(self._row, self.results, self._fields()))
        return [row for section in self.sections for row in _document_rows(section)]

    def _fields(self) -> Iterator[dict[str, Any]]:
        """Each result's own fields, and those of its run and its section."""
        for section in self.sections:
            for result in section.results:
                used = {name: result.run.resources.get(name) for name in _RESOURCES}
                derived = {name: getattr(result, name) for name in _DERIVED}
                about = {"tuning": result.run.tuning, "available": section.available}
                yield vars(result) | used | derived | about | {"citation": section.citation}

    def _row(self, result: Result, fields: dict[str, Any]) -> dict[str, Any]:
        row = _picked(fields, *_ABOUT) | result.metrics | _picked(fields, *_SIZES, "baseline")
        for name in self.experiment.columns:
            row[f"{name} low"], row[f"{name} high"] = result.intervals.get(name, (None, None))
            if self.experiment.baseline:
                compared = result.comparisons.get(name)
                row[f"{name} p"] = compared and compared.p
        row |= _picked(fields, "signature", "cpu_seconds", "failures", *_MAY_BE_MISSING, *_LEARNING)
        commands = [one.commands for one in result.run.learning.distinct_extractors]
        return row | {"commands": " && ".join(chain(*commands)) or None}

    def _verdict_records(self) -> Iterator[dict[str, Any]]:
        tables = [(section.lang, section.gold, section.verdicts) for section in self.sections]
        for lang, gold, by_metric in (*tables, (None, None, self.overall_verdicts)):
            for verdict in by_metric.values():
                about = _picked(vars(verdict), "metric", "leader", "rival", "comparison")
                yield {"lang": lang, "gold": gold, **about, "text": sentences.verdict(verdict)}

    def _frame(self, rows: list[dict[str, Any]]) -> "DataFrame":
        # A column of numbers stays one, though all its values are missing.
        numbers = [name for name in rows[0] if "@" in name or name in (*_SHARES, *_USAGE)]
        return super()._frame(rows).astype(dict.fromkeys(numbers, float))


def _document_rows(section: Section) -> Iterator[dict[str, Any]]:
    for result in section.results:
        about = _picked(vars(result), "lang", "gold", "method")
        for row, answer in enumerate(map(result.run.prediction, section.ids)):
            yield {
                **about,
                "id": section.ids[row],
                **{metric: values[row] for metric, values in result.by_document.items()},
                "keyphrases": answer.phrases,
                "cpu_seconds": answer.cpu_seconds,
                "error": answer.error or None,
                "learned_from": result.learned_from,
            }


def _picked(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: fields[name] for name in names}
