import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.language import load_language
from workbench.runtime.workers import Workers
from workbench.wiki.markup import BrokenPageError
from workbench.wiki.page import Page
from workbench.wiki.site import Site
from workbench.wiki.sources import read_articles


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
