import json

import pytest

from tests.conftest import chromium
from tests.judging.driving import Page, Server

# In each text, `sharp` finds three good phrases, and `blunt` one of them and two bad ones.
SUBJECTS = [
    "glacier",
    "volcano",
    "desert",
    "forest",
    "island",
    "river",
    "canyon",
    "meadow",
    "lagoon",
    "tundra",
]
GOOD = ("survey", "field work", *SUBJECTS)


def record(number):
    subject = SUBJECTS[number % len(SUBJECTS)]
    text = (
        f"😀 The {subject} survey number {number} began. We were doing field work near the "
        f"{subject}, and counted snow geese. However, it rained."
    )
    return {"id": f"d{number}", "text": text}


def write_lines(path, records):
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), "utf-8")
    return path


def run_of(records, phrases):
    return [
        {"id": record["id"], "keyphrases": [p.format(record["text"].split()[2]) for p in phrases]}
        for record in records
    ]


@pytest.fixture
def files(tmp_path):
    """The documents, and the two runs."""
    records = list(map(record, range(30)))
    return [
        write_lines(tmp_path / "texts.jsonl", records),
        write_lines(tmp_path / "sharp.jsonl", run_of(records, ["{}", "survey", "field work"])),
        write_lines(tmp_path / "blunt.jsonl", run_of(records, ["Surveys", "doing", "however"])),
    ]


def is_good(phrase):
    return phrase.lower().startswith(GOOD)


def judge_next(judging, count=1, good=is_good):
    """Returns the sheets."""
    sheets = []
    for _ in range(count):
        sheets.append(sheet := judging.sheet())
        liked = set(filter(good, sheet.phrases))
        judging.answer(sheet.id, liked, set(sheet.phrases) - liked)
    return sheets


@pytest.fixture
def start():
    servers = []

    def started(*arguments):
        servers.append(Server(*arguments))
        return servers[-1]

    yield started
    for server in servers:
        server.process.kill()
        server.process.wait()


@pytest.fixture
def page(browser):
    browser.set_window_size(1200, 800)
    yield Page(browser)
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []


@pytest.fixture
def other_page():
    """In a second browser, which shares nothing with the first."""
    with chromium() as started:
        yield Page(started)
