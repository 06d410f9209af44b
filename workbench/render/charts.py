"""The HTML page's charts, drawn without any library."""

from collections.abc import Iterator, Sequence
from math import ceil

from workbench.evaluation.metrics import N, curve
from workbench.evaluation.overview import Evaluation
from workbench.evaluation.results import Result, Section
from workbench.render.cells import figure
from workbench.render.grids import section_title
from workbench.render.markup import element, escape
from workbench.render.palette import colour

Points = Sequence[tuple[float, float]]

_LEFT, _TOP, _WIDTH, _HEIGHT = 42, 10, 270, 180
_MOST_POINTS = 100


def key(evaluation: Evaluation) -> str:
    items = (
        element("li", element("i", style=f"background:{colour(row)}") + escape(method))
        for row, method in enumerate(evaluation.methods)
    )
    return element("ul", "".join(items), class_="key")


def bar_charts(evaluation: Evaluation) -> str:
    """A metric's bars start at 0 and have one scale in all sections."""
    tops = {
        name: max(_bounds(result, name)[1] for result in evaluation.results) or 1
        for name in evaluation.settings.charted
    }
    figures = []
    for section in evaluation.sections:
        cells = [element("span"), *(element("b", name) for name in tops)]
        for result in section.results:
            paint = colour(evaluation.methods.index(result.method))
            cells.append(element("span", escape(result.method)))
            cells += [_bar(result, name, top, paint) for name, top in tops.items()]
        figures.append(_figure(evaluation, section, element("div", "".join(cells), class_="bars")))
    return element("div", "".join(figures), class_="figures")


def curve_charts(evaluation: Evaluation) -> str:
    curves = [{each.method: _curve(each) for each in one.results} for one in evaluation.sections]
    every = [point for lines in curves for points in lines.values() for point in points]
    tops = _round_up(max(r for r, _ in every)), _round_up(max(p for _, p in every))
    figures = []
    for section, lines in zip(evaluation.sections, curves, strict=True):
        parts = [*_axes(tops)] + [
            _line(method, points, tops, colour(evaluation.methods.index(method)))
            for method, points in lines.items()
        ]
        label = f"Precision against recall: {section_title(evaluation, section)}"
        svg = element("svg", "".join(parts), viewBox="0 0 330 230", role="img", aria_label=label)
        figures.append(_figure(evaluation, section, svg))
    return element("div", "".join(figures), class_="figures curves")


def _figure(evaluation: Evaluation, section: Section, content: str) -> str:
    caption = element("figcaption", escape(section_title(evaluation, section)))
    return element("figure", caption + content)


def _bounds(result: Result, name: str) -> tuple[float, float]:
    value = result.metrics[name] or 0
    return result.intervals.get(name, (value, value))


def _bar(result: Result, name: str, top: float, paint: str) -> str:
    value, (low, high) = result.metrics[name] or 0, _bounds(result, name)
    bar = element("i", style=f"width:{value / top:.1%};background:{paint}")
    whisker = element("u", style=f"left:{low / top:.1%};width:{(high - low) / top:.1%}")
    content = element("span", figure(name, value)) + element("div", bar + whisker)
    interval = f"95% interval: {figure(name, low)} to {figure(name, high)}"
    return element("div", content, class_="bar", title=interval)


def _curve(result: Result) -> Points:
    longest = result.settings.longest
    last = min(each.gold for each in result.outcomes) if longest == N else longest
    return curve(result.outcomes, min(last, _MOST_POINTS), result.settings.precision)


def _round_up(share: float) -> float:
    """So that the four steps of an axis are whole percents."""
    return max(ceil(share * 5 - 1e-9), 1) / 5


def _axes(tops: tuple[float, float]) -> Iterator[str]:
    right, bottom = _LEFT + _WIDTH, _TOP + _HEIGHT
    for step in (0, 0.25, 0.5, 0.75, 1):
        x, y = _LEFT + step * _WIDTH, bottom - step * _HEIGHT
        yield element("path", d=f"M{x} {_TOP}V{bottom}M{_LEFT} {y}H{right}", class_="rule")
        yield element("text", f"{100 * step * tops[0]:.0f}", x=x, y=bottom + 15)
        yield element("text", f"{100 * step * tops[1]:.0f}", x=_LEFT - 13, y=y + 4)
    yield element("text", "Recall (%)", x=_LEFT + _WIDTH / 2, y=bottom + 33)
    yield element(
        "text", "Precision (%)", transform=f"translate(11 {_TOP + _HEIGHT / 2})rotate(-90)"
    )


def _line(method: str, points: Points, tops: tuple[float, float], paint: str) -> str:
    corners = (
        f"{_LEFT + recall / tops[0] * _WIDTH:.1f},{_TOP + (1 - precision / tops[1]) * _HEIGHT:.1f}"
        for recall, precision in [*points, points[-1]]  # so that a lone point is drawn
    )
    return element(
        "polyline", element("title", escape(method)), points=" ".join(corners), stroke=paint
    )
