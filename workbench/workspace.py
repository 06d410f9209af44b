"""Where things are stored."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

from workbench.errors import WorkbenchError, notice, unknown
from workbench.goldset.model import GoldSet
from workbench.language import PIECES, Language, language_folders, load_language
from workbench.methods.document import Need, Resources
from workbench.options import DEFAULT, Names, ResourceNames, split_names
from workbench.reference.counts import STARTER, WORDFREQ, Reference, open_reference, open_starter
from workbench.store.slots import MANIFEST, Slot
from workbench.text.morphology import has_lemmas
from workbench.text.pieces import load_pieces, pack_pieces
from workbench.text.tokenizer import LEMMA, SENTENCEPIECE, STEM, WORD, Tokenizer

TOKENIZER_FORMAT = 1
# The folders of stored things, each with the number of names in a thing's key.
SHELVES = {"gold": 2, "tokenizers": 2, "references": 3, "indexes": 3, "models": 4}
_NAME = re.compile(r"\w[\w.+-]{0,99}(?<!\.)")


@dataclass(frozen=True)
class Workspace:
    home: Path
    replies_home: Path | None = None  # a temporary workspace keeps paid replies in a lasting one
    model: Path | None = None  # a model's data, whose language goes before the workspace's own

    @classmethod
    def locate(cls, home: str | os.PathLike[str] | None = None) -> Self:
        """The given folder, else WORKBENCH_HOME, else the user's data folder."""
        if not (home := home or os.environ.get("WORKBENCH_HOME")):
            from platformdirs import user_data_path

            home = user_data_path("keyphrase-workbench", appauthor=False)
        path = Path(home).expanduser().absolute()
        if path.exists() and not path.is_dir():
            raise WorkbenchError(f"The workspace {path} is a file. Give a folder as --home.")
        return cls(path)

    @property
    def runs(self) -> Path:
        return self.home / "runs"

    @cached_property
    def replies(self) -> Path:
        return (self.replies_home or self.home) / "replies"

    @property
    def wiki_cache(self) -> Path:
        return self.home / "cache"

    @property
    def downloads(self) -> Path:
        return self.home / "downloads"

    def language_codes(self) -> list[str]:
        return list(self.language_folders())

    def language_folders(self) -> dict[str, Path]:
        return language_folders(self._language_roots)

    def language(self, code: str) -> Language:
        return load_language(code, self._language_roots)

    @property
    def _language_roots(self) -> list[Path]:
        return [folder / "langs" for folder in (self.home, self.model) if folder]

    def languages(self, given: Names) -> list[Language]:
        """Each once, from codes or "all". Empty if none is given."""
        codes = self.language_codes() if means_all(given := split_names(given)) else given
        return list({language.code: language for language in map(self.language, codes)}.values())

    def usable_languages(self) -> dict[str, Language]:
        """Those that load, by code."""
        languages = {}
        for code in self.language_codes():
            with suppress(WorkbenchError):
                languages[code] = self.language(code)
        return languages

    def tokenizer_names(self, language: Language) -> list[str]:
        """The configurations that can be used as things stand."""
        spaced = language.tokenizer.spaced
        built_in = {
            WORD: True,
            STEM: spaced and language.tokenizer.stemmer,
            LEMMA: spaced and has_lemmas(language.lemmatizer),
        }
        trained = [name for (name,) in self.stored("tokenizers", language.code)]
        return [name for name, usable in built_in.items() if usable] + trained

    def tokenizer_name(self, language: Language, name: str) -> str:
        """Without spaces, `word` may be a sentencepiece model, and answers to both names."""
        is_alias = name == SENTENCEPIECE and not language.tokenizer.spaced
        return WORD if is_alias and not self.tokenizer_slot(language.code, name).exists() else name

    def tokenizer(self, language: Language, name: str = WORD) -> Tokenizer:
        if name == WORD:
            return language.tokenizer
        if name in (STEM, LEMMA):
            return language.conflating(name)
        slot = self.tokenizer_slot(language.code, name)
        if name != SENTENCEPIECE and not slot.exists():
            names = dict.fromkeys([*self.tokenizer_names(language), SENTENCEPIECE])
            raise WorkbenchError(
                f"{unknown(f'tokenizer for {language.code}', name, names)}\n"
                f"To train one of that name, run: {slot.command}"
            )
        stored = slot.open(TOKENIZER_FORMAT)
        with slot.reading():
            pieces = pack_pieces((stored.data / PIECES).read_bytes())
            load_pieces(pieces)
            trained_with = {key: stored.details[key] for key in ("spaced", "strip_accents")}
        plain = replace(language.tokenizer, dictionary=False, library="")
        return replace(plain, kind=SENTENCEPIECE, pieces=pieces, **trained_with)

    def tokenizer_slot(self, lang: str, name: str = SENTENCEPIECE) -> Slot:
        named = "" if name == SENTENCEPIECE else f" --name {name}"
        command = f"workbench tokenizer train FILE -l {lang}{named}"
        label = f"tokenizer '{name}' for {lang}"
        return Slot(self._folder("tokenizers", lang, name), "tokenizer", label, command)

    def gold_slot(self, lang: str, name: str) -> Slot:
        command = f"workbench gold build -l {lang} --name {name} --from FILE"
        label = f"gold set '{name}' for {lang}"
        imported = f"workbench gold import PATH -l {lang} --name {name}"
        return Slot(self._folder("gold", lang, name), "gold", label, command, imported)

    def gold(self, lang: str, name: str) -> GoldSet:
        from workbench.goldset.store import open_gold

        return open_gold(self.gold_slot(lang, name), self.language(lang).matcher())

    def judgments(self, lang: str, name: str) -> Path:
        return self._folder("judgments", lang, name) / "judgments.sqlite"

    def judged(self) -> list[tuple[str, ...]]:
        """The language and the name of each set of judgments."""
        files = self.home.glob("judgments/*/*/judgments.sqlite")
        return sorted(file.parts[-3:-1] for file in files)

    def reference_slot(self, lang: str, tokenizer: str = WORD, name: str = DEFAULT) -> Slot:
        slot = self._built_from_files("reference", "references", lang, tokenizer, name)
        without_corpus = f"workbench reference build -l {lang}{_flags(tokenizer, DEFAULT)}"
        return replace(slot, command=without_corpus) if name == WORDFREQ else slot

    def index_slot(self, lang: str, tokenizer: str = WORD, name: str = DEFAULT) -> Slot:
        return self._built_from_files("index", "indexes", lang, tokenizer, name)

    def model_slot(
        self, lang: str, method: str, tokenizer: str = WORD, name: str = DEFAULT
    ) -> Slot:
        command = f"workbench train -l {lang} -m {method} --gold NAME{_flags(tokenizer, name)}"
        label = _label(f"{method} model", lang, tokenizer, name)
        folder = self._folder("models", lang, tokenizer, method, name)
        return Slot(folder, "model", label, command)

    def stored(self, shelf: str, lang: str = "") -> list[tuple[str, ...]]:
        """The keys of all that lies on a shelf: ("fi", "wiki") in "gold", or ("wiki",) for fi."""
        manifests = (self.home / shelf / lang).glob("*/" * (SHELVES[shelf] - bool(lang)) + MANIFEST)
        return sorted(path.parent.relative_to(self.home / shelf / lang).parts for path in manifests)

    def reference(
        self, language: Language, tokenizer: str = WORD, name: str = DEFAULT
    ) -> Reference:
        """The user's reference or, until one is built, what stands in for it."""
        slot = self.reference_slot(language.code, tokenizer, name)
        stand_in = None if slot.exists() else self.stand_in(language, tokenizer)
        return stand_in if stand_in and name in (DEFAULT, stand_in.name) else open_reference(slot)

    def stand_in(self, language: Language, tokenizer: str = WORD) -> Reference | None:
        """The language's starter reference, or the one that was made of wordfreq's frequencies."""
        slot = self.reference_slot(language.code, tokenizer, WORDFREQ)
        starter = open_starter(language) if tokenizer == WORD else None
        return starter or (open_reference(slot) if slot.exists() else None)

    def resources(
        self, language: Language, needs: Need, names: ResourceNames = ResourceNames(), seed: int = 0
    ) -> Resources:
        """Open what is needed. Raises MissingError, with the command, for what is not built."""
        names = replace(names, tokenizer=self.tokenizer_name(language, names.tokenizer))
        tokenizer = self.tokenizer(language, names.tokenizer)
        reference = index = None
        if Need.REFERENCE in needs:
            reference = self.reference(language, names.tokenizer, names.reference)
            name = DEFAULT if reference.name == STARTER else reference.name
            slot = self.reference_slot(language.code, names.tokenizer, name)
            _notice_changes(slot, reference.tokenizer, tokenizer)
        if Need.INDEX in needs:
            from workbench.index.search import open_index

            slot = self.index_slot(language.code, names.tokenizer, names.index)
            index = open_index(slot)
            _notice_changes(slot, index.tokenizer, tokenizer)
        return Resources(language, tokenizer, names.tokenizer, reference, index, seed)

    def with_stored(self, resources: Resources, kind: str, digest: str) -> Resources | None:
        """The resources with the reference or index that has this hash, whatever its name."""
        language, shelf = resources.language, "indexes" if kind == "index" else "references"
        if (starter := open_starter(language)) and starter.hash == digest:
            return replace(resources, maybe_reference=starter)
        for key in self.stored(shelf, language.code):
            slot = self._built_from_files(kind, shelf, language.code, *key)
            if slot.manifest().get("hash") == digest:
                if kind == "index":
                    from workbench.index.search import open_index

                    return replace(resources, maybe_index=open_index(slot))
                return replace(resources, maybe_reference=open_reference(slot))
        return None

    def is_needed_by_a_model(self, slot: Slot) -> bool:
        """Whether a stored model was trained with the reference or index in this slot."""
        digest = slot.manifest().get("hash")
        folders = (self._folder("models", *key) for key in self.stored("models"))
        details = (Slot(at, "model", "", "").manifest().get("details", {}) for at in folders)
        return any(digest in about.get("built_with", {}).values() for about in details)

    def _built_from_files(
        self, kind: str, shelf: str, lang: str, tokenizer: str, name: str
    ) -> Slot:
        command = f"workbench {kind} build FILE -l {lang}{_flags(tokenizer, name)}"
        folder = self._folder(shelf, lang, tokenizer, name)
        return Slot(folder, kind, _label(kind, lang, tokenizer, name), command)

    def _folder(self, *names: str) -> Path:
        """A name becomes a folder, so it must not be able to lead anywhere else."""
        for name in names:
            if not is_name(name):
                raise WorkbenchError(
                    f"{name!r} cannot be a name. Use up to 100 letters, digits and . + - _, "
                    "beginning with a letter or digit."
                )
        return self.home.joinpath(*names)


@lru_cache(maxsize=256)  # to say it once
def _notice_changes(slot: Slot, recorded: Tokenizer, current: Tokenizer) -> None:
    changed = [
        "rules for cutting words" if name == "rules" else name
        for name, value in vars(replace(current, library=recorded.library)).items()
        if value != getattr(recorded, name)
    ]
    if changed:
        notice(
            f"The {slot.label} keeps the {', '.join(changed)} that it was built with. "
            f"To use today's, run: {slot.command_to_run}"
        )


def kept_slot(slot: Slot) -> Slot:
    """Where the slot's present reference or index stays for stored models, once it is replaced."""
    digest = str(slot.manifest().get("hash"))
    return replace(slot, folder=slot.folder.parent / f"kept-{digest[:8]}")


def means_all(langs: Names) -> bool:
    return [code.lower() for code in split_names(langs)] == ["all"]


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name))


def _flags(tokenizer: str, name: str) -> str:
    tokenized = "" if tokenizer == WORD else f" --tokenizer {tokenizer}"
    return tokenized if name == DEFAULT else f"{tokenized} --name {name}"


def _label(kind: str, lang: str, tokenizer: str, name: str) -> str:
    label = f"{kind} for {lang}" if name == DEFAULT else f"{kind} '{name}' for {lang}"
    return label if tokenizer == WORD else f"{label} with the {tokenizer} tokenizer"
