"""Where things are stored."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from workbench.errors import WorkbenchError, unknown
from workbench.language import Language, language_folders, load_language
from workbench.methods.document import Need, Resources
from workbench.reference.counts import STARTER, Reference, open_reference, open_starter
from workbench.storage import MANIFEST, Slot
from workbench.text.tokenizer import Tokenizer

DEFAULT = "default"
WORD = "word"
_NAME = re.compile(r"\w[\w.+-]{0,99}(?<!\.)")


@dataclass(frozen=True)
class Choice:
    """Which of a language's tokenizers, references and indexes to use."""

    tokenizer: str = WORD
    reference: str = DEFAULT
    index: str = DEFAULT


@dataclass(frozen=True)
class Workspace:
    home: Path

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

    def language_codes(self) -> list[str]:
        return list(language_folders([self.home / "langs"]))

    def language(self, code: str) -> Language:
        return load_language(code, [self.home / "langs"])

    def tokenizer(self, language: Language, name: str = WORD) -> Tokenizer:
        if name != WORD:
            raise unknown("tokenizer", name, [WORD])
        return language.tokenizer

    def gold_slot(self, lang: str, name: str) -> Slot:
        command = f"workbench gold build -l {lang} --name {name} --from FILE"
        label = f"gold set '{name}' for {lang}"
        return Slot(self._folder("gold", lang, name), "gold", label, command)

    def reference_slot(self, lang: str, tokenizer: str = WORD, name: str = DEFAULT) -> Slot:
        return self._built_from_files("reference", "references", lang, tokenizer, name)

    def index_slot(self, lang: str, tokenizer: str = WORD, name: str = DEFAULT) -> Slot:
        return self._built_from_files("index", "indexes", lang, tokenizer, name)

    def model_slot(
        self, lang: str, method: str, tokenizer: str = WORD, name: str = DEFAULT
    ) -> Slot:
        command = f"workbench train -l {lang} -m {method} --gold NAME{_flags(tokenizer, name)}"
        label = _label(f"{method} model", lang, tokenizer, name)
        folder = self._folder("models", lang, tokenizer, method, name)
        return Slot(folder, "model", label, command)

    def stored(self, shelf: str) -> list[tuple[str, ...]]:
        """The keys of all that lies on a shelf: ("fi", "likey-topics") in "gold"."""
        depth = {"gold": 2, "references": 3, "indexes": 3, "models": 4}[shelf]
        manifests = (self.home / shelf).glob("*/" * depth + MANIFEST)
        return sorted(path.parent.relative_to(self.home / shelf).parts for path in manifests)

    def reference(
        self, language: Language, tokenizer: str = WORD, name: str = DEFAULT
    ) -> Reference:
        """The user's reference, or the language's starter until one is built."""
        slot = self.reference_slot(language.code, tokenizer, name)
        wants_starter = tokenizer == WORD and name in (DEFAULT, STARTER) and not slot.exists()
        return (open_starter(language) if wants_starter else None) or open_reference(slot)

    def resources(
        self, language: Language, needs: Need, choice: Choice | None = None, seed: int = 0
    ) -> Resources:
        """Open what is needed. Raises MissingError, with the command, for what is not built."""
        choice = choice or Choice()
        tokenizer = self.tokenizer(language, choice.tokenizer)
        reference = index = None
        if Need.REFERENCE in needs:
            reference = self.reference(language, choice.tokenizer, choice.reference)
        if Need.INDEX in needs:
            from workbench.index.search import open_index

            index = open_index(self.index_slot(language.code, choice.tokenizer, choice.index))
        return Resources(language, tokenizer, choice.tokenizer, reference, index, seed)

    def _built_from_files(
        self, kind: str, shelf: str, lang: str, tokenizer: str, name: str
    ) -> Slot:
        command = f"workbench {kind} build FILE -l {lang}{_flags(tokenizer, name)}"
        folder = self._folder(shelf, lang, tokenizer, name)
        return Slot(folder, kind, _label(kind, lang, tokenizer, name), command)

    def _folder(self, *names: str) -> Path:
        return self.home.joinpath(*map(check_name, names))


def check_name(name: str) -> str:
    """A name becomes a folder, so it must not be able to lead anywhere else."""
    if not _NAME.fullmatch(name):
        raise WorkbenchError(
            f"{name!r} cannot be a name. Use up to 100 letters, digits and . + - _, "
            "beginning with a letter or digit."
        )
    return name


def _flags(tokenizer: str, name: str) -> str:
    return f" --tokenizer {tokenizer}" * (tokenizer != WORD) + f" --name {name}" * (name != DEFAULT)


def _label(kind: str, lang: str, tokenizer: str, name: str) -> str:
    named = f" '{name}'" * (name != DEFAULT)
    return f"{kind}{named} for {lang}" + f" with the {tokenizer} tokenizer" * (tokenizer != WORD)
