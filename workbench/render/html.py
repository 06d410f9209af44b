"""Self-contained HTML from the templates, which escape all that they are given."""

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from itertools import groupby, takewhile
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.render.blocks import Block, Embedded, Heading, Medium
from workbench.render.exports import Exportable
from workbench.render.safety import printable

_TEMPLATES = Path(__file__).with_name("templates")


def write(report: Exportable, errors: bool = False, medium: Medium = "page") -> str:
    """A page of its own, which always has the errors, or the content of a notebook's cell."""
    blocks = report.blocks(medium, errors=errors)
    script = "page.js" if any(isinstance(block, Embedded) for block in blocks) else ""
    if medium != "page":
        return "".join(fill("notebook.html", blocks=blocks, has_links=False))
    opening = list(takewhile(lambda block: not isinstance(block, Heading), blocks))
    contents = [block.title for block in blocks if isinstance(block, Heading) and not block.anchor]
    parts = {"opening": opening, "contents": contents, "blocks": blocks[len(opening) :]}
    return "".join(fill("report.html", script, title=report.title, has_links=True, **parts))


def _by_kind(blocks: Iterable[Block]) -> list[tuple[str, list[Block]]]:
    """Neighbours of one kind, which a page may put side by side."""
    return [(kind.__name__, list(group)) for kind, group in groupby(blocks, type)]


def fill(template: str, script: str = "", **values: object) -> Iterator[str]:
    """The page in pieces, as the values are read. `script` names the page's one script file."""
    code = (_TEMPLATES / script).read_text("utf-8") if script else ""
    digest = b64encode(sha256(code.encode()).digest()).decode()
    page = _environment().get_template(template)
    return page.generate(script=Markup(code), script_hash=digest, **values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["slug"] = lambda title: re.sub(r"\W+", "-", title.lower())
    environment.globals["by_kind"] = _by_kind
    return environment
