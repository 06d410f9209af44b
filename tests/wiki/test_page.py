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
