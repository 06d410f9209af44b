"""From the names that a user gives to gold sets, languages and methods that are ready to run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TypeAlias

from workbench.errors import MissingError, WorkbenchError, unknown
from workbench.evaluation.study import System
from workbench.extraction.models import with_given_model
from workbench.goldset.model import GoldSet
from workbench.goldset.store import open_gold
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.candidates import check_candidates
from workbench.methods.registry import MethodLike, as_method
from workbench.workspace import Choice, Workspace

Names: TypeAlias = str | Iterable[str] | None
Methods: TypeAlias = MethodLike | Iterable[MethodLike] | Mapping[str, MethodLike] | None


def split_names(given: Names) -> list[str]:
    """From "a,b" or ["a,b", "c"]: each once."""
    joined = given if isinstance(given, str) else ",".join(given or ())
    return list(dict.fromkeys(filter(None, map(str.strip, joined.split(",")))))


def choose_languages(workspace: Workspace, langs: Names) -> list[Language]:
    """Each once. Empty if the user left the choice open."""
    codes = split_names(langs)
    if [code.lower() for code in codes] == ["all"]:
        return []
    return list({each.code: each for each in map(workspace.language, codes)}.values())


def choose_gold(workspace: Workspace, gold: Names, langs: Names) -> list[tuple[Language, GoldSet]]:
    """Each set in those of the languages that have it. By default the only set there is."""
    codes = [language.code for language in choose_languages(workspace, langs)]
    stored = [key for key in workspace.stored("gold") if not codes or key[0] in codes]
    known, names = sorted({key[1] for key in stored}), split_names(gold)
    if not known:
        raise _no_gold(workspace, names[:1], codes)
    if not names and len(known) > 1:
        raise WorkbenchError(f"Choose a gold set with --gold: {', '.join(known)}.")
    names = names or known
    for name in names:
        if name not in known:
            raise unknown(f"gold set for {', '.join(codes)}:" if codes else "gold set", name, known)
    for code in codes:
        if not any((code, name) in stored for name in names):
            raise _no_gold(workspace, names, [code])
    return [
        (workspace.language(code), open_gold(workspace.gold_slot(code, name)))
        for name in names
        for code in codes or dict.fromkeys(key[0] for key in stored)
        if (code, name) in stored
    ]


def choose_teachers(
    workspace: Workspace, train_on: Names, scored: GoldSet
) -> list[tuple[Language, GoldSet]]:
    """The sets that `--train-on` names for one scored set: NAME, CODE:NAME or CODE."""
    stored = workspace.stored("gold")
    chosen = {}
    for given in split_names(train_on):
        code, _, name = given.rpartition(":")
        if not code and all(name != key[1] for key in stored):
            if name.lower() not in workspace.language_codes():
                choices = [f"{key[0]}:{key[1]}" for key in stored]
                raise unknown("gold set or language to train on", given, choices)
            code, name = name, scored.name
        elif not code and (scored.lang, name) in stored:
            code = scored.lang
        for language, gold in choose_gold(workspace, name, code):
            chosen[gold.lang, gold.name] = language, gold
    return list(chosen.values())


def choose_methods(given: Methods) -> dict[str, Method]:
    """Each once, in order, by the name of its row: its label, unless a mapping names it."""
    if isinstance(given, Mapping):
        return {name: as_method(each, name) for name, each in given.items()}
    methods: dict[str, Method] = {}
    for each in [given] if isinstance(given, str | Method) or callable(given) else given or ():
        for method in map(as_method, split_names(each) if isinstance(each, str) else [each]):
            if methods.setdefault(method.label, method) != method:
                raise WorkbenchError(
                    f"Two different methods are both called '{method.label}'. Rename one of them."
                )
    return methods


def open_systems(
    workspace: Workspace,
    language: Language,
    methods: Mapping[str, Method],
    choice: Choice | None,
    seed: int,
    suffix: str = "",
) -> tuple[System, ...]:
    """All share one `Resources`, so that a document is tokenized once."""
    if not methods:
        return ()
    for method in methods.values():
        method.check(language)
        check_candidates(method.options.get("candidates"), language)
    needs = reduce(or_, (method.needs for method in methods.values()))
    resources = workspace.resources(language, needs, choice, seed)
    return tuple(
        System(name + suffix, with_given_model(workspace, method, resources), resources)
        for name, method in methods.items()
    )


def _no_gold(workspace: Workspace, names: Sequence[str], codes: Sequence[str]) -> MissingError:
    slot = workspace.gold_slot(codes[0] if codes else "CODE", names[0] if names else "NAME")
    which = f" {' or '.join(map(repr, names))}" if names else ""
    return MissingError(
        f"There is no gold set{which} {'for ' + ', '.join(codes) if codes else 'yet'}. "
        "(To try the workbench without one: workbench evaluate --demo)",
        slot.command,
    )
