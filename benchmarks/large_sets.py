"""Training and scoring on sets of real size, made of generated abstracts."""

import json
import random
from collections.abc import Callable, Iterable
from itertools import islice, pairwise
from operator import neg
from pathlib import Path

from benchmarks import commands
from benchmarks.harness import Cost, Work, scratch

_WORDS, _GOLD, _RANKED = 150, 6, 30
_SHORTEST_WORD = 5


def _phrases(text: str, count: int, seed: object) -> list[str]:
    """Long words and pairs of them. The earlier ones are likelier, so that lists overlap."""
    words = [
        word if word.isalpha() and len(word) >= _SHORTEST_WORD else "" for word in text.split()
    ]
    pairs = [f"{one} {other}" for one, other in pairwise(words) if one and other]
    draw = random.Random(str(seed)).random
    places = {phrase: text.index(phrase.split()[0]) for phrase in [*pairs, *filter(None, words)]}
    return sorted(places, key=lambda phrase: places[phrase] * draw())[:count]


def _write(path: Path, records: Iterable[dict[str, object]]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)
    return path


def abstracts(count: int) -> list[str]:
    return list(islice(commands.short_texts(_WORDS), count))


def workspace_with_gold(texts: list[str]) -> Path:
    home = scratch()
    records = (
        {"id": f"d{number}", "text": text, "keyphrases": _phrases(text, _GOLD, number)}
        for number, text in enumerate(texts)
    )
    gold = _write(home / "gold.jsonl", records)
    commands.workbench("gold", "import", gold, "-l", "en", "--name", "set", "--home", home)
    return home


def training(home: Path, method: str, count: int) -> Cost:
    command = ("train", "-l", "en", "-m", method, "--jobs", 1, "--home", home)
    return commands.workbench(*command, units=count)[0]


def write_runs(texts: list[str]) -> list[Path]:
    folder = scratch()
    return [
        _write(
            folder / f"{name}.jsonl",
            (
                {"id": f"d{number}", "keyphrases": _phrases(text, _RANKED, (name, number))}
                for number, text in enumerate(texts)
            ),
        )
        for name in "abc"
    ]


def scoring(home: Path, runs: list[Path], count: int, *options: str) -> Cost:
    command = ("score", *runs, "-l", "en", "--gold", "set", "--baseline", "a", "--home", home)
    return commands.workbench(*command, *options, units=count)[0]


def plain_scoring(home: Path, runs: list[Path], count: int) -> Work:
    """Snowball's stems, and trec_eval's measures. No intervals, tests or search of the texts."""
    import ir_measures
    from Stemmer import Stemmer

    stem = Stemmer("porter").stemWords
    names = [f"{name}@{k}" for name in ("P", "R", "AP", "nDCG") for k in (10, 60)]
    measures = list(map(ir_measures.parse_measure, names))

    def read(path: Path, score: Callable[[int], int]) -> dict[str, dict[str, int]]:
        return {
            record["id"]: {
                " ".join(stem(phrase.lower().split())): score(rank)
                for rank, phrase in enumerate(record["keyphrases"])
            }
            for record in map(json.loads, path.read_bytes().splitlines())
        }

    def work() -> None:
        gold = read(home / "gold.jsonl", lambda rank: 1)
        for run in runs:
            ir_measures.calc_aggregate(measures, gold, read(run, neg))

    return work, count
