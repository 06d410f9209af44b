"""From the names that a user gives to gold sets, languages and methods that are ready to run."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import TypeAlias

from workbench.errors import MissingError, WorkbenchError, unknown
from workbench.evaluation.study import System
from workbench.goldset.model import GoldSet
from workbench.goldset.store import open_gold
from workbench.language import Language
from workbench.methods.base import Method
from workbench.methods.registry import parse_method
from workbench.operations.models import with_given_model
from workbench.workspace import Choice, Workspace

Names: TypeAlias = str | Iterable[str] | None
Methods: TypeAlias = str | Method | Iterable[str | Method] | None


def choose_languages(workspace: Workspace, langs: Names) -> list[Language]:
    """Each once. Empty if the user left the choice open."""
    codes = _split(langs) if isinstance(langs, str) else list(langs or ())
    if [code.lower() for code in codes] == ["all"]:
        return []
    return list({each.code: each for each in map(workspace.language, codes)}.values())


def choose_gold(
    workspace: Workspace, name: str | None, langs: Names
) -> list[tuple[Language, GoldSet]]:
    """By default the only gold set there is, in every language that has it."""
    languages = choose_languages(workspace, langs)
    codes = [language.code for language in languages]
    stored = [key for key in workspace.stored("gold") if not codes or key[0] in codes]
    names = sorted({key[1] for key in stored})
    if not names:
        command = workspace.gold_slot(codes[0] if codes else "CODE", name or "NAME").command
        where = f"for {', '.join(codes)}" if codes else "yet"
        raise MissingError(
            f"There is no gold set{f' {name!r}' if name else ''} {where}. "
            "(To try the workbench without one: workbench evaluate --demo)",
            command,
        )
    if name is None and len(names) > 1:
        raise WorkbenchError(f"Choose a gold set with --gold: {', '.join(names)}.")
    name = names[0] if name is None else name
    if name not in names:
        raise unknown("gold set", name, names)
    languages = languages or [workspace.language(key[0]) for key in stored if key[1] == name]
    return [(each, open_gold(workspace.gold_slot(each.code, name))) for each in languages]


def choose_methods(given: Methods) -> list[Method]:
    """Each once, in the order given."""
    if isinstance(given, str | Method):
        given = _split(given) if isinstance(given, str) else [given]
    methods: dict[str, Method] = {}
    for each in given or ():
        method = parse_method(each) if isinstance(each, str) else each
        if methods.setdefault(method.label, method) != method:
            raise WorkbenchError(
                f"Two different methods are both called '{method.label}'. Rename one of them."
            )
    return list(methods.values())


def open_systems(
    workspace: Workspace,
    language: Language,
    methods: Sequence[Method],
    choice: Choice | None,
    seed: int,
) -> tuple[System, ...]:
    """All share one `Resources`, so that a document is tokenized once."""
    needs = reduce(or_, (method.needs for method in methods))
    resources = workspace.resources(language, needs, choice, seed)
    return tuple(
        System(method.label, with_given_model(workspace, method, resources), resources)
        for method in methods
    )


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]
