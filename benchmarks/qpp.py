"""The nine QPP features: ours, and a plain version that asks Xapian for everything."""

from collections import Counter
from itertools import islice
from typing import Any

import numpy as np

from benchmarks import commands
from benchmarks.builds import ENGLISH, index_plain
from benchmarks.corpus import WORK, generated_articles, real_articles
from benchmarks.harness import Cost, Work
from workbench import Workbench
from workbench.build.resources import store_index
from workbench.index import cache
from workbench.methods.document import Document, Need
from workbench.methods.registry import parse_method
from workbench.runtime.workers import Workers
from workbench.text.phrases import content_ngrams
from workbench.wiki.page import Article
from workbench.workspace import Workspace

WORKSPACE = Workspace(WORK)
TIMES_LARGER = 30
# The plain version shares nothing between candidates, so a sample gives its cost.
_PLAIN_TAKES_EVERY = 40
_PLAIN_INDEX = WORK / "plain"


def build_indexes(large: bool) -> None:
    """They are kept for the next run."""
    if not WORKSPACE.index_slot("en").exists():
        store_index(WORKSPACE, ENGLISH, real_articles(), "real")
    if not _PLAIN_INDEX.exists():
        aside = _PLAIN_INDEX.with_suffix(".part")
        index_plain(10**9, aside)[0]()
        aside.rename(_PLAIN_INDEX)
    if large and not WORKSPACE.index_slot("en", name="large").exists():
        articles = islice(generated_articles(), TIMES_LARGER * sum(1 for _ in real_articles()))
        store_index(WORKSPACE, ENGLISH, articles, "generated", name="large", workers=Workers())


def _articles(count: int) -> list[Article]:
    return list(islice(real_articles(), 100, 100 + 40 * count, 40))


def on_large_index(method: str, is_warm: bool = False) -> Cost:
    """The whole of `train`, which is nearly all features. The units are all candidates."""
    articles = _articles(20)
    records = [{"title": e.title, "text": e.text, "keyphrases": [e.title]} for e in articles]
    Workbench(WORK).import_gold(records, "en", "articles", force=True)
    for file in (
        () if is_warm else WORKSPACE.index_slot("en", name="large").folder.glob("*/cache-*")
    ):
        file.unlink()
    command = ("train", "-l", "en", "-m", method, "--index", "large", "--jobs", 1, "--force")
    return commands.workbench(*command, "--home", WORK, units=_candidates(articles))[0]


def _candidates(articles: list[Article]) -> int:
    return sum(
        len(content_ngrams(ENGLISH.tokenizer.tokenize(article.text))) for article in articles
    )


def ours(count: int) -> Work:
    resources = WORKSPACE.resources(ENGLISH, Need.INDEX)
    method, articles = parse_method("indoc+qpp"), _articles(count)
    method.describe(Document("Loading is not timed.", resources))
    (resources.index.stored.data / cache.FILE).unlink(missing_ok=True)

    def work() -> None:
        for article in articles:
            method.describe(Document(article.text, resources, article.title))

    return work, _candidates(articles)


def plain(count: int) -> Work:
    import xapian

    database, tasks = xapian.Database(str(_PLAIN_INDEX)), []
    for article in _articles(count):
        tokens = ENGLISH.tokenizer.tokenize(article.text)
        stems = list(map(xapian.Stem("porter"), (tokens.keys[kind] for kind in tokens.types)))
        phrases, own = content_ngrams(tokens), Counter(stems)
        for first, length in zip(phrases.firsts, phrases.lengths, strict=True):
            tasks.append((stems[first : first + length], own))
    tasks = tasks[::_PLAIN_TAKES_EVERY]
    statistics = {
        item.term: (item.termfreq, database.get_collection_freq(item.term))
        for item in database.allterms()
    }
    return lambda: [_features(database, statistics, *task) for task in tasks], len(tasks)


def _features(
    database: Any,
    statistics: dict[bytes, tuple[int, int]],
    phrase: list[bytes],
    own: Counter[bytes],
) -> list[float]:
    """Xapian's order stands in for equation 1, which spares the peer the counting."""
    import xapian

    size, search = database.get_doccount(), xapian.Enquire(database)
    search.set_query(xapian.Query(xapian.Query.OP_PHRASE, phrase))
    found = search.get_mset(0, 21, size)
    bags = [{item.term: item.wdf for item in database.termlist(hit.docid)} for hit in found][1:]
    features = [np.log((size + 1) / (found.get_matches_estimated() + 1))]
    if not bags:
        return features
    columns = {term: place for place, term in enumerate(set(own).union(*bags))}
    counts = np.zeros((len(bags) + 1, len(columns)))
    for row, bag in zip(counts, [own, *bags], strict=True):
        row[[columns[term] for term in bag]] = list(bag.values())
    holders, occurrences = np.array([statistics.get(term, (1, 1)) for term in columns]).T
    vectors = counts * np.log(size / holders)
    background = occurrences / database.get_total_length()
    models = 0.6 * counts / counts.sum(axis=1, keepdims=True) + 0.4 * background
    model, centroid = models[1:].mean(axis=0), vectors[1:].mean(axis=0)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    features += [units[0] @ centroid / np.linalg.norm(centroid), (units[1:] @ units[0]).mean()]
    features += [model @ np.log2(model / other) for other in (background, models[0])]
    return features + (_within(vectors[1:], units[1:]) if len(bags) > 1 else [])


def _within(vectors: Any, units: Any) -> list[float]:
    size, random = len(units), np.random.default_rng(0)
    cosines = units @ units.T
    others = cosines - np.eye(size)
    points = vectors[random.integers(size, size=(size + 1) // 2)] > 0
    points = points * random.random(points.shape)
    near = points @ units.T / np.linalg.norm(points, axis=1, keepdims=True)
    cox_lewis = (others.max(axis=1)[near.argmax(axis=1)] / near.max(axis=1)).mean()
    changes = []
    for level in (0.1, 1, 10, 100):
        noise = random.multivariate_normal(np.zeros(size), cosines * level**2, (10, size))
        dots = vectors @ units.T + noise
        changes.append((dots > dots.diagonal(axis1=1, axis2=2)[..., None]).sum(axis=2).mean())
    return [others.sum() / (size**2 - size), cox_lewis, np.polyfit(range(4), changes, 1)[0]]
