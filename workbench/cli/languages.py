"""workbench languages"""

import typer

from workbench.cli.options import Home
from workbench.report.safety import printable

app = typer.Typer(help="Show the languages.", epilog="Example: workbench languages")


@app.callback(invoke_without_command=True)
def languages(home: Home = None) -> None:
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    for language in map(workspace.language, workspace.language_codes()):
        reference = workspace.reference(language)
        print(
            printable(f"{language.code:<4}{language.name:<12}")
            + f"reference: {reference.name}, {reference.words:,} words"
        )
