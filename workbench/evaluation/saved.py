"""An evaluation in a folder of its own, from which its tables can be computed again.

<data>/evaluation.json        settings, versions, and what each result came from
<data>/1-en-wiki/gold.jsonl   the scored documents, as the methods saw them
<data>/1-en-wiki/1-likey.jsonl   a run: the phrases, as deep as the cut-offs needed
"""

import json
import platform
import re
from collections.abc import Iterable
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.evaluation.answers import Answers, Outcome, Pool
from workbench.evaluation.compare import with_statistics
from workbench.evaluation.metrics import Cutoffs, depth
from workbench.evaluation.overview import Evaluation
from workbench.evaluation.published import Published
from workbench.evaluation.results import Origin, Result, Section, Source
from workbench.evaluation.settings import Settings
from workbench.goldset.store import from_record, json_line, to_record
from workbench.store.slots import MANIFEST, Slot, hash_json
from workbench.text.matching import Matcher

FORMAT = 1
_KIND = "evaluation"
_CONTENTS = "evaluation.json"
_GOLD = "gold.jsonl"
_LIBRARIES = ("numpy", "scipy", "PyStemmer")
_CHANGED = (
    "The hits differ from those that were saved: the words are now matched by other versions of "
    "the libraries than {}."
)


def holds_evaluation(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def check_folder(folder: Path, force: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise WorkbenchError(f"{folder} is a file. Give --save a folder.")
    if holds_evaluation(folder) and _is_foreign(folder / MANIFEST):
        raise WorkbenchError(f"{folder} has a {MANIFEST} of something else. Save elsewhere.")
    if holds_evaluation(folder) and not force:
        raise WorkbenchError(f"{folder} is in use. Replace it with --force, or save elsewhere.")


def save_evaluation(evaluation: Evaluation, folder: Path, force: bool = False) -> None:
    check_folder(folder, force)
    with _slot(folder).build(force) as draft:
        contents = {
            "signature": evaluation.signature,
            "settings": asdict(evaluation.settings),
            "versions": {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES},
            "baseline": evaluation.baseline,
            "notices": evaluation.closing_notices,
            "published": evaluation.published and asdict(evaluation.published),
            "sections": [
                _save_section(section, draft.folder / _name(number, section.lang, section.gold))
                for number, section in enumerate(evaluation.sections, 1)
            ],
        }
        (draft.folder / _CONTENTS).write_bytes(json.dumps(contents, indent=1).encode())
        draft.publish(FORMAT, {})


def load_evaluation(
    folder: Path, k: Cutoffs | None, metrics: list[str], baseline: str | None
) -> Evaluation:
    """Every figure is computed again, from the gold and the runs."""
    slot = _slot(folder)
    data = slot.open(FORMAT).data
    with slot.reading():
        contents = json.loads((data / _CONTENTS).read_bytes())
        stored = contents["settings"]
        saved = Settings(**stored | {name: tuple(stored[name]) for name in ("cutoffs", "metrics")})
        sections = [
            _load_section(data / _name(number, each["lang"], each["gold"]), each, saved)
            for number, each in enumerate(contents["sections"], 1)
        ]
        closing = tuple(contents["notices"])
        if any("changed" in each.origin.fields for one in sections for each in one.results):
            closing += (_CHANGED.format(json.dumps(contents["versions"])),)
        baseline = baseline or contents["baseline"]
        published = Published.from_json(given) if (given := contents.get("published")) else None
    settings = saved.showing(k, metrics)
    sections = [with_statistics(_cut(each, settings), baseline) for each in sections]
    return Evaluation(settings, tuple(sections), baseline, closing, published)


def _slot(folder: Path) -> Slot:
    command = f"workbench evaluate … --save {folder}"
    return Slot(folder.absolute(), _KIND, "saved evaluation", command)


def _is_foreign(manifest: Path) -> bool:
    try:
        content = json.loads(manifest.read_bytes())
    except (OSError, ValueError, RecursionError):  # damaged, and so for --force to replace
        return False
    return not isinstance(content, dict) or content.get("kind") != _KIND


def _name(number: int, *names: str) -> str:
    """The number makes it unique, and no name can lead out of the folder."""
    return re.sub(r"[^A-Za-z0-9+-]+", "_", "-".join((str(number), *names)))[:60]


def _hits_hash(outcomes: Iterable[Outcome]) -> str:
    return hash_json([(o.gold, o.present, o.returned, o.hits, o.present_hits) for o in outcomes])


def _write(path: Path, records: Iterable[dict[str, Any]]) -> None:
    with path.open("wb") as file:
        file.writelines(map(json_line, records))


def _read(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def _save_section(section: Section, folder: Path) -> dict[str, Any]:
    folder.mkdir()
    _write(folder / _GOLD, map(to_record, section.documents))
    for number, result in enumerate(section.results, 1):
        records = (
            {"id": name, "keyphrases": each.phrases, "candidates": each.pool and asdict(each.pool)}
            for name, each in zip(section.ids, result.outcomes, strict=True)
        )
        _write(folder / f"{_name(number, result.method)}.jsonl", records)
    plain = ("lang", "language_name", "gold", "available", "notices", "provenance")
    return {name: getattr(section, name) for name in plain} | {
        "matcher": asdict(section.matcher),
        "results": [
            {"method": each.method, "hits": _hits_hash(each.outcomes), **asdict(each.origin)}
            for each in section.results
        ],
    }


def _load_section(folder: Path, about: dict[str, Any], settings: Settings) -> Section:
    matcher = Matcher(**about["matcher"])
    documents = tuple(map(from_record, _read(folder / _GOLD)))
    answers = [Answers.of(document, matcher) for document in documents]
    results = []
    for number, each in enumerate(about["results"], 1):
        records = _read(folder / f"{_name(number, each['method'])}.jsonl")
        outcomes = tuple(_judge(*pair, settings) for pair in zip(records, answers, strict=True))
        origin = _origin(each, _hits_hash(outcomes))
        results.append(
            Result(about["lang"], about["gold"], each["method"], origin, settings, outcomes)
        )
    rebuilt: dict[str, Any] = {
        "matcher": matcher,
        "documents": documents,
        "results": tuple(results),
        "notices": tuple(about["notices"]),
    }
    return Section(**about | rebuilt)


def _judge(record: dict[str, Any], answers: Answers, settings: Settings) -> Outcome:
    found = record["candidates"]
    pool = found and Pool(found["size"], tuple(found["gold"]))
    return answers.judge(record["keyphrases"], depth(settings.cutoffs, len(answers)), pool)


def _origin(about: dict[str, Any], hits: str) -> Origin:
    fields = about["fields"] | ({} if hits == about["hits"] else {"changed": hits})
    reference, index = (about[name] and Source(**about[name]) for name in ("reference", "index"))
    return Origin(fields, about["tokenizer"], reference, index)


def _cut(section: Section, settings: Settings) -> Section:
    first = section.results[0]
    saved = first.settings.cutoffs
    if any(depth(settings.cutoffs, o.gold) > depth(saved, o.gold) for o in first.outcomes):
        raise WorkbenchError(
            f"The runs were saved only as deep as k = {','.join(map(str, saved))}. "
            "Choose cut-offs within that, or evaluate again with a larger --k."
        )
    results = tuple(replace(result, settings=settings) for result in section.results)
    return replace(section, results=results)
