"""References, indexes and dumps."""

import bz2
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring
from xml.sax.saxutils import escape

import numpy as np

from benchmarks.corpus import generated_articles, real_articles, up_to, wikipedia_folder, word_count
from benchmarks.harness import Work, scratch
from workbench.build.resources import store_index
from workbench.language import load_language
from workbench.reference.build import Words, count_words
from workbench.runtime.workers import Workers
from workbench.wiki.sources import read_articles
from workbench.workspace import Workspace

ENGLISH = load_language("en")
ALONE = Workers(1)


def count_ours(words: int) -> Work:
    """From the tokens to the stored counts and block frequencies, as Counter starts there too."""
    texts = [ENGLISH.tokenizer.tokenize(article.text) for article in up_to(words, real_articles())]
    pieces = (Words(tokens.key_hashes, tokens.breaks) for tokens in texts)
    return lambda: count_words(pieces, scratch(), 1, ALONE), sum(map(len, texts))


def count_plain(words: int) -> Work:
    """The counts alone, in memory."""
    runs: list[list[str]] = []
    for article in up_to(words, real_articles()):
        tokens = ENGLISH.tokenizer.tokenize(article.text)
        keys = np.array(tokens.keys, object)[tokens.types]
        runs += [run.tolist() for run in np.split(keys, tokens.breaks.nonzero()[0][1:])]

    def work() -> None:
        counts: Counter[object] = Counter()
        for run in runs:
            for length in range(1, 5):
                counts.update(zip(*(run[start:] for start in range(length)), strict=False))

    return work, sum(map(len, runs))


def index_ours(words: int) -> Work:
    articles, workspace = list(up_to(words, real_articles())), Workspace(scratch())
    size = word_count(article.text for article in articles)
    return lambda: store_index(workspace, ENGLISH, articles, "", workers=ALONE), size


def index_plain(words: int, folder: Path | None = None) -> Work:
    import xapian

    texts = [article.text for article in up_to(words, real_articles())]

    def work() -> None:
        database = xapian.WritableDatabase(str(folder or scratch()), xapian.DB_CREATE_OR_OVERWRITE)
        generator = xapian.TermGenerator()
        generator.set_stemmer(xapian.Stem("porter"))
        generator.set_stemming_strategy(generator.STEM_ALL)
        for text in texts:
            document = xapian.Document()
            generator.set_document(document)
            generator.index_text(text)
            database.add_document(document)
        database.close()

    return work, word_count(texts)


def write_corpus(words: int) -> Path:
    path = scratch() / "corpus.txt"
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{article.text}\n" for article in up_to(words, generated_articles()))
    return path


def _pages(step: int) -> list[Element]:
    """The articles of the English dumps."""
    paths = sorted((wikipedia_folder() / "en").glob("*.xml.bz2"))
    roots = (fromstring(bz2.decompress(path.read_bytes())) for path in paths)
    pages = (page for root in roots for page in root.iterfind("{*}page[{*}ns='0']"))
    return [page for page in pages if page.find("{*}redirect") is None][::step]


def _wikitext(page: Element) -> str:
    return page.findtext("{*}revision/{*}text", "")


def dump_ours(step: int) -> Work:
    """From the XML file."""
    pages, path = _pages(step), scratch() / "dump.xml"
    elements = (
        f"<page><title>{escape(page.findtext('{*}title', ''))}</title><ns>0</ns>"
        f"<revision><text>{escape(_wikitext(page))}</text></revision></page>"
        for page in pages
    )
    path.write_text(f"<mediawiki>{''.join(elements)}</mediawiki>", encoding="utf-8")
    size = sum(len(_wikitext(page)) for page in pages)
    return lambda: list(read_articles([path], ENGLISH, ALONE)), size


def dump_plain(step: int) -> Work:
    """From the wikitext."""
    from mwparserfromhell import parse

    texts = [_wikitext(page) for page in _pages(step)]
    return lambda: [parse(text).strip_code() for text in texts], sum(map(len, texts))
