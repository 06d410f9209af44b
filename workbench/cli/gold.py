"""workbench gold"""

import typer

from workbench.cli import gold_build, gold_export, gold_import, gold_list

app = typer.Typer(
    help="Build, import, export and list gold sets.",
    epilog="Example: workbench gold list",
    no_args_is_help=True,
)
app.command()(gold_build.build)
app.command("import")(gold_import.import_set)
app.command()(gold_export.export)
app.command("list")(gold_list.list_sets)
