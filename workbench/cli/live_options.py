"""Options of the commands that ask a live wiki."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from workbench.language import Language
    from workbench.wiki.api import Wikis
    from workbench.workspace import Workspace

# Requests a minute. Wikimedia allows about 200 to a client that gives a contact.
RATE = 170

SeveralLangs = Annotated[
    str, typer.Option("--lang", "-l", metavar="CODES", help="Languages, with commas, or all.")
]
Contact = Annotated[
    str | None,
    typer.Option(
        "--contact",
        metavar="MAIL",
        envvar="WORKBENCH_CONTACT",
        show_envvar=False,
        help="Your address, for the server's operators. Default: WORKBENCH_CONTACT.",
    ),
]
ApiUrl = Annotated[
    str | None,
    typer.Option("--api", metavar="URL", help="Any MediaWiki's api.php. It may hold {lang}."),
]
Rate = Annotated[int, typer.Option("--rate", min=1, metavar="N", help="Requests a minute.")]
Refresh = Annotated[bool, typer.Option("--refresh", help="Forget the wiki's cached replies.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only tell the requests and minutes that it would take.")
]


def open_wikis(
    workspace: "Workspace",
    languages: "list[Language]",
    api: str | None,
    contact: str | None,
    rate: int,
    refresh: bool,
) -> "Wikis":
    """Refuses bad options before anything is asked."""
    from workbench.build.each_language import check_placeholders
    from workbench.wiki.api import Access, Wikis

    check_placeholders(languages, {"--api": api})
    access = Access(api, contact, rate, refresh)
    for language in languages:
        access.url(language)
    return Wikis(access, workspace.home / "cache")


def print_cost(label: str, requests: int, rate: int) -> None:
    print(f"{label}: about {requests:,} requests, {requests / rate:,.1f} minutes or more.")
