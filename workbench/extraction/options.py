"""Every option of `extract`, declared once. A field is a flag, and a keyword of each such job."""

import re
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from workbench.io.files import read_lines
from workbench.io.records import Fields
from workbench.options import DEFAULT, Count, Options, ResourceNames, Seed, option

Markup = Literal["html", "markdown", "plain"]
_MARKUP = option(None, "Read texts as html, markdown or plain. Default: detected.", "KIND")


def _phrases(given: Any) -> tuple[str, ...]:
    """The phrases, or those of a file: by line or between commas, and with # before a comment."""
    if not isinstance(given, str | PathLike):
        return tuple(map(str, given))
    lines = (line for line in read_lines(Path(given).expanduser()) if line.lstrip()[:1] != "#")
    phrases = (phrase.strip() for line in lines for phrase in re.split("[,;\t]", line))
    return tuple(filter(None, phrases))


@dataclass(frozen=True)
class ReadOptions(Options):
    """How users' files become texts."""

    fields: Fields = option(Fields())
    markup: Markup | None = _MARKUP


@dataclass(frozen=True)
class ExtractOptions(Options):
    top: Count = option(10, "Give N phrases for each document.", "N")
    explain: bool = option(False, "Show the figures behind each score.")
    base_forms: bool = option(False, "Give each phrase's dictionary form too.")
    exclude: tuple[str, ...] = option((), "Leave out this file's phrases.", "FILE", parse=_phrases)
    filler: bool = option(True, "Give fewer phrases rather than weak ones.", flags=("--no-filler",))
    markup: Markup | None = _MARKUP
    model: str = option(
        DEFAULT, "Use this trained model's name, folder or file; or shipped, or open.", "NAME|PATH",
        parse=lambda given: str(given.expanduser().resolve() if isinstance(given, Path) else given),
    )  # fmt: skip
    resources: ResourceNames = option(ResourceNames())
    seed: Seed = option(0, "Use this seed for random draws.", "S")


READ_OPTIONS = ReadOptions.declared(without=["keyphrase_column"])
