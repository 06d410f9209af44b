"""Stored models: save a trained method, and give a method the model that a name or a path finds."""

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
from workbench.language import DATA_FILES, PIECES, SETTINGS, STOP_LIST, Language, without_region
from workbench.methods.base import Method, format_options
from workbench.methods.document import Need, Resources
from workbench.methods.ranker.model import OPEN, SHIPPED
from workbench.methods.registry import BUILT_IN, DEFAULT_METHOD, as_method
from workbench.methods.supervised import Learner, Supervised, document_fingerprints
from workbench.options import DEFAULT, ResourceNames, split_names
from workbench.reference.counts import open_source
from workbench.store.slots import FOR_GIT, MANIFEST, Draft, Slot, Stored, hash_json
from workbench.text.copies import ShingleIndex, shingles, sketch
from workbench.text.tokenizer import Tokenizer
from workbench.workspace import Workspace, is_name

_Json: TypeAlias = dict[str, Any]
FORMAT = 1
_FILE, _REFERENCE = "model.json", "reference"
# The key in that file under which it says how it was trained, so that it can be passed on alone.
_TRAINING = "training"

_MALFORMED = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)

_CURES = {
    _REFERENCE: "Give the whole folder that `train` named, or copy its workspace's `references`.",
    "index": "No model carries its index. Copy `indexes` from the workspace where it was trained.",
}
_UNKNOWN_DOCUMENTS = (
    "may have been trained on the scored documents: its model does not list its own, and their "
    "gold set is not in the workspace. Train it again to be sure."
)
_EXACT_COPIES_ONLY = (
    "knows its training documents only by their exact text or title, so near-copies of them may "
    "have been scored. Train it again to be sure."
)
_UNKNOWN_REFERENCE = (
    "may have been trained with another reference, which would make its scores wrong: its file "
    "does not say. Name the folder that `train` stored it in, or train it again."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelRecord:
    """What is known of a stored model's training."""

    hash: str = ""
    path: Path | None = None  # its folder or its file. None for a shipped one
    # Finds the hashes of the training documents, which only scoring needs. None if it has none.
    find_hashes: Callable[[], _Json | None] = lambda: None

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
                    if digest := hash_at(_find(own, method, resources, name).folder):
                        yield (key, resources.language.code), f"{name}@{digest}"


def model_name(method: Method, model: str | None) -> str:
    """The name or path of its stored model, if any: from its own options, or else `model`."""
    return (model or "") if method.learns else getattr(method, "given_model", "")


def find_model(workspace: Workspace, label: str) -> ModelRecord | None:
    """The model that has this label, also under another name, if it lists its documents."""
    name, _, digest = label.rpartition("@")
    stored = (workspace.home.glob(f"{shelf}/*/*/*/*/") for shelf in ("models", "judgments"))
    for path in filter(None, chain(*stored, [_path(workspace, name)])):
        with suppress(OSError, *_MALFORMED):
            if hash_at(path) == digest:
                hashes = json.loads(_file_of(path).read_bytes())[_TRAINING]
                return ModelRecord(hash=digest, path=path, find_hashes=partial(dict, hashes))
    return None


def hash_at(path: Path) -> str:
    """The hash of the model in this folder or file, or "" if there is none."""
    with suppress(OSError, *_MALFORMED):
        content = json.loads((path if path.is_file() else path / MANIFEST).read_bytes())
        return hash_json(content) if path.is_file() else str(content["hash"])
    return ""


def slot_at(path: Path) -> Slot:
    return Slot(path, "model", f"model in {path}" if path.is_dir() else f"model {path}", "")


def _file_of(path: Path) -> Path:
    return data / _FILE if (data := slot_at(path).current_data()) else path


def model_slot(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    """Its command trains the method with the options that it has now."""
    lang, kind = resources.language.code, method.model_kind
    slot = workspace.model_slot(lang, kind, resources.tokenizer_name, name)
    return replace(slot, command=slot.command.replace(f"-m {kind}", f"-m {_to_train(method)}", 1))


def save_model(
    draft: Draft, model: LoadedModel, documents: Sequence[GoldDocument], trained_on: _Json
) -> None:
    """With copies of its reference and its language, so that the folder works anywhere."""
    method, resources, language = model.method, model.resources, model.resources.language
    built_with = {kind: facts["hash"] for kind, facts in resources.consulted(method.needs).items()}
    details = {
        "method": method.label,
        "lang": language.code,
        "kind": method.model_kind,
        "options": _stored_options(method),
        "built_with": built_with,
        "trained_on": trained_on,
    }
    if isinstance(method, Supervised):
        details["tokenizer"] = resources.tokenizer_for(method.needs).to_json()
    if _REFERENCE in built_with:
        resources.reference.copy_to(draft.folder / _REFERENCE)
    (folder := draft.folder / "langs" / language.code).mkdir(parents=True)
    for file in filter(None, map(language.data_file, (SETTINGS, STOP_LIST, PIECES, *DATA_FILES))):
        shutil.copyfile(file, folder / file.name)
    content = with_training_record(method.save_model(draft.folder), details, documents)
    (draft.folder / _FILE).write_text(json.dumps(content), encoding="utf-8")
    (draft.folder / FOR_GIT).write_bytes(b"* -text\n")  # changed line ends would fail the checksums
    draft.publish(FORMAT, details)


def with_training_record(model: _Json, details: _Json, documents: Sequence[GoldDocument]) -> _Json:
    """The content of a model's file. It has hashes of the training documents, and no text."""
    return model | {_TRAINING: details | _hashes(documents)}


def load_model(
    workspace: Workspace, method: Learner, resources: Resources, name: str, names: ResourceNames
) -> LoadedModel:
    """From a name or a path. The shipped model stands in for a missing default one.

    It gets the reference and the index of its training, unless `names` asks for others.
    """
    method.check_storable()
    slot = _find(workspace, method, resources, name)
    is_changed = method.changed_options.keys() & method.model_options
    lacks_own = name == DEFAULT and not (slot.exists() or is_changed)
    if lacks_own and (shipped := method.with_shipped_model(SHIPPED)):
        return LoadedModel(shipped, resources, SHIPPED)
    # Version 0.2 let users name a model "open".
    if name == SHIPPED or (name == OPEN and not slot.exists()):
        if shipped := method.with_shipped_model(name):
            return LoadedModel(shipped, resources, name)
        cure = f"Train one: {model_slot(workspace, method, resources, DEFAULT).command}"
        which = "open model" if name == OPEN else "model"
        raise WorkbenchError(f"No {which} is shipped for {method.name}. {cure}")
    stored = None if slot.folder.is_file() else slot.open(FORMAT)
    if (with_model := with_language_of(workspace, name)).model:
        resources = replace(resources, language=with_model.language(resources.language.code))
    untrained = LoadedModel(method, resources, name, stored=stored, path=slot.folder)
    fit = partial(_fitted, workspace, names, untrained, slot)
    if not stored:
        return _from_file(untrained, slot, fit)
    with slot.reading():
        content = json.loads((stored.data / _FILE).read_bytes())
        loaded = fit(content, stored.details, stored.data)
    from_gold = partial(_hashes_from_gold, workspace, stored, resources.language)
    find_hashes = (lambda: hashes) if (hashes := content.get(_TRAINING)) else from_gold
    return replace(loaded, hash=stored.hash, find_hashes=find_hashes)


def trained_as(workspace: Workspace, name: str) -> str:
    """The model's method, else the default one. No model may choose a user's code to import."""
    kinds = []
    with suppress(OSError, *_MALFORMED):  # `load_model` will tell what is wrong with it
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
    details = content.get(_TRAINING) or content["details"]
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
    is_inside = path.name == _FILE and (path.parent.parent / MANIFEST).is_file()
    return path.parent.parent if is_inside else path


def _find(workspace: Workspace, method: Learner, resources: Resources, name: str) -> Slot:
    if not (path := _path(workspace, name)):
        return model_slot(workspace, method, resources, DEFAULT if name == SHIPPED else name)
    check_files([path])
    return replace(slot_at(path), command=f"workbench train -m {_to_train(method)}")


def _from_file(untrained: LoadedModel, slot: Slot, fit: Callable[..., LoadedModel]) -> LoadedModel:
    method, resources = untrained.method, untrained.resources
    path, cure = slot.folder, f"Give the folder that this command names: {slot.command}"
    try:
        content = dict(json.loads(path.read_bytes()))
        if details := content.get(_TRAINING):
            loaded = fit(content, details, path.parent)
        else:  # a file of version 0.1, or the shipped one
            trained = method.load_model(content, path.parent)
            if not method.lists_training_documents:
                raise WorkbenchError(f"{path} does not say how its model was trained. {cure}")
            if content["format"] == 1:
                first_rules = resources.tokenizer_for(method.needs).with_first_rules
                resources = replace(resources, model_tokenizer=first_rules)
            doubts = (_UNKNOWN_REFERENCE,)
            loaded = replace(untrained, method=trained, resources=resources, doubts=doubts)
    except _MALFORMED as error:
        cause = f"{path} is not a model of {method.name} ({error!r})"
        raise WorkbenchError(f"{cause}. {cure}") from error
    return replace(loaded, hash=hash_json(content), find_hashes=lambda: details)


def _fitted(
    workspace: Workspace,
    names: ResourceNames,
    given: LoadedModel,
    slot: Slot,
    content: _Json,
    details: _Json,
    folder: Path,
) -> LoadedModel:
    """The model with the options, tokenizer, reference and index that it was trained with."""
    method = given.method
    label, retrain = details["method"], f"Train it again: {slot.command} --force"
    asked = _stored_options(method)
    stored = {n: v for n, v in details.get("options", {}).items() if n != "model" or n in asked}
    typed = {name: asked[name] for name in method.typed_options if name in asked}
    differs = any(stored.get(name, value) != value for name, value in typed.items())
    if differs or details.get("kind", label.partition(":")[0]) != method.model_kind:
        wanted = ":".join([method.name, *format_options(typed)])
        raise WorkbenchError(f"The {slot.label} was trained as {label}, not {wanted}.\n{retrain}")
    fitting = _as_trained(workspace, names, given, slot, details)
    kept = {name: value for name, value in stored.items() if name not in method.training_options}
    method = method.with_options({n: value for n, value in kept.items() if asked.get(n) != value})
    return replace(fitting, method=method.load_model(content, folder))


def _as_trained(
    workspace: Workspace, names: ResourceNames, given: LoadedModel, slot: Slot, details: _Json
) -> LoadedModel:
    """`given` with the tokenizer, reference and index of the model's training."""
    method, resources, language = given.method, given.resources, given.resources.language
    tokenizer = Tokenizer.from_json(details["tokenizer"]) if "tokenizer" in details else None
    if other := tokenizer and _other_language(workspace, details.get("lang"), tokenizer, language):
        raise WorkbenchError(
            f"The {slot.label} was trained for {other}, not {language.name}. "
            f"Give that language with -l, or train one: {slot.command}"
        )
    told = []
    # One that was trained with many references, as the shipped one was, names none.
    for kind, wanted in details.get("built_with", {}).items():
        if (others := getattr(resources, f"maybe_{kind}")) and others.hash == wanted:
            continue
        if kind == _REFERENCE and given.stored and (copy := given.stored.data / kind).is_dir():
            own: Resources | None = replace(resources, maybe_reference=open_source(copy))
        else:
            own = workspace.with_stored(resources, kind, wanted)
        if not own or getattr(names, kind) not in (DEFAULT, getattr(own, kind).name):
            cure = f"Leave out --{kind}." if own else _CURES[kind]
            raise WorkbenchError(
                f"The {slot.label} was trained with another {kind}, and its scores would not fit "
                f"this one. {cure}\nOr train it again: {slot.command} --force"
            )
        resources = own
        told += [f"uses the {kind} of its training, '{getattr(own, kind).name}'."] * bool(others)
    if tokenizer and tokenizer != resources.tokenizer_for(method.needs):
        resources = replace(resources, model_tokenizer=tokenizer)
    return replace(given, resources=resources, own_resources=tuple(told))


def _other_language(
    workspace: Workspace, code: str | None, tokenizer: Tokenizer, language: Language
) -> str:
    """The name of the language that a model was trained for, or "" if it may be this one."""
    if not code and tokenizer.stemmer != language.tokenizer.stemmer:  # an older model names none
        known = workspace.usable_languages().values()
        code = next((one.code for one in known if one.tokenizer.stemmer == tokenizer.stemmer), "")
    if not code or without_region(code) == language.base_code:
        return ""
    other = workspace.usable_languages().get(code)
    return f"{other.name} ({code})" if other else f"'{code}'"


def _to_train(method: Learner) -> str:
    """What to give `train -m`."""
    if method.most_documents:
        return f"{method.name}:examples={method.most_documents}"
    untrained = method.with_options({"model": ""}) if method.given_model else method
    return untrained.specification or untrained.label


def _stored_options(method: Learner) -> _Json:
    """As JSON values. Any other value is stored only if it was typed, as that text."""
    return {
        name: value if isinstance(value, str | int | float | None) else str(value)
        for name, value in method.model_options.items()
        if isinstance(value, str | int | float | None) or name in method.typed_options
    }


def _hashes(documents: Sequence[GoldDocument]) -> _Json:
    exact = (document_fingerprints(gold.lang, gold.title, gold.text) for gold in documents)
    return {
        "fingerprints": sorted(set().union(*exact)),
        "sketch": sketch([document.text for document in documents]).to_json(),
    }


def _hashes_from_gold(workspace: Workspace, stored: Stored, language: Language) -> _Json | None:
    """An older model may have none, but names its gold set and its sample."""
    about, matcher = stored.details["trained_on"], language.matcher()
    with suppress(WorkbenchError):
        gold = workspace.gold(language.code, about["gold"])
        if gold.hash == about["hash"]:
            in_split = (d for d in gold.documents if about["split"] in (ALL, d.split))
            usable = [d for d in in_split if any(map(matcher.key, d.keyphrases))]
            return _hashes(in_sample_order(usable, about["seed"])[: about["documents"]])
    return None
