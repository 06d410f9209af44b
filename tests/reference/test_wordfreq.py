"""Languages that are added without a corpus."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import wordfreq

from tests import generated
from workbench import Workbench, WorkbenchError
from workbench.language import language_folders, wordfreq_languages
from workbench.reference.wordfreq import WordList
from workbench.workspace import Workspace

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text("utf-8"))
POLISH = (
    "Rada miasta przyjęła wczoraj nowy budżet, w którym najwięcej pieniędzy przeznaczono na "
    "komunikację miejską. Mieszkańcy od dawna skarżą się, że autobusy jeżdżą zbyt rzadko, a bilety "
    "są za drogie. Prezydent obiecał, że w przyszłym roku powstaną dwie linie tramwajowe."
)


@pytest.fixture
def small(monkeypatch):
    """A tenth of the words, which is ten times as quick."""
    monkeypatch.setattr("workbench.reference.wordfreq._WORDS", 50_000)


@pytest.fixture
def polish(small):
    bench = Workbench()
    bench.add_language("pl", jobs=1)
    return bench


def counts(home, code, text):
    workspace = Workspace(home)
    reference = workspace.reference(workspace.language(code))
    words = reference.tokenizer.tokenize(text).key_hashes
    return reference.look_up(words, np.ones(len(words), np.int64)).counts.tolist()


def references(bench):
    return [reference["name"] for reference in bench.status("pl")[0]["references"]]


def import_gold(bench):
    texts = generated.texts(20)
    records = [{"text": f"Wulkan. {text} Wulkan.", "keyphrases": ["wulkan"]} for text in texts]
    bench.import_gold(records, "pl", "own")


def test_the_languages_are_those_of_wordfreq_that_are_not_shipped():
    lists = {WordList.of(code, "").word_list for code in wordfreq_languages()}

    # Given any other code, wordfreq would take the nearest language.
    assert lists == wordfreq.available_languages("small").keys() - language_folders().keys()
    assert SAMPLES.keys() == wordfreq_languages().keys()


@pytest.mark.parametrize("code", SAMPLES)
def test_every_language_is_added_and_extracts(code, small):
    text, word = SAMPLES[code]
    bench = Workbench()

    added = bench.add_language(code, jobs=1)

    assert added["name"] != code and added["stopwords"] > 30
    assert word in bench.extract(text, code)[0].text.lower()


def test_a_word_is_as_frequent_as_wordfreq_says(cli, home):
    outcome = cli("languages", "add", "pl", "-j", 1)

    assert "Added Polish" in outcome.out and "polish" in outcome.out
    assert "CC BY-SA 4.0" in outcome.err and "no phrase counts" in outcome.err
    expected = [wordfreq.word_frequency(word, "pl") * 500_000 for word in ("w", "miasto", "wulkan")]
    assert counts(home, "pl", "W miasto wulkan") == pytest.approx(expected, rel=0.01, abs=0.5)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("tr", "için İçin İstanbul ışık Işık"),
        ("ro", "și şi țara ţara"),
        ("sr", "ljudi људи Београд"),
        ("ar", "أيضا أيضاً جداً"),
        ("ca", "l'any d'un col·legi"),
        ("ko", "있다 하는 것이"),
        ("ja", "これは日本のものでした"),
    ],
)
def test_common_words_are_found_as_people_write_them(code, text, home, small):
    Workbench().add_language(code, jobs=1)

    assert min(counts(home, code, text)) > 0


@pytest.mark.parametrize(
    ("code", "stop_words", "content_words"),
    [
        ("ro", "și şi", ""),
        ("sr", "je је", ""),
        ("uk", "в на не", ""),
        ("vi", "và của", "học"),  # stopwordsiso has it as a part of phrases
        ("is", "og að ekki", "íslandi"),  # stopwordsiso has no list
    ],
)
def test_stop_lists(code, stop_words, content_words, small):
    bench = Workbench()
    bench.add_language(code, jobs=1)

    listed = set(bench.stopwords(code))
    assert listed >= set(stop_words.split()) and listed.isdisjoint(content_words.split())


def test_tfidf_takes_no_pair_of_common_words_for_a_rare_phrase():
    bench = Workbench()
    bench.add_language("pl", jobs=1)

    # Unknown to the reference, "się w" would win with three occurrences to two.
    found = bench.extract("Się w. Się w. Się w. Wulkan. Wulkan.", "pl", method="tfidf")

    assert found[0].text == "Wulkan"


def test_another_process_makes_the_same_reference(home, tmp_path):
    Workbench().add_language("ro", jobs=1)
    command = [sys.executable, "-m", "workbench", "languages", "add", "ro", "-j", "1"]
    subprocess.run([*command, "--home", tmp_path / "other"], check=True, capture_output=True)

    first, second = (
        json.loads((folder / "references/ro/word/wordfreq/manifest.json").read_bytes())
        for folder in (home, tmp_path / "other")
    )
    assert first["hash"] == second["hash"] and first["details"] == second["details"]
    assert "Speer 2022, CC BY-SA 4.0" in first["details"]["caveat"]


@pytest.fixture
def without_extra(monkeypatch):
    for name in "wordfreq", "stopwordsiso":
        monkeypatch.setitem(sys.modules, name, None)


@pytest.mark.parametrize(
    "command",
    [
        "extract FILE -l pl",
        "extract FILE -l auto",
        "extract FILE -l en,pl",
        "gold import FILE -l pl --name a",
        "evaluate -l pl",
        "judge FILE -l pl -m ranker,likey",
        "reference build FILE -l pl",
        "setup -l pl --dry-run",
    ],
)
def test_a_refusal_names_the_command(command, cli, tmp_path, without_extra):
    (file := tmp_path / "text.txt").write_text(POLISH, "utf-8")

    outcome = cli(*(file if word == "FILE" else word for word in command.split()), status=2)

    assert "workbench languages add pl" in outcome.err and "--reference" not in outcome.err


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("pl_PL", "pl"),
        ("iw", "he"),
        ("zh-CN", "zh"),
        ("sr-Latn", "sr"),
        ("zh-TW", "zh-tw --reference FILE"),
        ("zh-yue", "zh-yue --reference FILE"),
        ("nn", "nn --reference FILE"),
        ("../x", "CODE --reference FILE"),
    ],
)
def test_the_command_for_a_code(code, arguments):
    with pytest.raises(WorkbenchError, match=f"workbench languages add {arguments}$"):
        Workbench().extract("text", code)


@pytest.mark.parametrize("code", ["nn", "af", "zh-tw", "pt-br", "de"])
def test_no_language_gets_the_frequencies_of_a_near_one(code, home):
    with pytest.raises(WorkbenchError, match=f"add {code} --reference FILE"):
        Workbench().add_language(code, force=True)
    assert not (home / "langs").exists()


def test_an_empty_list_of_files_is_no_wish_for_wordfreq():
    with pytest.raises(WorkbenchError, match="no words"):
        Workbench().add_language("pl", [])


def test_without_the_extra_it_is_named(cli, home, without_extra):
    assert ".[languages]" in cli("languages", "add", "pl", status=2).err
    assert not (home / "langs").exists()


def test_listings_and_reports_say_what_the_reference_is(polish, cli, tmp_path):
    import_gold(polish)
    (file := tmp_path / "text.txt").write_text(POLISH, "utf-8")

    assert references(polish) == ["wordfreq"]
    assert "no phrase counts" in " ".join(cli("languages", "-l", "pl").out.split())
    assert "no phrase counts" in cli("extract", file, "-l", "pl", "-m", "likey").err
    assert cli("extract", file, "-l", "pl").err == ""
    report = cli("evaluate", "-m", "ranker:model=shipped", "-j", 1, "--format", "markdown").out
    assert "no phrase counts" in report and "CC BY-SA 4.0" in report


def test_a_corpus_takes_over_without_force(polish, cli, home, tmp_path):
    (file := tmp_path / "corpus.txt").write_text(POLISH, "utf-8")

    assert "--reference wordfreq" in cli("reference", "build", file, "-l", "pl", "-j", 1).err

    assert references(polish) == ["default", "wordfreq"]
    assert counts(home, "pl", "że budżet") == [2, 1]
    extract = ("extract", file, "-l", "pl", "-m", "likey")
    assert "wordfreq" not in cli(*extract).err
    assert "wordfreq" in cli(*extract, "--reference", "wordfreq").err
    assert "stays in use" in cli("languages", "add", "pl", "--force", "-j", 1).err


def test_an_edited_stop_list_needs_no_corpus_either(polish, cli, home, tmp_path):
    (file := tmp_path / "text.txt").write_text(SAMPLES["pl"][0], "utf-8")
    with (home / "langs/pl/stopwords.txt").open("a") as stop_list:
        stop_list.write("wulkan\n")

    assert "run: workbench reference build -l pl --force" in cli("extract", file, "-l", "pl").err
    cli("reference", "build", "-l", "pl", "--force", "-j", 1)

    outcome = cli("extract", file, "-l", "pl", "-m", "kpminer")
    assert "wyspie" in outcome.out and "wulkan" not in outcome.out.lower() and not outcome.err


def test_stems_need_no_corpus_either(polish):
    assert polish.build_reference(None, "pl", tokenizer="stem", jobs=1)["name"] == "wordfreq"

    found = polish.extract("Wulkan, wulkanu. Dom.", "pl", method="likey", tokenizer="stem")

    assert [(phrase.text, len(phrase.spans)) for phrase in found] == [("Wulkan", 2)]
    with pytest.raises(WorkbenchError, match="reference build FILE -l en"):
        polish.build_reference(None, "en")


def test_a_trained_model_works_elsewhere_and_keeps_the_credit(polish, home, tmp_path, request):
    import_gold(polish)
    polish.train(gold="own", methods="ranker", jobs=1)
    expected = polish.extract(POLISH, "pl")
    model = shutil.copytree(home / "models/pl/word/ranker/default", tmp_path / "model")
    request.getfixturevalue("without_extra")

    assert Workbench(tmp_path / "other").extract(POLISH, "pl", model=str(model)) == expected
    assert "CC BY-SA 4.0" in next(model.glob("*/reference.json")).read_text()


def test_setup_asks_for_no_corpus(polish, cli, tmp_path):
    (dump := tmp_path / "dump.xml").write_text("<mediawiki></mediawiki>")

    assert "Disk space" in cli("setup", "-l", "pl", "--dump-url", dump, "--dry-run").out
