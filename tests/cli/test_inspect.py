import pytest

from tests.scoring import Parrot, document, store, write_run
from workbench import Workbench
from workbench.evaluation.diagnostics import ordinal
from workbench.evaluation.matching import locate
from workbench.goldset.model import GoldDocument
from workbench.text.matching import Matcher


@pytest.fixture
def inspect(cli, home):
    text = "Basalt, " * 4 + "gneiss, " * 3 + "schist, " * 2 + "marl."
    store(home, [GoldDocument("Rocks", "en", "", text, ("basalt", "schist", "marl", "flint"))])

    def invoke(*options):
        lines = cli("inspect", "Rocks", "-l", "en", "--k", 2, *options).out.splitlines()
        return [" ".join(line.split()) for line in lines]

    return invoke


def test_hits_wrong_phrases_and_the_cause_of_each_miss(inspect):
    assert inspect()[-7:] == [
        "likey: 1 of 4 gold phrases in the top 2",
        "1 hit Basalt",
        "2 wrong gneiss",
        "Missed",
        "ranked 3rd schist",
        "not a candidate marl",
        "not in the text flint",
    ]


def test_a_run_is_read_to_its_end(inspect, tmp_path):
    run = write_run(tmp_path / "mine.jsonl", {"Rocks": [*map(str, range(142)), "marl"]})

    assert {"ranked 143rd marl", "not returned basalt"} <= set(inspect("--run", run))


def test_an_unknown_id_gets_a_suggestion(cli, inspect):
    assert "for example: Rocks" in cli("inspect", "rocks", "-l", "en", status=2).err


@pytest.mark.parametrize("split", ["", "train"])
def test_a_learner_has_not_seen_the_inspected_document(home, split):
    documents = [document(n, "shared" if n else None, split=split) for n in range(12)]
    store(home, [*documents, document(12, "shared", split="test")])

    def hits(name):
        found = Workbench().inspect(name, "set", "en", [Parrot()], k=1, jobs=1)
        return found.reviews["parrot"].hits

    assert (hits("d0"), hits("d1")) == (0, 1)


def test_ordinals():
    assert " ".join(map(ordinal, (1, 2, 11, 112, 121))) == "1st 2nd 11th 112th 121st"


def test_phrases_are_located_as_they_are_matched():
    assert locate(["web servic", "eb"], "😀 Web-Services", Matcher("porter")) == {
        "web servic": [(2, 14)],
        "eb": [],
    }
    assert locate(["大学"], "北京大学生", Matcher(None, spaced=False)) == {"大学": [(2, 4)]}
