"""Count the near-copies in each benchmark set: python -m scripts.count_copies FOLDER > FILE.csv

Every document is compared with all others of its set, once by all its word sequences, as between
folds, and once by the sample of them that a stored model keeps.
"""

import csv
import json
import lzma
import sys
from collections.abc import Sequence
from pathlib import Path

from workbench.text.copies import ShingleIndex, Shingles, boilerplate, shingles, sketch


def with_a_copy(index: ShingleIndex, texts: Sequence[Shingles]) -> int:
    return sum(bool((index.copies(text) != number).any()) for number, text in enumerate(texts))


def count(folder: Path) -> tuple[int, int, int]:
    files = (lzma.decompress(path.read_bytes()) for path in sorted(folder.glob("*.jsonl.xz")))
    texts = [json.loads(line)["text"] for content in files for line in content.splitlines()]
    hashed = list(map(shingles, texts))
    whole = ShingleIndex.of(hashed, boilerplate(hashed))
    return len(texts), with_a_copy(whole, hashed), with_a_copy(sketch(texts), hashed)


if __name__ == "__main__":
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["set", "documents", "with a near-copy", "by a model's sample"])
    for found in sorted({path.parent for path in Path(sys.argv[1]).glob("*/*.jsonl.xz")}):
        table.writerow([found.name, *count(found)])
