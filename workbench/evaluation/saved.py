"""An evaluation in a folder of its own, from which its report can be computed again.

<data>/evaluation.json           the experiment, versions, and what each run came from
<data>/1-en-wiki/gold.jsonl      the scored documents, as the methods saw them
<data>/1-en-wiki/1-likey.jsonl   a run
<data>/answers/                  runs that no method can make again, for experiment.toml
experiment.toml                  reruns the evaluation
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import msgspec

from workbench.errors import WorkbenchError
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.experiment_file import rerun_options, write_rerun_file
from workbench.evaluation.learning import source_by_name
from workbench.evaluation.metrics import Matches, depth
from workbench.evaluation.published import Published
from workbench.evaluation.results import Learning, Result, Run, Scores, Section
from workbench.evaluation.scoring import match_runs
from workbench.goldset.model import GoldKeys, without_subjects
from workbench.goldset.store import from_record, json_line, to_record
from workbench.methods.base import OTHER_SETS, THIS_SET
from workbench.runs.store import Prediction, as_lines
from workbench.store.slots import MANIFEST, Slot, check_writable, hash_json
from workbench.text.matching import NAME_SIGN, Matcher
from workbench.text.morphology import STEMMER_VERSION

FORMAT = 2
_KIND = "evaluation"
_CONTENTS = "evaluation.json"
_GOLD = "gold.jsonl"
_OF_SECTION = ["lang", "language_name", "gold", "available", "provenance"]
_OF_SECTION += ["notices_on_documents", "notices_on_gold", "citation", "popular"]
_OF_RUN = ("signature", "resources", "notices", "version", "tuning", "price")
_CHANGED = (
    "The hits differ from those that were saved: the rule of matching has been corrected since, or "
    "the libraries have other versions than {}."
)


def holds_evaluation(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def check_folder(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise WorkbenchError(f"{folder} is a file. Give --save a folder.")
    with suppress(OSError, ValueError, RecursionError):  # a damaged one is for --force to replace
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
            raise WorkbenchError(f"{folder} has a {MANIFEST} of something else. Save elsewhere.")
    if holds_evaluation(folder) and not force:
        raise WorkbenchError(f"{folder} is in use. Replace it with --force, or save elsewhere.")
    check_writable(folder)


def save_evaluation(scores: Scores, folder: Path, force: bool = False) -> None:
    check_folder(folder, force)
    options, answers = rerun_options(scores)
    versions = {"python": python_version(), "numpy": version("numpy"), "scipy": version("scipy")}
    with _slot(folder).build(force) as draft:
        contents = {
            "signature": scores.signature,
            "experiment": scores.experiment.to_table(),
            "versions": versions | {"PyStemmer": STEMMER_VERSION},
            "notices": scores.closing_notices,
            "left_out": scores.left_out,
            "sections": [
                _save_section(section, draft.folder / _name(number, section.lang, section.gold))
                for number, section in enumerate(scores.sections, 1)
            ],
        }
        (draft.folder / _CONTENTS).write_bytes(json.dumps(contents, indent=1).encode())
        patterns = {name: _save_answers(scores, name, draft.folder) for name in answers}
        data = draft.publish(FORMAT, {}).data.name
    runs = {name: f"{data}/{pattern}" for name, pattern in patterns.items()}
    write_rerun_file(folder, options, runs)


def load_evaluation(folder: Path) -> Scores:
    """With its runs, which are not scored yet. A notice tells if their hits have changed."""
    slot = _slot(folder)
    stored = slot.open(FORMAT)
    with slot.reading():
        contents = json.loads((stored.data / _CONTENTS).read_bytes())
        if stored.format == 1:
            contents = _from_format_1(contents)
        experiment = Experiment.of(contents["experiment"])
        numbered = enumerate(contents["sections"], 1)
        sections = tuple(_load_section(stored.data, *section, experiment) for section in numbered)
        if stored.format == 1:
            sections = tuple(replace(s, documents=without_subjects(s.documents)) for s in sections)
        closing = tuple(contents["notices"])
        if any("changed" in run.signature for section in sections for run in section.runs):
            closing += (_CHANGED.format(json.dumps(contents["versions"])),)
    return Scores(experiment, sections, closing, tuple(contents.get("left_out", ())))


def _from_format_1(contents: dict[str, Any]) -> dict[str, Any]:
    """It has one set of settings for all runs, and one list of notices for each section."""
    settings = dict(contents["settings"])
    made_by, settings["k"] = settings.pop("version"), settings.pop("cutoffs")
    for section in contents["sections"]:
        section |= {"notices_on_documents": section["notices"], "notices_on_gold": []}
        for result in section["results"]:
            named = {name: result[name] for name in ("tokenizer", "reference", "index")}
            for source in filter(None, (named["reference"], named["index"])):
                if source["articles"] is None:
                    del source["articles"]
            result |= {"signature": result["fields"], "resources": named, "notices": []}
            result |= {"experiment": settings, "version": made_by}
    published = contents.get("published") and Published(**contents["published"]).to_table()
    display = {"baseline": contents["baseline"], "published": published}
    return contents | {"experiment": settings | display | {"methods": []}}


def _slot(folder: Path) -> Slot:
    command = f"workbench evaluate … --save {folder}"
    return Slot(folder.absolute(), _KIND, "saved evaluation", command)


def _name(number: int, *names: str) -> str:
    """The number makes it unique, and no name can lead out of the folder."""
    return re.sub(r"[^A-Za-z0-9+-]+", "_", "-".join((str(number), *names)))[:60]


def _hits_hash(documents: Iterable[Matches]) -> str:
    return hash_json([(m.gold, m.present, m.returned, m.hits, m.present_hits) for m in documents])


def _write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(map(json_line, records))


def _read(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def _save_section(section: Section, folder: Path) -> dict[str, Any]:
    _write(folder / _GOLD, map(to_record, section.documents))
    rows = []
    for number, (run, result) in enumerate(zip(section.runs, section.results, strict=True), 1):
        _write(folder / f"{_name(number, run.name)}.jsonl", _run_records(section, result))
        row: dict[str, Any] = {"method": run.name, "hits": _hits_hash(result.matches)}
        row["experiment"] = replace(run.experiment, published=None).to_table()
        row["learning"] = asdict(run.learning)
        rows.append(row | {name: getattr(run, name) for name in _OF_RUN})
    about = {name: getattr(section, name) for name in _OF_SECTION}
    return about | {"matcher": asdict(section.matcher), "results": rows}


def _run_records(section: Section, result: Result) -> Iterator[dict[str, Any]]:
    for name, matches in zip(section.ids, result.matches, strict=True):
        if prediction := result.run.predictions.get(name):
            coverage = matches.coverage
            yield {
                "id": name,
                "keyphrases": prediction.phrases,
                "complete": prediction.complete,
                "candidates": coverage and {"size": coverage[0], "gold": coverage[1]},
                "cpu_seconds": prediction.cpu_seconds,
                "error": prediction.error,
            } | ({"tokens": prediction.tokens} if prediction.tokens else {})


def _save_answers(scores: Scores, method: str, folder: Path) -> str:
    """The run in each section, as a run file. Returns their path, as `--run` takes it."""
    root = f"answers/{_name(scores.methods.index(method) + 1, method)}"
    for result in scores.results_of(method):
        predictions = result.run.predictions.items()
        records = ({"id": n, "keyphrases": p.phrases} for n, p in predictions if not p.error)
        _write(folder / root / result.lang / f"{result.gold}.jsonl", records)
    return f"{root}/{{lang}}/{{gold}}.jsonl"


def _load_section(data: Path, number: int, about: dict[str, Any], shown: Experiment) -> Section:
    folder = data / _name(number, about["lang"], about["gold"])
    section = Section(
        **{name: about[name] for name in _OF_SECTION if name in about},
        matcher=Matcher(**about["matcher"]),
        documents=tuple(map(from_record, _read(folder / _GOLD))),
    )
    depths = {d.id: depth(shown.k, len(GoldKeys(d, section.matcher))) for d in section.documents}
    with_signs = {d.id for d in section.documents if re.search(NAME_SIGN, " ".join(d.keyphrases))}
    runs, rows = [], about["results"]
    for place, run in enumerate(rows, 1):
        records = _read(folder / f"{_name(place, run['method'])}.jsonl")
        if "learning" not in run:  # then C++ was still taken for C among the candidates
            records = [r | {"candidates": None} if r["id"] in with_signs else r for r in records]
        lists = {record["id"]: _prediction(record, depths[record["id"]]) for record in records}
        details = {name: run.get(name) for name in _OF_RUN}
        details["experiment"] = Experiment.of(run["experiment"])
        runs.append(Run(run["method"], lists, learning=_learning(run, section), **details))
    for loaded, matches, run in zip(runs, match_runs(section, runs, shown), rows, strict=True):
        if (hits := _hits_hash(matches)) != run["hits"]:
            loaded.signature["changed"] = hits
    return replace(section, runs=runs)


def _learning(run: dict[str, Any], section: Section) -> Learning:
    """An earlier release saved none, but its signatures tell most of it."""
    if "learning" in run:
        return msgspec.convert(run["learning"], Learning)
    signature = run["signature"]
    trained_on = set(signature.get("train", "").rpartition("@")[0].split("+")) - {""}
    if signature.get("tuned") or trained_on & {"folds", "split"}:
        return Learning(THIS_SET)
    named = source_by_name(signature.get("method", ""), [d.text for d in section.documents])
    return Learning(OTHER_SETS if trained_on else named)


def _prediction(record: dict[str, Any], deepest: int) -> Prediction:
    """In format 1, a list was cut at the `deepest` place that the cut-offs needed."""
    phrases, found = record["keyphrases"], record["candidates"]
    return Prediction(
        as_lines(phrases),
        record.get("complete", len(phrases) < deepest),
        record.get("cpu_seconds"),
        record.get("error", ""),
        found and (found["size"], tuple(found["gold"])),
        record.get("tokens") and tuple(record["tokens"]),
    )
