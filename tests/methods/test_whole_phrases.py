"""The shipped ranker's lists, as a reader wants them: whole names, noun phrases and no filler."""

import json
import lzma
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

from scripts.general_ranker import fit_lengths
from workbench import Workbench, WorkbenchError
from workbench.language import WORD_CLASSES, language_folders, load_language
from workbench.methods.ranker.model import SHIPPED_FOLDER
from workbench.methods.ranker.table import Register
from workbench.text.word_classes import WordClass, load_word_classes

TICKET = (
    "Hi team,\n\nthe laser printer jams whenever the paper tray is full. We replaced the toner "
    "cartridge on Monday, but the laser printer still jams.\n\nThanks and kind regards"
)


def top(text, lang="en", count=5, **options):
    return [keyphrase.text for keyphrase in Workbench().extract(text, lang, top=count, **options)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Apollo 11 landed in July. The crew of Apollo 11 came home.", "Apollo 11"),
        ("After the update to Windows 11 my printer fails. Windows 11 is slow.", "Windows 11"),
        ("I use an iPhone 13 with an old battery.", "iPhone 13"),
        ("The WHO tracks malaria. Clinics report to the WHO.", "WHO"),
        ("Carrots supply vitamin A. Lack of vitamin A harms sight.", "vitamin A"),
        ("John F. Kennedy won the election. Voters trusted John F. Kennedy.", "John F. Kennedy"),
        ("E. coli grows in the gut. Doctors fear E. coli in water.", "E. coli"),
        ("TCP/IP carries packets. Routers speak TCP/IP.", "TCP/IP"),
        ("We ship .NET apps. They run on .NET and need no net.", ".NET"),
    ],
)
def test_a_name_stays_whole(text, name):
    assert name in top(text, count=3)


def test_a_count_or_a_pronoun_joins_no_name():
    found = top("In Paris I bought 11 apples. The apples were NOT cheap.", count=100)
    assert not [phrase for phrase in found if phrase.endswith((" 11", " I", "NOT"))]


def test_the_papers_methods_keep_their_candidates():
    text = "Apollo 11 landed. The WHO met the Apollo 11 crew. The WHO left."
    assert not {"Apollo 11", "WHO"} & set(top(text, count=100, method="firstphrases"))


@pytest.mark.parametrize(
    ("lang", "text", "verb"),
    [
        ("nl", "Kabinet trekt geld uit voor scholen. Het kabinet wil meer leraren.", "trekt"),
        ("it", "Il frullatore ha un motore potente e lame robuste. Lo ricomprerei.", "ricomprerei"),
        ("de", "Die Bahn streicht Züge. Der Streik lähmt den Verkehr im Norden.", "streicht"),
        ("en", "The storm destroyed the harbour. Fishermen lost boats and nets.", "destroyed"),
    ],
)
def test_nouns_come_before_verbs(lang, text, verb):
    assert verb not in " ".join(top(text, lang, 3))


def test_without_filler_a_short_text_gets_a_short_list(cli, tmp_path):
    (tmp_path / "ticket.txt").write_text(TICKET)
    options = ("-l", "en", "--no-filler", "--format", "jsonl")

    printed = json.loads(cli("extract", tmp_path / "ticket.txt", *options).out)["keyphrases"]

    found = top(TICKET, count=10, filler=False)
    assert [keyphrase["text"] for keyphrase in printed] == found and len(
        top(TICKET, count=10)
    ) == 10
    assert {"laser printer", "paper tray", "toner cartridge"} <= set(found) and len(found) < 7
    assert not {"printer", "Hi team", "Thanks", "kind regards", "Monday"} & set(found)


def test_only_the_ranker_of_this_format_knows_filler(home):
    with pytest.raises(WorkbenchError, match="cannot tell filler"):
        top(TICKET, method="likey", filler=False)
    shutil.copytree(Path(__file__).parents[1] / "stored-format-1", home, dirs_exist_ok=True)
    with pytest.raises(WorkbenchError, match="Train it again"):
        top(TICKET, filler=False)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("da", "Den gamle fabrik producerede møbler."),
        ("de", "Der alte Gletscher formt Täler."),
        ("el", "Ο παλιός παγετώνας σχηματίζει κοιλάδες."),
        ("en", "The old glacier carved valleys."),
        ("es", "El viejo glaciar formó valles."),
        ("fi", "Tämä vanha jäätikkö muodosti laaksoja."),
        ("fr", "Le vieux glacier formait la vallée."),
        ("it", "Il vecchio ghiacciaio formava valli."),
        ("nl", "De oude gletsjer vormde dalen."),
        ("pt", "O velho glaciar formou vales."),
        ("sv", "Den gamla glaciären formade dalen."),
    ],
)
def test_word_classes(lang, text):
    language = load_language(lang)
    classes = load_word_classes(language.data_file(WORD_CLASSES))

    found = classes.probabilities(language.tokenizer.tokenize(text))

    assert found.sum(0) == pytest.approx(1)
    # Rare words in so short a sentence are hard, and one of the four may be wrong.
    expected = [WordClass.ADJECTIVE, WordClass.NOUN, WordClass.FINITE_VERB, WordClass.NOUN]
    assert (found.argmax(0)[[1, 2, 3, -1]] == expected).sum() >= 3


def test_the_shipped_models_with_their_word_classes_are_under_ten_megabytes():
    files = [load_language(code).data_file(WORD_CLASSES) for code in language_folders()]
    packed = (zlib.compress(file.read_bytes()) for file in (*SHIPPED_FOLDER.iterdir(), *files))
    assert sum(map(len, packed)) <= 10_000_000


def test_the_guess_of_lengths_follows_the_register():
    formal, chatty = (Register(*np.array([[5], [pronouns], [0.3]])) for pronouns in (0, 0.2))

    guess = fit_lengths([formal, chatty], np.array([0.7, 0.3]), np.ones(2))

    # The ridge shrinks the distance from the mean by 1 / 1.05.
    assert guess.several_words(formal) == pytest.approx(0.5 + 0.2 / 1.05, abs=1e-3)
    assert guess.several_words(chatty) == pytest.approx(0.5 - 0.2 / 1.05, abs=1e-3)


def test_most_chinese_gold_is_among_the_candidates(real_data, tmp_path):
    with lzma.open(real_data / "benchmarks" / "csl-zh" / "test.jsonl.xz", "rt") as file:
        lines = list(file)
    (tmp_path / "corpus.jsonl").write_text("".join(lines[:250]))
    bench = Workbench()
    bench.add_language("zh", tmp_path / "corpus.jsonl", jobs=1)
    bench.import_gold([json.loads(line) for line in lines[250:350]], lang="zh", name="csl")

    (result,) = bench.evaluate("csl", "zh", "ranker", jobs=1).to_json()["results"]

    assert result["gold_in_candidates"] > 0.75


def test_japanese_words_come_out_whole(tmp_path):
    (tmp_path / "corpus.txt").write_text("今日は天気がいいので、公園で本を読みます。\n" * 300)
    Workbench().add_language("ja", tmp_path / "corpus.txt", jobs=1)
    text = "地球温暖化で氷河が溶けている。地球温暖化は海面上昇の原因であり、氷河の観測が必要だ。"

    assert {"地球温暖化", "氷河", "海面上昇"} <= set(top(text, "ja", 6))
