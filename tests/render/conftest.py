import pytest

from tests.scoring import store, write_run
from workbench.goldset.model import GoldDocument

AWKWARD = [
    "</script><script>document.title='run'</script>",
    "=1+1",
    "[bold]",
    "50%_x",
    "a|b\x1b[2J",
]


@pytest.fixture
def awkward(home, tmp_path):
    """Two runs, on a set in which a document has awkward words for its id, text and phrases."""
    text = "😀 Glaciers carve fjords. " + " ".join(AWKWARD)
    gold = ("glacier", "fjord", "moraine", "[bold]")
    documents = [
        GoldDocument(AWKWARD[0], "en", "", text, gold),
        GoldDocument("Dunes", "en", "", "Wind moves sand.", ("sand",)),
    ]
    store(home, documents)
    lists = {AWKWARD[0]: ["Glacier", "carve", *AWKWARD], "Dunes": ["sand"]}
    return write_run(tmp_path / "mine.jsonl", lists), write_run(
        tmp_path / "other.jsonl", {AWKWARD[0]: ["fjords"]}
    )
