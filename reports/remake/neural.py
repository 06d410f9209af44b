"""ranker+neural against ranker, both trained without the scored set: for reports/neural.md."""

import json
import subprocess
import sys
from pathlib import Path

from ranker import BENCH, MORE_SETS, SET_GROUPS, SETS, trained_without, write

SCORED = 100  # of each set. The head's settings were chosen on other documents


def left_out_heads() -> list[str]:
    command = [sys.executable, "-m", "scripts.neural_head", *SET_GROUPS]
    return subprocess.check_output(command, text=True).splitlines()


def joined(ranker: str, head: str) -> str:
    model = json.loads(Path(ranker.partition("=")[2]).read_text())
    model["head"] = json.loads(Path(head).read_text())
    model["training"]["method"] = "ranker+neural"
    path = BENCH.home / f"{Path(head).stem}-{Path(ranker).name}"
    path.write_text(json.dumps(model))
    return f"ranker+neural:model={path}"


def main() -> None:
    pairs = zip(SET_GROUPS, left_out_heads(), strict=True)
    heads = {name: head for group, head in pairs for name in group.split(",")}
    rows = []
    for name in (*SETS, *MORE_SETS):
        ranker = trained_without(name)
        methods = {"ranker": ranker, "ranker+neural": joined(ranker, heads[name])}
        options = {"baseline": "ranker", "k": 10, "limit": SCORED, "jobs": 1}
        rows.append(
            (BENCH.evaluate(name, SETS.get(name, name[-2:]), methods, **options), [*methods])
        )
    write("neural", ["ranker", "ranker+neural"], rows)


if __name__ == "__main__":
    main()
