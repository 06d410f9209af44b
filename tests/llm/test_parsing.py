import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.methods.llm.messages import read_phrases


@pytest.mark.parametrize(
    "reply",
    [
        '{"keyphrases": ["sea ice", "fjord", "moraine"]}',
        '["sea ice", " fjord ", "sea\\nice", "", "moraine"]',
        '["sea ice", "fjord", "Sea Ice", "moraine"]',
        "['sea ice', 'fjord', 'moraine']",
        '{"Keywords": ["sea ice", "fjord", "moraine"], "language": "en"}',
        '[{"phrase": "sea ice", "score": 1}, {"keyphrase": "fjord"}, {"text": "moraine"}]',
        'Sure!\n```json\n{"keyphrases": ["sea ice", "fjord", "moraine"]}\n```\nAnything else?',
        '```["sea ice", "fjord", "moraine"]```',
        'In the form {"keyphrases": ["…"]} [1]: {"keyphrases": ["sea ice", "fjord", "moraine"]}.',
        '<think>Maybe ["glacier"]?\n- no</think>\n["sea ice", "fjord", "moraine"]',
        'The template opened this block. ["glacier"]</think>- sea ice\n- fjord\n- moraine',
        '[THINK]["glacier"][/THINK]sea ice, fjord, moraine',
        "Here they are:\n\n1. sea ice\n2) fjord\n3. moraine.\n\nI hope that this helps you.",
        "* **sea ice**: water that has frozen.\n* **fjord:** an inlet\n* **moraine**",
        '- "sea ice"\n    - It is named twice in the text, and so is surely the main topic here.\n'
        "- `fjord`\n- moraine",
        "```\nsea ice\nfjord\nmoraine\n```",
        "Avainsanat:\nsea ice\nfjord\nmoraine",
        "**Keyphrases:** sea ice, fjord, moraine.",
        "sea ice; fjord; moraine",
        '{"avainsanat": ["sea ice", "fjord", "moraine"]}',
        "1.sea ice\n2.fjord\n3.moraine",
        "1. sea ice 2. fjord, 3. moraine",
        "- sea ice, fjord, moraine",
        '1. sea ice - frozen water\n2. "fjord": an inlet\n3. moraine – a ridge of debris',
        "sea ice、fjord、moraine",
    ],
)
def test_the_forms_that_models_answer_in(reply):
    assert read_phrases(reply) == ["sea ice", "fjord", "moraine"]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "No",
        "Sorry, I cannot help with that.",
        "Sorry, as an AI, I cannot do that.",
        "I'm sorry, but I can't",
        "Sea ice melts.\nFjords freeze.\nWinter comes.",
        "- The text tells at some length how the sea ice melts in spring and returns in winter",
        '<think>Perhaps ["sea ice", "fjord"]',
        '<think>["sea ice"]</think>',
        '{"keyphrases": ["sea ice", "fjord", "mor',
        '{\n"keyphrases": [\n"sea ice",\n"fjord",\n"moraine',
        '{"error": ["the model is busy"]}',
        '{"keyphrases": [1, 2]}',
        '{"keyphrases": "sea ice"}',
        '{"present_keyphrases": ["fjord"], "absent_keyphrases": ["Norway"]}',
        "<html>\n<body>\nBad gateway\n</body>\n</html>",
        pytest.param("[" * 100_000, id="deep"),
        pytest.param("keyword" * 30_000, id="looping"),
    ],
)
def test_what_is_no_list_is_unreadable(reply):
    assert read_phrases(reply) is None


def test_an_empty_list_is_an_answer():
    assert read_phrases('{"keyphrases": []}') == read_phrases("[]") == []


def test_numbers_and_signs_that_belong_to_a_phrase_stay(recwarn):
    assert read_phrases("- Alien: Covenant\n- film") == ["Alien: Covenant", "film"]
    assert read_phrases("3in disk, tape, drum") == ["3in disk", "tape", "drum"] and not recwarn
    assert read_phrases("3.5 inch disk\n.NET\nC++\n-ism") == [
        "3.5 inch disk",
        ".NET",
        "C++",
        "-ism",
    ]
    assert read_phrases('["<think>", "```", "a</think>"]') == ["<think>", "```", "a</think>"]


PHRASES = st.lists(st.text(min_size=1).map(lambda text: " ".join(text.split())).filter(bool))


@given(PHRASES, st.sampled_from(["{}", "Here: {} Done.", "<think>a</think>```json\n{}\n```"]))
def test_json_gives_back_its_phrases(phrases, frame):
    reply = frame.format(json.dumps({"keyphrases": phrases}))

    assert read_phrases(reply) == list(dict.fromkeys(phrases))


@given(st.lists(st.sampled_from([*"[]{}\"',:;\n -*\\a1.\0\ud800", "```", "</think>", "keywords"])))
def test_any_reply_gives_clean_phrases_or_none(pieces):
    for phrase in read_phrases("".join(pieces)) or ():
        assert phrase.encode() and phrase == " ".join(phrase.split())
