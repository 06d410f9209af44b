"""Options are chosen on other documents than the scored ones."""

import json
from dataclasses import dataclass, replace

import pytest

from tests.scoring import Parrot, document, store
from workbench import Workbench, WorkbenchError
from workbench.evaluation.splits import fold_number
from workbench.goldset.model import GoldDocument

SOURCE = """
from workbench import plugin

@plugin(learned_from="nothing")
def pick(text, place=0, shout=False):
    with open("calls.txt", "a") as file:
        print(place, text.split()[0], file=file)
    return [text.split()[place].upper() if shout else text.split()[place]]
"""


def words(name, best, split=""):
    """Its keyphrase is the word at the place `best`."""
    text = f"{name} {name}a {name}b {name}c"
    return GoldDocument(name, "en", "", text, (text.split()[best],), split=split)


def split_of(name, count, best):
    return [words(f"{name}{n}", best, name) for n in range(count)]


def evaluate(**options):
    given = {"tune": "mine:pick:place=1,2,3", "k": 1, "jobs": 1} | options
    return Workbench().evaluate("set", "en", **given)


@pytest.fixture(autouse=True)
def mine(module):
    module(SOURCE)


@pytest.mark.parametrize(
    ("splits", "chosen", "on"), [("train dev", 2, "dev"), ("dev", 2, "dev"), ("train", 1, "train")]
)
def test_the_best_elsewhere_is_the_only_one_scored_though_another_would_win(
    home, calls, splits, chosen, on
):
    others = {"train": split_of("train", 5, 1), "dev": split_of("dev", 4, 2)}
    documents = [document for name in splits.split() for document in others[name]]
    store(home, [*documents, *split_of("test", 3, 3), words("testlike", chosen, "test")])

    (result,) = evaluate().results

    assert (result.method, result.documents, result.metrics["P@1"]) == ("mine:pick", 4, 0.25)
    assert {line.split()[0] for line in calls() if "test" in line} == {str(chosen)}
    assert result.run.tuning == {
        "metric": "F1@1",
        "on": on,
        "tried": [{"place": 1}, {"place": 2}, {"place": 3}],
        "choices": [
            {
                "chosen": {"place": chosen},
                "documents": len(others[on]),
                "scores": [float(place == chosen) for place in (1, 2, 3)],
            }
        ],
    }
    assert f"|method:mine:pick:place={chosen}|" in result.signature


def test_near_copies_of_the_test_documents_have_no_say(home):
    tests = split_of("test", 6, 3)
    copies = [replace(document, id=f"copy {document.id}", split="dev") for document in tests]
    store(home, [*split_of("dev", 2, 2), *copies, *tests])

    assert evaluate().results[0].metrics["P@1"] == 0


def test_without_splits_each_fold_gets_the_choice_of_the_others(home, calls):
    documents = [words(f"d{n}", 1) for n in range(40)]
    folds = [fold_number(document, 0) for document in documents]
    kept = [
        document
        for fold in range(5)
        for document in [d for d in documents if fold_number(d, 0) == fold][:3]
    ]
    # Place 1 is right in 8 documents and place 2 in 7. Either loses wherever its own are held out.
    best = [1] * 6 + [2] * 6 + [1, 1, 2]
    assert min(map(folds.count, range(5))) >= 3
    store(home, [words(document.id, place) for document, place in zip(kept, best, strict=True)])

    report = evaluate()

    # The last fold's others tie, so it gets the first value, which is right in two documents.
    assert report.results[0].metrics["P@1"] == pytest.approx(2 / 15)
    assert "Chosen: place=1 in 3, place=2 in 2 of 5 folds." in report.notices[0]
    assert len(calls()) == (3 + 1) * 15  # each setting, and then the chosen one


@dataclass(frozen=True)
class Forgetful(Parrot):
    """Either recites what it was taught, or takes the first word."""

    name = "forgetful"
    recites: bool = True

    def rank_table(self, table, explain=False):
        return Parrot.rank_table(
            self if self.recites else replace(self, _taught=()), table, explain
        )


@pytest.mark.parametrize("splits", [[""], ["train", "test"], ["train", "dev", "test"]])
def test_a_learner_is_not_chosen_for_what_it_remembers(home, splits):
    def leading(number):
        """The first word is right, but the keyphrase of a neighbour, which follows, is not."""
        text = f"key{number} key{(number + 1) % 60} key{(number + 2) % 60} key{(number + 3) % 60}"
        return replace(document(number), text=text, keyphrases=(f"key{number}",))

    store(home, [replace(leading(n), split=splits[n % len(splits)]) for n in range(60)])

    report = evaluate(methods=Forgetful(), tune={"forgetful": {"recites": [True, False]}})

    # Scored on its own training documents, reciting would be always right, and win as the first.
    choices = report.results[0].run.tuning["choices"]
    assert {choice["chosen"]["recites"] for choice in choices} == {False}
    assert (report.results[0].metrics["P@1"], len(choices)) == (1, 1 if splits[0] else 5)


def test_a_learner_that_trains_on_another_set_is_tuned_too(home):
    store(home, [document(n, "oak") for n in range(10)])
    store(home, [document(99, "oak")], "more")

    report = evaluate(methods=Forgetful(), tune="forgetful:recites=false,true", train_on="more")

    assert report.results[0].metrics["P@1"] == 1


def test_flags_a_file_and_a_saved_experiment_tune_alike(cli, home, tmp_path):
    store(home, [*split_of("dev", 4, 2), *split_of("test", 3, 2)])
    (tmp_path / "e.toml").write_text(
        'k = 1\nbaseline = "plain"\n[methods]\nplain = "mine:pick"\nbest = "mine:pick:shout=true"\n'
        "[tune.best]\nplace = [1, 2]\n"
    )

    def figures(*arguments):
        results = json.loads(cli(*arguments, "--format", "json").out)["results"]
        return [
            (e["method"], e["metrics"]["P@1"], e["tuning"] and e["tuning"]["on"]) for e in results
        ]

    expected = [("plain", 0, None), ("best", 1, "dev")]
    assert figures("evaluate", "--experiment", "e.toml", "--save", "saved", "-j", 1) == expected
    assert figures("evaluate", "--experiment", "saved", "-j", 1) == expected
    assert figures("score", "saved") == expected
    flags = (
        "--k",
        1,
        "-j",
        1,
        "--tune",
        "mine:pick:place=1,2",
        "--tune",
        "mine:pick:shout=true,false",
    )
    assert figures("evaluate", *flags) == [("mine:pick", 1, "dev")]


def test_the_values_and_the_metric_are_in_the_signature(home):
    store(home, [*split_of("dev", 4, 2), *split_of("test", 3, 2)])
    changes = [{}, {"tune": "mine:pick:place=2,3"}, {"metrics": "R@1"}, {}]

    signatures = [evaluate(**change).results[0].signature for change in changes]

    assert len(set(signatures)) == 3 and signatures[0] == signatures[3]


@pytest.mark.parametrize(
    ("tune", "message"),
    [
        ("likey", "numbers or texts"),
        ({"likey": {"xi": 50}}, "numbers or texts"),
        ({"likey": {"xi": []}}, "numbers or texts"),
        ("likey:chi=1,2", "Unknown option of likey"),
        ("likey:xi=1,many", "must be a whole number"),
        ("lykey:xi=1,2", "Unknown method"),
        ({"likey": {"xi": range(10**12)}}, "more than 200 combinations"),
        ("kea:model=a,b", "cannot be tuned"),
        ("qpp:absent_gold=true,false", "reads the answers"),
        ("likey:xi=1,2", "no documents are left"),
    ],
)
def test_bad_input(home, tune, message):
    store(home, [words("only", 1)])

    with pytest.raises(WorkbenchError, match=message):
        evaluate(tune=tune)


@pytest.mark.parametrize(
    ("methods", "tune", "message"),
    [
        ("likey:xi=5", "likey:xi=50,100", "fixes xi"),
        ("likey", "likey:xi=50,100:xi=3,4", "twice"),
        ("likey", ["likey:xi=50,100", "likey:xi=3,4"], "twice"),
        ("likey", "likey:xi=50", "two values or more"),
    ],
)
def test_values_that_would_be_ignored_are_refused(methods, tune, message):
    with pytest.raises(WorkbenchError, match=message):
        Workbench().evaluate(methods=methods, tune=tune)
