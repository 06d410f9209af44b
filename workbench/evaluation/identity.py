"""What was scored, as the fields of a signature."""

from workbench.evaluation.results import Origin, Source
from workbench.evaluation.runs import Run
from workbench.evaluation.signature import hashed
from workbench.evaluation.study import System
from workbench.evaluation.trial import Trial
from workbench.methods.candidates import check_candidates
from workbench.methods.document import Need
from workbench.store.slots import hash_json


def system_origin(trial: Trial, system: System) -> Origin:
    resources, method = system.resources, system.method
    reference = index = None
    if Need.REFERENCE in method.needs:
        counts = resources.reference
        reference = Source(counts.name, counts.hash, counts.words)
    if Need.INDEX in method.needs:
        search = resources.index
        index = Source(search.name, search.hash, search.words, search.articles)
    fields = {"method": method.label, "method-version": method.version} | _consulted(system)
    if method.learns:
        fields["train"] = _training(trial, system)
    return Origin(_scored(trial) | fields, resources.tokenizer_name, reference, index)


def run_origin(trial: Trial, run: Run) -> Origin:
    return Origin(_scored(trial) | {"run": hashed(run.name, run.hash)})


def _scored(trial: Trial) -> dict[str, str]:
    ids = [document.id for document in trial.sample.documents]
    return {
        "lang": trial.language.code,
        "gold": hashed(trial.gold.name, trial.gold.hash),
        "split": trial.sample.split,
        "documents": hashed(len(ids), hash_json(ids)),
        "stemmer": trial.matcher.version + "+unspaced" * (not trial.matcher.spaced),
    }


def _consulted(system: System) -> dict[str, str]:
    resources, needs = system.resources, system.method.needs
    fingerprint = resources.tokenizer_for(needs).fingerprint
    fields = {"tokenizer": hashed(resources.tokenizer_name, fingerprint)}
    fields["tagger"] = check_candidates(system.method.options.get("candidates"), resources.language)
    if Need.REFERENCE in needs:
        fields["reference"] = hashed(resources.reference.name, resources.reference.hash)
    if Need.INDEX in needs:
        fields["index"] = hashed(resources.index.name, resources.index.hash)
    return fields


def _training(trial: Trial, system: System) -> str:
    """The hash covers each fold's documents, and all that gave them their features and labels."""
    names, facts = [], []
    for teaching in trial.teachings:
        gold = teaching.lessons.gold
        own = "split" if teaching.lessons.sample is not trial.sample else "folds"
        names.append(own if teaching.lessons.is_scored_set else f"{gold.lang}/{gold.name}")
        (learner,) = (each for each in teaching.learners if each.label == system.label)
        facts.append([gold.hash, repr(teaching.lessons.matcher), _consulted(learner)])
    folds = [[[each.id for each in part] for part in fold.train] for fold in trial.folds]
    return hashed("+".join(names), hash_json([facts, folds]))
