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
    lang: str | None = option(None, "Judge texts in this language.", "CODE", flags=("--lang", "-l"))
    methods: Any = option(
        None, "Add these methods to the pool, separated by commas. Default: "
        "ranker,multipartiterank,kpminer.", "METHODS", flags=("--method", "-m"), repeats=True,
    )  # fmt: skip
    name: str | None = option(None, "Name the judgments and their gold set. Default: mine.")
    demo: bool = option(False, "Try it on bundled texts.")
    runs: Any = option(
        None, "Add another tool's output to the pool.", "NAME=FILE", flags=("--run",), repeats=True
    )
    drop: tuple[str, ...] = option(
        (), "Take these methods out of the pool. All marks stay.", repeats=True, parse=split_names
    )
    judge: str = option("me", "Judge under this name, if there are several judges.")
    top: Annotated[int, Meta(ge=1, le=100)] | None = option(
        None, "Pool the first N phrases of each method. Default: 10.", "N"
    )
    limit: Annotated[int, Meta(ge=1, le=10_000)] | None = option(
        None, "Draw a sample of N documents. Default: 500.", "N"
    )
    seed: Seed | None = option(None, "Draw the sample with this seed. Default: 0.", "S")
    reading: ReadOptions = option(ReadOptions())
    tokenizer: str | None = option(None, "Use this tokenizer. Default: word.")
    reference: str | None = option(None, "Use this reference. Default: default.")
    index: str | None = option(None, "Use this index. Default: default.")

    @property
    def fixed(self) -> dict[str, Any]:
        """The given options that cannot change later, by their flags."""
        fields, names = self.reading.fields, ("top", "seed", "tokenizer", "reference", "index")
        given = {name: getattr(self, name) for name in names} | {"markup": self.reading.markup}
        given |= {"id-column": fields.id_column, "text-columns": ",".join(fields.text_columns)}
        return {flag: value for flag, value in given.items() if value not in (None, "")}


JUDGE_OPTIONS = JudgeOptions.declared(without=["keyphrase_column"])
