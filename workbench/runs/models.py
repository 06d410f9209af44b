"""Stored models: save a trained method, and give a method the model that a name or a path finds."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.goldset.model import ALL, GoldDocument, in_sample_order
from workbench.io.files import check_files
from workbench.language import Language
from workbench.methods.base import format_options
from workbench.methods.document import Resources
from workbench.methods.supervised import Learner, Supervised, document_fingerprints
from workbench.options import DEFAULT, ResourceNames
from workbench.store.slots import MANIFEST, Draft, Slot, Stored, hash_json
from workbench.text.copies import ShingleIndex, shingles, sketch
from workbench.text.tokenizer import Tokenizer
from workbench.workspace import Workspace, is_name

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


@dataclass(frozen=True, eq=False)
class LoadedModel:
    """A method that holds a stored model, and what is known of that model's training."""

    method: Learner
    resources: Resources
    name: str = DEFAULT
    hash: str = ""
    doubts: tuple[str, ...] = ()  # whether it fits the resources. Each sentence lacks its subject
    # Finds the hashes of the training documents, which only scoring needs. None if it has none.
    find_hashes: Callable[[], dict[str, Any] | None] = lambda: None
    own_resources: tuple[str, ...] = ()  # which are not those of the other rows. As `doubts`
    stored: Stored | None = None  # while this is kept, a retraining leaves its files alone

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        """Whether it was trained on this document, or on a near-copy of it."""
        if self.method.has_seen(lang, title, text):
            return True
        if not self._documents:
            return False
        exact, near = self._documents
        is_exact = not exact.isdisjoint(document_fingerprints(lang, title, text))
        return is_exact or len(near.copies(shingles(text))) > 0

    @property
    def doubts_on_documents(self) -> tuple[str, ...]:
        if self._documents or self.name == SHIPPED:
            return ()
        return (_EXACT_COPIES_ONLY if self.method.lists_training_documents else _UNKNOWN_DOCUMENTS,)

    @cached_property
    def _documents(self) -> tuple[frozenset[str], ShingleIndex] | None:
        if not (hashes := self.find_hashes()):
            return None
        return frozenset(hashes["fingerprints"]), ShingleIndex.from_json(hashes["sketch"])


def model_slot(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    """Its command trains the method with the options that it has now."""
    lang, kind = resources.language.code, method.model_kind
    slot = workspace.model_slot(lang, kind, resources.tokenizer_name, name)
    return replace(slot, command=slot.command.replace(f"-m {kind}", f"-m {_to_train(method)}", 1))


def save_model(
    draft: Draft, model: LoadedModel, documents: Sequence[GoldDocument], trained_on: dict[str, Any]
) -> None:
    method, resources = model.method, model.resources
    details = {
        "method": method.label,
        "lang": resources.language.code,
        "kind": method.model_kind,
        "options": _stored_options(method),
        "built_with": _built_with(method, resources),
        "trained_on": trained_on,
    }
    if isinstance(method, Supervised):
        details["tokenizer"] = resources.tokenizer_for(method.needs).to_json()
    content = with_training_record(method.save_model(draft.folder), details, documents)
    (draft.folder / _FILE).write_text(json.dumps(content), encoding="utf-8")
    draft.publish(FORMAT, details)


def with_training_record(
    model: dict[str, Any], details: dict[str, Any], documents: Sequence[GoldDocument]
) -> dict[str, Any]:
    """The content of a model's file. It has hashes of the training documents, and no text."""
    return model | {_TRAINING: details | _hashes(documents)}


def load_model(
    workspace: Workspace, method: Learner, resources: Resources, name: str, names: ResourceNames
) -> LoadedModel:
    """From "shipped", a name or a path. The shipped model stands in for a missing default one.

    It gets the reference and the index of its training, unless `names` asks for others.
    """
    method.check_storable()
    slot = _find(workspace, method, resources, name)
    lacks_own = name == DEFAULT and not (slot.exists() or method.changed_options)
    if (name == SHIPPED or lacks_own) and (shipped := method.with_shipped_model()):
        return LoadedModel(shipped, resources, SHIPPED)
    if name == SHIPPED:
        raise WorkbenchError(f"No model is shipped for {method.name}. Train one: {slot.command}")
    untrained = LoadedModel(method, resources, name)
    fit = partial(_fitted, workspace, names, untrained, slot)
    if slot.folder.is_file():
        return _from_file(untrained, slot, fit)
    stored = slot.open(FORMAT)
    with slot.reading():
        content = json.loads((stored.data / _FILE).read_bytes())
        loaded = fit(content, stored.details, stored.data)
    from_gold = partial(_hashes_from_gold, workspace, stored, resources.language)
    find_hashes = (lambda: hashes) if (hashes := content.get(_TRAINING)) else from_gold
    return replace(loaded, hash=stored.hash, find_hashes=find_hashes, stored=stored)


def _find(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    """For a model's file that is outside of any stored folder, the slot's `folder` is that file."""
    if is_name(name) and not name.lower().endswith(".json"):
        return model_slot(workspace, method, resources, DEFAULT if name == SHIPPED else name)
    check_files([path := Path(name).expanduser()])
    if path.name == _FILE and (path.absolute().parent.parent / MANIFEST).is_file():
        path = path.absolute().parent.parent
    label = f"model in {path}" if path.is_dir() else f"model {path}"
    return Slot(path, "model", label, f"workbench train -m {_to_train(method)}")


def _from_file(untrained: LoadedModel, slot: Slot, fit: Callable[..., LoadedModel]) -> LoadedModel:
    method, resources = untrained.method, untrained.resources
    path, cure = slot.folder, f"Give the folder that this command names: {slot.command}"
    try:
        content = dict(json.loads(path.read_bytes()))
        if details := content.get(_TRAINING):
            loaded = fit(content, details, path.parent)
        else:  # a file of version 0.1, or the shipped one
            trained = method.load_model(content, path.parent)
            if not method.lists_training_documents:
                raise WorkbenchError(f"{path} does not say how its model was trained. {cure}")
            if content["format"] == 1:
                first_rules = resources.tokenizer_for(method.needs).with_first_rules
                resources = replace(resources, model_tokenizer=first_rules)
            loaded = LoadedModel(trained, resources, untrained.name, doubts=(_UNKNOWN_REFERENCE,))
    except _MALFORMED as error:
        cause = f"{path} is not a model of {method.name} ({error!r})"
        raise WorkbenchError(f"{cause}. {cure}") from error
    return replace(loaded, hash=hash_json(content), find_hashes=lambda: details)


def _fitted(
    workspace: Workspace,
    names: ResourceNames,
    given: LoadedModel,
    slot: Slot,
    content: dict[str, Any],
    details: dict[str, Any],
    folder: Path,
) -> LoadedModel:
    """The model with the options, tokenizer, reference and index that it was trained with."""
    method = given.method
    label, retrain = details["method"], f"Train it again: {slot.command} --force"
    asked = _stored_options(method)
    stored = {n: v for n, v in details.get("options", {}).items() if n != "model" or n in asked}
    typed = {name: asked[name] for name in method.typed_options if name in asked}
    differs = any(stored.get(name, value) != value for name, value in typed.items())
    if differs or details.get("kind", label.partition(":")[0]) != method.model_kind:
        wanted = ":".join([method.name, *format_options(typed)])
        raise WorkbenchError(f"The {slot.label} was trained as {label}, not {wanted}.\n{retrain}")
    fitting = _as_trained(workspace, names, given, slot, details)
    kept = {name: value for name, value in stored.items() if name not in method.training_options}
    method = method.with_options({n: value for n, value in kept.items() if asked.get(n) != value})
    return replace(fitting, method=method.load_model(content, folder))


def _as_trained(
    workspace: Workspace,
    names: ResourceNames,
    given: LoadedModel,
    slot: Slot,
    details: dict[str, Any],
) -> LoadedModel:
    """`given` with the tokenizer, reference and index of the model's training."""
    method, resources, language = given.method, given.resources, given.resources.language
    tokenizer = Tokenizer.from_json(details["tokenizer"]) if "tokenizer" in details else None
    other = tokenizer and _other_language(workspace, details.get("lang"), tokenizer, language)
    if other:
        raise WorkbenchError(
            f"The {slot.label} was trained for {other}, not {language.name}. "
            f"Give that language with -l, or train one: {slot.command}"
        )
    told = []
    for kind, digest in _built_with(method, resources).items():
        # One that was trained with many references, as the shipped one was, names none.
        if (wanted := details["built_with"].get(kind, digest)) == digest:
            continue
        own = workspace.with_stored(resources, kind, wanted)
        if not own or getattr(names, kind) != DEFAULT:
            shipped = " Or use --model shipped." if method.with_shipped_model() else ""
            cure = f"Leave out --{kind}." if own else f"The workspace lacks that one.{shipped}"
            raise WorkbenchError(
                f"The {slot.label} was trained with another {kind}, and its scores would not "
                f"fit this one. {cure}\nTrain it again: {slot.command} --force"
            )
        resources = own
        told.append(f"uses the {kind} of its training, '{getattr(own, kind).name}'.")
    if tokenizer and tokenizer != resources.tokenizer_for(method.needs):
        resources = replace(resources, model_tokenizer=tokenizer)
    return replace(given, resources=resources, own_resources=tuple(told))


def _other_language(
    workspace: Workspace, code: str | None, tokenizer: Tokenizer, language: Language
) -> str:
    """The name of the language that a model was trained for, or "" if it may be this one."""
    if not code and tokenizer.stemmer != language.tokenizer.stemmer:  # an older model names none
        known = workspace.usable_languages().values()
        code = next((one.code for one in known if one.tokenizer.stemmer == tokenizer.stemmer), "")
    if not code or code.split("-")[0] == language.code.split("-")[0]:
        return ""
    other = workspace.usable_languages().get(code)
    return f"{other.name} ({code})" if other else f"'{code}'"


def _to_train(method: Learner) -> str:
    """What to give `train -m`."""
    if method.most_documents:
        return f"{method.name}:examples={method.most_documents}"
    untrained = method.with_options({"model": ""}) if method.given_model else method
    return untrained.specification or untrained.label


def _stored_options(method: Learner) -> dict[str, Any]:
    """As JSON values. Any other value is stored only if it was typed, as that text."""
    return {
        name: value if isinstance(value, str | int | float | None) else str(value)
        for name, value in method.model_options.items()
        if isinstance(value, str | int | float | None) or name in method.typed_options
    }


def _hashes(documents: Sequence[GoldDocument]) -> dict[str, Any]:
    exact = (document_fingerprints(gold.lang, gold.title, gold.text) for gold in documents)
    return {
        "fingerprints": sorted(set().union(*exact)),
        "sketch": sketch([document.text for document in documents]).to_json(),
    }


def _hashes_from_gold(
    workspace: Workspace, stored: Stored, language: Language
) -> dict[str, Any] | None:
    """An older model may have none, but names its gold set and its sample."""
    about, matcher = stored.details["trained_on"], language.matcher()
    with suppress(WorkbenchError):
        gold = workspace.gold(language.code, about["gold"])
        if gold.hash == about["hash"]:
            in_split = (d for d in gold.documents if about["split"] in (ALL, d.split))
            usable = [d for d in in_split if any(map(matcher.key, d.keyphrases))]
            return _hashes(in_sample_order(usable, about["seed"])[: about["documents"]])
    return None


def _built_with(method: Learner, resources: Resources) -> dict[str, str]:
    return {kind: facts["hash"] for kind, facts in resources.consulted(method.needs).items()}
