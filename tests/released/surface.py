"""Describe the public surface of the installed workbench, as JSON values.

To pin a release: python -m tests.released.surface > tests/released/VERSION.json
"""

import csv
import inspect
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from typer.main import get_command

import workbench
from workbench.cli.main import app
from workbench.methods.registry import BUILT_IN, parse_method

DEMO_WIKI = Path(__file__).parents[2] / "gold" / "demo" / "en.xml"


def commands(command=None, path="workbench"):
    """By command, then by flag or by the place of an argument."""
    command = command or get_command(app)
    arguments = [
        parameter for parameter in command.params if parameter.param_type_name == "argument"
    ]
    parameters = {
        name: {
            "takes_value": not getattr(parameter, "is_flag", False),
            "repeats": parameter.multiple or parameter.nargs == -1,
            "required": parameter.required,
        }
        for parameter in command.params
        for name in (
            [f"argument {arguments.index(parameter)}"] if parameter in arguments else parameter.opts
        )
    }
    found = {path: parameters}
    for name, child in getattr(command, "commands", {}).items():
        found |= commands(child, f"{path} {name}")
    return found


def signatures():
    """By method of Workbench, then by parameter. A keyword-only one has no place."""
    methods = inspect.getmembers(workbench.Workbench, inspect.isfunction)
    return {
        name: {
            parameter.name: {
                "place": place if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else None,
                "default": "required"
                if parameter.default is parameter.empty
                else repr(parameter.default),
            }
            for place, parameter in enumerate(inspect.signature(method).parameters.values())
        }
        for name, method in methods
        if name == "__init__" or not name.startswith("_")
    }


def method_options():
    return {name: parse_method(name).options for name in BUILT_IN}


def output_fields(folder):
    """By output, its fields with their JSON types. The commands run in `folder`."""

    def run(line):
        words = [str(DEMO_WIKI) if word == "WIKI" else word for word in line.split()]
        command = [sys.executable, "-m", "workbench", "--home", "home", *words]
        return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.decode()

    def fields(*records):
        return sorted({path for record in records for path in _paths(record)})

    for name in ("one", "two"):
        run(f"gold build -l en --name {name} --from WIKI --min-links 2 -j 1")
    run("index build WIKI -l en -j 1")
    run("train --gold one -m kea -j 1")
    exported = run("gold export one -l en --folds")
    Path(folder, "texts.jsonl").write_text(exported, "utf-8")
    report = run(
        "evaluate --experiment likey-table1 --gold one,two -m likey,indoc --baseline likey "
        "-j 1 --format json --save saved"
    )
    extract = "extract texts.jsonl -l en -m likey --explain -j 1 --format"
    return {
        "evaluate json": fields(json.loads(report)),
        "evaluate csv": next(csv.reader(run("score saved --format csv").splitlines())),
        "extract jsonl": fields(*map(json.loads, run(f"{extract} jsonl").splitlines())),
        "extract csv": next(csv.reader(run(f"{extract} csv").splitlines())),
        "gold export": fields(*map(json.loads, exported.splitlines())),
        "languages json": fields(json.loads(run("languages -l en --format json"))),
    }


def _paths(value, path=""):
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _paths(inner, f"{path}.{name}")
    elif isinstance(value, list):
        for inner in value:
            yield from _paths(inner, f"{path}[]")
    elif value is not None:
        yield f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        surface = {
            "names": workbench.__all__,
            "commands": commands(),
            "signatures": signatures(),
            "methods": method_options(),
            "outputs": output_fields(scratch),
        }
    # A line for each command, method and output, so that the file stays short.
    parts = (
        f' "{part}": {{\n'
        + ",\n".join(f'  "{name}": {json.dumps(entry)}' for name, entry in entries.items())
        + "\n }"
        if isinstance(entries, dict)
        else f' "{part}": {json.dumps(entries)}'
        for part, entries in surface.items()
    )
    print("{\n" + ",\n".join(parts) + "\n}")
