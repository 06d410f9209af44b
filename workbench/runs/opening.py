"""Open methods for a language: with their tokenizer, reference, index and stored model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PureWindowsPath
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.language import Language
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
from workbench.methods.supervised import Learner
from workbench.options import DEFAULT, ResourceNames
from workbench.runs.models import LoadedModel, load_model, model_name, with_language_of
from workbench.runs.store import RunStore, hashed
from workbench.runtime.workers import Shared
from workbench.workspace import Workspace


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
            loaded = load_model(workspace, method, resources, given, names)
            loaded.method.check(language)
            opened.append(OpenMethod(name, name, loaded.method, loaded.resources, loaded))
        else:
            opened.append(OpenMethod(name, name, method, resources))
    return opened
