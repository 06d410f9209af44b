"""No ranker gives a greeting or a sign-off, unless the text is about it."""

import json
from importlib.resources import files

import pytest

from workbench import Workbench
from workbench.methods.ranker.model import SHIPPED_FOLDER

# A language, what opens a letter, its one topic, and what closes it.
LETTERS = [
    ("en", "Hi team,", "the printer is broken.", "Thanks in advance. Best regards"),
    ("en", "Good morning,\n", "the printer is broken.", "\nKind regards"),
    ("en", "Re: Dear Sir or Madam,", "the printer is broken.", "Best wishes"),
    ("de", "Hallo zusammen,", "der Drucker ist kaputt.", "Mit freundlichen Grüßen"),
    ("de", "Sehr geehrte Damen und Herren,", "der Drucker ist kaputt.", "Vielen Dank im Voraus"),
    ("de", "Guten Tag,", "der Drucker ist kaputt.", "Liebe Grüße"),
    ("de", "Grüß Gott.", "das Paket fehlt.", "Danke"),
    # No list has these.
    ("de", "Sali mitenand,\r\n", "die Rechnung fehlt.", "\r\nBis bald,\r\nAnna Keller\r\n"),
    ("en", "Morning all,\n\n", "the build is red.", "\n\nTake care,\nBob"),
    ("it", "Gentile assistenza,\n", "la stampante è rotta.", "\nA presto,\nLuca"),
    ("nl", "Goedemorgen,", "de printer is kapot.", "Met vriendelijke groet"),
    ("sv", "Hej allihop,", "skrivaren är trasig.", "Tack på förhand. Vänliga hälsningar"),
    ("da", "Hej,", "printeren er defekt.", "På forhånd tak. Med venlig hilsen"),
    ("fi", "Hyvää huomenta,", "tulostin on rikki.", "Kiitos etukäteen. Ystävällisin terveisin"),
    ("fr", "Bonjour à tous,", "l'imprimante est cassée.", "Merci d'avance. Bien cordialement"),
    ("es", "Buenos días,", "la impresora está rota.", "Gracias de antemano. Un cordial saludo"),
    ("it", "Buongiorno,", "la stampante è rotta.", "Grazie in anticipo. Cordiali saluti"),
    ("pt", "Bom dia,", "a impressora está avariada.", "Muito obrigado. Melhores cumprimentos"),
    ("el", "Καλημέρα σας,", "ο εκτυπωτής χάλασε.", "Ευχαριστώ εκ των προτέρων. Φιλικά"),
]


def outside(topic, text, keyphrases):
    start = text.index(topic)
    spans = {span: keyphrase.text for keyphrase in keyphrases for span in keyphrase.spans}
    return [phrase for (a, b), phrase in spans.items() if a < start or b > start + len(topic)]


@pytest.mark.parametrize(("lang", "opening", "topic", "closing"), LETTERS)
def test_a_letter_gives_only_its_topic(lang, opening, topic, closing):
    text = f"{opening} {topic} {closing}"
    found = Workbench().extract(text, lang, top=50)
    assert found and outside(topic, text, found) == []


def test_with_a_trained_model_and_an_earlier_one(tmp_path):
    bench, earlier = Workbench(), tmp_path / "model.json"
    bench.build_gold("de", "set", files("workbench.gold") / "demo" / "de.xml", min_links=2, jobs=1)
    bench.train("set", methods="ranker", jobs=1)
    earlier.write_text(
        json.dumps(json.loads((SHIPPED_FOLDER / "shipped.json").read_text()) | {"format": 2})
    )
    _, opening, topic, closing = LETTERS[3]
    text = f"{opening} {topic} {closing}"

    for method in "ranker", f"ranker:model={earlier}":
        found = bench.extract(text, "de", method, top=50)
        assert found and outside(topic, text, found) == []


@pytest.mark.parametrize(
    ("lang", "text", "topic"),
    [
        ("en", "Hello Kitty is a cat. Hello Kitty wears a red bow.", "Hello Kitty"),
        ("fr", "Flaubert a écrit Madame Bovary en cinq ans.", "Madame Bovary"),
        ("en", "The advance of the glacier is slow. The team measures it.", "advance"),
        ("en", "Thanks. The team has lost the final, but the team goes on.", "team"),
        ("fr", "Le salut de l'âme est au centre. Le salut vient de la foi.", "salut"),
        ("en", "Apples,\npears,\nplums,\ncherries", "Apples"),
        ("en", "Apples,\npears,\nplums,\ncherries", "plums"),
        ("de", "Viele Kollegen haben die Grippe.", "Kollegen"),
        ("de", "Bitte den Drucker prüfen. Danke für die Rechnung.", "Rechnung"),
    ],
)
def test_a_listed_word_may_be_a_topic(lang, text, topic):
    assert topic in [keyphrase.text for keyphrase in Workbench().extract(text, lang, top=50)]


def test_a_title_gets_no_phrase_that_only_recombines_better_ones():
    found = Workbench().extract("Printer jams on floor 3", "en")
    assert sorted(keyphrase.text for keyphrase in found) == ["Printer jams", "floor"]


def test_no_filler_says_what_it_cannot_do_in_an_added_language(home, caplog):
    folder = home / "langs" / "xx"
    folder.mkdir(parents=True)
    (folder / "language.toml").write_text('name = "Testish"')
    (folder / "stopwords.txt").write_text("the a of")
    (folder / "filler.toml").write_text('generic = "thing"')
    bench, text = Workbench(), "The thing. The thing. The glacier of a fjord. The glacier."
    bench.build_reference(files("workbench.gold") / "demo" / "en.xml", "xx", jobs=1)

    everything, kept = (bench.extract(text, "xx", filler=filler) for filler in (True, False))

    assert "thing" in [keyphrase.text for keyphrase in everything]
    assert "thing" not in [keyphrase.text for keyphrase in kept] and kept[0].text == "glacier"
    assert "Testish has no word classes, so --no-filler cannot tell its verbs" in caplog.text
