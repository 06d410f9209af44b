"""Store a fitted method, and open a method with the resources and the model that it needs."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.goldset.model import ALL, GoldDocument, in_sample_order
from workbench.io.streams import check_files
from workbench.language import Language
from workbench.methods.base import Method, Supervised, document_fingerprints
from workbench.methods.document import Need, Resources
from workbench.store.slots import MANIFEST, Slot, Stored
from workbench.workspace import DEFAULT, Choice, Workspace, is_name

FORMAT = 1
SHIPPED = "shipped"
_FILE = "model.json"
_FINGERPRINTS = "training-documents.txt"


def open_resources(
    workspace: Workspace, language: Language, methods: Sequence[Method], choice: Choice, seed: int
) -> Resources:
    """One for all the methods, so that a document is tokenized once."""
    for method in methods:
        method.check(language)
    needs = reduce(or_, (method.needs for method in methods), Need.NOTHING)
    return workspace.resources(language, needs, choice, seed)


def model_slot(workspace: Workspace, method: Method, resources: Resources, name: str) -> Slot:
    lang = resources.language.code
    return workspace.model_slot(lang, method.name, resources.tokenizer_name, name)


def save_model(
    slot: Slot,
    method: Supervised,
    resources: Resources,
    documents: Iterable[GoldDocument],
    trained_on: dict[str, Any],
    force: bool,
) -> None:
    details = {
        "method": method.label,
        "options": method.options,
        "tokenizer": resources.tokenizer_for(method.needs).to_json(),
        "built_with": _built_with(method, resources),
        "trained_on": trained_on,
    }
    fingerprints = sorted(_fingerprints(resources.language.code, documents))
    with slot.build(force) as draft:
        (draft.folder / _FILE).write_text(json.dumps(method.dump_model()), encoding="utf-8")
        (draft.folder / _FINGERPRINTS).write_text(" ".join(fingerprints), encoding="ascii")
        draft.publish(FORMAT, details)


def with_given_model(workspace: Workspace, method: Method, resources: Resources) -> Method:
    """The method, holding the model that its option `model` names, if it names one."""
    if not isinstance(method, Supervised) or not method.model:
        return method
    if method.model == SHIPPED:
        return _with_shipped(method)
    if is_name(method.model) and not method.model.lower().endswith(".json"):
        slot = model_slot(workspace, method, resources, method.model)
    else:
        path = Path(method.model).expanduser()
        check_files([path])
        if not (folder := _model_folder(path)):
            return _with_file(method, path)
        slot = Slot(folder, "model", f"model in {folder}", f"workbench train -m {method.name}")
    stored = slot.open(FORMAT)
    with slot.reading():
        known = _training_documents(workspace, stored, resources.language)
    trained = _load(stored, method, resources)
    return replace(trained, model=method.model, _model_hash=stored.hash[:12], _fingerprints=known)


def ready_to_rank(workspace: Workspace, method: Method, resources: Resources, name: str) -> Method:
    """With the stored model of that name, if it learns. The shipped one stands in for `default`."""
    if not (isinstance(method, Supervised) and method.learns):
        if name != DEFAULT:
            raise WorkbenchError(f"{method.label} takes no --model. Leave that out.")
        return with_given_model(workspace, method, resources)
    if name == SHIPPED:
        return _with_shipped(method)
    slot = model_slot(workspace, method, resources, name)
    wants_shipped = name == DEFAULT and not slot.exists() and not method.changed_options
    if wants_shipped and (shipped := method.with_shipped_model()):
        return shipped
    return _load(slot.open(FORMAT), method, resources)


def _load(stored: Stored, method: Supervised, resources: Resources) -> Supervised:
    """The stored model, with the options that it was trained with."""
    slot, asked = stored.slot, replace(method, model="")
    retrain = f"Train it again: {slot.command.replace(method.name, asked.label, 1)} --force"
    with slot.reading():
        label = stored.details["method"]
        if asked.label not in (label.partition(":")[0], label):
            raise WorkbenchError(
                f"The {slot.label} was trained as {label}, not {asked.label}.\n{retrain}"
            )
        for kind, digest in _built_with(method, resources).items():
            if stored.details["built_with"][kind] != digest:
                starter = " (`starter`, if you had built none)" if kind == "reference" else ""
                shipped = ", or use --model shipped" if method.with_shipped_model() else ""
                raise WorkbenchError(
                    f"The {slot.label} was trained with another {kind}, and its scores would not "
                    f"fit this one. Choose that one with --{kind}{starter}{shipped}.\n{retrain}"
                )
        options = stored.details["options"].items()
        trained = type(method)(**{n: v for n, v in options if n not in method.training_options})
        trained.check(resources.language)
        return trained.with_model(json.loads((stored.data / _FILE).read_bytes()))


def _training_documents(
    workspace: Workspace, stored: Stored, language: Language
) -> frozenset[str] | None:
    """Their fingerprints. A model of version 0.1 has none, but names its gold set and sample."""
    if (path := stored.data / _FINGERPRINTS).exists():
        return frozenset(path.read_text("ascii").split())
    about, matcher = stored.details["trained_on"], language.matcher()
    with suppress(WorkbenchError):
        gold = workspace.gold(language.code, about["gold"])
        if gold.hash == about["hash"]:
            in_split = (each for each in gold.documents if about["split"] in (ALL, each.split))
            usable = [each for each in in_split if any(map(matcher.key, each.keyphrases))]
            drawn = in_sample_order(usable, about["seed"])[: about["documents"]]
            return _fingerprints(language.code, drawn)
    return None


def _fingerprints(lang: str, documents: Iterable[GoldDocument]) -> frozenset[str]:
    each = (document_fingerprints(lang, one.title, one.text) for one in documents)
    return frozenset().union(*each)


def _with_shipped(method: Supervised) -> Supervised:
    if not (ready := method.with_shipped_model()):
        raise WorkbenchError(
            f"No model is shipped for {method.name}. Train one: workbench train -m {method.name}"
        )
    return ready


def _model_folder(path: Path) -> Path | None:
    """The folder that `train` names, given that or the model's file within it."""
    if path.is_dir():
        return path
    folder = path.absolute().parent.parent
    is_stored = path.name == _FILE and (folder / MANIFEST).is_file()
    return folder if is_stored else None


def _with_file(method: Supervised, path: Path) -> Supervised:
    cure = f"Give the folder that this command names: workbench train -m {method.name}"
    try:
        loaded = method.with_model(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        cause = f"{path} is not a model of {method.name} ({error!r})"
        raise WorkbenchError(f"{cause}. {cure}") from error
    if not loaded.knows_training_documents:
        raise WorkbenchError(f"{path} does not say how its model was trained. {cure}")
    return loaded


def _built_with(method: Supervised, resources: Resources) -> dict[str, str]:
    hashes = {}
    if Need.REFERENCE in method.needs:
        hashes["reference"] = resources.reference.hash
    if Need.INDEX in method.needs:
        hashes["index"] = resources.index.hash
    return hashes
