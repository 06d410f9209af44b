"""The jobs that build, list and free what a workspace stores."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from workbench.api.base import InWorkspace, Place, Places, as_paths, takes
from workbench.build import options as build
from workbench.build.each_language import named_languages
from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import Experiment
from workbench.goldset.model import GoldSet
from workbench.io.records import Fields
from workbench.options import Names, split_names
from workbench.workspace import means_all


class Building(InWorkspace):
    def languages(self) -> list[str]:
        return self._workspace.language_codes()

    def status(self, lang: Names = None) -> list[dict[str, Any]]:
        """What is ready in each language, as `workbench languages --format json` tells it."""
        from workbench.build.upkeep import readiness

        codes, workspace = self._codes(lang) or self.languages(), self._with_current_gold()
        return [asdict(readiness(workspace, code)) for code in codes]

    def gold(
        self, name: str | None = None, lang: str | None = None, *, keep_keyword_lists: bool = False
    ) -> GoldSet:
        """A stored set. Its `documents` each have `id`, `text` and `keyphrases`."""
        from workbench.evaluation.plan import choose_gold

        given = {"gold": name, "langs": lang, "keep_keyword_lists": keep_keyword_lists}
        sets = [gold for _, gold in choose_gold(self._with_current_gold(), Experiment.of(given))]
        if len(sets) > 1:
            there = ", ".join(f"{gold.lang}:{gold.name}" for gold in sets)
            raise WorkbenchError(f"Name one gold set and its language. There are: {there}.")
        return sets[0]

    def gold_sets(self, lang: Names = None) -> list[dict[str, Any]]:
        """The stored sets, with their sizes and origins."""
        from workbench.build.upkeep import list_gold

        return list(map(asdict, list_gold(self._with_current_gold(), self._codes(lang))))

    @takes(build.ImportOptions.declared())
    def import_gold(self, records: Any, lang: str, name: str, **options: Any) -> dict[str, Any]:
        """Store documents with their keyphrases: from paths, dicts or a DataFrame."""
        from workbench.build.gold_import import import_gold

        language, chosen = self._workspace.language(lang), build.ImportOptions.of(options)
        return import_gold(self._workspace, records, language, name, chosen)

    def import_help(
        self, folder: Place, lang: Names, name: str, *, force: bool = False
    ) -> list[dict[str, Any]]:
        """Store LibreOffice's help as gold, with the same test pages in every language."""
        from workbench.build.gold_import import import_help

        return import_help(self._workspace, as_paths(folder)[0], lang, name, force)

    @takes(build.EXPORT_OPTIONS)
    def export_gold(
        self, name: str, lang: str, *, folds: bool = False, **options: Any
    ) -> Iterator[dict[str, Any]]:
        """A record for each document. With `limit`, those that `evaluate` would score."""
        from workbench.build.gold import export_records

        language, workspace = self._workspace.language(lang), self._with_current_gold()
        return export_records(workspace, language, name, Experiment.of(options), folds)

    @takes(build.GoldOptions.declared())
    def build_gold(
        self, lang: Names, name: str, sources: Places | None = None, **options: Any
    ) -> list[dict[str, Any]]:
        """Make gold from reciprocal links: in `sources`, which are dumps, or in the live wiki."""
        from workbench.build.gold import build_gold

        languages, chosen = named_languages(self._workspace, lang), build.GoldOptions.of(options)
        return build_gold(self._workspace, languages, name, as_paths(sources), chosen)

    @takes(build.ReferenceOptions.declared())
    def build_reference(self, paths: Places | None, lang: str, **options: Any) -> dict[str, Any]:
        """Count a corpus, which replaces the starter reference or wordfreq's. None: wordfreq's."""
        from workbench.build.resources import build_reference

        language, chosen = self._workspace.language(lang), build.ReferenceOptions.of(options)
        corpus = None if paths is None else as_paths(paths)
        reference = build_reference(self._workspace, language, corpus, chosen)
        return {"name": reference.name, "words": reference.words}

    @takes(build.IndexOptions.declared())
    def build_index(self, paths: Any, lang: Names, **options: Any) -> list[dict[str, Any]]:
        """Index dumps, or what `extract_many` takes. With `paths=None`, `random` live articles."""
        from workbench.build.resources import build_indexes
        from workbench.io.source import Source

        languages, chosen = named_languages(self._workspace, lang), build.IndexOptions.of(options)
        return build_indexes(self._workspace, languages, Source.of(paths, Fields()), chosen)

    @takes(build.TOKENIZER_OPTIONS)
    def train_tokenizer(self, paths: Places, lang: str, **options: Any) -> dict[str, Any]:
        """Learn a language's endings from a corpus or, if it has no spaces, its words."""
        from workbench.build.language import train_tokenizer

        language, chosen = self._workspace.language(lang), build.TokenizerOptions.of(options)
        return train_tokenizer(self._workspace, language, as_paths(paths), chosen)

    @takes(build.LANGUAGE_OPTIONS)
    def add_language(
        self, code: str, reference: Places | None = None, **options: Any
    ) -> dict[str, Any]:
        """Make a language's settings, stop list and reference: from a corpus, or else wordfreq."""
        from workbench.build.language import add_language

        corpus = None if reference is None else as_paths(reference)
        return add_language(self._workspace, code, corpus, build.LanguageOptions.of(options))

    @takes(build.SETUP_OPTIONS)
    def setup(self, lang: Names, **options: Any) -> list[dict[str, Any]]:
        """Build all that is missing, from downloads or the `live` wiki. Returns the `status`."""
        from workbench.build.setup import set_up

        languages = named_languages(self._workspace, lang)
        set_up(self._workspace, languages, build.SetupOptions.of(options))
        return self.status([language.code for language in languages])

    def clean(self, only: Names = None, *, force: bool = False) -> list[dict[str, Any]]:
        """What can be freed, each with its `kind`, `path` and `bytes`. `force` frees it."""
        from workbench.build.upkeep import clean

        return clean(self._workspace, build.CleanOptions.of({"only": only, "force": force}))

    def _codes(self, lang: Names) -> list[str]:
        """The languages' codes. For "all" it is empty, so that a broken language is no error."""
        codes = split_names(lang)
        languages = [] if means_all(codes) else self._workspace.languages(codes)
        return [language.code for language in languages]
