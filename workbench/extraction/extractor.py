"""Run one method on a stream of texts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from workbench.errors import WorkbenchError
from workbench.extraction.models import ready_to_rank
from workbench.io.documents import Text
from workbench.methods.base import Keyphrase, Method
from workbench.methods.candidates import check_candidates
from workbench.methods.document import Document, Resources
from workbench.methods.registry import DEFAULT_METHOD, MethodLike, as_method
from workbench.runtime.workers import Workers, batches
from workbench.workspace import DEFAULT, Choice, Workspace

_CHARACTERS_A_TASK = 100_000
_CHARACTERS_OF_OVERHEAD = 500


@dataclass(frozen=True)
class Extraction:
    id: str
    keyphrases: list[Keyphrase]


@dataclass(frozen=True)
class Extractor:
    """A method that is ready to run, with its model if it needs one."""

    method: Method
    resources: Resources
    top: int
    explain: bool

    def extract(self, text: Text) -> Extraction:
        document = Document(text.text, self.resources, text.title, text.page_id)
        ranking = self.method.rank(document, self.explain)
        return Extraction(text.id, list(islice(ranking.keyphrases, self.top)))

    def extract_all(self, texts: Iterable[Text], workers: Workers) -> Iterator[Extraction]:
        """Lazy and in order, with only a few batches in memory."""
        workers = workers if self.method.portable else Workers(1)
        return chain.from_iterable(
            workers.map(self._extract_batch, batches(texts, _cost, _CHARACTERS_A_TASK))
        )

    def _extract_batch(self, texts: list[Text]) -> list[Extraction]:
        return list(map(self.extract, texts))


def _cost(text: Text) -> int:
    return len(text.text) + _CHARACTERS_OF_OVERHEAD


def open_extractor(
    workspace: Workspace,
    lang: str,
    method: MethodLike | None,
    *,
    top: int = 10,
    explain: bool = False,
    model: str = DEFAULT,
    choice: Choice = Choice(),
    seed: int = 0,
) -> Extractor:
    if top < 1:
        raise WorkbenchError(f"The number of phrases must be 1 or more, not {top}.")
    language = workspace.language(lang)
    if isinstance(method, str) and "," in method:
        raise WorkbenchError("Extract runs one method. Compare several with evaluate.")
    chosen = as_method(method or DEFAULT_METHOD)
    chosen.check(language)
    check_candidates(chosen.options.get("candidates"), language)
    resources = workspace.resources(language, chosen.needs, choice, seed)
    return Extractor(ready_to_rank(workspace, chosen, resources, model), resources, top, explain)
