"""Pack the starter references: python -m scripts.starter_references EUROPARL_FOLDER"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from workbench.io.files import read_lines
from workbench.language import Language, language_folders, load_language
from workbench.reference.build import build_counts, passages
from workbench.reference.counts import LAYOUT, STARTER
from workbench.runtime.workers import Workers
from workbench.store.columns import map_columns

MIN_COUNT = 3
SOURCE = (
    "Counts from ten sitting days of early 2000 in Europarl (NLTK's europarl_raw sample). "
    "Philipp Koehn, Europarl: A Parallel Corpus for Statistical Machine Translation, "
    "MT Summit 2005."
)


def pack_starter(language: Language, corpus: Path, folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        text = passages(read_lines(corpus))
        # Users' models name the hash of these counts, so they must stay as they are. Europarl is
        # clean text, and its counts serve the later rules too.
        first = language.tokenizer.with_first_rules
        details = build_counts(text, first, Path(scratch), MIN_COUNT, Workers(1))
        details["tokenizer"] = language.tokenizer.to_json()
        columns: dict[str, Any] = map_columns(Path(scratch), LAYOUT)
        np.savez_compressed(folder / f"{STARTER}.npz", **columns)
    manifest = json.dumps({"source": SOURCE, **details}, ensure_ascii=False)
    (folder / f"{STARTER}.json").write_text(manifest + "\n", encoding="utf-8")


if __name__ == "__main__":
    for code, module in language_folders().items():
        pack_starter(load_language(code), Path(sys.argv[1]) / f"{code}.txt.xz", module)
