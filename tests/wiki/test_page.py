import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scripts.count_lost_subjects import loses_subject
from workbench.language import load_language
from workbench.runtime.workers import Workers
from workbench.wiki import markup
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Page
from workbench.wiki.site import Site
from workbench.wiki.sources import WikiFiles, read_articles

LANGUAGES = ["da", "de", "el", "en", "es", "fi", "fr", "it", "nl", "pt", "sv"]


def article(lang, wikitext):
    return Page(Site(lang, load_language(lang).wikipedia), "Title", wikitext).article()


@pytest.mark.parametrize(
    ("lang", "wikitext", "text", "links"),
    [
        (
            "de",
            "[[Datei:x.png|mini|90px|Ein [[Turm]]]] Burgen stehen. [[Kategorie:Bau]]",
            "Burgen stehen.",
            ("Turm",),
        ),
        ("sv", "Bron mäter {{formatnum:840}} meter.", "Bron mäter 840 meter.", ()),
        ("sv", "Bron mäter {{okänd|{{a}}}} meter.", "Bron mäter … meter.", ()),
        (
            "en",
            "Owls hunt.<ref name=a/> Mice hide.<ref>Atlas</ref>\n{|\n! rowspan=3 | Prey\n|}",
            "Owls hunt. Mice hide.",
            (),
        ),
        ("en", "A {{nowrap|[[sea_wind#Causes|wind]]}} blows", "A wind blows", ("Sea wind",)),
        ("en", "<!-- [[A]] -->Type <nowiki>[[B]]</nowiki>", "Type [[B]]", ()),
        ("en", "[[CSI: Miami]] ran.[[fi:Olut]]", "CSI: Miami ran.", ("CSI: Miami",)),
        ("en", "a\nb\n==Notes==\n===X===\n[[c]]\n==Use==\n*d\n*e", "a b\n\nUse\n\nd\n\ne", ("C",)),
        ("fr", "l'''eau'' et '''le''' vin", "l'eau et le vin", ()),
    ],
)
def test_prose_and_links(lang, wikitext, text, links):
    found = article(lang, wikitext)
    assert (found.text, found.links) == (text, links)


def test_a_link_trail_belongs_to_the_word_and_the_language_link_names_the_topic():
    found = article("fi", "[[metsä]]ssä [[en:Forest]]")
    assert (found.text, found.topic) == ("metsässä", "Forest")
    assert found.anchors == {"Metsä": ("metsässä",)}


@pytest.mark.parametrize("piece", ["{{a|", "{", "[[a|", "word " * 30])
def test_an_unclosed_deep_or_huge_page_is_refused(piece):
    with pytest.raises(BrokenPageError):
        article("en", piece * 50_000)


@pytest.mark.parametrize("piece", ["<ref>", "<nowiki>", "\n{|", "<!--", "<b>"])
def test_many_unclosed_elements_leave_the_prose_before_them(piece):
    assert article("en", "Owls hunt." + piece * 50_000).text == "Owls hunt."


@given(st.lists(st.sampled_from([*"{}[]|='<>:a \n", "{{", "}}", "[[", "]]", "<ref>", "lang|"])))
def test_no_markup_crashes_the_cleaner_or_leaves_a_stand_in(pieces):
    with suppress(BrokenPageError):
        assert not re.search("[\x01\x02]", article("en", "".join(pieces)).text)


def test_real_dumps_leave_markup_in_under_a_thousandth_of_the_words(real_data):
    paths = sorted(real_data.glob("wikipedia/*/*.xml.bz2"))
    assert len(paths) >= 11
    for path in paths:
        language = load_language(path.parent.name)
        wiki = language.wikipedia
        names = "|".join(["File", "Category", *wiki.file_namespaces, *wiki.category_namespaces])
        markup = re.compile(
            rf"\[\[|\]\]|[{{}}|]|''|==|</?[a-z]|&\w+;|__|\dpx|\w=\"|http|\.(jpg|png|svg)|({names}):\w"
        )
        words = " ".join(a.text for a in read_articles([path], language, Workers(1))).split()
        assert sum(map(bool, map(markup.search, words))) < len(words) / 1000, path


@pytest.mark.parametrize(
    ("lang", "wikitext", "text"),
    [
        *(
            (lang, "L{{'}}" + "'" * 3 + "algorithmique" + "'" * 3, "L'algorithmique")
            for lang in ("fr", "it", "en")
        ),
        ("fr", "au début du {{XXe siècle}}. Il", "au début du XXe siècle. Il"),
        ("fr", "au {{IIIe siècle av. J.-C.}}", "au IIIe siècle av. J.-C."),
        ("fr", "Otton {{Ier}}, le 265{{e}} pape", "Otton Ier, le 265e pape"),
        ("fr", "le {{84e|Congrès}} mondial", "le 84e Congrès mondial"),
        ("fr", "{{souverain2|Urbain IV}} et {{souverain2|Jean II (roi)}}", "Urbain IV et Jean II"),
        ("fr", "le {{Lien|fr=Grand Canal}} et {{Lien|trad=A|texte=B}}", "le Grand Canal et B"),
        ("fr", "le mot {{anglais|road}} vient", "le mot road vient"),
        ("de", "Bier ({{itS|birra}})", "Bier (italienisch birra)"),
        ("de", "Bier ({{ruS|пиво}})", "Bier (пиво)"),
        ("de", "Der {{Bus|Linie}} fährt", "Der … fährt"),
        ("pt", "o {{ill|Foo Bar|en}} e {{ill|en|Baz}}", "o Foo Bar e Baz"),
        ("en", "1914{{ndash}}1918, cost{{nbsp}}benefit", "1914–1918, cost benefit"),
        ("es", "45{{esd}}km y {{esd|3 m}}.", "45 km y 3 m."),
        ("en", "It is {{convert|5|to|7|km|mi}}.", "It is 5 to 7 km."),
        ("en", "It is {{convert|6|ft|2|in|m}}.", "It is 6 ft 2 in."),
        ("en", "It is {{convert|5|km|0|abbr=on}}.", "It is 5 km."),
        ("pt", "O {{PBPE|ônibus|autocarro}} é quente.", "O ônibus ou autocarro é quente."),
        ("pt", "O {{PEPB2|autocarro}} é quente.", "O autocarro é quente."),
        *((lang, "a {{convert|12|m|ft}}.", "a 12 m.") for lang in LANGUAGES),
        ("fi", "on {{muunna|12|m|ft}}.", "on 12 m."),
        ("it", "misura {{Converti|12|m|ft}}.", "misura 12 m."),
        ("sv", "född {{Födelsedatum|1620|1|2}}, i byn", "född 2 januari 1620, i byn"),
        ("sv", "död {{dödsdatum och ålder|1690|12|03|1620|1|2}}.", "död 3 december 1690."),
        ("sv", "från {{Startdatum|1620}}.", "från 1620."),
        ("da", "født {{Fødselsdato og alder|1620|3|2}}.", "født 2. marts 1620."),
        ("el", "στις {{Ημερομηνία γέννησης|1620|5|2}}.", "στις 2 Μαΐου 1620."),
        ("fi", "s. {{Syntymäaika ja ikä|2|1|1620}}.", "s. 2. tammikuuta 1620."),
        ("fi", "k. {{Kuolinaika ja ikä|2|1|1620|3|12|1690}}.", "k. 3.12.1690."),
        (
            "it",
            "il {{Data|2|giugno|1620}} e il {{data|3|7|1621}}.",
            "il 2 giugno 1620 e il 3 luglio 1621.",
        ),
        ("nl", "op {{Geboortedatum en leeftijd|1620|10|2}}.", "op 2 oktober 1620."),
        ("es", "el {{Fecha|2|1|1620}}.", "el 2 de enero de 1620."),
        ("pt", "em {{dni|2|3|1620|si}}.", "em 2 de março de 1620."),
        ("en", "born {{birth date|df=y|1620|1|2}}.", "born 2 January 1620."),
        ("en", "'''{{PAGENAME}}''' is a village.", "Title is a village."),
        ("nl", "Een dorp.\n== Externe verwijzingen ==\n* Kaart", "Een dorp."),
        ("en", "Sea{{sfn|Ross|2001}} ice{{cn}} melts", "Sea ice melts"),
        (
            "en",
            "A.\n{| class=x\n|-\n| one || two\n{{end}}\nThen prose.\n==H==",
            "A.\n\nThen prose.\n\nH",
        ),
        ("en", "A.\n{|\n| one\n{{row}}\n| two\nmore\n{{end}} \n\nThen.", "A.\n\nThen."),
        ("en", "A.\n{|\n| one\n{{flag}}\nstill the cell\n|}\nThen.", "A.\n\nThen."),
    ],
)
def test_templates_show_what_a_reader_sees(lang, wikitext, text):
    assert article(lang, wikitext).text == text


@pytest.mark.parametrize(
    ("lang", "wikitext", "links"),
    [
        ("en", "{{Main|History of beer}}\n{{See also|Ale}}", ("History of beer", "Ale")),
        (
            "en",
            "{{ see_also | ale#Use |Lager{{!}}lagers|l1=Stout|3=Mead}}",
            ("Ale", "Lager", "Mead"),
        ),
        ("en", "{{Main|Ale|l1={{lang|fr|Bière}}}}{{Further|[[Hop|hops]]}}", ("Hop", "Ale")),
        ("en", "{{Maine|Ale}}<!-- {{Main|Mead}} -->{{Main|Category:Beer|Title}}", ()),
        ("fr", "{{Article détaillé|Bière}}{{article_détaillé|Malt}}", ("Bière", "Malt")),
        ("el", "{{κύριο|Μπίρα}}", ("Μπίρα",)),
    ],
)
def test_main_and_its_kin_give_links_and_no_text(lang, wikitext, links):
    page = Page(Site(lang, load_language(lang).wikipedia), "Title", wikitext)
    assert (page.article().text, page.article().links, page.links()) == ("", links, links)


def test_only_unlisted_templates_inside_a_sentence_count_as_dropped():
    wikitext = """{{Infobox|a={{inner}}}}
A {{ship|{{inner}}}} sails at 3{{knots}}kn, {{nowrap|or so}}.{{note}} It sank{{note}}.
* Author {{isbn}}"""
    assert article("en", wikitext).dropped_templates == ("Ship", "Knots")


@pytest.mark.parametrize(
    ("arguments", "text", "links"),
    [
        (
            "LuogoNascita=Rivalta|AnnoNascita=1880|Attività=scultrice|Nazionalità=svizzera"
            "|PostNazionalità=, autrice di [[fontana|fontane]]",
            "Lia Conti (Rivalta, 1880) è scultrice svizzera, autrice di fontane.",
            {"Rivalta", "Fontana"},
        ),
        (
            "PostCognomeVirgola=detta Lina|GiornoMeseNascita=3 maggio|AnnoNascita=1880"
            "|LuogoMorte=Ponte|LuogoMorteLink=Ponte (Svizzera)|AnnoMorte=1950"
            "|Attività=poetessa|Attività2=attrice|Attività3=sarta|Nazionalità=svizzera",
            "Lia Conti, detta Lina (3 maggio 1880 – Ponte, 1950) è poetessa, attrice e sarta "
            "svizzera.",
            {"Ponte (Svizzera)"},
        ),
        (
            "AnnoNascita=1880|PreAttività=fu una|Attività=poetessa|Attività2=sarta|LuogoMorte=",
            "Lia Conti (1880) fu una poetessa e sarta.",
            set(),
        ),
        (
            "AnnoNascita=1880|Attività=politica|FineIncipit=guidò la [[valle]]",
            "Lia Conti (1880) guidò la valle.",
            {"Valle"},
        ),
    ],
)
def test_an_italian_biography_has_its_first_sentence(arguments, text, links):
    wikitext = "{{Bio\n|Nome = Lia\n|Cognome = Conti\n|Sesso = F\n|" + arguments + "\n}}"
    page = Page(Site("it", load_language("it").wikipedia), "Lia Conti", wikitext)
    assert page.article(lead=True).text == text
    assert set(page.links()) == set(page.article().links) == links


def test_a_template_keeps_its_words_however_many_links_it_holds():
    assert article("en", "{{quote|" + "[[a|b]] " * 60 + "|Ann}}").text == " ".join("b" * 60)


VALUES = st.lists(st.sampled_from(["a", " ", "[[c|d=e]]", "[[File:f|g [[h|i]] j]]", "[k]"]))


@given(st.lists(st.tuples(st.sampled_from(["", " b =", "2=", "=", "n=m="]), VALUES), min_size=1))
def test_arguments_are_split_as_another_parser_splits_them(arguments):
    parse = pytest.importorskip("mwparserfromhell").parse
    text = "|".join(name + "".join(value) for name, value in arguments)
    (call,) = parse("{{name|" + text + "}}").filter_templates(recursive=False)
    expected = {str(given.name).strip(): str(given.value).strip() for given in call.params}
    assert markup._arguments(text) == expected


def test_real_italian_biographies_keep_their_subject(real_data):
    italian = load_language("it")
    dump = WikiFiles([real_data / "wikipedia/it/itwiki-2013-head.xml.bz2"], italian, Workers(1))
    pages = (page for batch in dump.batches("Reading") for page in batch.entries())
    biographies = [page for page in pages if re.search(r"\{\{\s*[Bb]io\b", page.wikitext)]
    assert len(biographies) == 52
    assert [page.title for page in biographies if loses_subject(page, italian)] == []
