import pytest
from selenium.webdriver.support.select import Select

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


def test_extract_highlights_a_text(show, tmp_path):
    (tmp_path / "a.txt").write_text(f"😀 Basalt cools. {SCRIPT} Basalt cracks.", "utf-8")

    texts = show("extract", tmp_path / "a.txt", "-l", "en", "-m", "likey", "--highlight")

    assert texts(".text") == [f"😀 Basalt cools. {SCRIPT} Basalt cracks."]
    assert texts("mark").count("Basalt") == 2
