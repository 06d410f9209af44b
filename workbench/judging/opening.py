"""Begin a set of judgments by drawing its sample, or go on with one.

Nothing is stored until all input has been read. A larger sample begins with the smaller one.
"""

import secrets
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from operator import attrgetter
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_intdigest

from workbench.errors import WorkbenchError, notice, some_of, unknown
from workbench.evaluation import outside_runs
from workbench.evaluation.outside_runs import OutsideRun, clean_id, is_run_file, name_runs
from workbench.extraction.language_check import LanguageCheck
from workbench.extraction.options import ReadOptions
from workbench.io.documents import Text
from workbench.io.files import check_files, expanded_names, is_pipe
from workbench.io.formats import is_named_as_records
from workbench.io.records import LanguageFilter
from workbench.io.source import Source
from workbench.judging.options import JudgeOptions
from workbench.judging.pools import clitics_of
from workbench.judging.session import Session
from workbench.judging.store import SampledText, Settings, Store
from workbench.language import Language
from workbench.methods.registry import choose_methods
from workbench.options import ResourceNames
from workbench.runtime.workers import Workers
from workbench.store.package import shipped_data
from workbench.store.slots import check_writable
from workbench.wiki.sources import read_articles
from workbench.workspace import Workspace

DEFAULT_METHODS = "ranker,multipartiterank,kpminer"
_TOP, _SAMPLE = 10, 500
_READING_FLAGS = ("id-column", "text-columns", "markup")
_MOST_FILES_TO_TELL = 50  # whether they are runs
_SPARE = 2  # times the sample are drawn, since copies and unreadable texts drop out later
_DEMO_NOTICE = "The demo's texts are model-written, so its figures say little about your own."


def open_session(workspace: Workspace, documents: Any, options: JudgeOptions) -> Session:
    name = options.name or ("demo" if options.demo else "mine")
    codes = [code for code, stored in workspace.judged() if stored == name]
    if not (options.lang or options.demo or len(codes) == 1):
        raise WorkbenchError(f"Name the documents' language, as in -l nl.{_existing(workspace)}")
    language = workspace.language(options.lang or ("en" if options.demo else codes[0]))
    session = Session(store := Store(workspace, language, name))
    source, runs = _texts_and_runs(store, documents, options)
    if is_new := not store.exists():
        settings, sample = _new_settings(store, options, source), []
    else:
        settings, sample = store.settings(), store.documents()
        _check_same(store, settings, options, source)
    wanted = choose_methods(options.methods or (DEFAULT_METHODS if is_new and not runs else None))
    outside_runs.check_run_names(runs, wanted)
    methods = [session.pooler.open(settings, *method) for method in wanted.items()]
    drawn, limit = [], options.limit or settings.limit
    if is_new or limit > settings.limit:
        drawn = _draw(store, source, replace(settings, limit=limit), runs, sample)
    _check_runs(runs, [*sample, *drawn])
    _check_dropped(options.drop, settings, [*runs, *wanted])
    if is_new or drawn or methods or runs or options.drop:
        store.path.parent.mkdir(parents=True, exist_ok=True)
        with store.transaction(writes=True):
            if not store.exists():
                store.create(settings)
            store.add_documents(drawn)
            store.set_settings(_changed(store.settings(), limit, options.drop))
            session.pooler.enrol(methods, runs)
        session.catch_up()
    return session


def _existing(workspace: Workspace) -> str:
    names = [f"{name} ({code})" for code, name in workspace.judged()]
    return f" Or go on with another --name: {some_of(names, 10)}." if names else ""


def _texts_and_runs(
    store: Store, documents: Any, options: JudgeOptions
) -> tuple[Source, dict[str, OutsideRun]]:
    """A run file may stand among the documents' files."""
    language, documents = store.language, [documents] if isinstance(documents, dict) else documents
    source = Source.of(documents, options.reading.fields, options.reading.markup)
    if options.demo and source.is_given:
        raise WorkbenchError("The demo brings its own texts. Leave out --demo to use yours.")
    source, code_page = _demo_source(language) if options.demo else source, language.code_page
    check_files(list(source.paths))
    few = source.paths if len(source.paths) <= _MOST_FILES_TO_TELL else ()
    files = [path for path in few if is_run_file(path, code_page, source.fields.text_columns)]
    named = name_runs(files) | name_runs(options.runs)
    runs = outside_runs.read_runs(store.workspace, named, language.code, store.name)
    return replace(source, paths=[path for path in source.paths if path not in files]), runs


def _new_settings(store: Store, options: JudgeOptions, source: Source) -> Settings:
    workspace, name, code = store.workspace, store.name, store.language.code
    if not source.is_given:
        raise WorkbenchError(
            f"There are no judgments '{name}' for {code}. To begin, name the files with the "
            f"documents: workbench judge FILE… -l {code} --name {name}\n"
            f"To try it first, give --demo.{_existing(workspace)}"
        )
    given, notices = options.fixed, (_DEMO_NOTICE,) if options.demo else ()
    reading = {flag: given[flag] for flag in _READING_FLAGS if flag in given}
    fixed = options.seed or 0, options.top or _TOP, ResourceNames.among(given)
    sample = _file_sizes(source), reading, options.limit or _SAMPLE
    if (slot := workspace.gold_slot(code, name)).exists():
        raise WorkbenchError(f"The judgments would replace the {slot.label}. Use another --name.")
    check_writable(store.path.parent)
    clitics = clitics_of(store.language.tokenizer)
    return Settings(secrets.token_hex(8), *fixed, *sample, notices, clitics=clitics)


def _check_same(store: Store, settings: Settings, options: JudgeOptions, source: Source) -> None:
    name, stored = store.name, vars(settings) | vars(settings.resources) | settings.reading
    anew = f"To begin anew, use another --name, or delete {store.path.parent}"
    for option, value in options.fixed.items():
        if value != stored.get(option):
            how = f"with --{option} {stored[option]}" if option in stored else f"without --{option}"
            raise WorkbenchError(
                f"The judgments '{name}' were begun {how}. To go on, leave that out. {anew}"
            )
    sizes, earlier = _file_sizes(source), settings.sources
    # A file that has been moved keeps its name and size.
    files, earlier_files = (
        {(Path(path).name, size) for path, size in known.items() if size}
        for known in (sizes, earlier)
    )
    if sizes and sizes.keys().isdisjoint(earlier) and files.isdisjoint(earlier_files):
        raise WorkbenchError(
            f"The judgments '{name}' are of {some_of(earlier) or 'other documents'}. To go on with "
            f"those, name no file. {anew}"
        )
    is_enlarged = (options.limit or 0) > settings.limit
    # Of a folder or a pipe, nothing tells whether it has changed.
    if source.is_given and (files != earlier_files or not files) and not is_enlarged:
        cure = f"To draw more documents, give a --limit above {settings.limit}."
        notice(f"The sample of '{name}' has been drawn already, and stays as it is. {cure}")


def _draw(
    store: Store,
    source: Source,
    settings: Settings,
    runs: Mapping[str, OutsideRun],
    earlier: Sequence[SampledText],
) -> list[SampledText]:
    if not source.is_given:
        raise WorkbenchError("To enlarge the sample, name the documents' files again.")
    if absent := [run.name for run in settings.methods if run.is_run and run.name not in runs]:
        raise WorkbenchError(f"To enlarge the sample, give these runs again too: {some_of(absent)}")
    reading = ReadOptions.of({flag.replace("-", "_"): v for flag, v in settings.reading.items()})
    source, lacked = replace(source, fields=reading.fields, markup=reading.markup), []

    def is_in_all_runs(identifier: str) -> bool:
        if not (found := all(clean_id(identifier) in run.lists for run in runs.values())):
            lacked.append(identifier)
        return found

    drawn = _sample(store, source, settings, is_in_all_runs, earlier)
    if not (drawn or earlier):
        cause = f"There is no text in {store.language.name} to judge. Check the files and -l."
        raise _no_ids(runs, lacked[0]) if lacked else WorkbenchError(cause)
    if lacked:
        notice(f"Documents that a run lacks are left out: {len(lacked):,} ({some_of(lacked)}).")
    notice(f"Documents drawn for the sample: {len(drawn):,}.")
    return drawn


def _check_runs(runs: Mapping[str, OutsideRun], sample: Sequence[SampledText]) -> None:
    for name, run in runs.items():
        missing = [text.id for text in sample if clean_id(text.id) not in run.lists]
        if len(missing) == len(sample):
            raise _no_ids({name: run}, missing[0])
        if missing:
            notice(
                f"{name} lacks {len(missing):,} of the sample's {len(sample):,} documents "
                f"({some_of(missing)}). They count for no method."
            )


def _no_ids(runs: Mapping[str, OutsideRun], example: str) -> WorkbenchError:
    theirs = ", ".join(f"{name} has {next(iter(run.lists))!r:.80}" for name, run in runs.items())
    return WorkbenchError(
        f"No document's id is in every run: the documents have ids like {example!r:.80}, and "
        f"{theirs}. Check --id-column, and give a text file by the path that the run has."
    )


def _check_dropped(dropped: Sequence[str], settings: Settings, joining: Sequence[str]) -> None:
    names = [method.name for method in settings.methods]
    for name in dropped:
        if name in joining:
            raise WorkbenchError(f"{name} is both given and dropped. Leave out one of the two.")
        if name not in settings.known:  # the same command may be run again
            raise unknown("method to drop", name, names)
    if not {*names, *joining}.difference(dropped):
        raise WorkbenchError("No method would be left. Add one with -m.")


def _changed(settings: Settings, limit: int, dropped: Sequence[str]) -> Settings:
    kept = tuple(method for method in settings.methods if method.name not in dropped)
    out = (*settings.dropped, *(method for method in settings.methods if method not in kept))
    return replace(settings, limit=max(limit, settings.limit), methods=kept, dropped=out)


def _file_sizes(source: Source) -> dict[str, int]:
    """Each file's size by its path, to recognise it again. A folder has the size 0."""
    named = (path for path in source.paths if not is_pipe(path))
    return {str(path.resolve()): path.stat().st_size if path.is_file() else 0 for path in named}


def _sample(
    store: Store,
    source: Source,
    settings: Settings,
    is_wanted: Callable[[str], bool],
    earlier: Collection[SampledText],
) -> list[SampledText]:
    """The texts that bring the `earlier` sample to the limit. Only wanted ids are drawn."""
    workspace, language, limit = store.workspace, store.language, settings.limit

    def place(name: str) -> int:
        return xxh3_64_intdigest(f"{settings.seed} {name}".encode(errors="replace"))

    def places(texts: Iterable[Text]) -> Iterator[tuple[int, int, Text]]:
        for number, text in enumerate(texts):
            uses[text.id] += 1
            if (repeat := uses[text.id]) > 1:
                text = replace(text, id=f"{text.id} ({repeat})")
            if is_wanted(text.id):
                yield place(text.id), number, text

    uses: Counter[str] = Counter()
    most, languages = _SPARE * limit, LanguageFilter(language.code, workspace.language_codes())
    if len(names := expanded_names(list(source.paths))) > most:
        # A text file's id is its path, so one that is not drawn stays unopened.
        records = set(filter(_may_hold_records, names))
        wanted = (name for name in names if name not in records and is_wanted(name))
        names = [*sorted(records), *nsmallest(most, wanted, key=place)]
    if source.paths and not names:
        return []
    source = replace(source, paths=list(map(Path, names)))
    texts = source.texts(language.code_page, _tell, "Drawing the sample")
    usable = (text for text in texts if languages.admits(text.lang) and text.text.strip())
    drawn = nsmallest(most, places(usable))
    languages.report()
    sample = _distinct((text for _, _, text in drawn), earlier, limit - len(earlier))
    return list(LanguageCheck(workspace, language).watch(sample, attrgetter("text"), notice))


def _may_hold_records(name: str) -> bool:
    is_plainly_text = name.endswith((".txt", ".html", ".md")) and "savedrecs" not in name.lower()
    return not is_plainly_text and is_named_as_records(Path(name))


def _distinct(
    texts: Iterable[Text], earlier: Collection[SampledText], count: int
) -> Iterator[SampledText]:
    ids, seen = {text.id for text in earlier}, {"", *(text.text.strip() for text in earlier)}
    for text in texts:
        if count <= 0:
            return
        try:
            prose = text.prose.text
        except WorkbenchError as error:
            _tell(error)
            continue
        if text.id not in ids and prose.strip() not in seen:
            ids.add(text.id)
            seen.add(prose.strip())
            count -= 1
            yield SampledText(text.id, prose, text.title, text.page_id)


def _tell(error: WorkbenchError) -> None:
    notice(f"Left out: {error}")


def _demo_source(language: Language) -> Source:
    """Everyday texts where the demo has them, and else its wiki's articles."""
    folder = shipped_data("gold") / "demo"
    if (everyday := folder / f"{language.code}-everyday.jsonl").exists():
        return Source([everyday])
    if not (wiki := folder / f"{language.code}.xml").exists():
        raise WorkbenchError(f"The demo has no texts in {language.name}. Name files of your own.")
    articles = read_articles([wiki], language, Workers(1))
    return Source(rows=[{"id": article.title, "text": article.text} for article in articles])
