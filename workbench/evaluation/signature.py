"""One line that holds all that could change a figure."""

from collections.abc import Iterable, Mapping

from workbench.evaluation.folds import FOLDS, has_training_split
from workbench.evaluation.settings import Settings
from workbench.evaluation.study import System
from workbench.evaluation.trial import Trial
from workbench.methods.document import Need
from workbench.storage import hash_json
from workbench.text.stemming import STEMMER_VERSION
from workbench.version import VERSION

_DIGITS = 8


def result_signature(trial: Trial, system: System) -> str:
    resources, needs, stemmer = system.resources, system.method.needs, trial.matcher.stemmer
    fields = {
        "lang": trial.language.code,
        "gold": _hashed(trial.gold.name, trial.gold.hash),
        "split": trial.sample.split,
        "method": system.method.label,
        "tokenizer": _hashed(resources.tokenizer_name, resources.tokenizer_for(needs).fingerprint),
        "stemmer": f"{stemmer}@{STEMMER_VERSION}" if stemmer else "none",
    }
    if Need.REFERENCE in needs:
        fields["reference"] = _hashed(resources.reference.name, resources.reference.hash)
    if Need.INDEX in needs:
        fields["index"] = _hashed(resources.index.name, resources.index.hash)
    if system in trial.learners:
        by_split = has_training_split(trial.gold, trial.sample)
        fields["train"] = "split" if by_split else f"{FOLDS}-fold"
    return _line(fields, trial.settings)


def table_signature(
    names: Mapping[str, Iterable[str]], signatures: Iterable[str], settings: Settings
) -> str:
    """`names` are for the reader; the hash of the results' own signatures covers the rest."""
    fields = {name: ",".join(dict.fromkeys(values)) for name, values in names.items()}
    return _line(fields | {"inputs": hash_json(sorted(signatures))}, settings)


def _hashed(name: str, digest: str) -> str:
    return f"{name}@{digest[:_DIGITS]}"


def _line(fields: dict[str, str], settings: Settings) -> str:
    scoring = {
        "match": settings.match,
        "k": ",".join(map(str, settings.cutoffs)),
        "limit": str(settings.limit or "none"),
        "seed": str(settings.seed),
        "version": VERSION,
    }
    return "|".join(f"{name}:{value}" for name, value in (fields | scoring).items())
