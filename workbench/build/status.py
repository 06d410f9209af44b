"""What is ready in a language, and the command that would add the most."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from workbench.errors import MissingError, WorkbenchError
from workbench.goldset.store import summarise_gold
from workbench.index.layout import FORMAT as INDEX_FORMAT
from workbench.language import Language
from workbench.reference.counts import STARTER
from workbench.runs.models import FORMAT as MODEL_FORMAT
from workbench.text.tokenizer import WORD
from workbench.workspace import DEFAULT, Workspace

Facts = dict[str, str | int]


@dataclass(frozen=True)
class Readiness:
    lang: str
    name: str = ""
    tokenizers: list[str] = field(default_factory=list)
    references: list[Facts] = field(default_factory=list)
    indexes: list[Facts] = field(default_factory=list)
    gold: list[Facts] = field(default_factory=list)
    models: list[Facts] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    next: str = ""


def readiness(workspace: Workspace, code: str) -> Readiness:
    """A broken file or a damaged build is one of the `problems`, and hides nothing else."""
    try:
        language = workspace.language(code)
    except WorkbenchError as error:
        return Readiness(code, problems=[str(error)])
    problems: list[str] = []

    def read(describe: Callable[..., Facts], keys: list[tuple[str, ...]]) -> list[Facts]:
        found = []
        for key in keys:
            try:
                found.append(describe(workspace, language, *key))
            except MissingError:
                continue
            except WorkbenchError as error:
                problems.append(str(error))
        return found

    stored = partial(_stored, workspace, language.code)
    names: list[tuple[str, ...]] = [(name,) for name in workspace.tokenizer_names(language)]
    tokenizers = [str(each["name"]) for each in read(_tokenizer, names)]
    references = read(_reference, list(dict.fromkeys([(WORD, DEFAULT), *stored("references")])))
    indexes, gold = read(_index, stored("indexes")), read(_gold, stored("gold"))
    models = read(_model, stored("models"))
    command = _next_command(workspace, language, references, indexes, gold)
    return Readiness(
        language.code,
        language.name,
        tokenizers,
        references,
        indexes,
        gold,
        models,
        problems,
        command,
    )


def _stored(workspace: Workspace, code: str, shelf: str) -> list[tuple[str, ...]]:
    return [key[1:] for key in workspace.stored(shelf) if key[0] == code]


def _tokenizer(workspace: Workspace, language: Language, name: str) -> Facts:
    if workspace.tokenizer_slot(language.code, name).exists():
        workspace.tokenizer(language, name)
    return {"name": name}


def _reference(workspace: Workspace, language: Language, tokenizer: str, name: str) -> Facts:
    reference = workspace.reference(language, tokenizer, name)
    return {"name": reference.name, "tokenizer": tokenizer, "words": reference.words}


def _index(workspace: Workspace, language: Language, tokenizer: str, name: str) -> Facts:
    slot = workspace.index_slot(language.code, tokenizer, name)
    with slot.reading():
        details = slot.open(INDEX_FORMAT).details
        sizes = {key: int(details[key]) for key in ("articles", "words")}
    return {"name": name, "tokenizer": tokenizer, **sizes}


def _gold(workspace: Workspace, language: Language, name: str) -> Facts:
    summary = summarise_gold(workspace.gold_slot(language.code, name))
    return {"name": name, "documents": summary.documents}


def _model(
    workspace: Workspace, language: Language, tokenizer: str, method: str, name: str
) -> Facts:
    workspace.model_slot(language.code, method, tokenizer, name).open(MODEL_FORMAT)
    return {"name": name, "tokenizer": tokenizer, "method": method}


def _next_command(
    workspace: Workspace,
    language: Language,
    references: list[Facts],
    indexes: list[Facts],
    gold: list[Facts],
) -> str:
    code = language.code
    if gold and references:
        return f"workbench evaluate -l {code} --gold {gold[0]['name']}"
    has_own = any(each["name"] != STARTER for each in references)
    if not indexes and language.wikipedia.dump_url and (has_own or language.europarl.url):
        return f"workbench setup -l {code}"
    if not references:
        return workspace.reference_slot(code).command
    return workspace.gold_slot(code, "wiki").command
