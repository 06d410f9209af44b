"""Real text with word classes, from which scripts/word_classes.py learns.

spaCy tags the languages whose models may be used commercially. Its Greek and Italian models may
not, so those two get their tags from scripts/transfer_tags.py.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from defusedxml.ElementTree import parse

from workbench.arrays import Ints
from workbench.errors import WorkbenchError
from workbench.goldset.model import TEST
from workbench.io.files import read_lines
from workbench.language import Language
from workbench.reference.build import passages
from workbench.runtime.workers import Workers, chunks
from workbench.text.tokens import Tokens
from workbench.text.word_classes import WordClass
from workbench.wiki.sources import read_articles
from workbench.workspace import Workspace

if TYPE_CHECKING:
    from spacy.tokens import Token

SPACY_MODELS = {
    "en": "en_core_web_md",
    **{code: f"{code}_core_news_md" for code in ("da", "de", "es", "fi", "fr", "nl", "pt", "sv")},
}
_WIKIPEDIA = {
    "de": ("background-2022.jsonl.xz",),
    "el": ("wikivoyage-head.xml.bz2", "elwiki-20230501-head.xml.bz2"),
    "en": ("wikispeedia-2007.jsonl.xz",),
    "es": ("countries-2012.jsonl.xz",),
    "fr": ("assessed-background.jsonl.xz",),
    "it": ("itwiki-2013-head.xml.bz2",),
    "pt": ("linked-core.jsonl.xz",),
    "sv": ("early-articles-2011.jsonl.xz",),
}
_BERLIN = ("berlin-sample.xml.bz2",)
_TRAINING_SPLITS = {"en": "papyrus-en"}
_ARTICLES, _ARTICLE_CHARACTERS = 4_000, 12_000
_SENTENCE_WORDS = range(3, 45)
_SENTENCE_END = re.compile(r"\n+|(?<=[^\W\d_]{3}[.!?]) +")
_SPACE_OF_TOKENISING = re.compile(r" (?=[,.;:!?)]|' ?s\b)|(?<=[(¿¡]) |(?<=[^\W\d_s]') (?=\w)")
_WORD = re.compile(r"[^\W\d_]+")
_GNOME_HELP = Path(os.environ.get("GNOME_HELP", "/usr/share/help"))
_EVERYDAY_WORDS, _SIMILAR_AMONG = 30_000, 20_000
_OCCURRENCES_WANTED = 4  # of each word
_CLASSES = {
    "NOUN": WordClass.NOUN,
    "PROPN": WordClass.NAME,
    "ADJ": WordClass.ADJECTIVE,
    "ADV": WordClass.ADVERB,
    "ADP": WordClass.PREPOSITION,
    "DET": WordClass.DETERMINER,
    "PRON": WordClass.PRONOUN,
    "CCONJ": WordClass.CONJUNCTION,
    "NUM": WordClass.NUMBER,
}


@dataclass(frozen=True)
class Tagged:
    sentences: list[str]
    classes: Ints  # a WordClass for each character of `text`

    @property
    def text(self) -> str:
        return "".join(f"{sentence}\n\n" for sentence in self.sentences)

    def of_tokens(self, tokens: Tokens) -> Ints:
        """A word that spaCy splits has its last part's class, unless that is a clitic."""
        starts, ends = tokens.source.source_spans(tokens.starts, tokens.ends)
        first, last = self.classes[starts], self.classes[ends - 1]
        has_clitic = np.isin(last, (WordClass.PRONOUN, WordClass.OTHER, WordClass.NUMBER))
        return np.where(has_clitic, first, last)

    def __add__(self, other: Self) -> "Tagged":
        return Tagged(self.sentences + other.sentences, np.append(self.classes, other.classes))

    def save(self, path: Path) -> None:
        np.savez_compressed(path, text=np.frombuffer(self.text.encode(), "u1"), tags=self.classes)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(stored["text"].tobytes().decode().split("\n\n")[:-1], stored["tags"])


def sample_sentences(workspace: Workspace, language: Language, data: Path, words: int) -> list[str]:
    """Sentences of so many words in all, chosen so that they hold the most common words."""
    sentences = sorted(set(_sentences(workspace, language, data)))
    Random(0).shuffle(sentences)
    split = [_WORD.findall(sentence.lower()) for sentence in sentences]
    counts = Counter(word for sentence in split for word in sentence)
    taken: Counter[str] = Counter()
    chosen: dict[int, None] = {}
    for fewest in (30, 10, 4, 2, 1):
        for number, sentence in enumerate(split):
            is_wanted = any(
                counts[word] >= fewest and taken[word] < _OCCURRENCES_WANTED for word in sentence
            )
            if words > 0 and is_wanted and number not in chosen:
                chosen[number] = None
                taken.update(sentence)
                words -= len(sentence)
    return [sentences[number] for number in sorted(chosen)]


def _sentences(workspace: Workspace, language: Language, data: Path) -> Iterator[str]:
    for text in _texts(workspace, language, data):
        for sentence in _SENTENCE_END.split(text):
            if len(parts := sentence.split()) in _SENTENCE_WORDS and "|" not in sentence:
                yield " ".join(parts)


def _texts(workspace: Workspace, language: Language, data: Path) -> Iterator[str]:
    """All may be used commercially, and none is a document that a report scores."""
    code = language.code
    for line in passages(read_lines(data / "europarl" / f"{code}.txt.xz")):
        yield _SPACE_OF_TOKENISING.sub("", line)
    stored = workspace.stored("gold")
    gold = [workspace.gold(*key) for key in stored if key[0] == code and "wiki" in key[1]]
    scored = {document.title for gold_set in gold for document in gold_set.documents}
    files = [data / "wikipedia" / code / name for name in _WIKIPEDIA.get(code, _BERLIN)]
    for article in islice(read_articles(files, language, Workers(1)), _ARTICLES):
        if article.title not in scored:
            yield article.text[:_ARTICLE_CHARACTERS]
    if name := _TRAINING_SPLITS.get(code):
        documents = workspace.gold(code, name).documents
        yield from (document.text for document in documents if document.split not in (TEST, "dev"))


def instructions(code: str) -> list[str]:
    """Sentences of GNOME's help. Speeches and articles hardly ever use the imperative."""

    def paragraphs(folder: str) -> set[str]:
        pages = sorted((_GNOME_HELP / folder / "gnome-help").glob("*.page"))
        found = (element for page in pages for element in parse(page).findall(".//{*}p"))
        return {" ".join("".join(element.itertext()).split()) for element in found}

    english = paragraphs("C")
    if not english:
        raise WorkbenchError(f"{_GNOME_HELP} lacks GNOME's help. Install gnome-user-docs.")
    own = english if code == "en" else paragraphs(code) - english
    sentences = {sentence for text in own for sentence in _SENTENCE_END.split(text)}
    return sorted(sentence for sentence in sentences if len(sentence.split()) in _SENTENCE_WORDS)


def with_everyday_words(sentences: list[str], code: str) -> list[str]:
    """Copies of some sentences, in which common words that they lack replace similar ones.

    The words come from wordfreq (Speer 2022), and spaCy's vectors tell which are similar.
    """
    from wordfreq import top_n_list

    vocabulary, random = _spacy(SPACY_MODELS[code]).vocab, Random(0)
    counts = Counter(word for sentence in sentences for word in _WORD.findall(sentence))
    present = [word for word, count in counts.most_common(_SIMILAR_AMONG) if len(word) > 3]
    listed = (w for w in top_n_list(code, _EVERYDAY_WORDS) if w.isalpha() and len(w) > 3)
    lacking = [word for word in listed if counts[word] + counts[word.title()] < 3]
    present, lacking = ([w for w in ws if vocabulary.has_vector(w)] for ws in (present, lacking))
    targets = np.array([vocabulary.get_vector(word) for word in present])
    targets /= np.linalg.norm(targets, axis=1, keepdims=True) + 1e-9
    substitutes: dict[str, list[str]] = defaultdict(list)
    for batch in chunks(lacking, 1_000):
        similarity = np.array([vocabulary.get_vector(word) for word in batch]) @ targets.T
        for word, nearest in zip(batch, (-similarity).argpartition(5)[:, :5].tolist(), strict=True):
            for number in nearest:
                substitutes[present[number]].append(word)
    for words in substitutes.values():
        random.shuffle(words)

    def substitute(word: re.Match[str]) -> str:
        new = substitutes[word[0]].pop() if substitutes.get(word[0]) else word[0]
        return new.title() if word[0].istitle() else new

    copies = []
    for sentence in sorted(sentences, key=len):
        if sum(bool(substitutes.get(word)) for word in _WORD.findall(sentence)) > 1:
            copies.append(_WORD.sub(substitute, sentence))
    return copies


@cache
def _spacy(model: str) -> Any:
    import spacy

    return spacy.load(model, exclude=["parser", "ner", "lemmatizer", "trainable_lemmatizer"])


def tag_with_spacy(sentences: list[str], code: str) -> Tagged:
    parts = []
    for tagged in _spacy(SPACY_MODELS[code]).pipe(sentences, batch_size=64):
        classes = np.full(len(tagged.text) + 2, WordClass.OTHER, np.uint8)
        for word in tagged:
            classes[word.idx : word.idx + len(word)] = class_of(word)
        parts.append(classes)
    return Tagged(sentences, np.concatenate(parts))


def class_of(word: "Token") -> WordClass:
    if word.pos_ not in ("VERB", "AUX"):
        return _CLASSES.get(word.pos_, WordClass.OTHER)
    form = word.morph.get("VerbForm", [])
    if "Fin" in form:
        return WordClass.FINITE_VERB
    return WordClass.PARTICIPLE if {"Part", "Ger"} & set(form) else WordClass.INFINITIVE
