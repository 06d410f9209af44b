import json
import signal
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from selenium.webdriver import Keys

from tests.judging.conftest import is_good, write_lines
from workbench import Workbench

SCRIPT = "<img src=x onerror=\"document.title='run'\"> </script>"


def ask(server, path="/state", body=None, token=None, **headers):
    address = urlsplit(server.address)
    connection = HTTPConnection(address.hostname, address.port)
    query = address.query if token is None else token
    headers = {"Content-Type": "application/json"} | headers
    connection.request("GET" if body is None else "POST", f"{path}?{query}", body, headers)
    reply = connection.getresponse()
    return reply.status, reply.read().decode()


def test_from_the_first_key_through_a_kill_to_a_trained_model(start, page, files, cli):
    command = (*files, "-l", "en", "--top", 3, "--name", "mine")
    server = start(*command)
    page.open(server.address)
    first, phrase = page.text("#name"), page.current
    assert {marked.lower()[:5] for marked in page.texts("#text mark")} == {phrase.lower()[:5]}

    page.press("s")
    assert page.texts("#phrases .skip") == [phrase]
    page.press("u")
    assert (page.current, page.texts("#phrases .skip")) == (phrase, [])

    page.judge(is_good).select("now gee").press("a")
    page.press("a", "bird count", Keys.ENTER)
    assert page.texts("#phrases .added") == ["snow geese", "bird count"]
    page.press(Keys.ENTER)
    second, phrase = page.text("#name"), page.current
    page.press("g" if is_good(phrase) else "b")
    following = page.current

    server.kill()
    page.press("g")
    assert "was not saved" in page.text("#message")
    assert page.current == following

    server = start(*command)
    page.open(server.address)
    assert (page.text("#name"), page.current) == (second, following)
    assert page.text("#progress").startswith("1 judged")
    while "there is a verdict" not in page.text("#progress"):
        page.judge(is_good).press(Keys.ENTER)
    page.press("v")
    assert page.text(".verdict") == "sharp is ahead of blunt."
    judged = int(page.text("#progress").split()[0])

    server.process.send_signal(signal.SIGINT)
    printed, _ = server.process.communicate(timeout=60)
    assert server.process.returncode == 130 and "sharp is ahead of blunt." in printed.splitlines()

    gold = Workbench().gold("mine", "en").documents
    assert (len(gold), gold[0].id) == (judged, first)
    assert {"snow geese", "bird count", "field work"} < set(gold[0].keyphrases)
    cli("train", "-l", "en", "--gold", "mine", "-m", "ranker")
    found = cli("extract", files[0], "-l", "en", "-m", "ranker", "--top", 3).out
    assert "field work" in found


def test_fast_keys_are_all_kept_but_none_reaches_the_next_document(start, page, files):
    page.open(start(*files, "-l", "en").address)
    keys = "for (const key of arguments[0]) document.body.dispatchEvent("
    keys += "new KeyboardEvent('keydown', {key, bubbles: true}))"

    page.browser.execute_script(keys, [*"ggbsb", "Enter", "g"])

    assert page.settled().text("#count") == "0 of 5 phrases"
    page.press("p")
    marks = [
        button.get_attribute("class")
        for button in page.browser.find_elements("css selector", "#phrases button")
    ]
    assert marks == ["good", "good", "bad", "skip", "bad"]


def test_a_stale_tab_overwrites_nothing(start, page, files):
    server = start(*files, "-l", "en")
    phrase = page.open(server.address).current
    page.press("g")
    other = page.current
    ask(server, "/answer", json.dumps({"document": 0, "marks": {other: "good"}}))

    page.press("b")
    assert "another tab" in page.text("#message")
    assert page.texts("#phrases .good") == [phrase, other]

    ask(server, "/answer", json.dumps({"document": 0, "marks": {page.current: "good"}}))
    page.press("u")
    assert len(page.texts("#phrases .good")) == 3

    page.press("r")
    ask(server, "/answer", json.dumps({"document": 0, "ending": "finish"}))
    page.press("x")
    assert (page.text("#ended"), page.text("#progress")[:8]) == ("Finished", "1 judged")

    page.open(f"{server.address}&judge=second")
    assert (page.current, page.texts("#phrases .good")) == (phrase, [])


def test_markup_stays_text_on_a_phone(start, page, tmp_path):
    text = f"הקרחון נמס בקיץ. {SCRIPT} " + "ארוך" * 60
    texts = write_lines(tmp_path / "texts.jsonl", [{"id": SCRIPT, "text": text}])
    run = write_lines(tmp_path / "run.jsonl", [{"id": SCRIPT, "keyphrases": ["הקרחון", SCRIPT]}])
    server = start(texts, "-l", "en", "--run", f"<b>x={run}")
    with page.on_phone(360, 640):
        page.open(server.address)
        assert (page.texts("#text"), page.texts("#name")) == ([text], [SCRIPT])
        assert page.browser.execute_script("return document.documentElement.scrollWidth") == 360
        button = page.find("#good").rect
        assert button["height"] >= 44 and button["y"] + button["height"] <= 640

        page.click("#good").click("#bad").click("#next")
        assert page.text("#end h2") == "No document is left for you to judge."
        page.click("#show-verdict")
        assert page.text(".verdict") == "<b>x is the only method, so nothing is compared."
        assert page.browser.title == "Judging: mine"


def test_the_server_admits_only_its_own_page(start, files):
    server = start(*files, "-l", "en")
    port, step = urlsplit(server.address).port, json.dumps({"document": 0, "ending": "skip"})
    before = ask(server)

    for path, body in [("/", None), ("/state", None), ("/verdict/csv", None), ("/answer", step)]:
        for wrong in (
            {"token": ""},
            {"token": "token=%C3%A4"},
            {"Host": f"example.org:{port}"},
            {"Origin": "http://example.org"},
            {"Origin": f"http://127.0.0.1:{port + 1}"},
            {"Origin": "null"},
        ):
            assert ask(server, path, body, **wrong)[0] == 403, (path, wrong)
    for body in ("{", "[]", '{"document": 99}', '{"document": 0, "marks": {"a": "fine"}}'):
        assert ask(server, "/answer", body)[0] == 400, body

    assert ask(server) == before
    assert not any(name in before[1] + ask(server, "/")[1] for name in ("sharp", "blunt"))


def test_it_listens_on_loopback_alone(start, files):
    psutil = pytest.importorskip("psutil")
    sockets = psutil.Process(start(*files, "-l", "en").process.pid).net_connections()

    assert {connection.laddr.ip for connection in sockets} == {"127.0.0.1"}


def test_a_port_in_use_is_named(cli, files):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = cli("judge", *files, "-l", "en", "--port", port, "--no-browser", status=2)

    assert f"Cannot listen on port {port}" in outcome.err
