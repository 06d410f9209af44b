"""Import LibreOffice's help as gold sets with the same test pages in every language."""

from pathlib import Path
from typing import Any

from workbench.build import each_language as each
from workbench.build.gold import store_benchmark
from workbench.errors import MissingError, WorkbenchError, announce, notice
from workbench.goldset.benchmark import Benchmark
from workbench.goldset.libreoffice import CREDIT, ENGLISH, Help
from workbench.language import Language, shipped_folder
from workbench.options import Names
from workbench.workspace import Workspace, means_all

_NO_ENGLISH = (
    f"The English help ({ENGLISH}) was not beside this one, so untranslated text and "
    "cross-references could not be left out."
)


def import_help(
    workspace: Workspace, folder: Path, codes: Names, name: str, force: bool
) -> list[dict[str, Any]]:
    if not (pages := Help.find(folder)):
        raise WorkbenchError(
            f"{folder} is not LibreOffice's help, which has a folder like de/text/swriter for "
            "each language. Other files are imported in one language at a time."
        )
    languages = _installed(pages, each.named_languages(workspace, codes), means_all(codes))
    to_build = each.still_to_build(languages, lambda code: workspace.gold_slot(code, name), force)
    for language in to_build:
        workspace.gold_slot(language.code, name).check_free(force)
    # Whichever are asked for, so that sets which are imported one by one can be compared.
    built_in = [code for code in workspace.language_codes() if (shipped_folder() / code).is_dir()]
    compared = [workspace.language(code) for code in built_in if pages.folder(code)] or languages
    test = pages.common_pages(compared)
    names = ", ".join(language.code for language in compared)
    announce(f"The test split has the {len(test):,} pages that are usable in all of: {names}.")
    origin = {"files": [{"name": "LibreOffice's help"}], "test_pages_in": names, "credit": CREDIT}

    def store(language: Language) -> dict[str, Any]:
        if not (records := list(pages.records(language, test))):
            raise WorkbenchError(
                f"No page of {pages.folder(language.code)} is usable. One must be translated, "
                "and have 80 to 1,500 words and at least 3 keyphrases in its index entries."
            )
        notices = [] if ENGLISH in pages.folders or language.code == "en" else [_NO_ENGLISH]
        if lacking := len(test.difference(record["id"] for record in records)):
            notices.append(f"{lacking:,} of the {len(test):,} test pages are not translated.")
        source = Benchmark([], language, records=records, notices=notices)
        return store_benchmark(workspace, name, source, force, origin)

    return each.for_each_language(to_build, store)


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
