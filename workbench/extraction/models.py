"""Store a fitted method, and open a method with the resources and the model that it needs."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import msgspec

from workbench.errors import WorkbenchError, notice
from workbench.goldset.model import ALL, GoldDocument
from workbench.io.streams import check_files
from workbench.language import Language
from workbench.methods.base import Method, format_options
from workbench.methods.document import Need, Resources
from workbench.methods.llm.method import Llm
from workbench.methods.llm.prompt import Demonstration
from workbench.methods.supervised import Supervised, document_fingerprints
from workbench.store.slots import MANIFEST, Slot, Stored, hash_json
from workbench.text.copies import ShingleIndex, sketch
from workbench.workspace import DEFAULT, Choice, Workspace, is_name

FORMAT = 1
SHIPPED = "shipped"
_FILE = "model.json"
# The key in that file under which it says how it was trained, so that it can be passed on alone.
_TRAINING = "training"

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

_UNKNOWN_DOCUMENTS = (
    "may have been trained on the scored documents: its model does not list its own, and their "
    "gold set is not in the workspace. Train it again to be sure."
)
_EXACT_COPIES_ONLY = (
    "knows its training documents only by their exact text or title, so near-copies of them may "
    "have been scored. Train it again to be sure."
)
_UNKNOWN_REFERENCE = (
    "may have been trained with another reference, which would make its scores wrong: its file "
    "does not say. Name the folder that `train` stored it in, or train it again."
)
_OTHER_TOKENIZER = "was trained in another language, or with other settings of the tokenizer."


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
    content = with_training_record(method.dump_model(), details, list(documents))
    with slot.build(force) as draft:
        (draft.folder / _FILE).write_text(json.dumps(content), encoding="utf-8")
        draft.publish(FORMAT, details)


def save_examples(
    slot: Slot, examples: Sequence[Demonstration], trained_on: dict[str, Any], force: bool
) -> None:
    """All that `llm` learns. They serve any model and prompt, so none is recorded."""
    content = {"examples": list(map(asdict, examples))}
    details = {"method": Llm(examples=len(examples)).label, "trained_on": trained_on}
    with slot.build(force) as draft:
        (draft.folder / _FILE).write_text(json.dumps(content), encoding="utf-8")
        draft.publish(FORMAT, details)


def with_training_record(
    model: dict[str, Any], details: dict[str, Any], documents: Sequence[GoldDocument]
) -> dict[str, Any]:
    """The content of a model's file. It has hashes of the training documents, and no text."""
    return model | {_TRAINING: details | _hashes(documents)}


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
            return _with_file(method, path, resources)
        slot = Slot(folder, "model", f"model in {folder}", f"workbench train -m {method.name}")
    stored = _with_options(slot, method).open(FORMAT)
    with slot.reading():
        content = json.loads((stored.data / _FILE).read_bytes())
        trained = _fitted(method, resources, content, stored.details, slot)
        hashes = content.get(_TRAINING) or _hashes_from_gold(workspace, stored, resources.language)
        return _as_given(trained, method.model, stored.hash, hashes)


def ready_to_rank(workspace: Workspace, method: Method, resources: Resources, name: str) -> Method:
    """With the stored model of that name, if it learns. The shipped one stands in for `default`."""
    if isinstance(method, Llm) and method.learns:
        return _with_examples(method, model_slot(workspace, method, resources, name))
    if not (isinstance(method, Supervised) and method.learns):
        if name != DEFAULT:
            raise WorkbenchError(f"{method.label} takes no --model. Leave that out.")
        given = with_given_model(workspace, method, resources)
        for caveat in filter((_UNKNOWN_REFERENCE, _OTHER_TOKENIZER).__contains__, given.caveats):
            notice(f"{given.label} {caveat}")
        return given
    if name == SHIPPED:
        return _with_shipped(method)
    slot = model_slot(workspace, method, resources, name)
    wants_shipped = name == DEFAULT and not slot.exists() and not method.changed_options
    if wants_shipped and (shipped := method.with_shipped_model()):
        return shipped
    stored = _with_options(slot, method).open(FORMAT)
    with slot.reading():
        content = json.loads((stored.data / _FILE).read_bytes())
        return _fitted(method, resources, content, stored.details, slot)


def _with_examples(llm: Llm, slot: Slot) -> Llm:
    command = slot.command.replace("-m llm", f"-m llm:examples={llm.examples}", 1)
    slot = replace(slot, command=command, label=slot.label.replace("model", "example set", 1))
    stored = slot.open(FORMAT)
    with slot.reading():
        content = json.loads((stored.data / _FILE).read_bytes())
        examples = msgspec.convert(content["examples"], list[Demonstration])
    if len(examples) < llm.examples:
        raise WorkbenchError(
            f"The {slot.label} holds only {len(examples)}. Store more: {command} --force"
        )
    return llm.showing(examples[: llm.examples])


def _with_options(slot: Slot, method: Supervised) -> Slot:
    """With a command that trains the method as it was asked for."""
    label = replace(method, model="").label
    return replace(slot, command=slot.command.replace(f"-m {method.name}", f"-m {label}", 1))


def _fitted(
    method: Supervised,
    resources: Resources,
    content: dict[str, Any],
    details: dict[str, Any],
    slot: Slot,
) -> Supervised:
    """The model with the options that it was trained with, if it fits these resources."""
    asked, label = replace(method, model=""), details["method"]
    retrain = f"Train it again: {_with_options(slot, method).command} --force"
    typed = asked.changed_options | asked.typed_options
    differs = any(details["options"].get(name, value) != value for name, value in typed.items())
    if differs or asked.label not in (label.partition(":")[0], label):
        wanted = ":".join([asked.name, *format_options(typed)])
        raise WorkbenchError(f"The {slot.label} was trained as {label}, not {wanted}.\n{retrain}")
    for kind, digest in _built_with(method, resources).items():
        # One that was trained with many references, as the shipped one was, names none.
        if details["built_with"].get(kind, digest) != digest:
            starter = " (`starter`, if you had built none)" if kind == "reference" else ""
            shipped = ", or use --model shipped" if method.with_shipped_model() else ""
            raise WorkbenchError(
                f"The {slot.label} was trained with another {kind}, and its scores would not "
                f"fit this one. Choose that one with --{kind}{starter}{shipped}.\n{retrain}"
            )
    options = details["options"].items()
    trained = type(method)(**{n: v for n, v in options if n not in method.training_options})
    trained.check(resources.language)
    if settings := details.get("tokenizer"):
        trained = replace(trained, _first_rules=settings["rules"] == 1)
        current = resources.tokenizer_for(method.needs).to_json() | {"rules": settings["rules"]}
        if hash_json(settings) != hash_json(current):
            trained = replace(trained, _caveats=(_OTHER_TOKENIZER,))
    return trained.with_model(content)


def _as_given(
    trained: Supervised, name: str, digest: str, hashes: dict[str, Any] | None
) -> Supervised:
    """Under the name that it was asked for by, and able to recognise its training documents."""
    given = replace(trained, model=name, _model_hash=digest[:12])
    if hashes is None:
        doubt = _EXACT_COPIES_ONLY if given.lists_training_documents else _UNKNOWN_DOCUMENTS
        return replace(given, _caveats=(*given.caveats, doubt))
    known, near = frozenset(hashes["fingerprints"]), ShingleIndex.from_json(hashes["sketch"])
    return replace(given, _fingerprints=known, _sketch=near)


def _hashes(documents: Sequence[GoldDocument]) -> dict[str, Any]:
    exact = (document_fingerprints(each.lang, each.title, each.text) for each in documents)
    return {
        "fingerprints": sorted(set().union(*exact)),
        "sketch": sketch([each.text for each in documents]).to_json(),
    }


def _hashes_from_gold(
    workspace: Workspace, stored: Stored, language: Language
) -> dict[str, Any] | None:
    """A model of version 0.1 has none, but names its gold set and its sample."""
    about, matcher = stored.details["trained_on"], language.matcher()
    with suppress(WorkbenchError):
        gold = workspace.gold(language.code, about["gold"])
        if gold.hash == about["hash"]:
            in_split = (each for each in gold.documents if about["split"] in (ALL, each.split))
            usable = [each for each in in_split if any(map(matcher.key, each.keyphrases))]
            usable.sort(key=lambda each: (each.draw("sample", about["seed"]), each.id))
            return _hashes(usable[: about["documents"]])
    return None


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


def _with_file(method: Supervised, path: Path, resources: Resources) -> Supervised:
    command = f"workbench train -m {method.name}"
    cure = f"Give the folder that this command names: {command}"
    try:
        content = dict(json.loads(path.read_bytes()))
        if details := content.get(_TRAINING):
            slot = Slot(path, "model", f"model {path}", command)
            trained = _fitted(method, resources, content, details, slot)
        else:
            trained = replace(method.with_model(content), _caveats=(_UNKNOWN_REFERENCE,))
            if not trained.lists_training_documents:
                raise WorkbenchError(f"{path} does not say how its model was trained. {cure}")
        return _as_given(trained, method.model, hash_json(content), details)
    except _MALFORMED as error:
        cause = f"{path} is not a model of {method.name} ({error!r})"
        raise WorkbenchError(f"{cause}. {cure}") from error


def _built_with(method: Supervised, resources: Resources) -> dict[str, str]:
    hashes = {}
    if Need.REFERENCE in method.needs:
        hashes["reference"] = resources.reference.hash
    if Need.INDEX in method.needs:
        hashes["index"] = resources.index.hash
    return hashes
