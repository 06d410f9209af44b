"""The text of a bibliography's LaTeX, by pylatexenc."""

import logging
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import Any

from workbench.errors import WorkbenchError
from workbench.io import limits

# Exporters rarely escape these, and LaTeX would drop the rest of an abstract after a bare %.
_BARE = re.compile(r"(?<!\\)[%&#]")
_DOLLAR = re.compile(r"(?<!\\)\$")
_PRICE = re.compile(r"(?<![\\\w}])\$(?=\d[\d.,]*(?: [a-zA-Z]|[.,;)] |\.?$))")
# What a reader sees as a number, a colour or a space, or not at all.
_NOT_PROSE = re.compile(
    r"\\(?:cite[a-z]*|(?:eq|auto|c|page)?ref|label|href|(?:text)?color|[hv]space)\*?"
    r"(?:\[[^\[\]\\]*+\])*+\{[^{}]*+\}"
)
_MATH_LETTERS = re.compile("[\U0001d400-\U0001d7ff]+")  # what \mathbf and its kin give
_SYMBOL = re.compile(r"\\([a-zA-Z]+)")


def latex_to_text(latex: str, place: str) -> str:
    if re.search(r"[\\{$~]|--|``|''", latex):
        limits.check_latex(len(latex), place)
        depths = accumulate(1 if each == "{" else -1 for each in re.findall("[{}]", latex))
        if max(depths, default=0) > limits.NESTING:
            raise limits.too_deep(place)
        latex = _PRICE.sub(r"\\$", _BARE.sub(r"\\\g<0>", _NOT_PROSE.sub("", latex)))
        if len(_DOLLAR.findall(latex)) % 2:
            latex = _DOLLAR.sub(r"\\$", latex)
        try:
            latex = _decoder()(latex)
        except Exception as error:  # pylatexenc passes on whatever its macros raise
            raise WorkbenchError(
                f"{place} has LaTeX that cannot be read. Mend it, or export as RIS."
            ) from error
        latex = _MATH_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), latex)
    return " ".join(latex.split())


@cache
def _decoder() -> Callable[[str], str]:
    """By itself, pylatexenc drops a macro that it has no text for, and the words inside it too."""
    from pylatexenc import latex2text, latexencode, latexwalker

    logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)
    context = latex2text.get_default_latex_context_db()
    symbols = {
        found[1]: chr(point)
        for point, latex in latexencode.get_builtin_uni2latex_dict().items()
        if (found := _SYMBOL.fullmatch(latex))
    }
    symbols |= {"textless": "<", "textgreater": ">", "textbar": "|", "TeX": "TeX", "LaTeX": "LaTeX"}

    def text_of(node: Any, l2tobj: Any) -> str:
        arguments = node.nodeargd.argnlist if node.nodeargd else []
        groups = [each for each in arguments if isinstance(each, latexwalker.LatexGroupNode)]
        return symbols.get(node.macroname, "") + str(l2tobj.nodelist_to_text(groups[-1:]))

    context.set_unknown_macro_spec(latex2text.MacroTextSpec("", text_of))
    decode: Callable[[str], str] = latex2text.LatexNodes2Text(context).latex_to_text
    return decode
