import json
from hashlib import sha256
from xml.sax.saxutils import escape

import pytest

from workbench import Workbench


def build_gold(lang, name, paths, **options):
    Workbench().build_gold(lang, name, paths, **options)
    return Workbench().gold(name, lang)


def dump(path, pages):
    """In the oldest schema, which has neither <ns> nor <redirect>."""
    body = "".join(
        f"<page><title>{title}</title><revision><text>{escape(text)}</text></revision></page>"
        for title, text in pages.items()
    )
    path.write_text(f"<mediawiki>{body}</mediawiki>", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("lang", "pages", "expected"),
    [
        (
            "en",
            {
                "A": "[[b#History]] [[Old C]] [[D]] [[E]] [[1990]] [[File:x.png]] [[A]]",
                "B": "[[Alias of A]]",
                "Alias of A": "#REDIRECT [[A]]",
                "Old C": "#redirect [[C (letter)]]",
                "C (letter)": "[[A]]",
                "1990": "[[A]]",
                "D": "Alone",
                "E": "Boxed {{Navigation}}",
                "Template:Navigation": "[[A]]",
            },
            {"A": ("B", "C"), "B": ("A",), "C (letter)": ("A",)},
        ),
        (
            "en",
            {"Dune": "[[sea_wind#Causes|wind]]", "Sea wind": "[[dune]]"},
            {"Dune": ("Sea wind",), "Sea wind": ("Dune",)},
        ),
        (
            "de",
            {"Kahn": "#WEITERLEITUNG [[Boot]]", "Ruder": "[[Kahn]]", "Boot": "[[Ruder]]"},
            {"Boot": ("Ruder",), "Ruder": ("Boot",)},
        ),
    ],
)
def test_gold_is_the_reciprocal_links(tmp_path, home, lang, pages, expected):
    gold = build_gold(lang, "x", [dump(tmp_path / "a", pages)], min_links=1, rules="plain")
    assert {document.id: document.keyphrases for document in gold.documents} == expected


def test_build_from_several_files_then_list_and_export(tmp_path, cli):
    first = dump(tmp_path / "1.xml", {"Oak": "Oaks shade [[elm]]s."})
    second = tmp_path / "2.jsonl"
    second.write_text('{"title": "Elm", "text": "A tree.", "links": ["Oak"]}')
    cli("gold", "build", "-l", "en", "--name", "x", "--from", first, second, "--min-links", 1)
    # Five words. Both titles are gold in both: Oak's text has the two, and Elm's has neither.
    assert "en x 2 5 2.0 50.0%" in " ".join(cli("gold", "list").out.split())
    elm, oak = map(json.loads, cli("gold", "export", "x", "-l", "en").out.splitlines())
    assert (elm["keyphrases"], oak["link_texts"]) == (["Elm", "Oak"], [["elms"], []])
    assert "CC BY-SA" in oak["provenance"]["credit"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"title": "A"}', "line 1: Object missing required field `text`"),
        ('{"title": "A", "text": "a"}', "link to each other"),
        ("<mediawiki><page>", "cut short"),
        ("<mediawiki/>", "link to each other"),
        ('<!DOCTYPE m [<!ENTITY a "b">]><mediawiki>&a;</mediawiki>', "DOCTYPE"),
    ],
)
def test_bad_input_names_its_cause_and_stores_nothing(tmp_path, home, cli, content, cause):
    path = tmp_path / "input"
    path.write_text(content)
    assert cause in cli("gold", "build", "-l", "en", "--name", "x", "--from", path, status=2).err
    assert not home.exists()


def test_titles_words_and_limit_choose_the_documents(tmp_path, home, caplog):
    pages = {t: "[[A]] [[B]] [[C]] [[D]]" + " word" * n for n, t in enumerate("ABCD")}
    pages |= {"Alias": "#REDIRECT [[B]]", "Loop": "#REDIRECT [[Loop]]"}

    def chosen(pages, **options):
        paths = [dump(tmp_path / "a.xml", pages)]
        gold = build_gold("en", "x", paths, min_links=3, force=True, **options)
        return [document.id for document in gold.documents]

    assert chosen(pages, titles=["alias", "D", "Loop"]) == ["B", "D"]
    assert "lack: 1 ('Loop')" in caplog.text
    assert chosen(pages, min_words=6) == ["C", "D"]
    assert len(sample := chosen(pages, limit=2)) == 2
    assert chosen(dict(reversed(pages.items())), limit=2) == sample
    assert chosen(pages | {"A": pages["A"] + "{{open"}) == ["B", "C", "D"]
    assert "markup: 1 ('A')" in caplog.text


def gold_of(gold):
    return {document.id: document.keyphrases for document in gold.documents}


@pytest.mark.parametrize(
    ("lang", "dropped", "kept"),
    [
        (
            "en",
            ["May", "1908 in film", "List of ales", "Ale (disambiguation)"],
            ["Index of refraction", "1896 Summer Olympics"],
        ),
        (
            "fr",
            ["Mars (mois)", "1908 en littérature", "Liste des papes"],
            ["Mars", "Liste chaînée"],
        ),
        ("de", ["März", "Literaturjahr 1908", "Liste deutscher Biere"], ["Liste (Datenstruktur)"]),
        ("el", ["Μάιος", "1908 στον κινηματογράφο", "Κατάλογος χωρών"], ["Ελλάδα"]),
        ("fi", ["Toukokuu", "Musiikkivuosi 1908", "Luettelo oluista"], ["Kuu"]),
        ("sv", ["Mars (månad)", "Musikåret 1908", "Lista över öl"], ["Mars"]),
        ("da", ["Marts", "1908 i film", "Liste over øl"], ["Mars"]),
        ("nl", ["Augustus (maand)", "1908 in de film", "Lijst van bieren"], ["Augustus"]),
        ("it", ["Maggio", "Nati nel 1908", "Lista dei papi"], ["Lista concatenata"]),
        ("es", ["Mayo", "Cine en 1908", "Lista de papas"], ["Lista enlazada"]),
        ("pt", ["Maio", "1908 no cinema", "Lista de papas"], ["Lista ligada"]),
    ],
)
def test_months_series_and_lists_are_gold_only_by_the_plain_rules(tmp_path, lang, dropped, kept):
    pages = dict.fromkeys(dropped + kept, "[[Hub]]")
    path = dump(tmp_path / "a", {"Hub": " ".join(f"[[{title}]]" for title in pages)} | pages)

    clean = build_gold(lang, "clean", path, min_links=1)
    plain = build_gold(lang, "plain", path, min_links=1, rules="plain")

    assert set(gold_of(clean)) == {"Hub", *kept} and len(gold_of(clean)["Hub"]) == len(kept) + 1
    assert set(gold_of(plain)) == {"Hub", *dropped, *kept}
    assert [gold.provenance["settings"]["rules"] for gold in (clean, plain)] == ["clean", "plain"]


def test_links_in_main_count_and_disambiguation_pages_do_not(tmp_path):
    pages = {
        "Beer": "Beer is old. {{Main|History of beer}} See [[ale]], [[porter]] and [[May]].",
        "History of beer": "Of [[beer]].",
        "Ale": "A drink. {{See also|Beer}} <!-- {{dab}} -->",
        "Porter": "A [[beer]], or a job. {{disambiguation|surname}}",
        "May": "A month for [[beer]].",
    }
    path = dump(tmp_path / "a", pages)

    def beer(**options):
        return gold_of(build_gold("en", "x", path, min_links=1, force=True, **options))["Beer"]

    assert beer() == ("Ale", "Beer", "History of beer")
    assert beer(calendar=True) == ("Ale", "Beer", "History of beer", "May")
    assert beer(rules="plain") == ("May", "Porter")


def test_a_lead_keeps_the_gold_that_it_holds(tmp_path):
    beer = (
        "{{Infobox|kind=[[Drink]]}}Beer is [[Brewing|made]] from hops.\n"
        "== Kinds ==\n[[Hop]]s give [[ale]] its taste, as [[Yeast|made]] by yeast."
    )
    others = dict.fromkeys(["Drink", "Brewing", "Hop", "Yeast"], "Of [[beer]].")
    path = dump(tmp_path / "a", {"Beer": beer, "Ale": "Old.\n==Use==\n[[beer]]"} | others)

    gold = build_gold("en", "x", path, min_links=1, lead=True)

    # The others' leads don't name their subjects, which are gold all the same.
    expected = {title: ("Beer", title) for title in others}
    assert gold_of(gold) == {"Beer": ("Beer", "Brewing", "Hop")} | expected
    assert gold.documents[0].text == "Beer is made from hops."
    assert list(gold_of(build_gold("en", "y", path, min_links=2, lead=True, limit=1))) == ["Beer"]


def test_articles_as_json_need_their_lead(tmp_path, cli):
    records = [
        {"title": "Oak", "text": "An elm. Ash.", "lead": "An elm.", "links": ["Elm", "Ash"]},
        *({"title": text, "text": "", "links": ["Oak"]} for text in ("Elm", "Ash")),
    ]
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    assert gold_of(build_gold("en", "x", path, min_links=1, lead=True)) == {"Oak": ("Elm", "Oak")}

    path.write_text(path.read_text().replace('"lead"', '"other"'))
    command = ("gold", "build", "-l", "en", "--name", "y", "--min-links", 1, "--lead")
    assert 'has no "lead"' in cli(*command, "--from", path, status=2).err


def test_a_build_lists_the_templates_that_it_dropped_inside_sentences(tmp_path, cli):
    pages = {
        "Oak": "An {{tree}} by an {{tree}} [[elm]] in {{place}} now.",
        "Elm": "[[Oak]] {{tree}}",
    }
    path = dump(tmp_path / "a", pages)
    err = cli("gold", "build", "-l", "en", "--name", "x", "--from", path, "--min-links", 1).err
    assert "inside a sentence: Tree (3), Place (1)." in " ".join(err.split())


def test_the_greek_dump_has_no_months_as_gold(real_data):
    path = real_data / "wikipedia" / "el" / "elwiki-20230501-head.xml.bz2"
    counts = []
    for rules in ("plain", "clean"):
        phrases = sum(gold_of(build_gold("el", rules, path, rules=rules, jobs=1)).values(), ())
        counts.append(sum(phrase.endswith(("άριος", "μβριος", "Μάιος")) for phrase in phrases))
    assert counts[0] > 30 and counts[1] == 0


def test_the_own_title_is_gold_but_no_link(tmp_path, cli):
    pages = {
        "Wren (bird)": "A [[Wren (bird)|small singer]] in a [[hedge]], unlike [[Wren (ship)|it]].",
        "Wren (ship)": "Named for a [[Wren (bird)|bird]].",
        "Hedge": "Home of the [[Wren (bird)|wren]].",
    }
    path = dump(tmp_path / "a", pages)

    clean = build_gold("en", "clean", path, min_links=1)
    plain = build_gold("en", "plain", path, min_links=1, rules="plain")

    both = ("Hedge", "Wren")
    assert gold_of(clean) == {"Hedge": both, "Wren (bird)": both, "Wren (ship)": ("Wren",)}
    assert gold_of(plain) == {"Hedge": ("Wren",), "Wren (bird)": both, "Wren (ship)": ("Wren",)}
    # A link to itself gives no link text, and a namesake's text stays.
    assert clean.documents[1].link_texts == (("hedge",), ("it",))
    # Hedge has two phrases, but one link.
    assert list(gold_of(build_gold("en", "two", path, min_links=2))) == ["Wren (bird)"]
    listed = cli("gold", "list").out
    assert "clean rules with own titles" in listed and "plain rules without own titles" in listed


@pytest.mark.parametrize(("dead", "is_partial"), [(1, False), (3, True)])
def test_json_lines_whose_links_mostly_leave_the_file_are_partial(tmp_path, dead, is_partial):
    # Two links stay inside, so the dead ones are 1 of 3, or 3 of 5.
    records = [
        {"title": "Oak", "text": "An oak.", "links": ["Elm", *"XYZ"[:dead]]},
        {"title": "Elm", "text": "An elm.", "links": ["Oak"]},
    ]
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))
    notices = build_gold("en", "x", path, min_links=1).notices
    assert any("partial: 60% of the links" in text for text in notices) == is_partial
    assert len(notices) == is_partial


@pytest.mark.parametrize(
    ("name", "times", "day"),
    [
        ("enwiki-20230501-pages-articles.xml", ["2019-02-03", "2021-07-09"], "2023-05-01"),
        ("enwiki-2026-11-01-p1p9.xml", [], "2026-11-01"),
        ("enwiki-latest.xml", ["2021-07-09", "2019-02-03"], "2021-07-09"),
        ("notes-20230501.xml", [], ""),
    ],
)
def test_a_set_records_its_source_s_checksum_and_date(tmp_path, name, times, day):
    path = dump(tmp_path / name, {"Oak": "By an [[elm]]. " * 20, "Elm": "By an [[oak]]."})
    for time in times:
        stamped = f"<revision><timestamp>{time}T10:00:00Z</timestamp><text>"
        path.write_text(path.read_text().replace("<revision><text>", stamped, 1))
    content = path.read_bytes()
    files = [{"name": name, "bytes": len(content), "sha256": sha256(content).hexdigest()}]

    provenance = build_gold("en", "x", path, min_links=1).provenance

    assert (provenance["files"], provenance["date"]) == (files, day)


@pytest.mark.parametrize(
    ("lang", "template", "is_dropped"),
    [
        ("en", "Letter-NumberCombDisambig", True),
        ("en", "airport disambiguation|rail", True),
        ("en", "Disambiguation cleanup", True),
        ("en", "Roadindex", True),
        ("it", "Sigla2", True),
        ("en", "Disambiguation needed|date=May", False),
        ("en", "Italic disambiguation", False),
    ],
)
def test_disambiguation_pages_are_neither_documents_nor_gold(tmp_path, lang, template, is_dropped):
    pages = {"K9": f"A [[path]]. {{{{{template}}}}}", "Path": "[[K9]] [[Gate]]", "Gate": "[[Path]]"}
    path = dump(tmp_path / "a", pages)
    clean = gold_of(build_gold(lang, "clean", path, min_links=1))
    assert ("K9" in clean, "K9" in clean["Path"]) == (not is_dropped,) * 2
    assert "K9" in gold_of(build_gold(lang, "plain", path, min_links=1, rules="plain"))["Path"]


def test_main_list_links(tmp_path):
    pages = {"Pear": "A fruit. {{Main list|Pear cultivars}}", "Pear cultivars": "Of [[pear]]s."}
    gold = gold_of(build_gold("en", "x", dump(tmp_path / "a", pages), min_links=1))
    assert gold["Pear"] == ("Pear", "Pear cultivars")


def test_the_links_of_a_biography_s_first_sentence_count(tmp_path):
    bio = "Nome=Lia|Cognome=Conti|LuogoNascita=Rivalta|FineIncipit=scolpì [[fontana|fontane]]"
    pages = {"Lia Conti": f"{{{{Bio|{bio}}}}}\n== Vita ==\nViaggiò."}
    path = dump(tmp_path / "a", pages | dict.fromkeys(["Rivalta", "Fontana"], "[[Lia Conti]]"))

    lead = gold_of(build_gold("it", "lead", path, min_links=1, lead=True))
    plain = gold_of(build_gold("it", "plain", path, min_links=1, rules="plain"))

    assert lead["Lia Conti"] == ("Fontana", "Lia Conti", "Rivalta")
    assert plain["Lia Conti"] == ("Fontana",)  # the birthplace's link is the template's
