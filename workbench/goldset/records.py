"""One record of a benchmark, whatever file it came from, checked and made a gold document."""

import unicodedata
from typing import Any

from workbench.errors import WorkbenchError
from workbench.goldset.model import GoldDocument

Record = dict[str, Any]


def gold_document(record: Record, place: str, lang: str) -> GoldDocument:
    phrases = record.get("keyphrases")
    if not isinstance(record.get("text"), str) or not isinstance(phrases, list):
        raise WorkbenchError(f"{place} needs a text and a list of keyphrases.")
    return GoldDocument(
        id=unicodedata.normalize("NFC", str(record["id"])),
        lang=lang,
        title=record.get("title") or "",
        text=record["text"],
        keyphrases=tuple(phrases),
        keyphrase_variants=tuple(map(tuple, record.get("keyphrase_variants", ()))),
        stemmed=bool(record.get("stemmed")),
        abstract=record.get("abstract") or "",
        split=record.get("split") or "",
    )
