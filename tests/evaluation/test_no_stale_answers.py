"""A user's method runs anew unless it declares a version, and its signature covers its answers."""

import json
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.scoring import document, store
from workbench import Workbench, plugin
from workbench.goldset.model import GoldDocument

MANUAL = (Path(__file__).parents[2] / "docs" / "extending.md").read_text("utf-8")
PLAIN = """
    from pathlib import Path
    HERE = Path(__file__).parent
    def rank(text):
        stop = set((HERE / "stopwords.txt").read_text().split())
        return [word for word in text.split() if word not in stop]
"""
VERSIONED = """
    from workbench import plugin

    @plugin(version="{}")
    def rank(text, shift=0):
        with open("calls.txt", "a") as file:
            print(text, file=file)
        return text.split()[int(open("start.txt").read()) + shift :]
"""


@pytest.fixture
def evaluate(home, tmp_path, monkeypatch):
    """F1@1 and the signatures, on texts whose second word is the gold."""
    monkeypatch.chdir(tmp_path)
    words = [f"plant{n}" for n in range(12)]
    for lang in ("en", "fi"):
        store(home, [GoldDocument(w, lang, "", f"the {w} of", (w,)) for w in words], lang=lang)

    def invoke(methods, langs="en", **options):
        report = Workbench().evaluate("set", langs, methods, metrics="F1@1", **options)
        row = report.results[-1]
        return row.metrics["F1@1"], (report.signature, row.signature)

    return invoke


def edited(evaluate, method, file, before, after):
    Path(file).parent.mkdir(exist_ok=True, parents=True)
    found = []
    for content in (before, after, after):
        Path(file).write_text(content)
        found.append(evaluate(method))
    (old, old_signatures), (new, new_signatures), again = found
    assert again == (new, new_signatures) and set(old_signatures).isdisjoint(new_signatures)
    return old, new


def test_an_edited_data_file_counts(evaluate, module):
    module(PLAIN, "plain")

    assert edited(evaluate, "plain:rank", "stopwords.txt", "of", "the") == (0, 1)


def test_the_file_of_the_manuals_class_counts(evaluate, module):
    (source,) = re.findall(r"```python\n([^`]*class Vocabulary[^`]*)```", MANUAL)
    module(source)

    assert edited(evaluate, "mine:Vocabulary", "stopwords.txt", "of", "the") == (0, 1)


def test_a_file_deep_in_a_folder_that_an_option_names_counts(evaluate, module):
    module("def rank(text, data): return text.split()[int(open(data + '/a/b.txt').read()) :]")

    assert edited(evaluate, "mine:rank:data=model", "model/a/b.txt", "0", "1") == (0, 1)


def test_a_module_that_is_reached_by_a_computed_name_counts(evaluate, module):
    found = []
    for start in (0, 1):
        module(f"START = {start}", "weights")
        module(
            "import weights\ndef by_place(text): return text.split()[weights.START :]", "scorers"
        )
        module(
            "import scorers\ndef rank(text, by='place'): return getattr(scorers, 'by_' + by)(text)"
        )
        found.append(evaluate("mine:rank")[0])

    assert found == [0, 1]


def test_the_same_method_in_another_folder_has_the_same_signature(evaluate, module, cli):
    module(PLAIN, "plain")
    Path("stopwords.txt").write_text("the")
    for folder in ("here", "there"):
        Path(folder).mkdir()
        for name in ("plain.py", "stopwords.txt"):
            shutil.copy(name, folder)
    Path("plain.py").unlink()

    def signature(method, folder="."):
        words = ["-m", "workbench", "evaluate", "-l", "en", "-m", method, "--format", "json"]
        report = json.loads(subprocess.check_output([sys.executable, *words], cwd=folder))
        return report["signature"], report["results"][0]["signature"]

    here = signature("plain:rank", "here")
    assert signature("plain:rank", "there") == here
    assert signature("there/plain.py:rank")[1] == here[1]


def test_what_the_program_has_set_in_a_module_counts_with_any_jobs(module, home):
    texts = (f"the word{n} {'and so on ' * 200}" for n in range(40))
    store(home, [GoldDocument(str(n), "en", "", t, (f"word{n}",)) for n, t in enumerate(texts)])
    module("START = 0\ndef rank(text): return text.split()[START:]")
    sys.path.append(str(Path.cwd()))
    import mine

    mine.START = 1

    assert Workbench().evaluate(methods=mine.rank, k=1, jobs=2).results[0].metrics["P@1"] == 1


def test_without_a_version_nothing_is_stored(evaluate, home):
    evaluate(str.split)

    assert not (home / "runs").exists()


def test_answers_are_stored_under_the_version_and_the_options(evaluate, module, calls):
    Path("start.txt").write_text("0")
    counts = []
    for version, options in [(1, ""), (1, ""), (1, ":shift=1"), (2, ""), (1, ":shift=1")]:
        module(VERSIONED.format(version))
        counts.append((evaluate(f"mine:rank{options}")[0], len(calls())))

    assert counts == [(0, 12), (0, 3), (1, 12), (0, 12), (1, 3)]


def test_a_version_that_was_not_changed_is_found_out_in_every_language(evaluate, module, caplog):
    module(VERSIONED.format(1))
    both = partial(evaluate, langs="en,fi")

    assert edited(both, "mine:rank", "start.txt", "0", "1") == (0, 1)
    assert caplog.text.count("gives other answers than those stored") == 1


def test_objects_of_a_class_with_a_version_never_share_answers(evaluate):
    @plugin(version="1")
    class Except:
        def __init__(self, word):
            self.word = word

        def __call__(self, text):
            return [word for word in text.split()[1:] if word != self.word]

    found = [evaluate({"row": Except(f"plant{n}")})[1] for n in range(12)]

    assert len(set(found)) == 12


def test_fresh_gives_the_new_figure_where_nothing_can_be_removed(evaluate, module, read_only):
    module(VERSIONED.format(1))
    Path("start.txt").write_text("0")
    evaluate("mine:rank")
    Path("start.txt").write_text("1")

    with read_only():
        assert evaluate("mine:rank", fresh=True)[0] == 1


def test_judging_follows_an_edit_and_is_silent_without_one(module, caplog):
    module(PLAIN, "plain")
    texts = [{"id": str(n), "text": document(n).text} for n in range(3)]
    Path("stopwords.txt").write_text("")
    judging = Workbench().judge(texts, "en", "plain:rank", top=1)
    first = judging.sheet()
    judging.answer(first.id, bad=first.phrases)

    assert Workbench().judge().sheet().id != first.id and "has changed" not in caplog.text
    Path("stopwords.txt").write_text(" ".join(first.phrases))
    again = Workbench().judge().sheet()

    assert (again.id, again.phrases) == (first.id, (f"word{first.id}",))
    assert "plain:rank has changed" in caplog.text
