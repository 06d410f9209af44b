"""Figures from a paper, to be shown beside ours."""

from dataclasses import dataclass, field
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import is_count, parse_metrics
from workbench.options import check_table, check_value

_TABLE = dict[str, Any]
_KEYS = {"source": str, "note": str, "figures": _TABLE, "languages": _TABLE, "sets": _TABLE}
_KEYS |= {"documents": dict[str, int], "rules": _TABLE}
_MOST_HITS = 10**9


@dataclass(frozen=True)
class Published:
    source: str
    note: str
    # The paper's rows: `method`, `metrics`, and `lang`, which is None for its overall result.
    figures: list[dict[str, Any]]
    # By gold set and method, figures that were measured on the very same documents.
    sets: dict[str, dict[str, dict[str, float]]] = field(default_factory=dict)
    documents: dict[str, int] = field(default_factory=dict)  # of those sets, if it is stated
    rules: dict[str, Any] = field(default_factory=dict)  # of scoring, by which those were measured

    def to_table(self) -> dict[str, Any]:
        """As an experiment file has it."""
        table: dict[str, Any] = {"source": self.source, "note": self.note}
        for row in self.figures:
            parent, key = table, "figures"
            if row["lang"]:
                parent, key = table.setdefault("languages", {}), row["lang"]
            parent.setdefault(key, {})[row["method"]] = row["metrics"]
        of_sets = {"sets": self.sets, "documents": self.documents, "rules": self.rules}
        return table | (of_sets if self.sets else {})


def read_published(given: object) -> Published:
    table = check_table(check_value("published", given, _TABLE), _KEYS)
    parts = {None: table.get("figures", {}), **table.get("languages", {})}
    figures = [
        {"method": method, "lang": lang, "metrics": metrics}
        for lang, rows in parts.items()
        for method, metrics in _rows(str(lang), rows).items()
    ]
    sets = {name: _rows(name, rows) for name, rows in table.get("sets", {}).items()}
    if not (figures or sets) or not table.get("source"):
        raise WorkbenchError('[published] needs source = "…" and a table [published.figures].')
    about = table["source"], " ".join(table.get("note", "").split())
    return Published(*about, figures, sets, table.get("documents", {}), table.get("rules", {}))


def _rows(name: str, given: object) -> dict[str, dict[str, float]]:
    rows: dict[str, dict[str, float]] = {}
    for method, row in check_value(name, given, _TABLE).items():
        rows[method] = {}
        for metric, value in check_value(method, row, _TABLE).items():
            names = parse_metrics([metric], ())
            most = _MOST_HITS if len(names) == 1 and is_count(names[0]) else 1
            if not (len(names) == 1 and type(value) in (int, float) and 0 <= value <= most):
                raise WorkbenchError(
                    f"Cannot use {metric} = {value!r} as a published figure. Give a metric with "
                    'its cut-off, and a fraction for percent, as in "P@60" = 0.1475.'
                )
            rows[method][names[0]] = float(value)
    return rows
