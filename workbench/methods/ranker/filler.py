"""Greetings, dates and words that fit any text, as a language's `filler.toml` lists them."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from workbench.arrays import Bools, as_bools
from workbench.errors import WorkbenchError
from workbench.io.files import read_text
from workbench.options import check_value, parse_toml, unknown_setting
from workbench.text.tokenizer import Tokenizer
from workbench.text.tokens import Tokens

_LISTS = ("greetings", "generic", "dates")


@dataclass(frozen=True, eq=False)
class Filler:
    """Each array has an entry for each token."""

    greeting: Bools
    generic: Bools  # dates too
    date: Bools

    @classmethod
    def of(cls, tokens: Tokens, path: Path | None) -> Self:
        if path is None:
            return cls(*np.zeros((3, len(tokens)), np.bool_))
        greetings, generic, dates = _read(path, tokens.tokenizer)
        stems = tokens.stems
        lists = ((greetings, tokens.forms), (generic, stems), (dates, stems))
        flags = as_bools(chain.from_iterable(map(own.__contains__, each) for own, each in lists))
        return cls(*flags.reshape(len(lists), -1).take(tokens.types, 1))


@lru_cache(maxsize=32)
def _read(path: Path, tokenizer: Tokenizer) -> tuple[set[str], set[str], set[str]]:
    """The forms of the greetings, and the stems of the other two lists."""
    table = parse_toml(read_text(path, None), path)
    try:
        for name in sorted(table.keys() - set(_LISTS)):
            raise unknown_setting(name, list(_LISTS), "in this file")
        lists = [check_value(name, table.get(name, ""), str) for name in _LISTS]
    except WorkbenchError as error:
        raise WorkbenchError(f"{path}: {error}") from error
    greetings, generic, dates = map(tokenizer.tokenize, lists)
    return set(greetings.forms), {*generic.stems, *dates.stems}, set(dates.stems)
