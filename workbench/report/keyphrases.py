"""The forms in which one document's keyphrases are written."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from workbench.methods.base import Keyphrase
from workbench.report.safety import printable


def _jsonl(document: str, keyphrases: Sequence[Keyphrase]) -> str:
    record = {"id": document, "keyphrases": list(map(_to_json, keyphrases))}
    line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    return line if printable(line) == line else json.dumps(record)


def _to_json(keyphrase: Keyphrase) -> dict[str, Any]:
    record = {"text": keyphrase.text, "score": keyphrase.score, "spans": keyphrase.spans}
    return record if keyphrase.features is None else record | {"features": dict(keyphrase.features)}


def _table(document: str, keyphrases: Sequence[Keyphrase]) -> str:
    """Plain text: the phrase comes last, so that no script's width or direction upsets a column."""
    lines = [" ".join(document.split()), f"{'':>4} {'Score':>9} {'Count':>6}  Keyphrase"]
    for place, keyphrase in enumerate(keyphrases, 1):
        count = len(keyphrase.spans) or ""
        lines.append(f"{place:>4} {keyphrase.score:>9.4f} {count:>6}  {keyphrase.text}")
        for name, value in (keyphrase.features or {}).items():
            shown = "missing" if value is None else f"{value:.4g}"
            lines.append(f"{'':>25}{name:<32}{shown:>10}")
    if not keyphrases:
        lines[1] = "     (no keyphrases)"
    return printable("\n".join(lines)) + "\n"


FORMATS: dict[str, Callable[[str, Sequence[Keyphrase]], str]] = {"table": _table, "jsonl": _jsonl}
