"""Every option of `judge`, declared once. None leaves a setting as it is stored."""

import re
from dataclasses import dataclass
from typing import Annotated, Any

from msgspec import Meta

from workbench.errors import WorkbenchError
from workbench.extraction.options import ReadOptions
from workbench.options import Options, Seed, option, split_names
from workbench.text.characters import tidy


def judge_key(name: str) -> str:
    """What a judge's marks are stored under, whatever the name's case and spacing."""
    if not re.fullmatch(r"\w.{0,99}", key := tidy(name).lower()):
        raise WorkbenchError(
            f"{name!r:.80} cannot be a name. Use up to 100 characters, the first a letter."
        )
    return key


@dataclass(frozen=True)
class JudgeOptions(Options):
    lang: str | None = option(None, "The language.", "CODE", flags=("--lang", "-l"))
    methods: Any = option(
        None, "With commas. They join earlier ones. Default: ranker,multipartiterank,kpminer.",
        "METHODS", flags=("--method", "-m"), repeats=True,
    )  # fmt: skip
    name: str | None = option(None, "Of the judgments and their gold set. Default: mine.")
    demo: bool = option(False, "Try it on bundled texts.")
    runs: Any = option(None, "Another tool's output.", "NAME=FILE", flags=("--run",), repeats=True)
    drop: tuple[str, ...] = option(
        (), "Take these out of the pool. Judgments are kept.", repeats=True, parse=split_names
    )
    judge: str = option("me", "Who judges, if there are several.")
    top: Annotated[int, Meta(ge=1, le=100)] | None = option(
        None, "Phrases of each method. Default: 10.", "N"
    )
    limit: Annotated[int, Meta(ge=1, le=10_000)] | None = option(
        None, "The sample's size. Default: 500.", "N"
    )
    seed: Seed | None = option(None, "Seeds the sample. Default: 0.", "S")
    reading: ReadOptions = option(ReadOptions())
    tokenizer: str | None = option(None, "As for extract.")
    reference: str | None = option(None, "As for extract.")
    index: str | None = option(None, "As for extract.")

    @property
    def fixed(self) -> dict[str, Any]:
        """The given options that cannot change later, by their flags."""
        fields, names = self.reading.fields, ("top", "seed", "tokenizer", "reference", "index")
        given = {name: getattr(self, name) for name in names} | {"markup": self.reading.markup}
        given |= {"id-column": fields.id_column, "text-columns": ",".join(fields.text_columns)}
        return {flag: value for flag, value in given.items() if value not in (None, "")}


JUDGE_OPTIONS = JudgeOptions.declared(without=["keyphrase_column"])
