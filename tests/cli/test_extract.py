import json
from importlib.resources import files
from itertools import count, islice

import pytest

from workbench import Workbench
from workbench.language import language_folders

DEMO = files("workbench.gold") / "demo" / "en.xml"


@pytest.fixture
def page(tmp_path):
    (tmp_path / "page.txt").write_text("Basalt cools. Basalt cracks.")
    return tmp_path / "page.txt"


@pytest.mark.parametrize("lang", language_folders())
def test_every_language_works_straight_after_the_install(cli, page, lang):
    assert "Basalt" in cli("extract", page, "-l", lang).out


def test_a_run_has_ids_scores_and_spans(cli, page):
    record = json.loads(cli("extract", page, "-l", "en", "-m", "likey", "--format", "jsonl").out)
    (phrase,) = record["keyphrases"]
    assert (record["id"], phrase["text"]) == (str(page), "Basalt")
    assert phrase["spans"] == [[0, 6], [14, 20]]
    assert phrase["score"] < 0


def test_a_bad_record_is_reported_and_the_others_are_done(cli, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text('{"id": 1, "text": "oak, oak"}\n{"id": 2,\n{"id": 3, "text": "elm, elm"}\n')
    outcome = cli("extract", path, "-l", "en", "--format", "jsonl", status=2)
    assert [json.loads(line)["id"] for line in outcome.out.splitlines()] == ["1", "3"]
    assert outcome.err.count("Error") == 1
    assert "line 2 is not valid JSON" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-m", "likely"], "Choose from: likey"),
        (["-m", "likey:x=1"], "Choose from: postprocess"),
        (["-m", "qpp"], "workbench index build FILE -l en"),
        (["missing.txt"], "missing.txt does not exist"),
    ],
)
def test_bad_input(cli, page, home, options, message):
    assert message in cli("extract", page, "-l", "en", *options, status=2).err
    assert not home.exists()


def test_a_trained_model_explains_itself_and_keeps_to_its_index(cli, page):
    extract = ("extract", page, "-l", "en", "-m", "indoc+qpp", "--explain", "--format", "jsonl")
    cli("index", "build", DEMO, "-l", "en")
    assert "workbench train -l en -m indoc+qpp" in cli(*extract, status=2).err
    cli("gold", "build", "-l", "en", "--name", "demo", "--from", DEMO, "--min-links", 2)
    cli("train", "-l", "en", "-m", "indoc+qpp")
    found = {
        keyphrase["text"]: keyphrase["features"]
        for keyphrase in json.loads(cli(*extract).out)["keyphrases"]
    }
    assert found["cracks"]["first_position"] == 3 / 4
    assert found["Basalt cracks"]["clarity"] is None
    assert len(found["Basalt"]) == 9
    before = cli(*extract).out
    cli("index", "build", DEMO.with_name("de.xml"), "-l", "en", "--force")
    assert cli(*extract).out == before


def test_extract_many_is_lazy_and_in_order():
    texts = (f"oak{n}, oak{n}" for n in count())
    found = islice(Workbench().extract_many(texts, "en", "likey", jobs=2), 900)
    assert [phrases[0].text for phrases in found] == [f"oak{n}" for n in range(900)]


def test_the_catalogues(cli):
    assert "Finnish" in cli("languages").out
    assert "xi=100" in cli("methods").out
