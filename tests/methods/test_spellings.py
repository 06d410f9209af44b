"""What the ranker remembers of words changes none of its results."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import generated
from workbench import Workbench
from workbench.language import FILLER, load_language
from workbench.methods.ranker import spellings
from workbench.reference import counts

TEXTS = (
    "The WHO studies sea ice. Who melts the ice? The WHO says that vitamin A melts nothing.",
    "WHO MELTS THE SEA ICE\n\nA meeting on Monday met the people who study melting ice.",
    *(generated.text(seed, 40) for seed in range(6)),
)


@pytest.fixture(autouse=True)
def remembered(monkeypatch):
    monkeypatch.setattr(spellings, "_REMEMBERED", memory := {})
    return memory


def explained(text, lang="en", **options):
    return Workbench().extract(text, lang, explain=True, **options)


def cold(remembered, text, **options):
    remembered.clear()
    return explained(text, **options)


def test_earlier_texts_change_nothing(remembered):
    expected = [cold(remembered, text) for text in TEXTS]

    assert list(map(explained, TEXTS)) == expected
    assert list(map(explained, TEXTS[::-1])) == expected[::-1]


def test_languages_tokenizers_and_references_share_no_words(remembered, tmp_path):
    (corpus := tmp_path / "corpus.txt").write_text("\n\n".join(TEXTS * 20), "utf-8")
    Workbench().build_reference(corpus, "en", name="own", jobs=1)
    Workbench().build_reference(corpus, "en", name="own", tokenizer="stem", jobs=1)
    ways = [{}, {"lang": "nl"}, {"reference": "own"}, {"reference": "own", "tokenizer": "stem"}]
    expected = [cold(remembered, TEXTS[0], **way) for way in ways]

    assert len(set(map(repr, expected))) == len(ways)
    assert [explained(TEXTS[0], **way) for way in ways] == expected


def test_a_rebuilt_reference_is_noticed(remembered, tmp_path):
    found = []
    for corpus in TEXTS[2:], TEXTS:
        (path := tmp_path / f"{len(corpus)}.txt").write_text("\n\n".join(corpus * 20), "utf-8")
        Workbench().build_reference(path, "en", force=True, jobs=1)
        found.append(explained(TEXTS[0]))

    assert found[0] != found[1] == cold(remembered, TEXTS[0])


def test_an_edited_list_of_filler_is_noticed(remembered, home):
    folder = shutil.copytree(load_language("en").folder, home / "langs" / "en")
    before = explained(TEXTS[0])
    (folder / FILLER).write_text('generic = "sea ice"', "utf-8")

    assert before != explained(TEXTS[0]) == cold(remembered, TEXTS[0])


@pytest.mark.parametrize("limit", ["_MOST_WORDS", "_MOST_SOURCES", "_LONGEST_WORD"])
def test_past_a_limit_all_is_forgotten(remembered, monkeypatch, limit):
    expected = cold(remembered, TEXTS[0])
    monkeypatch.setattr(spellings, limit, 0)

    assert cold(remembered, TEXTS[0]) == expected
    assert not remembered


def test_threads_share_a_memory_that_keeps_overflowing(remembered, monkeypatch):
    expected, interval = [cold(remembered, text) for text in TEXTS], sys.getswitchinterval()
    monkeypatch.setattr(spellings, "_MOST_WORDS", 60)
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(explained, TEXTS * 5)) == expected * 5
    finally:
        sys.setswitchinterval(interval)


def test_a_reference_too_large_to_index_gives_the_same(remembered, monkeypatch):
    expected = cold(remembered, TEXTS[1])
    monkeypatch.setattr(counts, "_MOST_TO_INDEX", 0)

    assert cold(remembered, TEXTS[1]) == expected
