"""Every option of `extract`, declared once. A field is a flag, and a keyword of each such job."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from workbench.options import Count, Options, option


def _phrases(given: Any) -> tuple[str, ...]:
    """A path is a file of phrases, and anything else the phrases themselves."""
    from workbench.io.documents import read_phrase_list

    is_path = isinstance(given, str | PathLike)
    return read_phrase_list(Path(given).expanduser()) if is_path else tuple(map(str, given))


@dataclass(frozen=True)
class ExtractOptions(Options):
    top: Count = option(10, "Phrases a document.", "N")
    explain: bool = option(False, "Show the figures behind each score.")
    base_forms: bool = option(False, "Give each phrase's dictionary form too.")
    exclude: tuple[str, ...] = option(
        (), "Phrases to leave out, one a line.", "FILE", parse=_phrases
    )
    filler: bool = option(True, "Give fewer phrases rather than weak ones.", flags=("--no-filler",))
    markup: Literal["html", "markdown", "plain"] | None = option(
        None, "html, markdown or plain. Default: by a file's name or opening.", "KIND"
    )
    model: str = option("default", "The name that train stored it under.")
    tokenizer: str = option("word", "The tokenizer configuration.")
    reference: str = option("default", "The reference to use.")
    index: str = option("default", "The index to use.")
    seed: Annotated[int, Meta(ge=0)] = option(0, "Seeds random draws.", "S")
