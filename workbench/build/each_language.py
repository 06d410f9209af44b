"""Do one job for several languages, so that one language's failure does not stop the rest."""

from collections.abc import Callable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeVar

from rich.filesize import decimal

from workbench.build.options import LiveOptions
from workbench.errors import UnreachableError, WorkbenchError, announce, notice
from workbench.language import Language
from workbench.options import Names
from workbench.store.slots import Slot
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench.wiki.api import Wikis

T = TypeVar("T")
_CACHED_BYTES = (2_000, 23_000)  # of a page: among short ones, and among central English articles


def open_wikis(workspace: Workspace, languages: list[Language], live: LiveOptions) -> "Wikis":
    """The languages' live wikis. Bad options are refused before anything is asked."""
    from workbench.wiki.api import Wikis

    check_placeholders(languages, "--api", live.api)
    wikis = Wikis(workspace.wiki_cache, live.api, live.known_contact, live.rate, live.refresh)
    for language in languages:
        wikis.url(language)
    return wikis


def tell_cost(label: str, requests: int, live: LiveOptions, as_of: bool = False) -> dict[str, Any]:
    """The least and the most time, and the cache's growth. Old revisions come one a request."""
    from workbench.wiki.api import PAUSE_SECONDS, SLOW_SECONDS
    from workbench.wiki.live import TITLES_AT_ONCE

    minutes = requests / live.rate
    slowest = max(minutes, requests * (2 * SLOW_SECONDS + PAUSE_SECONDS) / 60)
    least, most = (requests * (1 if as_of else TITLES_AT_ONCE) * size for size in _CACHED_BYTES)
    announce(
        f"{label}: about {requests:,} requests. They take {_duration(minutes)}, or up to "
        f"{_duration(slowest)} if the wiki is slow, and cache {decimal(least)} to {decimal(most)}."
    )
    return {"lang": label, "requests": requests, "minutes": minutes, "most_minutes": slowest}


def _duration(minutes: float) -> str:
    return f"{minutes:.1f} minutes" if minutes < 120 else f"{minutes / 60:,.0f} hours"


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
