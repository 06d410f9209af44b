"""The kinds of candidates that a method's `candidates` option names."""

from collections.abc import Callable
from typing import Literal

from workbench.errors import WorkbenchError
from workbench.language import SETTINGS, Language
from workbench.methods.document import Document, Need
from workbench.text.candidates import all_ngrams, content_ngrams, tagged_runs
from workbench.text.phrases import Phrases
from workbench.text.tagging import compile_pattern, tag, tagger_version
from workbench.text.tokens import Tokens

Candidates = Literal["ngrams", "pos", "all"]


def check_candidates(kind: str | None, language: Language) -> str:
    """Raises if the language cannot give these candidates. Returns what else they depend on."""
    if kind != "pos":
        return ""
    if not language.pos.model:
        raise WorkbenchError(
            f"candidates=pos needs a tagger, and {language.folder / SETTINGS} names none. "
            'Add model = "NAME" under [pos], with the name of a spaCy model.'
        )
    # Signatures keep | for themselves.
    pattern = language.pos.pattern.replace("|", "/")
    return f"{language.pos.model}@{tagger_version(language.pos.model)} {pattern}"


def _noun_phrases(tokens: Tokens, language: Language) -> Phrases:
    check_candidates("pos", language)
    tags = tag(tokens, language.pos.model)
    return tagged_runs(tokens, tags, compile_pattern(language.pos.pattern))


_KINDS: dict[str, Callable[[Tokens, Language], Phrases]] = {
    "ngrams": lambda tokens, _: content_ngrams(tokens),
    "pos": _noun_phrases,
    "all": lambda tokens, _: all_ngrams(tokens),
}


def candidates_of(document: Document, kind: Candidates, needs: Need) -> Phrases:
    tokens, language = document.tokens(needs), document.resources.language
    return document.once(("candidates", kind, tokens), lambda: _KINDS[kind](tokens, language))
