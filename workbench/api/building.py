"""The jobs that build, list and free what a workspace stores."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import date
from itertools import chain
from typing import Any

from workbench.api.base import Facts, InWorkspace, Place, Places, as_paths
from workbench.build import RATE
from workbench.build.each_language import LiveOptions, named_languages
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldSet
from workbench.io.records import Fields
from workbench.options import Count, Names, check_value, split_names
from workbench.runtime.workers import Workers
from workbench.text.tokenizer import SENTENCEPIECE
from workbench.workspace import DEFAULT, WORD, means_all


class Building(InWorkspace):
    def languages(self) -> list[str]:
        return self._workspace.language_codes()

    def status(self, lang: Names = None) -> list[Facts]:
        """What is ready in each language, as `workbench languages --format json` tells it."""
        from workbench.build.status import readiness

        codes = self._codes(lang) or self.languages()
        return [asdict(readiness(self._workspace, code)) for code in codes]

    def gold(self, name: str | None = None, lang: str | None = None) -> GoldSet:
        """A stored set. Its `documents` each have `id`, `text` and `keyphrases`."""
        from workbench.evaluation.plan import choose_gold

        sets = [gold for _, gold in choose_gold(self._workspace, name, lang)]
        if len(sets) > 1:
            there = ", ".join(f"{each.lang}:{each.name}" for each in sets)
            raise WorkbenchError(f"Name one gold set and its language. There are: {there}.")
        return sets[0]

    def gold_sets(self, lang: Names = None) -> list[Facts]:
        """The stored sets, with their sizes and origins."""
        from workbench.build.gold import list_gold

        return list(map(asdict, list_gold(self._workspace, self._codes(lang))))

    def import_gold(
        self,
        records: Any,
        lang: str,
        name: str,
        *,
        id_column: str | None = None,
        text_columns: Names = None,
        keyphrase_column: str | None = None,
        separator: str | None = None,
        nested: str | None = None,
        stemmed: bool = False,
        force: bool = False,
    ) -> Facts:
        """Store documents with their keyphrases: from paths, dicts or a DataFrame."""
        from workbench.build.gold import import_gold
        from workbench.goldset.libreoffice import Help

        if isinstance(records, Iterator):  # its first item tells what it holds
            head = [item for _, item in zip(range(1), records, strict=False)]
            records = chain(head, records)
        else:
            head = list(records[:1]) if isinstance(records, list | tuple) else [records]
        are_paths = bool(head) and isinstance(head[0], str | os.PathLike)
        paths, rows = (as_paths(records), None) if are_paths else ([], records)
        fields = Fields(id_column, tuple(split_names(text_columns)), keyphrase_column)
        language = self._workspace.language(lang)
        if len(paths) == 1 and Help.find(paths[0]):
            if fields != Fields() or separator or nested or stemmed:
                raise WorkbenchError("LibreOffice's help has no columns. Give just -l and --name.")
            return self.import_help(paths[0], language.code, name, force=force)[0]
        return import_gold(
            self._workspace, language, name, paths, rows, fields, separator, nested, stemmed, force
        )

    def import_help(
        self, folder: Place, lang: Names, name: str, *, force: bool = False
    ) -> list[Facts]:
        """Store LibreOffice's help as gold, with the same test pages in every language."""
        from workbench.build.help_gold import import_help

        return import_help(self._workspace, as_paths(folder)[0], lang, name, force)

    def export_gold(
        self,
        name: str,
        lang: str,
        *,
        split: str | None = None,
        limit: int | None = None,
        folds: bool = False,
        seed: int = 0,
    ) -> Iterator[Facts]:
        """A record for each document. With `limit`, those that `evaluate` would score."""
        from workbench.build.gold import export_records
        from workbench.evaluation.experiment import Experiment

        experiment = Experiment.of({"split": split, "limit": limit, "seed": seed})
        language = self._workspace.language(lang)
        return export_records(self._workspace, language, name, experiment, folds)

    def build_gold(
        self,
        lang: Names,
        name: str,
        sources: Places | None = None,
        *,
        topics: Place | Iterable[str] | None = None,
        titles: Place | Iterable[str] | None = None,
        category: str | None = None,
        random: int | None = None,
        as_of: str | date | None = None,
        min_links: int = 5,
        min_words: int = 0,
        calendar: bool = False,
        rules: str = "clean",
        lead: bool = False,
        limit: int | None = None,
        seed: int = 0,
        contact: str | None = None,
        api: str | None = None,
        rate: int = RATE,
        refresh: bool = False,
        dry_run: bool = False,
        force: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[Facts]:
        """Make gold from reciprocal links: in `sources`, which are dumps, or in the live wiki."""
        from workbench.build.wiki_gold import Articles, build_wiki_gold
        from workbench.goldset.reciprocal import Selection

        _check_counts(random=random, rate=rate)
        return build_wiki_gold(
            self._workspace,
            named_languages(self._workspace, lang),
            name,
            Articles(as_paths(sources), _listed(topics), _listed(titles), category, random, as_of),
            Selection(min_links, min_words, calendar, limit, seed, rules, lead),
            LiveOptions(api, _contact(contact), rate, refresh, dry_run),
            force,
            Workers(jobs, scheduler),
        )

    def build_reference(
        self,
        paths: Places,
        lang: str,
        *,
        name: str = DEFAULT,
        tokenizer: str = WORD,
        min_count: int = 1,
        wrapped: bool = False,
        text_columns: Names = None,
        force: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Facts:
        """Count a corpus. It then takes the place of the language's small starter reference."""
        from workbench.build.reference import build_reference

        _check_counts(min_count=min_count)
        reference = build_reference(
            self._workspace,
            lang,
            as_paths(paths),
            name=name,
            tokenizer=tokenizer,
            min_count=min_count,
            wrapped=wrapped,
            columns=split_names(text_columns),
            force=force,
            workers=Workers(jobs, scheduler),
        )
        return {"name": name, "words": reference.words}

    def build_index(
        self,
        paths: Places | None,
        lang: Names,
        *,
        name: str = DEFAULT,
        tokenizer: str = WORD,
        random: int | None = None,
        contact: str | None = None,
        api: str | None = None,
        rate: int = RATE,
        refresh: bool = False,
        dry_run: bool = False,
        force: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[Facts]:
        """Index the articles of files or, with `paths=None`, `random` ones of the live wiki."""
        from workbench.build.index import build_indexes

        _check_counts(random=random, rate=rate)
        return build_indexes(
            self._workspace,
            named_languages(self._workspace, lang),
            as_paths(paths),
            random,
            LiveOptions(api, _contact(contact), rate, refresh, dry_run),
            name=name,
            tokenizer=tokenizer,
            force=force,
            workers=Workers(jobs, scheduler),
        )

    def train_tokenizer(
        self,
        paths: Places,
        lang: str,
        *,
        name: str = SENTENCEPIECE,
        vocab_size: int | None = None,
        text_columns: Names = None,
        seed: int = 0,
        force: bool = False,
        jobs: int | None = None,
    ) -> Facts:
        """Learn a language's endings from a corpus or, if it has no spaces, its words."""
        from workbench.build.tokenizer import train_tokenizer

        _check_counts(vocab_size=vocab_size)
        return train_tokenizer(
            self._workspace,
            lang,
            as_paths(paths),
            name=name,
            size=vocab_size,
            columns=split_names(text_columns),
            seed=seed,
            force=force,
            workers=Workers(jobs),
        )

    def add_language(
        self,
        code: str,
        reference: Places,
        *,
        name: str | None = None,
        tokenizer: str | None = None,
        vocab_size: int | None = None,
        min_count: int = 1,
        wrapped: bool = False,
        text_columns: Names = None,
        seed: int = 0,
        force: bool = False,
        jobs: int | None = None,
    ) -> Facts:
        """Make a language from a corpus: its settings, stop list and reference."""
        from workbench.build.language import add_language

        _check_counts(vocab_size=vocab_size, min_count=min_count)
        return add_language(
            self._workspace,
            code,
            as_paths(reference),
            name=name,
            tokenizer=tokenizer,
            size=vocab_size,
            min_count=min_count,
            wrapped=wrapped,
            columns=split_names(text_columns),
            seed=seed,
            force=force,
            workers=Workers(jobs),
        )

    def setup(
        self,
        lang: Names,
        *,
        live: bool = False,
        only: Names = None,
        articles: int | None = None,
        europarl_url: Place | None = None,
        dump_url: Places | None = None,
        name: str = "wiki",
        min_links: int = 5,
        limit: int = 1000,
        seed: int = 0,
        topics: Place | Iterable[str] | None = None,
        rules: str = "clean",
        lead: bool = False,
        contact: str | None = None,
        api: str | None = None,
        rate: int = RATE,
        refresh: bool = False,
        dry_run: bool = False,
        force: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> list[Facts]:
        """Build all that is missing, from downloads or the `live` wiki. Returns the `status`."""
        from workbench.build.setup import SetupOptions, set_up
        from workbench.goldset.reciprocal import Selection

        _check_counts(articles=articles, rate=rate)
        dumps = [dump_url] if isinstance(dump_url, str | os.PathLike) else dump_url or ()
        options = SetupOptions(
            split_names(only),
            None if europarl_url is None else os.fspath(europarl_url),
            [os.fspath(each) for each in dumps],
            articles,
            name,
            Selection(min_links, limit=limit, seed=seed, rules=rules, lead=lead),
            live,
            _listed(topics),
            LiveOptions(api, _contact(contact), rate, refresh, dry_run),
            force,
            Workers(jobs, scheduler),
        )
        languages = named_languages(self._workspace, lang)
        set_up(self._workspace, languages, options)
        return self.status([language.code for language in languages])

    def clean(self, only: Names = None, *, force: bool = False) -> list[Facts]:
        """What can be freed, each with its `kind`, `path` and `bytes`. `force` frees it."""
        from workbench.build.clean import clean

        return clean(self._workspace, split_names(only), force)

    def _codes(self, lang: Names) -> list[str]:
        """Empty for all, so that a broken language among them is no error."""
        codes = split_names(lang)
        return [] if means_all(codes) else [each.code for each in self._workspace.languages(codes)]


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        check_value(name, count, Count | None)


def _contact(given: str | None) -> str | None:
    return given or os.environ.get("WORKBENCH_CONTACT")


def _listed(given: Place | Iterable[str] | None) -> Place | list[str] | None:
    return given if given is None or isinstance(given, str | os.PathLike) else list(given)
