"""The texts that the benchmarks read: real ones, and generated ones where those are too few."""

import os
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from workbench.arrays import offsets, ranges
from workbench.io.files import read_json_lines
from workbench.wiki.page import Article

WORK = Path(os.environ.get("BENCH_WORK", ".work/bench")).absolute()
_LONGEST_STRETCH = 10
_INVENTED_SHARE = 0.02
_LETTERS = str.maketrans("0123456789", "bakelimosu")


def wikipedia_folder() -> Path:
    return Path(os.environ["DATA"]) / "wikipedia"


def english_file() -> Path:
    return wikipedia_folder() / "en" / "wikispeedia-2007.jsonl.xz"


def real_articles() -> Iterator[Article]:
    for _, record in read_json_lines(english_file()):
        yield Article(record["title"], record["text"])


def up_to(words: int, articles: Iterable[Article]) -> Iterator[Article]:
    for article in articles:
        if words <= 0:
            return
        words -= len(article.text.split())
        yield article


def word_count(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def generated_articles() -> Iterator[Article]:
    """Endless articles of the real lengths, whose vocabulary and phrases keep growing.

    Each is made of stretches of one to ten real words, half of them from one article. One word in
    fifty is invented, from a Zipf distribution with no end.
    """
    ids: dict[str, int] = {}
    texts = [
        np.array([ids.setdefault(word, len(ids)) for word in article.text.split()], np.int32)
        for article in real_articles()
    ]
    vocabulary, stream = np.array(list(ids), object), np.concatenate(texts)
    bounds = offsets(np.array(list(map(len, texts))))
    random = np.random.default_rng(0)
    for number in count():
        begin, end = bounds[number % len(texts) :][:2]
        lengths = random.integers(1, _LONGEST_STRETCH + 1, end - begin)
        lengths = lengths[: lengths.cumsum().searchsorted(end - begin) + 1]
        starts = random.integers(0, len(stream), len(lengths))
        starts[::2] = random.integers(begin, end, len(starts[::2]))
        words = vocabulary[stream.take(ranges(starts, lengths), mode="wrap")]
        new = (random.random(len(words)) < _INVENTED_SHARE).nonzero()[0]
        words[new] = ["zq" + str(n).translate(_LETTERS) for n in random.zipf(1.1, len(new))]
        yield Article(f"Generated {number}", " ".join(words.tolist()))
