"""The commands that fill and empty a workspace, other than `gold`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from workbench.build import options as build
from workbench.build.options import LANGUAGE_OPTIONS
from workbench.cli.options import Bench, Corpus, Lang, Langs, MoreFiles, SeveralLangs, with_flags
from workbench.render import listings
from workbench.render.safety import printable

_ARTICLES = "MediaWiki XML, or any files and folders that extract reads."
_Dumps = Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help=_ARTICLES)]

reference_app = typer.Typer(
    help="Build the reference that tells how common a phrase is in the language.",
    epilog="Example: workbench reference build europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)
index_app = typer.Typer(
    help="Build the index that the QPP methods search: of Wikipedia, or of your own documents.",
    epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi",
    no_args_is_help=True,
)
tokenizer_app = typer.Typer(
    help="Train a sentencepiece tokenizer. Those named word, stem and lemma need no training.",
    epilog="Example: workbench tokenizer train europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)

_Format = Annotated[Literal["table", "json"], typer.Option("--format")]
_Code = Annotated[str, typer.Argument(metavar="CODE", help="That of its Wikipedia, like pl.")]
_CORPUS = "Text, Wikipedia dumps or folders, plain or compressed. Default: wordfreq's frequencies."
_Files = Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help=_CORPUS)]
_Reference = Annotated[list[Path] | None, typer.Option(metavar="FILE...", help=_CORPUS)]
languages_app = typer.Typer(
    help="Show what is ready in each language and the next command to run, or add a language.",
    epilog="Example: workbench languages -l fi,sv",
)


@with_flags(build.SETUP_OPTIONS, dry_run="Only tell the sizes, disk space and time.")
def setup(workbench: Bench, langs: SeveralLangs, **options: Any) -> None:
    """Build a reference, an index and a gold set, from downloads or from the live wiki.

    With --live, or with --articles and a --contact, the gold is on the same 100 topics in every
    language. After an interruption, the same command does only what is missing.

    \b
    Examples:
      workbench setup -l all --live --contact MAIL
      workbench setup -l fi --articles 20000
    """
    states, name = workbench.setup(langs, **options), options.get("name", build.SetupOptions.name)
    ready = [state["lang"] for state in states if name in (gold["name"] for gold in state["gold"])]
    if ready and not options.get("dry_run"):
        print(f"Next: workbench evaluate -l {','.join(ready)} --gold {name} --limit 100")


@reference_app.command("build", epilog=reference_app.info.epilog)
@with_flags(build.ReferenceOptions.declared())
def build_reference(workbench: Bench, lang: Lang, paths: _Files = None, **options: Any) -> None:
    """Count a corpus. It then takes the place of the starter reference, or of wordfreq's."""
    stored = workbench.build_reference(paths or None, lang, **options)
    print(f"Stored the reference '{stored['name']}': {stored['words']:,} words.")


@index_app.command("build")
@with_flags(build.IndexOptions.declared())
def build_index(
    workbench: Bench, langs: SeveralLangs, paths: _Dumps = None, **options: Any
) -> None:
    """Index articles. After an interruption, the same command goes on where it stopped.

    \b
    Examples:
      workbench index build fiwiki-*.xml.bz2 -l fi
      workbench index build train-*.parquet library/ -l fi
      workbench index build --random 2000 -l fi --contact MAIL
    """
    workbench.build_index(paths, langs, **options)


@tokenizer_app.command("train", epilog=tokenizer_app.info.epilog)
@with_flags(build.TOKENIZER_OPTIONS)
def train_tokenizer(workbench: Bench, paths: Corpus, lang: Lang, **options: Any) -> None:
    """Learn a language's endings from a corpus or, if it has no spaces, its words."""
    stored = workbench.train_tokenizer(paths, lang, **options)
    print(printable("Stored the tokenizer '{name}': {pieces}.\nNext: {next}".format(**stored)))


@with_flags(
    build.TRAIN_OPTIONS,
    gold="The gold set. Default: the only one there is.",
    methods="Methods that learn, with commas. Default: indoc+qpp.",
)
def train(workbench: Bench, **options: Any) -> None:
    """Train a method on a gold set, and store the model for extract and evaluate.

    It learns from the set's train split if it has one, else from all of it. To get the very model
    of a report's row, run the command that the report gives.

    \b
    Examples:
      workbench train -l en -m indoc+qpp --gold wiki --limit 100
      workbench train -l en -m ranker --gold inspec --train-limit 200 --as-evaluated
    """
    workbench.train(**options)


@with_flags(build.CleanOptions.declared())
def clean(workbench: Bench, **options: Any) -> None:
    """Show, and with --force free, what the workspace can do without.

    That is stored runs, caches, drafts of interrupted builds, and data that a rebuild has replaced.
    Gold sets, references, indexes, models and saved evaluations stay. So do a language model's
    replies, in the workspace's folder "replies", unless --only names them.

    \b
    Examples:
      workbench clean
      workbench clean --only caches,drafts --force
    """
    print(listings.cleaning_summary(workbench.clean(**options), "force" in options))


@languages_app.callback(invoke_without_command=True)
@with_flags()
def languages(
    workbench: Bench, context: typer.Context, langs: Langs = None, output: _Format = "table"
) -> None:
    if context.invoked_subcommand:
        os.environ["WORKBENCH_HOME"] = str(workbench.home)
        return
    states = workbench.status(langs)
    if output == "json":
        print(json.dumps({"languages": states}, ensure_ascii=False, indent=1))
    else:
        place = printable(f"Workspace: {workbench.home}")
        print(*map(listings.language_entry, states), place, sep="\n\n")


@languages_app.command()
@with_flags(LANGUAGE_OPTIONS)
def add(
    workbench: Bench,
    code: _Code,
    more: MoreFiles = None,
    reference: _Reference = None,
    **options: Any,
) -> None:
    """Make a language's settings, stop list and reference: from a corpus, or else wordfreq.

    \b
    Examples:
      workbench languages add pl
      workbench languages add pl --reference plwiki-latest-pages-articles.xml.bz2
      workbench languages add th --name Thai --reference news/ --tokenizer sentencepiece
    """
    added = workbench.add_language(code, [*(reference or []), *(more or [])] or None, **options)
    lines = [
        f"Added {added['name']} in {added['folder']}",
        f"  words       {added['segmentation']}",
        f"  stemmer     {added['stemmer'] or 'none'}",
        f"  stop list   {added['stopwords']} words, worth a look",
        f"  reference   {added['words']:,} words",
        f"Next: workbench extract FILE -l {added['lang']}",
    ]
    print(printable("\n".join(lines)))


@languages_app.command(epilog="Example: workbench languages stopwords -l fi > stopwords.txt")
@with_flags()
def stopwords(workbench: Bench, lang: Lang) -> None:
    """Write the language's stop list, a word a line."""
    print(printable("\n".join(workbench.stopwords(lang))))
