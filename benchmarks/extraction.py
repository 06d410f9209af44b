"""From raw text to the top ten phrases."""

import json
import lzma
import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.corpus import WORK, real_articles, up_to, word_count
from benchmarks.harness import Work, scratch
from workbench import Workbench
from workbench.language import load_language

LENGTHS = ("articles", "abstracts", "30 words")
_WARM_UP = "Loading is not timed, e.g. of Dr. No. Loading is done."


def texts_of(length: str) -> list[str]:
    """Wikipedia's articles, Inspec's abstracts, or their openings."""
    if length == "articles":
        return [article.text for article in up_to(150_000, real_articles())]
    files = sorted((Path(os.environ["DATA"]) / "benchmarks" / "inspec").glob("*.jsonl.xz"))
    abstracts = (document.text for document in Workbench(WORK / "empty").read_texts(files, "en"))
    if length == "abstracts":
        return list(islice(abstracts, 1000))
    return [" ".join(text.split()[:30]) for text in abstracts]


def _one_by_one(extract: Callable[[str], object], length: str) -> Work:
    texts = texts_of(length)
    extract(_WARM_UP)
    return lambda: list(map(extract, texts)), word_count(texts)


def ours(method: str, length: str) -> Work:
    bench, texts = Workbench(WORK / "empty"), texts_of(length)
    bench.extract(_WARM_UP, "en", method)
    return lambda: list(bench.extract_many(texts, "en", method, jobs=1)), word_count(texts)


def _papers() -> list[dict[str, object]]:
    """Real abstracts with their authors' keywords: 12,336, with the test splits last."""
    sets = ("papyrus-en", "kp20k-en", "krapivin-abstracts", "inspec")
    folder = Path(os.environ["DATA"], "benchmarks")
    files = (folder / name / f"{split}.jsonl.xz" for split in ("train", "test") for name in sets)
    lines = (line for file in files for line in lzma.decompress(file.read_bytes()).splitlines())
    return [json.loads(line) | {"id": number} for number, line in enumerate(lines)]


def workspace_with_tags(count: int) -> Path:
    bench = Workbench(scratch())
    bench.import_gold(_papers()[:count], "en", "papers")
    bench.train("papers", "en", "ranker+tags")
    return bench.home


def on_papers(home: Path, method: str) -> Work:
    bench, texts = Workbench(home), [paper["text"] for paper in _papers()[-2000:]]
    bench.extract(_WARM_UP, "en", method)
    return lambda: list(bench.extract_many(texts, "en", method, jobs=1)), word_count(texts)


def single_calls(length: str) -> Work:
    bench = Workbench(WORK / "empty")
    return _one_by_one(lambda text: bench.extract(text, "en"), length)


def yake_rust(length: str) -> Work:
    from yake_rust import Yake

    extractor = Yake(language="en", ngrams=3)
    return _one_by_one(lambda text: extractor.get_n_best(text, n=10), length)


def rake(length: str) -> Work:
    """With regular expressions for its tokenizers, which are faster than NLTK's."""
    from rake_nltk import Rake

    extractor = Rake(
        stopwords=set(load_language("en").tokenizer.stopwords),
        max_length=3,
        sentence_tokenizer=re.compile(r"(?<=[.!?])\s+|\n\n").split,
        word_tokenizer=re.compile(r"\w+(?:-\w+)*|[^\w\s]").findall,
    )

    def extract(text: str) -> object:
        extractor.extract_keywords_from_text(text)
        return extractor.get_ranked_phrases()[:10]

    return _one_by_one(extract, length)
