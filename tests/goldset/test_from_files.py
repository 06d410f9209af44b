import json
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
    gold = build_gold(lang, "x", [dump(tmp_path / "a", pages)], min_links=1)
    assert {document.id: document.keyphrases for document in gold.documents} == expected


def test_build_from_several_files_then_list_and_export(tmp_path, cli):
    first = dump(tmp_path / "1.xml", {"Oak": "Oaks shade [[elm]]s."})
    second = tmp_path / "2.jsonl"
    second.write_text('{"title": "Elm", "text": "A tree.", "links": ["Oak"]}')
    cli("gold", "build", "-l", "en", "--name", "x", "--from", first, second, "--min-links", 1)
    # Five words; "Elm" is in Oak's text, but "Oak" is not in Elm's.
    assert "en x 2 5 1.0 50.0%" in " ".join(cli("gold", "list").out.split())
    elm, oak = map(json.loads, cli("gold", "export", "x", "-l", "en").out.splitlines())
    assert (elm["keyphrases"], oak["link_texts"]) == (["Oak"], [["elms"]])
    assert "CC BY-SA" in oak["provenance"]["credit"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ('{"title": "A"}', 'line 1: "text"'),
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
