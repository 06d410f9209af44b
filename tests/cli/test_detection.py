"""Each text's own language: short texts, capitals, lists of languages, and missing models."""

import json
import lzma
from importlib.resources import files
from itertools import islice, repeat

import pytest

from tests.cli.test_extract_options import ENGLISH, FINNISH, GERMAN, POLISH, lines, records
from workbench import Workbench, WorkbenchError

TITLES = {
    "en": ["Printer jams on floor 3", "Salesforce sync error", "Jira permission denied"],
    "de": ["Drucker defekt", "Laptop Akku defekt", "Monitor flackert"],
    "nl": ["Scherm kapot", "Muis defect"],
}


def languages(cli, path, lang, status=0):
    outcome = cli("extract", path, "-l", lang, "--format", "jsonl", status=status)
    return {record["id"]: record["lang"] for record in lines(outcome)}, outcome.err


def test_a_title_gets_its_language_or_is_reported(cli, tmp_path):
    right = {title: lang for lang, titles in TITLES.items() for title in titles}
    path = records(tmp_path / "in.jsonl", *({"id": title, "text": title} for title in right))

    found, errors = languages(cli, path, "auto", status=2)

    assert found and found.items() <= right.items()
    for title in right.keys() - found:
        assert f"'{title}' is too short to tell its language" in errors

    found, notes = languages(cli, path, "en,de,nl")

    assert found.keys() == right.keys() and set(found.values()) <= {"en", "de", "nl"}
    assert all(found[title] == "en" for title in TITLES["en"])
    assert "'Muis defect' is too short to tell its language, and is taken as nl" in notes


@pytest.mark.parametrize(("lang", "prose"), [("en", ENGLISH), ("de", GERMAN)])
def test_titles_follow_the_texts_after_them(cli, tmp_path, lang, prose):
    texts = [*TITLES[lang], "VPN Problem", *[prose] * 30]
    path = records(tmp_path / "in.jsonl", *({"text": text} for text in texts))
    assert set(languages(cli, path, "auto")[0].values()) == {lang}


def test_a_clear_title_holds_its_own_against_the_others(cli, tmp_path):
    texts = ["Jäätikkö sulaa", "Wachtwoord vergeten", "Impossible de se connecter", *[ENGLISH] * 99]
    path = records(tmp_path / "in.jsonl", *({"text": text} for text in texts))
    assert list(languages(cli, path, "auto")[0].values())[:4] == ["fi", "nl", "fr", "en"]


def test_borrowed_nouns_do_not_decide(cli, tmp_path):
    title = {"id": "t", "text": "Cloud Security Training und Software Testing"}
    path = records(tmp_path / "in.jsonl", title, *[{"text": GERMAN}] * 30)
    assert languages(cli, path, "auto")[0]["t"] == "de"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("fr", "Re: LA LIVRAISON EST EN RETARD ET LE COLIS EST ARRIVÉ ABÎMÉ."),
        ("es", "Re: EL PEDIDO LLEGÓ TARDE Y LA CAJA ESTABA ROTA."),
        ("it", "Fwd: IL PACCO È ARRIVATO IN RITARDO E LA SCATOLA ERA ROTTA."),
        ("nl", "Re: DE BESTELLING IS TE LAAT EN HET PAKKET IS BESCHADIGD."),
    ],
)
def test_capitals(lang, text):
    assert Workbench().detect_language(text) == lang


def test_a_list_does_not_force_another_language_into_it(cli, tmp_path):
    rows = [{"text": text} for text in (GERMAN, FINNISH, POLISH, ENGLISH)]
    path = records(tmp_path / "in.jsonl", *rows, {"text": "Basalt", "lang": "sv"})

    found, errors = languages(cli, path, "EN, de", status=2)

    assert list(found.values()) == ["de", "en"]
    assert errors.count("which is not among those of -l") == 3
    assert "Unknown language 'xx'" in cli("extract", path, "-l", "en,xx", status=2).err


def test_a_list_reads_the_code_page_that_its_languages_share(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(f"{GERMAN} Die Größe zählt.".encode("cp1252"))
    assert "Größe" in cli("extract", tmp_path / "a.txt", "-l", "en,de").out


def test_in_python(caplog):
    bench = Workbench()
    assert bench.extract(GERMAN, "en,de") == bench.extract(GERMAN, "de")
    with pytest.raises(WorkbenchError, match="too short to tell"):
        bench.extract("Muis defect", "auto")
    assert list(bench.extract_many(["12", "Muis defect"], "auto")) == [[], []]
    assert "Text 1 (from 0) is too short" in caplog.text
    endless = bench.extract_many(repeat("Password reset"), "en,fi", jobs=1)
    assert len(list(islice(endless, 3))) == 3


def test_a_model_for_one_language_does_the_rows_in_that_one(cli, tmp_path):
    demo = files("workbench.gold") / "demo" / "en.xml"
    cli("gold", "build", "-l", "en", "--name", "demo", "--from", demo, "--min-links", 2)
    cli("train", "-m", "ranker", "--name", "own", "-j", 1)
    rows = [{"id": str(n), "text": text} for n, text in enumerate((GERMAN, ENGLISH, GERMAN))]
    extract = ("extract", records(tmp_path / "in.jsonl", *rows), "-l", "auto", "--format", "jsonl")

    outcome = cli(*extract, "--model", "own", status=2)

    assert [record["id"] for record in lines(outcome)] == ["1"]
    assert "'2' gets no phrases" in outcome.err and "workbench train -l de" in outcome.err
    mistyped = cli(*extract, "--model", "onw", status=2)
    assert not mistyped.out and mistyped.err.count("There is no ranker model") == 1


def test_the_first_six_words_of_real_documents(real_data, caplog):
    titles = []
    for name in "stackexchange-en", "dhd-de", "dotkarl-nl":
        with lzma.open(real_data / "benchmarks" / name / "test.jsonl.xz") as file:
            texts = (json.loads(line)["text"] for line in islice(file, 200))
            titles += [(name[-2:], " ".join(text.split()[:6])) for text in texts]

    found = Workbench().extract_many(
        [text for _, text in titles], "auto", lambda text, lang: [lang]
    )

    pairs = [
        (right, ranked[0].text) for (right, _), ranked in zip(titles, found, strict=True) if ranked
    ]
    assert len(pairs) >= 0.9 * 600
    assert sum(right != taken for right, taken in pairs) <= 0.03 * 600
