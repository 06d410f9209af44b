"""Train a sentencepiece tokenizer, and store it under a name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.build.reference import read_corpus
from workbench.errors import WorkbenchError, notice
from workbench.io.files import expand_folders
from workbench.language import PIECES, Language
from workbench.runtime.workers import Workers
from workbench.text.pieces import import_sentencepiece, load_pieces
from workbench.text.tokenizer import LEMMA, SENTENCEPIECE, STEM, WORD, Tokenizer
from workbench.text.training import sample_text, train_pieces
from workbench.workspace import TOKENIZER_FORMAT, Workspace


def train_tokenizer(
    workspace: Workspace,
    lang: str,
    paths: list[Path],
    *,
    name: str = SENTENCEPIECE,
    size: int | None = None,
    columns: Sequence[str] = (),
    seed: int = 0,
    force: bool = False,
    workers: Workers = Workers(),
) -> dict[str, Any]:
    language = workspace.language(lang)
    if name.lower() in (WORD, STEM, LEMMA):
        raise WorkbenchError(f"The tokenizer '{name}' is built in. Choose another --name.")
    workspace.tokenizer_slot(language.code, name).check_free(force)
    import_sentencepiece()
    paths = expand_folders(paths)
    text = sample_text(read_corpus(paths, language, workers=workers, columns=columns), seed)
    model = train_pieces(text, language.tokenizer, size)
    about = {"source": [path.name for path in paths], "seed": seed, "characters": len(text)}
    tokenizer = store_tokenizer(workspace, language, model, about, name=name, force=force)
    command = workspace.reference_slot(language.code, name).command_to_run
    return {"name": name, "pieces": describe_pieces(tokenizer), "next": command}


def store_tokenizer(
    workspace: Workspace,
    language: Language,
    model: bytes,
    about: dict[str, object],
    *,
    name: str = SENTENCEPIECE,
    force: bool = False,
) -> Tokenizer:
    slot = workspace.tokenizer_slot(language.code, name)
    replaces = slot.exists()
    with slot.build(force) as draft:
        (draft.folder / PIECES).write_bytes(model)
        settings = {key: getattr(language.tokenizer, key) for key in ("spaced", "strip_accents")}
        draft.publish(TOKENIZER_FORMAT, about | settings)
    built = [*workspace.stored("references"), *workspace.stored("indexes")]
    if replaces and any(key[:2] == (language.code, name) for key in built):
        notice(
            "References and indexes keep the model that they were built with. "
            "Rebuild them with --force to use this one."
        )
    return workspace.tokenizer(language, name)


def describe_pieces(tokenizer: Tokenizer) -> str:
    pieces = load_pieces(tokenizer.pieces)
    size = f"{len(pieces.vocabulary):,} pieces"
    if not tokenizer.spaced:
        return size
    return f"{size}, with the endings {' '.join(f'-{each}' for each in pieces.endings) or 'none'}"
