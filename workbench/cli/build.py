"""The commands that fill and empty a workspace."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from workbench.build import options as build
from workbench.cli.options import Bench, Lang, lang_flag, with_flags
from workbench.errors import WorkbenchError, notice
from workbench.render import listings
from workbench.render.safety import printable, printable_json

_CODES = "The languages' codes, with commas, or all."
_Langs = Annotated[str, lang_flag(_CODES, "CODES")]
_AnyLangs = Annotated[str | None, lang_flag(f"{_CODES} Default: all.", "CODES")]
_ImportLang = Annotated[str, lang_flag("The language's code. LibreOffice's help also takes all.")]
_Code = Annotated[str, typer.Argument(metavar="CODE", help="The code of its Wikipedia, like pl.")]
_Name = Annotated[str, typer.Option("--name", metavar="NAME", help="The name to store it under.")]
_Set = Annotated[str, typer.Argument(metavar="NAME", help="The name of the gold set.")]
_Folds = Annotated[bool, typer.Option("--folds", help="Add each document's fold, from 0 to 4.")]
_PRESENT_IF_TAGS = 0.5  # with less of the gold in its texts, only suggested tags can score well
_FORMAT = typer.Option("--format", metavar="FORMAT", help="Write a table, or json.")
_Format = Annotated[Literal["table", "json"], _FORMAT]
_Paths = Annotated[list[Path], typer.Argument(metavar="PATH", help="The files or folders to read.")]
_FROM = "Read these MediaWiki dumps, or articles as JSON Lines. Without it, the live wiki is read."
_From = Annotated[list[Path] | None, typer.Option("--from", metavar="FILE...", help=_FROM)]
_ARTICLES = "The articles: MediaWiki dumps, or any files and folders that extract reads."
_Dumps = Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help=_ARTICLES)]
_CORPUS = "The corpus: Wikipedia dumps, or any files and folders that extract reads."
_Corpus = Annotated[list[Path], typer.Argument(metavar="FILE...", help=_CORPUS)]
_OR_WORDFREQ = f"{_CORPUS} Without one, wordfreq's word frequencies are used."
_Files = Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help=_OR_WORDFREQ)]
_Reference = Annotated[list[Path] | None, typer.Option(metavar="FILE...", help=_OR_WORDFREQ)]
# An option takes one value, so the other files of a shell's glob arrive as arguments.
_More = Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")]

gold_app = typer.Typer(
    help="Build, import, export and list gold sets.",
    epilog="Example: workbench gold list",
    no_args_is_help=True,
)
reference_app = typer.Typer(
    help="Count a corpus, to tell how common each phrase is.",
    epilog="Example: workbench reference build europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)
index_app = typer.Typer(
    help="Build the index that the QPP methods search.",
    epilog="Example: workbench index build fiwiki-*.xml.bz2 -l fi",
    no_args_is_help=True,
)
tokenizer_app = typer.Typer(
    help="Train a sentencepiece tokenizer. Those named word, stem and lemma need no training.",
    epilog="Example: workbench tokenizer train europarl-fi.txt.gz -l fi",
    no_args_is_help=True,
)
languages_app = typer.Typer(
    help="Show what is ready in each language, or add one.",
    epilog="Example: workbench languages -l fi,sv",
)


@with_flags(build.SETUP_OPTIONS, dry_run="Only tell the sizes, disk space and time needed.")
def setup(workbench: Bench, langs: _Langs, **options: Any) -> None:
    """Build a language's reference, index and gold set.

    They come from downloads, or from the live wiki.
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


@gold_app.command("build")
@with_flags(build.GoldOptions.declared())
def build_gold(
    workbench: Bench,
    langs: _Langs,
    name: _Name,
    sources: _From = None,
    more: _More = None,
    **options: Any,
) -> None:
    """Make a gold set from the reciprocal links of Wikipedia articles, live or in a dump.

    \b
    Examples:
      workbench gold build -l all --name likey --topics likey --contact MAIL
      workbench gold build -l fi --name wiki --from fiwiki-*.xml.bz2
    """
    if more and not sources:
        raise WorkbenchError(
            f"'{more[0]}' follows no option. Put --from before files, and quotes around "
            "a name with spaces."
        )
    workbench.build_gold(langs, name, [*(sources or []), *(more or [])], **options)
    if not options.get("dry_run"):
        codes = [gold["lang"] for gold in workbench.gold_sets(langs) if gold["name"] == name]
        print(f"Next: workbench evaluate -l {','.join(codes)} --gold {name}")


@gold_app.command("import")
@with_flags(build.ImportOptions.declared())
def import_set(
    workbench: Bench, paths: _Paths, lang: _ImportLang, name: _Name, **options: Any
) -> None:
    """Store documents with their keyphrases as a gold set.

    Reads JSON Lines, tables (CSV, TSV, XLSX, Parquet), bibliographies (RIS, BibTeX, Web of
    Science), LibreOffice's help, and folders in the layouts of Hulth, SemEval-2010, LIAAD, Maui,
    Annif, ake-datasets and one2seq. A file or folder named train, dev or test gives that split.

    \b
    Examples:
      workbench gold import train.jsonl test.jsonl -l en --name inspec
      workbench gold import theses.xlsx -l fi --name theses \\
          --text-columns title,summary --keyphrase-column subjects
      workbench gold import /usr/share/libreoffice/help -l all --name help
    """
    from workbench.workspace import means_all

    if len(paths) == 1 and (means_all(lang) or "," in lang):
        if options.keys() - {"force"}:
            raise WorkbenchError("Several languages take only LibreOffice's help, and no columns.")
        sets = workbench.import_help(paths[0], lang, name, **options)
    else:
        sets = [workbench.import_gold(paths, lang, name, **options)]
    codes = ",".join(gold["lang"] for gold in sets) or lang
    is_tags = len(sets) == 1 and sets[0]["gold_present"] < _PRESENT_IF_TAGS
    methods = " -m ranker+tags,ranker,popular" if is_tags else ""
    print(f"Next: workbench evaluate -l {codes} --gold {name}{methods}")


@gold_app.command()
@with_flags(build.EXPORT_OPTIONS)
def export(workbench: Bench, name: _Set, lang: Lang, folds: _Folds = False, **options: Any) -> None:
    """Write a gold set to standard output, as JSON Lines.

    With --limit, it gives the documents that evaluate scores with the same --split, --limit and
    --seed. As there, the keyword lists that texts print are cut.

    With --folds, a tool of your own can be cross-validated as evaluate does with that --seed:
    answer for each fold with a model trained on the other four. Near-copies share a fold. Where
    the set has train and test splits, evaluate uses those instead.

    \b
    Examples:
      workbench gold export wiki -l fi > wiki.jsonl
      workbench gold export inspec -l en --split test --limit 100 > sample.jsonl
      workbench gold export wiki -l fi --folds > folds.jsonl
    """
    records = workbench.export_gold(name, lang, folds=folds, **options)
    sys.stdout.buffer.writelines(f"{printable_json(record)}\n".encode() for record in records)


@gold_app.command("list")
@with_flags()
def list_sets(workbench: Bench, langs: _AnyLangs = None) -> None:
    """Show the stored gold sets, with their sizes and origins.

    \b
    Example:
      workbench gold list -l fi,sv
    """
    if sets := workbench.gold_sets(langs):
        listings.print_gold_sets(sets)
    else:
        notice("No gold set yet. Make one: workbench gold build -l CODE --name NAME --from FILE")


@reference_app.command("build", epilog=reference_app.info.epilog)
@with_flags(build.ReferenceOptions.declared())
def build_reference(workbench: Bench, lang: Lang, paths: _Files = None, **options: Any) -> None:
    """Count a corpus. It then takes the place of the starter reference, or of wordfreq's."""
    stored = workbench.build_reference(paths or None, lang, **options)
    print(f"Stored the reference '{stored['name']}': {stored['words']:,} words.")


@index_app.command("build")
@with_flags(build.IndexOptions.declared())
def build_index(workbench: Bench, langs: _Langs, paths: _Dumps = None, **options: Any) -> None:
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
def train_tokenizer(workbench: Bench, paths: _Corpus, lang: Lang, **options: Any) -> None:
    """Learn a language's endings from a corpus or, if it has no spaces, its words."""
    stored = workbench.train_tokenizer(paths, lang, **options)
    print(printable("Stored the tokenizer '{name}': {pieces}.\nNext: {next}".format(**stored)))


@with_flags(
    build.TRAIN_OPTIONS,
    gold="Train on this gold set. Default: the only one there is.",
    methods="Train these methods, with commas. Default: indoc+qpp.",
)
def train(workbench: Bench, **options: Any) -> None:
    """Train a method on a gold set, and store the model.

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
    """Show what can be freed, and free it with --force.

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
    workbench: Bench, context: typer.Context, langs: _AnyLangs = None, output: _Format = "table"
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
@with_flags(build.LANGUAGE_OPTIONS)
def add(
    workbench: Bench, code: _Code, more: _More = None, reference: _Reference = None, **options: Any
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
