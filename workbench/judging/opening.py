"""Begin a set of judgments, or go on with one. Nothing is stored until all input has been read."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice, some_of, unknown
from workbench.evaluation.outside_runs import clean_id, is_run_file, name_runs, read_source
from workbench.io.source import Source
from workbench.io.streams import check_files
from workbench.judging.contestants import Pooler, enrol, store_run
from workbench.judging.desk import Desk
from workbench.judging.results import is_foreign
from workbench.judging.sample import draw_sample, file_sizes, reading_flags, with_reading_flags
from workbench.judging.store import Contestant, Records, SampledText, Settings, Store
from workbench.language import Language
from workbench.methods.registry import Methods, choose_methods, parse_method
from workbench.store.slots import check_writable
from workbench.workspace import Choice, Workspace

DEFAULT_METHODS = "ranker,multipartiterank,kpminer"
_DEFAULTS = {"top": 10, "seed": 0}
_SAMPLE = 500
_LARGEST = {"top": 100, "limit": 10_000}
_MOST_FILES_TO_TELL = 50  # whether they are runs

Lists = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Request:
    """What was asked for. None leaves a setting as it is stored, or at its default."""

    source: Source
    methods: Methods
    runs: Any
    drop: Sequence[str]
    top: int | None
    limit: int | None
    seed: int | None
    choice: Mapping[str, str | None]
    notices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name, most in _LARGEST.items():
            value = getattr(self, name)
            if value is not None and not (type(value) is int and 1 <= value <= most):
                raise WorkbenchError(f"--{name} must be from 1 to {most:,}, not {value!r}.")

    @property
    def fixed(self) -> dict[str, Any]:
        """Those of the given settings that cannot change later."""
        given = {"top": self.top, "seed": self.seed, **self.choice}
        return {name: value for name, value in given.items() if value is not None}


def language_of(workspace: Workspace, name: str) -> str:
    """Of the only judgments that have this name."""
    codes = [code for code, each in _stored(workspace) if each == name]
    if len(codes) != 1:
        raise WorkbenchError(f"Name the documents' language, as in -l nl.{_existing(workspace)}")
    return codes[0]


def _stored(workspace: Workspace) -> list[tuple[str, str]]:
    """The language and the name of each set of judgments."""
    example = workspace.judgments("lang", "name")
    files = sorted(example.parents[2].glob(f"*/*/{example.name}"))
    return [(file.parent.parent.name, file.parent.name) for file in files]


def _existing(workspace: Workspace) -> str:
    names = [f"{name} ({code})" for code, name in _stored(workspace)]
    return f" Or go on with another --name: {some_of(names, 10)}." if names else ""


def open_desk(workspace: Workspace, language: Language, name: str, request: Request) -> Desk:
    store = Store(workspace.judgments(language.code, name))
    desk, is_new = Desk(workspace, language, store), not store.exists()
    source, runs = _texts_and_runs(request, language, name)
    if is_new:
        settings, sample = _new_settings(workspace, desk, request, source), []
    else:
        with store.reading() as records:
            settings, sample = records.settings(), records.documents()
        _check_same(store, settings, request, source)
    wanted = request.methods or (DEFAULT_METHODS if is_new and not runs else None)
    methods = _open_methods(desk.pooler, settings, wanted, runs)
    drawn, limit = [], request.limit or settings.limit
    if is_new or limit > settings.limit:
        drawn = _draw(workspace, language, source, replace(settings, limit=limit), runs, sample)
    _check_runs(runs, [*sample, *drawn])
    _check_dropped(request.drop, settings, [*runs, *(each.name for each in methods)])
    if is_new or drawn or methods or runs or request.drop:
        store.path.parent.mkdir(parents=True, exist_ok=True)
        with store.writing() as records:
            if not records.format:
                records.create(settings)
            _extend(records, drawn, limit, request.drop)
            stored = [store_run(records, *each, desk.matcher) for each in runs.items()]
            enrol(records, [*methods, *stored])
        desk.catch_up()
    return desk


def _texts_and_runs(
    request: Request, language: Language, name: str
) -> tuple[Source, dict[str, Lists]]:
    """A run file may stand among the documents' files."""
    source, code_page = request.source, language.code_page
    check_files(list(source.paths))
    few = source.paths if len(source.paths) <= _MOST_FILES_TO_TELL else ()
    files = [path for path in few if is_run_file(path, code_page, source.fields.texts)]
    named = name_runs(files) | name_runs(request.runs)
    runs: dict[str, Lists] = {
        run: read_source(run, each, language.code, name, code_page, None)[1]
        for run, each in named.items()
    }
    return replace(source, paths=[path for path in source.paths if path not in files]), runs


def _new_settings(workspace: Workspace, desk: Desk, request: Request, source: Source) -> Settings:
    name, code = desk.store.name, desk.language.code
    if not source.is_given:
        raise WorkbenchError(
            f"There are no judgments '{name}' for {code}. To begin, name the files with the "
            f"documents: workbench judge FILE… -l {code} --name {name}\n"
            f"To try it first, give --demo.{_existing(workspace)}"
        )
    given: dict[str, Any] = _DEFAULTS | request.fixed
    choice = Choice(**{each: given[each] for each in request.choice if each in given})
    limit = request.limit or _SAMPLE
    settings = Settings(
        secrets.token_hex(8),
        given["seed"],
        given["top"],
        choice,
        file_sizes(source),
        reading_flags(source),
        limit,
        request.notices,
    )
    if is_foreign(desk.gold_slot, settings):
        raise WorkbenchError(
            f"The judgments would replace the {desk.gold_slot.label}. Use another --name."
        )
    check_writable(desk.store.path.parent)
    return settings


def _check_same(store: Store, settings: Settings, request: Request, source: Source) -> None:
    name, stored = store.name, vars(settings) | vars(settings.choice) | settings.reading
    anew = f"To begin anew, use another --name, or delete {store.path.parent}"
    for option, value in (request.fixed | reading_flags(source)).items():
        if value != stored.get(option):
            begun = (
                f"with --{option} {stored[option]}" if option in stored else f"without --{option}"
            )
            raise WorkbenchError(
                f"The judgments '{name}' were begun {begun}. To go on, leave that out. {anew}"
            )
    sizes, earlier = file_sizes(source), settings.sources
    # A file that has been moved keeps its name and size.
    files, earlier_files = (
        {(Path(path).name, size) for path, size in each.items() if size}
        for each in (sizes, earlier)
    )
    if sizes and sizes.keys().isdisjoint(earlier) and files.isdisjoint(earlier_files):
        raise WorkbenchError(
            f"The judgments '{name}' are of {some_of(earlier) or 'other documents'}. To go on with "
            f"those, name no file. {anew}"
        )
    is_enlarged = (request.limit or 0) > settings.limit
    if source.is_given and (files != earlier_files or not sizes) and not is_enlarged:
        notice(f"The sample of '{name}' has been drawn already, and stays as it is.")


def _open_methods(
    pooler: Pooler, settings: Settings, wanted: Methods, runs: Mapping[str, Lists]
) -> list[Contestant]:
    stored, opened = {each.name: each for each in (*settings.dropped, *settings.contestants)}, []
    for name, method in choose_methods(wanted).items():
        if name in runs:
            raise WorkbenchError(
                f"A run and a method are both called '{name}'. Name the run: --run NAME=FILE"
            )
        tied = stored[name].specification if name in stored else None
        if tied and method.learns and tied.startswith(f"{method.name}:model="):
            method = parse_method(tied)
        opened.append(pooler.open(settings, name, method))
    return opened


def _draw(
    workspace: Workspace,
    language: Language,
    source: Source,
    settings: Settings,
    runs: Mapping[str, Lists],
    earlier: Sequence[SampledText],
) -> list[SampledText]:
    if not source.is_given:
        raise WorkbenchError("To enlarge the sample, name the documents' files again.")
    if absent := [
        each.name for each in settings.contestants if each.is_run and each.name not in runs
    ]:
        raise WorkbenchError(
            f"To enlarge the sample, give these runs again too: {some_of(absent)}."
        )
    source, lacked = with_reading_flags(source, settings.reading), []

    def is_in_all_runs(identifier: str) -> bool:
        if not (found := all(clean_id(identifier) in each for each in runs.values())):
            lacked.append(identifier)
        return found

    drawn = draw_sample(
        workspace, language, source, settings.limit, settings.seed, is_in_all_runs, earlier
    )
    if lacked and not (drawn or earlier):
        raise _no_ids(runs, lacked[0])
    if not (drawn or earlier):
        raise WorkbenchError(
            f"There is no text in {language.name} to judge. Check the files and -l."
        )
    if lacked:
        notice(f"Documents that a run lacks are left out: {len(lacked):,} ({some_of(lacked)}).")
    notice(f"Documents drawn for the sample: {len(drawn):,}.")
    return drawn


def _check_runs(runs: Mapping[str, Lists], sample: Sequence[SampledText]) -> None:
    for name, lists in runs.items():
        missing = [each.id for each in sample if clean_id(each.id) not in lists]
        if len(missing) == len(sample):
            raise _no_ids({name: lists}, missing[0])
        if missing:
            notice(
                f"{name} lacks {len(missing):,} of the sample's {len(sample):,} documents "
                f"({some_of(missing)}). They count for no method."
            )


def _no_ids(runs: Mapping[str, Lists], example: str) -> WorkbenchError:
    theirs = ", ".join(f"{name} has {next(iter(lists))!r:.80}" for name, lists in runs.items())
    return WorkbenchError(
        f"No document's id is in every run: the documents have ids like {example!r:.80}, and "
        f"{theirs}. Check --id-column, and give a text file by the path that the run has."
    )


def _check_dropped(dropped: Sequence[str], settings: Settings, joining: Sequence[str]) -> None:
    names = [each.name for each in settings.contestants]
    for name in dropped:
        if name in joining:
            raise WorkbenchError(f"{name} is both given and dropped. Leave out one of the two.")
    # The same command may be run again, so a name that is gone already is no mistake.
    gone = [each.name for each in settings.dropped]
    if strange := [name for name in dropped if name not in (*names, *gone)]:
        raise unknown("method to drop", strange[0], names)
    if not {*names, *joining}.difference(dropped):
        raise WorkbenchError("No method would be left. Add one with -m.")


def _extend(
    records: Records, drawn: Sequence[SampledText], limit: int, dropped: Sequence[str]
) -> None:
    """Another process may have drawn the same documents meanwhile."""
    settings, known = records.settings(), {each.id for each in records.documents()}
    records.add_documents(each for each in drawn if each.id not in known)
    kept = tuple(each for each in settings.contestants if each.name not in dropped)
    out = (*settings.dropped, *(each for each in settings.contestants if each not in kept))
    records.set_settings(
        replace(settings, limit=max(limit, settings.limit), contestants=kept, dropped=out)
    )
