"""The frame of a self-contained HTML page, and elements whose attributes are escaped."""

import html
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from workbench.render.safety import printable


def escape(text: str) -> str:
    return html.escape(printable(text))


def element(tag: str, content: str = "", **attributes: object) -> str:
    """`content` is HTML already. `class_` and `aria_label` stand for class and aria-label."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{content}</{tag}>"


def asset(name: str) -> str:
    return (files("workbench.render") / name).read_text(encoding="utf-8")


def page_start(title: str, script: str = "") -> str:
    """The page may load nothing, and run no script but this one."""
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{element('title', escape(title))}\n{element('style', asset('page.css'))}</head>\n"
        f"<body><main>{element('h1', escape(title))}"
    )


def page_end(script: str = "") -> str:
    return f"</main>{element('script', script) if script else ''}</body></html>"
