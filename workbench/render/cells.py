"""How figures are written in a table."""

NONE = "."


def is_count(metric: str) -> bool:
    """All other metrics are shares, shown in percent."""
    return metric.startswith("KeyPerDoc")


def figure(metric: str, value: float | None) -> str:
    if value is None:
        return NONE
    return f"{value:.2f}" if is_count(metric) else f"{100 * value:.1f}"


def difference(metric: str, value: float) -> str:
    text = figure(metric, abs(value))
    return text if float(text) == 0 else "+-"[value < 0] + text


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def short_number(count: int) -> str:
    if count >= 999_500:
        return f"{count / 1e6:,.1f}M"
    return f"{count / 1e3:.0f}k" if count >= 10_000 else f"{count:,}"
