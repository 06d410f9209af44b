"""A document's result never depends on the others in its batch."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests import generated
from workbench import Workbench
from workbench.arrays import HashIndex, Segments
from workbench.language import load_language
from workbench.methods.document import Need
from workbench.methods.ranker.model import FORMAT, shipped_model
from workbench.methods.ranker.table import describe
from workbench.workspace import Workspace

# What makes a rule look at its neighbours, or at the whole text.
PIECES = (
    *("sea ice", "Sea Ice", "polar bears", "melts", "the", "of", "WHO", "who", "Windows", "11"),
    *("Vitamin C", "John F", "Kennedy", "e", "g", "etc", "Dr", "l", "didn", "t", "s", "C++", "NET"),
    *("cafe\u0301", "\u0301", "ice-", "TCP", "/IP", "&amp;", "<b>", "</b>", "www.a.com", "水"),
    *(".", ".", ",", "'", " '", '"', "(", ")", " ", " ", " ", " ", "\n", "\n\n", "\f", "\r\n"),
    *(",\n", "Hello ", "good morning", "bear", "melted ", "universe ", "university "),
)
TEXT = st.lists(st.sampled_from([*PIECES, *(f"{piece} " for piece in PIECES[:23])]), max_size=40)
BATCHES = st.lists(TEXT.map("".join), min_size=2, max_size=8)


def words(tokens, start=0, end=None):
    places = np.arange(len(tokens))[start:end]
    keys = [tokens.keys[word] for word in tokens.types[places]]
    return keys, tokens.breaks[places].tolist(), tokens.spans(places, places)


@pytest.mark.parametrize("lang", ["en", "fr", "fi"])
@given(texts=BATCHES, padding=st.sampled_from(["", "long " * 150]))
def test_tokens(lang, texts, padding):
    tokenizer, texts = load_language(lang).tokenizer, [*texts, padding]

    batch = tokenizer.tokenize_all(texts)

    together = [words(batch, *bounds) for bounds in batch.documents.pairs]
    assert together == [words(tokenizer.tokenize(text)) for text in texts]


@pytest.mark.parametrize(
    ("method", "filler"),
    [("likey:min_count=1", True), ("tfidf+p", True), ("ranker", True), ("ranker", False)],
)
@settings(max_examples=40)
@given(texts=BATCHES)
def test_keyphrases(tmp_path_factory, method, filler, texts):
    bench, options = Workbench(tmp_path_factory.getbasetemp()), {"top": 15, "filler": filler}

    together = bench.extract_many(texts, "en", method, jobs=1, **options)

    assert list(together) == [bench.extract(text, "en", method, **options) for text in texts]


def test_features_and_scores_to_the_last_bit_in_a_large_batch(home, real_data):
    path, workspace = real_data / "benchmarks" / "cooking-en" / "test.jsonl.xz", Workspace(home)
    texts = ["", *[document.text for document in Workbench().read_texts(path, "en")][:80], "the"]
    resources, model = (
        workspace.resources(workspace.language("en"), Need.REFERENCE),
        shipped_model("shipped"),
    )

    def inputs(part):
        table = describe(resources.reference.tokenizer.tokenize_all(part), resources, FORMAT)
        return model.inputs(table, model.shares(table, "auto"))

    together, alone = inputs(texts), [inputs([text]) for text in texts[1:-1]]

    assert together.shape[1] > 2500  # so that every way for large batches is taken
    assert np.array_equal(together, np.hstack(alone))
    assert np.array_equal(
        model.forest.scores(together), np.hstack([*map(model.forest.scores, alone)])
    )


def test_a_script_without_spaces(tmp_path):
    texts = [generated.unspaced(seed, 10 * seed) for seed in range(12)]
    (tmp_path / "corpus.txt").write_text("\n".join(map(generated.unspaced, range(200))), "utf-8")
    bench = Workbench()
    bench.add_language("zh", tmp_path / "corpus.txt", jobs=1)

    for method in ("ranker", "likey"):
        together = bench.extract_many(texts, "zh", method, jobs=1)
        assert list(together) == [bench.extract(text, "zh", method) for text in texts]


@given(st.lists(st.lists(st.integers(0, 4), max_size=6), min_size=1, max_size=5).filter(any))
def test_segments_agree_with_loops(documents):
    values = np.array([value for document in documents for value in document])
    segments = Segments(np.cumsum([0, *map(len, documents)]))
    pairs = [(own, value) for own in documents for value in own]
    starts = [start for start, end in segments.pairs for _ in range(start, end)]

    assert segments.sums(values).tolist() == list(map(sum, documents))
    assert segments.of_highest(values).tolist() == [value / (max(own) or 1) for own, value in pairs]
    ranks = [1 + sum(other > value for other in own) for own, value in pairs]
    assert segments.ranks(values[None] * 1.0)[0].tolist() == ranks
    firsts = [start + own.index(value) for start, (own, value) in zip(starts, pairs, strict=True)]
    assert segments.first_alike(values).tolist() == firsts


@pytest.mark.parametrize("limit", [300, 2**32, 2**64])
def test_the_index_of_hashes_finds_what_a_dict_does(limit):
    random = np.random.default_rng(0)
    table = np.unique(random.integers(0, limit, 200, np.uint64))
    asked = np.concatenate((table, random.integers(0, limit, 500, np.uint64), [~np.uint64(0)]))
    places = {value: place for place, value in enumerate(table.tolist())}

    assert HashIndex(table).find(asked).tolist() == [places.get(e, -1) for e in asked.tolist()]
