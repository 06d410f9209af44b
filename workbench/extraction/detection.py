"""The language of each text, for `-l auto`: the one that its record names, else py3langid's."""

import re
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.documents import Text
from workbench.language import language_tag
from workbench.workspace import Workspace

AUTO = "auto"
_CODE = re.compile(r"[a-z]{2}(-[a-z0-9]+)*")
_CHARACTERS = 2_000
# A short text often looks a little more like a close relative: Spanish like Galician.
_ODDS_FOR_ANOTHER = 20


def is_auto(workspace: Workspace, lang: str) -> bool:
    """A language that a user has added under that code goes first."""
    return language_tag(lang) == AUTO and AUTO not in workspace.language_codes()


class Detector:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def language_of(self, text: Text) -> str:
        """A code of the workspace, or nothing for a text without letters."""
        return self._named(text) or self._detected(text)

    def _named(self, text: Text) -> str | None:
        """None if the record has no language, or names it in a way that is not understood."""
        tag = language_tag(text.lang)
        for code in (tag, tag.split("-")[0]):
            if code in self._codes:
                return code
        if _CODE.fullmatch(tag):
            raise _not_added(text, "is marked as", tag)
        return self._by_name.get(tag) if tag else None

    def _detected(self, text: Text) -> str:
        prose = text.prose.text
        start = max(0, (len(prose) - _CHARACTERS) // 2)
        sample = prose[start : start + _CHARACTERS]
        if not any(map(str.isalpha, sample)):
            sample = prose.lstrip()[:_CHARACTERS]
        if not any(map(str.isalpha, sample)):
            return ""
        ranked: list[tuple[str, float]] = _identifier().rank(sample)
        best, highest = ranked[0]
        for code, probability in ranked:
            if code in self._by_base and probability * _ODDS_FOR_ANOTHER >= highest:
                return self._by_base[code]
        raise _not_added(text, "looks like", best)

    @cached_property
    def _codes(self) -> list[str]:
        return self._workspace.language_codes()

    @cached_property
    def _by_base(self) -> dict[str, str]:
        """`pt` for Portuguese, or `pt-br` if that is the only one."""
        return {code.split("-")[0]: code for code in sorted(self._codes, reverse=True)}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        names = {}
        for code in self._codes:
            with suppress(WorkbenchError):
                names[language_tag(self._workspace.language(code).name)] = code
        return names


def _not_added(text: Text, verb: str, code: str) -> WorkbenchError:
    return WorkbenchError(
        f"{text.label} {verb} the language '{code[:40]}', which the workbench lacks. Name another "
        f"with -l, or add it: workbench languages add {code[:40]} --reference FILE"
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
