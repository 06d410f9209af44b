"""Write the manual's list of flags: python -m scripts.flags_page > docs/flags.md"""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from workbench import Workbench
from workbench.cli.main import app
from workbench.methods.base import format_options

_OPENING = """\
<!-- Generated from the declarations, by: python -m scripts.flags_page > docs/flags.md -->

# Commands and flags

`workbench COMMAND --help` shows the same. Every command also takes `--home`.
"""


def commands(command: Any, name: str = "workbench") -> Iterator[tuple[str, Any]]:
    """The command and all below it, each with its full name."""
    yield name, command
    for word, child in getattr(command, "commands", {}).items():
        yield from commands(child, f"{name} {word}")


def prose(text: str) -> str:
    """Help as Markdown, in which flags are code and no sign is markup."""
    escaped = re.sub(r"([*<|])", r"\\\1", " ".join(text.split()))
    return re.sub(r"--[a-z][a-z-]*", r"`\g<0>`", escaped)


def flag_row(flag: Any) -> str:
    names = sorted(flag.opts, key=len) if flag.param_type_name == "option" else []
    typed = f"{', '.join(names)} {flag.metavar or ''}".strip().replace("|", r"\|")
    return f"| `{typed}` | {prose(flag.help or '')} |"


def section(name: str, command: Any) -> list[str]:
    text = inspect.cleandoc(f"{command.help}\n\n{command.epilog or ''}").replace("\b\n", "")
    description, _, examples = re.split(r"(Example[^:]*:)", text, maxsplit=1)
    lines = [f"## {name}", ""]
    for paragraph in description.strip().split("\n\n"):
        lines += [prose(paragraph), ""]
    lines += ["```shell", inspect.cleandoc(examples), "```", ""]
    flags = [flag for flag in command.params if not flag.hidden]
    rows = [flag_row(flag) for flag in flags if flag.name != "home" or name == "workbench"]
    return [*lines, "| Flag | Meaning |", "|---|---|", *rows, ""] if rows else lines


def method_row(method: dict[str, Any]) -> str:
    typed = (f"`{option}`" for option in format_options(method["options"]))
    return f"| `{method['name']}` | {prose(method['summary'])} | {', '.join(typed)} |"


def page() -> str:
    # A group without flags of its own only leads to its commands.
    named = {name: command for name, command in commands(get_command(app)) if command.params}
    links = (f"[{name.partition(' ')[2]}](#{name.replace(' ', '-')})" for name in list(named)[1:])
    lines = [_OPENING, " · ".join([*links, "[the methods' options](#the-methods-options)"]), ""]
    for name, command in named.items():
        lines += section(name, command)
    lines += ["## The methods' options", "", "| Method | Is | Options, with their defaults |"]
    return "\n".join([*lines, "|---|---|---|", *map(method_row, Workbench().describe_methods())])


if __name__ == "__main__":
    print(page())
