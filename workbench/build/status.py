"""What is ready in a language, and the command that would add the most."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from workbench.errors import MissingError, WorkbenchError
from workbench.goldset.store import summarise_gold
from workbench.index.layout import FORMAT as INDEX_FORMAT
from workbench.language import Language
from workbench.options import DEFAULT
from workbench.reference.counts import STARTER
from workbench.runs.models import FORMAT as MODEL_FORMAT
from workbench.text.tokenizer import WORD
from workbench.workspace import Workspace

T = TypeVar("T")
# A stored thing's name and sizes.
StoredItem: TypeAlias = dict[str, str | int]


@dataclass
class Readiness:
    lang: str
    name: str = ""
    tokenizers: list[str] = field(default_factory=list)
    references: list[StoredItem] = field(default_factory=list)
    indexes: list[StoredItem] = field(default_factory=list)
    gold: list[StoredItem] = field(default_factory=list)
    models: list[StoredItem] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    next: str = ""


def readiness(workspace: Workspace, code: str) -> Readiness:
    """What the language has. A damaged thing is one of the `problems`, and hides no other."""
    try:
        language = workspace.language(code)
    except WorkbenchError as error:
        return Readiness(code, problems=[str(error)])
    ready = Readiness(language.code, language.name)

    def stored(shelf: str) -> list[tuple[str, ...]]:
        return [key[1:] for key in workspace.stored(shelf) if key[0] == language.code]

    def read(describe: Callable[..., T], keys: Iterable[tuple[str, ...]]) -> Iterator[T]:
        for key in keys:
            try:
                yield describe(workspace, language, *key)
            except MissingError:
                continue
            except WorkbenchError as error:
                ready.problems.append(str(error))

    ready.tokenizers += read(_tokenizer, [(name,) for name in workspace.tokenizer_names(language)])
    ready.references += read(_reference, dict.fromkeys([(WORD, DEFAULT), *stored("references")]))
    ready.indexes += read(_index, stored("indexes"))
    ready.gold += read(_gold, stored("gold"))
    ready.models += read(_model, stored("models"))
    ready.next = _next_command(workspace, language, ready)
    return ready


def _tokenizer(workspace: Workspace, language: Language, name: str) -> str:
    if workspace.tokenizer_slot(language.code, name).exists():
        workspace.tokenizer(language, name)
    return name


def _reference(workspace: Workspace, language: Language, tokenizer: str, name: str) -> StoredItem:
    reference = workspace.reference(language, tokenizer, name)
    return {"name": reference.name, "tokenizer": tokenizer, "words": reference.words}


def _index(workspace: Workspace, language: Language, tokenizer: str, name: str) -> StoredItem:
    slot = workspace.index_slot(language.code, tokenizer, name)
    with slot.reading():
        details = slot.open(INDEX_FORMAT).details
        sizes = {key: int(details[key]) for key in ("articles", "words")}
    return {"name": name, "tokenizer": tokenizer, **sizes}


def _gold(workspace: Workspace, language: Language, name: str) -> StoredItem:
    summary = summarise_gold(workspace.gold_slot(language.code, name))
    return {"name": name, "documents": summary.documents}


def _model(
    workspace: Workspace, language: Language, tokenizer: str, method: str, name: str
) -> StoredItem:
    workspace.model_slot(language.code, method, tokenizer, name).open(MODEL_FORMAT)
    return {"name": name, "tokenizer": tokenizer, "method": method}


def _next_command(workspace: Workspace, language: Language, ready: Readiness) -> str:
    code = language.code
    if ready.gold and ready.references:
        return f"workbench evaluate -l {code} --gold {ready.gold[0]['name']}"
    has_own = any(reference["name"] != STARTER for reference in ready.references)
    if not ready.indexes and language.wikipedia.dump_url and (has_own or language.europarl.url):
        return f"workbench setup -l {code}"
    if not ready.references:
        return workspace.reference_slot(code).command
    return workspace.gold_slot(code, "wiki").command
