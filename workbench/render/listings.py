"""What the workspace holds, and which methods there are, as text for the terminal."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from workbench.render.safety import printable

JsonObject = Mapping[str, Any]

_INDENT, _WIDTH = " " * 14, 66
_KINDS = {
    "runs": "methods' stored answers",
    "caches": "wikis' replies, and searches of the indexes",
    "drafts": "builds that were interrupted",
    "superseded": "data that a rebuild has replaced",
    "downloads": "the files that setup fetched",
    "replies": "language models' replies, perhaps paid for",
}


def method_entry(method: JsonObject) -> str:
    from workbench.methods.base import format_options

    lines = [method["problem"]]
    if not method["problem"]:
        options = ", ".join(format_options(method["options"]))
        lines = [method["summary"], f"Needs: {', '.join(method['needs']) or 'nothing'}"]
        lines += [f"Options: {options}"] if options else []
    text = f"\n{_INDENT}".join(part for line in lines for part in wrap(line, _WIDTH))
    return printable(f"{method['name']:<13} {text}")


def language_entry(state: JsonObject) -> str:
    rows = {
        "tokenizers": [", ".join(state["tokenizers"])],
        "reference": [_stored_line(reference, "words") for reference in state["references"]],
        "note": wrap("".join(one.get("caveat", "") for one in state["references"][:1]), _WIDTH),
        "index": [_stored_line(index, "articles", "words") for index in state["indexes"]],
        "gold": [_stored_line(gold, "documents") for gold in state["gold"]],
        "models": [_stored_line(model) for model in state["models"]],
        "problem": [line for problem in state["problems"] for line in problem.splitlines()],
        "next": [state["next"]],
    }
    lines = [f"{state['lang']}  {state['name']}".rstrip()]
    for heading, values in rows.items():
        for place, value in enumerate(filter(None, values)):
            lines.append(f"  {'' if place else heading:<12}{value}")
    return printable("\n".join(lines))


def _stored_line(stored: JsonObject, *sizes: str) -> str:
    title = " ".join(str(stored[key]) for key in ("method", "name") if key in stored)
    if stored.get("tokenizer", "word") != "word":
        title += f" ({stored['tokenizer']})"
    return ": ".join(filter(None, [title, ", ".join(f"{stored[key]:,} {key}" for key in sizes)]))


def print_gold_sets(sets: Sequence[JsonObject]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    numbers = ("Documents", "Words", "Phrases a\ndocument", "Present\nin text")
    table = Table(
        "Lang",
        Column("Name", overflow="fold"),
        *(Column(heading, justify="right", no_wrap=True) for heading in numbers),
        box=box.SIMPLE_HEAD,
    )
    notes: list[str] = []
    for gold in sets:
        counts = f"{gold['documents']:,}", f"{gold['words']:,}"
        means = f"{gold['gold_size']:.1f}", f"{gold['gold_present']:.1%}"
        table.add_row(gold["lang"], gold["name"], *counts, *means)
        about = gold["citation"], *gold["notices"]
        notes += [f"{gold['lang']} {gold['name']}: {note}" for note in about]
    if any(gold["split"] != "all" for gold in sets):
        notes.append(
            "In a set with train and test splits, the last two figures are the test split's."
        )
    credits = dict.fromkeys(str(gold["provenance"].get("credit") or "") for gold in sets)
    Console(markup=False, highlight=False, emoji=False).print(table)
    print(printable("\n".join(filter(None, [*notes, *credits]))))


def estimate_summary(estimates: Sequence[JsonObject]) -> str:
    from workbench.methods.llm.costs import money

    lines = []
    for guess in estimates:
        lines += [
            f"{guess['method']} at {guess['server']}",
            f"  Requests       {guess['requests']:,} to send, {guess['stored']:,} answered already",
            f"  Input tokens   about {guess['input_tokens']:,}",
            f"  Output tokens  about {guess['output_tokens']:,}, "
            f"and up to {guess['output_limit']:,} if the model reasons or rambles",
        ]
        if guess["cost"] is not None:
            usual, most = money(guess["cost"]), money(guess["cost_at_limit"])
            lines.append(f"  Cost           about {usual}, and {most} at that limit")
    ending = "Nothing was sent. Tokens are guessed from size, and may be twice as many."
    return printable("\n".join([*lines, ending]))


def cleaning_summary(found: Sequence[JsonObject], force: bool) -> str:
    from rich.filesize import decimal

    lines = []
    for kind, meaning in _KINDS.items():
        if sizes := [item["bytes"] for item in found if item["kind"] == kind]:
            lines.append(f"{kind:<11}{len(sizes):>6,}{decimal(sum(sizes)):>12}  {meaning}")
    if replies := [item["path"] for item in found if item["kind"] == "replies"]:
        lines.append(printable(f"The folder of the replies: {Path(replies[0]).parent}"))
    total = decimal(sum(item["bytes"] for item in found))
    if not found:
        return "There is nothing to free."
    ending = f"Freed {total}." if force else f"Nothing was deleted. --force would free {total}."
    return "\n".join([*lines, ending])
