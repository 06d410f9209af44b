"""The ranker against the peers' runs, trained with and without each set: for reports/ranker.md."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

from workbench import Report, Workbench

BENCH = Workbench()
JOBS = int(os.environ.get("JOBS", "1"))
RUNS = Path(os.environ["DATA"]) / "peer-runs"
PEERS = json.loads((RUNS / "results.json").read_text())
SETS = {
    **dict.fromkeys(("inspec", "semeval2010", "krapivin-abstracts"), "en"),
    **dict.fromkeys(("wikinews-fr", "termith-eval", "taln-archives-fr"), "fr"),
    "110-pt-bn-kp": "pt",
    "dhd-de": "de",
    "kirjastonhoitaja-fi": "fi",
}
SIBLINGS = ("termith-eval", "taln-archives-fr")
METRIC = "F1@10"


def with_siblings(name: str) -> str:
    return ",".join(SIBLINGS) if name in SIBLINGS else name


def sets_in(lang: str) -> str:
    return ",".join(name for name in SETS if SETS[name] == lang)


@cache
def trained_without() -> dict[str, str]:
    """The shipped model's recipe without some sets or a language: each model, as a method."""
    langs = SETS.values()
    exclusions = list(dict.fromkeys([*map(with_siblings, SETS), *langs, *map(sets_in, langs)]))
    command = [sys.executable, "-m", "scripts.ranker_model", *exclusions]
    paths = subprocess.check_output(command, text=True).splitlines()
    return {each: f"ranker:model={path}" for each, path in zip(exclusions, paths, strict=True)}


def scored(name: str, methods: dict[str, str], *peers: str) -> Report:
    """Each row is tested against the first of the methods."""
    runs = {peer: RUNS / name / f"{peer}.jsonl.xz" for peer in peers}
    baseline = next(iter(methods))
    return BENCH.evaluate(name, SETS[name], methods, runs=runs, baseline=baseline, k=10, jobs=JOBS)


def best_peer(name: str) -> str:
    return max(PEERS[name], key=lambda peer: PEERS[name][peer][METRIC])


def write(title: str, columns: list[str], rows: list[tuple[Report, list[str]]]) -> None:
    """`rows` name the result for each of the columns. The first is the baseline of the tests."""
    lines = [["Set", "Documents", *columns], [":--", *["--:"] * (len(columns) + 1)]]
    figures = []
    for report, methods in rows:
        by_name = {result.method: result for result in report.results}
        cells = []
        for column, result in zip(columns, map(by_name.get, methods), strict=True):
            test = result.comparisons.get(METRIC)
            mark = ("-" if test.difference < 0 else "+") if test and test.p < 0.05 else ""
            which = f" ({result.method})" if column == "best peer" else ""
            cells.append(f"{100 * result.metrics[METRIC]:.1f}{mark}{which}")
        figures.append([100 * by_name[method].metrics[METRIC] for method in methods])
        lines.append([f"{result.gold} ({result.lang})", str(result.documents), *cells])
    lines.append(["Mean", "", *(f"{fmean(each):.1f}" for each in zip(*figures, strict=True))])
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    signatures = "".join(f"- `{report.signature}`\n" for report, _ in rows)
    legend = f"{METRIC} in percent. + and - mark figures significantly above and below the first."
    Path(f"reports/tables/ranker-{title}.md").write_text(f"{table}\n{legend}\n\n{signatures}")


def in_domain() -> None:
    rows = [
        (scored(name, {"ranker": "ranker"}, best_peer(name)), ["ranker", best_peer(name)])
        for name in SETS
    ]
    write("in-domain", ["ranker", "best peer"], rows)


def shipped() -> None:
    rows = []
    for name in SETS:
        if (RUNS.parent / "benchmarks" / name / "train.jsonl.xz").exists():
            peers = ["yake", best_peer(name)]
            report = scored(name, {"shipped": "ranker:model=shipped"}, *peers)
            rows.append((report, ["shipped", *peers]))
    write("shipped", ["shipped model", "YAKE", "best peer"], rows)


def set_left_out() -> None:
    rows = []
    for name in SETS:
        # pke-tfidf-np is the peer with the highest mean.
        peers = ["yake", "pke-tfidf-np", best_peer(name)]
        report = scored(name, {"ranker": trained_without()[with_siblings(name)]}, *peers)
        rows.append((report, ["ranker", *peers]))
    write("set-left-out", ["ranker", "YAKE", "pke-tfidf-np", "best peer"], rows)


def language_left_out() -> None:
    rows = []
    for name, lang in SETS.items():
        methods = {
            "ranker": trained_without()[lang],
            "with wiki": trained_without()[sets_in(lang)],
            "tfidf+p": "tfidf+p",
        }
        rows.append((scored(name, methods, "yake"), [*methods, "yake"]))
    write("language-left-out", ["ranker", "with its Wikipedia gold", "tfidf+p", "YAKE"], rows)


PARTS = {each.__name__: each for each in (in_domain, shipped, set_left_out, language_left_out)}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
