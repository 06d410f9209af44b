"""The method `ranker+tags`. docs/tags.md describes it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from heapq import merge
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.goldset.versions import first_versions
from workbench.io.files import check_files
from workbench.language import Language
from workbench.methods.base import BatchRanking, Execution, Keyphrase
from workbench.methods.document import Resources
from workbench.methods.ranker.method import Ranker
from workbench.methods.ranker.table import Table
from workbench.methods.ranker.variety import DECIMALS, Chosen, Diversified, Penalties
from workbench.methods.supervised import Example, Trainer, TrainingPart
from workbench.methods.tags.known import NO_TAGS, KnownTags, LearnedTags, learn_tags
from workbench.methods.tags.table import FAMILIES, TagTable, with_tags
from workbench.methods.tags.vocabulary import read_vocabulary
from workbench.store.slots import hash_file
from workbench.text.tokens import WordRules

_FOLDS = 10
_FOR_A_TERM, _FOR_A_WORD = 1.5, 0.5  # what a term adds to the score of the shipped model
# With few training documents, the trees overrate a tag that the text lacks. It loses this much,
# and half as much with so many documents.
_LOSS_IF_ABSENT, _FEW_DOCUMENTS = 0.7, 150


class _HeldOut(NamedTuple):
    """A training document's fold, what the other folds tell, and the numbers of its own tags."""

    fold: int
    known: KnownTags
    gold: Ints


class TagRanking(Diversified):
    """Tags that are no candidates overlap with nothing, and join the others by their score."""

    _table: TagTable

    def _in_order(self, rows: Ints, penalties: Penalties) -> list[Iterator[Chosen]]:
        is_candidate, owners = self._table.is_candidate.take(rows), self._phrases.documents.owners
        orders, apart = super()._in_order(rows[is_candidate], penalties), rows[~is_candidate]
        apart = apart.take(np.lexsort((-self._scores.take(apart), owners.take(apart))))
        bounds, score_of = owners.take(apart).searchsorted(range(1, len(orders))), self._scores.data
        return [
            merge(order, ((row, 0.0) for row in own.data), key=lambda c: c[1] - score_of[c[0]])
            for order, own in zip(orders, np.split(apart, bounds), strict=True)
        ]

    def _made(self, chosen: list[Chosen]) -> list[Keyphrase]:
        made, table, rows = super()._made(chosen), self._table, [row for row, _ in chosen]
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
    ranking_type = TagRanking
    learns_absent_gold = True
    has_shipped_features = False

    vocabulary: str = ""
    closed: bool = False
    _tags: Mapping[str, LearnedTags] = field(
        default_factory=dict, repr=False, kw_only=True, compare=False
    )
    # While it trains, by a document's id().
    _held_out: Mapping[int, _HeldOut] = field(
        default_factory=dict, repr=False, kw_only=True, compare=False
    )

    @property
    def version(self) -> str:
        return "+".join(filter(None, (super().version, self.vocabulary and hash_file(self._path))))

    @property
    def model_options(self) -> dict[str, Any]:
        """A model holds its vocabulary and whether it is closed, but both may be changed later."""
        return {"lexicon": self.lexicon}

    @property
    def caveats(self) -> tuple[str, ...]:
        told = "A vocabulary's term is no hit where the gold has its synonym or id: {methods}."
        return (told,) if self.vocabulary else ()

    def check(self, language: Language) -> tuple[str, ...]:
        self._learned(language)
        return ()

    def load(self, resources: Resources) -> None:
        self._known(resources.tokenizer_for(self.needs), resources.language)

    def with_shipped_model(self, name: str) -> Self | None:
        return super().with_shipped_model(name) if self.vocabulary else None

    def after_reading(self, parts: Sequence[TrainingPart], seed: int) -> Self:
        tags, held_out = {}, dict[int, _HeldOut]()
        for code in dict.fromkeys(part.resources.language.base_code for part in parts):
            own = [part for part in parts if part.resources.language.base_code == code]
            usable = (d for part in own if self._may_learn_words(part) for d in part.documents)
            documents = [document for document in usable if not document.stemmed]
            tags[code], of_documents = self._learn(documents, own[0].resources, seed)
            held_out |= of_documents
        return replace(self, _tags=tags, _held_out=held_out)

    def _learn(
        self, documents: Sequence[GoldDocument], resources: Resources, seed: int
    ) -> tuple[LearnedTags, dict[int, _HeldOut]]:
        vocabulary = self._learned(resources.language)
        if not documents:
            return vocabulary, {}
        folds = [documents[n].draw("tags", seed) % _FOLDS for n in first_versions(documents)]
        rules = resources.tokenizer_for(self.needs), resources.language
        tags, without = learn_tags(documents, np.array(folds), vocabulary.terms, *rules)
        is_any_listed = any(tags.terms[tag].id for tag in tags.tagged.indices)
        if self.closed and self.vocabulary and not is_any_listed:
            raise WorkbenchError(
                f"No gold tag is a term of {self.vocabulary}, so closed=true has nothing to "
                "learn. Check the file, or use it with no training: model=shipped."
            )
        gold = np.split(tags.tagged.indices, tags.tagged.indptr[1:-1])
        held_out = map(_HeldOut, folds, map(without.__getitem__, folds), gold)
        return tags, dict(zip(map(id, documents), held_out, strict=True))

    def trainer(self, expected: int, seed: int) -> Trainer[Self]:
        trees = super().trainer(expected, seed)

        def add(example: Example) -> None:
            table = example.table
            assert isinstance(table, Table)
            if len(table.phrases) and not trees.is_full():
                own = self._held_out.get(id(example.document))
                tokenizer = table.phrases.tokens.tokenizer
                known = own.known if own else self._known(tokenizer, table.language)
                table = with_tags(table, known, closed=False)
                labels = table.is_candidate & example.labels.take(table.candidates)
                if own:
                    labels = np.where(table.is_tag, np.isin(table.tags, own.gold), labels)
                example = replace(example, table=table, labels=labels, fold=own and own.fold)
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
        learned = self._tags.get(language.base_code, NO_TAGS)  # pt's serve pt-br too
        if self.vocabulary:
            check_files([path := self._path])
            status = path.stat()
            return _with_vocabulary(learned, path, language, status.st_mtime_ns, status.st_size)
        if self.closed and self._model and not learned.terms:
            raise WorkbenchError(
                f"This model has learned no tags in {language.name}, so closed=true would give "
                "nothing. Leave it out, or add vocabulary=FILE."
            )
        return learned

    @property
    def _path(self) -> Path:
        return Path(self.vocabulary).expanduser().absolute()

    def _rankings(self, table: Table, explain: bool) -> BatchRanking:
        if len(table.phrases):
            known = self._known(table.phrases.tokens.tokenizer, table.language)
            table = with_tags(table, known, self.closed, not self._model.shipped_as)
        return super()._rankings(table, explain)

    def _terms(self, table: Table) -> dict[str, Floats]:
        assert isinstance(table, TagTable)
        if not self._model.shipped_as:
            loss = _LOSS_IF_ABSENT / (1 + len(table.known.hidden) / _FEW_DOCUMENTS)
            return {"tag_in_text": -loss * ~table.is_candidate}
        gains = _FOR_A_TERM + _FOR_A_WORD * table.known.lengths.take(table.tags)
        return {"known_tag": gains * table.is_tag}


@lru_cache(maxsize=16)
def _with_vocabulary(tags: LearnedTags, path: Path, language: Language, *state: int) -> LearnedTags:
    """The file is read once in each process, and again when its `state` changes."""
    return tags.with_vocabulary(read_vocabulary(path, language), language)


_prepared = lru_cache(maxsize=16)(KnownTags.of)
