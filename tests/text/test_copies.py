import json
import lzma
import random
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import generated
from workbench.text.copies import ShingleIndex, boilerplate, coarse, shingles, sketch


def prose(seed, words=120):
    draw = random.Random(seed)
    return " ".join(f"wörd{draw.randrange(3_000)}" for _ in range(words))


def index_of(texts):
    every = list(map(shingles, texts))
    return ShingleIndex.of(every, boilerplate(every))


def edited(text):
    return " ".join("other" if place % 25 == 7 else word for place, word in enumerate(text.split()))


DISGUISES = {
    "a notice after it": lambda text: f"{text} (c) ACM",
    "other punctuation": lambda text: text.replace(" ", " . ", 1).replace(" w", ",\r\nw"),
    "capitals, decomposed": lambda text: unicodedata.normalize("NFD", text.upper()),
    "its first two thirds": lambda text: " ".join(text.split()[:80]),
    "its halves swapped": lambda text: " ".join(text.split()[60:] + text.split()[:60]),
    "a word in 25 changed": edited,
    "inside a long text": lambda text: f"{prose('a', 2_000)} {text} {prose('b', 2_000)}",
}


@pytest.mark.parametrize("make", [index_of, sketch])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguised_text_is_found_and_no_other(make, disguise):
    index = make([prose(seed) for seed in range(30)])

    found = [
        index.copies(shingles(DISGUISES[disguise](prose(seed)))).tolist() for seed in range(40)
    ]

    assert found == [[seed] for seed in range(30)] + [[]] * 10


def test_a_sketch_knows_the_opening_and_a_chapter_of_a_long_text():
    words = prose(0, 8_000).split()
    index = ShingleIndex.from_json(json.loads(json.dumps(sketch([" ".join(words)]).to_json())))

    assert index.copies(shingles(" ".join(words[:50]))).size
    assert index.copies(shingles(" ".join(words[4_000:4_400]))).size
    assert len(index.hashes) < len(words) / 12


@pytest.mark.parametrize("count", [4, 12, 200])
def test_a_footer_under_every_text_makes_no_copies(count):
    footer = prose("licence", 150)
    texts = [f"{prose(seed, 30)} {footer}" for seed in range(count)]
    index = index_of(texts)

    assert index.copies(shingles(f"{prose('new', 30)} {footer}")).tolist() == []
    assert index.copies(shingles(prose(2, 30))).tolist() == [2]


def test_a_text_that_is_repeated_very_often_is_still_a_copy():
    index = index_of([f"{prose(0)} copy {number}" for number in range(500)])

    assert index.copies(shingles(prose(0))).size


def test_a_short_text_is_no_copy_of_all_that_quote_it():
    index = index_of(["No abstract is available for this.", "Oak"])

    assert index.copies(shingles(f"No abstract is available for this. {prose(0)}")).size == 0
    assert index.copies(shingles("no abstract is available for this")).tolist() == [0]
    assert index.copies(shingles("OAK!")).tolist() == [1]


def test_a_script_without_spaces_goes_by_its_characters():
    draw = random.Random(0)
    one, other = ("".join(chr(0x4E00 + draw.randrange(500)) for _ in range(80)) for _ in range(2))
    index = index_of([one, other])

    assert index.copies(shingles(f"摘要{one[:30]}的{one[30:]}版权所有")).tolist() == [0]


@given(st.lists(st.text(), min_size=1, max_size=5), st.sampled_from([index_of, sketch]))
def test_any_text_with_a_word_is_a_copy_of_itself(texts, make):
    index = make(texts)

    for number, text in enumerate(texts):
        assert (number in index.copies(shingles(text))) == any(map(str.isalnum, text.casefold()))


@pytest.mark.parametrize(
    "name", ["krapivin-abstracts", "termith-eval", "wikinews-fr", "cooking-en", "csl-zh"]
)
def test_real_documents_are_not_taken_for_copies(real_data, name):
    paths = sorted((real_data / "benchmarks" / name).iterdir())
    texts = [json.loads(line)["text"] for path in paths for line in lzma.open(path)]  # noqa: SIM115
    index = index_of(texts)

    assert [index.copies(shingles(text)).tolist() for text in texts] == [
        [n] for n in range(len(texts))
    ]


def test_a_sketch_knows_every_snippet_also_under_a_notice():
    texts = [prose(seed, 300) for seed in range(100)]
    index, notice = sketch(texts), prose("notice", 60)

    found = [index.copies(shingles(f"{text[:300]} {notice}")).tolist() for text in texts]

    assert found == [[number] for number in range(100)]


def test_a_coarse_sketch_knows_the_same_copies(tmp_path):
    texts = [generated.text(seed, 300) for seed in range(60)]
    with (tmp_path / "sketch.npz").open("wb") as file:
        sketch(texts[:50]).save_coarsely(file)

    index = ShingleIndex.load_coarse(tmp_path / "sketch.npz")

    found = [index.copies(coarse(shingles(f"Reprinted. {text}"))).tolist() for text in texts]
    assert found == [[number] for number in range(50)] + [[]] * 10
