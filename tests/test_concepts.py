"""A collection gives each concept one tag, and different concepts different ones."""

import csv
import json
import random
import re
import time

import pytest

from workbench import Keyphrase, Workbench
from workbench.extraction.collection import rank_collection
from workbench.io.documents import Text
from workbench.language import load_language
from workbench.render.keyphrases import Layout, render


def collect(documents, lang="en", top=10):
    """A document is its text, then its phrases from the best down."""

    def phrase(given, place, text):
        if isinstance(given, Keyphrase):
            return given
        start = text.find(given)
        return Keyphrase(given, -place, ((start, start + len(given)),) if start >= 0 else ())

    extracted = [
        ([phrase(one, n, text) for n, one in enumerate(phrases)], Text("", text, lang=lang))
        for text, *phrases in documents
    ]
    return rank_collection(extracted, load_language, top)


def tags(documents, lang="en"):
    return [phrase.tag for found in collect(documents, lang).documents for phrase in found]


def tags_of_spellings(spellings, lang="en"):
    return tags([("", spelling) for spelling in spellings.split(", ")], lang)


def counted(phrases):
    return [(phrase.text, phrase.documents) for phrase in phrases]


@pytest.mark.parametrize(
    ("lang", "spellings"),
    [
        ("da", "test, Test, testen, tests, TEST"),
        ("de", "Test, Tests, TEST"),
        ("de", "Online-Portal, Onlineportals, Online Portale"),
        ("el", "δοκιμή, Δοκιμές, ΔΟΚΙΜΗ, δοκιμών"),
        ("en", "email, e-mail, E-mails, e mail"),
        ("en", "machine learning, machine-learning, Machine Learning, MACHINE LEARNING"),
        ("en", "COVID-19, Covid 19, covid19"),
        ("en", "SVM, SVMs, svm, S.V.M."),
        ("en", "Newton method, Newton's method, Newton’s methods"),
        ("es", "prueba, Pruebas"),
        ("fi", "yritys, Yritykset, yrityksiä, yritysten"),
        ("fi", "EU, EU:n, EU:ssa"),
        ("fr", "plateforme, plate-forme, Plates-formes"),
        ("it", "prova, Prove"),
        ("nl", "test, tests, Test, testen"),
        ("nl", "tv, tv, TV, tv's"),
        ("pt", "teste, Testes"),
        ("sv", "test, Testet, tester"),
    ],
)
def test_the_spellings_of_a_concept_have_one_tag(lang, spellings):
    assert len(set(tags_of_spellings(spellings, lang))) == 1


@pytest.mark.parametrize(
    "spellings",
    [
        "university, universe, general, generator, market, marketing",
        "C, C++, C#, C code, C# code, C++ code",
        "US, us, use, IT, it, WHO, who, AIDS, aid",
        "GPS, GP, GPS data, GP data, HTTP, HTTPS",
        "Model S, models, Windows 3 1, Windows 31",
        "PET, pet, pet",
        "malE, male, male",
        "LES, Les, Les",
        "👍, 👎",
    ],
)
def test_different_words_keep_their_own_tags(spellings):
    assert tags_of_spellings(spellings) == spellings.split(", ")


@pytest.mark.parametrize(
    ("lang", "definition", "short", "long"),
    [
        ("en", "We use a standard support vector machine (SVM).", "SVMs", "support vector machine"),
        ("en", "An SVM (support vector machine) is used.", "SVM", "Support Vector Machines"),
        ("en", "Support vector machines (SVMs; Cortes 1995)", "SVM", "support vector machine"),
        ("en", "Ask the Food and Drug Administration (FDA)", "FDA", "Food and Drug Administration"),
        ("en", "The “quality of service” (QoS) fell.", "QoS", "quality of service"),
        ("en", "It is all analytic algebra ( AA ) .", "AA", "analytic algebra"),
        ("de", "Die Europäische Zentralbank (EZB) tagt.", "EZB", "Europäischen Zentralbank"),
        ("fr", "Voici l'Union européenne (UE).", "UE", "Union européenne"),
        ("fr", "Un système d'information (SI) tombe.", "SI", "systèmes d'information"),
        ("fr", "Vu en électroencéphalographie (EEG).", "EEG", "électroencéphalographie"),
        ("fi", "Euroopan unionin (EU) jäsen", "EU:n", "Euroopan unioni"),
    ],
)
def test_an_acronym_joins_what_any_text_defines_it_as(lang, definition, short, long):
    uses = [("", short), ("", long), ("", long)]
    assert tags([(definition, "x"), *uses], lang) == ["x", long, long, long]
    assert tags(uses, lang) == [short, long, long]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We thank Carnegie Mellon (USA).", "USA", "Carnegie Mellon"),
        ("Plasmon resonance spectroscopy (SPR)", "SPR", "spectroscopy"),
        ("It is a protest (PT).", "PT", "protest"),
        ("See information technology (IT).", "it", "information technology"),
    ],
)
def test_not_all_brackets_define(text, short, long):
    assert tags([(text, short, long)]) == [short, long]


def test_an_acronym_with_two_meanings_goes_with_its_own_text():
    documents = [
        ("A personal computer (PC) is cheap.", "PC"),
        ("Is political correctness (PC) new?", "PCs"),
        ("", "personal computer"),
        ("The PC is here.", "PC"),
    ]
    computer = "personal computer"
    assert tags(documents) == [computer, "political correctness", computer, "PC"]


def topic(name, size):
    """Phrases of one word each, which no other topic has."""
    return [f"{name}{number}x" for number in range(size)]


@pytest.mark.parametrize(
    ("size", "shared", "tag"),
    [(30, 2, "MBP"), (30, 3, "maltose-binding protein"), (24, 0, "maltose-binding protein")],
)
def test_a_definition_does_not_reach_long_texts_on_another_topic(size, shared, tag):
    long, sugars = "maltose-binding protein", topic("sugar", 30)
    defining = (f"We fuse it to {long} (MBP).", "MBP", long, *sugars)
    using = ("MBP coats the nerves.", "MBP", *sugars[:shared], *topic("nerve", size - shared))

    found = collect([defining, using, ("", long), ("", long)]).documents

    assert [phrases[0].tag for phrases in found[:2]] == [long, tag]


def tags_in_sentences(sentences, lang):
    """The tag of each sentence's word in square brackets."""
    marked = sentences.split(" | ")
    return tags([(re.sub(r"[][]", "", one), re.split(r"[][]", one)[1]) for one in marked], lang)


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("da", "Vi vil [ændre] det. | Vi har [ændret] det. | Hun [ændrede] det."),
        ("de", "Wir wollen es [einführen]. | Es wurde [eingeführt]. | Wenn er es [einführt], gut."),
        ("de", "Ein [kurzer] Weg. | Ein [kürzerer] Weg. | Der [kürzeste] Weg."),
        ("en", "They will [fail]. | It often [fails] to start. | It has [failed] again."),
        ("en", "It has a [high] cost. | It has a [higher] cost. | It has the [highest] cost."),
        ("es", "Vamos a [luchar]. | Hemos [luchado] mucho. | Ellos [luchan] por eso."),
        ("fi", "[Kirjasto] on auki. | Tämä on [kirjastoni]. | Se toimii [kirjastona]."),
        ("fi", "[Kirjasto] on auki. | Myös [kirjastossakin] on tilaa."),
        ("fr", "Il faut [voter]. | Nous [votons] demain. | Il a [voté] hier."),
        ("nl", "De test [faalt] vaak. | De tests zullen [falen]. | Hij heeft [gefaald]."),
        ("sv", "En [stor] bil. | Ett [stort] hus. | Två [stora] hus. | Det [största] huset."),
    ],
)
def test_tenses_degrees_and_clitics_share_a_tag(lang, sentences):
    assert len(set(tags_in_sentences(sentences, lang))) == 1


@pytest.mark.parametrize(
    ("lang", "sentences"),
    [
        ("en", "The [meeting] was long. | We will [meet] them."),
        ("en", "The [clustering] is slow. | We [cluster] the points."),
        ("en", "The [unit] is small. | They have [united] the parties."),
        ("en", "We help [developed countries]. | We help [developing countries]."),
        ("en", "They [hoped] to win. | They [hopped] over it."),
        ("nl", "De tests zullen [falen]. | De appel [valt] van de boom."),
        ("fi", "[Laina] on kallis. | [Laki] on uusi. | [Ikkuna] on auki."),
    ],
)
def test_words_that_only_look_like_such_forms_stay_apart(lang, sentences):
    assert tags_in_sentences(sentences, lang) == re.findall(r"\[(.+?)]", sentences)


def test_the_tag_is_the_commonest_spelling_within_sentences():
    opening, inside = ("No. Pumps fail.", "Pumps"), ("The pump fails.", "pump")
    assert set(tags([opening, opening, inside])) == {"pump"}
    name, sloppy = ("We like Paris.", "Paris"), ("we like paris", "paris")
    assert set(tags([name, name, sloppy])) == {"Paris"}


def test_a_base_form_joins_and_names_its_phrase():
    geese = Keyphrase("geese", 1, base_form="goose")
    assert tags([("", geese), ("", geese), ("", "goose")]) == ["goose"] * 3


def test_a_list_has_a_tag_once_and_the_summary_counts_by_it():
    documents = [("", "e-mail", "emails", "spam", "virus"), ("", "email"), ("", "email", "spam")]

    found = collect(documents, top=2)

    assert [(one.text, one.tag) for one in found.documents[0]] == [
        ("e-mail", "email"),
        ("spam", "spam"),
    ]
    assert counted(found.keyphrases) == [("email", 3), ("spam", 2)] and found.unlisted == []


def test_a_concept_is_common_in_any_spelling_and_an_acronym_only_in_capitals():
    spellings = "e-mail", "email", "E-mails", "emails"
    documents = [(f"Send it by {spelling}.", spelling) for spelling in spellings]
    found = collect([*documents, ("Ask IT for it by email.", "IT", "email")])
    assert counted(found.common) == [("email", 5)]


def test_given_tags_stay_and_spread_to_their_concept():
    car = Keyphrase("car", 1, tag="automobiles", term_id="p1")
    firm, fruit = Keyphrase("Apple", 1, tag="Apple"), Keyphrase("apples", 1, tag="apple")
    documents = [("", car), ("", "Cars"), ("", "automobile"), ("", firm, fruit), ("", "apple")]

    found = [(one.tag, one.term_id) for phrases in collect(documents).documents for one in phrases]

    assert found == [("automobiles", "p1")] * 3 + [("Apple", None), *[("apple", None)] * 2]


def test_a_given_acronym_does_not_join_its_two_meanings():
    documents = [
        ("A personal computer (PC).", Keyphrase("PC", 1, tag="PC"), "personal computer"),
        ("On political correctness (PC).", "political correctness"),
    ]
    assert tags(documents) == ["PC", "personal computer", "political correctness"]


def with_vocabulary():
    term = Keyphrase("cars", 1, tag="<car>", term_id="=p1")
    own_id = Keyphrase("bus", 0.5, tag="bus", term_id="bus")
    lists = [(term, own_id, "trams"), ("car", "tram"), ("tram", "ferry")]
    return collect([("Dear sir", *phrases, Keyphrase("sir", -9)) for phrases in lists])


def test_what_the_vocabulary_lacks_is_listed_unless_it_is_demoted():
    assert counted(with_vocabulary().unlisted) == [("tram", 3), ("ferry", 1)]


def written(form, collection, **flags):
    documents = [(Text("1", "Dear sir"), {"": collection.documents[0][:3]})]
    return "".join(render(documents, Layout(form, **flags), collection))


def test_every_format_has_the_tag_and_the_terms_id():
    found = with_vocabulary()

    first, _, third = json.loads(written("jsonl", found))["keyphrases"]
    assert (first["tag"], first["term_id"]) == ("<car>", "=p1") and "term_id" not in third
    rows = list(csv.reader(written("csv", found, languages=True, terms=True).splitlines()))
    assert [row[6:] for row in rows[:2]] == [["lang", "tag", "term_id"], ["", "<car>", "'=p1"]]
    assert written("csv", found).splitlines()[0].endswith("features,tag")
    table, page = written("table", found), written("html", found)
    assert "cars → <car> [=p1]\n" in table and " bus\n" in table and "trams → tram\n" in table
    assert "cars → &lt;car&gt; [=p1]" in page
    assert "Not in the vocabulary" in table and "Not in the vocabulary" in page
    assert "vocabulary" not in written("table", collect([("", "tram")]))


@pytest.mark.parametrize("seed", range(20))
def test_nothing_depends_on_the_order_of_the_texts(seed):
    rng = random.Random(seed)
    texts = ["A personal computer (PC).", "PC (political correctness)", "E-mail it.", "By email."]
    phrases = ["PC", "PCs", "pc", "personal computers", "E-mail", "email", "emails", "IT", "it"]
    phrases += [Keyphrase("emails", -9, tag="mail"), Keyphrase("email", -9, tag="Mail")]
    documents = [(rng.choice(texts), *rng.sample(phrases, 3)) for _ in range(6)]
    order = rng.sample(range(6), 6)

    one, other = collect(documents), collect([documents[n] for n in order])

    assert other.documents == [one.documents[n] for n in order]
    assert (other.keyphrases, other.common) == (one.keyphrases, one.common)
    assert all(len({phrase.tag for phrase in found}) == len(found) for found in one.documents)


def test_the_command_keeps_text_and_spans(cli, tmp_path):
    texts = ["De test faalt. De test is traag.", "De tests falen.", "Test mislukt. Test gestart."]
    (path := tmp_path / "in.csv").write_text("\n".join(["text", *texts]))

    result = cli("extract", path, "-l", "nl", "--collection", "--format", "jsonl")

    phrases = [one for line in result.out.splitlines() for one in json.loads(line)["keyphrases"]]
    found = [(one["text"], one["spans"][0]) for one in phrases if one["tag"] == "test"]
    assert found == [("test", [3, 7]), ("tests", [3, 8]), ("Test", [0, 4])]


@pytest.mark.parametrize(
    ("settings", "spellings"),
    [
        ("", ["e-pošta", "E-pošta", "epošta"]),
        ("[tokenizer]\nspaced = false\ndictionary = true", ["SVM 模型", "SVM模型", "svm模型"]),
    ],
)
def test_an_added_language_needs_no_rules(home, settings, spellings):
    (folder := home / "langs" / "xx").mkdir(parents=True)
    (folder / "language.toml").write_text(settings)
    (folder / "stopwords.txt").write_text("a")

    found = Workbench().extract_collection([*spellings, "学习"], "xx", lambda text: [text])

    assert len({phrases[0].tag for phrases in found.documents}) == 2


@pytest.mark.parametrize("piece", ["(", "(AB)", "a (Aa ", "AB'", "-"])
def test_a_long_run_of_brackets_or_signs_is_quick(piece):
    start = time.process_time()
    collect([(piece * 5_000 + "(AB)", "x")])
    assert time.process_time() - start < 10


def test_a_stop_word_does_not_count_for_a_name_that_looks_like_its_form():
    # By the Finnish rules, Ona is a partitive of "on", which means "is".
    texts = [(f"{word} on hyvä.", word) for word in ("Ona", "Kirja", "Talo", "Meri")]

    assert collect(texts, "fi").common == []
