"""All that a run depends on: as its signature, for readers, and as its key in the store."""

from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from workbench.evaluation.plan import Plan
from workbench.evaluation.splits import Fold, Sample
from workbench.methods.supervised import Learner
from workbench.runs.opening import OpenMethod
from workbench.runs.store import hashed
from workbench.store.slots import hash_json

SAMPLE_FIELDS = ("lang", "gold", "split", "documents", "stemmer")
_LIBRARIES = (
    "numpy",
    "scipy",
    "lightgbm",
    "PyStemmer",
    "snowballstemmer",
    "sentencepiece",
    "simplemma",
    "spacy",
)


def sample_signature(sample: Sample) -> dict[str, str]:
    ids, matcher = [document.id for document in sample.documents], sample.matcher
    values = (
        sample.language.code,
        hashed(sample.gold.name, sample.gold.hash),
        sample.split,
        hashed(len(ids), hash_json(ids)),
        matcher.version if matcher.spaced else f"{matcher.version}+unspaced",
    )
    return dict(zip(SAMPLE_FIELDS, values, strict=True))


def run_signature(plan: Plan, opened: OpenMethod, code: str) -> dict[str, str]:
    fields = opened.identity(code)
    if opened.method.learns:
        folds = [_training_ids(fold) for fold in plan.folds]
        names = "+".join(_training_name(plan, sample) for sample in plan.training)
        fields["train"] = hashed(names, hash_json([_training_sources(plan, opened), folds]))
    return sample_signature(plan.scored) | fields


def store_identity(plan: Plan, opened: OpenMethod, code: str, fold: Fold) -> dict[str, Any]:
    """The signature without the scored documents and the scoring, which change no prediction."""
    method, resources = opened.method, opened.resources
    identity: dict[str, Any] = {"lang": resources.language.code, **opened.identity(code)}
    if method.execution.reuse == "always":
        identity |= {"code": code, "seed": resources.seed, **_library_versions()}
    elif isinstance(method, Learner):  # a user's, whose row may have any name
        identity["code"] = method.model_kind
    if method.learns:
        labelling = plan.experiment.changed("matching")
        sources = _training_sources(plan, opened)
        identity["train"] = hash_json([sources, _training_ids(fold), labelling])
    return identity


def _training_name(plan: Plan, sample: Sample) -> str:
    if sample.set_name != plan.scored.set_name:
        return sample.set_name
    return "folds" if sample is plan.scored else "split"


def _training_sources(plan: Plan, opened: OpenMethod) -> list[object]:
    """All that gives the training documents their features and labels."""
    return [
        [sample.gold.hash, repr(sample.matcher), trainer.identity("")]
        for sample in plan.training
        for trainer in plan.systems_for(sample)
        if trainer.label == opened.label
    ]


def _training_ids(fold: Fold) -> list[list[str]]:
    return [[document.id for document in part] for part in fold.train]


@cache
def _library_versions() -> dict[str, str]:
    versions = {}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
