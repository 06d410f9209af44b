import json
from pathlib import Path

import pytest

from tests.scoring import without_times

ENGLISH_WIKI = Path(__file__).parents[2] / "gold/demo/en.xml"


def test_the_demo_gives_six_methods_whatever_the_workers(cli, home):
    one, two = (
        cli("evaluate", "--demo", "-l", "en,fi", "--format", "json", "-j", jobs) for jobs in (1, 2)
    )

    found = json.loads(one.out)
    results = found["results"]
    assert without_times(one.out) == without_times(two.out)
    assert [result["lang"] for result in results] == ["en"] * 6 + ["fi"] * 6
    both = results[0]["metrics"]["P@60"] + results[6]["metrics"]["P@60"]
    assert found["overall"][0]["metrics"]["P@60"] == pytest.approx(both / 2)
    assert "model-written" in one.err
    assert "index is small" in one.err
    assert not home.exists()


def test_the_table_fits_80_columns_and_loses_no_figure(cli):
    methods = "likey,likey:postprocess=false"
    arguments = ("evaluate", "--demo", "-l", "en,el", "-m", methods, "--k", "5,10,60,N", "-j", 1)

    table = cli(*arguments).out
    results = json.loads(cli(*arguments, "--format", "json").out)["results"]

    *lines, signature = table.splitlines()
    assert max(map(len, lines)) <= 80
    assert signature.startswith("Signature: lang:en,el|")
    assert "…" not in table
    for name in ("P@5", "F1@10", "R@60", "P@N"):
        worse, better = sorted(100 * result["metrics"][name] for result in results[:2])
        assert f"{better:.1f}{'*' * (better > worse)}" in table


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate", "workbench gold build"),
        ("evaluate --demo -l ge", "Unknown language"),
        ("evaluate --demo -m likely", "Unknown method"),
        ("evaluate --demo --format xml", "table, json"),
        ("evaluate --demo --gold mine", "Leave out --demo"),
        ("evaluate --demo -l en -m qpp --limit 3", "Raise --limit"),
        ("train -l en -m likey", "needs no training"),
    ],
)
def test_bad_input(cli, home, arguments, message):
    assert message in cli(*arguments.split(), status=2).err
    assert not home.exists()


def test_train_stores_a_model_and_replaces_it_only_by_force(cli, home):
    from workbench.build.resources import build_index
    from workbench.workspace import Workspace

    train = ("train", "-l", "en", "-m", "indoc", "--limit", 6, "-j", 1)
    cli("gold", "build", "-l", "en", "--name", "wiki", "--from", ENGLISH_WIKI, "--min-links", 2)
    assert "workbench index build" in cli(*train, status=2).err
    build_index(Workspace(home), "en", [ENGLISH_WIKI])

    assert "on 6 documents of 'wiki'" in cli(*train).out
    assert Workspace(home).stored("models") == [("en", "word", "indoc", "default")]
    assert "--force" in cli(*train, status=2).err
    cli(*train, "--force")
