"""tf·idf as the Likey paper's baseline, over the reference cut into N blocks of 100 sentences.

score = count × ln((N + 1) / (blocks that hold the phrase + 1))
"""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, Ints
from workbench.methods.counting import CountingMethod
from workbench.reference.counts import Frequencies, Reference
from workbench.text.phrases import Phrases


@dataclass(frozen=True)
class TfIdf(CountingMethod):
    name = "tfidf"
    summary = "Count times inverse frequency in the reference's blocks"

    postprocess: bool = False

    def weigh(
        self, phrases: Phrases, known: Frequencies, reference: Reference
    ) -> tuple[Floats, dict[str, Ints]]:
        idf = np.log((reference.blocks + 1) / (known.blocks + 1))
        return idf * phrases.counts, {"reference_blocks": known.blocks}


@dataclass(frozen=True)
class PostprocessedTfIdf(TfIdf):
    name = "tfidf+p"
    summary = "tfidf with Likey's post-processing"

    postprocess: bool = True
