"""Gold sets from reciprocal links in several languages: choose the source, then cost or build."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from workbench.build import each_language as each
from workbench.build.gold import store_gold, tell_stored
from workbench.errors import WorkbenchError
from workbench.goldset.reciprocal import Selection
from workbench.language import Language
from workbench.runtime.workers import Workers
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import Source
from workbench.wiki.templates import import_template_parser
from workbench.wiki.titles import read_titles, topic_list, written_title
from workbench.workspace import Workspace

# A file with a title a line, or the titles themselves.
Titles = str | PathLike[str] | Iterable[str] | None


@dataclass(frozen=True)
class Articles:
    """Which articles a user has asked for. Without `sources`, they come from the live wiki."""

    sources: Sequence[Path]
    topics: Titles
    titles: Titles
    category: str | None
    random: int | None
    as_of: str | date | None


def build_wiki_gold(
    workspace: Workspace,
    languages: list[Language],
    name: str,
    articles: Articles,
    selection: Selection,
    live: each.LiveOptions,
    force: bool,
    workers: Workers,
) -> list[dict[str, Any]]:
    """Facts on each stored set or, in a dry run, on what it would cost."""
    _check(articles, live)
    day = None if articles.as_of is None else _day(articles.as_of)
    each.check_placeholders(languages, {"--from": list(articles.sources)})
    each.check_placeholders(languages, {"--titles": articles.titles})
    english = read_topics(workspace, articles.topics)

    def from_files(language: Language) -> dict[str, Any]:
        if english and language.code != TOPIC_WIKI:
            raise WorkbenchError(
                "--topics follows language links, which a dump lacks. Leave out --from, or give "
                f"the {language.name} titles with --titles."
            )
        files = [Path(each.filled_in(path, language)) for path in articles.sources]
        if Source(files, language, workers).has_wikitext:
            import_template_parser()  # which only the second pass over the files needs
        chosen = english or _titles(articles.titles, language) or None
        return tell_stored(
            store_gold(workspace, language, name, files, selection, chosen, (), force, workers)
        )

    def from_wiki(language: Language) -> dict[str, Any]:
        from workbench.build.gold_live import LiveBuild, Wanted, store_live_gold

        category = articles.category and written_title(articles.category, language, "--category")
        titles = _titles(articles.titles, language)
        wanted = Wanted(english, titles, category, articles.random, day)
        if live.dry_run:
            before = wikis.requests
            build = LiveBuild(workspace, language, wikis, wanted, selection)
            build.report_missing_topics()
            to_come = build.estimate()
            return live.tell_cost(language.code, wikis.requests - before + to_come)
        return tell_stored(
            store_live_gold(workspace, language, name, wikis, wanted, selection, force)
        )

    if not articles.sources:
        import_template_parser()
        wikis = live.open_wikis(workspace, languages)
    to_build = each.still_to_build(
        languages, lambda code: workspace.gold_slot(code, name), force or live.dry_run
    )
    facts = each.for_each_language(to_build, from_files if articles.sources else from_wiki)
    if live.dry_run and len(facts) > 1:
        live.tell_cost("In all", sum(cost["requests"] for cost in facts))
    return facts


def read_topics(workspace: Workspace, given: Titles) -> list[str]:
    """The English titles in a shipped list, in a file, or as they are given."""
    topics = topic_list(str(given)) if isinstance(given, str | PathLike) and given else given
    return _titles(topics, workspace.language(TOPIC_WIKI)) if topics else []


def _titles(given: Titles, language: Language) -> list[str]:
    if isinstance(given, str | PathLike):
        return read_titles(Path(each.filled_in(Path(given), language)), language) if given else []
    titles = (written_title(title, language, repr(title)) for title in given or ())
    return list(dict.fromkeys(filter(None, titles)))


def _check(articles: Articles, live: each.LiveOptions) -> None:
    ways = [way for way in ("topics", "titles", "category", "random") if getattr(articles, way)]
    if len(ways) > 1:
        flags = " and ".join(f"--{way}" for way in ways)
        raise WorkbenchError(f"{flags} each choose the articles. Give only one.")
    if not articles.sources and not ways:
        raise WorkbenchError(
            "Say which articles to take: --topics common, --titles FILE, --category NAME or "
            "--random N from the live wiki, or --from FILE for a dump."
        )
    if articles.sources and articles.random:
        raise WorkbenchError("--random draws from the live wiki. With --from, use --limit N.")
    only_live: Mapping[str, object] = {
        "--as-of": articles.as_of,
        "--api": live.api,
        "--refresh": live.refresh,
        "--dry-run": live.dry_run,
        "--category": articles.category,
    }
    for flag, value in only_live.items():
        if articles.sources and value:
            raise WorkbenchError(f"{flag} is for the live wiki. Leave out either it or --from.")


def _day(given: str | date) -> date:
    try:
        day = date.fromisoformat(str(given).strip())
    except ValueError:
        raise WorkbenchError(f"--as-of takes a day such as 2008-03-31, not '{given}'.") from None
    if day > datetime.now(UTC).date():
        raise WorkbenchError(f"--as-of {day} lies in the future. Leave it out for today's wiki.")
    return day
