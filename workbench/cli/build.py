"""The commands that fill and empty a workspace, other than `gold` and `languages`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import (
    RATE,
    ApiUrl,
    Contact,
    Corpus,
    DryRun,
    Force,
    Gold,
    Home,
    IndexName,
    Jobs,
    Lang,
    Langs,
    Lead,
    Limit,
    MinCount,
    Name,
    Rate,
    ReferenceName,
    Refresh,
    Rules,
    SampleSeed,
    Scheduler,
    Seed,
    SeveralLangs,
    Split,
    TextColumns,
    TokenizerName,
    Topics,
    VocabSize,
    Wrapped,
    bench,
)
from workbench.render import listings
from workbench.render.safety import printable

reference_app = typer.Typer(
    help="Build the reference that tells how common a phrase is in the language.",
    epilog="Example: workbench reference build europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)
index_app = typer.Typer(
    help="Build the index of Wikipedia that the QPP methods search.",
    epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi",
    no_args_is_help=True,
)
tokenizer_app = typer.Typer(
    help="Train a sentencepiece tokenizer. Those named word, stem and lemma need no training.",
    epilog="Example: workbench tokenizer train europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)


def setup(
    langs: SeveralLangs,
    live: Annotated[
        bool, typer.Option("--live", help="Need no dump: take gold and index from the live wiki.")
    ] = False,
    only: Annotated[
        str | None, typer.Option(metavar="PARTS", help="Any of reference, index and gold.")
    ] = None,
    articles: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Index only N articles: the dump's first, or random live ones."
        ),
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
    topics: Topics = None,
    rules: Rules = "clean",
    lead: Lead = False,
    contact: Contact = None,
    api: ApiUrl = None,
    rate: Rate = RATE,
    refresh: Refresh = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only tell the sizes, the disk space and the minutes.")
    ] = False,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Build a reference, an index and a gold set, from downloads or from the live wiki.

    With --live, or with --articles and a --contact, the gold is on the same 100 topics in every
    language. After an interruption, the same command does only what is missing.

    \b
    Examples:
      workbench setup -l all --live --contact MAIL
      workbench setup -l fi --articles 20000
    """
    states = bench(home).setup(
        langs,
        live=live,
        only=only,
        articles=articles,
        europarl_url=europarl_url,
        dump_url=dump_url,
        name=name,
        min_links=min_links,
        limit=limit,
        seed=seed,
        topics=topics,
        rules=rules,
        lead=lead,
        contact=contact,
        api=api,
        rate=rate,
        refresh=refresh,
        dry_run=dry_run,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )
    ready = [each["lang"] for each in states if any(gold["name"] == name for gold in each["gold"])]
    if ready and not dry_run:
        print(f"Next: workbench evaluate -l {','.join(ready)} --gold {name} --limit 100")


@reference_app.command(
    "build", epilog="Example: workbench reference build europarl-fi.txt.gz -l fi"
)
def build_reference(
    paths: Corpus,
    lang: Lang,
    name: Name = "default",
    tokenizer: TokenizerName = "word",
    min_count: MinCount = 1,
    wrapped: Wrapped = False,
    text_columns: TextColumns = None,
    force: Force = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Count a corpus. It then takes the place of the language's small starter reference."""
    reference = bench(home).build_reference(
        paths,
        lang,
        name=name,
        tokenizer=tokenizer,
        min_count=min_count,
        wrapped=wrapped,
        text_columns=text_columns,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )
    print(f"Stored the reference '{name}': {reference['words']:,} words.")


@index_app.command("build")
def build_index(
    langs: SeveralLangs,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="MediaWiki XML, or articles as JSON Lines."),
    ] = None,
    name: Name = "default",
    tokenizer: TokenizerName = "word",
    random: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Draw N articles from the live wiki.")
    ] = None,
    contact: Contact = None,
    api: ApiUrl = None,
    rate: Rate = RATE,
    refresh: Refresh = False,
    dry_run: DryRun = False,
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
    bench(home).build_index(
        paths,
        langs,
        name=name,
        tokenizer=tokenizer,
        random=random,
        contact=contact,
        api=api,
        rate=rate,
        refresh=refresh,
        dry_run=dry_run,
        force=force,
        jobs=jobs,
        scheduler=scheduler,
    )


@tokenizer_app.command("train", epilog=tokenizer_app.info.epilog)
def train_tokenizer(
    paths: Corpus,
    lang: Lang,
    name: Name = "sentencepiece",
    vocab_size: VocabSize = None,
    text_columns: TextColumns = None,
    seed: SampleSeed = 0,
    force: Force = False,
    jobs: Jobs = None,
    home: Home = None,
) -> None:
    """Learn a language's endings from a corpus or, if it has no spaces, its words."""
    stored = bench(home).train_tokenizer(
        paths,
        lang,
        name=name,
        vocab_size=vocab_size,
        text_columns=text_columns,
        seed=seed,
        force=force,
        jobs=jobs,
    )
    print(printable(f"Stored the tokenizer '{name}': {stored['pieces']}.\nNext: {stored['next']}"))


def train(
    gold: Gold = None,
    langs: Langs = None,
    methods: Annotated[
        str,
        typer.Option(
            "--method", "-m", metavar="METHODS", help="Methods that learn, separated by commas."
        ),
    ] = "indoc+qpp",
    name: Name = "default",
    force: Force = False,
    split: Split = None,
    limit: Limit = None,
    seed: Seed = 0,
    tokenizer: TokenizerName = "word",
    reference: ReferenceName = "default",
    index: IndexName = "default",
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    home: Home = None,
) -> None:
    """Train a method on a gold set, and store the model for extract and evaluate.

    It learns from the set's train split if it has one, else from all of it.

    \b
    Example:
      workbench train -l en -m indoc+qpp --gold wiki --limit 100
    """
    bench(home).train(
        gold,
        langs,
        methods,
        name=name,
        force=force,
        split=split,
        limit=limit,
        seed=seed,
        tokenizer=tokenizer,
        reference=reference,
        index=index,
        jobs=jobs,
        scheduler=scheduler,
    )


def clean(
    only: Annotated[
        str | None,
        typer.Option(
            metavar="KINDS",
            help="Any of runs, caches, drafts, superseded, downloads and replies. "
            "Default: all but the last two.",
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Delete it.")] = False,
    home: Home = None,
) -> None:
    """Show, and with --force free, what the workspace can do without.

    That is stored runs, caches, drafts of interrupted builds, and data that a rebuild has replaced.
    Gold sets, references, indexes, models and saved evaluations stay. So do a language model's
    replies, in the workspace's folder "replies", unless --only names them.

    \b
    Examples:
      workbench clean
      workbench clean --only caches,drafts --force
    """
    print(listings.cleaning_summary(bench(home).clean(only, force=force), force))
