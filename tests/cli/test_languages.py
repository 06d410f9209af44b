import json
import unicodedata
from importlib.resources import files

import pytest

from tests import generated

SEA, ICE = generated.HAN_WORDS[:2]


def write_gold(path, text, phrase):
    records = ({"id": n, "text": f"{text} {n}", "keyphrases": [phrase]} for n in range(5))
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def first_phrase(cli, tmp_path, lang, text, *options):
    (tmp_path / "text.txt").write_text(text, "utf-8")
    out = cli("extract", tmp_path / "text.txt", "-l", lang, "--format", "jsonl", *options).out
    found = json.loads(out)["keyphrases"][0]
    assert found["text"] in [text[start:end] for start, end in found["spans"]]
    return found["text"]


def results(cli, *options):
    out = cli("evaluate", "--k", 1, "--format", "json", "-j", 1, *options).out
    return {result["method"]: result["metrics"]["P@1"] for result in json.loads(out)["results"]}


def test_a_spaced_language_from_a_corpus_alone(cli, home, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(generated.texts(100)))
    cli("languages", "add", "ro", "--reference", tmp_path / "corpus.txt", "-j", 1)
    assert 'stemmer = "romanian"' in (home / "langs/ro/language.toml").read_text()
    assert {"the", "of", "and"} <= set((home / "langs/ro/stopwords.txt").read_text().split())

    text = "Ghețar of the balax. Ghețar, the baliz and the ghețar. The ghețar."
    assert first_phrase(cli, tmp_path, "ro", text).lower() == "ghețar"
    gold = write_gold(tmp_path / "gold.jsonl", text, "ghețar")
    cli("gold", "import", gold, "-l", "ro", "--name", "a")
    assert results(cli, "-m", "tfidf+p,ranker:model=shipped") == {
        "tfidf+p": 1,
        "ranker:model=shipped": 1,
    }
    assert "Romanian" in cli("languages").out
    assert "--force" in cli("languages", "add", "ro", "--reference", gold, status=2).err


def test_an_unspaced_language_from_a_corpus_alone(cli, tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("\n".join(generated.unspaced(seed) for seed in range(100)), "utf-8")
    options = ("--tokenizer", "sentencepiece", "--vocab-size", 200, "-j", 1)
    cli("languages", "add", "zh", "--reference", corpus, *options)

    others = generated.HAN_WORDS[2:8]
    text = "。".join(f"{word}的，{SEA}{ICE}" for word in others)
    assert first_phrase(cli, tmp_path, "zh", text, "-m", "tfidf") == SEA + ICE
    # Spaces in the gold don't count.
    gold = write_gold(tmp_path / "gold.jsonl", text, f"{SEA} {ICE}")
    cli("gold", "import", gold, "-l", "zh", "--name", "a")
    assert results(cli, "-m", "tfidf") == {"tfidf": 1}
    assert "100.0%" in cli("gold", "list").out


def test_gold_list_and_evaluate_agree_on_the_share_that_is_in_the_text(cli, tmp_path):
    records = [
        {"id": "a", "text": "Die Häuser.", "keyphrases": ["Haus", "Häuser", "Baum"]},
        {"id": "b", "text": "Der Wald.", "keyphrases": ["Wald", "Moos", "Farn", "Pilz"]},
        {"id": "c", "text": "Der See.", "keyphrases": ["See"], "split": "train"},
    ]
    gold = tmp_path / "gold.jsonl"
    gold.write_text("".join(json.dumps({"split": "test"} | record) + "\n" for record in records))
    cli("gold", "import", gold, "-l", "de", "--name", "a")

    # Haus and Häuser are one entry: (1/2 + 1/4) / 2.
    assert "37.5%" in cli("gold", "list").out
    found = json.loads(cli("evaluate", "-m", "likey", "--format", "json").out)
    assert found["results"][0]["gold_present"] == 0.375


def test_tokenizers_are_compared_under_one_matching_rule(cli, tmp_path):
    # Only stems see that "talo" occurs three times.
    text = "Järvi. Järvi. Talossa. Talosta. Talolle."
    cli("gold", "import", write_gold(tmp_path / "g.jsonl", text, "talo"), "-l", "fi", "--name", "a")
    both = ("-m", "tfidf+p", "--tokenizer", "word,stem")
    missing = cli("evaluate", *both, status=2).err
    assert "workbench reference build FILE -l fi --tokenizer stem" in missing

    (tmp_path / "corpus.txt").write_text("\n".join(generated.texts(100)))
    cli("reference", "build", tmp_path / "corpus.txt", "-l", "fi", "--tokenizer", "stem", "-j", 1)
    assert results(cli, *both) == {"tfidf+p@word": 0, "tfidf+p@stem": 1}


def test_the_overview_names_the_next_command(cli):
    assert "workbench setup -l fi" in cli("languages", "-l", "fi").out


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_language_folder_as_notepad_saves_it(cli, home, tmp_path, encoding):
    folder = home / "langs" / "de"
    folder.mkdir(parents=True)
    settings = 'name = "Deutsch (Österreich)"\nstemmer = "german"\ncode_page = "cp1252"\n'
    stop_words = "über\nfür\n"
    if encoding != "cp1252":
        stop_words = unicodedata.normalize("NFD", stop_words)
    (folder / "language.toml").write_text(settings, encoding, newline="\r\n")
    (folder / "stopwords.txt").write_text(stop_words, encoding, newline="\r\n")
    assert "Österreich" in cli("languages", "-l", "de").out
    assert first_phrase(cli, tmp_path, "de", "Über die Alpen", "-m", "firstphrases") == "die Alpen"


def test_a_mistyped_setting_is_named(cli, home):
    folder = home / "langs" / "de"
    folder.mkdir(parents=True)
    shipped = (files("workbench.langs") / "de" / "language.toml").read_text("utf-8")
    (folder / "language.toml").write_text(shipped.replace("elisions", "elision"), "utf-8")
    assert "Did you mean 'elisions'" in cli("languages", "-l", "de", status=2).err
