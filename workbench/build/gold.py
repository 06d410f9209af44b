"""Build gold sets from reciprocal links, in files or in a live wiki. Export gold sets."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from operator import attrgetter
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.build import each_language
from workbench.build.options import GoldOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import open_set
from workbench.evaluation.splits import folds_without_copies, in_split, scored_sample
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset.from_files import FileGold
from workbench.goldset.keyword_lists import says_cut
from workbench.goldset.model import ALL, GoldDocument
from workbench.goldset.reciprocal import credit
from workbench.goldset.selection import ArticleChoice
from workbench.goldset.store import GoldSummary, publish_gold, to_record, write_documents
from workbench.io.files import check_files, describe_files, is_pipe
from workbench.language import Language
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import WikiFiles
from workbench.wiki.titles import read_titles, topic_list, written_title
from workbench.workspace import Workspace


def build_gold(
    workspace: Workspace,
    languages: list[Language],
    name: str,
    paths: list[Path],
    options: GoldOptions,
) -> list[dict[str, Any]]:
    """A summary of each stored set or, in a dry run, its cost. No `paths` mean the live wiki."""
    articles, selection, live = options.articles, options.selection, options.wiki
    _check_source(paths, options)
    each_language.check_placeholders(languages, "--from", *paths)
    titles = articles.titles if isinstance(articles.titles, list) else [articles.titles]
    each_language.check_placeholders(languages, "--titles", *titles)
    topics = read_topics(workspace, articles.topics)
    tell_cost = partial(each_language.tell_cost, live=live, as_of=bool(articles.as_of))

    def from_files(language: Language) -> dict[str, Any]:
        if topics and language.code != TOPIC_WIKI:
            raise WorkbenchError(
                "--topics follows language links, which a dump lacks. Leave out --from, or give "
                f"the {language.name} titles with --titles."
            )
        files = [Path(each_language.filled_in(path, language)) for path in paths]
        chosen = ArticleChoice(titles=topics or _titles(articles.titles, language))
        gold = store_gold(workspace, language, name, files, replace(options, articles=chosen))
        return tell_stored(gold)

    def from_wiki(language: Language) -> dict[str, Any]:
        from workbench.goldset.from_live import LiveGold

        category = articles.category and written_title(articles.category, language, "--category")
        titles = _titles(articles.titles, language)
        choice = replace(articles, topics=topics, titles=titles, category=category)
        before = wikis.requests
        gold = LiveGold(wikis, language, choice, selection, workspace.language)
        if not live.dry_run:
            return tell_stored(gold.store(slot_of(language.code), options.force))
        gold.report_missing_topics()
        to_come = gold.estimate()
        return tell_cost(language.code, wikis.requests - before + to_come)

    if not paths:
        wikis = each_language.open_wikis(workspace, languages, live)
    slot_of = partial(workspace.gold_slot, name=name)
    to_build = each_language.still_to_build(languages, slot_of, options.force or live.dry_run)
    results = each_language.for_each_language(to_build, from_files if paths else from_wiki)
    if live.dry_run and len(results) > 1:
        tell_cost("In all", sum(cost["requests"] for cost in results))
    return results


def _check_source(paths: list[Path], options: GoldOptions) -> None:
    if not paths and not options.articles.ways:
        raise WorkbenchError(
            "Say which articles to take: --topics common, --titles FILE, --category NAME or "
            "--random N from the live wiki, or --from FILE for a dump."
        )
    if paths and options.articles.random:
        raise WorkbenchError("--random draws from the live wiki. With --from, use --limit N.")
    given = vars(options.articles) | vars(options.wiki)
    for name in "as_of", "api", "refresh", "dry_run", "category":
        if paths and given[name]:
            flag = f"--{name.replace('_', '-')}"
            raise WorkbenchError(f"{flag} is for the live wiki. Leave out either it or --from.")


def read_topics(workspace: Workspace, given: Any) -> list[str]:
    """The English titles in a shipped list, in a file, or as they are given."""
    topics = topic_list(str(given)) if isinstance(given, str | PathLike) and given else given
    return _titles(topics, workspace.language(TOPIC_WIKI)) if topics else []


def _titles(given: Any, language: Language) -> list[str]:
    if given and isinstance(given, str | PathLike):
        return read_titles(Path(each_language.filled_in(given, language)), language)
    titles = (written_title(title, language, repr(title)) for title in given or ())
    return list(dict.fromkeys(filter(None, titles)))


def store_gold(
    workspace: Workspace, language: Language, name: str, paths: list[Path], options: GoldOptions
) -> GoldSummary:
    """Store a gold set of any size, holding no more than a few of its texts in memory."""
    selection, titles = options.selection, options.articles.titles or None
    check_files(paths)
    if not paths or any(map(is_pipe, paths)):
        raise WorkbenchError(
            "A gold set is built from files, which are read twice, so a pipe will not do. "
            "Name them: --from FILE…"
        )
    doubts: list[str] = []
    with workspace.gold_slot(language.code, name).build(options.force) as draft:
        with TemporaryDirectory(dir=draft.folder, ignore_cleanup_errors=True) as scratch:
            files = WikiFiles(paths, selection.applied_to(language), options.workers)
            source = FileGold(files, selection, Path(scratch))
            documents = LanguageCheck(workspace, language).watch(
                source.documents(source.choose(titles)), attrgetter("text"), doubts.append
            )
            figures = write_documents(draft, documents, language.matcher())
            source.graph.close()
        source.losses.report(language)
        provenance = {
            "wiki": ", ".join(sorted({site.name for site in source.graph.sites} - {""})),
            "files": describe_files(paths),
            "date": source.source_date,
            "settings": selection.settings | {"titles": None if titles is None else len(titles)},
            "skipped_pages": len(source.losses.skipped),
            "credit": credit(source.graph.sites),
        }
        warnings = options.notices or source.warnings()
        return publish_gold(draft, figures, provenance, [*doubts, *warnings])


def tell_stored(gold: GoldSummary, splits: Mapping[str, int] | None = None) -> dict[str, Any]:
    """Announce the set, give its notices, and return its summary as a dict."""
    sizes = ", ".join(f"{count:,} {name or 'other'}" for name, count in (splits or {}).items())
    in_splits = f" ({sizes})" if splits and any(splits) else ""
    announce(
        f"Stored the gold set '{gold.name}' for {gold.lang}. Documents: {gold.documents:,}"
        f"{in_splits}; keyphrases: {gold.keyphrases:,}, {gold.gold_present:.0%} in the "
        f"text{'' if gold.split == ALL else f' ({gold.split} split)'}."
    )
    announce(f"Cite it as: {gold.citation}")
    for text in gold.notices:
        notice(text)
    return asdict(gold)


def export_records(
    workspace: Workspace, language: Language, name: str, experiment: Experiment, folds: bool
) -> Iterator[dict[str, Any]]:
    """The set's records in the stored order. With a limit, those that would be scored.

    All carry the provenance, so that any part keeps its credit.
    """
    gold = open_set(workspace, language, name, experiment)
    chosen: Sequence[GoldDocument] = in_split(gold, experiment.split or ALL)
    if experiment.limit:
        chosen = scored_sample(language, gold, experiment).documents
    wanted = {document.id for document in chosen}
    numbers = folds_without_copies(in_split(gold, ALL), experiment.seed) if folds else {}
    about = {"provenance": gold.provenance, "notices": list(gold.notices)}
    shared = {field: value for field, value in about.items() if value}
    for text in filter(says_cut, gold.notices):
        notice(text)
    return (
        to_record(document) | shared | ({"fold": numbers[document.id]} if folds else {})
        for document in gold.documents
        if document.id in wanted
    )
