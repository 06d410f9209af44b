"""Tokens and their price: sums, costs, and how they are written."""

import re
from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.methods.base import Price, TokenCounts

_NUMBER = r"([0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)"


def parse_price(text: str) -> Price | None:
    if not text:
        return None
    if not (found := re.fullmatch(f"{_NUMBER}/{_NUMBER}", text)):
        raise WorkbenchError(
            f"Cannot use '{text}' as llm:price. Give the prices of a million input and of a "
            "million output tokens, as in price=0.15/0.60."
        )
    return float(found[1]), float(found[2])


def cost(tokens: TokenCounts | None, price: Price | None) -> float | None:
    return (tokens[0] * price[0] + tokens[1] * price[1]) / 1e6 if tokens and price else None


def total(counts: Iterable[TokenCounts | None]) -> TokenCounts | None:
    """None if any is unknown: a part of the sum would look like a lower cost."""
    listed = list(counts)
    known = list(filter(None, listed))
    sums = sum(read for read, _ in known), sum(written for _, written in known)
    return sums if len(known) == len(listed) else None


def money(amount: float) -> str:
    """A small cost must not be rounded to nothing."""
    if 0 < amount < 0.0001:
        return "<0.0001"
    return f"{amount:,.{4 if 0 < amount < 1 else 2}f}"
