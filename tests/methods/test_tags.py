"""What `ranker+tags` learns from tagged documents, and what it must not."""

import json
import math
import random
import shutil
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest

from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import load_language
from workbench.methods.document import Need
from workbench.methods.ranker.lexicon import ROLES, Lexicon
from workbench.methods.registry import parse_method
from workbench.methods.supervised import TrainingPart
from workbench.methods.tags.known import SimilarDocuments, learn_tags, word_counts
from workbench.methods.tags.table import Neighbours, paired
from workbench.workspace import Workspace

ENGLISH = load_language("en")
# No text holds its subject. The second tag is given whenever the text has one of its forms.
SUBJECTS = {
    "Earth Sciences": (
        "moraine crevasse fjord basalt magma sediment tundra delta canyon",
        "Glaciers",
    ),
    "Home Economics": ("flour yeast dough oven butter pastry kettle ladle vinegar", "Bread-Rolls"),
    "Performing Arts": ("violin cello sonata tempo chord melody opera choir rhythm", "Orchestras"),
}
FORMS = {
    "Glaciers": ["glacier", "glaciers"],
    "Bread-Rolls": ["bread roll", "bread rolls"],
    "Orchestras": ["orchestra"],
}
FILLER = "window garden river market engine letter castle bridge tunnel harbour".split()  # noqa: SIM905
NEW_TEXT = "The moraine of the fjord. A crevasse in the glacier. The sediment by the quarry."


def records(count, seed=0):
    draw = random.Random(seed)
    for number in range(count):
        subject, (words, tag) = draw.choice(list(SUBJECTS.items()))
        nouns = [*draw.sample(words.split(), 5), *draw.sample(FILLER, 4), f"xq{number}z"]
        has_tag = draw.random() < 0.6
        nouns += [draw.choice(FORMS[tag])] * has_tag
        draw.shuffle(nouns)
        text = " ".join(f"{draw.choice(['The', 'A', 'That', 'Each'])} {noun}." for noun in nouns)
        yield {"id": f"d{number}", "text": text, "keyphrases": [subject, *[tag] * has_tag]}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    bench = Workbench(tmp_path_factory.mktemp("tags"))
    bench.import_gold(list(records(150)), "en", "tagged")
    (model,) = bench.train("tagged", "en", "ranker+tags", jobs=1)
    return bench, Path(model["folder"])


def test_it_gives_absent_and_inflected_tags_in_the_users_spelling(trained):
    found = trained[0].extract(NEW_TEXT, "en", "ranker+tags", top=30)
    by_text = {phrase.text: phrase for phrase in found}
    assert {phrase.text for phrase in found[:2]} == {"Earth Sciences", "Glaciers"}
    assert by_text["Earth Sciences"].spans == ()
    assert [NEW_TEXT[start:end] for start, end in by_text["Glaciers"].spans] == ["glacier"]
    assert (by_text["Glaciers"].tag, by_text["quarry"].tag) == ("Glaciers", None)
    assert "glacier" not in by_text
    assert [phrase.score for phrase in found] == sorted((p.score for p in found), reverse=True)


def test_closed_gives_only_the_tags_of_training(trained):
    found = trained[0].extract(NEW_TEXT, "en", "ranker+tags:closed=true", top=30)
    assert (
        {"Earth Sciences", "Glaciers"} <= {phrase.text for phrase in found} <= {*SUBJECTS, *FORMS}
    )


def test_an_explanation_names_the_evidence_and_adds_up(trained):
    found = trained[0].extract(NEW_TEXT, "en", "ranker+tags", top=30, explain=True)
    for phrase in found:
        assert sum(phrase.features.values()) == pytest.approx(phrase.score, abs=1e-3)
    why = next(phrase.features for phrase in found if phrase.text == "Earth Sciences")
    assert set(why) == {"known_tag", "tag_in_text", "similar_documents", "base"}
    assert why["similar_documents"] > 0


def test_a_text_gets_the_same_in_any_batch_and_worker(trained):
    texts = [record["text"] for record in records(40, seed=1)]
    texts[3:3] = ["", "of the and", "Zebra.", "1984"]
    one_by_one = [trained[0].extract(text, "en", "ranker+tags") for text in texts]
    assert list(trained[0].extract_many(texts, "en", "ranker+tags", jobs=1)) == one_by_one
    many = trained[0].extract_many(texts * 12, "en", "ranker+tags", jobs=2)
    assert list(many) == one_by_one * 12


def test_the_model_holds_no_word_of_a_text(trained):
    (file,) = trained[1].glob("*/model.json")
    stored = json.loads(file.read_text())
    assert {term[0] for term in stored["tags"]["en"]["terms"]} == {*SUBJECTS, *FORMS}
    assert not [word for word in ("moraine", "crevasse", "harbour") if word in file.read_text()]


def test_a_copied_model_works_alone_with_its_vocabulary(tmp_path, cli):
    terms = tmp_path / "terms.tsv"
    terms.write_text("<urn:1>\tEarth Sciences\n<urn:2>\tGlaciers\n<urn:3>\tQuarries\n")
    bench = Workbench(tmp_path / "first")
    bench.import_gold(list(records(100)), "en", "tagged")
    (model,) = bench.train("tagged", "en", f"ranker+tags:vocabulary={terms}:closed=true", jobs=1)
    shutil.copytree(model["folder"], tmp_path / "model")
    shutil.rmtree(bench.home)
    terms.unlink()
    (text := tmp_path / "new.txt").write_text(NEW_TEXT)
    extract = ("extract", text, "-l", "en", "--model", tmp_path / "model", "--format")
    found = json.loads(cli(*extract, "jsonl").out)["keyphrases"]
    expected = {"Earth Sciences": "urn:1", "Glaciers": "urn:2", "Quarries": "urn:3"}
    assert {phrase["text"]: phrase["term_id"] for phrase in found} == expected
    assert cli(*extract, "csv").out.splitlines()[0].endswith(",tag,term_id,model")
    assert "moraine" in cli(*extract, "csv", "-m", "ranker+tags:closed=false", "--top", 30).out


def test_a_later_vocabulary_takes_over_what_its_synonyms_have_learned(trained, tmp_path):
    terms = tmp_path / "terms.csv"
    terms.write_text("id,term,synonyms\nG1,Geology,earth science\nQ1,Quarries,\nZ1,Zebras,\n")
    found = trained[0].extract(NEW_TEXT, "en", f"ranker+tags:vocabulary={terms}:closed=true")
    assert [(phrase.text, phrase.term_id) for phrase in found] == [
        ("Geology", "G1"),
        ("Quarries", "Q1"),
    ]


def test_gold_may_name_terms_by_their_ids_and_a_term_may_be_renamed(tmp_path):
    bench, terms = Workbench(), tmp_path / "terms.tsv"
    ids = {name: f"urn:{number}" for number, name in enumerate([*SUBJECTS, *FORMS])}
    by_ids = [one | {"keyphrases": [f"<{ids[one['keyphrases'][0]]}>"]} for one in records(100)]
    bench.import_gold(by_ids, "en", "ids")
    method = f"ranker+tags:vocabulary={terms}:closed=true"
    terms.write_text("Zebras\n")
    with pytest.raises(WorkbenchError, match="No gold tag is a term"):
        bench.train("ids", "en", method, jobs=1)
    terms.write_text("".join(f"<{uri}>\t{name}\n" for name, uri in ids.items()))
    bench.train("ids", "en", method, jobs=1)
    assert bench.extract(NEW_TEXT, "en", method)[0].text == "Earth Sciences"
    terms.write_text(terms.read_text().replace("Earth Sciences", "Geology"))
    assert bench.extract(NEW_TEXT, "en", method)[0].text == "Geology"


def test_it_learns_from_gold_that_no_text_holds():
    bench = Workbench()
    subjects = [record | {"keyphrases": record["keyphrases"][:1]} for record in records(150)]
    bench.import_gold(subjects, "en", "subjects")
    (result,) = bench.evaluate(
        "subjects", methods="ranker+tags", k=1, match="exact", jobs=1
    ).results
    assert result.metrics["F1@1"] > 0.95
    assert result.gold_in_candidates == 1


def test_a_tag_that_no_text_holds_teaches_the_lexicon_no_word():
    bench = Workbench()
    subjects = [record | {"keyphrases": record["keyphrases"][:1]} for record in records(150)]
    bench.import_gold(subjects, "en", "subjects")
    (model,) = bench.train("subjects", "en", "ranker+tags:lexicon=always", jobs=1)
    (file,) = Path(model["folder"]).glob("*/model.json")
    lexicon = Lexicon.from_json(json.loads(file.read_text())["lexicon"])
    # No word is ever gold, so each has its roles as often as expected: log(1) is 0.
    assert len(lexicon.keys) and not lexicon.values[:, : len(ROLES)].any()


def test_tags_that_belong_to_one_text_and_its_copies_cannot_be_guessed():
    """Each text is there three times, with a tag of its own. Only a leak could give that tag."""
    bench, draw = Workbench(), random.Random(0)
    documents = []
    for number, record in enumerate(records(40)):
        own = " ".join(f"The k{draw.randrange(10**6)}z." for _ in range(12))
        for copy in "abc":
            text = f"{record['text']} {own} Copy {copy}."
            gold = [f"code{number}x", record["text"].split()[1].rstrip(".")]
            documents.append({"id": f"{number}{copy}", "text": text, "keyphrases": gold})
    bench.import_gold(documents, "en", "copies")
    report = bench.evaluate("copies", methods="ranker+tags", k=5, jobs=1, match="exact")
    assert report.results[0].metrics["R@5"] <= 0.5

    gold = bench.gold("copies", "en").documents
    resources = Workspace(bench.home).resources(ENGLISH, Need.REFERENCE)
    method = parse_method("ranker+tags").after_reading([TrainingPart(resources, gold, False)], 0)
    for document in gold:
        known = method._held_out[id(document)].known
        names = {
            term.name
            for term, is_known in zip(known.terms, known.is_known, strict=True)
            if is_known
        }
        assert document.keyphrases[0] not in names
        assert len(names) > 25
        assert all(known.hidden[n] for n, d in enumerate(gold) if d.id[:-1] == document.id[:-1])


def test_it_learns_no_titles_from_link_gold():
    bench = Workbench()
    bench.build_gold(
        "en", "wiki", [files("workbench.gold") / "demo" / "en.xml"], min_links=2, jobs=1
    )
    text = bench.gold("wiki", "en").documents[0].text
    for name, options, has_tags in ("plain", "", False), ("always", ":lexicon=always", True):
        bench.train("wiki", "en", f"ranker+tags{options}", name=name, jobs=1)
        assert any(phrase.tag for phrase in bench.extract(text, "en", model=name)) == has_tags
    with pytest.raises(WorkbenchError, match="no tags in English"):
        bench.extract(text, "en", "ranker+tags:closed=true", model="plain")


def test_a_damaged_index_of_documents_is_refused(trained, tmp_path):
    stored = json.loads(next(trained[1].glob("*/model.json")).read_text())
    stored["tags"]["en"]["similar"]["postings"]["shape"][1] = 2
    (path := tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(WorkbenchError, match="is not a model of ranker"):
        Workbench().extract(NEW_TEXT, "en", "ranker+tags", model=str(path))


def test_cosines_equal_those_of_plain_vectors():
    texts = ["ice rock ice", "ice sand", "rock sand sand lava"]
    similar = SimilarDocuments.of([word_counts(ENGLISH.tokenizer.tokenize_all(texts))])
    (found,) = similar.cosines(word_counts(ENGLISH.tokenizer.tokenize("Ice and rocks and lava")))
    # Lava is in one document only, and is left out. The other words have the same idf. All are
    # among the opening words, which count three times.
    once, twice = 1 + math.log(3), 1 + math.log(6)
    length = math.hypot(once, twice) * math.sqrt(2)
    assert found == pytest.approx([(twice + once) / length, 0.5, once / length], abs=0.005)


def test_a_word_of_a_third_of_the_documents_still_tells_them_apart():
    texts = ["printer jams", "password expired", "invoice missing"] * 400
    similar = SimilarDocuments.of([word_counts(ENGLISH.tokenizer.tokenize_all(texts))])
    (found,) = similar.cosines(word_counts(ENGLISH.tokenizer.tokenize("The printer")))
    assert found[:3] == pytest.approx([math.sqrt(0.5), 0, 0], abs=0.005)


def test_a_regional_variant_gets_the_tags_of_its_language(trained, home):
    shutil.copytree(ENGLISH.folder, home / "langs" / "en-gb")
    found = Workbench().extract(NEW_TEXT, "en-gb", model=str(trained[1]), top=2)
    assert {phrase.text for phrase in found} == {"Earth Sciences", "Glaciers"}


def test_a_tags_counts_leave_out_the_fold():
    first = GoldDocument("1", "en", "", "ice rock", ("Ice", "cold"))
    documents = [
        first,
        replace(first, text="ice sand", keyphrases=("ice",)),
        replace(first, text="ice rock sand", keyphrases=("Ice",)),
        replace(first, text="ice sand", keyphrases=("cold",)),
    ]
    learned, without = learn_tags(documents, np.array([0, 1, 1, 1]), [], ENGLISH.tokenizer, ENGLISH)
    assert [term.name for term in learned.terms] == ["Ice", "cold"]
    assert learned.in_texts.tolist() == [[4, 0], [3, 0]]
    neighbours = Neighbours(word_counts(ENGLISH.tokenizer.tokenize(first.text)), without[0])
    pairs = paired(np.array([0, 0]), np.array([0, 1]))
    features = dict(neighbours.features(pairs, np.array([1, 0]), np.array([0, 0])))
    assert features["known_tag.uses"].tolist() == [2, 1]
    # Three other texts hold "ice", and two of them have the tag.
    assert features["tag_in_text.precision"][0] == pytest.approx(2.1 / 4)
    assert features["similar_documents.count"].tolist() == [2, 1]
    assert features["similar_documents.votes"].sum() == pytest.approx(1)


def test_absent_gold_is_no_flaw_to_a_method_that_suggests_tags(cli):
    catalogue = files("workbench.gold") / "demo" / "catalogue.csv"
    assert "gold import FILE" in cli("evaluate", "--gold", "books", status=2).err
    assert "-m ranker+tags" in cli("gold", "import", catalogue, "-l", "en", "--name", "books").out

    assert "Most gold is absent" in cli("evaluate", "-m", "likey").out
    assert "Most gold is absent" not in cli("evaluate", "-m", "ranker+tags", "--limit", 10).out
    assert "are gold" in cli("train", "-m", "ranker").out
    assert "are gold" not in cli("train", "-m", "ranker+tags").out
