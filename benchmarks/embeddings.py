"""KeyBERT on a collection of abstracts: the package, and the method `keybert`."""

import os
from itertools import islice
from pathlib import Path

from benchmarks.corpus import WORK
from benchmarks.harness import Work
from workbench import Workbench
from workbench.methods.neural.encoder import DEFAULT_ENCODER, model_files

_WARM_UP = "Loading is not timed. The model is ready."


def _abstracts(count: int) -> list[str]:
    path = Path(os.environ["DATA"]) / "benchmarks" / "inspec" / "test.jsonl.xz"
    return [
        document.text
        for document in islice(Workbench(WORK / "empty").read_texts(path, "en"), count)
    ]


def ours(count: int) -> Work:
    bench, texts = Workbench(WORK / "empty"), _abstracts(count)
    bench.extract(_WARM_UP, "en", "keybert")
    return lambda: list(bench.extract_many(texts, "en", "keybert", jobs=1)), count


def package(count: int) -> Work:
    """With phrases as long as ours. It gets all texts at once, which is its fastest way."""
    from keybert import KeyBERT

    extract = KeyBERT(str(model_files(DEFAULT_ENCODER).folder)).extract_keywords
    texts = _abstracts(count)
    extract(_WARM_UP)
    return lambda: extract(texts, keyphrase_ngram_range=(1, 3), top_n=10), count
