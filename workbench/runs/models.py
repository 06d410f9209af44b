"""Stored models: save one with a record of its training, and find it by a name or a path."""

import json
import shutil
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from os.path import expanduser
from pathlib import Path
from typing import Any, TypeAlias

from workbench.errors import WorkbenchError
from workbench.goldset.model import ALL, GoldDocument, in_sample_order
from workbench.io.files import check_files
from workbench.language import DATA_FILES, PIECES, SETTINGS, STOP_LIST, Language
from workbench.methods.base import Method
from workbench.methods.document import Need, Resources
from workbench.methods.ranker.model import SHIPPED
from workbench.methods.registry import BUILT_IN, DEFAULT_METHOD, as_method
from workbench.methods.supervised import Learner, Supervised, document_fingerprints
from workbench.options import DEFAULT, ResourceNames, split_names
from workbench.store.slots import FOR_GIT, MANIFEST, Draft, Slot, Stored, hash_json
from workbench.text.copies import ShingleIndex, shingles, sketch
from workbench.workspace import Workspace, is_name

Json: TypeAlias = dict[str, Any]
FORMAT = 1
MODEL_FILE, REFERENCE = "model.json", "reference"
# The key in that file under which it says how it was trained, so that it can be passed on alone.
TRAINING = "training"

MALFORMED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)
_UNKNOWN_DOCUMENTS = (
    "may have been trained on the scored documents: its model does not list its own, and their "
    "gold set is not in the workspace. Train it again to be sure."
)
_EXACT_COPIES_ONLY = (
    "knows its training documents only by their exact text or title, so near-copies of them may "
    "have been scored. Train it again to be sure."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelRecord:
    """What is known of a stored model's training."""

    hash: str = ""
    path: Path | None = None  # its folder or its file. None for a shipped one
    # Finds the hashes of the training documents, which only scoring needs. None if it has none.
    find_hashes: Callable[[], Json | None] = lambda: None

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        """Whether it was trained on this document, or on a near-copy of it."""
        if not self._documents:
            return False
        exact, near = self._documents
        is_exact = not exact.isdisjoint(document_fingerprints(lang, title, text))
        return is_exact or len(near.copies(shingles(text))) > 0

    @property
    def trained_at(self) -> float:
        """When its file was written. A copy may seem younger."""
        return _file_of(self.path).stat().st_mtime if self.path else 0

    @cached_property
    def _documents(self) -> tuple[frozenset[str], ShingleIndex] | None:
        if not (hashes := self.find_hashes()):
            return None
        return frozenset(hashes["fingerprints"]), ShingleIndex.from_json(hashes["sketch"])


@dataclass(frozen=True, eq=False)
class LoadedModel(ModelRecord):
    """A method that holds a stored model."""

    method: Learner
    resources: Resources
    name: str = DEFAULT
    doubts: tuple[str, ...] = ()  # whether it fits the resources. Each sentence lacks its subject
    own_resources: tuple[str, ...] = ()  # which are not those of the other rows. As `doubts`
    stored: Stored | None = None  # while this is kept, a retraining leaves its files alone

    def has_seen(self, lang: str, title: str, text: str) -> bool:
        return self.method.has_seen(lang, title, text) or super().has_seen(lang, title, text)

    @property
    def doubts_on_documents(self) -> tuple[str, ...]:
        if self._documents or not self.path:
            return ()
        return (_EXACT_COPIES_ONLY if self.method.lists_training_documents else _UNKNOWN_DOCUMENTS,)


def model_labels(
    workspace: Workspace, methods: Mapping[str, Method], model: str, names: ResourceNames, lang: str
) -> Iterator[tuple[tuple[str, str], str]]:
    """By method's name and language, NAME@HASH of each stored model that the methods would get."""
    for key, method in methods.items():
        if isinstance(method, Learner) and (name := model_name(method, model)) not in ("", SHIPPED):
            own = with_language_of(workspace, name)
            for code in own.language_codes() if lang == "auto" else split_names(lang):
                with suppress(WorkbenchError):  # opening the method will tell it
                    resources = own.resources(own.language(code), Need.NOTHING, names)
                    if digest := hash_at(find_slot(own, method, resources, name).folder):
                        yield (key, resources.language.code), f"{name}@{digest}"


def model_name(method: Method, model: str | None) -> str:
    """The name or path of its stored model, if any: from its own options, or else `model`."""
    return (model or "") if method.learns else getattr(method, "given_model", "")


def find_model(workspace: Workspace, label: str) -> ModelRecord | None:
    """The model that has this label, also under another name, if it lists its documents."""
    name, _, digest = label.rpartition("@")
    stored = (workspace.home.glob(f"{shelf}/*/*/*/*/") for shelf in ("models", "judgments"))
    for path in filter(None, chain(*stored, [_path(workspace, name)])):
        with suppress(OSError, *MALFORMED):
            if hash_at(path) == digest:
                hashes = json.loads(_file_of(path).read_bytes())[TRAINING]
                return ModelRecord(hash=digest, path=path, find_hashes=partial(dict, hashes))
    return None


def hash_at(path: Path) -> str:
    """The hash of the model in this folder or file, or "" if there is none."""
    with suppress(OSError, *MALFORMED):
        content = json.loads((path if path.is_file() else path / MANIFEST).read_bytes())
        return hash_json(content) if path.is_file() else str(content["hash"])
    return ""


def slot_at(path: Path) -> Slot:
    return Slot(path, "model", f"model in {path}" if path.is_dir() else f"model {path}", "")


def _file_of(path: Path) -> Path:
    return data / MODEL_FILE if (data := slot_at(path).current_data()) else path


def model_slot(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    """Its command trains the method with the options that it has now."""
    lang, kind = resources.language.code, method.model_kind
    slot = workspace.model_slot(lang, kind, resources.tokenizer_name, name)
    return replace(slot, command=slot.command.replace(f"-m {kind}", f"-m {_to_train(method)}", 1))


def save_model(
    draft: Draft, model: LoadedModel, documents: Sequence[GoldDocument], trained_on: Json
) -> None:
    """With copies of its reference and its language, so that the folder works anywhere."""
    method, resources, language = model.method, model.resources, model.resources.language
    built_with = {kind: facts["hash"] for kind, facts in resources.consulted(method.needs).items()}
    details = {
        "method": method.label,
        "lang": language.code,
        "kind": method.model_kind,
        "options": stored_options(method),
        "built_with": built_with,
        "trained_on": trained_on,
    }
    if isinstance(method, Supervised):
        details["tokenizer"] = resources.tokenizer_for(method.needs).to_json()
    if REFERENCE in built_with:
        resources.reference.copy_to(draft.folder / REFERENCE)
    (folder := draft.folder / "langs" / language.code).mkdir(parents=True)
    for file in filter(None, map(language.data_file, (SETTINGS, STOP_LIST, PIECES, *DATA_FILES))):
        shutil.copyfile(file, folder / file.name)
    content = with_training_record(method.save_model(draft.folder), details, documents)
    (draft.folder / MODEL_FILE).write_text(json.dumps(content), encoding="utf-8")
    (draft.folder / FOR_GIT).write_bytes(b"* -text\n")  # changed line ends would fail the checksums
    draft.publish(FORMAT, details)


def with_training_record(model: Json, details: Json, documents: Sequence[GoldDocument]) -> Json:
    """The content of a model's file. It has hashes of the training documents, and no text."""
    return model | {TRAINING: details | _hashes(documents)}


def trained_as(workspace: Workspace, name: str) -> str:
    """The model's method, else the default one. No model may choose a user's code to import."""
    kinds = []
    with suppress(OSError, *MALFORMED):  # opening the method will tell what is wrong with it
        if path := _path(workspace, name):
            file = path / MANIFEST if path.is_dir() else path
            kinds = [_kind_in(file, file.stat().st_ctime_ns)]
        elif name not in (DEFAULT, SHIPPED):
            kinds = _kinds_named(workspace, name)
    if not kinds or DEFAULT_METHOD in kinds:
        return DEFAULT_METHOD
    if len(kinds) > 1 or kinds[0] not in BUILT_IN or not as_method(kinds[0]).learns:
        cure = "Name its method with -m, and a class as MODULE:CLASS."
        raise WorkbenchError(f"The model {name} was trained as {' and as '.join(kinds)}. {cure}")
    return kinds[0]


@lru_cache(maxsize=8)  # `extract` asks for each text, and a model's file is large
def _kind_in(file: Path, changed: int) -> str:
    content = json.loads(file.read_bytes())
    details = content.get(TRAINING) or content["details"]
    return str(details.get("kind", details["method"].partition(":")[0]))


def _kinds_named(workspace: Workspace, name: str) -> list[str]:
    return sorted({kind for *_, kind, stored in workspace.stored("models") if stored == name})


def with_language_of(workspace: Workspace, name: str) -> Workspace:
    """If `name` is the path of a model's folder, the workspace with that model's language."""
    path = _path(workspace, name)
    return replace(workspace, model=path and slot_at(path).current_data())


def _path(workspace: Workspace, name: str) -> Path | None:
    """The model's folder, or its file if that is outside of any. None for a stored one's name."""
    if not name or (is_name(name) and not name.lower().endswith(".json")):
        is_here = name not in ("", DEFAULT, SHIPPED) and Path(name, MANIFEST).is_file()
        return Path(name).absolute() if is_here and not _kinds_named(workspace, name) else None
    path = Path(expanduser(name)).absolute()  # noqa: PTH111 (Path's raises for an unknown user)
    is_inside = path.name == MODEL_FILE and (path.parent.parent / MANIFEST).is_file()
    return path.parent.parent if is_inside else path


def find_slot(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    if not (path := _path(workspace, name)):
        return model_slot(workspace, method, resources, DEFAULT if name == SHIPPED else name)
    check_files([path])
    return replace(slot_at(path), command=f"workbench train -m {_to_train(method)}")


def _to_train(method: Learner) -> str:
    """What to give `train -m`."""
    if method.most_documents:
        return f"{method.name}:examples={method.most_documents}"
    untrained = method.with_options({"model": ""}) if method.given_model else method
    return untrained.specification or untrained.label


def stored_options(method: Learner) -> Json:
    """As JSON values. Any other value is stored only if it was typed, as that text."""
    return {
        name: value if isinstance(value, str | int | float | None) else str(value)
        for name, value in method.model_options.items()
        if isinstance(value, str | int | float | None) or name in method.typed_options
    }


def _hashes(documents: Sequence[GoldDocument]) -> Json:
    exact = (document_fingerprints(gold.lang, gold.title, gold.text) for gold in documents)
    return {
        "fingerprints": sorted(set().union(*exact)),
        "sketch": sketch([document.text for document in documents]).to_json(),
    }


def hashes_from_gold(workspace: Workspace, stored: Stored, language: Language) -> Json | None:
    """An older model may have none, but names its gold set and its sample."""
    about, matcher = stored.details["trained_on"], language.matcher()
    with suppress(WorkbenchError):
        gold = workspace.gold(language.code, about["gold"])
        if gold.hash == about["hash"]:
            in_split = (d for d in gold.documents if about["split"] in (ALL, d.split))
            usable = [d for d in in_split if any(map(matcher.key, d.keyphrases))]
            return _hashes(in_sample_order(usable, about["seed"])[: about["documents"]])
    return None
