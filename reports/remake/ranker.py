"""The ranker against the peers' runs, trained with and without each set: for reports/ranker.md."""

import json
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean

from scripts.ranker_model import SEED, SOURCES, WIKIPEDIA, Source, training_set
from workbench.evaluation.overview import Evaluation
from workbench.methods.ranker.training import TrainingSet, learn
from workbench.operations.evaluate import evaluate
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace

WORKSPACE = Workspace.locate()
WORKERS = Workers(int(os.environ.get("JOBS", "1")))
RUNS = Path(os.environ["DATA"]) / "peer-runs"
PEERS = json.loads((RUNS / "results.json").read_text())
SETS = [source for source in SOURCES if source.name != WIKIPEDIA]
SIBLINGS = {"termith-eval", "taln-archives-fr"}
METRIC = "F1@10"


@cache
def training_set_of(source: Source) -> TrainingSet:
    return training_set(source, source.documents(WORKSPACE))


@cache
def trained_without(left_out: frozenset[Source]) -> str:
    """The shipped model's recipe, on fewer sources."""
    model = learn([training_set_of(each) for each in SOURCES if each not in left_out], SEED)
    path = WORKSPACE.home / f"ranker-{model.hash}.json"
    path.write_text(json.dumps(model.to_json()))
    return f"ranker:model={path}"


def without(is_left_out: Callable[[Source], bool]) -> str:
    return trained_without(frozenset(filter(is_left_out, SOURCES)))


def scored(source: Source, methods: dict[str, str], *peers: str) -> Evaluation:
    """Each row is tested against the first of the methods."""
    runs = {peer: RUNS / source.name / f"{peer}.jsonl.xz" for peer in peers}
    options = {"runs": runs, "baseline": next(iter(methods)), "k": 10, "workers": WORKERS}
    return evaluate(WORKSPACE, source.name, source.lang, methods, **options)


def best_peer(source: Source) -> str:
    return max(PEERS[source.name], key=lambda peer: PEERS[source.name][peer][METRIC])


def write(name: str, columns: list[str], rows: dict[Source, tuple[Evaluation, list[str]]]) -> None:
    """`rows` name the result for each of the columns. The first is the baseline of the tests."""
    lines = [["Set", "Documents", *columns], [":--", *["--:"] * (len(columns) + 1)]]
    figures = []
    for source, (evaluation, methods) in rows.items():
        by_name = {result.method: result for result in evaluation.results}
        cells = []
        for column, result in zip(columns, map(by_name.get, methods), strict=True):
            test = result.comparisons.get(METRIC)
            mark = "+-"[test.difference < 0] if test and test.significant else ""
            which = f" ({result.method})" * (column == "best peer")
            cells.append(f"{100 * result.metrics[METRIC]:.1f}{mark}{which}")
        figures.append([100 * by_name[method].metrics[METRIC] for method in methods])
        lines.append([f"{source.name} ({source.lang})", str(result.documents), *cells])
    lines.append(["Mean", "", *(f"{fmean(each):.1f}" for each in zip(*figures, strict=True))])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    signatures = "".join(f"- `{evaluation.signature}`\n" for evaluation, _ in rows.values())
    legend = f"{METRIC} in percent. + and - mark figures significantly above and below the first."
    Path(f"reports/tables/ranker-{name}.md").write_text(f"{table}\n{legend}\n\n{signatures}")


def in_domain() -> None:
    rows = {
        each: (scored(each, {"ranker": "ranker"}, best_peer(each)), ["ranker", best_peer(each)])
        for each in SETS
    }
    write("in-domain", ["ranker", "best peer"], rows)


def shipped() -> None:
    rows = {}
    for each in SETS:
        if (RUNS.parent / "benchmarks" / each.name / "train.jsonl.xz").exists():
            peers = ["yake", best_peer(each)]
            evaluation = scored(each, {"shipped": "ranker:model=shipped"}, *peers)
            rows[each] = evaluation, ["shipped", *peers]
    write("shipped", ["shipped model", "YAKE", "best peer"], rows)


def set_left_out() -> None:
    rows = {}
    for each in SETS:
        names = SIBLINGS if each.name in SIBLINGS else {each.name}
        method = without(lambda source, names=names: source.name in names)
        # pke-tfidf-np is the peer with the highest mean.
        peers = ["yake", "pke-tfidf-np", best_peer(each)]
        rows[each] = scored(each, {"ranker": method}, *peers), ["ranker", *peers]
    write("set-left-out", ["ranker", "YAKE", "pke-tfidf-np", "best peer"], rows)


def language_left_out() -> None:
    rows = {}
    for each in SETS:
        own = {source for source in SOURCES if source.lang == each.lang}
        methods = {
            "ranker": without(own.__contains__),
            "with wiki": without((own & set(SETS)).__contains__),
            "tfidf+p": "tfidf+p",
        }
        rows[each] = scored(each, methods, "yake"), [*methods, "yake"]
    write("language-left-out", ["ranker", "with its Wikipedia gold", "tfidf+p", "YAKE"], rows)


PARTS = {each.__name__: each for each in (in_domain, shipped, set_left_out, language_left_out)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
