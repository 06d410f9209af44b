"""QPP's lead when the index lacks the gold phrases' own articles. For reports/wikipedia.md.

So that the index's size is not taken for the cause, a second one lacks as many other articles.
"""

import csv
import json
import lzma
import os
import random
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench import Workbench

FILES = {"en": "wikispeedia-2007", "pt": "linked-core", "sv": "early-articles-2011"}
METRIC = "P@60"
JOBS = int(os.environ.get("JOBS", "1"))
TABLE = Path("reports/tables/wikipedia-own-articles.csv")


def without_qualifier(title: str) -> str:
    return re.sub(r" \([^()]*\)$", "", title)


def rows(lang: str) -> Iterator[list[object]]:
    bench = Workbench()
    scored = bench.export_gold("wiki", lang, limit=100)
    gold = {phrase for record in scored for phrase in record["keyphrases"]}
    with lzma.open(Path(os.environ["DATA"], "wikipedia", lang, f"{FILES[lang]}.jsonl.xz")) as file:
        articles = [record for record in map(json.loads, file) if record["text"]]
    own = [article for article in articles if without_qualifier(article["title"]) in gold]
    others = [article for article in articles if without_qualifier(article["title"]) not in gold]
    kept = random.Random(0).sample(others, max(len(others) - len(own), 0))
    for name, records in {
        "default": [],
        "without-others": own + kept,
        "without-gold": others,
    }.items():
        with TemporaryDirectory() as folder:
            path = Path(folder, "articles.jsonl")
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
            if records:
                bench.build_index(path, lang, name=name, jobs=JOBS, force=True)
        options = {
            "index": name,
            "limit": 100,
            "metrics": METRIC,
            "baseline": "indoc",
            "jobs": JOBS,
        }
        indoc, both = bench.evaluate("wiki", lang, "indoc,indoc+qpp", **options).results
        figures = (round(100 * row.metrics[METRIC], 1) for row in (indoc, both))
        lead = both.comparisons[METRIC]
        size = both.run.resources["index"]["articles"]
        yield [lang, name, size, *figures, round(100 * lead.difference, 1), round(lead.p, 4)]


if __name__ == "__main__":
    table = [["lang", "index", "articles", "indoc", "indoc+qpp", "lead", "p"]]
    table += (row for lang in FILES for row in rows(lang))
    with TABLE.open("w", newline="") as output:
        csv.writer(output, lineterminator="\n").writerows(table)
