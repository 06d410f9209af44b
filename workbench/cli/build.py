"""The commands that fill and empty a workspace, other than `gold` and `languages`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.build import options as build
from workbench.cli.options import Corpus, Home, Lang, SeveralLangs, bench, with_flags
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


@with_flags(build.SETUP_OPTIONS, dry_run="Only tell the sizes, disk space and minutes.")
def setup(langs: SeveralLangs, *, home: Home = None, **options: Any) -> None:
    """Build a reference, an index and a gold set, from downloads or from the live wiki.

    With --live, or with --articles and a --contact, the gold is on the same 100 topics in every
    language. After an interruption, the same command does only what is missing.

    \b
    Examples:
      workbench setup -l all --live --contact MAIL
      workbench setup -l fi --articles 20000
    """
    states, name = bench(home).setup(langs, **options), options.get("name", build.SetupOptions.name)
    ready = [state["lang"] for state in states if name in (gold["name"] for gold in state["gold"])]
    if ready and not options.get("dry_run"):
        print(f"Next: workbench evaluate -l {','.join(ready)} --gold {name} --limit 100")


@reference_app.command("build", epilog=reference_app.info.epilog)
@with_flags(build.ReferenceOptions.declared())
def build_reference(paths: Corpus, lang: Lang, *, home: Home = None, **options: Any) -> None:
    """Count a corpus. It then takes the place of the language's small starter reference."""
    stored = bench(home).build_reference(paths, lang, **options)
    print(f"Stored the reference '{stored['name']}': {stored['words']:,} words.")


@index_app.command("build")
@with_flags(build.IndexOptions.declared())
def build_index(
    langs: SeveralLangs,
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="MediaWiki XML, or articles as JSON Lines."),
    ] = None,
    *,
    home: Home = None,
    **options: Any,
) -> None:
    """Index articles. After an interruption, the same command goes on where it stopped.

    \b
    Examples:
      workbench index build fiwiki-*.xml.bz2 -l fi
      workbench index build --random 2000 -l fi --contact MAIL
    """
    bench(home).build_index(paths, langs, **options)


@tokenizer_app.command("train", epilog=tokenizer_app.info.epilog)
@with_flags(build.TOKENIZER_OPTIONS)
def train_tokenizer(paths: Corpus, lang: Lang, *, home: Home = None, **options: Any) -> None:
    """Learn a language's endings from a corpus or, if it has no spaces, its words."""
    stored = bench(home).train_tokenizer(paths, lang, **options)
    print(printable("Stored the tokenizer '{name}': {pieces}.\nNext: {next}".format(**stored)))


@with_flags(
    build.TRAIN_OPTIONS,
    gold="The gold set. Default: the only one there is.",
    methods="Methods that learn, with commas. Default: indoc+qpp.",
)
def train(*, home: Home = None, **options: Any) -> None:
    """Train a method on a gold set, and store the model for extract and evaluate.

    It learns from the set's train split if it has one, else from all of it.

    \b
    Example:
      workbench train -l en -m indoc+qpp --gold wiki --limit 100
    """
    bench(home).train(**options)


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
