"""Runs that come from outside: another tool's file, or a dict or DataFrame in memory.

Either may have a row for each document or for each phrase.
"""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError, notice, some_of
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.results import Learning, Run, Scores, Section
from workbench.goldset.keyword_lists import says_cut
from workbench.goldset.model import GoldSet
from workbench.io.cells import (
    choose_separator,
    may_have_markers,
    named_separator,
    split_at_markers,
    split_cell,
    without_numbering,
)
from workbench.io.files import inner_suffix, name_of
from workbench.io.formats import is_named_as_records
from workbench.io.records import IDS, KEYPHRASES, TEXTS, Fields, Record, as_id, column_key, is_frame
from workbench.io.source import Source
from workbench.methods.base import OTHER_SETS, THIS_SET, UNKNOWN
from workbench.runs.models import ModelRecord, find_model
from workbench.runs.store import Prediction, hashed
from workbench.store.slots import hash_json
from workbench.workspace import Workspace

Lists = dict[str, tuple[str, ...]]  # the phrases by id

_SINGLE = ("keyphrase", "keyword", "key_word", "phrase")
_COLUMNS = (*KEYPHRASES, "phrases", "phrase", "predictions")
_FORM = 'Write {"id": "…", "keyphrases": ["best", "next", …]}, or a table with these two columns.'
# What keeps a spreadsheet from reading a cell as a formula.
_GUARD = re.compile("^'(?=[=+@-])")
_PRINTED_SCORE = re.compile(r" ?[:=(] ?-?\d*[.,]\d+(?:[eE]-?\d+)?\)?$")
_MODEL_LABEL = re.compile(r".+@[0-9a-f]{16}")  # other tools write a `model` too
_RISES_BEYOND_CHANCE = 10


class _RunRow(NamedTuple):
    place: str
    id: str
    column: str
    value: Any
    rank: Any
    model: str


@dataclass(frozen=True)
class OutsideRun:
    origin: str  # how a message names it
    lang: str
    lists: Lists
    models: Sequence[ModelRecord]  # the stored ones that `extract` made it with

    def has_seen(self, title: str, text: str) -> bool:
        return any(model.has_seen(self.lang, title, text) for model in self.models)


def name_runs(given: Any) -> dict[str, Any]:
    """Each run's source by the run's name. A path becomes a string.

    A file that is given no name goes by its stem, or by its path if two have the same stem.
    """
    if isinstance(given, Mapping):
        return {str(name): _path_as_string(source) for name, source in given.items()}
    is_one = isinstance(given, str | os.PathLike | Scores) or hasattr(given, "to_dict")
    sources = [given] if is_one else list(() if given is None else given)
    if sources and all(isinstance(row, Mapping) for row in sources):  # the records of one run
        sources = [sources]
    pairs: list[tuple[str, Any]] = []
    for number, source in enumerate(map(_path_as_string, sources), 1):
        if not isinstance(source, str):
            kind = "report" if isinstance(source, Scores) else "run"
            pairs.append((f"{kind}{number}" if len(sources) > 1 else kind, source))
        elif not any(type(path) is str and (name, path) == _split(source) for name, path in pairs):
            pairs.append(_split(source))
    uses = Counter(name or _stem(source) for name, source in pairs)
    named = {}
    for name, source in pairs:
        name = name or (_stem(source) if uses[_stem(source)] == 1 else source)
        if name in named:
            raise WorkbenchError(f"Two runs are both called '{name}'. Give each its own NAME=FILE.")
        named[name] = source
    return named


def check_patterns(sources: Mapping[str, object], sets: Sequence[tuple[str, str]]) -> None:
    """Refuse one run for two sets. They may share ids, such as "1", and be scored by accident."""
    for name, source in sources.items():
        is_file = isinstance(source, str)
        paths = {_path(str(source), lang, gold) if is_file else None for lang, gold in sets}
        if len(paths) < len(sets):
            where = ", ".join(map(":".join, sets))
            pattern = ", or put {lang} or {gold} in the path, as in runs/{lang}.jsonl"
            raise WorkbenchError(
                f"{source if is_file else name} cannot be the run for all of {where}. "
                f"Choose one with -l and --gold{pattern if is_file else ''}."
            )


def check_run_names(runs: Container[str], methods: Iterable[str]) -> None:
    if name := next((name for name in methods if name in runs), None):
        cure = "Name the run: --run NAME=FILE"
        raise WorkbenchError(f"A run and a method are both called '{name}'. {cure}")


def open_run(
    name: str,
    run: OutsideRun,
    section: Section,
    signature: dict[str, str],
    experiment: Experiment,
    gold: GoldSet | None = None,
) -> Run:
    """The run, to be scored. `signature` is that of the section, and `gold` its whole set."""
    origin, lists, whole = run.origin, run.lists, (gold or section).documents
    known = {clean_id(document.id): document.id for document in whole}
    if known.keys().isdisjoint(lists):
        raise WorkbenchError(
            f"No id of {origin} is in the gold set '{section.gold}' for {section.lang}: the run "
            f"has ids like {next(iter(lists))!r}, and the set {next(iter(known))!r}. Check --gold, "
            f"or run the tool on the output of: workbench gold export {section.gold} "
            f"-l {section.lang}"
        )
    predictions = {
        known.get(n, n): Prediction("\n".join((*phrases, ""))) for n, phrases in lists.items()
    }
    if predictions.keys().isdisjoint(section.ids):
        raise WorkbenchError(
            f"{origin} has none of the scored documents of '{section.gold}' for {section.lang}, "
            "but others of that set. Check --split, --limit and --seed."
        )
    notices = []
    if missing := sorted(set(section.ids) - predictions.keys()):
        notices.append(
            f"{name} is missing {len(missing):,} of the {len(section.ids):,} documents "
            f"({some_of(missing)}). Each scores 0."
        )
    if gold and (strangers := sorted(lists.keys() - known.keys())):
        notices.append(
            f"{name} has {len(strangers):,} unknown {'ids' if len(strangers) > 1 else 'id'} "
            f"({some_of(strangers)}), not in the gold set and not scored."
        )
    if any(map(says_cut, section.notices_on_gold)):
        notices.append("Unless made from gold export, {methods} may have seen the keyword lists.")
    # The hash is of the content, so that it is the same however the file was saved.
    signature = signature | {"run": hashed(name, hash_json(lists))}
    experiment = replace(experiment, methods=(), runs=None)
    is_own = any(run.has_seen(document.title, document.text) for document in whole)
    learning = Learning(THIS_SET if is_own else OTHER_SETS if run.models else UNKNOWN)
    return Run(name, predictions, signature, experiment, notices=tuple(notices), learning=learning)


def read_runs(
    workspace: Workspace, named: Mapping[str, Any], lang: str, gold: str, mark: str | None = None
) -> dict[str, OutsideRun]:
    """The sources from `name_runs`, for one set. `mark` separates the phrases in a cell."""
    paths = {name: _path(one, lang, gold) for name, one in named.items() if isinstance(one, str)}
    return {n: _read(workspace, n, paths.get(n, one), lang, mark) for n, one in named.items()}


def _read(workspace: Workspace, name: str, source: Any, lang: str, mark: str | None) -> OutsideRun:
    if isinstance(source, Path) and source.is_dir():
        raise WorkbenchError(
            f"{source} is a folder. Name the run files in it: {source / '*'}. A saved evaluation "
            "goes to `score`."
        )
    code_page = None
    with suppress(WorkbenchError):  # a saved evaluation may be in a language that is not here
        code_page = workspace.language(lang).code_page
    origin = name_of(source) if isinstance(source, Path) else f"the run '{name}'"
    rows = list(_rows(_records(source, name, code_page)))
    lists, models = _lists(rows, origin, mark), []
    if not any(map(any, lists.values())):
        raise WorkbenchError(f"{origin} has no keyphrase for any document. {_FORM}")
    for label in sorted(filter(_MODEL_LABEL.fullmatch, {row.model for row in rows})):
        if not (model := find_model(workspace, label)):
            raise WorkbenchError(
                f"{origin} was made by the model {label}, which may have learned from these "
                "documents. It has been replaced, is not in the workspace, or is too old to tell. "
                "Copy its folder there, or extract again. "
                "If it saw none of them, remove the run's field `model`."
            )
        models.append(model)
    return OutsideRun(origin, lang, lists, models)


def is_run_file(path: Path, code_page: str | None, text_columns: Sequence[str]) -> bool:
    """Whether the file's first record has phrases, but no text."""
    if not (is_named_as_records(path) and path.is_file()):
        return False
    with suppress(WorkbenchError, StopIteration):
        first = next(_records(path, "", code_page))
        texts = map(column_key, text_columns) if text_columns else TEXTS
        return first.keys().isdisjoint(texts) and not first.keys().isdisjoint(_COLUMNS)
    return False


def clean_id(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()


def _records(source: Any, name: str, code_page: str | None) -> Iterator[Record]:
    """A record for each document or phrase. The keys of a dict or a Series are the ids."""
    if isinstance(source, Scores):
        raise WorkbenchError("A report is no run. To join reports, give them all to `score`.")
    if isinstance(source, Mapping):
        source = [{"id": key, "keyphrases": phrases} for key, phrases in source.items()]
    elif hasattr(source, "to_frame") and not is_frame(source):
        source = source.to_frame("keyphrases")
    elif isinstance(source, list | tuple) and not all(isinstance(row, Mapping) for row in source):
        raise WorkbenchError(
            f"The run '{name}' is a list without ids. Write runs={{NAME: {{ID: [PHRASE, …]}}}}."
        )
    given = Source.of(source, Fields())
    for record in given.records(f"The run '{name}'", code_page, [IDS, _COLUMNS], _FORM):
        # One object may hold all lists by id, as ranx and ake-datasets write it.
        is_by_id = record and all(isinstance(value, list | dict) for value in record.values())
        if is_by_id and record.keys().isdisjoint(_COLUMNS):
            for key, phrases in record.written.items():
                yield Record(f"{record.place}, id '{key[:80]}'", {"id": key, "keyphrases": phrases})
        else:
            yield record


def _lists(rows: list[_RunRow], origin: str, separator: str | None) -> Lists:
    """Each id's phrases in the order given, since a list's scores may be best when low."""
    if not rows:
        raise WorkbenchError(f"{origin} has no documents. {_FORM}")
    repeats = len({row.id for row in rows}) < len(rows) and rows[0].column in _SINGLE
    has_lists = any(isinstance(row.value, list) for row in rows)
    if not has_lists and (repeats or any(row.rank for row in rows)):
        return _gathered(rows)
    cells = [row.value for row in rows if isinstance(row.value, str)]
    mark = named_separator(choose_separator(cells, origin) if separator is None else separator)
    for number, row in enumerate(rows):
        if isinstance(row.value, str):
            rows[number] = row._replace(value=split_cell(row.value, mark, row.place))
    _check_scores([row for row in rows if isinstance(row.value, dict)], origin)
    lists: Lists = {}
    for row in rows:
        phrases = _phrases(row)
        if lists.setdefault(row.id, phrases) != phrases:
            raise WorkbenchError(
                f"{row.place} gives the id '{row.id[:80]}' a second list of keyphrases. Keep one "
                "list for each document, and one tool in each file."
            )
    # As in "sea ice (0.71); polar bears (0.55)".
    if all(_PRINTED_SCORE.search(phrase, 1) for phrases in lists.values() for phrase in phrases):
        return {
            name: tuple(_PRINTED_SCORE.sub("", phrase) or phrase for phrase in phrases)
            for name, phrases in lists.items()
        }
    return lists


def _check_scores(rows: Sequence[_RunRow], origin: str) -> None:
    """Check rows that map phrases to scores. The highest score is taken as the best."""
    rises = falls = 0
    for row in rows:
        if not all(isinstance(score, Real) and score == score for score in row.value.values()):
            raise WorkbenchError(f"{row.place}: the keyphrases have no order. {_FORM}")
        rises += sum(earlier < later for earlier, later in pairwise(row.value.values()))
        falls += sum(earlier > later for earlier, later in pairwise(row.value.values()))
    cure = "If a low score is the best, as in YAKE, write each document's phrases as a list."
    if rises >= _RISES_BEYOND_CHANCE and not falls:
        raise WorkbenchError(
            f"{origin} has the lowest scores first. {cure} If not, put the highest first."
        )
    if rises:
        notice(f"{origin}: phrases are ranked by their scores, the highest first. {cure}")


def _rows(records: Iterable[Record]) -> Iterator[_RunRow]:
    methods: set[str] = set()
    for record in records:
        place = record.place
        if isinstance(method := record.get("method"), str) and method:
            methods.add(method)
        if len(methods) > 1 and record.get("rank"):
            raise WorkbenchError(
                f"{place} is of a second method, {method!r:.80}. Keep one tool in each file."
            )
        identifier = as_id(next((record[name] for name in IDS if name in record), None))
        column = next((name for name in _COLUMNS if name in record), None)
        if not identifier or not column:
            raise WorkbenchError(f"{place} has no {'keyphrases' if identifier else 'id'}. {_FORM}")
        rank, model = record.get("rank"), str(record.get("model"))
        yield _RunRow(place, _GUARD.sub("", identifier), column, record[column], rank, model)


def _gathered(rows: Sequence[_RunRow]) -> Lists:
    """From a row for each phrase."""
    lists: dict[str, list[str]] = {row.id: [] for row in rows}
    filled = [row for row in rows if _text(row.value, row.place)]
    # By rank, since a spreadsheet may have been sorted by something else.
    for row in sorted(filled, key=_rank) if any(row.rank for row in filled) else filled:
        lists[row.id] += _phrases(row)
    return {name: tuple(phrases) for name, phrases in lists.items()}


def _rank(row: _RunRow) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        if isfinite(rank := float(row.rank)):
            return rank
    raise WorkbenchError(f"{row.place} has no usable rank. Number a document's phrases from 1.")


def _phrases(row: _RunRow) -> tuple[str, ...]:
    value = row.value
    if _is_plain(value):
        return tuple(without_numbering(value))
    if isinstance(value, dict):
        value = sorted(value, key=value.__getitem__, reverse=True)
    texts = (_text(entry, row.place) for entry in (value if isinstance(value, list) else [value]))
    phrases = [phrase for text in texts for phrase in split_at_markers(text) if phrase]
    return tuple(without_numbering(phrases))


def _is_plain(value: object) -> bool:
    """Whether it is a list of phrases that need no tidying, as nearly all are."""
    if type(value) is not list or set(map(type, value)) != {str}:
        return False
    joined = " | ".join(value)
    is_tidy = joined.isprintable() and "  " not in f" {joined} " and not may_have_markers(joined)
    return is_tidy and unicodedata.is_normalized("NFC", joined)


def _text(entry: object, place: str) -> str:
    """The phrase in a string, in an object with its text, or in a pair with its score."""
    if isinstance(entry, dict):
        entry = next((entry[name] for name in ("text", *_SINGLE) if name in entry), entry)
    elif isinstance(entry, list | tuple):
        strings = [part for part in entry if isinstance(part, str)]
        entry = strings[0] if len(strings) == 1 else entry
    if entry is not None and type(entry) not in (str, int):
        raise WorkbenchError(f"{place}: {str(entry)[:60]} is not a keyphrase. {_FORM}")
    return "" if entry is None else unicodedata.normalize("NFC", " ".join(str(entry).split()))


def _path(pattern: str, lang: str, gold: str) -> Path:
    return Path(pattern.replace("{lang}", lang).replace("{gold}", gold)).expanduser()


def _split(place: str) -> tuple[str, str]:
    name, equals, path = place.partition("=")
    # A file may have "=" in its name.
    return (name.strip(), path) if equals and not os.path.lexists(place) else ("", place)


def _stem(pattern: str) -> str:
    """`yake` for runs/yake.jsonl.xz, yake.{lang}.jsonl and yake/{lang}.jsonl."""
    path = Path(pattern)
    suffix = inner_suffix(path)
    parts = [path.name[: path.name.lower().rfind(suffix)], *reversed(path.parent.parts)]
    names = (part.replace("{lang}", "").replace("{gold}", "").strip("._-/") for part in parts)
    return next(filter(None, names), "run")


def _path_as_string(given: object) -> object:
    return os.fspath(given) if isinstance(given, os.PathLike) else given
