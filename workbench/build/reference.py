"""Build a reference from the user's corpus."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.build.options import ReferenceOptions
from workbench.errors import notice
from workbench.extraction.detection import LanguageCheck
from workbench.io.files import expand_folders
from workbench.language import Language
from workbench.options import DEFAULT
from workbench.reference.build import build_counts
from workbench.reference.corpus import read_corpus
from workbench.reference.counts import FORMAT, Reference, open_reference, open_starter
from workbench.text.tokenizer import WORD
from workbench.workspace import Workspace


def build_reference(
    workspace: Workspace, language: Language, paths: list[Path], options: ReferenceOptions
) -> Reference:
    paths = expand_folders(paths)
    corpus = read_corpus(paths, language, options.wrapped, options.text_columns, options.workers)
    text = LanguageCheck(workspace, language).watch(corpus, str, notice)
    reference = store_reference(workspace, language, text, [p.name for p in paths], **vars(options))
    is_usual = (options.tokenizer, options.name) == (WORD, DEFAULT)
    starter = open_starter(language) if is_usual else None
    if starter and reference.words < starter.words / 2:
        notice(
            f"This corpus is far smaller than the starter reference ({starter.words:,} words), "
            "whose place it takes. To use the starter, give --reference starter, or delete "
            f"{workspace.reference_slot(language.code).folder}"
        )
    return reference


def store_reference(
    workspace: Workspace, language: Language, text: Iterable[str], source: object, **given: Any
) -> Reference:
    """Count the text. The keywords are fields of `ReferenceOptions`."""
    options = ReferenceOptions(**given)
    tokenizer = workspace.tokenizer_name(language, options.tokenizer)
    settings = workspace.tokenizer(language, tokenizer)
    slot = workspace.reference_slot(language.code, tokenizer, options.name)
    with slot.build(options.force) as draft:
        details = build_counts(text, settings, draft.folder, options.min_count, options.workers)
        draft.publish(FORMAT, {"source": source, **details})
    return open_reference(slot)
