"""What `workbench methods` says of a method."""

from textwrap import fill

from workbench.methods.base import Method
from workbench.render.safety import printable

_INDENT = " " * 14


def describe_method(method: Method) -> str:
    needs = [str(need.name).lower() for need in method.needs]
    needs += ["training"] * method.learns
    options = [f"{name}={str(value).lower()}" for name, value in method.options.items()]
    lines = [method.summary, f"Needs: {', '.join(needs) or 'nothing'}"]
    lines += [f"Options: {', '.join(options)}"] * bool(options)
    return entry(method.name, lines)


def entry(name: str, lines: list[str]) -> str:
    text = "\n".join(
        fill(line, 80, initial_indent=_INDENT, subsequent_indent=_INDENT) for line in lines
    )
    return printable(f"{name:<13} {text.lstrip()}")
