"""From `NAME=runs/{lang}.jsonl` to each gold set's runs."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from workbench.errors import WorkbenchError
from workbench.evaluation.run_files import read_run
from workbench.evaluation.runs import Run, clean_id
from workbench.goldset.model import GoldSet
from workbench.io.files import inner_suffix
from workbench.language import Language

Place: TypeAlias = str | os.PathLike[str]
Runs: TypeAlias = Place | Iterable[Place] | Mapping[str, Place] | None


def name_runs(given: Runs) -> dict[str, str]:
    """Paths by name. A run without a name has its file's, or its path if files are named alike."""
    if isinstance(given, Mapping):
        return {name: os.fspath(path) for name, path in given.items()}
    places = [given] if isinstance(given, str | os.PathLike) else given or ()
    pairs = [_split(place) for place in dict.fromkeys(os.fspath(each) for each in places)]
    uses = Counter(name or _stem(path) for name, path in pairs)
    named = {}
    for name, path in pairs:
        name = name or (_stem(path) if uses[_stem(path)] == 1 else path)
        if name in named:
            raise WorkbenchError(f"Two runs are both called '{name}'. Give each its own NAME=FILE.")
        named[name] = path
    return named


def open_runs(
    patterns: Mapping[str, str],
    sets: Sequence[tuple[Language, GoldSet]],
    separator: str | None = None,
) -> list[tuple[Run, ...]]:
    for pattern in patterns.values():
        # Sets share ids, such as "1" or "Berlin": one file for two would be scored by accident.
        if len({_path(pattern, gold) for _, gold in sets}) < len(sets):
            where = ", ".join(f"{gold.lang}:{gold.name}" for _, gold in sets)
            raise WorkbenchError(
                f"{pattern} cannot be the run for all of {where}. Choose one with -l and --gold, "
                "or put {lang} or {gold} in the path, as in runs/{lang}.jsonl."
            )
    return [
        tuple(_open(name, pattern, language, gold, separator) for name, pattern in patterns.items())
        for language, gold in sets
    ]


def _open(name: str, pattern: str, language: Language, gold: GoldSet, separator: str | None) -> Run:
    path = _path(pattern, gold)
    if path.is_dir():
        raise WorkbenchError(f"{path} is a folder. Name the run files in it: {path / '*'}")
    run = Run(name, read_run(path, language.code_page, separator))
    if not any(clean_id(document.id) in run.lists for document in gold.documents):
        raise WorkbenchError(
            f"No id of {path} is in the gold set '{gold.name}' for {gold.lang}: the run has ids "
            f"like {next(iter(run.lists))!r}, and the set {gold.documents[0].id!r}. Check --gold, "
            f"or run the tool on the output of: workbench gold export {gold.name} -l {gold.lang}"
        )
    return run


def _path(pattern: str, gold: GoldSet) -> Path:
    return Path(pattern.replace("{lang}", gold.lang).replace("{gold}", gold.name)).expanduser()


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
