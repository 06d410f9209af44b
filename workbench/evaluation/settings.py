"""How an evaluation is scored, whatever it scores."""

from dataclasses import dataclass, replace
from itertools import zip_longest

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.metrics import (
    DEFAULT_CUTOFFS,
    Cutoff,
    Cutoffs,
    N,
    cutoff_of,
    parse_cutoffs,
    parse_metrics,
)
from workbench.goldset.model import GoldDocument, GoldSet
from workbench.language import Language
from workbench.text.matching import MODES, Matcher
from workbench.version import VERSION

TEXT, ABSTRACT = "text", "abstract"
_USUAL_CUTOFF = 10


@dataclass(frozen=True)
class Settings:
    cutoffs: tuple[Cutoff, ...] = DEFAULT_CUTOFFS
    metrics: tuple[str, ...] = ()  # those that the user wants to see
    match: str = "stem"
    precision: str = "k"
    link_texts: bool = False
    field: str = TEXT
    split: str | None = None
    limit: int | None = None
    train_limit: int | None = None
    seed: int = 0
    version: str = VERSION  # a saved evaluation keeps that of its making

    def __post_init__(self) -> None:
        for kind, value, choices in (
            ("way of matching", self.match, MODES),
            ("divisor of precision", self.precision, ("k", "returned")),
            ("field", self.field, (TEXT, ABSTRACT)),
        ):
            if value not in choices:
                raise unknown(kind, value, choices)
        for limit in (self.limit, self.train_limit):
            if limit is not None and limit < 1:
                raise WorkbenchError(f"The limit must be 1 or more, not {limit}.")
        if self.seed < 0:
            raise WorkbenchError(f"The seed must be 0 or more, not {self.seed}.")

    def showing(self, k: Cutoffs | None, metrics: list[str]) -> "Settings":
        """With these cut-offs and metrics, if any. A metric brings its cut-off along."""
        if k is None and not metrics:
            return self
        cutoffs = self.cutoffs if k is None else parse_cutoffs(k)
        names = parse_metrics(metrics, cutoffs)
        return replace(
            self, cutoffs=parse_cutoffs([*cutoffs, *map(cutoff_of, names)]), metrics=names
        )

    @property
    def longest(self) -> Cutoff:
        """The largest fixed cut-off, if there is one."""
        return max((cutoff for cutoff in self.cutoffs if cutoff != N), default=N)

    @property
    def headline(self) -> str:
        """The metric by which wins, agreement and differences are reported."""
        cutoff = _USUAL_CUTOFF if _USUAL_CUTOFF in self.cutoffs else self.longest
        return self.metrics[0] if self.metrics else f"F1@{cutoff}"

    @property
    def charted(self) -> tuple[str, str]:
        cutoff = cutoff_of(self.headline)
        return f"P@{cutoff}", f"R@{cutoff}"

    @property
    def columns(self) -> tuple[str, ...]:
        """The metrics of a table. At N, precision over k equals recall and F1."""
        return self.metrics or tuple(
            f"{metric}@{cutoff}"
            for cutoff in self.cutoffs
            for metric in (["P"] if cutoff == N and self.precision == "k" else ["P", "R", "F1"])
        )

    def view(self, document: GoldDocument) -> GoldDocument:
        """The text that methods get, and the forms that count as its gold."""
        if self.field == ABSTRACT and document.abstract:
            document = replace(document, text=document.abstract)
        if self.link_texts and document.link_texts:
            pairs = zip_longest(document.keyphrase_variants, document.link_texts, fillvalue=())
            document = replace(document, keyphrase_variants=tuple(a + b for a, b in pairs))
        return document

    def matcher(self, language: Language, gold: GoldSet) -> Matcher:
        matcher = language.matcher(self.match)
        stems = matcher.stemmer and self.match == "stem"
        if not stems and any(document.stemmed for document in gold.documents):
            raise WorkbenchError(
                f"The gold set '{gold.name}' for {gold.lang} comes stemmed, so unstemmed phrases "
                "would miss it. Use --match stem, in a language that names a stemmer."
            )
        return matcher
