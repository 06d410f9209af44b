"""What a model is asked: the prompt, the examples before it, and the form of the answer."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.io.files import read_text
from workbench.io.streams import check_files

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
