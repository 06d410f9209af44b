"""The special tokens in tokenized benchmarks, and in the output of keyphrase generators."""

import re
from collections.abc import Iterable

# The Penn Treebank's.
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_BRACKET = re.compile(r"-([lr][rsc]b)-", re.IGNORECASE)
# <peos> parts the present keyphrases from the absent ones.
_BOUNDARY = re.compile(r"<(?:p?eos|bos|sep|pad|null)>|\[SEP\]|\A(?:</s>)? ?<s>(?=.)|</s>")
_NUMBER = "<digit>"


def join_tokens(tokens: Iterable[str]) -> str:
    return " ".join(map(with_brackets, tokens))


def with_brackets(text: str) -> str:
    return _BRACKET.sub(lambda name: _BRACKETS[name[1].casefold()], text) if "-" in text else text


def may_have_markers(text: str) -> bool:
    """False only if `split_at_markers` would change no part of it."""
    return "<" in text or "[" in text or "b-" in text or "B-" in text


def has_markers(text: str) -> bool:
    return bool(_BOUNDARY.search(text))


def split_at_markers(text: str) -> list[str]:
    """The parts between markers. A masked number becomes 0, in texts, gold and runs alike."""
    return [part.strip() for part in _BOUNDARY.split(with_brackets(text).replace(_NUMBER, "0"))]


def without_markers(text: str) -> str:
    return "\n\n".join(filter(None, split_at_markers(text)))
