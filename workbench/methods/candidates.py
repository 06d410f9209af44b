"""The kinds of candidates that a method's `candidates` option names."""

from collections.abc import Callable
from typing import Literal

from workbench.methods.document import Document, Need
from workbench.text.candidates import all_ngrams, content_ngrams
from workbench.text.phrases import Phrases
from workbench.text.tokens import Tokens

Candidates = Literal["ngrams", "all"]

_KINDS: dict[str, Callable[[Tokens], Phrases]] = {"ngrams": content_ngrams, "all": all_ngrams}


def candidates_of(document: Document, kind: Candidates, needs: Need) -> Phrases:
    tokens = document.tokens(needs)
    return document.once(("candidates", kind, tokens), lambda: _KINDS[kind](tokens))
