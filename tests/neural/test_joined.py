import json
import random

import numpy as np
import pytest

from tests.scoring import store
from workbench import Workbench, WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import load_language
from workbench.methods.document import Document, Resources
from workbench.methods.neural.joined import SHIPPED_FILE, RankerNeural
from workbench.reference.counts import open_starter

TEXT = (
    "Sea ice\n\nSea ice forms when ocean water freezes. The extent of sea ice changes with the "
    "seasons, and ice floes drift with the wind."
)
ANIMALS = [
    "horse",
    "rabbit",
    "tiger",
    "goat",
    "sheep",
    "monkey",
    "wolf",
    "donkey",
    "camel",
    "zebra",
    "mouse",
    "eagle",
    "lion",
    "bear",
    "elephant",
    "giraffe",
    "pig",
    "deer",
    "cow",
    "snake",
]
THINGS = [
    "hammer",
    "window",
    "bottle",
    "carpet",
    "ladder",
    "pencil",
    "mirror",
    "bucket",
    "candle",
    "helmet",
    "pillow",
    "basket",
    "kettle",
    "drawer",
    "spoon",
    "chair",
    "table",
    "lamp",
    "clock",
    "shelf",
]


def animal_documents(animals, things, count, split):
    """Only its meaning tells the keyphrase from the other words."""
    for number in range(count):
        draw = random.Random(f"{split}{number}")
        animal = draw.choice(animals)
        words = draw.sample([animal, *draw.sample(things, 5)], 6)
        text = " ".join(f"We saw the {word}." for word in words)
        yield GoldDocument(f"{split}{number}", "en", "", text, (animal,), split=split)


def test_the_shipped_head_adds_a_part_to_the_rankers_score(encoder):
    found = Workbench().extract(TEXT, "en", "ranker+neural", top=30, explain=True)
    plain = {e.text: e.features for e in Workbench().extract(TEXT, "en", top=30, explain=True)}

    assert found[0].text.lower() == "sea ice" and SHIPPED_FILE.stat().st_size < 5_000_000
    assert found[0].features == plain[found[0].text] | {"neural": found[0].features["neural"]}
    for keyphrase in found:
        assert sum(keyphrase.features.values()) == pytest.approx(keyphrase.score, abs=1e-3)


def test_each_occurrence_is_given_the_encoders_tokens_that_spell_it(encoder):
    from workbench.methods.neural.head import HeadInputs

    language = load_language("en")
    resources = Resources(language, language.tokenizer, maybe_reference=open_starter(language))
    table = RankerNeural().describe(Document(f"{TEXT} Glaciologists 🙂 measure it.", resources))

    inputs, text = HeadInputs.of(table, table.states), table.phrases.tokens.text
    edges = np.append(0, table.states.ends)
    spelled = [text[edges[a] : edges[z + 1]] for a, z in zip(*inputs[2:4], strict=True)]
    names = [table.phrases.texts[owner] for owner in inputs.owners]
    assert [phrase.strip().lower() for phrase in spelled] == [name.lower() for name in names]


def test_phrases_past_what_the_head_reads_are_still_ranked(encoder):
    text = "It was so, and so it was. " * 100 + "Sea ice melts. Sea ice drifts. Sea ice is thin."
    assert Workbench().extract(text, "en", "ranker+neural")[0].text == "Sea ice"
    assert Workbench().extract("It was so.", "en", "ranker+neural") == []


def test_it_learns_a_meaning_that_the_ranker_cannot(encoder, home, cli, tmp_path):
    taught = animal_documents(ANIMALS[:14], THINGS[:14], 80, "train")
    store(home, [*taught, *animal_documents(ANIMALS[14:], THINGS[14:], 20, "test")])

    folder = cli("train", "-m", "ranker+neural", "--name", "mine").out.split("Stored in ")[1]
    report = Workbench().evaluate(methods="ranker+neural:model=mine,ranker", k=1, jobs=1)

    joined, plain = (result.metrics["P@1"] for result in report.results)
    assert joined >= 0.8 and plain <= 0.5

    (path,) = type(home)(folder.strip()).rglob("model.json")
    stored = json.loads(path.read_text())
    stored["head"]["encoder_sample"][0] += 1
    (tmp_path / "other.json").write_text(json.dumps(stored))
    with pytest.raises(WorkbenchError, match="another encoder"):
        Workbench().extract(TEXT, "en", f"ranker+neural:model={tmp_path / 'other.json'}")


def test_on_link_gold_it_keeps_the_shipped_head(encoder, home):
    links = {"settings": {"min_links": 5}}
    store(home, animal_documents(ANIMALS, THINGS, 20, "train"), provenance=links)

    (model,) = Workbench().train(methods="ranker+neural", jobs=1)

    (path,) = type(home)(model["folder"]).rglob("model.json")
    shipped = json.loads(SHIPPED_FILE.read_text())
    assert json.loads(path.read_text())["head"]["output"] == shipped["output"]
