import csv
import json

import pytest

from workbench import Workbench

TEXT = "Sea ice melts in spring. Polar bears hunt seals on the sea ice. Polar bears swim."
METHODS = ("firstphrases", "ranker", "likey:min_count=1")


@pytest.fixture
def extract(cli, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    command = ("extract", tmp_path / "a.txt", "-l", "en", "--top", 2, "-m", ",".join(METHODS))
    return lambda *options, status=0: cli(*command, *options, status=status)


@pytest.fixture
def alone():
    return {name: [e.text for e in Workbench().extract(TEXT, "en", name, 2)] for name in METHODS}


def test_a_table_has_a_column_for_each_method(extract, alone):
    _, header, *rows = extract().out.strip().splitlines()

    for method, phrases in alone.items():
        assert [row[header.index(method) :].split("  ")[0] for row in rows] == phrases


def test_records_name_their_method(extract, alone):
    records = map(json.loads, extract("--format", "jsonl").out.splitlines())
    rows = list(csv.DictReader(extract("--format", "csv").out.splitlines()))

    assert {
        r["method"]: [keyphrase["text"] for keyphrase in r["keyphrases"]] for r in records
    } == alone
    assert {m: [row["keyphrase"] for row in rows if row["method"] == m] for m in METHODS} == alone


def test_the_page_and_the_explanations_name_each_method(extract):
    page, explained = extract("--format", "html").out, extract("--explain").out

    assert all(
        f">{name}</mark></h4>" in page and f"a.txt: {name}\n" in explained for name in METHODS
    )


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_such_output_is_never_scored_as_one_run(extract, cli, tmp_path, form):
    (tmp_path / f"run.{form}").write_text(extract("--format", form).out)
    record = {"id": str(tmp_path / "a.txt"), "text": TEXT, "keyphrases": ["sea ice"]}
    Workbench().import_gold([record], "en", "set")

    assert "one tool in each file" in cli("score", tmp_path / f"run.{form}", status=2).err
