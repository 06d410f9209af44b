import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.language import load_language
from workbench.methods.llm import messages


def read_phrases(reply, text="Sea ice covers the fjord below the moraine.", lang="en", **more):
    source = messages.Source(text, load_language(lang).tokenizer.stopwords)
    return messages.read_phrases(reply, source, **more)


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
        # Reasoning comes first.
        "<|channel|>analysis<|message|>- ice<|end|><|start|>assistant<|channel|>final "
        '<|constrain|>json<|message|>["sea ice", "fjord", "moraine"]<|return|>',
        "<|channel|>analysis<|message|>- ice<|end|>sea ice, fjord, moraine<|end|>",
        "analysisWe need:\n- iceassistantfinalsea ice, fjord, moraine",
        "◁think▷1. ice◁/think▷sea ice, fjord, moraine",
        "<seed:think>- ice</seed:think><answer>sea ice, fjord, moraine</answer>",
        "<|START_THINKING|>- ice<|END_THINKING|><|START_RESPONSE|>sea ice\nfjord\nmoraine",
        "Plan:\n1. Read it\n2. Pick nouns\n3. Write\nsea ice, fjord, moraine",
        "Vorgehen:\n1. Text lesen\n2. Nomen wählen\n\nErgebnis:\n1. sea ice\n2. fjord\n3. moraine",
        "1. Lue teksti\n2. Valitse sanat\n- sea ice\n- fjord\n- moraine",
        "Water:\n- sea ice\n- fjord\nLand:\n- moraine",
        "Candidates:\n- ice\n- covers\n- fjord\n\n**Final answer:**\n- sea ice\n- fjord\n- moraine",
        "- sea ice\n- fjord\n- moraine\n\nNotes:\n- Ordered by importance",
        "<|channel|>final<|message|>sea ice, fjord, moraine<|end|>\n<|endoftext|>",
        # Code comes with it.
        '{"keyphrases": ["sea ice", "fjord", "moraine"]}\n```json\n{"stop": ["covers"]}\n```',
        '```python\nskip = ["covers", "below"]\n```\n- sea ice\n- fjord\n- moraine',
        '["sea ice", "fjord", "moraine"]\n```js\nconst skip = ["covers", "below"];\n```',
        '{"keyphrases": ["sea ice", "fjord", "moraine"]}, without ["covers", "below"]',
        '```\nprint({"keyphrases": found})\n```\n{"keyphrases": ["sea ice", "fjord", "moraine"]}',
        '```python\nkeyphrases = ["sea ice", "fjord", "moraine"]\n```',
        # Some items are no phrases.
        '["keyphrase 1", "sea ice", "...", "{text}", "fjord", "[Stichwort]", "moraine", "N/A"]',
        '["Nenne die wichtigsten Begriffe.", "sea ice", "fjord", "moraine", "只用JSON回答。"]',
        '["Answer only with JSON", "sea ice", "fjord", "moraine", "I cannot find more"]',
        '["Sea ice covers the fjord below the moraine.", "sea ice", "fjord", "moraine"]',
        "- <keyword>\n- sea ice\n- fjord\n- moraine",
        '{"keyphrases": ["sea ice", "fjord", "moraine"]} in the form {"keyphrases": ["…"]}',
        '["Here they are:", "YOUR_KEYWORD", "1. sea ice", "2. fjord", "3. moraine"]',
        # Several phrases are one string.
        '["Keyphrases: sea ice, fjord, and moraine"]',
        '["sea ice / fjord / moraine"]',
        '["sea ice; fjord; moraine"]',
        '["sea ice", "fjord", "moraine", "...", "etc."]',
        "Sure! Here are the keyphrases: sea ice, fjord, and moraine.",
        "- Water\n  - sea ice\n  - fjord\n- Land:\n  - moraine",
        "| # | Phrase |\n|---|---|\n| 1 | sea ice |\n| 2 | fjord |\n| 3 | moraine |",
        "- sea ice\n- fjord\n- moraine\n\nExcluded:\n- covers\n- below\n- sea\n- ice",
        '["sea ice,fjord,moraine"]',
        '["sea ice\\nfjord\\nmoraine"]',
        '["sea ice、fjord、moraine"]',
        '["sea ice, fjord", "moraine"]',
        '{"keyphrases": "sea ice, fjord, moraine"}',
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
        "<|channel>thought\n1. sea ice\n2. fjord",
        '```python\nstop = ["covers", "below"]\n```',
        '{"keyphrases": ["<keywords>", "..."]}',
        '{"keyphrases": ["No text was given"]}',
        '{"keyphrases": ["Sorry, as an AI, I cannot do that."]}',
        "I can't do that. Instead:\n- Summaries\n- Translations",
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
    tags = ["<think>", "```", "a</think>"]
    assert read_phrases(json.dumps(tags), " ".join(tags)) == tags


PHRASES = st.lists(st.from_regex(r"[a-zäβ氷]{1,9}[0-9]( [a-z+#\"\\]{1,9}){0,3}", fullmatch=True))


@given(PHRASES, st.sampled_from(["{}", "Here: {} Done.", "<think>a</think>```json\n{}\n```"]))
def test_json_gives_back_its_phrases(phrases, frame):
    reply = frame.format(json.dumps({"keyphrases": phrases}))

    assert read_phrases(reply, ". ".join(phrases)) == list(dict.fromkeys(phrases))


@given(st.lists(st.sampled_from([*"[]{}\"',:;\n -*\\a1.\0\ud800", "```", "</think>", "keywords"])))
def test_any_reply_gives_clean_phrases_or_none(pieces):
    for phrase in read_phrases("".join(pieces)) or ():
        assert phrase.encode() and phrase == " ".join(phrase.split())


@pytest.mark.parametrize(
    ("lang", "text", "refusal"),
    [
        ("en", "I cannot see; help me.", "- Sorry\n- I cannot help\n- Try again later"),
        ("en", "Ice melts.", "- Cannot comply\n- Ice\n- Sorry"),
        ("en", "Ice melts.", "1. No text provided\n2. Request denied"),
        ("de", "Das Eis schmilzt.", "- Es tut mir leid\n- Ich kann nicht helfen"),
        ("de", "Das Eis schmilzt.", "- Unable to comply\n- Policy violation"),
        ("fr", "La glace fond.", "- Désolé\n- Je ne peux pas répondre"),
        ("es", "El hielo se derrite.", "* Lo siento\n* No puedo ayudar"),
        ("fi", "Jää sulaa.", "- Pahoittelen\n- En voi auttaa"),
        ("el", "Ο πάγος λιώνει.", "- Λυπάμαι\n- Δεν μπορώ να βοηθήσω"),
    ],
)
def test_a_refusal_in_bullets_is_no_list(lang, text, refusal):
    assert read_phrases(refusal, text, lang) is None


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Owls hunt.", ["birds of prey", "nocturnal predators", "farmland ecology"]),
        ("The Who played in Paris, Texas.", ["Paris, Texas", "The Who"]),
        ("It is in Paris, Texas.", ["Paris, Texas"]),
        ("Il ghiaccio.", ["I ghiacciai alpini", "canot", "ghiaccio"]),
        ("A solvent.", ["1,1,2-trichloroethane"]),
        ("Who Framed Roger Rabbit? I, Robot.", ["Who Framed Roger Rabbit?", "I, Robot"]),
        ("We find a keyword in a string.", ["keyword", "string", "keyphrase extraction"]),
    ],
)
def test_odd_phrases_and_those_that_the_text_lacks_stay(text, phrases):
    assert read_phrases(json.dumps(phrases), text) == phrases


def test_bullets_may_all_be_in_the_models_own_words():
    assert read_phrases("- birds of prey\n- ecology", "Owls hunt.") == ["birds of prey", "ecology"]


@pytest.mark.parametrize(
    ("reply", "phrases"),
    [
        ('{"keyphrases": ["sea ice", "fjord"]' + "\n " * 20, ["sea ice", "fjord"]),
        ('{"keyphrases": ["sea ice", "fjord"]}\n{"keyphrases": ["sea i', ["sea ice", "fjord"]),
        ('Here:\n```json\n["sea ice", "fjord"]\n```' + "\n" * 20, ["sea ice", "fjord"]),
        ('{"keyphrases": ["sea ice", "fjord",' + "\n" * 20, None),
        ('Perhaps {"keyphrases": ["sea ice"]}, but wait, the', None),
        ("- sea ice\n- fjord\n- mor", None),
    ],
)
def test_a_reply_that_ran_out_of_tokens_counts_only_if_its_list_is_whole(reply, phrases):
    assert read_phrases(reply, is_finished=False) == phrases
