"""A small help in LibreOffice's markup. Its texts and entries are model-written."""

import shutil

import pytest

from workbench import Workbench, WorkbenchError

PAGE = """<!DOCTYPE html><html><head><title>{title}</title><script>var a = 1;</script></head>
<body><header><p>Help</p></header><div id="DisplayArea"><a name="bm_id1"></a>{entries}
<h1>{title}</h1><p>{key}<span class="switchinline"><span hidden="true" id="MAC1">Command</span>
<span hidden="true" id="default1">Ctrl</span></span>+A &amp; B<span class="avis">tip</span></p>
<div class="bascode"><pre>Dim a</pre></div><p>{text}</p>
<div class="embedded"><p class="related">Related Topics</p></div><p>Another page</p>
</div><footer><div><p>debug</p></div></footer></body></html>"""
TEXTS = {
    "en-US": "The table has rows and a border. " * 15,
    "de": "Die Tabelle hat Zeilen und einen Rahmen. " * 15,
    "fi": "Taulukossa on rivejä ja myös reunus. " * 9,
}
ENTRIES = {
    "en-US": ["tables, inserting", "rows,in tables", "grids, see tables", "borders", "OLE, links"],
    "de": [
        "Tabellen, einfügen",
        "Zeilen,in Tabellen",
        "Gitter, siehe Tabellen",
        "Rahmen",
        "OLE, links",
    ],
    "fi": ["taulukot, lisääminen", "rivit", "ruudukko, katso taulukot", "reunus", "OLE"],
}


def page(lang, text=None, entries=None):
    metas = (f'<meta itemprop="keywords" content="{entry}">' for entry in entries or ENTRIES[lang])
    return PAGE.format(title=lang, key="Key ", text=text or TEXTS[lang], entries="".join(metas))


@pytest.fixture
def installed(tmp_path, home):
    pages = {lang: dict.fromkeys(["both", "partly", "short"], page(lang)) for lang in TEXTS}
    pages["en-US"]["short"] = page("en-US", "Too short.")
    pages["fi"]["partly"] = page("fi", TEXTS["en-US"])
    for lang, own in pages.items():
        (folder := tmp_path / "help" / lang / "text/swriter/guide").mkdir(parents=True)
        for name, html in own.items():
            (folder / f"{name}.html").write_text(html, "utf-8")
    return tmp_path / "help"


def documents(lang):
    return {d.id.removeprefix("swriter/guide/"): d for d in Workbench().gold("h", lang).documents}


def test_the_test_split_has_the_pages_that_all_languages_have(cli, installed):
    said = cli("gold", "import", installed, "-l", "all", "--name", "h")
    assert "libreoffice-help-da" in said.err and "-l de,en,fi --gold h" in said.out
    splits = {c: {name: d.split for name, d in documents(c).items()} for c in ("en", "de", "fi")}
    assert splits["en"] == splits["de"] == {"both": "test", "partly": "train"}
    assert splits["fi"] == {"both": "test"}
    german = documents("de")["both"]
    assert german.text == f"de\n\nKey Ctrl+A & B\n\n{TEXTS['de'].strip()}"
    # Not the fragment "in Tabellen", the cross-reference, or the entry that is still English.
    assert german.keyphrases == ("Tabellen", "einfügen", "Zeilen", "Rahmen")
    english = documents("en")["both"]
    assert english.keyphrases == ("tables", "inserting", "rows", "borders", "OLE", "links")
    assert english.topic == german.topic == "swriter/guide/both"


def test_one_language_gets_the_same_set_from_any_of_the_folders(installed):
    bench = Workbench()
    [together, _] = bench.import_help(installed, "de,en", "h")
    for folder in installed / "de", installed.parent:
        assert bench.import_gold(folder, "de", "h", force=True)["hash"] == together["hash"]


def test_without_the_english_help_every_report_says_what_is_unchecked(installed):
    shutil.rmtree(installed / "en-US")
    assert "English help" in Workbench().import_gold(installed, "de", "h")["notices"][0]


@pytest.mark.parametrize(
    ("folder", "lang", "cause"),
    [("de", "fi", "in de only"), (".", "sv", "libreoffice-help-sv"), ("de/text", "all", "is not")],
)
def test_a_wrong_folder_or_language_is_named(installed, folder, lang, cause):
    with pytest.raises(WorkbenchError, match=cause):
        Workbench().import_help(installed / folder, lang, "h")


@pytest.mark.parametrize("lang", ["en", "all"])
def test_flags_about_columns_are_refused_rather_than_ignored(cli, installed, lang):
    refused = cli("gold", "import", installed, "-l", lang, "--name", "a", "--stemmed", status=2)

    assert "no columns" in refused.err
    assert Workbench().gold_sets() == []
