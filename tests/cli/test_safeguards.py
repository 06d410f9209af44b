"""What would else mislead a user, or upset their terminal."""

import json
from importlib.resources import files

import pytest

from tests.scoring import store_gold

DEMO = files("workbench.gold") / "demo"


@pytest.mark.parametrize("command", ["reference build", "index build", "gold build --from"])
def test_a_source_in_another_language(cli, command):
    def notes(lang):
        options = ("--min-links", 2) if "gold" in command else ()
        return cli(*command.split(), DEMO / "sv.xml", "-l", lang, "--name", "a", *options).err

    assert "looks like Swedish, not German" in notes("de")
    assert "looks like" not in notes("sv")


def test_every_report_on_gold_in_another_language_says_so(cli):
    cli("gold", "build", "--from", DEMO / "el.xml", "-l", "fi", "--name", "a", "--min-links", 2)
    assert "looks like Greek" in cli("evaluate", "-m", "likey", "-j", 1).out


def test_what_displaces_a_default_says_how_to_go_back(cli, tmp_path):
    text = tmp_path / "a.txt"
    text.write_text("Sea ice melts. Sea ice returns.")
    before = cli("extract", text, "-l", "en").out
    cli("gold", "build", "--from", DEMO / "en.xml", "-l", "en", "--name", "a", "--min-links", 2)
    assert "--model shipped" in cli("train", "-m", "ranker", "-j", 1).err
    assert (trained := cli("extract", text, "-l", "en").out) != before
    assert "--reference starter" in cli("reference", "build", text, "-l", "en").err
    assert cli("extract", text, "-l", "en").out == trained
    back = ("--model", "shipped", "--reference", "starter")
    assert cli("extract", text, "-l", "en", *back).out == before


def test_a_repeated_id(cli, tmp_path):
    (tmp_path / "a.csv").write_text("id,abstract\nReport,Ice.\nOther,Sand.\nReport,Wind.\n")
    assert "line 4 repeats the id 'Report'" in cli("extract", tmp_path / "a.csv", "-l", "en").err


def test_an_export_escapes_what_would_steer_a_terminal(cli, home):
    store_gold(home, {"a": ["ice\x9b2J\u202e"]})
    out = cli("gold", "export", "set", "-l", "en").out
    assert out.isascii() and json.loads(out)["text"] == "ice\x9b2J\u202e"
