"""Choose the training documents that a model is shown as examples."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument
from workbench.language import Language
from workbench.methods.llm.prompt import Demonstration


def choose_examples(
    count: int, sets: Sequence[tuple[Language, Sequence[GoldDocument]]]
) -> list[Demonstration]:
    """The first of each set in turn. A set's documents come in the seeded order of its sample."""
    rows = ([(language, each) for each in documents[:count]] for language, documents in sets)
    chosen = list(filter(None, chain.from_iterable(zip_longest(*rows))))[:count]
    if len(chosen) < count:
        raise WorkbenchError(
            f"llm:examples={count} needs as many training documents, and there are "
            f"{len(chosen)}. Ask for fewer examples, or use more documents."
        )
    if any(document.stemmed for _, document in chosen):
        raise WorkbenchError(
            "llm:examples needs gold as it was written: this comes stemmed, and would teach the "
            "model to answer in stems. Take the examples from another set."
        )
    return [Demonstration(language.name, each.text, each.keyphrases) for language, each in chosen]
