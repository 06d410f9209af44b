"""Does a collection give one concept one tag? For reports/collection.md.

A concept is a sequence of simplemma's lemmas, which the tags never consult. The script also draws
200 merged groups, and keeps the label of each that the table has already.
"""

import csv
import json
import lzma
import os
import random
from collections import Counter, defaultdict
from pathlib import Path

import simplemma

from workbench import Keyphrase, Workbench, __version__

DATA = Path(os.environ["DATA"])
JOBS = int(os.environ.get("JOBS", "1"))
TABLE = Path("reports/tables/collection.csv")
GROUPS = Path("reports/tables/collection-groups.csv")
LANGUAGES = ("da", "de", "el", "en", "es", "fi", "fr", "it", "nl", "pt", "sv")
SETS = ["papyrus-en", "papyrus-fr", "kirjastonhoitaja-fi", *(f"europarl-{x}" for x in LANGUAGES)]
METHOD = "ranker:model=shipped"
TEXTS, FREQUENT, DRAWN = 5_000, 5, 200


def texts_of(name: str) -> list[str]:
    if name.startswith("europarl"):
        with lzma.open(DATA / "europarl" / f"{name[-2:]}.txt.xz", "rt", encoding="utf-8") as file:
            lines = list(file)
        return ["".join(lines[start : start + 2]) for start in range(0, 2 * TEXTS, 2)]
    with lzma.open(DATA / "benchmarks" / name / "train.jsonl.xz") as file:
        return [json.loads(line)["text"] for line in file][:TEXTS]


def concept(text: str, lang: str) -> tuple[str, ...]:
    words = text.casefold().replace("-", " ").split()
    return tuple(simplemma.lemmatize(word, lang).casefold() for word in words)


def figures(phrases: list[Keyphrase], lang: str) -> list[float]:
    """The table's four figures about the concepts that are used often."""
    by_concept = defaultdict(list)
    for phrase in phrases:
        by_concept[concept(phrase.text, lang)].append(phrase)
    frequent = [uses for uses in by_concept.values() if len(uses) >= FREQUENT]
    tags = [Counter(phrase.tag for phrase in uses) for uses in frequent]
    shares = [
        sum(len({phrase.text for phrase in uses}) > 1 for uses in frequent) / len(frequent),
        sum(len(counts) > 1 for counts in tags) / len(frequent),
        sum(max(counts.values()) for counts in tags) / sum(map(len, frequent)),
    ]
    return [len(frequent), *(round(100 * share, 1) for share in shares)]


def drawn_groups(phrases: list[Keyphrase]) -> list[list[str]]:
    """Tags with several spellings, each with its label if it has one."""
    spellings = defaultdict(set)
    for phrase in phrases:
        spellings[phrase.tag or ""].add(phrase.text)
    merged = [(tag, " | ".join(sorted(uses))) for tag, uses in spellings.items() if len(uses) > 1]
    rows = csv.reader(GROUPS.read_text("utf-8").splitlines()) if GROUPS.exists() else []
    labels = {group: label for _, group, label in rows}
    drawn = random.Random(0).sample(sorted(merged), DRAWN)
    return [[tag, group, labels.get(group, "")] for tag, group in drawn]


def write(path: Path, rows: list[list[str]] | list[list[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as output:
        csv.writer(output, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    shares = ["several spellings %", "several tags %", "uses with the main tag %"]
    table: list[list[object]] = [["set", "texts", "concepts", *shares, "signature"]]
    for name in SETS:
        lang, texts = name[-2:], texts_of(name)
        lists = Workbench().extract_collection(texts, lang, METHOD, jobs=JOBS).documents
        phrases = [phrase for found in lists for phrase in found]
        signature = f"lang:{lang}|method:{METHOD}|top:10"
        signature += f"|lemmas:simplemma@{simplemma.__version__}|version:{__version__}"
        table.append([name, len(texts), *figures(phrases, lang), signature])
        if name == SETS[0]:
            write(GROUPS, [["tag", "spellings", "model's label"], *drawn_groups(phrases)])
    write(TABLE, table)
