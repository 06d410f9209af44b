"""Whole chat completions, in the dialects of several servers and models."""

import json
from pathlib import Path

import pytest

from tests.llm.server import TOKENS, Response, completion, listing
from workbench import Workbench, WorkbenchError

REPLIES = Path(__file__).with_name("replies")
TEXT = (REPLIES / "owls.txt").read_text()
PHRASES = ["barn owls", "field voles", "hedgerows"]
ANSWER = json.dumps({"keyphrases": PHRASES})


def extract():
    return [keyphrase.text for keyphrase in Workbench().extract(TEXT, "en", "llm:model=m")]


def message(finish_reason="stop", **fields):
    choice = {"message": fields, "finish_reason": finish_reason}
    return Response(200, {"choices": [choice], "usage": TOKENS})


@pytest.mark.parametrize("path", sorted(REPLIES.glob("*.json")), ids=lambda path: path.stem)
def test_the_phrases_are_read_from_a_new_reply_and_a_stored_one(server, path):
    server.respond = lambda body: Response(200, path.read_text())

    # That reply does not name the third.
    assert extract() == extract() == (PHRASES[:2] if path.stem == "not-phrases" else PHRASES)
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    "response",
    [
        message(content=None, reasoning=f'Not ["dusk"]. So:\n```json\n{ANSWER}\n```'),
        message("length", content="\n", reasoning_content=ANSWER + " " * 50),
        message(content=ANSWER, reasoning='{"keyphrases": ["dusk"]}'),
    ],
)
def test_an_answer_in_the_field_for_reasoning_counts_if_there_is_no_other(server, response):
    server.respond = lambda body: response

    assert extract() == PHRASES


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (message(content="", reasoning="- barn owls\n- dusk\n- hunt"), "only reasoned"),
        (message("length", content="", reasoning='Perhaps ["dusk"]'), "reasoning_effort"),
        (message(content=None, refusal="Not about owls."), "refusal.*Not about owls"),
    ],
)
def test_mere_reasoning_and_a_refusal_fail_with_their_cause(server, response, cause):
    server.respond = lambda body: response

    with pytest.raises(WorkbenchError, match=cause):
        extract()


def test_an_empty_reply_that_version_0_2_stored_is_asked_for_again(server, home):
    server.script(**{"dusk.": [completion(""), listing(*PHRASES)]})
    with pytest.raises(WorkbenchError, match="empty"):
        extract()
    (path,) = home.glob("replies/*/*.json")
    path.write_text('{"content": "", "finish_reason": "stop", "model": "", "tokens": [100, 10]}')

    assert extract() == PHRASES
