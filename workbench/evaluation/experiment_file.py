"""Experiments as TOML files: users' own, the papers', and the one that reruns a saved report."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.outside_runs import name_runs
from workbench.evaluation.results import Result, Scores
from workbench.io.files import read_text
from workbench.methods.llm.address import check_experiment
from workbench.methods.registry import PAPER_METHODS, split_specification
from workbench.options import check_value, parse_toml
from workbench.store.package import PACKAGE
from workbench.store.slots import hash_json, replacing
from workbench.text.characters import encodable
from workbench.workspace import is_name

FILE = "experiment.toml"
_HEADER = "# To run this evaluation again: workbench evaluate --experiment THIS_FILE\n"
_ANSWERS = (
    "# The rows under [runs] are scored from their saved answers, as no name finds their method.\n"
)


def shipped_experiments() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PACKAGE / "experiments").glob("*.toml"))}


def build_experiment(file: str | os.PathLike[str] | None, given: Mapping[str, Any]) -> Experiment:
    """The file's options, if there is a file, but for those that are given."""
    given = {name: value for name, value in given.items() if value is not None}
    filed = read_experiment(file) if file else {}
    if "methods" in given:  # among which the file's baseline and tuned rows may not be
        filed = {name: value for name, value in filed.items() if name not in ("baseline", "tune")}
    if "gold" in given or given.get("demo"):
        filed = {name: value for name, value in filed.items() if name not in ("gold", "data")}
    check_experiment([filed.get(name) for name in ("methods", "tune") if name not in given])
    return Experiment.of(filed | given)


def read_experiment(name: str | os.PathLike[str]) -> dict[str, Any]:
    """The checked options of a file, of a saved evaluation, or of a shipped experiment."""
    name, shipped = os.fspath(name), shipped_experiments()
    given = Path(name).expanduser()
    places = given, shipped.get(name.removesuffix(".toml")), given / FILE
    if not (path := next((place for place in places if place and place.is_file()), None)):
        raise WorkbenchError(
            f"There is no experiment '{name}'. Name a TOML file, or one of: {', '.join(shipped)}."
        )
    table = parse_toml(read_text(path), path)
    try:
        for rows in table.keys() & {"methods", "runs"}:
            check_value(rows, table[rows], list[str] | dict[str, str] | str)
        filed = Experiment.of(table, strict=True)
        if filed.published:  # flags may change the rules, and its figures then don't compare
            table["published"].setdefault("rules", filed.rules)
        if "hashes" not in table and _is_unedited(path):
            table["hashes"] = _gold_hashes_beside(path)
        if "runs" in table:
            runs = name_runs(table["runs"]).items()
            table["runs"] = {name: path.parent / Path(run).expanduser() for name, run in runs}
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error
    return table


def rerun_options(scores: Scores) -> tuple[dict[str, Any] | None, list[str]]:
    """The options that make this report again, and the rows that must come from saved answers.

    None if no single experiment could, as when merged sets were sampled differently.
    """
    firsts = [section.results[0] for section in scores.sections]
    sampling = [result.experiment.changed("documents") for result in firsts]
    names = [name for result in firsts for name in (result.lang, result.gold)]
    if any(other != sampling[0] for other in sampling) or not all(map(is_name, names)):
        return None, []
    # In a merged report, the first method's tokenizer and training stand for all.
    made = next((r for r in scores.results if r.experiment.methods), firsts[0]).experiment
    shared = made.changed("methods") | sampling[0]
    methods: dict[str, str] = {}
    answers = []
    for label in scores.methods:
        results = scores.results_of(label)
        runs = (result.run for result in results)
        tuned_by = {(run.tuning["metric"], run.experiment.average) for run in runs if run.tuning}
        if tuned_by <= {(scores.experiment.headline, scores.experiment.average)} and all(
            _can_rerun(result, results[0], shared, methods) for result in results
        ):
            methods |= results[0].experiment.methods
        elif len(results) == len(scores.sections):
            answers.append(label)
        else:
            notice(f"{FILE} leaves out {label}, which has answers for only some of the sets.")
    kept = ("baseline", "metrics", "published", *scores.experiment.changed("matching", "counting"))
    options = {
        "gold": list(dict.fromkeys(result.gold for result in firsts)),
        "langs": list(dict.fromkeys(result.lang for result in firsts)),
        **{name: value for name, value in scores.experiment.to_table().items() if name in kept},
        **shared,
        "methods": methods,
        "hashes": input_hashes(scores),
    }
    if grids := options.pop("tune", None):
        rows = {*methods, *(split_specification(text)[0] for text in methods.values())}
        options["tune"] = {name: grid for name, grid in grids.items() if name in rows}
    if not scores.experiment.langs:
        options["langs"].sort()
    if options.get("demo"):
        del options["gold"]
    is_ragged = len(scores.results) < len(scores.methods) * len(scores.sections)
    if is_ragged and scores.experiment.methods is None and methods.keys() <= set(PAPER_METHODS):
        del options["methods"]  # the default leaves out what a language cannot serve
    return options, answers


def input_hashes(scores: Scores) -> dict[str, str]:
    """Of the gold sets, references and indexes, which an experiment only names."""
    hashes = {}
    for result in scores.results:
        used = result.run.resources
        golds = {f"{result.lang}/{result.gold}": result.run.signature["gold"].rpartition("@")[2]}
        for name, digest in (used.get("training", {}) | golds).items():
            hashes[f"gold set {name}"] = digest[:8]
        for kind in filter(used.get, ("reference", "index")):
            hashes[f"{kind} {result.lang}/{used['tokenizer']}"] = used[kind]["hash"][:8]
    return hashes


def with_changes_told(scores: Scores) -> Scores:
    """With a notice on each input that is not the one with which the experiment was saved."""
    then = scores.experiment.hashes or {}
    notices = (
        f"The {name} differs from the one that this experiment was saved with, so the figures "
        "are not the saved ones. For those, give the saved folder to score."
        for name, digest in input_hashes(scores).items()
        if then.get(name, digest) != digest
    )
    return replace(scores, closing_notices=(*scores.closing_notices, *notices))


def _gold_hashes_beside(path: Path) -> dict[str, str]:
    """An earlier release's file has no hashes, but the evaluation that it was saved with has."""
    hashes = {}
    for file in path.parent.glob("*/evaluation.json"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            for section in json.loads(file.read_bytes())["sections"]:
                name, _, digest = section["results"][0]["signature"]["gold"].rpartition("@")
                hashes[f"gold set {section['lang']}/{name}"] = digest
    return hashes


def _can_rerun(
    result: Result, first: Result, shared: Mapping[str, Any], chosen: Mapping[str, str]
) -> bool:
    """Whether the experiment would give this row, by this name and with the same options."""
    made = result.experiment
    if not made.methods or made.methods != first.experiment.methods:
        return False
    ((name, specification),) = made.methods.items()
    return (
        name in (result.method, result.method.rpartition("@")[0])
        and chosen.get(name, specification) == specification
        and made.changed("methods", "documents") == shared
    )


def write_rerun_file(folder: Path, options: dict[str, Any] | None, runs: dict[str, str]) -> None:
    import tomli_w

    for left_by_a_kill in folder.glob(f".*{FILE}.*"):
        left_by_a_kill.unlink()
    path = folder / FILE
    if path.exists() and not _is_unedited(path):
        path = folder / f"rerun-{FILE}"
        notice(f"{folder / FILE} is yours, and is kept. The one that reruns this is {path}.")
    if options is None:
        path.unlink(missing_ok=True)
        notice(f"No {FILE} is written: the sets differ in their --split, --limit or --seed.")
        return
    table = options | {"runs": runs} if runs else options
    text = encodable(_HEADER + (_ANSWERS if runs else "") + tomli_w.dumps(table))
    with replacing(path) as aside:
        aside.write_bytes((text + _checksum_line(text)).encode())


def _checksum_line(text: str) -> str:
    return f"\n# Replaced by the next --save here, unless you edit it. ({hash_json(text)})\n"


def _is_unedited(path: Path) -> bool:
    content = path.read_bytes().decode(errors="replace")
    text = content[: -len(_checksum_line(""))]
    return content == text + _checksum_line(text)
