"""The method `ranker+tags`. docs/tags.md describes it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import merge
from pathlib import Path
from typing import Any, Self

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.goldset.model import GoldDocument
from workbench.goldset.versions import first_versions
from workbench.io.files import check_files
from workbench.language import Language
from workbench.methods.base import BatchRanking, Execution, Keyphrase
from workbench.methods.document import Resources
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.variety import DECIMALS, Diversified, Explain, Penalties
from workbench.methods.supervised import Example, Trainer, TrainingPart
from workbench.methods.tags.features import FAMILIES
from workbench.methods.tags.known import NO_TAGS, KnownTags, LearnedTags, learn_tags
from workbench.methods.tags.table import TagTable, with_tags
from workbench.methods.tags.vocabulary import read_vocabulary
from workbench.store.slots import hash_file
from workbench.text.tokens import WordRules

_FOLDS = 10
_FOR_A_TERM, _FOR_A_WORD = 1.0, 0.5  # added to the shipped model's score


class _WithTags(Diversified):
    """Tags that are no candidates overlap with nothing, and join the others by their score."""

    def __init__(
        self, table: Table, scores: Floats, rows: Ints, penalties: Penalties, explain: Explain
    ) -> None:
        assert isinstance(table, TagTable)
        self._table, phrases = table, table.phrases
        rows = rows.take(np.lexsort((-scores.take(rows), phrases.documents.owners.take(rows))))
        # Two terms of a vocabulary may have the same words. The better one takes the candidate.
        inside = rows[table.is_candidate.take(rows)]
        places = (phrases.firsts * (phrases.lengths.max() + 1) + phrases.lengths).take(inside)
        inside = inside.take(np.unique(places, return_index=True)[1])
        super().__init__(table, scores, inside, penalties, explain)
        apart = rows[~np.isin(rows, inside)]
        bounds = phrases.documents.owners.take(apart).searchsorted(np.arange(1, len(self._orders)))
        score_of = scores.data
        self._orders = [
            merge(order, ((row, 0.0) for row in own.data), key=lambda c: c[1] - score_of[c[0]])
            for order, own in zip(self._orders, np.split(apart, bounds), strict=True)
        ]

    def _made(self, rows: Sequence[int], losses: Sequence[float]) -> list[Keyphrase]:
        made, table = super()._made(rows, losses), self._table
        columns = (table.tags, table.is_candidate, *table.occurrences)
        about = zip(*(column.take(rows).tolist() for column in columns), strict=True)
        for place, (tag, is_candidate, start, end) in enumerate(about):
            if tag >= 0:
                (name, term_id, _), phrase = table.known.terms[tag], made[place]
                why = phrase.features if is_candidate else _without_text(phrase.features)
                spans = table.spans[start:end]
                made[place] = Keyphrase(name, phrase.score, spans, why, None, name, term_id or None)
        return made

    def _candidates(self, document: int) -> list[str]:
        tags = self._table.tags[slice(*self._phrases.documents.pairs[document])].tolist()
        pairs = zip(tags, super()._candidates(document), strict=True)
        return [text if tag < 0 else self._table.known.terms[tag].name for tag, text in pairs]


def _without_text(parts: Mapping[str, float | None] | None) -> dict[str, float | None] | None:
    """The text's features say nothing of a tag that is no candidate, so theirs are one part."""
    if parts is None:
        return None
    own = {family: part for family, part in parts.items() if family in FAMILIES}
    rest = sum(part or 0 for family, part in parts.items() if family not in FAMILIES)
    return own | {"base": round(rest, DECIMALS)}


@dataclass(frozen=True)
class RankerTags(Ranker):
    name = "ranker+tags"
    summary = "ranker, with the tags of its training documents and the terms of a vocabulary"
    execution = Execution(batch_characters=75_000)
    ranking_type = _WithTags
    learns_absent_gold = True

    vocabulary: str = ""
    closed: bool = False
    _tags: Mapping[str, LearnedTags] = field(
        default_factory=dict, repr=False, kw_only=True, compare=False
    )
    # While it trains, by a document's id(): the tags without its fold, and those of its gold.
    _held_out: Mapping[int, tuple[KnownTags, Ints]] = field(
        default_factory=dict, repr=False, kw_only=True, compare=False
    )

    @property
    def version(self) -> str:
        return "+".join(filter(None, (super().version, self.vocabulary and hash_file(self._path))))

    @property
    def model_options(self) -> dict[str, Any]:
        """A model holds its vocabulary and whether it is closed, but both may be changed later."""
        return {"lexicon": self.lexicon}

    def check(self, language: Language) -> tuple[str, ...]:
        self._learned(language)
        return ()

    def load(self, resources: Resources) -> None:
        self._known(resources.tokenizer_for(self.needs), resources.language)

    def with_shipped_model(self) -> Self | None:
        return super().with_shipped_model() if self.vocabulary else None

    def after_reading(self, parts: Sequence[TrainingPart], seed: int) -> Self:
        by_language: dict[str, list[GoldDocument]] = defaultdict(list)
        resources = {part.resources.language.code: part.resources for part in parts}
        for part in parts:
            if self._may_learn_words(part):
                spelled = (document for document in part.documents if not document.stemmed)
                by_language[part.resources.language.code] += spelled
        tags, held_out = {}, {}
        for code, own in resources.items():
            tags[code] = self._learned(own.language)
            if documents := by_language[code]:
                firsts = first_versions(documents)
                folds = [documents[first].draw("tags", seed) % _FOLDS for first in firsts]
                given = tags[code].terms, own.tokenizer_for(self.needs), own.language
                tags[code], without = learn_tags(documents, np.array(folds), *given)
                gold = np.split(tags[code].tagged.indices, tags[code].tagged.indptr[1:-1])
                for document, fold, numbers in zip(documents, folds, gold, strict=True):
                    held_out[id(document)] = without[fold], numbers
        return replace(self, _tags=tags, _held_out=held_out)

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        trees = super().trainer(expected, seed)

        def add(example: Example) -> None:
            table = example.table
            assert isinstance(table, Table)
            if len(table.phrases) and not trees.is_full():
                known, gold = self._held_out.get(id(example.document), (None, None))
                known = known or self._known(table.phrases.tokens.tokenizer, table.language)
                table = with_tags(table, known, closed=False)
                labels = table.is_candidate & example.labels.take(table.candidates)
                if gold is not None:
                    labels = np.where(table.is_tag, np.isin(table.tags, gold), labels)
                example = replace(example, table=table, labels=labels)
            trees.add(example)

        return Trainer(add, lambda: replace(trees.finish(), _held_out={}), trees.is_full)

    def save_model(self, folder: Path) -> dict[str, Any]:
        tags = {code: known.to_json() for code, known in self._tags.items()}
        return super().save_model(folder) | {"tags": tags, "closed": self.closed}

    def load_model(self, model: dict[str, Any], folder: Path) -> Self:
        tags = {code: LearnedTags.from_json(known) for code, known in model["tags"].items()}
        closed = self.closed if "closed" in self.typed_options else bool(model["closed"])
        return replace(super().load_model(model, folder), _tags=tags, closed=closed)

    def _known(self, tokenizer: WordRules, language: Language) -> KnownTags:
        return _prepared(self._learned(language), tokenizer, language)

    def _learned(self, language: Language) -> LearnedTags:
        known = self._tags.get(language.code, NO_TAGS)
        if not self.vocabulary:
            return known
        check_files([self._path])
        status = self._path.stat()
        return _with_vocabulary(known, self._path, language, status.st_mtime_ns, status.st_size)

    @property
    def _path(self) -> Path:
        return Path(self.vocabulary).expanduser().absolute()

    def _rankings(self, table: Table, explain: bool) -> BatchRanking:
        if len(table.phrases):
            known = self._known(table.phrases.tokens.tokenizer, table.language)
            table = with_tags(table, known, self.closed, not self._model.is_shipped)
        return super()._rankings(table, explain)

    def _terms(self, table: Table) -> dict[str, Floats]:
        if not self._model.is_shipped:
            return super()._terms(table)
        return super()._terms(table) | {"known_tag": _FOR_A_TERM * table.is_tag}


@lru_cache(maxsize=16)
def _with_vocabulary(
    known: LearnedTags, path: Path, language: Language, *state: int
) -> LearnedTags:
    """The file is read once in each process, and again when its `state` changes."""
    return known.with_vocabulary(read_vocabulary(path, language), language)


_prepared = lru_cache(maxsize=16)(KnownTags.of)
