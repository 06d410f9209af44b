"""Runs the docs' examples, page by page, in a folder with the files that they name.

A block marked `sh` or `python` is run. One marked `shell` needs the network or an install, and only
its options are checked.
"""

import json
import re
import shlex
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from typer.main import get_command

from workbench import Report, Workbench
from workbench.cli.main import app
from workbench.render.exports import Exportable

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
DEMO = files("workbench.gold") / "demo"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", "").splitlines())
    return [words[1:] for words in lines if words[:1] == ["workbench"]]


def leaves(command, path=()):
    yield path, command
    for name, child in getattr(command, "commands", {}).items():
        yield from leaves(child, (*path, name))


COMMANDS = dict(leaves(get_command(app)))


@pytest.fixture
def examples(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in ("en", "fi"):
        shutil.copy(DEMO / f"{code}.xml", f"{code}wiki.xml")
    cli("gold", "build", "-l", "en", "--name", "a", "--from", "enwiki.xml", "--min-links", 2)
    exported = cli("gold", "export", "a", "-l", "en").out
    shutil.rmtree(tmp_path / "home")
    records = [json.loads(line) for line in exported.splitlines()]
    Path("papers.jsonl").write_text(exported, "utf-8")
    Path("article.txt").write_text(records[0]["text"], "utf-8")
    Path("corpus.txt").write_text("\n".join(record["text"] for record in records), "utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, cli, request, monkeypatch):
    runnable = [block for block in blocks(page) if block[0] in ("sh", "python", "toml")]
    if runnable:
        request.getfixturevalue("examples")
    scope = {"__name__": "__main__"}
    monkeypatch.setitem(sys.modules, "keybert", None)
    for kind, block in runnable:
        if kind == "python" and "keybert" in block:
            compile(block, page, "exec")
        elif name := re.match(r"# (\S+\.(?:toml|py))\n", block):
            Path(name[1]).write_text(block, "utf-8")
        elif kind == "python":
            exec(block, scope)
        for words in commands(block) if kind == "sh" else ():
            output = words[-1] if ">" in words else None
            out = cli(*(words[:-2] if output else words)).out
            if output:
                Path(output).write_text(out, "utf-8")
    for words in (w for kind, block in blocks(page) if kind == "shell" for w in commands(block)):
        command = COMMANDS.get(tuple(words[:2])) or COMMANDS[tuple(words[:1])]
        known = {flag for option in command.params for flag in option.opts}
        assert {word for word in words if word.startswith("-")} <= known


def test_every_command_has_an_example_and_every_option_is_listed():
    listed = (ROOT / "docs" / "commands.md").read_text("utf-8")
    for path, command in COMMANDS.items():
        assert "Example" in f"{command.help} {command.epilog}", path
        flags = {max(option.opts, key=len) for option in command.params}
        assert [flag for flag in flags if flag.startswith("--") and flag not in listed] == []


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("reports/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_the_api_page_lists_every_job():
    listed = (ROOT / "docs" / "api.md").read_text("utf-8")
    jobs = [name for name in dir(Workbench) if not name.startswith("_")]
    for_writers = Exportable.__abstractmethods__ - {"to_json"}
    members = {*vars(Report), *vars(Exportable)} - for_writers
    exports = [name for name in members if not name.startswith("_")]
    assert [name for name in (*jobs, *exports) if f".{name}" not in listed] == []


def test_the_reports_are_remade_with_public_names_alone():
    for script in ROOT.glob("reports/remake/*.py"):
        imports = re.findall(
            r"^\s*(?:from|import) ((?:workbench|scripts)\S*)", script.read_text("utf-8"), re.M
        )
        assert set(imports) <= {"workbench"}, script
