"""An index is built from whatever `extract` reads."""

import csv
import json
from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests import generated
from tests.goldset.test_from_files import dump
from workbench import Workbench
from workbench.errors import WorkbenchError
from workbench.index import build
from workbench.index.retrieval import find_itself
from workbench.index.search import open_index
from workbench.workspace import Workspace

TEXTS = [" ".join(text.split()) for text in generated.texts(4)]
# The columns of Hugging Face's Wikipedia.
ROWS = [
    {"id": str(n), "url": f"http://127.0.0.1/{n}", "title": f"Page {n}", "text": text}
    for n, text in enumerate(TEXTS)
]


def parquet(folder):
    pq.write_table(pa.Table.from_pylist(ROWS), folder / "train-00000.parquet", row_group_size=1)
    return folder / "train-00000.parquet"


def table(folder):
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(ROWS[0]))
        writer.writeheader()
        writer.writerows(ROWS)
    return folder / "a.csv"


def library(folder):
    """Each kind of document, a dump, and two files that are none."""
    (folder := folder / "library").mkdir()
    (folder / "0.txt").write_text(TEXTS[0], "utf-8")
    (folder / "0.key").write_text("a gold phrase\n" * 30, "utf-8")
    (folder / "1.md").write_text(f"[{TEXTS[1]}](http://127.0.0.1/)", "utf-8")
    (folder / "2.html").write_text(f"<html><script>x()</script><p>{TEXTS[2]}</p></html>", "utf-8")
    dump(folder / "3.xml", {"Page 3": TEXTS[3] + "<!-- unseen -->"})
    (folder / "4.png").write_bytes(b"\x89PNG\r\n")
    return folder


def indexed(home, source, **options):
    Workbench().build_index(source, "en", jobs=1, **options)
    return open_index(Workspace(home).index_slot("en"))


@pytest.mark.parametrize("make", [parquet, table, library, lambda folder: iter(ROWS)])
def test_each_text_is_indexed_and_is_kept_out_of_its_own_retrieval(tmp_path, home, make):
    index = indexed(home, make(tmp_path))
    assert [text.strip() for text in index.texts(range(index.articles))] == TEXTS
    for number, text in enumerate(TEXTS):
        assert find_itself(index, index.tokenizer.tokenize(text), "", None).tolist() == [number]


def test_a_row_is_known_by_its_title_and_not_by_its_id(tmp_path, home):
    index = indexed(home, parquet(tmp_path))
    rewritten = index.tokenizer.tokenize("Quite another text.")
    assert find_itself(index, rewritten, "Page 2", 1).tolist() == [2]


def test_columns_can_be_named(tmp_path, home):
    index = indexed(home, [{"notes": text} for text in TEXTS], text_columns="notes")
    assert index.texts(range(4)) == TEXTS


def test_a_bad_file_is_left_out_of_a_folder_but_refused_if_named(tmp_path, home, cli):
    folder = library(tmp_path)
    assert "an image" in cli("index", "build", folder / "4.png", "-l", "en", status=2).err
    done = cli("index", "build", folder, "-l", "en", "-j", 1)
    assert "4 articles" in done.out and "Left out:" in done.err


def test_documents_are_indexed_as_they_are_read(tmp_path, home, monkeypatch):
    monkeypatch.setattr(build, "SHARD_CHARACTERS", 1)  # a document a shard
    lines = [json.dumps(ROWS[n % 4] | {"id": n}) for n in range(30)]
    (tmp_path / "a.jsonl").write_text("\n".join([*lines, "broken"]), "utf-8")
    shards, write = count(), build._write_database
    monkeypatch.setattr(build, "_write_database", lambda *given: (next(shards), write(*given)))
    with pytest.raises(WorkbenchError, match="line 31"):
        indexed(home, tmp_path / "a.jsonl")
    assert next(shards) > 20
