"""Nearly all methods on LibreOffice's help in 11 languages, for reports/all-methods.md."""

import json
import os
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from workbench import Workbench

PAGES = 50
METRICS = ["F1@10", "SemF1@10"]
METHODS = {
    "ranker+neural": "ranker+neural:model=shipped",
    "ranker": "ranker:model=shipped",
    **{name: name for name in ("likey", "tfidf", "tfidf+p", "firstphrases", "kpminer")},
    **{name: name for name in ("singlerank", "positionrank", "topicrank", "multipartiterank")},
    "yake": "yake:stopwords=workbench",
    "rake": "rake",
    "keybert": "keybert",
    "keybert (as it comes)": "keybert:candidates=own:max_words=1",
    "embedrank": "embedrank",
    **{f"{name} *": name for name in ("kea", "indoc", "qpp", "indoc+qpp", "related")},
    **{f"{name} *": name for name in ("ranker", "ranker+qpp")},
}
TABLES = Path("reports/tables")

bench = Workbench(Path(os.environ["WORKBENCH_HOME"]) / "all-methods")


def prepare() -> None:
    """Five of the languages have no Wikipedia in the data, so each index is of the help's pages."""
    folder = os.environ.get("LIBREOFFICE_HELP", "/usr/share/libreoffice/help")
    for gold in bench.import_help(folder, "all", "help", force=True):
        pages = bench.home / f"{gold['lang']}.jsonl"
        records = bench.export_gold("help", gold["lang"])
        pages.write_text("".join(f"{json.dumps(record)}\n" for record in records))
        bench.build_index(pages, gold["lang"], force=True, jobs=1)


def plot(means) -> None:
    figure = Figure((8, 7), layout="constrained")
    axes = figure.subplots()
    axes.set(
        xscale="log", xlabel="CPU time for a page (ms)", ylabel="F1@10 (%), mean of 11 languages"
    )
    axes.scatter(means["ms"], means["F1@10"], zorder=2)
    for name, row in means.iterrows():
        is_beside = (means["ms"] / row["ms"]).between(1, 3, "neither")
        is_blocked = (is_beside & ((means["F1@10"] - row["F1@10"]).abs() < 0.45)).any()
        side = {"xytext": (-5, 0), "ha": "right"} if is_blocked else {"xytext": (5, 0)}
        axes.annotate(name, row[["ms", "F1@10"]], textcoords="offset points", va="center", **side)
    axes.margins(x=0.22)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    with mpl.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(TABLES / "all-methods.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    prepare()
    report = bench.evaluate(
        "help", "all", METHODS, metrics=METRICS, baseline="ranker", limit=PAGES, jobs=1
    )
    (TABLES / "all-methods.md").write_text(report.to_markdown())
    report.save(bench.home / "evaluation", force=True)
    scores = report.per_document().groupby("method")[[*METRICS, "cpu_seconds"]].mean()
    plot((100 * scores[METRICS]).assign(ms=1000 * scores["cpu_seconds"]))
