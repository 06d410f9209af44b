"""Users' methods: by module and name, with options, in batches, and in their own way of running."""

import json
import os
import sys
import threading
import time

import pytest

from tests.scoring import document, store
from workbench import Workbench, WorkbenchError, plugin
from workbench.goldset.model import GoldDocument
from workbench.methods import document as documents
from workbench.methods.document import SharedWork
from workbench.methods.registry import parse_method

ECHO = """
    from pathlib import Path
    from typing import Literal

    def echo(text, lang, model="", size: int = 1, weight=1, on=False, where: Path | None = None,
             kind: Literal["a", "b"] = "a"):
        return [repr((lang, model, size, weight, on, where and where.name, kind))]

    def needy(text, model):
        return [model]
"""


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ("fi", "", 1, 1, False, None, "a")),
        (":model=llama3:8b:size=3", ("fi", "llama3:8b", 3, 1, False, None, "a")),
        (":model=http://h:80/v1?a=b:on=TRUE", ("fi", "http://h:80/v1?a=b", 1, 1, True, None, "a")),
        (r":model=C:\m\a.bin:weight=.5", ("fi", r"C:\m\a.bin", 1, 0.5, False, None, "a")),
        (":model=007:where=org/name:kind=B", ("fi", "007", 1, 1, False, "name", "b")),
    ],
)
@pytest.mark.parametrize("name", ["mine:echo", "mine.py:echo"])
def test_options_arrive_with_their_types(module, name, options, expected):
    module(ECHO)

    (found,) = Workbench().extract("Talo.", "fi", name + options)

    assert found.text == repr(expected)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("mine:echo:size=big", "'mine:echo:size' must be a whole number, not 'big'"),
        ("mine:echo:kind=c", "must be one of a, b"),
        ("mine:echo:sise=2", "Unknown option of mine:echo 'sise'. Choose from: model, size"),
        ("mine:needy", "needs the option model"),
        ("mine:absent", "has no attribute 'absent'"),
        ("mine:Path", "neither a function nor a class with a __call__"),
        ("nowhere:echo", "No module named 'nowhere'"),
        ("likey:xi", "needs a value"),
        ("likey:xi=-1", "a whole number from 0"),
        ("echo", "MODULE:FUNCTION"),
    ],
)
def test_bad_methods(module, method, message):
    module(ECHO)

    with pytest.raises(WorkbenchError, match=message):
        Workbench().extract("Talo.", "fi", method)


def test_a_module_that_another_hides_is_named(module, tmp_path):
    (tmp_path / "json.py").write_text("def loads(text): return [text]")

    with pytest.raises(WorkbenchError, match=r"rename json\.py"):
        parse_method("json:loads")


def test_a_built_in_option_may_hold_colons_and_slashes():
    assert parse_method("kea:model=/a/b:c/d:short=5").changed_options == {
        "model": "/a/b:c/d",
        "short": 5,
    }


HEAVY = """
    import os
    from workbench import plugin

    def log(*words):
        with open("calls.txt", "a") as file:
            print(*words, os.getpid(), file=file)

    @plugin(batch_size=8, parallel="{}")
    class Heavy:
        def __init__(self, place: int = 0):
            log("load", place)
            self.place = place

        def __call__(self, texts, lang):
            log("batch", len(texts))
            if any("bad" in text for text in texts):
                raise ValueError("a bad text")
            return [[text.split()[self.place]] for text in texts]

    def light(text):
        log("light", 1)
        return []
"""


def store_long_texts(home, lang="en"):
    """Enough text for several tasks."""
    texts = (f"filler{n} word{n} {'and so on ' * 200}" for n in range(40))
    gold = [GoldDocument(f"d{n}", lang, "", text, (f"word{n}",)) for n, text in enumerate(texts)]
    store(home, gold, lang=lang)


@pytest.mark.parametrize("parallel", ["processes", "serial"])
def test_a_class_loads_once_in_a_process_and_makes_no_other_serial(module, calls, home, parallel):
    module(HEAVY.format(parallel))
    for lang in ("en", "fi"):
        store_long_texts(home, lang)

    report = Workbench().evaluate(methods="mine:Heavy:place=1,mine:light", k=1, jobs=2)

    events = [line.split() for line in calls()]
    processes = {kind: [int(e[2]) for e in events if e[0] == kind] for kind in ("load", "light")}
    assert [result.metrics["P@1"] for result in report.results] == [1, 0, 1, 0]
    assert [size for kind, size, _ in events if kind == "batch"] == ["8"] * 10
    assert len(processes["load"]) == len(set(processes["load"]))
    assert (processes["load"] == [os.getpid()]) == (parallel == "serial")
    assert os.getpid() not in processes["light"]


def test_one_bad_text_fails_alone_and_not_its_batch(module, home):
    module(HEAVY.format("serial"))
    store(home, [document(n, "bad" if n == 3 else None) for n in range(8)])

    (result,) = Workbench().evaluate(methods="mine:Heavy:place=1", k=1).results

    assert (result.failures, result.metrics["P@1"]) == (1, 7 / 8)


def test_extract_loads_a_class_once_for_all_calls_and_languages(module, calls):
    module(HEAVY.format("serial"))
    bench = Workbench()

    single = [bench.extract("a b", lang, "mine:Heavy")[0].text for lang in ("en", "fi", "en")]
    many = bench.extract_many([f"w{n}" for n in range(10)], "en", "mine:Heavy")

    assert single + [keyphrase.text for (keyphrase,) in many] == ["a"] * 3 + [
        f"w{n}" for n in range(10)
    ]
    assert [line.split()[:2] for line in calls()] == [
        ["load", "0"],
        *(["batch", size] for size in "11182"),
    ]


def test_a_batch_that_loses_an_answer_gives_no_text_the_list_of_another(caplog):
    @plugin(batch_size=2)
    def short(texts):
        return [[text] for text in texts if text != "a"]

    first, second = Workbench().extract_many(["a", "b"], "en", short)

    assert (first, [phrase.text for phrase in second]) == ([], ["b"])
    assert "returned 0 lists for 1 texts" in caplog.text


def test_requests_run_at_once_up_to_their_bound(home):
    store(home, [document(n) for n in range(12)])
    three_at_once, threads = threading.Barrier(3, timeout=30), set()

    @plugin(parallel="threads", threads=3)
    def ask(text):
        threads.add(threading.get_ident())
        three_at_once.wait()
        return text.split()[::-1]

    (result,) = Workbench().evaluate(methods=ask, k=1, jobs=1).results

    assert (result.metrics["P@1"], len(threads)) == (1, 3)


def test_bad_settings_of_a_plugin():
    with pytest.raises(WorkbenchError, match="'version' must be a short text"):
        plugin(version="1|2")
    with pytest.raises(
        WorkbenchError, match="'parallel' must be one of processes, serial, threads"
    ):
        plugin(parallel="gpu")


def test_an_installed_plugin_takes_options_and_its_version_counts(cli, module, home, tmp_path):
    module("def pick(text, place=0): return [text.split()[place]]")
    store(home, [document(0)])
    about = tmp_path / "site" / "mine-1.dist-info"
    about.mkdir(parents=True)
    (about / "entry_points.txt").write_text("[keyphrase_workbench.methods]\npick = mine:pick\n")
    sys.path += [str(tmp_path), str(about.parent)]

    found = []
    for version in (1, 2):
        (about / "METADATA").write_text(f"Name: mine\nVersion: {version}\n")
        out = cli("evaluate", "-m", "pick:place=1", "--k", 1, "--format", "json", "-j", 1)
        found += json.loads(out.out)["results"]
        assert "Stored answers" not in out.err

    assert [(result["method"], result["metrics"]["P@1"]) for result in found] == [
        ("pick:place=1", 1)
    ] * 2
    assert "method-version:mine@1" in found[0]["signature"]
    assert "method-version:mine@2" in found[1]["signature"]
    assert "Options: place=0" in cli("methods").out


def test_cpu_time_is_the_methods_own(home, monkeypatch):
    store(home, [document(n) for n in range(4)])
    clock = [0.0]
    monkeypatch.setattr(time, "process_time", lambda: clock[0])

    def costing(seconds):
        def method(text):
            clock[0] += seconds
            return []

        return method

    report = Workbench().evaluate(methods={"slow": costing(2), "quick": costing(0.25)})

    assert [result["cpu_seconds"] for result in report.to_json()["results"]] == [8, 1]
    for text in report.to_text(), report.to_markdown(), report.to_latex(), report.to_html():
        assert "CPU ms" in text and "2,000" in text


def test_shared_work_is_charged_to_each_method_that_uses_it(monkeypatch):
    now = [0]
    monkeypatch.setattr(documents, "process_time", lambda: now[0])
    work = SharedWork()

    def step(name, seconds, *inner):
        def compute():
            now[0] += seconds
            for action in inner:
                action()

        return lambda: work.once(name, compute)

    tokens = step("tokens", 1)
    features = step("features", 10, tokens)
    saved = []
    for steps in [tokens], [features], [features, tokens], [step("other", 5)]:
        work.start()
        for action in steps:
            action()
        saved.append(work.seconds_saved())

    assert saved == [0, 1, 11, 0]
