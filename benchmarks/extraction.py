"""From raw text to the top ten phrases."""

import re
from collections.abc import Callable

from benchmarks.corpus import WORK, real_articles, up_to, word_count
from benchmarks.harness import Work
from workbench import Workbench
from workbench.language import load_language


def _on_articles(extract: Callable[[str], object], words: int) -> Work:
    texts = [article.text for article in up_to(words, real_articles())]
    extract("Loading is not timed. Loading is done.")
    return lambda: list(map(extract, texts)), word_count(texts)


def ours(method: str, words: int) -> Work:
    bench = Workbench(WORK / "empty")
    texts = [article.text for article in up_to(words, real_articles())]
    bench.extract("Loading is not timed. Loading is done.", "en", method)
    return lambda: list(bench.extract_many(texts, "en", method, jobs=1)), word_count(texts)


def yake(words: int) -> Work:
    from yake import KeywordExtractor

    return _on_articles(KeywordExtractor(lan="en", n=3, top=10).extract_keywords, words)


def rake(words: int) -> Work:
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

    return _on_articles(extract, words)
