"""Does link gold order the methods as the consensus of human gold does? For reports/papers.md.

A set's scores are divided by their mean, and the consensus is the mean of those over the sets.
"""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import kendalltau

from workbench import Workbench

UNTRAINED = [
    *("likey", "tfidf", "tfidf+p", "firstphrases", "kpminer", "yake", "rake"),
    *("singlerank", "positionrank", "topicrank", "multipartiterank"),
]
LEARNERS = ["popular", "kea", "ranker"]
WITH_INDEX = ["indoc", "qpp", "indoc+qpp"]
PANELS = {
    "untrained": UNTRAINED,
    "with learners": UNTRAINED + LEARNERS,
    "with learners and QPP": UNTRAINED + LEARNERS + WITH_INDEX,
}
WIKIS = ("en", "pt", "sv", "es", "de", "fr")  # only these languages have an index
# Each source once: the full texts of Krapivin's set, and the help's translations, are left out.
HUMAN = {
    "en": "inspec semeval2010 krapivin-abstracts kp20k-en papyrus-en sodertorn-en cooking-en "
    "stackexchange-en lohelp-en",
    "fr": "wikinews-fr termith-eval taln-archives-fr papyrus-fr",
    "pt": "110-pt-bn-kp mst-pt",
    "de": "dhd-de",
    "es": "datanalytics-es",
    "sv": "attefall-sv",
    "fi": "kirjastonhoitaja-fi",
    "it": "siena-it",
    "nl": "dotkarl-nl",
    "da": "linuxbog-da",
}
DOCUMENTS = 100
METRIC = "F1@10"
DRAWS = 1_000
TABLES = Path("reports/tables")

Table = dict[str, np.ndarray]  # by method, each document's score


def measure(lang: str, gold: str) -> Table:
    """A train split gives as many documents as cross-validation does."""
    methods = UNTRAINED + LEARNERS + (WITH_INDEX if lang in WIKIS else [])
    sizes = {"limit": DOCUMENTS, "train_limit": None if gold == "wiki" else DOCUMENTS * 4 // 5}
    jobs = int(os.environ.get("JOBS", "1"))
    report = Workbench().evaluate(gold, lang, methods, k=10, jobs=jobs, **sizes)
    return {result.method: np.array(result.by_document[METRIC]) for result in report.results}


def consensus(sets: np.ndarray) -> np.ndarray:
    return (sets / sets.mean(1, keepdims=True)).mean(0)


def agreements(wikis: np.ndarray, humans: np.ndarray) -> list[float]:
    """Kendall's τ with the consensus: of each wiki, and of each human set with the others'."""
    whole = consensus(humans)
    links = [kendalltau(wiki, whole).statistic for wiki in wikis]
    people = [
        kendalltau(one, consensus(np.delete(humans, row, 0))).statistic
        for row, one in enumerate(humans)
    ]
    return [np.mean(links), np.mean(people), np.mean(links) - np.mean(people), *links, *people]


def panel(methods: list[str], wikis: dict[str, Table], humans: dict[str, Table]) -> Iterator[list]:
    """Each τ, with its 95% interval from resampling the documents of every set."""
    humans = {name: table for name, table in humans.items() if set(methods) <= set(table)}
    kinds = [
        [np.array([table[method] for method in methods]).T for table in sets.values()]
        for sets in (wikis, humans)
    ]
    random = np.random.default_rng(0)

    def found(draw) -> list[float]:
        return agreements(*(np.array([draw(rows).mean(0) for rows in kind]) for kind in kinds))

    drawn = [found(lambda rows: random.choice(rows, len(rows))) for _ in range(DRAWS)]
    names = ["mean of wikis", "mean of human sets", "difference", *wikis, *humans]
    figures = np.round([found(lambda rows: rows), *np.percentile(drawn, [2.5, 97.5], 0)], 2).T
    for name, row in zip(names, figures.tolist(), strict=True):
        yield [len(methods), len(humans), name, *row]


def write(name: str, rows: list[list[object]]) -> None:
    with (TABLES / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    wikis = {f"wiki-{lang}": measure(lang, "wiki") for lang in WIKIS}
    humans = {gold: measure(lang, gold) for lang, sets in HUMAN.items() for gold in sets.split()}
    methods = UNTRAINED + LEARNERS + WITH_INDEX
    scores = [["gold", "documents", *methods]]
    for name, table in (wikis | humans).items():
        means = (round(100 * table[m].mean(), 1) if m in table else "" for m in methods)
        scores.append([name, len(table[methods[0]]), *means])
    taus = [["panel", "methods", "human sets", "gold", "tau", "low", "high"]]
    taus += ([name, *row] for name in PANELS for row in panel(PANELS[name], wikis, humans))
    write("gold-agreement-scores.csv", scores)
    write("gold-agreement.csv", taus)


if __name__ == "__main__":
    main()
