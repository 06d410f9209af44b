"""workbench index"""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli import live_options as live
from workbench.cli.options import Force, Home, Jobs, Name, Scheduler, TokenizerName, split_list
from workbench.errors import WorkbenchError

app = typer.Typer(
    help="Build the index of Wikipedia that the QPP methods search.",
    epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi",
    no_args_is_help=True,
)


@app.command()
def build(
    langs: live.SeveralLangs,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="MediaWiki XML, or articles as JSON Lines."),
    ] = None,
    name: Name = "default",
    tokenizer: TokenizerName = "word",
    random: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw N articles from the live wiki.")
    ] = None,
    contact: live.Contact = None,
    api: live.ApiUrl = None,
    rate: live.Rate = live.RATE,
    refresh: live.Refresh = False,
    dry_run: live.DryRun = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Index articles. After an interruption, the same command goes on where it stopped.

    \b
    Examples:
      workbench index build fiwiki-*.xml.bz2 -l fi
      workbench index build --random 2000 -l fi --contact MAIL
    """
    from workbench.build import each_language as each
    from workbench.build.index import build_index
    from workbench.language import Language
    from workbench.runtime.workers import Workers
    from workbench.workspace import Workspace

    if bool(paths) == bool(random):
        raise WorkbenchError("Give either files to index, or --random N for the live wiki.")
    if paths and (api or refresh or dry_run):
        raise WorkbenchError("--api, --refresh and --dry-run go with --random N, not with files.")
    workspace = Workspace.locate(home)
    languages = each.named_languages(workspace, split_list(langs))
    each.check_placeholders(languages, {"each file's name": paths})
    options: dict[str, Any] = {"name": name, "tokenizer": tokenizer, "force": force}
    options["workers"] = Workers(jobs, scheduler)
    if random:
        from workbench.build.index_live import requests_for_index, store_live_index

        if dry_run:
            live.print_cost("In all", len(languages) * requests_for_index(random), rate)
            return
        wikis = live.open_wikis(workspace, languages, api, contact, rate, refresh)

    def store(language: Language) -> None:
        if random:
            index = store_live_index(workspace, language, wikis, random, **options)
        else:
            files = [Path(each.filled_in(path, language)) for path in paths or ()]
            index = build_index(workspace, language.code, files, **options)
        sizes = f"{index.articles:,} articles, {index.words:,} words"
        print(f"Stored the index '{name}' for {language.code}: {sizes}.", flush=True)

    to_build = each.still_to_build(
        languages, lambda code: workspace.index_slot(code, tokenizer, name), force
    )
    each.for_each_language(to_build, store)
