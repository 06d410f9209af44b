"""Import gold sets: a user's records, a published benchmark, or LibreOffice's help."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from operator import attrgetter
from pathlib import Path
from typing import Any

from workbench.build.each_language import for_each_language, named_languages, still_to_build
from workbench.build.gold import tell_stored
from workbench.build.options import ImportOptions
from workbench.errors import MissingError, WorkbenchError, announce, notice, some_of
from workbench.extraction.language_check import LanguageCheck
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.keyword_lists import told_lists, without_lists
from workbench.goldset.libreoffice import CREDIT, ENGLISH, Help
from workbench.goldset.model import DEV, TEST, TRAIN, GoldDocument
from workbench.goldset.store import publish_gold, write_documents
from workbench.io.cells import named_separator
from workbench.io.files import describe_files
from workbench.io.source import Source
from workbench.language import Language, shipped_folder
from workbench.options import Names
from workbench.text.matching import Matcher
from workbench.workspace import Workspace, means_all

_STEM_CHECK_DOCUMENTS = 100
_CLEAR_LEAD = 5  # phrases that the texts have only if they are read as stems
_ARE_STEMS = "The texts show that the keyphrases come stemmed, so they are not stemmed again."
_MAY_BE_STEMS = "A few keyphrases look stemmed. If all are, import the set with --stemmed."
_NO_ENGLISH = (
    f"The English help ({ENGLISH}) was not beside this one, so untranslated text and "
    "cross-references could not be left out."
)


def import_gold(
    workspace: Workspace, records: object, language: Language, name: str, options: ImportOptions
) -> dict[str, Any]:
    source, force = Source.of(records, options.fields), options.force
    if len(source.paths) == 1 and Help.find(source.paths[0]):
        if options != ImportOptions(force=force):
            raise WorkbenchError("LibreOffice's help has no columns. Give just -l and --name.")
        return import_help(workspace, source.paths[0], language.code, name, force)[0]
    separator = None if options.separator is None else named_separator(options.separator)
    codes = workspace.language_codes()
    benchmark = Benchmark(source, language, codes, separator, options.nested, options.stemmed)
    return _store(workspace, name, benchmark, force)


def _store(workspace: Workspace, name: str, benchmark: Benchmark, force: bool) -> dict[str, Any]:
    """Store the documents, and warn of the flaws that would make their scores misleading."""
    language, matcher = benchmark.language, benchmark.language.matcher()
    splits: Counter[str] = Counter()
    ids: dict[str, list[str]] = {"no keyphrases": [], "no text": [], "keyword list": []}
    doubts: list[str] = []

    def audited(document: GoldDocument) -> GoldDocument:
        splits[document.split] += 1
        if not document.keyphrases:
            ids["no keyphrases"].append(document.id)
        if document.text.strip() in ("", document.title.strip()):
            ids["no text"].append(document.id)
        if without_lists(document, matcher) is not document:
            ids["keyword list"].append(document.id)
        return replace(document, stemmed=True) if lead >= _CLEAR_LEAD else document

    with workspace.gold_slot(language.code, name).build(force) as draft:
        first = list(islice(rest := benchmark.documents(), _STEM_CHECK_DOCUMENTS))
        # An export must arrive unchanged, and brings its notices along.
        lead = 0 if benchmark.provenances else _lead_of_stems(first, matcher)
        documents = LanguageCheck(workspace, language).watch(
            map(audited, chain(first, rest)), attrgetter("text"), doubts.append
        )
        figures = write_documents(draft, documents, matcher)
        if not figures["figures"]["keyphrases"]:
            raise WorkbenchError(
                f"No document in {benchmark.name} has keyphrases. Check their column."
            )
        if bare := ids["no text"]:
            count = f"{len(bare):,} of {splits.total():,}"
            doubts.append(f"{count} documents have no text, or only a title ({some_of(bare)}).")
        if lead > 0:
            doubts.append(_ARE_STEMS if lead >= _CLEAR_LEAD else _MAY_BE_STEMS)
        notices = benchmark.notices + ([] if benchmark.provenances else doubts)
        gold = publish_gold(draft, figures, benchmark.origin or _provenance(benchmark), notices)
    summary = tell_stored(gold, {key: splits[key] for key in (TRAIN, DEV, TEST, "") if splits[key]})
    if ids["keyword list"]:
        notice(told_lists(ids["keyword list"], splits.total()))
    if empty := ids["no keyphrases"]:
        notice(
            f"{len(empty):,} of {splits.total():,} documents have no keyphrases "
            f"({some_of(empty)}). They are stored, but not scored."
        )
    return summary | {"without_keyphrases": len(empty)}


def _lead_of_stems(documents: Sequence[GoldDocument], matcher: Matcher) -> int:
    """How many more of their phrases the texts have if those are not stemmed again."""
    lead, key = 0, matcher.key
    for document in (document for document in documents if not document.stemmed):
        is_found = matcher.finder(document.text)
        lead += sum(is_found(key(text, True)) - is_found(key(text)) for text in document.keyphrases)
    return lead


def _provenance(benchmark: Benchmark) -> dict[str, Any]:
    if len(parts := benchmark.provenances) == 1:
        return parts[0]
    files = describe_files(benchmark.source.paths)
    credits = dict.fromkeys(str(part["credit"]) for part in parts if "credit" in part)
    columns = {name: value for name, value in vars(benchmark.source.fields).items() if value}
    joined = {"options": columns, "parts": parts, "credit": " ".join(credits)}
    return {"files": files} | {name: value for name, value in joined.items() if value}


def import_help(
    workspace: Workspace, folder: Path, codes: Names, name: str, force: bool
) -> list[dict[str, Any]]:
    """Store the help in each language, with the same test pages in all."""
    if not (pages := Help.find(folder)):
        raise WorkbenchError(
            f"{folder} is not LibreOffice's help, which has a folder like de/text/swriter for "
            "each language. Other files are imported in one language at a time."
        )
    languages = _installed(pages, named_languages(workspace, codes), means_all(codes))
    to_build = still_to_build(languages, partial(workspace.gold_slot, name=name), force)
    for language in to_build:
        workspace.gold_slot(language.code, name).check_free(force)
    # Whichever are asked for, so that sets which are imported one by one can be compared.
    built_in = [code for code in workspace.language_codes() if (shipped_folder() / code).is_dir()]
    compared = [workspace.language(code) for code in built_in if pages.folder(code)] or languages
    test = pages.common_pages(compared)
    names = ", ".join(language.code for language in compared)
    announce(f"The test split has the {len(test):,} pages that are usable in all of: {names}.")

    def store(language: Language) -> dict[str, Any]:
        usable = pages.records(language)
        records = [page | {"split": TEST if page["id"] in test else TRAIN} for page in usable]
        if not records:
            raise WorkbenchError(
                f"No page of {pages.folder(language.code)} is usable. One must be translated, "
                "and have 80 to 1,500 words and at least 3 keyphrases in its index entries."
            )
        notices = [] if ENGLISH in pages.folders or language.code == "en" else [_NO_ENGLISH]
        if lacking := len(test.difference(record["id"] for record in records)):
            notices.append(f"{lacking:,} of the {len(test):,} test pages are not translated.")
        folders = filter(None, [pages.folder(language.code)])
        files = [file | {"name": "LibreOffice's help"} for file in describe_files(folders)]
        origin = {"files": files, "test_pages_in": names, "credit": CREDIT}
        benchmark = Benchmark(Source(rows=records), language, notices=notices, origin=origin)
        return _store(workspace, name, benchmark, force)

    return for_each_language(to_build, store)


def _installed(pages: Help, languages: list[Language], all_will_do: bool) -> list[Language]:
    if pages.chosen:
        own = [language for language in languages if pages.folder(language.code) == pages.chosen]
        if own != languages:
            raise WorkbenchError(
                f"{pages.chosen} holds the help in {pages.chosen.name} only. Check -l, or name "
                f"{pages.chosen.parent}."
            )
    found = [language for language in languages if pages.folder(language.code)]
    if missing := [language.code for language in languages if language not in found]:
        packages = (f"libreoffice-help-{'en-us' if code == 'en' else code}" for code in missing)
        error = MissingError(
            f"LibreOffice's help is not installed in: {', '.join(missing)}.",
            f"apt install {' '.join(packages)}   (on Debian or Ubuntu)",
        )
        if not found or not all_will_do:
            raise error
        notice(str(error))
    return found
