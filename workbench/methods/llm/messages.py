"""What a model is asked, and how its reply is read. Prose is never taken for a list."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.files import check_files, read_text
from workbench.text.characters import encodable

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

_THOUGHTS = r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratchpad)"
# After the plain tags come those of Gemma, gpt-oss, Command and OpenThinker.
_REASONING = re.compile(
    rf"[<\[◁]\|?{_THOUGHTS}\|?[>\]▷]|<\|channel>|<\|channel\|>analysis"
    r"|<\|(?:start|begin_of)_th\w+\|>",
    re.I,
)
_END_OF_REASONING = re.compile(
    rf"[<\[◁]\|?/{_THOUGHTS}\|?[>\]▷]|<channel\|>|<\|channel\|>final.{{0,40}}?<\|message\|>"
    r"|<\|end\|>(?!\s*+(?:<\|\w+\|>\s*+)?\Z)|assistantfinal|<\|end_(?:of_)?th\w+\|>"
    r"|^[#* ]{0,6}final (?:answer|list|output)\**:\**",
    re.I | re.M,
)
_CONTROL_TOKEN = re.compile(r"<\|start\|>assistant|<\|\w+\|>|<\w+\|>|</?(?:answer|output)>")
_LIST_IN_CODE = re.compile(r"\b(?:(?!key)\w+ ?= ?|in )(?:\w+\()?\[[^\[\]]*\]", re.I)
_NOTES = re.compile(r"\n[#* ]{0,6}(?:notes?|explanations?)\**:", re.I)
_LEFT_OUT = re.compile(r"\n[#* ]{0,6}(?:excluded|omitted|rejected|not included)\b[^\n:]*:", re.I)
_ENDS_IN_JSON = re.compile(r'"\s*+\][\s}`]*+$')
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
_CODE = re.compile(r"[{}<>\[\]]|^\|")
_SEPARATOR = re.compile(r"[;|\n、，；]|,(?!\d)|\s/\s")
# What a model writes in place of a phrase: <keywords>, "…", a heading, "keyword 1".
_STAND_IN = re.compile(
    r"[<{\[].*[>}\]]|[\W_]+|.*:|n/a|none|etc\.?|(?:key.?phrase|key.?word|phrase|term|string)s?.?\d*"
    r"|.*\b(?:the|first|second|your).key.?(?:phrase|word).*",
    re.I,
)
# Models often refuse in English, whatever the text's language.
_APOLOGY = re.compile(
    r"\b(?:sorry|apologi[sz]e|unable to|can(?:no|['’])t|please|declined|I(?: am|['’]m))\b", re.I
)
_MALFORMED = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
# The longest phrase of a list that is no JSON, and of one that not even bullets mark as a list.
_WORDS_IF_MARKED, _WORDS_IF_BARE, _CHARACTERS = 10, 6, 100
_ITEMS_IF_BARE, _ITEMS_IF_SENTENCE = 3, 5
# The longest phrase of any list: without a full stop, and with one.
_WORDS_IF_IN_TEXT, _WORDS_IF_ABSENT = (15, 6), (7, 3)
_LETTERS_OF_A_STEM, _LAST_BLOCKS = 5, 8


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
    return {"role": role, "content": encodable(content)}


class Source:
    """The text that was asked about. It tells phrases from a model's plans, excuses and filler."""

    def __init__(self, text: str, stopwords: Iterable[str]) -> None:
        self._text, self._stems = " ".join(text.casefold().split()), _stems(text)
        self._stopwords = set(map(str.casefold, stopwords))

    def holds(self, item: str) -> bool:
        """Whether the text has these words, perhaps with other endings, and they say something."""
        says_something = set(_words(item)) - self._stopwords
        return bool(says_something) and (self._quotes(item) or _stems(item) in self._stems)

    def phrases(self, items: list[str]) -> list[str] | None:
        """The phrases among a list's items, each once. None if the list is no answer."""
        if len(items) > 2 and not self._quotes(last := items[-1].strip()):
            first, _, rest = last.partition(" ")  # as in "owls, voles, and hedges"
            items = [*items[:-1], rest if first in self._stopwords and self.holds(rest) else last]
        parts = (part for item in items for part in self._split(item, is_alone=len(items) == 1))
        firsts: dict[str, str] = {}
        for part in filter(None, (" ".join(encodable(part).split()) for part in parts)):
            firsts.setdefault(part.casefold(), part)
        phrases = list(filter(self._is_phrase, firsts.values()))
        talk = sum(map(self._is_talk, firsts.values()))
        apologies = sum(bool(_APOLOGY.search(item)) for item in {*firsts.values()} - {*phrases})
        is_off_topic = 3 * talk >= len(firsts) and not any(map(self.holds, phrases))
        is_refusal = is_off_topic or apologies > len(phrases)
        return None if firsts and (is_refusal or not phrases) else phrases

    def _quotes(self, item: str) -> bool:
        return " ".join(item.casefold().split()) in self._text

    def _split(self, item: str, is_alone: bool) -> list[str]:
        """Several phrases may come as one string, but "Paris, Texas" is one phrase."""
        if not self._quotes(item):
            item = marked[1] if (marked := _ITEM.fullmatch(item)) else item
            item = item[label.end() :] if (label := _LABEL.match(item)) else item
        parts = list(filter(None, map(_plain, _SEPARATOR.split(item))))
        if len(parts) > 1 and (last := parts[-1].partition(" "))[0] in self._stopwords:
            parts[-1] = last[2] or last[0]  # as in "owls, voles, and hedges"
        if is_alone and len(parts) >= _ITEMS_IF_BARE and _are_phrases(parts, _WORDS_IF_BARE):
            return parts
        is_joined = len(parts) > 1 and all(map(self.holds, parts)) and not self._quotes(item)
        return parts if is_joined else [item]

    def _is_phrase(self, item: str) -> bool:
        """No placeholder, sentence or echo of the prompt. What the text has may be longer."""
        words, has_full_stop = len(item.split()), bool(_ENDS_SENTENCE.search(item))
        if _STAND_IN.fullmatch(item):
            return self._quotes(item)
        if item.endswith("。") or len(item) > 2 * _CHARACTERS:
            return False
        if self.holds(item):
            return words <= _WORDS_IF_IN_TEXT[has_full_stop]
        is_echo = words > 2 and item.casefold() in DEFAULT_PROMPT.casefold()
        return words <= _WORDS_IF_ABSENT[has_full_stop] and not (is_echo or _APOLOGY.search(item))

    def _is_talk(self, item: str) -> bool:
        """Unlike a sentence, a phrase seldom begins or ends with a stop word."""
        words = _words(item)
        return bool(self._stopwords & {*words[:1], *words[-1:]} or _APOLOGY.search(item))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _stems(text: str) -> str:
    return "".join(f" {word[:_LETTERS_OF_A_STEM]}" for word in _words(text))


def ends_in_json(text: str) -> bool:
    return bool(_ENDS_IN_JSON.search(text))


def read_phrases(reply: str, source: Source, is_finished: bool = True) -> list[str] | None:
    """In order and each once, or None if the reply holds no list."""
    answer = reply.strip()
    try:
        json.loads(answer)
    except _MALFORMED:  # else a tag within it is a phrase
        answer = _END_OF_REASONING.split(answer)[-1]
        if _REASONING.search(answer):
            return None
        answer = _LIST_IN_CODE.sub("", _CONTROL_TOKEN.sub("", answer)).strip()
    # Many models run on after their JSON, often with blanks. JSON in mid-prose may be a draft.
    is_idling = ends_in_json(answer) and reply[-10:].isspace()
    if not (is_finished or is_idling or answer.startswith(("{", "[", "```"))):
        return None
    fenced = [block.strip() for block in reversed(_FENCE.findall(answer))]
    # Of several lists the last, since a model may first draft one. A named one beats a bare one.
    values = [value for part in (answer, *fenced) for value in reversed([*_values(part)])]
    for value in sorted(values, key=lambda value: _named_value(value) is None):
        if (items := _as_list(value)) is not None and (found := source.phrases(items)) is not None:
            return found
    answer = _LEFT_OUT.split(answer)[0]
    parts = [*fenced, *_endings(answer), _inner_bullets(answer), *_columns(answer)]
    return _from_prose(parts, source) if is_finished else None


def _inner_bullets(answer: str) -> str:
    """The outer ones may be headings."""
    return "\n".join(line for line in answer.splitlines() if line[:1].isspace())


def _columns(answer: str) -> list[str]:
    """Each column of a Markdown table, as bullets. The first two rows are its header."""
    rows = [line.strip("| ").split("|") for line in answer.splitlines() if line.startswith("|")]
    return ["\n".join(f"- {cell}" for cell in cells) for cells in zip(*rows[2:], strict=False)]


def _endings(answer: str) -> list[str]:
    """The answer from its start, and from each place where a list begins or ends."""
    lines = [line for line in answer.splitlines() if line.strip()]
    starts, last_kind = [], ""
    for number, line in enumerate(lines):
        kind = ("number" if line[0].isdigit() else "bullet") if _ITEM.match(line) else "prose"
        if not line[0].isspace() and (kind != last_kind or re.match(r"1[.)]\s", line)):
            starts.append(number)
            last_kind = kind
    endings = ("\n".join(lines[start:]) for start in (0, *starts[-_LAST_BLOCKS:]))
    return [_NOTES.split(ending)[0] for ending in endings]


def _from_prose(parts: list[str], source: Source) -> list[str] | None:
    """The list with the most phrases of the text and the least else, such as a plan."""

    def fit(phrases: list[str]) -> tuple[int, float]:
        held = sum(map(source.holds, phrases))
        return held, held / len(phrases)

    lists = [source.phrases(_from_lines(part) or []) for part in parts]
    best = max(filter(None, lists), key=fit, default=None)
    if best and any(map(source.holds, best)):
        return best
    return lists[0] if lists[0] and not any(map(_APOLOGY.search, parts)) else None


def _values(text: str) -> Iterator[object]:
    """The whole text as JSON or as Python would print it, else the JSON values within it."""
    with suppress(*_MALFORMED):
        # A reply may run into blanks before its last brace.
        yield json.loads(text + "}" if text.startswith("{") and text.endswith("]") else text)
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
            yield value
        except json.JSONDecodeError as error:
            end = max(error.pos, start.end())
        except _MALFORMED:
            return


def _as_list(value: object) -> list[str] | None:
    if isinstance(value, dict):
        # A model may translate the name of the list too.
        is_alone = len(value) == 1 and "error" not in str(*value).lower()
        is_named = _named_value(value) is not None
        value = next(iter(value.values())) if is_alone else _named_value(value)
        if isinstance(value, str) and is_named and _SEPARATOR.search(value):
            return [value]
    if not isinstance(value, list):
        return None
    items = [_named_value(item) if isinstance(item, dict) else item for item in value]
    phrases = [item for item in items if isinstance(item, str)]
    return phrases if len(phrases) == len(items) else None


def _named_value(record: object) -> object:
    """None if several names fit, as in present and absent keyphrases: their order is unknown."""
    if not isinstance(record, dict):
        return None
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
        short = [item for item in items if _are_phrases([item], _WORDS_IF_MARKED)]
        return short if 2 * len(short) >= len(items) else None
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
