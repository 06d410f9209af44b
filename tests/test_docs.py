"""Runs the docs' examples, page by page, in a folder with the files that they name.

A block marked `sh` or `python` is run. One marked `shell` needs the network or an install, and only
its options are checked. One marked `output` is what the block before it prints; … is any text.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
from typer.main import get_command

from scripts import flags_page
from tests.conftest import require
from workbench import Report, Workbench
from workbench.cli.main import app
from workbench.render.exports import Exportable

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
DEMO = files("workbench.gold") / "demo"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def command_lines(block):
    lines = os.path.expandvars(block.replace("\\\n", "")).splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def shows(expected, printed):
    """Spaces at the ends of lines don't count, nor the line end after a … of its own."""
    parts = re.split(r"(?m)^…\n|…", expected)
    return re.fullmatch(".*".join(map(re.escape, parts)), re.sub(r" +\n", "\n", printed), re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


COMMANDS = dict(flags_page.commands(get_command(app)))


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


@pytest.fixture
def walks(tmp_path, monkeypatch):
    """The folder that the tutorial's own command makes."""
    monkeypatch.chdir(tmp_path)
    (copy,) = (words for words in command_lines(blocks(TUTORIAL)[0][1]) if words[0] == "python")
    subprocess.run([sys.executable, *copy[1:]], check=True)
    monkeypatch.chdir("walks")


def run_shell(block, cli):
    printed = ""
    for program, *words in command_lines(block):
        if program == "cp":
            shutil.copytree(*words[-2:])
        elif program == "make":
            assert words in (["demo"], ["test"])
            printed += cli("evaluate", "--demo").out if words == ["demo"] else ""
        elif ">" in words:
            Path(words[-1]).write_text(cli(*words[:-2]).out, "utf-8")
        else:
            printed += cli(*words).out
    return printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, cli, request, capsys):
    if any(kind in ("sh", "python") for kind, _ in blocks(page)):
        request.getfixturevalue("walks" if page == TUTORIAL else "examples")
    scope, printed = {"__name__": "__main__"}, ""
    for kind, block in blocks(page):
        if name := re.match(r"# (\S+\.(?:toml|py))\n", block):
            Path(name[1]).write_text(block, "utf-8")
        elif kind == "sh":
            printed = run_shell(block, cli)
        elif kind == "python":
            if "import spacy" in block:  # the last example of its page
                require("spacy")
            exec(block, scope)
            printed = capsys.readouterr().out
        elif kind == "output":
            assert shows(block, printed), f"The page has:\n{block}\nIt printed:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_that_are_not_run_have_those_flags(page):
    lines = (
        line for kind, block in blocks(page) if kind == "shell" for line in command_lines(block)
    )
    for words in (line for line in lines if line[0] == "workbench"):
        command = COMMANDS.get(" ".join(words[:3])) or COMMANDS[" ".join(words[:2])]
        known = {flag for option in command.params for flag in option.opts}
        assert {word for word in words if word.startswith("-")} <= known


def test_an_output_must_match_but_for_its_gaps():
    assert shows("a …\n…\nd\n", "a b\nc\nd  \n")
    assert not shows("a …\n…\nd\n", "a b\nc\nd\ne\n")
    assert not shows("1.5\n", "125\n")


def test_the_page_of_flags_is_up_to_date():
    assert (ROOT / "docs" / "flags.md").read_text("utf-8") == flags_page.page() + "\n"


def test_every_command_has_an_example_and_every_flag_its_help():
    for path, command in COMMANDS.items():
        assert "Example" in f"{command.help} {command.epilog}", path
        assert [flag.name for flag in command.params if not (flag.help or flag.hidden)] == []


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("reports/*.md")]:
        for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            assert not anchor or anchor in anchors(target), (page, file, anchor)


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
