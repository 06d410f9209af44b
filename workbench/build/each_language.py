"""Do one job for several languages, so that one language's failure does not stop the rest."""

from collections.abc import Callable
from pathlib import Path

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.language import Language
from workbench.store.slots import Slot
from workbench.workspace import Workspace


def named_languages(workspace: Workspace, codes: list[str]) -> list[Language]:
    if not codes:
        raise WorkbenchError("Name a language: -l fi, -l fi,sv or -l all.")
    if [code.lower() for code in codes] == ["all"]:
        codes = workspace.language_codes()
    return list({each.code: each for each in map(workspace.language, codes)}.values())


def filled_in(place: str | Path, language: Language) -> str:
    return str(place).replace("{lang}", language.code)


def check_placeholders(languages: list[Language], places: dict[str, object]) -> None:
    """`places` are options, by flag. One wiki or file cannot serve several languages."""
    for flag, given in places.items():
        for place in given if isinstance(given, list) else [given]:
            if len(languages) > 1 and place and "{lang}" not in str(place):
                raise WorkbenchError(
                    f"With several languages, {flag} must hold {{lang}}, which stands for the code."
                )


def still_to_build(
    languages: list[Language], slot_of: Callable[[str], Slot], force: bool
) -> list[Language]:
    """A run that was interrupted goes on with the languages that it had not finished."""
    slots = [slot_of(language.code) for language in languages]
    done = [
        each for each, slot in zip(languages, slots, strict=True) if slot.exists() and not force
    ]
    if len(languages) == 1:
        slots[0].check_free(force)
    elif done:
        notice(f"Kept as they are, without --force: {', '.join(each.code for each in done)}.")
    return [language for language in languages if language not in done]


def for_each_language(languages: list[Language], job: Callable[[Language], None]) -> None:
    failed = []
    for language in languages:
        try:
            job(language)
        except WorkbenchError as error:
            if len(languages) == 1 or isinstance(error, UnreachableError):
                raise
            notice(f"{language.code}: {error}")
            failed.append(language.code)
    if failed:
        raise WorkbenchError(f"Not done, for the causes given above: {', '.join(failed)}.")
