"""workbench gold build"""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli import live_options as live
from workbench.cli.options import Force, Home, Jobs, Name, Scheduler, Seed, split_list
from workbench.errors import WorkbenchError, notice

if TYPE_CHECKING:
    from workbench.goldset.store import GoldSummary


def build(
    langs: live.SeveralLangs,
    name: Name,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE...",
            help="MediaWiki XML, or articles as JSON Lines. Without it, the live wiki is read.",
        ),
    ] = None,
    # An option takes one value, so the other files of a shell's glob arrive as arguments.
    more_sources: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    topics: Annotated[
        str | None,
        typer.Option(
            metavar="likey|FILE", help="English titles, found in each language by their links."
        ),
    ] = None,
    titles: Annotated[
        Path | None, typer.Option(metavar="FILE", help="These articles, a title or address a line.")
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="NAME", help="The articles in this category.")
    ] = None,
    random: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw articles until N qualify.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="YYYY-MM-DD", help="Take the revisions of that day.")
    ] = None,
    min_links: Annotated[
        int, typer.Option(metavar="N", help="The fewest reciprocal links of a document.")
    ] = 5,
    min_words: Annotated[int, typer.Option(metavar="N", help="The fewest words of one.")] = 0,
    calendar: Annotated[
        bool, typer.Option("--calendar", help="Keep the pages of years, decades and days.")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Keep a seeded sample of N documents.")
    ] = None,
    seed: Seed = 0,
    contact: live.Contact = None,
    api: live.ApiUrl = None,
    rate: live.Rate = live.RATE,
    refresh: live.Refresh = False,
    dry_run: live.DryRun = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles, live or in a dump.

    \b
    Examples:
      workbench gold build -l all --name likey --topics likey --contact MAIL
      workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2
    """
    from workbench.build import each_language as each
    from workbench.goldset.reciprocal import Selection
    from workbench.language import Language
    from workbench.runtime.workers import Workers
    from workbench.wiki.site import TOPIC_WIKI
    from workbench.wiki.titles import read_titles, topic_list, written_title
    from workbench.workspace import Workspace

    ways = {"--topics": topics, "--titles": titles, "--category": category, "--random": random}
    only_live = {"--as-of": as_of, "--api": api, "--refresh": refresh, "--dry-run": dry_run}
    _check_choice(sources, more_sources, ways, only_live)
    paths = [*(sources or []), *(more_sources or [])]
    selection = Selection(min_links, min_words, calendar, limit, seed)
    day = _day(as_of) if as_of is not None else None
    workspace = Workspace.locate(home)
    languages = each.named_languages(workspace, split_list(langs))
    each.check_placeholders(languages, {"--from": paths, "--titles": titles})
    english = read_titles(topic_list(topics), workspace.language(TOPIC_WIKI)) if topics else []

    def titles_in(language: Language) -> list[str]:
        return read_titles(Path(each.filled_in(titles, language)), language) if titles else []

    def from_files(language: Language) -> None:
        from workbench.build.gold import store_gold

        if topics and language.code != TOPIC_WIKI:
            raise WorkbenchError(
                "--topics follows language links, which a dump lacks. Leave out --from, or give "
                f"the {language.name} titles with --titles."
            )
        files = [Path(each.filled_in(path, language)) for path in paths]
        chosen = english or titles_in(language) or None
        workers = Workers(jobs, scheduler)
        _show(store_gold(workspace, language, name, files, selection, chosen, (), force, workers))

    def from_wiki(language: Language) -> None:
        from workbench.build.gold_live import LiveBuild, Wanted, store_live_gold

        members_of = category and written_title(category, language, "--category")
        wanted = Wanted(english, titles_in(language), members_of, random, day)
        if dry_run:
            before = wikis.requests
            to_come = LiveBuild(workspace, language, wikis, wanted, selection).estimate()
            costs.append(wikis.requests - before + to_come)
            live.print_cost(language.code, costs[-1], rate)
        else:
            _show(store_live_gold(workspace, language, name, wikis, wanted, selection, force))

    costs: list[int] = []
    if not paths:
        wikis = live.open_wikis(workspace, languages, api, contact, rate, refresh)
    codes = ",".join(language.code for language in languages)
    to_build = each.still_to_build(
        languages, lambda code: workspace.gold_slot(code, name), force or dry_run
    )
    each.for_each_language(to_build, from_files if paths else from_wiki)
    if len(costs) > 1:
        live.print_cost("In all", sum(costs), rate)
    if not dry_run:
        print(f"Next: workbench evaluate -l {codes} --gold {name}")


def _check_choice(
    sources: list[Path] | None,
    arguments: list[Path] | None,
    ways: Mapping[str, object],
    only_live: Mapping[str, object],
) -> None:
    given = [flag for flag, value in ways.items() if value]
    if arguments and not sources:
        raise WorkbenchError(
            f"'{arguments[0]}' follows no option. Put --from before files, and quotes around a "
            "name with spaces."
        )
    if len(given) > 1:
        raise WorkbenchError(f"{' and '.join(given)} each choose the articles. Give only one.")
    if not sources and not given:
        raise WorkbenchError(
            "Say which articles to take: --topics likey, --titles FILE, --category NAME or "
            "--random N from the live wiki, or --from FILE for a dump."
        )
    if sources and ways["--random"]:
        raise WorkbenchError("--random draws from the live wiki. With --from, use --limit N.")
    for flag, value in {**only_live, "--category": ways["--category"]}.items():
        if sources and value:
            raise WorkbenchError(f"{flag} is for the live wiki. Leave out either it or --from.")


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text.strip())
    except ValueError:
        raise WorkbenchError(f"--as-of takes a day such as 2008-03-31, not '{text}'.") from None
    if day > datetime.now(UTC).date():
        raise WorkbenchError(f"--as-of {day} lies in the future. Leave it out for today's wiki.")
    return day


def _show(gold: "GoldSummary") -> None:
    print(
        f"Stored the gold set '{gold.name}' for {gold.lang}. Documents: {gold.documents:,}; "
        f"keyphrases: {gold.keyphrases:,}, {gold.present / gold.keyphrases:.0%} in the text.",
        flush=True,
    )
    for each in gold.notices:
        notice(each)
