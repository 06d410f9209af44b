"""Markup, languages, base forms, unwanted phrases and collections."""

import csv
import io
import json
import sys

import pytest

from tests import generated
from workbench import Workbench, WorkbenchError

GERMAN = "Die Regierung warnt vor der schwachen Konjunktur und vor den steigenden Preisen."
ENGLISH = "The glacier retreats each summer, and the melting ice feeds the river below it."
FINNISH = "Jäätikkö sulaa joka kesä, ja sen sulamisvesi virtaa laaksossa olevaan jokeen."
POLISH = "Lodowiec cofa się każdego lata, a topniejący lód zasila rzekę płynącą w dolinie."


def records(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def lines(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


def texts_of(record):
    return [keyphrase["text"] for keyphrase in record["keyphrases"]]


@pytest.mark.parametrize(
    ("name", "source", "options"),
    [
        ("a.html", "<p>Sea <b>ice</b></p><script>menu</script>", []),
        ("saved.txt", "<!DOCTYPE html>\n<p>Sea <b>ice</b></p><script>menu</script>", []),
        ("a.md", "Sea **ice**\n\n```\nmenu\n```", []),
        ("a.txt", "Sea **ice**\n\n```\nmenu\n```", ["--markup", "markdown"]),
    ],
)
def test_markup_is_read_and_spans_point_into_the_file(cli, tmp_path, name, source, options):
    (tmp_path / name).write_text(source)
    arguments = ("extract", tmp_path / name, "-l", "en", "-m", "firstphrases", *options)

    (record,) = lines(cli(*arguments, "--format", "jsonl"))

    (phrase,) = record["keyphrases"]
    assert phrase["text"] == "Sea ice"
    assert phrase["spans"] == [[source.index("Sea"), source.index("ice") + 3]]
    assert "\n[[Sea ice]]\n" in cli(*arguments, "--highlight").out


def test_a_broken_page_is_skipped_and_the_others_are_done(cli, tmp_path):
    (tmp_path / "a.html").write_text(f"<p>Sea &#{'9' * 5000}; ice")
    (tmp_path / "b.html").write_text("<p>Basalt")
    outcome = cli("extract", tmp_path / "a.html", tmp_path / "b.html", "-l", "en", status=2)
    assert "a.html' is damaged" in outcome.err and "Basalt" in outcome.out


@pytest.mark.parametrize("jobs", [1, 2])
def test_auto_takes_a_records_language_and_else_detects_it(cli, tmp_path, jobs):
    rows = [
        *({"text": text} for text in (GERMAN, ENGLISH, FINNISH)),
        *({"text": "Basalt", "lang": lang} for lang in ("SV", "pt_BR", "Dutch")),
        {"text": GERMAN, "language": "ger"},
        {"text": "12 + 3"},
        *({"text": f"{text} " * 800} for text in (ENGLISH, GERMAN, FINNISH)),
    ]
    path = records(tmp_path / "in.jsonl", *rows)

    found = lines(cli("extract", path, "-l", "auto", "--format", "jsonl", "--jobs", jobs))

    expected = ["de", "en", "fi", "sv", "pt", "nl", "de", None, "en", "de", "fi"]
    assert [record["lang"] for record in found] == expected
    for record, row in zip(found, rows, strict=True):
        alone = Workbench().extract(row["text"], record["lang"] or "en")
        assert texts_of(record) == [keyphrase.text for keyphrase in alone]


def test_auto_reports_a_language_that_the_workbench_lacks(cli, tmp_path):
    rows = {"text": POLISH}, {"text": ENGLISH, "lang": "cs"}, {"text": ENGLISH}
    outcome = cli("extract", records(tmp_path / "in.jsonl", *rows), "-l", "auto", status=2)
    assert "looks like the language 'pl'" in outcome.err and "languages add cs" in outcome.err
    assert outcome.out.startswith("in.jsonl:3 (en)\n")


def test_auto_in_python():
    bench = Workbench()
    assert bench.detect_language(FINNISH) == "fi"
    assert list(bench.extract_many([GERMAN, POLISH], "auto")) == [bench.extract(GERMAN, "de"), []]
    with pytest.raises(WorkbenchError, match="'pl'"):
        bench.extract(POLISH, "auto")


def test_all_texts_in_another_language_are_counted(cli, tmp_path):
    french = "Le glacier recule et la glace qui fond alimente la rivière dans une vallée de plus."
    rows = ({"text": text} for text in (ENGLISH, GERMAN, french, GERMAN, ENGLISH))
    outcome = cli("extract", records(tmp_path / "in.jsonl", *rows), "-l", "en")
    assert "do not look English: 3 of 5 (2 German, 1 French)" in outcome.err
    assert outcome.err.count("looks like") == 1


@pytest.mark.parametrize(
    ("lang", "sentence", "written", "base"),
    [
        ("de", "Wir leiden unter der {}.", "schwachen Konjunktur", "schwache Konjunktur"),
        ("de", "Wir setzen auf die {}.", "erneuerbaren Energien", "erneuerbare Energie"),
        ("de", "Sie wohnen in den {}.", "alten Häusern", "altes Haus"),
        ("de", "Das liegt an den {}.", "hohen Preisen", "hoher Preis"),
        ("de", "Sie stehen auf der {}.", "grünen Wiese", "grünen Wiese"),  # its gender is unknown
        ("de", "Wir reisen in die {}.", "Vereinigten Staaten", "Vereinigten Staaten"),
        ("fr", "Nous parlons des {}.", "Nations Unies", "Nations Unies"),
        ("de", "Wir helfen den {}.", "Kindern", "Kind"),
        ("fi", "Raitiovaunu lähtee {} aamulla.", "Kalasatamasta", "Kalasatama"),
        ("fi", "Hän asuu {}.", "vanhassa talossa", "vanha talo"),
        ("fi", "Puhuimme {}.", "kaupungin kirjastosta", "kaupungin kirjasto"),
        ("fi", "Hän asuu {}.", "suurimmassa talossa", "suurimmassa talossa"),
        ("fi", "Hän asuu {}.", "korkeassa talossa", "korkea talo"),
        ("fi", "Hän asuu {}.", "suuressa talossa", "suuri talo"),
        ("fi", "Annoin sen {}.", "kulkevalle miehelle", "kulkevalle miehelle"),
        ("fi", "Emme odota {}.", "sähköpulaa", "sähköpulaa"),  # the dictionary lacks it
        ("en", "We train the {} today.", "neural networks", "neural network"),
        ("en", "We study the {} today.", "rates of exchange", "rate of exchange"),
        ("en", "We like the {} today.", "training", "training"),
        ("en", "We live in the {} today.", "United States", "United States"),
        ("en", "They sweep the {} today.", "leaves", "leaf"),
        ("es", "Hablamos de las {}.", "energías renovables", "energía renovable"),
        ("es", "Hablamos de las {}.", "niñas pequeñas", "niña pequeña"),
        ("es", "Aceptamos las {}.", "tarjetas de crédito", "tarjeta de crédito"),
        ("fr", "Nous parlons des {}.", "réseaux sociaux", "réseau social"),
        ("fr", "Nous parlons des {}.", "banques centrales", "banque centrale"),
        ("it", "Parliamo delle {}.", "banche pubbliche", "banca pubblica"),
        ("pt", "Falamos das {}.", "eleições gerais", "eleição geral"),
        ("nl", "Wij houden van {}.", "lange vergaderingen", "lange vergadering"),
        ("nl", "Wij houden van {}.", "grote huizen", "grote huizen"),
        ("sv", "Vi bor i det {}.", "stora huset", "stort hus"),
        ("sv", "Vi lider av den {}.", "svaga konjunkturen", "svag konjunktur"),
        ("de", "Bitte die {} verbreitern.", "Spalte", "Spalte"),
        ("de", "Bitte die {} verbreitern.", "Spalten", "Spalte"),
        ("de", "Die {} steigen.", "Schulden", "Schulden"),
        ("de", "Wir sichern die {}.", "Benutzerdaten", "Benutzerdaten"),
        ("de", "Viele Gäste reisen nach {}.", "Siegen", "Siegen"),
        ("de", "Sie wohnt in {}.", "Gießen", "Gießen"),
        ("de", "Das Papier ist zum {} da.", "Drucken", "Drucken"),
        ("de", "Wir hören den {}.", "Donner", "Donner"),
        ("nl", "De {} in het formulier zijn leeg.", "velden", "veld"),
        ("nl", "Druk op de {}.", "toets", "toets"),
        ("nl", "Alle {} zijn leeg.", "kolommen", "kolom"),
        ("nl", "Wij kennen twee {}.", "talen", "taal"),
        ("sv", "Lars köper {}.", "nya båtar", "nya båtar"),
        ("sv", "Vi har en {}.", "boll", "boll"),
        ("sv", "Vi har en {}.", "dator", "dator"),
        ("sv", "Vi läser de här {}.", "böckerna", "bok"),
        ("sv", "Vi mötte {} i går.", "Wendy Carlos", "Wendy Carlos"),
        ("da", "Tryk på {}.", "knappen", "knappen"),
        ("da", "Det var et {}.", "angreb", "angreb"),
        ("fi", "Hän on kotoisin {}.", "Turusta", "Turusta"),
        ("fi", "Hän hakee {}.", "kaivoslupaa", "kaivoslupaa"),
        ("fi", "Etsin teosta {}.", "Laulu nukkumatista", "Laulu nukkumatista"),
        ("fi", "Arvot ovat näissä {}.", "soluissa", "soluissa"),
        ("fi", "Mietimme {} väriä.", "kaavan osien", "kaavan osien"),
        ("it", "Il {} è ricco.", "conte", "conte"),
        ("en", "We label the {} today.", "axes", "axes"),
        ("el", "Ορίστε τη {}.", "μεταβλητή", "μεταβλητή"),
        ("da", "Vi har en {}.", "databaseserver", "databaseserver"),
        ("es", "Hablamos de las {}.", "matrices", "matrices"),
        ("el", "Ανοίξτε τη {}.", "βάση δεδομένων", "βάση δεδομένων"),
        ("da", "Vi taler om den {}.", "danske regering", "danske regering"),
        ("el", "Μιλάμε για το τέλος της {}.", "οικονομικής κρίσης", "οικονομική κρίση"),
    ],
)
def test_a_base_form_is_grammatical_or_as_written(lang, sentence, written, base):
    (found,) = Workbench().extract(
        sentence.format(written), lang, lambda text: [written], base_forms=True
    )
    assert (found.text, found.base_form) == (written, base)


def test_a_phrase_that_is_not_in_the_text_stays_as_written():
    (found,) = Workbench().extract(ENGLISH, "en", lambda text: ["oceans"], base_forms=True)
    assert found.base_form == "oceans"


def test_base_forms_in_each_format(cli, tmp_path):
    path = records(tmp_path / "in.jsonl", {"id": "a", "text": GERMAN}, {"id": "b", "text": "12"})
    arguments = ("extract", path, "-l", "auto", "--base-forms", "--format")
    pair = ("schwachen Konjunktur", "schwache Konjunktur")

    record, _ = lines(cli(*arguments, "jsonl"))
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "csv").out.lstrip("\ufeff"))))

    assert pair in [
        (keyphrase["text"], keyphrase["base_form"]) for keyphrase in record["keyphrases"]
    ]
    assert (*pair, "de") in [(row["keyphrase"], row["base_form"], row["lang"]) for row in rows]
    assert rows[-1]["id"] == "b" and None not in rows[-1].values()
    assert all(" → ".join(pair) in cli(*arguments, name).out for name in ("table", "html"))


def test_base_forms_name_their_extra(monkeypatch):
    from workbench.text import morphology

    morphology._simplemma.cache_clear()
    monkeypatch.setitem(sys.modules, "simplemma", None)
    with pytest.raises(WorkbenchError, match=r"\[lemma\]"):
        Workbench().extract_many([], "de", base_forms=True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_excluded_phrases_give_way_to_the_next(cli, tmp_path, encoding):
    (tmp_path / "a.txt").write_text("Oaks, elm, ash tree, fir, yew, ash.")
    (tmp_path / "no.txt").write_text('# trees\r\nOAK\r\n\r\n"ash", firs\r\n', encoding)
    options = ("-m", "firstphrases", "--top", 3, "--exclude", tmp_path / "no.txt")
    (record,) = lines(cli("extract", tmp_path / "a.txt", "-l", "en", "--format", "jsonl", *options))
    assert texts_of(record) == ["elm", "ash tree", "yew"]


def test_a_missing_list_of_phrases_is_an_error(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Oaks")
    assert (
        "no.txt"
        in cli("extract", tmp_path / "a.txt", "-l", "en", "--exclude", "no.txt", status=2).err
    )


def test_exclude_takes_phrases_in_python():
    found = Workbench().extract("Oaks, elm", "en", "firstphrases", exclude=["oak"])
    assert [keyphrase.text for keyphrase in found] == ["elm"]


SUBJECTS = ["visserij", "visserij", "visserij", "landbouw", "landbouw", "spoorwegen"]
SPEECHES = [
    f"Voorzitter, {subject}, {word}, mevrouw de Voorzitter."
    for subject, word in zip(SUBJECTS, generated.WORDS, strict=False)
]


def test_a_collection_demotes_what_all_have_and_counts_its_phrases():
    found = Workbench().extract_collection([*SPEECHES, ""], "nl", "firstphrases", top=2)

    expected = [list(pair) for pair in zip(SUBJECTS, generated.WORDS, strict=False)]
    assert [[keyphrase.text for keyphrase in phrases] for phrases in found.documents] == [
        *expected,
        [],
    ]
    assert [(e.text, e.documents) for e in found.keyphrases] == [("visserij", 3), ("landbouw", 2)]
    assert [(e.text, e.documents) for e in found.common] == [("Voorzitter", 6), ("mevrouw", 6)]


def test_a_formula_is_demoted_with_its_common_word():
    texts = [
        f"{'Madam' if n % 2 else 'Mister'} President, {w}"
        for n, w in enumerate(generated.WORDS[:8])
    ]
    found = Workbench().extract_collection(texts, "en", "tfidf:min_count=1", top=1)
    assert {"President", "Madam President", "Mister President"} == {e.text for e in found.common}


def test_a_collection_keeps_scores_in_order_and_explains_them():
    found = Workbench().extract_collection(SPEECHES, "nl", explain=True)
    for phrases in found.documents:
        scores = [keyphrase.score for keyphrase in phrases]
        assert scores == sorted(scores, reverse=True) and "Voorzitter" not in phrases[0].text
        assert scores == pytest.approx(
            [sum(keyphrase.features.values()) for keyphrase in phrases], abs=1e-3
        )


def test_the_collections_lists_never_stand_among_records(cli, tmp_path):
    path = records(tmp_path / "in.jsonl", *({"text": text} for text in SPEECHES))
    arguments = ("extract", path, "-l", "nl", "-m", "firstphrases", "--collection", "--format")

    as_records = cli(*arguments, "jsonl")

    assert len(lines(as_records)) == 6 and "3  visserij" in as_records.err
    assert "3  visserij" in cli(*arguments, "table").out
    assert "<bdi>visserij</bdi>&nbsp;<b>3</b>" in cli(*arguments, "html").out


def test_two_texts_are_no_collection(caplog):
    found = Workbench().extract_collection(SPEECHES[:2], "nl", "firstphrases")
    assert found.documents[0][0].text == "Voorzitter" and "needs 3 texts" in caplog.text


def test_a_whole_page_is_html_wherever_it_comes_from(cli, tmp_path):
    page = (
        '<!DOCTYPE html><html><div role="navigation"><div>Shop</div>Basket</div><p hidden>Ice'
        '<div style="display: none">Cookies</div><input hidden><div hidden>Secret</div><p>Glacier'
    )
    (record,) = lines(
        cli(
            "extract",
            records(tmp_path / "a.jsonl", {"text": page}),
            "-l",
            "en",
            "--format",
            "jsonl",
        )
    )
    found = Workbench().extract(page, "en")
    assert sorted(texts_of(record)) == sorted(keyphrase.text for keyphrase in found) == ["Glacier"]
    assert len(Workbench().extract(page, "en", markup="plain")) > 2


def test_an_excluded_word_is_not_shown_as_a_base_form():
    text, options = "Suomen metsissä kasvaa vanhoja puita.", {"base_forms": True, "top": 30}
    assert "puu" in [
        keyphrase.base_form for keyphrase in Workbench().extract(text, "fi", **options)
    ]
    found = Workbench().extract(text, "fi", exclude=["puu"], **options)
    assert found and "puita" not in [keyphrase.text for keyphrase in found]
