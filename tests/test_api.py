import subprocess
import sys
from itertools import count, islice

import pytest

from tests.scoring import store_gold, write_run
from workbench import Workbench, WorkbenchError


def test_extract_many_is_lazy_and_goes_on_after_a_bad_text(caplog):
    texts = (None if n == 1 else f"word{n}" for n in count())
    found = Workbench().extract_many(texts, "en", "firstphrases", jobs=2)
    assert [[each.text for each in one] for one in islice(found, 3)] == [["word0"], [], ["word2"]]
    assert "Text 1 (from 0)" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"), [(b"ice", "str"), ("a" * 10**7 + "a", "limit")], ids=["bytes", "long"]
)
def test_extract_refuses_what_is_no_document(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Workbench().extract(text, "en")


def test_a_run_scores_the_same_alone_and_beside_a_method(home, tmp_path):
    store_gold(home, {"a": ["fern", "moss", "ivy"]})
    run = write_run(tmp_path / "mine.jsonl", {"a": ["fern", "moss"]})
    (alone,) = Workbench().score(run, k=10).results
    first, beside = Workbench().evaluate(methods="firstphrases", runs=run, k=10).results
    assert (alone.metrics["P@10"], first.metrics["P@10"]) == (0.2, 0.3)
    assert alone.signature == beside.signature


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not [name for name in ("scipy", "xapian", "numpy", "lightgbm") if name in imports]
