"""What a model is asked, and how its reply is read. Prose is never taken for a list."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.files import check_files, read_text

DEFAULT_PROMPT = """\
List the keyphrases of the text below: the {phrases} words or short phrases that best tell what it \
is about, the most important first. The text is in {language}, and the keyphrases must be in \
{language} too. Answer only with JSON: an object whose "keyphrases" is a list of strings.

Text:
{text}"""

RESPONSE_FORMAT = {
    "type": "json_schema",
    "json_schema": {
        "name": "keyphrases",
        "strict": True,
        "schema": {
            "type": "object",
            "properties": {"keyphrases": {"type": "array", "items": {"type": "string"}}},
            "required": ["keyphrases"],
            "additionalProperties": False,
        },
    },
}
_PLACEHOLDER = re.compile(r"\{(text|language|phrases)\}")

_THOUGHTS = "think|thinking|thought|reasoning"
_END_OF_REASONING = re.compile(rf"[<\[]/(?:{_THOUGHTS})[>\]]|<\|channel\|>final<\|message\|>", re.I)
_REASONING = re.compile(rf"[<\[](?:{_THOUGHTS})[>\]]|<\|channel\|>analysis", re.I)
_FENCE = re.compile(r"```(?:[\w-]*[ \t]*\n)?(.*?)```", re.S)
_JSON_START = re.compile(r'\{\s*"|\[\s*["{]')
_PYTHON_START = re.compile(r"""[\[{\s]+["']""")
_NAMES_PHRASES = re.compile("key.?(?:phrase|word|term)|^(?:phrase|term|text)s?$", re.I)
_ITEM = re.compile(r"(?:[-*+•–]\s+|\d{1,3}[.)](?!\d)\s*|\d{1,3}[、．]\s*)(.+)")
_WITHIN_A_LINE = re.compile(r"[,;]?\s\d{1,3}[.)]\s|[,;]\s")
_EXPLANATION = re.compile(r":\s|\s[–—-]\s")
_BOLD_TERM = re.compile(r"\*\*([^*]+?)(?::\*\*|\*\*\s*[:(–—-]).*")
_LABEL = re.compile(r"[^:：,;]{0,80}key.?(?:phrase|word)[^:：,;]{0,80}[:：]\**", re.I)
_ENDS_SENTENCE = re.compile("[.!?。！？]$")
_CODE = re.compile(r"[{}<>\[\]]")
_MALFORMED = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
# The longest phrase of a list that is no JSON, and of one that not even bullets mark as a list.
_WORDS_IF_MARKED, _WORDS_IF_BARE, _CHARACTERS = 10, 6, 100
_ITEMS_IF_BARE, _ITEMS_IF_SENTENCE = 3, 5


@dataclass(frozen=True)
class Demonstration:
    """A training document, shown to the model with its gold as the answer."""

    language: str  # its English name
    text: str
    keyphrases: tuple[str, ...]


def read_prompt(file: str) -> str:
    """The default one if no file is named. The text comes last, unless `{text}` places it."""
    if not file:
        return DEFAULT_PROMPT
    check_files([path := Path(file).expanduser()])
    if path.is_dir() or not (prompt := read_text(path).strip()):
        raise WorkbenchError(f"{path} holds no prompt. Give llm:prompt a text file.")
    # Other line ends would make other requests, which are paid for again.
    prompt = "\n".join(prompt.splitlines())
    return prompt if "{text}" in prompt else f"{prompt}\n\n{{text}}"


def conversation(
    prompt: str, examples: Sequence[Demonstration], text: str, language: str, phrases: int
) -> list[dict[str, str]]:
    """Each example is an earlier question with its answer. Some models take no system message."""

    def question(text: str, language: str) -> dict[str, str]:
        values = {"text": text, "language": language, "phrases": str(phrases)}
        return _message("user", _PLACEHOLDER.sub(lambda found: values[found[1]], prompt))

    messages = []
    for example in examples:
        answer = json.dumps({"keyphrases": example.keyphrases}, ensure_ascii=False)
        messages += [question(example.text, example.language), _message("assistant", answer)]
    return [*messages, question(text, language)]


def _message(role: str, content: str) -> dict[str, str]:
    # A lone surrogate cannot be sent.
    return {"role": role, "content": content.encode(errors="replace").decode()}


def read_phrases(reply: str) -> list[str] | None:
    """In order and each once, or None if the reply holds no list."""
    answer = reply.strip()
    try:
        json.loads(answer)
    except _MALFORMED:  # else a tag within it is a phrase
        answer = _END_OF_REASONING.split(answer)[-1].strip()
        if _REASONING.search(answer):
            return None
    parts = [*(block.strip() for block in reversed(_FENCE.findall(answer))), answer]
    for read in (_from_json, _from_lines):
        for part in parts:
            if (found := read(part)) is not None:
                plain = (" ".join(item.encode(errors="replace").decode().split()) for item in found)
                firsts: dict[str, str] = {}
                for phrase in filter(None, plain):
                    firsts.setdefault(phrase.casefold(), phrase)
                return list(firsts.values())
    return None


def _from_json(text: str) -> list[str] | None:
    """Of several lists the last: a model may first repeat the form that it was asked for."""
    lists = [found for value in _values(text) if (found := _as_list(value)) is not None]
    return lists[-1] if lists else None


def _values(text: str) -> Iterator[object]:
    """The whole text as JSON or as Python would print it, else the JSON values within it."""
    with suppress(*_MALFORMED):
        yield json.loads(text)
        return
    with suppress(*_MALFORMED):
        # Python would print warnings about prose, and about an unknown escape.
        if _PYTHON_START.match(text):
            yield ast.literal_eval(text.replace("\\'", "’").replace("\\", " "))
            return
    end = 0
    while start := _JSON_START.search(text, end):
        try:
            value, end = json.JSONDecoder().raw_decode(text, start.start())
        except _MALFORMED:
            return
        yield value


def _as_list(value: object) -> list[str] | None:
    if isinstance(value, dict):
        # A model may translate the name of the list too.
        is_alone = len(value) == 1 and "error" not in str(*value).lower()
        value = next(iter(value.values())) if is_alone else _named_value(value)
    if not isinstance(value, list):
        return None
    items = [_named_value(item) if isinstance(item, dict) else item for item in value]
    phrases = [item for item in items if isinstance(item, str)]
    return phrases if len(phrases) == len(items) else None


def _named_value(record: dict[object, object]) -> object:
    """None if several names fit, as in present and absent keyphrases: their order is unknown."""
    values = [value for name, value in record.items() if _NAMES_PHRASES.search(str(name))]
    return record.get("keyphrases", values[0] if len(values) == 1 else None)


def _from_lines(text: str) -> list[str] | None:
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    marked = [(len(n) - len(n.lstrip()), m[1]) for n in lines if (m := _ITEM.match(n.lstrip()))]
    if marked:
        # Deeper bullets explain the item above them.
        items = [_plain(item) for indent, item in marked if indent <= marked[0][0] + 1]
        if len(items) == 1:
            items = _WITHIN_A_LINE.split(items[0])
        elif all(map(_EXPLANATION.search, items)):  # a single one may be a title
            items = [_plain(_EXPLANATION.split(item)[0]) for item in items]
        return items if _are_phrases(items, _WORDS_IF_MARKED) else None
    if lines and (label := _LABEL.match(lines[0])):
        lines[0], fewest = lines[0][label.end() :], 1
    else:
        fewest = _ITEMS_IF_BARE
    lines = [line.strip() for line in lines if line.strip() and not line.endswith((":", "："))]
    if len(lines) == 1:
        if fewest > 1 and _ENDS_SENTENCE.search(lines[0]):
            fewest = _ITEMS_IF_SENTENCE
        lines = re.split("[;；]" if re.search("[;；]", lines[0]) else "[,，、]", lines[0])
    elif any(map(_ENDS_SENTENCE.search, lines)):
        return None
    items = list(filter(None, map(_plain, lines)))
    return items if len(items) >= fewest and _are_phrases(items, _WORDS_IF_BARE) else None


def _plain(item: str) -> str:
    term = _BOLD_TERM.match(item)
    return (term[1] if term else item).rstrip(" .,;。").strip(" *_`\"'“”„«»")


def _are_phrases(items: list[str], most_words: int) -> bool:
    return all(
        len(item.split()) <= most_words and len(item) <= _CHARACTERS and not _CODE.search(item)
        for item in items
    )
