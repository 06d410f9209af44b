"""Store a fitted method, and load it with the resources that it was trained with."""

import json
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io.streams import check_files
from workbench.methods.base import Method, Supervised
from workbench.methods.document import Need, Resources
from workbench.store.slots import Slot, Stored
from workbench.workspace import DEFAULT, Workspace, is_name

FORMAT = 1
SHIPPED = "shipped"
_FILE = "model.json"


def model_slot_for(
    workspace: Workspace, method: Supervised, resources: Resources, name: str = DEFAULT
) -> Slot:
    return workspace.model_slot(
        resources.language.code, method.name, resources.tokenizer_name, name
    )


def save_model(
    workspace: Workspace,
    method: Supervised,
    resources: Resources,
    *,
    trained_on: dict[str, Any],
    name: str = DEFAULT,
    force: bool = False,
) -> Stored:
    details = {
        "method": method.label,
        "options": method.options,
        "tokenizer": resources.tokenizer_for(method.needs).to_json(),
        "built_with": _built_with(method, resources),
        "trained_on": trained_on,
    }
    with model_slot_for(workspace, method, resources, name).build(force) as draft:
        (draft.folder / _FILE).write_text(json.dumps(method.dump_model()), encoding="utf-8")
        return draft.publish(FORMAT, details)


def load_model(
    workspace: Workspace, method: Supervised, resources: Resources, name: str = DEFAULT
) -> Supervised:
    """The stored model, with the options that it was trained with."""
    slot = model_slot_for(workspace, method, resources, name)
    stored = slot.open(FORMAT)
    with slot.reading():
        trained = type(method)(**stored.details["options"])
        retrain = f"Train it again: {slot.command.replace(method.name, method.label, 1)} --force"
        if method.label not in (method.name, trained.label):
            raise WorkbenchError(
                f"The {slot.label} was trained as {trained.label}, not {method.label}.\n{retrain}"
            )
        for kind, digest in _built_with(method, resources).items():
            if stored.details["built_with"][kind] != digest:
                starter = " (`starter`, if you had built none)" * (kind == "reference")
                shipped = ", or use --model shipped" * bool(method.with_shipped_model())
                raise WorkbenchError(
                    f"The {slot.label} was trained with another {kind}, and its scores would not "
                    f"fit this one. Choose that one with --{kind}{starter}{shipped}.\n{retrain}"
                )
        return trained.with_model(json.loads((stored.data / _FILE).read_bytes()))


def with_given_model(workspace: Workspace, method: Method, resources: Resources) -> Method:
    """The method, with the model that its options name loaded, if they name one."""
    if not isinstance(method, Supervised) or not (given := method.given_model):
        return method
    if given == SHIPPED:
        return _with_shipped(method)
    if is_name(given) and not given.lower().endswith(".json"):
        return method.with_model(
            load_model(workspace, type(method)(), resources, given).dump_model()
        )
    return _with_file(method, Path(given).expanduser())


def ready_to_rank(workspace: Workspace, method: Method, resources: Resources, name: str) -> Method:
    """With the stored model of that name, if it learns. The shipped one stands in for `default`."""
    if not (isinstance(method, Supervised) and method.learns):
        if name != DEFAULT:
            raise WorkbenchError(f"{method.label} takes no --model. Leave that out.")
        return with_given_model(workspace, method, resources)
    if name == SHIPPED:
        return _with_shipped(method)
    untrained = not model_slot_for(workspace, method, resources, name).exists()
    if name == DEFAULT and untrained and method.label == method.name:
        return method.with_shipped_model() or load_model(workspace, method, resources)
    return load_model(workspace, method, resources, name)


def _with_shipped(method: Supervised) -> Supervised:
    if not (ready := method.with_shipped_model()):
        raise WorkbenchError(
            f"No model is shipped for {method.name}. Train one: workbench train -m {method.name}"
        )
    return ready


def _with_file(method: Supervised, path: Path) -> Supervised:
    """From a model's file, or the folder that `train` names."""
    check_files([path])
    if path.is_dir():
        slot = Slot(path, "model", f"model in {path}", f"workbench train -m {method.name}")
        path = slot.open(FORMAT).data / _FILE
    try:
        return method.with_model(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        raise WorkbenchError(
            f"{path} is not a model of {method.name} ({error!r}). "
            f"Give the folder that this command names: workbench train -m {method.name}"
        ) from error


def _built_with(method: Supervised, resources: Resources) -> dict[str, str]:
    hashes = {}
    if Need.REFERENCE in method.needs:
        hashes["reference"] = resources.reference.hash
    if Need.INDEX in method.needs:
        hashes["index"] = resources.index.hash
    return hashes
