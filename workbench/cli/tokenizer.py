"""workbench tokenizer"""

from typing import Annotated

import typer

from workbench.cli.options import Force, Home, Jobs, Lang, Name
from workbench.cli.reference import Corpus
from workbench.render.safety import printable

_EXAMPLE = "Example: workbench tokenizer train europarl-fi.txt.gz -l fi"

VocabSize = Annotated[
    int | None,
    typer.Option(
        min=1,
        max=1_000_000,
        metavar="N",
        help="The most pieces. Default: 8,000, and 32,000 in a language without spaces.",
    ),
]
SampleSeed = Annotated[
    int, typer.Option(min=0, metavar="S", help="Seeds the sample of a large corpus.")
]

app = typer.Typer(
    help="Train a sentencepiece tokenizer. Those named word, stem and lemma need no training.",
    epilog=_EXAMPLE,
    no_args_is_help=True,
)


@app.command(epilog=_EXAMPLE)
def train(
    paths: Corpus,
    lang: Lang,
    name: Name = "sentencepiece",
    vocab_size: VocabSize = None,
    seed: SampleSeed = 0,
    force: Force = False,
    jobs: Jobs = None,
    home: Home = None,
) -> None:
    """Learn a language's endings from a corpus or, if it has no spaces, its words."""
    from workbench.build.tokenizer import describe_pieces, train_tokenizer
    from workbench.runtime.workers import Workers
    from workbench.workspace import Workspace

    workspace = Workspace.locate(home)
    tokenizer = train_tokenizer(
        workspace,
        lang,
        paths,
        name=name,
        size=vocab_size,
        seed=seed,
        force=force,
        workers=Workers(jobs),
    )
    print(printable(f"Stored the tokenizer '{name}': {describe_pieces(tokenizer)}."))
    reference = workspace.reference_slot(workspace.language(lang).code, name)
    print(f"Next: {reference.command}" + " --force" * reference.exists())
