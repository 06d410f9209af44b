"""Self-contained HTML from the templates, which escape all that they are given."""

from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.render.safety import printable

_TEMPLATES = Path(__file__).with_name("templates")


def fill(template: str, script: str = "", **values: object) -> Iterator[str]:
    """In pieces, as the values are read. `script` names the page's one script file."""
    code = (_TEMPLATES / script).read_text("utf-8") if script else ""
    digest = b64encode(sha256(code.encode()).digest()).decode()
    page = _environment().get_template(template)
    return page.generate(script=Markup(code), script_hash=digest, **values)


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
