"""How an evaluation is scored, whatever it scores."""

from dataclasses import dataclass

from workbench.errors import WorkbenchError, unknown
from workbench.evaluation.metrics import DEFAULT_CUTOFFS, Cutoff, N
from workbench.goldset.model import GoldSet
from workbench.language import Language
from workbench.text.matching import MODES, Matcher

_PAPER_CUTOFF = 60


@dataclass(frozen=True)
class Settings:
    cutoffs: tuple[Cutoff, ...] = DEFAULT_CUTOFFS
    match: str = "stem"
    split: str | None = None
    limit: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.match not in MODES:
            raise unknown("way of matching", self.match, MODES)
        if self.limit is not None and self.limit < 1:
            raise WorkbenchError(f"The limit must be 1 or more, not {self.limit}.")
        if self.seed < 0:
            raise WorkbenchError(f"The seed must be 0 or more, not {self.seed}.")

    @property
    def longest(self) -> Cutoff:
        """The largest fixed cut-off, if there is one."""
        return max((cutoff for cutoff in self.cutoffs if cutoff != N), default=N)

    @property
    def headline(self) -> Cutoff:
        """The cut-off for charts: that of the Likey paper, if it is among ours."""
        return _PAPER_CUTOFF if _PAPER_CUTOFF in self.cutoffs else self.longest

    def matcher(self, language: Language, gold: GoldSet) -> Matcher:
        matcher = Matcher(language.tokenizer.stemmer, self.match)
        stems = matcher.stemmer and self.match == "stem"
        if not stems and any(document.stemmed for document in gold.documents):
            raise WorkbenchError(
                f"The gold set '{gold.name}' for {gold.lang} comes stemmed, so unstemmed phrases "
                "would miss it. Use --match stem, in a language that names a stemmer."
            )
        return matcher
