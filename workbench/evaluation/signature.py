"""All that a run depends on: as its signature, for readers, and as its key in the store."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from workbench.errors import notice
from workbench.evaluation.plan import Plan, System
from workbench.evaluation.run import UNKNOWN_CODE, hashed
from workbench.evaluation.splits import Fold, Sample
from workbench.goldset.model import GoldDocument
from workbench.methods.base import Method
from workbench.methods.candidates import tagger_signature
from workbench.methods.document import Need
from workbench.store.fingerprint import NoFingerprintError, package_fingerprint
from workbench.store.slots import hash_json
from workbench.workspace import Workspace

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

# Running a function may change its fingerprint, as when it fills a cache. That is no edit, so this
# leads from each such fingerprint back to the one before the run.
_BEFORE_RUNNING: dict[str, str] = {}


@contextmanager
def code_fingerprints(workspace: Workspace, methods: Iterable[Method]) -> Iterator[dict[int, str]]:
    """By `id` of the method, for the time that the methods run. UNKNOWN_CODE if it has none."""
    package = cache(package_fingerprint)

    def fingerprint(method: Method) -> str:
        if method.is_built_in:
            return package()
        return method.fingerprint(lambda: hash_json([package(), workspace.state()]))

    distinct, codes = {id(method): method for method in methods}, {}
    for key, method in distinct.items():
        try:
            found = fingerprint(method)
            codes[key] = _BEFORE_RUNNING.get(found, found)
        except NoFingerprintError as error:
            codes[key] = UNKNOWN_CODE
            notice(
                f"The answers of {method.label} are not stored: it has no fingerprint ({error})."
            )
    try:
        yield codes
    finally:
        for key, method in distinct.items():
            with suppress(NoFingerprintError):
                if codes[key] != UNKNOWN_CODE:
                    _BEFORE_RUNNING.setdefault(fingerprint(method), codes[key])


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


def run_signature(plan: Plan, system: System, code: str) -> dict[str, str]:
    method = system.method
    fields = {"method": method.label, "method-version": method.version, "code": code[:8]}
    fields |= resource_signature(system)
    if method.learns:
        folds = [_training_ids(fold) for fold in plan.folds]
        names = "+".join(_training_name(plan, sample) for sample in plan.training)
        fields["train"] = hashed(names, hash_json([_training_sources(plan, system), folds]))
    return sample_signature(plan.scored) | fields


def store_identity(plan: Plan, system: System, code: str, fold: Fold) -> dict[str, Any]:
    """The signature without the scored documents and the scoring, which change no prediction."""
    method, resources = system.method, system.resources
    identity: dict[str, Any] = {"lang": resources.language.code, "code": code}
    if not method.reads_text_only:
        identity |= resource_signature(system) | _library_versions()
        identity |= {"method": method.label, "version": method.version, "seed": resources.seed}
        identity |= {need: each["hash"] for need, each in _consulted(system).items()}
    if method.learns:
        labelling = plan.experiment.changed("matching")
        sources = _training_sources(plan, system)
        identity["train"] = hash_json([sources, _training_ids(fold), labelling])
    return identity


def document_key(document: GoldDocument, method: Method) -> str:
    """A hash of what the method is given."""
    given: list[object] = [document.id, document.text, document.title, document.page_id]
    if method.sees_gold:
        given += [document.keyphrases, document.keyphrase_variants]
    return hash_json(given)


def resource_facts(system: System) -> dict[str, Any]:
    """For the report."""
    return {"tokenizer": system.resources.tokenizer_name, **_consulted(system)}


def _consulted(system: System) -> dict[str, dict[str, Any]]:
    resources, needs, found = system.resources, system.method.needs, {}
    if Need.REFERENCE in needs:
        reference = resources.reference
        found["reference"] = {n: getattr(reference, n) for n in ("name", "hash", "words")}
    if Need.INDEX in needs:
        index = resources.index
        found["index"] = {n: getattr(index, n) for n in ("name", "hash", "words", "articles")}
    return found


def resource_signature(system: System) -> dict[str, str]:
    resources, method = system.resources, system.method
    tokenizer = resources.tokenizer_for(method.needs)
    return {
        "tokenizer": hashed(resources.tokenizer_name, tokenizer.fingerprint),
        "tagger": tagger_signature(resources.language) if method.uses_tagger else "",
        **{need: hashed(each["name"], each["hash"]) for need, each in _consulted(system).items()},
    }


def _training_name(plan: Plan, sample: Sample) -> str:
    if sample.set_name != plan.scored.set_name:
        return sample.set_name
    return "folds" if sample is plan.scored else "split"


def _training_sources(plan: Plan, system: System) -> list[object]:
    """All that gives the training documents their features and labels."""
    return [
        [sample.gold.hash, repr(sample.matcher), resource_signature(trainer)]
        for sample in plan.training
        for trainer in plan.systems_for(sample)
        if trainer.label == system.label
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
