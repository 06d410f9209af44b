"""Do one job for several languages, so that one language's failure does not stop the rest."""

from collections.abc import Callable
from os import PathLike, fspath
from typing import TypeVar

from workbench.errors import UnreachableError, WorkbenchError, notice
from workbench.language import Language
from workbench.options import Names
from workbench.store.slots import Slot
from workbench.workspace import Workspace

T = TypeVar("T")


def named_languages(workspace: Workspace, codes: Names) -> list[Language]:
    if not (languages := workspace.languages(codes)):
        raise WorkbenchError("Name a language: -l fi, -l fi,sv or -l all.")
    return languages


def filled_in(place: str | PathLike[str], language: Language) -> str:
    return fspath(place).replace("{lang}", language.code)


def check_placeholders(languages: list[Language], flag: str, *places: object) -> None:
    """Refuse one wiki or file for several languages."""
    if len(languages) > 1 and any(place and "{lang}" not in str(place) for place in places):
        raise WorkbenchError(
            f"With several languages, {flag} must hold {{lang}}, which stands for the code."
        )


def still_to_build(
    languages: list[Language], slot_of: Callable[[str], Slot], force: bool
) -> list[Language]:
    """The languages that lack the thing, so that an interrupted build can go on."""
    slots = {language.code: slot_of(language.code) for language in languages}
    done = [code for code, slot in slots.items() if slot.exists() and not force]
    if len(languages) == 1:
        slots[languages[0].code].check_free(force)
    elif done:
        notice(f"Kept as they are, without --force: {', '.join(done)}.")
    return [language for language in languages if language.code not in done]


def for_each_language(languages: list[Language], job: Callable[[Language], T]) -> list[T]:
    done, failed = [], []
    for language in languages:
        try:
            done.append(job(language))
        except WorkbenchError as error:
            if len(languages) == 1 or isinstance(error, UnreachableError):
                raise
            notice(f"{language.code}: {error}")
            failed.append(language.code)
    if failed:
        raise WorkbenchError(f"Not done, for the causes given above: {', '.join(failed)}.")
    return done
