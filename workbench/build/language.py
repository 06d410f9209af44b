"""Add a language to the workspace, from nothing but a corpus."""

import json
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from workbench.build.reference import read_corpus, store_reference
from workbench.build.tokenizer import describe_pieces, store_tokenizer
from workbench.errors import WorkbenchError, notice, unknown
from workbench.io.files import expand_folders
from workbench.language import PIECES, SETTINGS, STOP_LIST, Language, language_tag, read_language
from workbench.reference.counts import Reference
from workbench.runtime.workers import Workers
from workbench.store.slots import check_writable, replacing
from workbench.text import survey
from workbench.text.pieces import pack_pieces
from workbench.text.stemming import SNOWBALL_NAMES
from workbench.text.tokenizer import SENTENCEPIECE, WORD, Tokenizer
from workbench.text.training import sample_text, train_pieces
from workbench.text.unspaced import has_dictionary, in_unspaced_script
from workbench.workspace import Workspace

_CODE = re.compile(r"(?!all$|auto$)[a-z][a-z0-9]{1,19}(-[a-z0-9]{1,19}){0,3}")
_FEW_WORDS = 100_000
_SETTINGS = """\
# Written by `workbench languages add`, and yours to edit: docs/languages.md explains each setting.
name = {name}
stemmer = {stemmer}
# To read files in the language's Windows encoding, name it:
# code_page = "cp1250"

[tokenizer]
spaced = {spaced}
dictionary = {dictionary}
joiners = {joiners}
elisions = []
possessives = []
abbreviations = []

[wikipedia]
host = "{wiki}.wikipedia.org"
dump_url = "https://dumps.wikimedia.org/other/mediawiki_content_current/{dump}/{{month}}/xml/bzip2/SHA256SUMS"
old_dump_url = "https://dumps.wikimedia.org/{dump}/latest/{dump}-latest-pages-articles-multistream.xml.bz2"
link_trail = {link_trail}
# Fill these two in before you build gold: the headings like "See also" and "References" that
# end an article's prose, and patterns for the titles of days, years and centuries.
closing_sections = []
calendar_patterns = ['\\d{{1,4}}']
# For cleaner gold, add series_patterns, list_patterns, disambiguation_templates and link_templates.
"""
_STOP_LIST_HEAD = """\
# Drawn from the corpus: frequent, short words that are spread evenly. The most frequent first.
# Take out the content words, and add the function words that are missing.
"""


def add_language(
    workspace: Workspace,
    code: str,
    paths: list[Path],
    *,
    name: str | None = None,
    tokenizer: str | None = None,
    size: int | None = None,
    min_count: int = 1,
    wrapped: bool = False,
    columns: Sequence[str] = (),
    seed: int = 0,
    force: bool = False,
    workers: Workers = Workers(),
) -> dict[str, Any]:
    """The language appears last, so that a failure leaves none that is half made."""
    code = _free_code(workspace, code, force)
    if tokenizer not in (None, WORD, SENTENCEPIECE):
        raise unknown("tokenizer for a new language", tokenizer, [WORD, SENTENCEPIECE])
    for folder in workspace.home / "langs", workspace.reference_slot(code).folder:
        check_writable(folder)
    paths = expand_folders(paths)
    source = [path.name for path in paths]
    with TemporaryDirectory() as scratch, TemporaryFile("w+", encoding="utf-8") as copy:
        draft = Path(scratch)
        bare = Language(code, draft, code, Tokenizer())
        corpus = read_corpus(paths, bare, wrapped, workers, columns)
        # A dump is slow to read twice, and a pipe cannot be.
        text = unicodedata.normalize("NFC", sample_text(_copied(corpus, copy), seed))
        spaced = _is_spaced(text, tokenizer)
        dictionary = not (spaced or tokenizer or size) and has_dictionary(text)
        settings = Tokenizer(joiners=survey.joiners(text), spaced=spaced, dictionary=dictionary)
        model = b""
        if tokenizer == SENTENCEPIECE or not (spaced or dictionary):
            model = train_pieces(text, settings, size)
        _write_module(draft, code, name, text, settings, model)
        language = read_language(code, draft)

        def count(name: str) -> Reference:
            copy.seek(0)
            return store_reference(
                workspace,
                language,
                map(json.loads, copy),
                source,
                tokenizer=name,
                min_count=min_count,
                force=True,
                workers=workers,
            )

        reference = count(WORD)
        if model and settings.spaced:
            about = {"source": source, "seed": seed, "characters": len(text)}
            store_tokenizer(workspace, language, model, about, force=True)
            count(SENTENCEPIECE)
        _publish(draft, workspace.home / "langs" / code)
    if reference.words < _FEW_WORDS:
        notice(
            f"The corpus has only {reference.words:,} words. "
            f"The reference and the stop list need {_FEW_WORDS:,} or more to be of much use."
        )
    added = workspace.language(code)
    words = added.tokenizer
    return {
        "lang": code,
        "name": added.name,
        "folder": str(added.folder),
        "segmentation": _segmentation(words),
        "stemmer": words.stemmer,
        "stopwords": len(words.stopwords),
        "words": reference.words,
    }


def _segmentation(tokenizer: Tokenizer) -> str:
    if tokenizer.dictionary:
        return f"by the dictionaries of {tokenizer.library}"
    if tokenizer.spaced:
        return "between spaces"
    return f"by sentencepiece, {describe_pieces(tokenizer)}"


def _free_code(workspace: Workspace, code: str, force: bool) -> str:
    tag = language_tag(code)
    if not _CODE.fullmatch(tag):
        raise WorkbenchError(
            f"{code!r} cannot be a language's code. Use that of its Wikipedia, like pl or zh-yue."
        )
    if tag in workspace.language_codes() and not force:
        raise WorkbenchError(
            f"The language {tag} exists already. To give it another reference, run: "
            f"workbench reference build FILE -l {tag}\nTo replace its settings too, add --force."
        )
    return tag


def _copied(passages: Iterable[str], copy: IO[str]) -> Iterator[str]:
    for passage in passages:
        prose = passage.encode(errors="replace").decode()  # without lone surrogates
        copy.write(json.dumps(prose, ensure_ascii=False) + "\n")
        yield prose


def _is_spaced(text: str, tokenizer: str | None) -> bool:
    if not any(map(str.isalpha, text)):
        raise WorkbenchError("The corpus has no words. Give files that hold running text.")
    if tokenizer == WORD:
        return True
    if in_unspaced_script(text):
        return False
    spaced = survey.has_spaces(Tokenizer().tokenize(text))
    if not (spaced or tokenizer):
        raise WorkbenchError(
            "The corpus has hardly any spaces between words. Give running text, not a list or "
            "a table. If the language is written without spaces, add --tokenizer sentencepiece."
        )
    return spaced


def _write_module(
    folder: Path, code: str, name: str | None, text: str, settings: Tokenizer, model: bytes
) -> None:
    base = code.split("-")[0]
    stemmer = SNOWBALL_NAMES.get(base, "")
    values = {
        "name": " ".join((name or "").split()) or stemmer.capitalize() or code,
        "stemmer": stemmer if settings.spaced else "",
        "spaced": settings.spaced,
        "dictionary": settings.dictionary,
        "joiners": settings.joiners,
        "link_trail": f"a-z{survey.small_letters(text)}" if settings.spaced else "",
    }
    table = _SETTINGS.format(
        wiki=code,
        dump=f"{code.replace('-', '_')}wiki",
        **{key: json.dumps(value, ensure_ascii=False) for key, value in values.items()},
    )
    (folder / SETTINGS).write_text(table, encoding="utf-8", errors="replace")
    if model and not settings.spaced:
        (folder / PIECES).write_bytes(model)
        settings = replace(settings, pieces=pack_pieces(model))
    words = survey.function_words(settings.tokenize(text))
    stop_list = _STOP_LIST_HEAD + "".join(f"{word}\n" for word in words)
    (folder / STOP_LIST).write_text(stop_list, encoding="utf-8")


def _publish(draft: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == SETTINGS):
        target = folder / file.name
        if target.exists() and target.read_bytes() != file.read_bytes():
            backup = shutil.copyfile(target, f"{target}.bak")
            notice(f"The former {file.name} is kept as {backup}.")
        with replacing(target) as aside:
            shutil.copyfile(file, aside)
