"""Terms or tags, the open model, and training that starts from it."""

import json
import lzma
from statistics import fmean

import numpy as np
import pytest

from scripts import ranker_model
from tests.methods.test_ranker import quoted_documents, table
from tests.scoring import store
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.methods.ranker.lexicon import DOCUMENTS, INSIDE, lexicon_keys, short_keys
from workbench.methods.ranker.model import SHIPPED_FOLDER, shipped_model
from workbench.methods.ranker.prior import Taste, in_style
from workbench.methods.ranker.table import Register

ABSTRACT = (
    "Adaptive mesh refinement for ocean circulation models\n\nWe present a finite element method "
    "for coastal ocean circulation. An error estimator drives adaptive mesh refinement near the "
    "continental shelf. Numerical experiments on tidal flow show that the refined mesh halves the "
    "computational cost, and that the solver scales on parallel computers."
)
QUESTION = (
    "Why is my bread so dense?\n\nI made sourdough bread last night and it didn't rise. I used "
    "whole wheat flour and I kneaded the dough for ten minutes. My starter looks fine to me. "
    "Should I add yeast, or is my oven too cold? What am I doing wrong?"
)


def phrases(text, method, **options):
    return [found.text for found in Workbench().extract(text, "en", method, **options)]


def mean_words(text, method, **options):
    return fmean(len(phrase.split()) for phrase in phrases(text, method, **options))


def records(real_data, name, split, count):
    with lzma.open(real_data / "benchmarks" / name / f"{split}.jsonl.xz", "rt") as file:
        return [json.loads(line) for line in list(file)[:count]]


def test_a_style_moves_the_share_only_as_far_as_it_needs():
    register = Register(np.array([5, 5, 6.75, 8]), *np.zeros((2, 4)))
    shares = np.array([0.8, 0.05, 0.3, 0.1])

    # Terms have 0.55 up to six letters a word, and 0.25 from 7.5.
    assert in_style("terms", shares, register) == pytest.approx([0.8, 0.55, 0.4, 0.25])
    assert in_style("tags", shares, register) == pytest.approx([0.1, 0.05, 0.1, 0.1])
    assert in_style("auto", shares, register) == pytest.approx(shares)


def test_between_two_styles_the_weights_are_interpolated():
    found = table("polar sea ice")
    taste = Taste(styles=(0.1, 0.3, 0.5), two_words=(-1, 0, 1), more_words=(-1, 0, 3))

    gains = taste.parts(found, np.array([0.4]))["length"]

    assert dict(zip(found.phrases.lengths, gains, strict=True)) == pytest.approx(
        {1: 0, 2: 0.5, 3: 1.5}
    )


@pytest.mark.parametrize("model", ["shipped", "open"])
def test_terms_are_longer_than_tags_and_the_text_chooses_between_them(model):
    def lengths(text):
        styles = ("tags", "auto", "terms")
        return [mean_words(text, f"ranker:style={style}", model=model) for style in styles]

    tags, auto, terms = lengths(ABSTRACT)
    assert tags + 0.3 < terms and terms - auto < auto - tags
    tags, auto, terms = lengths(QUESTION)
    assert tags < terms and auto - tags < terms - auto


def test_an_unknown_style_is_refused():
    with pytest.raises(WorkbenchError, match="tags"):
        phrases(ABSTRACT, "ranker:style=tag")


@pytest.mark.parametrize("pretrained", ["true", "false"])
def test_a_trained_model_keeps_its_style_until_another_is_given(home, pretrained):
    store(home, list(quoted_documents(25)))  # whose gold is single words
    Workbench().train(methods=f"ranker:style=terms:pretrained={pretrained}", jobs=1)

    assert phrases(ABSTRACT, "ranker") == phrases(ABSTRACT, "ranker:style=terms")
    assert mean_words(ABSTRACT, "ranker") > mean_words(ABSTRACT, "ranker:style=auto")
    assert phrases(ABSTRACT, "ranker:style=auto") == phrases(ABSTRACT, "ranker:style=tags")


def test_the_open_model_learns_from_no_benchmark_and_notice_credits_its_sets():
    allowed = {  # by their licences, with a word of each one's credit
        **dict.fromkeys(("papyrus-en", "papyrus-fr"), "Papyrus"),
        **dict.fromkeys(("stackexchange-en", "cooking-en"), "Stack Exchange"),
        **{"termith-eval": "TermITH", "csl-zh": "CSL", "linuxbog-da": "SSLUG"},
        "wiki-plain": "Wikipedia",
    }
    notice = (SHIPPED_FOLDER.parents[3] / "NOTICE").read_text()
    credits = notice.partition("The open model")[2].partition("The default model")[0]

    assert {source.name for source in ranker_model.kept_sources(["closed"])} == allowed.keys()
    assert all(word in credits for word in allowed.values())


@pytest.mark.parametrize(
    ("name", "split", "known_to"),
    [
        ("inspec", "train", {"shipped"}),
        ("semeval2010", "train", {"shipped"}),
        ("krapivin-abstracts", "train", {"shipped"}),
        ("kp20k-en", "train", {"shipped"}),
        ("papyrus-en", "train", {"shipped", "open"}),
        ("papyrus-en", "test", set()),
    ],
)
def test_each_shipped_model_knows_near_copies_of_its_own_documents(
    real_data, name, split, known_to
):
    texts = [f"{record['text']} The end." for record in records(real_data, name, split, 20)]
    for model in ("shipped", "open"):
        known = sum(shipped_model(model).has_seen("en", "", text) for text in texts)
        assert known >= 19 if model in known_to else known <= 1


def test_open_names_the_open_model_and_no_new_one(cli, home, tmp_path):
    store(home, list(quoted_documents(5)))
    (tmp_path / "a.txt").write_text(ABSTRACT)
    extract = ("extract", tmp_path / "a.txt", "-l", "en", "--format", "csv")

    assert cli(*extract, "--model", "open").out != cli(*extract).out
    assert phrases(ABSTRACT, None, model="open") == phrases(ABSTRACT, "ranker:model=open")
    assert "comes with" in cli("train", "-m", "ranker", "--name", "open", status=2).err
    assert "No open model" in cli(*extract, "-m", "kea:model=open", status=2).err


def test_a_users_model_that_is_already_named_open_stays_theirs(home):
    store(home, list(quoted_documents(40)))
    (trained,) = Workbench().train(methods="ranker", name="mine", jobs=1)
    expected = phrases(ABSTRACT, "ranker:model=mine")
    (folder := home / trained["folder"]).rename(folder.with_name("open"))

    assert phrases(ABSTRACT, "ranker:model=open") == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("es", "resultado racismo"),
        ("de", "Ergebnis Diabetes"),
        ("fi", "tulos rasismi"),
        ("el", "αποτέλεσμα ρατσισμός"),
    ],
)
def test_the_lexicon_tells_a_topic_from_a_common_noun_in_a_language_without_gold(lang, text):
    lexicon = shipped_model("open").lexicon
    keys = short_keys(lexicon_keys(table(text, lang).phrases.tokens, lang)[0])
    places = lexicon.keys.searchsorted(keys)
    common, topic = lexicon.values[places]

    assert np.array_equal(lexicon.keys[places], keys)
    assert common[INSIDE] < 0 < topic[INSIDE] and common[DOCUMENTS] > topic[DOCUMENTS]


def test_a_model_of_few_documents_keeps_what_the_open_one_knows(home):
    store(home, list(quoted_documents(20)))
    bench, new = Workbench(), list(quoted_documents(40))[20:]
    for name, method in ("started", "ranker"), ("blank", "ranker:pretrained=false"):
        bench.train(methods=method, name=name, jobs=1)

    def hits(model):
        firsts = (phrases(document.text, "ranker", model=model)[0] for document in new)
        return sum(first in one.keyphrases for first, one in zip(firsts, new, strict=True))

    def shared_with_open(model):
        own, general = (phrases(QUESTION, "ranker", model=name) for name in (model, "open"))
        return len(set(own) & set(general))

    assert hits("started") >= 18 > hits("open")
    assert shared_with_open("started") > shared_with_open("blank")


def test_training_never_starts_from_a_model_that_knows_the_scored_set(home, real_data):
    for name, split in ("cooking-en", "test"), ("papyrus-en", "test"), ("inspec", "train"):
        found = records(real_data, name, split, 30)
        gold = [GoldDocument(r["id"], "en", "", r["text"], (*r["keyphrases"],)) for r in found]
        store(home, gold, name)

    def starts_from_nothing(name, **options):
        methods = "ranker,ranker:pretrained=false"
        report = Workbench().evaluate(name, methods=methods, train_limit=10, jobs=1, **options)
        return report.results[0].metrics == report.results[1].metrics

    assert starts_from_nothing("cooking-en")
    assert starts_from_nothing("cooking-en", train_on="inspec")
    assert starts_from_nothing("papyrus-en", train_on="inspec")  # it knows the other split
    assert not starts_from_nothing("inspec")

    Workbench().train("inspec", methods="ranker", name="few", jobs=1)
    with pytest.raises(WorkbenchError, match="trained on them"):
        Workbench().evaluate("cooking-en", methods="ranker:model=few")
    report = Workbench().evaluate("papyrus-en", methods="ranker:model=few", jobs=1)
    assert report.results[0].learned_from == "this set"
