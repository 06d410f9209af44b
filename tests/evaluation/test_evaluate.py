from dataclasses import dataclass, replace
from importlib.util import find_spec

import pytest

from tests.conftest import skip_or_fail
from tests.scoring import Parrot, document, store
from workbench import Workbench
from workbench.errors import MissingError, WorkbenchError
from workbench.evaluation.splits import fold_number
from workbench.goldset.model import GoldDocument


@pytest.fixture
def run(home):
    def invoke(documents, methods=Parrot, **options):
        store(home, documents)
        return Workbench().evaluate("set", "en", methods, **{"k": 1, "jobs": 1} | options)

    return invoke


def precision(evaluation):
    return evaluation.results[0].metrics["P@1"]


def test_no_fold_sees_its_own_test_documents(run):
    assert precision(run([document(n) for n in range(20)])) == 0


def test_a_fold_learns_from_the_other_folds(run):
    assert precision(run([document(n, "shared") for n in range(20)])) == 1


def test_a_copy_under_another_id_is_not_trained_on(run):
    documents = [document(n) for n in range(20)]

    assert precision(run(documents + [replace(d, id=f"copy {d.id}") for d in documents])) == 0


def test_a_topic_has_one_fold_whatever_its_id():
    folds = [{fold_number(document(n, topic=f"Q{t}"), 0) for n in range(5)} for t in range(50)]

    assert {len(fold) for fold in folds} == {1}
    assert set().union(*folds) == {0, 1, 2, 3, 4}


def test_a_train_split_teaches_and_only_the_test_split_is_scored(run):
    tests = [document(1, "oak", split="test"), document(2, "elm", split="test")]

    found = run([document(0, "oak", split="train"), document(3, "elm", split="dev"), *tests])

    assert (sorted(found.sections[0].ids), precision(found)) == (["d1", "d2"], 0.5)


def test_a_document_without_gold_is_left_out_and_counted(run):
    documents = [
        GoldDocument(id, "en", "", "Basalt. Basalt.", gold)
        for id, gold in [("hit", ("basalt",)), ("miss", ("chalk",)), ("none", ())]
    ]

    found = run(documents, "likey")

    assert (found.results[0].documents, precision(found)) == (2, 0.5)
    assert "1 document has no gold and is left out." in found.notices


def test_the_sample_follows_the_seed_and_not_the_order(run):
    documents = [document(n) for n in range(30)]

    def sample(given, seed):
        return run(given, "likey", limit=5, seed=seed).sections[0].ids

    assert sample(documents, 0) == sample(documents[::-1], 0) != sample(documents, 1)


def test_whatever_can_change_a_figure_changes_the_signature(run):
    documents = [document(n, abstract="word") for n in range(6)]
    changes = [{}, {}, {"k": 2}, {"match": "exact"}, {"limit": 3}, {"seed": 1}]
    changes += [{"precision": "returned"}, {"link_texts": True}, {"field": "abstract"}]
    changes += [{"baseline": "likey"}, {"metrics": "R@1"}]

    found = [run(documents, "likey", **change) for change in changes]
    found += [run(documents, "likey:xi=50"), run(documents[1:], "likey")]

    assert found[0].signature == found[1].signature
    assert len({result.signature for result in found}) == len(found) - 1


def test_without_an_index_the_default_methods_are_those_that_can_run(run, caplog):
    found = run([document(0)], None)

    assert [result.method for result in found.results] == ["likey", "tfidf", "tfidf+p"]
    assert "workbench index build" in caplog.text
    with pytest.raises(MissingError, match="workbench index build"):
        run([document(0)], "qpp")


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        ([document(n) for n in range(4)], {}, "at least 5 documents"),
        ([replace(document(0), id=str(n)) for n in range(9)], {}, "nothing to train on"),
        ([replace(document(n), keyphrases=("x",)) for n in range(9)], {}, "nothing to learn"),
        ([replace(document(0), keyphrases=("?",))], {}, "No document"),
        ([document(0, stemmed=True)], {"match": "exact"}, "comes stemmed"),
        ([document(0)], {"split": "test"}, "Choose from: all"),
        ([document(0)], {"field": "abstract"}, "has a separate abstract"),
        ([document(0)], {"metrics": "F2@10"}, "Unknown metric"),
        ([document(0)], {"methods": "likey", "baseline": "nobody"}, "Unknown baseline"),
        ([document(0)], {"methods": "likey", "train_on": "set"}, "none of these methods learns"),
        ([document(0)], {"train_on": "nowhere"}, "Choose from: en:set"),
    ],
)
def test_bad_input(run, documents, options, message):
    with pytest.raises(WorkbenchError, match=message):
        run(documents, **options)


@dataclass(frozen=True)
class Shipped(Parrot):
    """As if its model had come with it, trained on the documents of "filler1" and "filler11"."""

    name = "shipped"
    model: str = "shipped"
    _version: str = "1"

    @property
    def version(self):
        return self._version

    def with_shipped_model(self, name):
        return self

    def has_seen(self, lang, title, text):
        return text.startswith(("filler1 ", "filler11 "))


def test_what_a_given_model_has_seen_is_left_out_for_all_before_the_limit(run):
    documents = [document(n) for n in range(12)]

    found = run(documents, {"shipped": Shipped(), "likey": "likey"}, limit=10)

    assert set(found.sections[0].ids) == {f"d{n}" for n in (0, 2, 3, 4, 5, 6, 7, 8, 9, 10)}
    assert found.notices[0].startswith("2 documents were in the training data of shipped")
    assert found.results[0].learned_from == "this set"
    assert found.results[1].signature != run(documents, "likey", limit=10).results[0].signature
    newer = {"shipped": Shipped(_version="2"), "likey": "likey"}
    assert found.signature != run(documents, newer, limit=10).signature
    with pytest.raises(WorkbenchError, match="its model was trained on them"):
        run([documents[1], documents[11]], [Shipped()])


def test_with_abstracts_the_rest_of_the_text_is_unseen(run):
    paper = GoldDocument("a", "en", "", "Oak, oak. Elm, elm.", ("oak", "elm"), abstract="Oak, oak.")

    whole, short = (run([paper, document(1)], "likey", k=2, field=f) for f in ("text", "abstract"))

    assert (whole.results[0].documents, whole.results[0].gold_present) == (2, 1)
    assert (short.results[0].metrics["R@2"], short.results[0].gold_present) == (0.5, 0.5)
    assert "1 document has no abstract and is left out." in short.notices


def test_link_texts_count_only_when_asked_for(run):
    page = GoldDocument("a", "en", "", "Auto, auto.", ("Car",), link_texts=(("auto",),))

    assert [precision(run([page], "likey", link_texts=on)) for on in (False, True)] == [0, 1]


def test_the_ceilings_are_the_gold_in_the_text_and_among_the_candidates(run):
    # Likey takes only what occurs twice: oak and ash.
    page = GoldDocument("a", "en", "", "Oak, oak, ash, ash, elm.", ("oak", "elm", "fir", "yew"))

    (result,) = run([page], "likey").results

    assert (result.gold_present, result.candidates, result.gold_in_candidates) == (0.5, 2, 0.25)


def test_absent_gold_and_inflected_gold_get_their_advice(run):
    if not find_spec("simplemma"):
        skip_or_fail("the lemma extra is not installed")

    def advice(gold):
        page = GoldDocument("a", "en", "", "Mice and geese eat oats.", gold)
        return " ".join(run([page], "likey").notices)

    assert advice(("mice", "oats")) == ""
    assert "ranker+tags" in advice(("zoology", "farming", "oats"))
    assert "lemma" not in advice(("zoology", "farming", "oats"))
    assert "--match lemma would find far more" in advice(("mouse", "oats"))


def test_a_baseline_joins_the_table_under_its_usual_label(run):
    found = run([document(n) for n in range(3)], "tfidf", baseline="Likey:xi=100")

    assert [(r.method, r.baseline) for r in found.results] == [("likey", None), ("tfidf", "likey")]


def test_tokenizers_are_rows_with_one_matching(run, cli, tmp_path):
    # Only by stems does "glacier" occur twice.
    page = GoldDocument("a", "en", "", "A glacier, two glaciers.", ("glacier",))
    options = {"tokenizer": "word,stem", "baseline": "word"}
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("The house is open. The sitting is closed.\n")

    with pytest.raises(MissingError, match="reference build FILE -l en --tokenizer stem"):
        run([page], "likey", **options)
    cli("reference", "build", corpus, "-l", "en", "--tokenizer", "stem")
    word, stem = run([page], "likey", **options).results

    assert (word.method, stem.method, stem.baseline) == ("likey@word", "likey@stem", "likey@word")
    assert (word.metrics["P@1"], stem.metrics["P@1"]) == (0, 1)
