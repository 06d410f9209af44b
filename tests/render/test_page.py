from pathlib import Path

import pytest
from selenium.webdriver.support.select import Select

from tests.scoring import store, write_run
from workbench import Workbench
from workbench.goldset.model import GoldDocument

SCRIPT = "</script><script>document.title='run'</script>"


@pytest.fixture
def show(browser, cli, tmp_path):
    def invoke(*arguments):
        (tmp_path / "page.html").write_text(cli(*arguments, "--format", "html").out, "utf-8")
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: [e.text for e in browser.find_elements("css selector", selector)]

    yield invoke
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_page_has_the_figures_and_charts(browser, show, awkward):
    texts = show("score", f"<script>={awkward[0]}", awkward[1])

    assert texts("main > .scroll tbody th") == ["<script>", "other", "English (en)"]
    # Hits: 2 of 4 and 1 of 1; then 1 of 4 and none.
    assert texts(".charts .bar > span") == ["15.0", "75.0", "5.0", "12.5"]
    widths = [bar.rect["width"] for bar in browser.find_elements("css selector", ".charts .bar i")]
    assert widths[0] == pytest.approx(3 * widths[2], rel=0.05)
    assert len(texts("polyline")) == 2


def test_the_drill_down_marks_phrases_and_keeps_text_as_text(browser, show, awkward):
    texts = show("score", *awkward)

    assert (browser.title, texts("#name")) == ("Keyphrase evaluation: set", [SCRIPT])
    assert texts("#text mark.hit") == ["Glaciers", "bold"]
    assert texts("#text mark.miss") == ["fjords"]
    assert texts("#phrases mark")[2:6] == [SCRIPT, "=1+1", "[bold]", "50%_x"]
    assert texts("#misses li") == ["moraine not in the text", "fjord not returned"]

    Select(browser.find_element("id", "method")).select_by_visible_text("other")
    assert texts("#text mark.hit") == ["fjords"]
    browser.find_element("id", "find").send_keys("dun")
    assert (texts("#text"), texts("#count")) == (["Wind moves sand."], ["0 of 1 in the top 10"])


def test_two_methods_stand_side_by_side(browser, show, awkward):
    texts = show("score", *awkward, "--metrics", "nDCG@10")

    assert texts(".charts .bars b") == ["nDCG@10 (%)"]
    assert texts(".verdict")[0].startswith("mine has the highest nDCG@10, but its lead on other")
    assert texts(".example mark") == ["sand", "Glacier", "fjords", "[bold]"]
    assert SCRIPT in texts(".example td")

    Select(browser.find_element("id", "rival")).select_by_visible_text("other")
    assert (texts("#rival-count"), texts("#rival-phrases mark")) == (
        ["other: 1 of 4 in the top 10"],
        ["fjords"],
    )
    Select(browser.find_element("id", "order")).select_by_value("lead")
    assert texts("#name") == ["Dunes"]


def in_first_screen(browser, selector):
    script = (
        "return document.querySelector(arguments[0]).getBoundingClientRect().bottom < innerHeight"
    )
    return browser.execute_script(script, selector)


@pytest.mark.parametrize("size", [(1280, 800), (390, 844)])
def test_the_first_screen_has_the_answer_and_a_chart(browser, show, size):
    screen = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    texts = show("evaluate", "--demo", "-m", "likey,tfidf,kpminer", "--jobs", 1)

    assert texts(".opening tbody th")[5] == "Finnish (fi)"
    assert all(
        in_first_screen(browser, f".opening {part}") for part in (".answer", ".bars", "table")
    )
    assert browser.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    targets = "return [...document.links].map((link) => link.hash.slice(1).split('?')[0])"
    assert all(browser.find_element("id", to) for to in set(browser.execute_script(targets)) - {""})
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def click(browser, selector):
    link = browser.find_element("css selector", selector)
    browser.execute_script("arguments[0].scrollIntoView()", link)
    link.click()
    browser.execute_async_script("setTimeout(arguments[0], 100)")


def test_an_example_leads_to_its_document_with_both_methods_and_back(browser, show, awkward):
    texts = show("score", *awkward, "--metrics", "nDCG@10")
    click(browser, ".opening td a")

    assert texts(".excerpt")[0] == "Wind moves sand."
    click(browser, ".example:nth-child(1) a")
    assert texts("#name") == ["Dunes"] and in_first_screen(browser, "#text")
    click(browser, ".example:nth-child(2) a")
    assert (texts("#text .hit"), texts("#text .rival-hit")) == (["Glaciers", "bold"], ["fjords"])
    browser.back()
    browser.execute_async_script("setTimeout(arguments[0], 100)")
    assert (texts("#name"), texts("#rival-count")) == (["Dunes"], ["other: 0 of 1 in the top 10"])


def test_the_view_follows_its_controls(browser, show, awkward):
    texts = show("score", *awkward)

    Select(browser.find_element("id", "order")).select_by_value("lead")
    assert texts("#no-rival")[0].startswith("No method stands beside")
    browser.find_element("id", "find").send_keys("dun")
    browser.get("about:blank")
    browser.back()
    assert browser.find_element("id", "find").get_attribute("value") == "dun"
    assert texts("#name") == ["Dunes"]
    browser.find_element("id", "find").send_keys("x")
    assert (texts("#name"), texts("#text")) == (["No document has such a name."], [""])


ARABIC = "Python لغة برمجة عالية المستوى\f سهلة \u202bالتعلم\u202c. "


def test_a_new_document_starts_at_the_top_in_its_languages_direction(browser, show, home, tmp_path):
    store(home, [GoldDocument(name, "en", "", ARABIC * 200, ("لغة برمجة",)) for name in "ab"])
    lists = dict.fromkeys("ab", ("Python لغة", "لغة برمجة", "برمجة"))
    texts = show("score", write_run(tmp_path / "mine.jsonl", lists))
    text = browser.find_element("id", "text")

    assert text.value_of_css_property("direction") == "rtl" and "\ufffd" not in text.text
    assert set(texts("#text mark:nth-child(-n + 4)")) == {"Python لغة", "برمجة"}
    browser.execute_script("arguments[0].scrollTop = 500", text)
    assert text.get_property("scrollTop") == 500
    Select(browser.find_element("id", "list")).select_by_index(1)
    assert text.get_property("scrollTop") == 0


def test_extract_highlights_a_text(show, tmp_path):
    (tmp_path / "a.txt").write_text(f"😀 Basalt cools. {SCRIPT} Basalt cracks.", "utf-8")

    texts = show("extract", tmp_path / "a.txt", "-l", "en", "-m", "likey", "--highlight")

    assert texts(".text") == [f"😀 Basalt cools. {SCRIPT} Basalt cracks."]
    assert texts("mark").count("Basalt") == 2


def test_extracts_page_tells_methods_apart_and_is_fit_to_send(browser, cli, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    (folder / "a.txt").write_text(
        "Sea ice cover shrinks. Sea ice melts. The ice cover is thin.\n" * 60
    )
    (folder / "b.pdf").write_text("%PDF-1.4")
    page = cli(
        "extract", folder, "-l", "en", "-m", "ranker,likey", "--format", "html", status=2
    ).out
    (tmp_path / "page.html").write_text(page, "utf-8")
    browser.get((tmp_path / "page.html").as_uri())

    def found(selector):
        return browser.find_elements("css selector", selector)

    assert str(tmp_path) not in page and found("h2")[0].text == str(Path("texts", "a.txt"))
    assert "b.pdf is a damaged PDF" in found(".notes")[0].text
    assert [key.text for key in found("nav mark")] == ["ranker", "likey"]
    assert len({key.value_of_css_property("background-image") for key in found("nav mark")}) == 2
    marked, listed = (
        {e.text.lower() for e in found(part)[:30]} for part in (".text mark", "ol li")
    )
    assert marked and marked <= listed
    (text,) = found(".text")
    assert text.get_property("scrollHeight") <= text.get_property("clientHeight") + 10


def test_extracts_page_runs_in_the_languages_direction(browser, show, tmp_path):
    Workbench().add_language("ar", jobs=1)
    (tmp_path / "a.txt").write_text(ARABIC, "utf-8")

    texts = show("extract", tmp_path / "a.txt", "-l", "ar", "--format", "html")

    assert browser.find_element("class name", "text").value_of_css_property("direction") == "rtl"
    assert "\ufffd" not in texts(".text")[0]
