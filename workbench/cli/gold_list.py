"""workbench gold list"""

from typing import Any

from workbench.cli.options import Home, Langs, split_list
from workbench.errors import notice
from workbench.render.safety import printable


def list_sets(langs: Langs = None, home: Home = None) -> None:
    """Show the stored gold sets, with their sizes and origins.

    \b
    Example:
      workbench gold list -l fi,sv
    """
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from workbench.build.gold import list_gold
    from workbench.workspace import Workspace

    sets = list_gold(Workspace.locate(home), [c for c in split_list(langs) if c.lower() != "all"])
    if not sets:
        notice("No gold set yet. Make one: workbench gold build -l CODE --name NAME --from FILE")
        return
    numbers = ("Documents", "Words", "Phrases a\ndocument", "Present\nin text")
    table = Table(
        "Lang",
        Column("Name", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=box.SIMPLE_HEAD,
    )
    notes: list[str] = []
    for gold in sets:
        table.add_row(
            gold.lang,
            gold.name,
            f"{gold.documents:,}",
            f"{gold.words:,}",
            f"{gold.keyphrases / max(gold.documents, 1):.1f}",
            f"{gold.present / max(gold.keyphrases, 1):.1%}",
        )
        origin = _origin(gold.provenance)
        notes += [f"{gold.lang} {gold.name}: {note}" for note in (origin, *gold.notices) if note]
    credits = dict.fromkeys(str(gold.provenance.get("credit") or "") for gold in sets)
    Console(markup=False, highlight=False, emoji=False).print(table)
    print(printable("\n".join(filter(None, [*notes, *credits]))))


def _origin(provenance: dict[str, Any]) -> str:
    """An imported set brings its provenance along, which may hold anything."""
    match provenance:
        case {"files": list(files)}:
            sources = [file.get("name") for file in files if isinstance(file, dict)]
        case {"api": api, "settings": {"as_of": str(day)}}:
            sources = [f"{api} as of {day}"]
        case _:
            sources = [provenance.get("api")]
    facts = [provenance.get("wiki"), *sources, provenance.get("date")]
    return ", ".join(str(fact) for fact in facts if fact)
