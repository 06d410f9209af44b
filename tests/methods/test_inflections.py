"""The rankers join the forms of a word, and keep apart the words that only share a stem."""

import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import Workbench, WorkbenchError
from workbench.language import INFLECTIONS, load_language, shipped_folder
from workbench.methods.ranker.model import SHIPPED_FOLDER
from workbench.sklearn import KeyphraseVectorizer

COMMUNITY = (
    "Our community manager wrote to the community about poor communication. Members of the "
    "community said that communication from support is slow. Better communication is the goal."
)
# Each row is a language, a sentence, two forms of one noun, and another noun with their stem.
WORDS = [
    ("en", "We saw the {} there.", "university", "universities", "universe"),
    ("en", "We saw the {} there.", "generator", "generators", "generation"),
    ("en", "We saw the {} there.", "organ", "organs", "organization"),
    ("en", "We saw the {} there.", "market", "markets", "marketing"),
    ("en", "We saw the {} there.", "computer", "computers", "computation"),
    ("de", "Wir sahen die {} dort.", "Spalte", "Spalten", "Spalt"),
    ("de", "Wir sahen den {} dort.", "Drucker", "Druckern", "Druck"),
    ("de", "Wir sahen die {} dort.", "Forderung", "Forderungen", "Förderung"),
    ("de", "Wir sahen das {} dort.", "Buch", "Bücher", "Buche"),
    ("nl", "Wij zagen de {} daar.", "speler", "spelers", "spel"),
    ("nl", "Wij zagen de {} daar.", "boom", "bomen", "boompje"),
    ("sv", "Vi såg en {} där.", "spelare", "spelarna", "spel"),
    ("sv", "Vi såg en {} där.", "dator", "datorn", "data"),
    ("de", "Wir sahen den {} dort.", "Fall", "Fälle", "Falle"),
    ("de", "Wir sahen den {} dort.", "Fisch", "Fische", "Fischer"),
    ("da", "Vi så en {} der.", "plan", "planer", "planet"),
    ("sv", "Vi såg en {} där.", "politik", "politiken", "politiker"),
    ("da", "Vi så en {} der.", "musiker", "musikerne", "musik"),
    ("da", "Vi så en {} der.", "sikkerhed", "sikkerheden", "sikker"),
    ("fi", "Tämä {} on täällä.", "kirja", "kirjat", "kirje"),
    ("fr", "Nous voyons la {} ici.", "porte", "portes", "port"),
    ("fr", "Nous voyons la {} ici.", "commune", "communes", "commun"),
    ("es", "Vemos la {} aquí.", "casa", "casas", "caso"),
    ("es", "Vemos la {} aquí.", "comunidad", "comunidades", "comuna"),
    ("pt", "Vemos a {} aqui.", "porta", "portas", "porto"),
    ("pt", "Vemos a {} aqui.", "universidade", "universidades", "universo"),
    ("it", "Vediamo la {} qui.", "porta", "porte", "porto"),
    ("it", "Vediamo la {} qui.", "selezione", "selezioni", "selezionatore"),
    ("el", "Βλέπουμε τη {} εδώ.", "χώρα", "χώρες", "χώρος"),
    ("el", "Βλέπουμε τη {} εδώ.", "αρχή", "αρχές", "αρχείο"),
]


# The stemmer parts these.
PARTED = [
    ("en", "We saw the {} there.", "virus", "viruses"),
    ("en", "We saw the {} there.", "bus", "buses"),
    ("de", "Wir sahen die {} dort.", "Auto", "Autos"),
    ("nl", "Wij zagen de {} daar.", "wachtwoord", "wachtwoorden"),
    ("sv", "Vi såg en {} där.", "dator", "datorer"),
    ("sv", "Vi såg en {} där.", "faktura", "fakturan"),
    ("es", "Vemos la {} aquí.", "ciudad", "ciudades"),
    ("es", "Vemos la {} aquí.", "imagen", "imágenes"),
    ("pt", "Vemos o {} aqui.", "cartão", "cartões"),
    ("pt", "Vemos a {} aqui.", "rede social", "redes sociais"),
    ("el", "Βλέπουμε το {} εδώ.", "βιβλίο", "βιβλία"),
]


def spellings(text, lang, method=None, **options):
    """For each keyphrase, how its occurrences are written."""
    found = Workbench().extract(text, lang, method, top=200, **options)
    return [[text[start:end] for start, end in keyphrase.spans] for keyphrase in found]


@pytest.mark.parametrize(("lang", "sentence", "one", "inflected", "other"), WORDS)
def test_forms_join_and_words_stay_apart(lang, sentence, one, inflected, other):
    text = " ".join(map(sentence.format, (one, inflected, other, other)))

    found = spellings(text, lang)
    assert [one, inflected] in found and [other, other] in found

    kept = spellings(text, lang, exclude=[inflected])
    assert [one, inflected] not in kept and [other, other] in kept


@pytest.mark.parametrize(
    ("lang", "text", "forms"),
    [
        ("de", "Ein roter Wein ist da. Wir trinken {}.", ["roter Wein", "roten Wein"]),
        ("de", "Ein altes Haus ist da. Wir wohnen in {}.", ["altes Haus", "alten Häusern"]),
        ("sv", "En stor bil står här. Vi har {}.", ["stor bil", "stora bilar"]),
        ("fr", "Le réseau social est là. Les {} sont là.", ["réseau social", "réseaux sociaux"]),
        ("it", "La casa bianca è qui. Le {} sono qui.", ["casa bianca", "case bianche"]),
        ("es", "La luz verde está aquí. Las {} están aquí.", ["luz verde", "luz verde"]),
        ("en", "The test case is here. The {} are here.", ["test case", "test cases"]),
    ],
)
def test_a_phrase_joins_its_inflections(lang, text, forms):
    assert forms in spellings(text.format(forms[1]), lang)


@pytest.mark.parametrize(("lang", "sentence", "one", "inflected"), PARTED)
def test_forms_join_whatever_their_stems(lang, sentence, one, inflected):
    text = " ".join(map(sentence.format, (one, inflected)))
    assert [one, inflected] in spellings(text, lang)
    assert [one, inflected] not in spellings(text, lang, exclude=[one.upper()])


def test_a_verb_joins_its_tenses():
    text = "The pump often fails, and it failed again today. It has failed since the storm."
    assert ["fails", "failed", "failed"] in spellings(text, "en")


def test_a_topic_is_not_hidden_by_a_commoner_word_with_its_stem():
    text = (
        "Production stopped because the generator failed. In general the generator is reliable, "
        "and in general we test it, but in general nobody checks the product. Productivity fell."
    )
    found = spellings(text, "en")
    assert ["generator"] * 2 in found[:3]
    assert ["Productivity"] in found and ["Production"] in found and ["product"] in found


def test_a_word_is_not_generic_for_its_stem():
    text = "The person has a strong personality. The personality of a person may change."
    found = Workbench().extract(text, "en", top=50, explain=True)
    filler = {keyphrase.text: keyphrase.features["filler"] for keyphrase in found}
    assert filler["person"] < filler["personality"] - 1


def test_an_earlier_model_and_the_papers_methods_keep_to_stems(tmp_path):
    earlier = tmp_path / "model.json"
    earlier.write_text(
        json.dumps(json.loads((SHIPPED_FOLDER / "shipped.json").read_text()) | {"format": 2})
    )

    assert ["community"] * 3 in spellings(COMMUNITY, "en")
    for method in f"ranker:model={earlier}", "kpminer":
        assert max(map(len, spellings(COMMUNITY, "en", method))) == 6


def test_columns_and_collections_go_by_words():
    texts = ["The university.", "The universities.", "The university.", "The universe."]

    names = KeyphraseVectorizer("en").fit(texts).get_feature_names_out()
    collection = Workbench().extract_collection(texts, "en")

    assert list(names) == ["universe", "university"]
    assert [(phrase.text, phrase.documents) for phrase in collection.common] == [("university", 3)]


@pytest.mark.parametrize("lang", ["de", "el", "fi"])
@given(text=st.text("abeinsäßαάςΣİ'-+ 1", max_size=30))
def test_any_text_has_a_key_for_each_of_its_words(lang, text):
    language = load_language(lang)
    words, stems = language.word_matcher.key(text), language.matcher().key(text)
    clitics = len(re.findall(language.word_matcher.clitics, text))
    assert len(stems.split()) - clitics <= len(words.split()) <= len(stems.split())


# Commas part different words, and spaces the forms of one.
PARADIGMS = {
    "da": "barn barnet børn, regel reglen regler, plads pladser, museum museet, test tests testen",
    "de": "Museum Museen, Thema Themen, Problem Probleme, App Apps, Studie Studien, Studium",
    "el": "προϊόν προϊόντα, τομέας τομείς, φορολογία φορολογίας",
    "en": "mouse mice, child children, analysis analyses, matrix matrices, Newton Newton's, aid, "
    "aids, gas gases, leaf leaves",
    "es": "luz luces, matriz matrices, casa casas, caso casos",
    "fi": "yritys yritykset yritystä yritysten, ihminen ihmiset ihmistä ihmisiä, ihme ihmeet, "
    "asiakas asiakkaan asiakkaiden, kauppa kaupat kauppoja, kaupunki kaupungissa, EU EU:n, "
    "kirja kirjoja kirjassa, kirje kirjeitä, kirjain kirjaimet, oikeus oikeudet oikeuksia, "
    "lapsi lasten, lasi lasit, tieto tiedot, tiede tieteen, tieteiskirja, tulos tulokset, tulo, "
    "vanhus vanhukset, vanhuus vanhuuden, sosiologi, sosiologia sosiologian, aine, aineisto",
    "fr": "opinion opinions, conflit conflits, travail travaux, œuvre oeuvres, cour, cours",
    "it": "uomo uomini, lettera lettere, studio studi, Turchia, turco turchi, partito, partita",
    "nl": "auto auto's, kind kinderen, stad steden, bijlage bijlagen, Nederland, Nederlandse",
    "pt": "mês meses, perfil perfis, réptil répteis, pai pais, país países",
    "sv": "bok böcker, land länder, sida sidan sidor, regel regler, program programmen, EU EU:s",
}


@pytest.mark.parametrize("lang", PARADIGMS)
def test_the_forms_of_a_word_have_one_key_of_their_own(lang):
    matcher = load_language(lang).word_matcher
    keys = [set(matcher.keys(forms.split())) for forms in PARADIGMS[lang].split(",")]
    assert all(len(of_word) == 1 for of_word in keys), keys
    assert len(set.union(*keys)) == len(keys), keys


def own_english(home):
    folder = home / "langs" / "en"
    folder.mkdir(parents=True)
    for name in "language.toml", "stopwords.txt":
        shutil.copy(shipped_folder() / "en" / name, folder)
    return folder


def test_a_users_rules_replace_the_shipped_ones_and_no_stored_answer_outlives_them(home):
    bench, folder = Workbench(), own_english(home)
    bench.import_gold([{"text": COMMUNITY, "keyphrases": ["support"]}], "en", "set")

    def phrases():
        report = bench.evaluate("set", methods="ranker:model=shipped", k=50, jobs=1)
        return report.per_document()["keyphrases"][0]

    assert "communication" in phrases()
    (folder / INFLECTIONS).write_text("nouns = [['(ity|ication)$', '']]")
    assert "communication" not in phrases()
    assert max(map(len, spellings(COMMUNITY, "en"))) == 6


@pytest.mark.parametrize("rules", ["nouns", "others", "verbs", "adjectives", "doubtful"])
def test_a_broken_rule_is_named(home, rules):
    (own_english(home) / INFLECTIONS).write_text(f"{rules} = [['(s$', '']]")
    with pytest.raises(WorkbenchError, match=r"inflections\.toml: '\(s\$' is a broken pattern"):
        Workbench().extract(COMMUNITY, "en")
