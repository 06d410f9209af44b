"""What is to be run: documents, methods and folds, checked beforehand, and their signatures."""

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from workbench.errors import MissingError, WorkbenchError, notice, unknown
from workbench.evaluation import splits
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.outside_runs import OutsideRun
from workbench.evaluation.splits import Fold, Sample
from workbench.goldset.keyword_lists import as_given_to_methods
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.document import Need
from workbench.methods.supervised import Learner
from workbench.options import DEFAULT, split_names
from workbench.runs.opening import OpenMethod, open_methods
from workbench.runs.store import hashed
from workbench.runs.train import TrainingSource
from workbench.store.slots import hash_json
from workbench.workspace import Workspace, means_all

# The share of a set that a given model may know and still have a row. All rows then lose those
# documents, and the rest may be unlike them. Users often hold out just a fifth for their own model.
_MOST_SEEN_BY_SHIPPED, _MOST_SEEN_BY_OWN = 0.2, 0.9
SAMPLE_FIELDS = ("lang", "gold", "split", "documents", "stemmer")
_LIBRARIES = "numpy scipy lightgbm PyStemmer snowballstemmer sentencepiece simplemma spacy"


@dataclass(frozen=True, eq=False)
class Plan:
    """What is to be run on one gold set in one language."""

    experiment: Experiment
    scored: Sample
    systems: tuple[OpenMethod, ...]
    # Only if a method learns: what from, and by set name the systems in that set's language.
    training: tuple[Sample, ...] = ()
    trainers: Mapping[str, tuple[OpenMethod, ...]] = field(default_factory=dict)
    folds: tuple[Fold, ...] = ()
    only: Container[str] | None = None  # to rank just these ids, with the same training
    # By label, why a row is left out: its given model was trained on too much of this set.
    withheld: Mapping[str, str] = field(default_factory=dict)
    narrowed_by: tuple[str, ...] = ()  # the methods whose training documents are not scored

    @cached_property
    def learners(self) -> tuple[OpenMethod, ...]:
        return tuple(system for system in self.systems if system.method.learns)

    def systems_for(self, sample: Sample) -> tuple[OpenMethod, ...]:
        return self.trainers.get(sample.set_name, self.systems)

    def training_source(self, sample: Sample) -> TrainingSource:
        documents = list(map(self.experiment.view, sample.documents))
        methods = {opened.label: opened for opened in self.systems_for(sample)}
        is_link_gold = sample.gold.is_from_links
        return TrainingSource(sample.language, sample.matcher, documents, methods, is_link_gold)


def make_plan(
    workspace: Workspace,
    experiment: Experiment,
    methods: Mapping[str, Method],
    language: Language,
    gold: GoldSet,
    required: bool,
    runs: Mapping[str, OutsideRun] | None = None,
    insist: bool = False,
) -> Plan:
    """Unless the methods are `required`, those that cannot run are left out, with a notice.

    What the model of a method or of one of the `runs` was trained on is not scored.
    To `insist` is to score a given model on whatever documents are new to it, however few.
    """
    methods = methods if required else _servable(workspace, experiment, methods, language)
    systems = open_systems(workspace, experiment, methods, language)
    in_split = splits.in_split(gold, splits.scored_split(gold, experiment))
    documents = [document for document in in_split if document.keyphrases]
    seen, withheld = {}, {}
    for label, row in ({system.label: system for system in systems} | dict(runs or {})).items():
        known = {d.id for d in documents if row.has_seen(d.title, d.text)}
        system = next((system for system in systems if system.label == label), None)
        usual = _MOST_SEEN_BY_SHIPPED if system and system.has_shipped_model else _MOST_SEEN_BY_OWN
        most = 1 if insist else usual
        if known and (len(known) == len(documents) or len(known) > most * len(documents)):
            withheld[label] = (
                f"{label} is left out: its model was trained on {len(known):,} of the "
                f"{len(documents):,} documents, or on near-copies of them."
            )
        elif known:
            seen[system.method.label if system else label] = known
    systems = tuple(system for system in systems if system.label not in withheld)
    scored = splits.scored_sample(language, gold, experiment, seen)
    named = (system.method.specification for system in systems if system.method.label in seen)
    narrowed_by = tuple(dict.fromkeys(filter(None, named)))
    plan = Plan(experiment, scored, systems, withheld=withheld, narrowed_by=narrowed_by)
    try:
        return with_training(workspace, plan)
    except WorkbenchError as error:
        others = tuple(system for system in systems if not system.method.learns)
        if required or experiment.train_on or not others:
            raise
        _say_left_out((system.name for system in plan.learners), error)
        return replace(plan, systems=others)


def open_systems(
    workspace: Workspace, experiment: Experiment, methods: Mapping[str, Method], language: Language
) -> tuple[OpenMethod, ...]:
    """With several tokenizers, a method's rows stand together: likey@word, likey@stem."""
    opened = {
        choice.tokenizer: open_methods(workspace, language, methods, choice, experiment.seed)
        for choice in (experiment.resource_names if methods else ())
    }
    return tuple(
        replace(system, label=f"{system.name}@{tokenizer}") if len(opened) > 1 else system
        for same_method in zip(*opened.values(), strict=True)
        for tokenizer, system in zip(opened, same_method, strict=True)
    )


def with_training(workspace: Workspace, plan: Plan) -> Plan:
    experiment, scored = plan.experiment, plan.scored
    if not plan.learners:
        if experiment.train_on:
            raise WorkbenchError(
                "--train-on has no effect, since none of these methods learns. "
                "Leave it out, or add one that does, such as -m ranker."
            )
        return plan
    methods = {system.name: system.method for system in plan.learners}
    training, trainers = [], {}
    for language, gold in _training_sets(workspace, experiment, scored):
        if (gold.lang, gold.name) == (scored.gold.lang, scored.gold.name):
            training.append(splits.own_training_sample(scored, experiment))
        else:
            training.append(splits.training_sample(language, gold, experiment))
            trainers[training[-1].set_name] = open_systems(workspace, experiment, methods, language)
    folds = splits.make_folds(scored, training, experiment)
    return replace(plan, training=tuple(training), trainers=trainers, folds=folds)


def choose_gold(workspace: Workspace, experiment: Experiment) -> list[tuple[Language, GoldSet]]:
    """Each set in those of the languages that have it. By default the only set there is."""
    langs, source = experiment.langs, experiment.data
    codes = [] if means_all(langs) else [known.code for known in workspace.languages(langs)]
    stored = [key for key in workspace.stored("gold") if not codes or key[0] in codes]
    known, names = sorted({key[1] for key in stored}), list(experiment.gold)
    missing = [name for name in names if name not in known]
    if missing and source:
        raise WorkbenchError(
            f"The experiment needs the gold set '{missing[0]}'. {source.strip()}\n"
            "Or run it on another set, with --gold NAME."
        )
    if not known:
        raise _no_gold(workspace, names[:1], codes)
    if missing:
        kind = f"gold set for {', '.join(codes)}:" if codes else "gold set"
        raise unknown(kind, missing[0], known)
    if not names and len(known) > 1:
        raise WorkbenchError(f"Choose a gold set with --gold: {', '.join(known)}.")
    names = names or known
    for code in codes:
        if not any((code, name) in stored for name in names):
            raise _no_gold(workspace, names, [code])
    found = [
        (workspace.language(code), name)
        for name in names
        for code in codes or dict.fromkeys(key[0] for key in stored)
        if (code, name) in stored
    ]
    return [(language, open_set(workspace, language, name, experiment)) for language, name in found]


def open_set(
    workspace: Workspace, language: Language, name: str, experiment: Experiment
) -> GoldSet:
    """A stored set as methods may see it."""
    gold = workspace.gold(language.code, name)
    return as_given_to_methods(gold, language.matcher(), experiment.keep_keyword_lists)


def _training_sets(
    workspace: Workspace, experiment: Experiment, scored: Sample
) -> list[tuple[Language, GoldSet]]:
    """Those that `--train-on` names as NAME, CODE:NAME or CODE. By default the scored set."""
    stored = workspace.stored("gold")
    chosen = {}
    for given in experiment.train_on:
        code, _, name = given.rpartition(":")
        if not code and all(name != key[1] for key in stored):
            if name.lower() not in workspace.language_codes():
                choices = [f"{key[0]}:{key[1]}" for key in stored]
                raise unknown("gold set or language to train on", given, choices)
            code, name = name, scored.gold.name
        elif not code and (scored.gold.lang, name) in stored:
            code = scored.gold.lang
        named = replace(experiment, gold=(name,), langs=split_names(code), data="")
        for language, gold in choose_gold(workspace, named):
            chosen[gold.lang, gold.name] = language, gold
    return list(chosen.values()) or [(scored.language, scored.gold)]


def _servable(
    workspace: Workspace, experiment: Experiment, methods: Mapping[str, Method], language: Language
) -> Mapping[str, Method]:
    # One that was asked for by name is more likely mistyped than not yet built.
    names = {Need.REFERENCE: experiment.reference, Need.INDEX: experiment.index}
    named = [need for need, name in names.items() if name != DEFAULT]
    for needs in dict.fromkeys(method.needs for method in methods.values()):
        try:
            for choice in experiment.resource_names:
                workspace.resources(language, needs, choice)
        except MissingError as error:
            others = {name: method for name, method in methods.items() if method.needs != needs}
            if not others or any(need in needs for need in named):
                raise
            _say_left_out((name for name in methods if name not in others), error)
            methods = others
    return methods


def _say_left_out(names: Iterable[str], error: WorkbenchError) -> None:
    notice(f"Leaving out {', '.join(dict.fromkeys(names))}. {error}")


def _no_gold(workspace: Workspace, names: Sequence[str], codes: Sequence[str]) -> MissingError:
    code, name = codes[0] if codes else "CODE", names[0] if names else "NAME"
    from_links = workspace.gold_slot(code, name).command
    which = f" {' or '.join(map(repr, names))}" if names else ""
    return MissingError(
        f"There is no gold set{which} {'for ' + ', '.join(codes) if codes else 'yet'}. "
        "(To try the workbench without one: workbench evaluate --demo)",
        f"workbench gold import FILE -l {code} --name {name}\nOr, from Wikipedia: {from_links}",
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
        folds = [fold.training_ids for fold in plan.folds]
        own = {plan.scored.set_name: "folds" if plan.scored in plan.training else "split"}
        names = "+".join(own.get(sample.set_name, sample.set_name) for sample in plan.training)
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
        labelling, sources = plan.experiment.changed("matching"), _training_sources(plan, opened)
        gold = plan.scored.gold.hash
        identity["train"] = hash_json([sources, fold.training_ids, labelling, gold])
    return identity


def _training_sources(plan: Plan, opened: OpenMethod) -> list[object]:
    """All that gives the training documents their features and labels."""
    return [
        [sample.gold.hash, repr(sample.matcher), trainer.identity("")]
        + ["links"] * sample.gold.is_from_links
        for sample in plan.training
        for trainer in plan.systems_for(sample)
        if trainer.label == opened.label
    ]


@cache
def _library_versions() -> dict[str, str]:
    versions = {}
    for name in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
