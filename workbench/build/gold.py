"""Build gold sets from reciprocal links, and export gold sets.

Dumps and JSON Lines are read in two passes: all links, then the chosen texts.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from workbench.arrays import Ints
from workbench.build import each_language
from workbench.build.options import GoldOptions
from workbench.errors import WorkbenchError, announce, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.plan import open_set
from workbench.evaluation.splits import folds_without_copies, in_split, scored_sample
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset import reciprocal, store
from workbench.goldset.keyword_lists import says_cut
from workbench.goldset.model import ALL, GoldDocument
from workbench.goldset.reciprocal import LinkGraph, PageFlag, hash_titles
from workbench.goldset.selection import ArticleChoice, Selection
from workbench.io.files import check_files, describe_files, is_pipe
from workbench.language import Language
from workbench.runtime.progress import track
from workbench.wiki.site import TOPIC_WIKI
from workbench.wiki.sources import WikiFiles, report_titles
from workbench.wiki.titles import read_titles, read_topics, written_title
from workbench.workspace import Workspace

PARTIAL = "Its documents lack keyphrases, so scores are not comparable with a whole wiki's."

_MANY_DOCUMENTS = 20_000
_MAX_DEAD_SHARE = 0.5
# As in fiwiki-20230501-pages-articles.xml.bz2 and fiwiki-2026-11-01-p1p500.xml.bz2.
_DATED_NAME = re.compile(r"wik[a-z]+-(20\d\d)-?(0[1-9]|1[0-2])-?([0-3]\d)(?!\d)")


def build_gold(
    workspace: Workspace,
    languages: list[Language],
    name: str,
    paths: list[Path],
    options: GoldOptions,
) -> list[dict[str, Any]]:
    """A summary of each stored set or, in a dry run, its cost. No `paths` mean the live wiki."""
    articles, dry_run = options.articles, options.wiki.dry_run
    _check_source(paths, options)
    each_language.check_placeholders(languages, "--from", *paths)
    titles = articles.titles if isinstance(articles.titles, list) else [articles.titles]
    each_language.check_placeholders(languages, "--titles", *titles)
    topics = read_topics(articles.topics, workspace.language)

    def from_files(language: Language) -> dict[str, Any]:
        if topics and language.code != TOPIC_WIKI:
            raise WorkbenchError(
                "--topics follows language links, which a dump lacks. Leave out --from, or give "
                f"the {language.name} titles with --titles."
            )
        files = [Path(each_language.filled_in(path, language)) for path in paths]
        chosen = ArticleChoice(titles=topics or read_titles(articles.titles, language))
        gold = store_gold(workspace, language, name, files, replace(options, articles=chosen))
        return tell_stored(gold)

    def from_wiki(language: Language) -> dict[str, Any]:
        category = articles.category and written_title(articles.category, language, "--category")
        titles = read_titles(articles.titles, language)
        choice = replace(articles, topics=topics, titles=titles, category=category)
        gold = live.LiveGold(wikis, language, choice, options.selection)
        if not dry_run:
            return tell_stored(gold.store(slot_of(language.code), options.force))
        gold.report_missing_topics()
        return tell_cost(language.code, gold.estimate())

    if not paths:
        from workbench.build import live

        wikis = live.Wikis(workspace, languages, options.wiki)
        tell_cost = partial(live.tell_cost, options=options.wiki, as_of=bool(articles.as_of))
    slot_of = partial(workspace.gold_slot, name=name)
    to_build = each_language.still_to_build(languages, slot_of, options.force or dry_run)
    results = each_language.for_each_language(to_build, from_files if paths else from_wiki)
    if dry_run and len(results) > 1:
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


def store_gold(
    workspace: Workspace, language: Language, name: str, paths: list[Path], options: GoldOptions
) -> store.GoldSummary:
    """Store a gold set of any size, holding no more than a few of its texts in memory."""
    selection, titles = options.selection, options.articles.titles
    check_files(paths)
    if not paths or any(map(is_pipe, paths)):
        raise WorkbenchError(
            "A gold set is built from files, which are read twice, so a pipe will not do. "
            "Name them: --from FILE…"
        )
    files = WikiFiles(paths, selection.applied_to(language), options.workers)
    notices: list[str] = []
    with workspace.gold_slot(language.code, name).build(options.force) as draft:
        with TemporaryDirectory(dir=draft.folder, ignore_cleanup_errors=True) as scratch:
            graph = LinkGraph(files, selection, Path(scratch))
            if graph.repeated:
                notice(f"Pages left out for repeating an earlier title: {graph.repeated:,}.")
            found = _documents(files, graph, _chosen_pages(graph, selection, titles), selection)
            documents = LanguageCheck(workspace, language).watch(
                _sorted_sample(found, selection, Path(scratch)), attrgetter("text"), notices.append
            )
            figures = store.write_documents(draft, documents, language.matcher())
            graph.close()
        files.losses.report(language)
        provenance = {
            "wiki": ", ".join(sorted({site.name for site in graph.sites} - {""})),
            "files": describe_files(paths),
            "date": _source_date(paths, graph),
            "settings": selection.settings | {"titles": len(titles) if titles else None},
            "skipped_pages": len(files.losses.skipped),
            "credit": reciprocal.credit(graph.sites),
        }
        if graph.dead_share > _MAX_DEAD_SHARE and not options.notices:  # as in a partial dump
            notices.append(
                f"This gold set is partial: {graph.dead_share:.0%} of the links lead to pages "
                f"that its files lack. {PARTIAL}"
            )
        return store.publish_gold(draft, figures, provenance, [*notices, *options.notices])


def _chosen_pages(graph: LinkGraph, selection: Selection, titles: Sequence[str] | None) -> Ints:
    """The sorted numbers of the pages that qualify. With --lead, some may drop out later."""
    counts = graph.count_reciprocal()
    qualifies = (counts >= selection.min_links) & graph.has(PageFlag.LONG_ENOUGH)
    if graph.has(PageFlag.CORE).any():
        qualifies &= graph.has(PageFlag.CORE)
    pages = qualifies.nonzero()[0]
    if titles:
        named = graph.resolve_written(titles)
        report_titles("Titles that the files lack", list(compress(titles, named < 0)))
        reciprocal.report_unfit(list(compress(titles, (named >= 0) & ~np.isin(named, pages))))
        pages = np.intersect1d(pages, named)
    if not counts.any():
        raise WorkbenchError(
            "No two articles in these files link to each other, so there is no gold. "
            'Give a larger part of the wiki; in JSON Lines, each record needs its "links".'
        )
    if not len(pages):
        raise WorkbenchError(
            f"No article qualifies with {selection.thresholds}; the most reciprocal links "
            f"that any has is {counts.max()}. Ask for less, or give more articles."
        )
    if selection.limit and not selection.lead:
        draws = hash_titles(map(graph.title, pages.tolist()), selection.seed)
        return np.sort(pages[draws.argsort()[: selection.limit]])
    if len(pages) > _MANY_DOCUMENTS and not selection.limit:
        notice(f"{len(pages):,} articles qualify. --limit 1000 would keep a sample of them.")
    return pages


def _documents(
    files: WikiFiles, graph: LinkGraph, pages: Ints, selection: Selection
) -> Iterator[GoldDocument]:
    """The documents of the pages, in file order."""
    # Reading stops after the last chosen page, and a batch without any is never parsed.
    ends = np.cumsum(graph.batch_sizes)
    chosen = np.zeros(ends[-1], np.bool_)
    chosen[pages] = True
    masks = np.split(chosen, ends)[: ends.searchsorted(pages[-1], "right") + 1]
    pairs = zip(masks, files.batches("Reading texts"), strict=False)
    wanted = ((batch, mask.tolist()) for mask, batch in pairs if mask.any())
    for article in files.articles(wanted, selection.lead):
        linked_back = set(graph.reciprocal(int(graph.resolve_written([article.title])[0])).tolist())
        targets = zip(article.links, graph.resolve(article.links).tolist(), strict=True)
        titles = {link: graph.title(page) for link, page in targets if page in linked_back}
        if document := reciprocal.gold_document(article, files.language, titles, selection):
            yield document


def _sorted_sample(
    documents: Iterable[GoldDocument], selection: Selection, scratch: Path
) -> Iterator[GoldDocument]:
    """Those that --limit keeps, sorted by id. They wait on disk meanwhile."""
    offsets = {}
    with (scratch / "unsorted").open("w+b") as file:
        for document in documents:
            offsets[document.id] = file.tell()
            file.write(store.json_line(store.to_record(document)))
        if not offsets and selection.lead:
            raise WorkbenchError(f"No article qualifies with {selection.thresholds}. Ask for less.")
        if not offsets:
            raise WorkbenchError(
                "None of the chosen articles has readable prose. Choose others, or give a "
                "pages-articles dump."
            )
        titles = list(offsets)
        drawn = hash_titles(titles, selection.seed).argsort()[: selection.limit].tolist()
        for title in track(sorted(titles[n] for n in drawn), "Storing documents", len(drawn)):
            file.seek(offsets[title])
            yield store.from_record(json.loads(file.readline()))


def _source_date(paths: list[Path], graph: LinkGraph) -> str:
    """The day in the dumps' names, else that of their newest revision. Empty if unknown."""
    found = (_DATED_NAME.search(path.name) for path in paths)
    days = ["-".join(day.groups()) if day else "" for day in found]
    return max(days if all(days) else [*days, graph.newest_revision[:10]])


def tell_stored(gold: store.GoldSummary, splits: Mapping[str, int] | None = None) -> dict[str, Any]:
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
        store.to_record(document) | shared | ({"fold": numbers[document.id]} if folds else {})
        for document in gold.documents
        if document.id in wanted
    )
