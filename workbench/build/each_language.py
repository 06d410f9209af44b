"""Do one job for several languages, so that one language's failure does not stop the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from workbench.errors import UnreachableError, WorkbenchError, announce, notice
from workbench.language import Language
from workbench.options import Names
from workbench.store.slots import Slot
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.wiki.api import Wikis

T = TypeVar("T")


@dataclass(frozen=True)
class LiveOptions:
    """How to ask a live wiki."""

    api: str | None
    contact: str | None
    rate: int
    refresh: bool
    dry_run: bool

    def open_wikis(self, workspace: Workspace, languages: list[Language]) -> "Wikis":
        """Refuses bad options before anything is asked."""
        from workbench.wiki.api import Access, Wikis

        check_placeholders(languages, {"--api": self.api})
        access = Access(self.api, self.contact, self.rate, self.refresh)
        for language in languages:
            access.url(language)
        return Wikis(access, workspace.wiki_cache)

    def tell_cost(self, label: str, requests: int) -> dict[str, Any]:
        minutes = requests / self.rate
        announce(f"{label}: about {requests:,} requests, {minutes:,.1f} minutes or more.")
        return {"lang": label, "requests": requests, "minutes": minutes}


def named_languages(workspace: Workspace, codes: Names) -> list[Language]:
    if not (languages := workspace.languages(codes)):
        raise WorkbenchError("Name a language: -l fi, -l fi,sv or -l all.")
    return languages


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
