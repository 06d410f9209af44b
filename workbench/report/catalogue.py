"""What `workbench methods` says of a method."""

from dataclasses import fields
from textwrap import fill

from workbench.methods.base import Method, Supervised
from workbench.report.safety import printable

_INDENT = " " * 14


def describe_method(kind: type[Method]) -> str:
    needs = [str(need.name).lower() for need in kind.needs]
    needs += ["training"] * issubclass(kind, Supervised)
    options = [
        f"{each.name}={str(each.default).lower()}"
        for each in fields(kind)
        if not each.name.startswith("_")
    ]
    lines = [kind.summary, f"Needs: {', '.join(needs) or 'nothing'}"]
    lines += [f"Options: {', '.join(options)}"] * bool(options)
    text = "\n".join(
        fill(line, 80, initial_indent=_INDENT, subsequent_indent=_INDENT) for line in lines
    )
    return printable(f"{kind.name:<13} {text.lstrip()}")
