"""Learn how a language is cut into words: add a language, or train a tokenizer."""

import json
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

from workbench.build.options import LanguageOptions, TokenizerOptions
from workbench.build.resources import read_texts, store_reference
from workbench.errors import WorkbenchError, notice
from workbench.io.files import expand_folders
from workbench.language import (
    CODE,
    PIECES,
    SETTINGS,
    STOP_LIST,
    Language,
    command_to_add,
    language_tag,
    read_language,
    shipped_folder,
    wordfreq_languages,
)
from workbench.reference.counts import WORDFREQ, Reference
from workbench.reference.wordfreq import WordList
from workbench.store.slots import check_writable, replacing
from workbench.text import characters, pieces, survey
from workbench.text.morphology import SNOWBALL_NAMES
from workbench.text.tokenizer import LEMMA, SENTENCEPIECE, STEM, WORD, Tokenizer
from workbench.workspace import TOKENIZER_FORMAT, Workspace

_FEW_WORDS = 100_000
_MIN_SPACED_SHARE = 0.3
_DRAWN = "# From the corpus: frequent, short and evenly spread words, the most frequent first."
_LISTED = "# From stopwordsiso (MIT licence), or wordfreq's commonest words, with a model's edits."
_ADVICE = "# Take out the content words, and add the function words that are missing."


def add_language(
    workspace: Workspace, code: str, paths: list[Path] | None, options: LanguageOptions
) -> dict[str, Any]:
    """The language appears last, so that a failure leaves none that is half made."""
    code = _free_code(workspace, code, options.force)
    tokenizer, size, seed = options.tokenizer, options.vocab_size, options.seed
    for folder in workspace.home / "langs", workspace.reference_slot(code).folder:
        check_writable(folder)
    listed = WordList.of(code, command_to_add(code)) if paths is None else None
    paths = expand_folders(paths or [], with_gold=True)
    source = [path.name for path in paths] or [WORDFREQ]
    with TemporaryDirectory() as scratch, TemporaryFile("w+", encoding="utf-8") as copy:
        draft = Path(scratch)
        bare = Language(code, draft, code, Tokenizer())
        corpus = read_texts(paths, bare, options.wrapped, options.text_columns, options.workers)
        # A dump is slow to read twice, and a pipe cannot be.
        passages = _copied(listed.sentences() if listed else corpus, copy)
        text = unicodedata.normalize("NFC", survey.sample_text(passages, seed))
        spaced = _is_spaced(text, tokenizer)
        dictionary = not (spaced or tokenizer or size) and pieces.has_dictionary(text)
        settings = Tokenizer(joiners=survey.joiners(text), spaced=spaced, dictionary=dictionary)
        model = b""
        if tokenizer == SENTENCEPIECE or not (spaced or dictionary):
            model = survey.train_pieces(text, settings, size)
        named = replace(bare, name=options.name or "", tokenizer=settings)
        _write_folder(named, text, model, listed)
        language = read_language(code, draft)

        def count(name: str) -> Reference:
            copy.seek(0)
            given = {"tokenizer": name, "min_count": options.min_count, "workers": options.workers}
            again, origin = map(json.loads, copy), listed or source
            return store_reference(workspace, language, again, origin, force=True, **given)

        reference = count(WORD)
        if model and settings.spaced:
            about = {"source": source, "seed": seed, "characters": len(text)}
            _store_tokenizer(workspace, language, model, about, SENTENCEPIECE)
            count(SENTENCEPIECE)
        _publish(draft, workspace.home / "langs" / code)
    if reference.words < _FEW_WORDS:
        notice(
            f"The corpus has only {reference.words:,} words. "
            f"The reference and the stop list need {_FEW_WORDS:,} or more to be of much use."
        )
    words, own = language.tokenizer, workspace.reference_slot(code)
    if listed:
        kept = f"Your {own.label} stays in use. For wordfreq's, give --reference wordfreq."
        notice(kept if own.exists() else reference.caveat)
    return {
        "lang": code,
        "name": language.name,
        "folder": str(workspace.language(code).folder),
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
    return f"by sentencepiece, {_describe_pieces(tokenizer)}"


def _free_code(workspace: Workspace, code: str, force: bool) -> str:
    tag = language_tag(code)
    if not CODE.fullmatch(tag):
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
        prose = characters.encodable(passage)
        copy.write(json.dumps(prose, ensure_ascii=False) + "\n")
        yield prose


def _is_spaced(text: str, tokenizer: str | None) -> bool:
    if not any(map(str.isalpha, text)):
        raise WorkbenchError("The corpus has no words. Give files that hold running text.")
    if tokenizer == WORD:
        return True
    if pieces.in_unspaced_script(text):
        return False
    spaced = bool(Tokenizer().tokenize(text).is_joined.mean() >= _MIN_SPACED_SHARE)
    if not (spaced or tokenizer):
        raise WorkbenchError(
            "The corpus has hardly any spaces between words. Give running text, not a list or "
            "a table. If the language is written without spaces, add --tokenizer sentencepiece."
        )
    return spaced


def _write_folder(draft: Language, text: str, model: bytes, listed: WordList | None) -> None:
    code, folder, settings = draft.code, draft.folder, draft.tokenizer
    stemmer, known = SNOWBALL_NAMES.get(draft.base_code, ""), wordfreq_languages().get(code, {})
    values = {
        "name": " ".join(draft.name.split()) or known.get("name") or stemmer.capitalize() or code,
        "stemmer": stemmer if settings.spaced else "",
        "elisions": known.get("elisions", []),
        "code_page": known.get("code_page", ""),
        "link_trail": f"a-z{survey.small_letters(text)}" if settings.spaced else "",
        **{key: getattr(settings, key) for key in ("spaced", "dictionary", "joiners")},
    }
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    template = (shipped_folder() / "new-language.toml.in").read_text("utf-8")
    table = template.format(wiki=code, dump=f"{code.replace('-', '_')}wiki", **quoted)
    (folder / SETTINGS).write_text(table, encoding="utf-8", errors="replace")
    if model and not settings.spaced:
        (folder / PIECES).write_bytes(model)
        settings = replace(settings, pieces=pieces.pack_pieces(model))

    def derive() -> list[str]:
        return survey.function_words(settings.tokenize(text))

    origin, words = (_LISTED, listed.stop_words(derive)) if listed else (_DRAWN, derive())
    (folder / STOP_LIST).write_text("\n".join([origin, _ADVICE, *words, ""]), encoding="utf-8")


def _publish(draft: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == SETTINGS):
        target = folder / file.name
        if target.exists() and target.read_bytes() != file.read_bytes():
            backup = shutil.copyfile(target, f"{target}.bak")
            notice(f"The former {file.name} is kept as {backup}.")
        with replacing(target) as aside:
            shutil.copyfile(file, aside)


def train_tokenizer(
    workspace: Workspace, language: Language, paths: list[Path], options: TokenizerOptions
) -> dict[str, Any]:
    name, seed = options.name, options.seed
    if name.lower() in (WORD, STEM, LEMMA):
        raise WorkbenchError(f"The tokenizer '{name}' is built in. Choose another --name.")
    workspace.tokenizer_slot(language.code, name).check_free(options.force)
    pieces.import_sentencepiece()
    paths = expand_folders(paths, with_gold=True)
    corpus = read_texts(paths, language, False, options.text_columns, options.workers)
    text = survey.sample_text(corpus, seed)
    model = survey.train_pieces(text, language.tokenizer, options.vocab_size)
    about = {"source": [path.name for path in paths], "seed": seed, "characters": len(text)}
    _store_tokenizer(workspace, language, model, about, name)
    command = workspace.reference_slot(language.code, name).command_to_run
    learned = _describe_pieces(workspace.tokenizer(language, name))
    return {"name": name, "pieces": learned, "next": command}


def _store_tokenizer(
    workspace: Workspace, language: Language, model: bytes, about: dict[str, Any], name: str
) -> None:
    slot = workspace.tokenizer_slot(language.code, name)
    replaces = slot.exists()
    with slot.build(force=True) as draft:
        (draft.folder / PIECES).write_bytes(model)
        settings = {key: getattr(language.tokenizer, key) for key in ("spaced", "strip_accents")}
        draft.publish(TOKENIZER_FORMAT, about | settings)
    built = (workspace.stored(shelf, language.code) for shelf in ("references", "indexes"))
    if replaces and any(tokenizer == name for keys in built for tokenizer, _ in keys):
        notice(
            "References and indexes keep the model that they were built with. "
            "Rebuild them with --force to use this one."
        )


def _describe_pieces(tokenizer: Tokenizer) -> str:
    model = pieces.load_pieces(tokenizer.pieces)
    size = f"{len(model.vocabulary):,} pieces"
    if not tokenizer.spaced:
        return size
    return f"{size}, with the endings {' '.join(f'-{end}' for end in model.endings) or 'none'}"
