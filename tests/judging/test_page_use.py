"""What judges do on the page, in a real browser."""

import re

import pytest
from selenium.webdriver import Keys

from tests.judging.conftest import is_good, judge_next, record, run_of, write_lines
from workbench import Workbench

AT_ONCE = """for (const key of arguments[0])
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}))"""


@pytest.fixture
def one_text(start, tmp_path):
    def address(text, phrases, lang="en"):
        texts = write_lines(tmp_path / "texts.jsonl", [{"id": "a", "text": text}])
        run = write_lines(tmp_path / "run.jsonl", [{"id": "a", "keyphrases": phrases}])
        return start(texts, run, "-l", lang).address

    return address


def gold():
    return [set(document.keyphrases) for document in Workbench().gold("mine", "en").documents]


def test_two_judges_keep_their_marks_across_a_restart(start, page, other_page, files):
    server = start(*files, "-l", "en")
    page.open(server.address, "Anna  Berg").judge(is_good).press(Keys.ENTER, Keys.NULL)
    second = page.press("g").text("#name")

    assert other_page.open(page.browser.current_url, None).question == "naming"
    assert other_page.press(Keys.ESCAPE).question == "naming"
    other_page.open(server.address, "José O'Neil").press("u", "u").press("r").press(Keys.ENTER)
    server.kill()
    server = start()
    page.open(server.address, None)
    other_page.open(server.address, None)

    assert (page.question, other_page.question) == (None, None)
    assert (page.text("#judge"), other_page.text("#judge")) == ("Anna Berg", "José O'Neil")
    assert (page.text("#name"), page.text("#count")) == (second, "1 of 5 phrases")
    assert (other_page.text("#name"), other_page.text("#count")) == (second, "0 of 5 phrases")
    # One found 3 of the 5 phrases good, and the other none.
    assert Workbench().judge().verdict().agreement.share == 2 / 5
    assert len(Workbench().judge(judge="anna berg").sheet().phrases) == 4

    other_page.click("#who").click("[data-reply='anna berg']")
    assert other_page.text("#count") == "1 of 5 phrases"


def test_a_command_that_names_another_judge_makes_the_page_ask(start, page, files):
    page.open(start(*files, "-l", "en").address, "Anna").press("g")

    page.open(start("--judge", "Bo Li").address, None)

    assert page.find("#your-name").get_property("value") == "bo li"
    assert (page.press(Keys.ENTER).text("#judge"), page.texts("#phrases .good")) == ("bo li", [])


def test_training_twice_in_the_middle_of_judging(start, page, files, cli):
    judging = Workbench().judge(files[0], "en", "firstphrases", top=3)
    judge_next(judging, 8)
    judge_next(judging, 2, good=lambda phrase: False)
    cli("train", "-m", "ranker")
    server = start("-m", "ranker:model=default")
    page.open(server.address).press("v")
    assert page.text(".verdict") == "No document counts yet, so there is no verdict."
    page.press(Keys.ESCAPE)
    for _ in range(3):
        page.judge(is_good).press(Keys.ENTER)
    before = Workbench().judge().verdict().to_json(per_document=True)["per_document"]

    cli("train", "-m", "ranker", "--force")
    page.judge(is_good).press(Keys.ENTER).press("u")
    server.kill()
    page.open(start("-m", "ranker:model=default").address).press("v")

    assert "keeps the model that it joined with" in page.text("#tables")
    assert page.text("#progress").startswith("13 judged")
    assert Workbench().judge().verdict().to_json(per_document=True)["per_document"] == before
    assert len(before) == 2 * 3


def test_a_phrase_that_was_left_unconfirmed_is_asked_about(start, page, files):
    page.open(start(*files, "-l", "en").address)

    # The next phrase's highlight ends the selection.
    page.select("snow geese").press("b").press("r").press(Keys.ENTER)
    assert (page.question, page.text("#unconfirmed")) == ("confirming", "snow geese")
    page.press(Keys.ENTER).press("r").press("a", "bird count").click("#next")
    assert page.press(Keys.ESCAPE).find("#missed").get_property("value") == "bird count"
    page.click("#next").click("[data-reply=add]").press("b")
    assert page.text("#count") == "1 of 5 phrases"
    page.press("r").press("a", "slip").click("#next").press("b")

    assert gold() == [{"snow geese"}, {"bird count"}, set()]
    assert page.find("#missed").get_property("value") == ""


def test_a_typed_phrase_stays_with_its_document(start, page, files):
    page.open(start(*files, "-l", "en").address).press("a", "bird count").click("#skip-document")

    assert page.find("#missed").get_property("value") == ""
    assert page.press("u").find("#missed").get_property("value") == "bird count"


def test_a_phrase_that_is_added_twice_is_undone_once(start, page, files):
    page.open(start(*files, "-l", "en").address).press("a", "bird count")
    page.browser.execute_script("for (const _ of '12') document.forms.adding.requestSubmit()")
    page.settled().press("a", "Bird counts", Keys.ENTER)

    assert page.texts("#phrases .added") == ["bird count"]
    assert page.press("u").texts("#phrases .added") == []


def test_after_going_back_enter_goes_to_the_next_document(start, page, files):
    page.open(start(*files, "-l", "en").address)
    names = [page.text("#name")]
    for keys in ("r\n", "x", "r\n", "r\n"):
        names.append(page.press(*keys).text("#name"))

    page.browser.execute_script(AT_ONCE, list("pppp"))

    assert page.settled().text("#name") == names[0]
    assert [page.press(Keys.ENTER).text("#name") for _ in range(4)] == names[1:]
    assert page.text("#progress").startswith("3 judged")


def test_a_document_that_is_skipped_again_comes_back(start, page, files):
    first = page.open(start(*files, "-l", "en").address).text("#name")

    page.press("x").press("p").press("x").press("u")

    assert (page.text("#name"), page.text("#ended")) == (first, "")


def test_documents_that_need_more_marks_are_still_judged(start, page, files, tmp_path):
    judge_next(Workbench().judge(files, "en"), 4)
    late = write_lines(tmp_path / "late.jsonl", run_of(list(map(record, range(30))), ["geese"]))
    server = start("--run", late)
    page.open(server.address).press("g", Keys.ENTER)

    assert page.text("#progress") == "4 judged · 3 need a few more marks"
    assert "need a few more marks, or --drop, to count again: 3." in page.press("v").text("#tables")
    told = next(line for line in server.process.stderr if "Documents judged" in line)
    assert "4 by me, of which 4 need a few more marks" in told


def test_the_forecast_of_a_late_judge_falls(start, page, tmp_path):
    records = list(map(record, range(200)))
    runs = {"a": run_of(records, ["{}", "survey"]), "b": run_of(records, ["survey", "doing"])}
    judging = Workbench().judge(records, "en", runs=runs)
    # Each method wins every other document, so there is no verdict.
    for liked in [is_good, is_good, "doing".__eq__] * 2:
        judge_next(judging, good=liked)
    page.open(start().address, "Late")
    script = "return ask('state').then(({progress}) => progress.needed ?? progress.behind)"
    ahead = []
    for liked in [is_good, is_good, "doing".__eq__]:
        ahead.append(page.browser.execute_script(script))
        page.judge(liked).press(Keys.ENTER)

    needed = judging.verdict().documents_needed
    assert (needed + 6 <= 200, ahead) == (True, [needed + 6, needed + 5, needed + 4])


def test_all_places_are_counted_and_none_crosses_a_sentence(one_text, page):
    page.open(one_text("User A left. We ask users. A few reply. " * 476, ["User A"]))

    assert page.text("#prompt").endswith("476 places in the text")
    assert page.texts("#text mark") == ["User A"] * 476


def test_arabic_that_begins_with_a_latin_word_runs_from_the_right(one_text, page, home):
    (folder := home / "langs" / "ar").mkdir(parents=True)
    (folder / "language.toml").write_text('name = "Arabic"')
    (folder / "stopwords.txt").write_text("في من على هي", "utf-8")
    page.open(one_text("Python لغة برمجة.\nLinux نظام تشغيل.", ["Python لغة"], "ar"))
    # Of each word, how far right it stands.
    script = """const [selector, words] = arguments;
        const walker = document.createTreeWalker(document.querySelector(selector), 4), nodes = [];
        while (walker.nextNode()) nodes.push(walker.currentNode);
        return words.map((word) => {
            const node = nodes.find((node) => node.data.includes(word)), range = new Range();
            range.setStart(node, node.data.indexOf(word));
            range.setEnd(node, node.data.indexOf(word) + word.length);
            return range.getBoundingClientRect().left;
        });"""

    for selector, words in [
        ("#text", ["Python", "لغة", "برمجة"]),
        ("#text", ["Linux", "نظام", "تشغيل"]),
        ("#current", ["Python", "لغة"]),
        ("#phrases", ["Python", "لغة"]),
    ]:
        lefts = page.browser.execute_script(script, selector, words)
        assert lefts == sorted(lefts, reverse=True), selector


def test_form_feeds_and_marks_of_direction_are_invisible(one_text, page):
    page.open(one_text("One.\fThe \u202bsea\u200f ice\u202c\x07 melts\u2066.\u2069", ["sea ice"]))

    assert not re.search("[\f\x07\ufffd]", *page.texts("#text"))
    assert page.texts("#text mark") == ["sea\u200f ice"]


@pytest.mark.parametrize("size", [(360, 640), (667, 320), (844, 340)])
def test_a_phone_held_either_way(one_text, page, size):
    address = one_text(f"Glaciers melt. {'It rains. ' * 300}The glacier ends.", ["glacier"])
    with page.on_phone(*size):
        page.open(address, "Maria de los Ángeles")
        lines = page.find("#text").rect["height"] / float(
            page.find("#text").value_of_css_property("line-height").removesuffix("px")
        )

        assert lines >= 6
        assert page.browser.execute_script("return document.documentElement.scrollWidth") == size[0]
        for name in ("missed", "add", "good", "bad", "skip", "next-place", "who", "rest-bad"):
            assert page.can_tap(f"#{name}"), name
        assert not page.can_tap("#text mark:last-of-type")
        assert page.click("#next-place").can_tap("#text mark:last-of-type")
        page.click("#good").find("#missed").send_keys("rain")
        page.click("#add").click("#next")

    assert gold() == [{"glacier", "rain"}]


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = (float(part) / 255 for part in re.findall(r"[\d.]+", colour)[:3])
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_key_hints_can_be_read(start, page, files, scheme):
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
    page.open(start(*files, "-l", "en").address).press("g")
    script = """return [...document.querySelectorAll("kbd")].map((hint) => {
        const styles = [];
        for (let element = hint; element; element = element.parentElement)
            styles.push(getComputedStyle(element));
        const ground = styles.find((style) => !style.backgroundColor.startsWith("rgba"));
        const isOpaque = styles.every((style) => style.opacity == 1);
        return [styles[0].color, ground.backgroundColor, isOpaque];
    })"""
    hints = page.browser.execute_script(script)
    page.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {})

    for *colours, is_opaque in hints:
        darker, lighter = sorted(map(luminance, colours))
        assert is_opaque and (lighter + 0.05) / (darker + 0.05) >= 4.5, colours
