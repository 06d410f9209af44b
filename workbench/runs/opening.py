"""Open methods for a language: with their tokenizer, reference, index and stored model."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import PureWindowsPath
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.language import Language, without_region
from workbench.methods.base import (
    OTHER_SETS,
    UNKNOWN,
    Connections,
    LearnedFrom,
    Method,
    tagger_signature,
    uses_tagger,
)
from workbench.methods.counting import CountingMethod
from workbench.methods.document import Need, Resources
from workbench.methods.ranker.model import OPEN, SHIPPED
from workbench.methods.supervised import Learner
from workbench.options import DEFAULT, ResourceNames
from workbench.reference.counts import open_source
from workbench.runs import models
from workbench.runs.models import Json, LoadedModel, model_name, with_language_of
from workbench.runs.store import RunStore, hashed
from workbench.runtime.workers import Shared
from workbench.store.slots import Slot, hash_json
from workbench.text.tokenizer import Tokenizer
from workbench.workspace import Workspace

_CURES = {
    "reference": "Give the whole folder that `train` named, or copy its workspace's `references`.",
    "index": "No model carries its index. Copy `indexes` from the workspace where it was trained.",
}
_UNKNOWN_REFERENCE = (
    "may have been trained with another reference, which would make its scores wrong: its file "
    "does not say. Name the folder that `train` stored it in, or train it again."
)


@dataclass(frozen=True, eq=False)
class OpenMethod:
    """A method with all that it may consult in one language."""

    name: str  # as it was asked for
    label: str  # of its row: with several tokenizers, `likey@stem`
    method: Method
    resources: Resources
    model: LoadedModel | None = None  # if it holds a stored one
    store: RunStore | None = None  # which gets its predictions as they are made

    @cached_property
    def shared(self) -> "Shared[OpenMethod]":
        """What a worker needs of it."""
        return Shared(replace(self, model=None))

    @property
    def has_shipped_model(self) -> bool:
        return self.model is not None and not self.model.path

    @property
    def learned_from(self) -> LearnedFrom:
        """As it was opened, and for a set that its stored model does not know."""
        if self.model:
            return UNKNOWN if self.model.doubts_on_documents else OTHER_SETS
        return self.method.learned_from

    def connected(self, connections: Connections) -> Self:
        method = self.method.connect(connections)
        return self if method is self.method else replace(self, method=method)

    def has_seen(self, title: str, text: str) -> bool:
        """Whether its stored model was trained on this document, or on a near-copy of it."""
        lang = self.resources.language.code
        return self.model is not None and self.model.has_seen(lang, title, text)

    def notices(self, is_scored: bool = True) -> tuple[str, ...]:
        """What holds it back in this language, and what cannot be checked about its model."""
        doubts = self.model.doubts if self.model else ()
        if self.model and is_scored:
            doubts += self.model.doubts_on_documents + self.model.own_resources
        own = self.method.check(self.resources.language)
        is_affected = is_scored or isinstance(self.method, CountingMethod)
        if is_affected and Need.REFERENCE in self.method.needs and self.resources.reference.caveat:
            own += (self.resources.reference.caveat,)
        return *own, *(f"{self.label} {doubt}" for doubt in doubts)

    def identity(self, code: str) -> dict[str, str]:
        """All that its answers are known to depend on, as fields of a signature.

        `code` is the workbench's fingerprint, which only vouches for its own methods.
        """
        method, resources = self.method, self.resources
        # A user's file may be anywhere.
        name = PureWindowsPath(method.name).name if ".py:" in method.name else method.name
        consulted = resources.consulted(method.needs)
        tokenizer = resources.tokenizer_for(method.needs)
        return {
            "method": name.replace(".py:", ":") + method.label.removeprefix(method.name),
            "method-version": method.version,
            "model": self.model.hash[:12] if self.model else "",
            "code": code[:8] if method.execution.reuse == "always" else "",
            "tokenizer": hashed(resources.tokenizer_name, tokenizer.fingerprint),
            "language-data": resources.language.own_data_hash[:8],
            "tagger": tagger_signature(resources.language) if uses_tagger(method) else "",
            **{kind: hashed(facts["name"], facts["hash"]) for kind, facts in consulted.items()},
        }

    def resource_facts(self) -> dict[str, Any]:
        """Its tokenizer, reference and index, for a report."""
        resources = self.resources
        return {"tokenizer": resources.tokenizer_name, **resources.consulted(self.method.needs)}


def open_methods(
    workspace: Workspace,
    language: Language,
    methods: Mapping[str, Method],
    names: ResourceNames,
    seed: int,
    model: str | None = None,
) -> list[OpenMethod]:
    """They share their resources, so that a document is tokenized once.

    One that learns gets the stored `model` or, if that is None, is left to be trained.
    """
    needs = Need.NOTHING
    for method in methods.values():
        method.check(language)
        # A model's folder names its own reference and index. The default ones may be missing.
        if not with_language_of(workspace, model_name(method, model)).model:
            needs |= method.needs
    resources, opened = workspace.resources(language, needs, names, seed), []
    for name, method in methods.items():
        if model not in (None, DEFAULT) and not method.learns:
            raise WorkbenchError(f"{method.label} takes no --model. Leave that out.")
        if isinstance(method, Learner) and (given := model_name(method, model)):
            loaded = _load_model(workspace, method, resources, given, names)
            loaded.method.check(language)
            opened.append(OpenMethod(name, name, loaded.method, loaded.resources, loaded))
        else:
            opened.append(OpenMethod(name, name, method, resources))
    return opened


def _load_model(
    workspace: Workspace, method: Learner, resources: Resources, name: str, names: ResourceNames
) -> LoadedModel:
    """From a name or a path. The shipped model stands in for a missing default one."""
    method.check_storable()
    slot = models.find_slot(workspace, method, resources, name)
    is_changed = method.changed_options.keys() & method.model_options
    lacks_own = name == DEFAULT and not (slot.exists() or is_changed)
    if lacks_own and (shipped := method.with_shipped_model(SHIPPED)):
        return LoadedModel(shipped, resources, SHIPPED)
    # Version 0.2 let users name a model "open".
    if name == SHIPPED or (name == OPEN and not slot.exists()):
        if shipped := method.with_shipped_model(name):
            return LoadedModel(shipped, resources, name)
        cure = f"Train one: {models.model_slot(workspace, method, resources, DEFAULT).command}"
        which = "open model" if name == OPEN else "model"
        raise WorkbenchError(f"No {which} is shipped for {method.name}. {cure}")
    stored = None if slot.folder.is_file() else slot.open(models.FORMAT)
    if (with_model := with_language_of(workspace, name)).model:
        resources = replace(resources, language=with_model.language(resources.language.code))
    model = LoadedModel(method, resources, name, stored=stored, path=slot.folder)
    if not stored:
        return _from_file(workspace, names, model, slot)
    with slot.reading():
        content = json.loads((stored.data / models.MODEL_FILE).read_bytes())
        model = _as_trained(workspace, names, model, slot, stored.details)
        trained = model.method.load_model(content, stored.data)
    from_gold = partial(models.hashes_from_gold, workspace, stored, resources.language)
    find_hashes = (lambda: hashes) if (hashes := content.get(models.TRAINING)) else from_gold
    return replace(model, method=trained, hash=stored.hash, find_hashes=find_hashes)


def _from_file(
    workspace: Workspace, names: ResourceNames, model: LoadedModel, slot: Slot
) -> LoadedModel:
    method, resources = model.method, model.resources
    path, cure = slot.folder, f"Give the folder that this command names: {slot.command}"
    try:
        content = dict(json.loads(path.read_bytes()))
        if details := content.get(models.TRAINING):
            model = _as_trained(workspace, names, model, slot, details)
        trained = model.method.load_model(content, path.parent)
        if not details:  # a file of version 0.1, or the shipped one
            if not method.lists_training_documents:
                raise WorkbenchError(f"{path} does not say how its model was trained. {cure}")
            if content["format"] == 1:
                first_rules = resources.tokenizer_for(method.needs).with_first_rules
                resources = replace(resources, model_tokenizer=first_rules)
            model = replace(model, resources=resources, doubts=(_UNKNOWN_REFERENCE,))
    except models.MALFORMED as error:
        cause = f"{path} is not a model of {method.name} ({error!r})"
        raise WorkbenchError(f"{cause}. {cure}") from error
    return replace(model, method=trained, hash=hash_json(content), find_hashes=lambda: details)


def _as_trained(
    workspace: Workspace, names: ResourceNames, model: LoadedModel, slot: Slot, details: Json
) -> LoadedModel:
    """With the options, tokenizer, reference and index of its training. `names` must agree."""
    method, resources, language = model.method, model.resources, model.resources.language
    options = _trained_options(method, slot, details)
    tokenizer = Tokenizer.from_json(details["tokenizer"]) if "tokenizer" in details else None
    if other := tokenizer and _other_language(workspace, details.get("lang"), tokenizer, language):
        raise WorkbenchError(
            f"The {slot.label} was trained for {other}, not {language.name}. "
            f"Give that language with -l, or train one: {slot.command}"
        )
    told: tuple[str, ...] = ()
    # One that was trained with many references, as the shipped one was, names none.
    for kind, wanted in details.get("built_with", {}).items():
        if (others := getattr(resources, f"maybe_{kind}")) and others.hash == wanted:
            continue
        if kind == "reference" and model.stored and (copy := model.stored.data / kind).is_dir():
            own: Resources | None = replace(resources, maybe_reference=open_source(copy))
        else:
            own = workspace.with_stored(resources, kind, wanted)
        if not own or getattr(names, kind) not in (DEFAULT, getattr(own, kind).name):
            cure = f"Leave out --{kind}." if own else _CURES[kind]
            raise WorkbenchError(
                f"The {slot.label} was trained with another {kind}, and its scores would not fit "
                f"this one. {cure}\nOr train it again: {slot.command} --force"
            )
        resources = own
        told += (f"uses the {kind} of its training, '{getattr(own, kind).name}'.",) * bool(others)
    if tokenizer and tokenizer != resources.tokenizer_for(method.needs):
        resources = replace(resources, model_tokenizer=tokenizer)
    method = method.with_options(options)
    return replace(model, method=method, resources=resources, own_resources=told)


def _trained_options(method: Learner, slot: Slot, details: Json) -> Json:
    """The model's options that the method lacks. Raises if other values were typed."""
    label, asked = details["method"], models.stored_options(method)
    stored = {n: v for n, v in details.get("options", {}).items() if n != "model" or n in asked}
    typed = {name: asked[name] for name in method.typed_options if name in asked}
    differs = any(stored.get(name, value) != value for name, value in typed.items())
    if differs or details.get("kind", label.partition(":")[0]) != method.model_kind:
        raise WorkbenchError(
            f"The {slot.label} was trained as {label}, not {method.written_with(typed)}.\n"
            f"Train it again: {slot.command} --force"
        )
    kept = {name: value for name, value in stored.items() if name not in method.training_options}
    return {name: value for name, value in kept.items() if asked.get(name) != value}


def _other_language(
    workspace: Workspace, code: str | None, tokenizer: Tokenizer, language: Language
) -> str:
    """The name of the language that a model was trained for, or "" if it may be this one."""
    if not code and tokenizer.stemmer != language.tokenizer.stemmer:  # an older model names none
        known = workspace.usable_languages().values()
        code = next((one.code for one in known if one.tokenizer.stemmer == tokenizer.stemmer), "")
    if not code or without_region(code) == language.base_code:
        return ""
    other = workspace.usable_languages().get(code)
    return f"{other.name} ({code})" if other else f"'{code}'"
