"""workbench setup"""

from typing import Annotated

import typer

from workbench.cli.live_options import Contact, SeveralLangs
from workbench.cli.options import Force, Home, Jobs, Scheduler, Seed, split_list
from workbench.errors import unknown

_PARTS = ("reference", "index", "gold")


def setup(
    langs: SeveralLangs,
    only: Annotated[
        str | None, typer.Option(metavar="PARTS", help="Any of reference, index and gold.")
    ] = None,
    articles: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Download and use only the dump's first N articles."),
    ] = None,
    europarl_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The corpus's address or file.")
    ] = None,
    dump_url: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", help="The dump's address or file. Repeat it for each part."),
    ] = None,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="Of the gold set.")] = "wiki",
    min_links: Annotated[
        int, typer.Option(metavar="N", help="The fewest reciprocal links of a gold document.")
    ] = 5,
    limit: Annotated[int, typer.Option(metavar="N", help="The most gold documents.")] = 1000,
    seed: Seed = 0,
    contact: Contact = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell the sizes and the disk space.")
    ] = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Download Europarl and Wikipedia, and build a reference, an index and a gold set.

    After an interruption, the same command does only what is missing.

    \b
    Example:
      workbench setup -l fi --articles 20000
    """
    from workbench.build import each_language as each
    from workbench.build.setup import Recipe, Setup
    from workbench.goldset.reciprocal import Selection
    from workbench.language import Language
    from workbench.runtime.workers import Workers
    from workbench.workspace import Workspace

    parts = list(dict.fromkeys(split_list(only))) or list(_PARTS)
    for part in parts:
        if part not in _PARTS:
            raise unknown("part", part, _PARTS)
    workspace = Workspace.locate(home)
    languages = each.named_languages(workspace, split_list(langs))
    each.check_placeholders(languages, {"--dump-url": dump_url})
    selection = Selection(min_links, limit=limit, seed=seed)
    workers = Workers(jobs, scheduler)
    recipe = Recipe(
        parts, europarl_url, dump_url or [], articles, name, selection, contact, force, workers
    )

    def set_up(language: Language) -> None:
        job = Setup(workspace, language, recipe)
        for line in job.plan():
            print(line, flush=True)
        for line in () if dry_run else job.run():
            print(line, flush=True)

    each.for_each_language(languages, set_up)
    ready = [it.code for it in languages if workspace.gold_slot(it.code, name).exists()]
    if ready and not dry_run:
        print(f"Next: workbench evaluate -l {','.join(ready)} --gold {name} --limit 100")
