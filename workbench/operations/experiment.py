"""An experiment: the options of `evaluate` in a TOML file, with a paper's figures to compare."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.metrics import parse_metrics
from workbench.evaluation.published import Figures, Published
from workbench.io.files import read_text
from workbench.operations.runs import name_runs
from workbench.operations.selection import split_names
from workbench.render.cells import is_count
from workbench.workspace import Workspace

Kind = tuple[str, Callable[[Any], bool]]  # in words, and as a test


def _all(values: Any, *types: type) -> bool:
    return all(type(value) in types for value in values)


_TEXT: Kind = ("text in quotes", lambda v: type(v) is str)
_NUMBER: Kind = ("a whole number", lambda v: type(v) is int)
_TABLE: Kind = ("a [table]", lambda v: type(v) is dict)
_NAMES: Kind = ('a list such as ["a", "b"]', lambda v: type(v) in (str, list) and _all(v, str))
_ROWS: Kind = (
    'a list such as ["a", "b"], or a table of NAME = "…"',
    lambda v: _all(v.values(), str) if type(v) is dict else _NAMES[1](v),
)
_OPTIONS: dict[str, Kind] = {
    **dict.fromkeys(("gold", "langs", "metrics", "train_on", "tokenizer"), _NAMES),
    **dict.fromkeys(("methods", "runs"), _ROWS),
    **dict.fromkeys(("baseline", "match", "precision", "field", "split", "separator"), _TEXT),
    **dict.fromkeys(("reference", "index"), _TEXT),
    **dict.fromkeys(("limit", "train_limit", "seed"), _NUMBER),
    "k": ('a list such as [10, "N"]', lambda v: _all(v if type(v) is list else [v], int, str)),
    "link_texts": ("true or false", lambda v: type(v) is bool),
}
_PUBLISHED = {"source": _TEXT, "note": _TEXT, "figures": _TABLE, "languages": _TABLE}
_MOST_HITS = 10**9


@dataclass(frozen=True)
class Experiment:
    options: dict[str, Any]
    data: str = ""  # where to get the gold
    published: Published | None = None

    def overridden(self, given: dict[str, Any]) -> dict[str, Any]:
        """The file's options, but for those that are given. Other methods have no baseline."""
        options = dict(self.options)
        if "methods" in given:
            options.pop("baseline", None)
        return options | {name: value for name, value in given.items() if name in _OPTIONS}

    def check_gold(self, workspace: Workspace) -> None:
        """The usual error cannot know which data the file means."""
        stored = {name for _, name in workspace.stored("gold")}
        missing = [name for name in split_names(self.options.get("gold")) if name not in stored]
        if missing and self.data:
            raise WorkbenchError(
                f"The experiment needs the gold set '{missing[0]}'. {self.data}\n"
                "Or run it on another set, with --gold NAME."
            )


def shipped_experiments() -> dict[str, Path]:
    folder = Path(str(files("workbench.experiments")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_experiment(name: str) -> Experiment:
    """From a file, or by the name of one that comes with the workbench."""
    path = _locate(name)
    try:
        return _experiment(tomllib.loads(read_text(path)), path.parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WorkbenchError(f"{path} is not valid TOML: {error}.") from error
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error


def _locate(name: str) -> Path:
    path, shipped = Path(name).expanduser(), shipped_experiments()
    if path.is_file():
        return path
    if (stem := name.removesuffix(".toml")) in shipped:
        return shipped[stem]
    raise WorkbenchError(
        f"There is no experiment '{name}'. Name a TOML file, or one of: {', '.join(shipped)}."
    )


def _experiment(table: dict[str, Any], folder: Path) -> Experiment:
    _check(table, _OPTIONS | {"data": _TEXT, "published": _TABLE}, "setting")
    options = {name: value for name, value in table.items() if name in _OPTIONS}
    if "tokenizer" in options:
        options["tokenizer"] = ",".join(split_names(options["tokenizer"]))
    if "runs" in options:
        runs = name_runs(options["runs"]).items()
        options["runs"] = {name: folder / Path(path).expanduser() for name, path in runs}
    published = _published(table["published"]) if "published" in table else None
    return Experiment(options, table.get("data", "").strip(), published)


def _check(table: dict[str, Any], kinds: dict[str, Kind], what: str) -> None:
    for name, value in table.items():
        if name not in kinds:
            raise unknown(what, name, kinds)
        wanted, fits = kinds[name]
        if not fits(value):
            raise WorkbenchError(f"'{name}' must be {wanted}, not {str(value)[:60]}.")


def _published(table: dict[str, Any]) -> Published:
    _check(table, _PUBLISHED, "key of [published]")
    languages = table.get("languages", {})
    _check(languages, dict.fromkeys(languages, _TABLE), "language")
    parts = {None: table.get("figures", {}), **languages}
    figures = tuple(each for lang, rows in parts.items() for each in _figures(rows, lang))
    if not figures or not table.get("source"):
        raise WorkbenchError('[published] needs source = "…" and a table [published.figures].')
    return Published(table["source"], " ".join(table.get("note", "").split()), figures)


def _figures(rows: dict[str, Any], lang: str | None) -> Iterator[Figures]:
    _check(rows, dict.fromkeys(rows, _TABLE), "method")
    for method, given in rows.items():
        yield Figures(method, lang, dict(map(_figure, given.items())))


def _figure(entry: tuple[str, Any]) -> tuple[str, float]:
    name, value = entry
    names = parse_metrics([name], ())
    most = _MOST_HITS if len(names) == 1 and is_count(names[0]) else 1
    if len(names) == 1 and type(value) in (int, float) and 0 <= value <= most:
        return names[0], float(value)
    raise WorkbenchError(
        f"Cannot use {name} = {value!r} as a published figure. Give a metric with its cut-off, "
        'and a fraction for percent, as in "P@60" = 0.1475.'
    )
