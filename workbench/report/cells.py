"""How names and figures are written in a terminal's tables."""

from rich.text import Text

from workbench.evaluation.results import Section
from workbench.report.safety import printable


def plain(text: str, style: str = "") -> Text:
    """Never read as markup."""
    return Text(printable(text), style)


def section_title(section: Section) -> str:
    return f"{section.language_name} ({section.lang})"


def percent(fraction: float | None) -> str:
    assert fraction is not None, "precision, recall and F1 are defined wherever there is gold"
    return f"{100 * fraction:.1f}"


def short_number(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:,.1f}M"
    return f"{count / 1e3:.0f}k" if count >= 10_000 else f"{count:,}"
