"""Every option of an evaluation, declared once. Flags, TOML and keywords all build an Experiment.

To add an option, add a field. It becomes a flag, a setting, a keyword and a part of the signature.
"""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, Field, dataclass, fields, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, get_args

from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import Cutoff, N, cutoff_of, parse_cutoffs, with_cutoffs
from workbench.evaluation.published import Published, read_published
from workbench.options import Count, Options, ResourceNames, Seed, option, split_names
from workbench.runtime.workers import Workers

if TYPE_CHECKING:
    from workbench.goldset.model import GoldDocument

# What an option decides:
#   inputs     the gold, methods and runs        methods   how methods run, so not for `score`
#   documents  which are scored                  matching  their texts, and what hits their gold
#   counting   how hits become figures           display   only what is shown
Stage: TypeAlias = Literal["inputs", "methods", "documents", "matching", "counting", "display"]

MOST_COMBINATIONS = 200  # of the values that are tuned
_USUAL_CUTOFF = 10


def _option(
    default: Any,
    stage: Stage,
    help: str = "",
    metavar: str = "NAME",
    *,
    signed: Literal["always", "if changed", "by content"] = "if changed",
    **more: Any,
) -> Any:
    """An option is `signed` "by content" if the signature has hashes of what it names."""
    return option(default, help, metavar, stage=stage, signed=signed, **more)


def _gold_names(given: Any) -> tuple[str, ...]:
    if hasattr(given, "columns") or isinstance(given, os.PathLike):
        raise WorkbenchError("'gold' takes the names of stored sets. Store this with import_gold.")
    return split_names([given.name] if hasattr(given, "documents") else given)


def _methods(given: Any) -> Any:
    """They are imported and checked only when they are to run."""
    if isinstance(given, Mapping):
        return dict(given)
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _grids(given: Any) -> dict[str, dict[str, list[Any]]] | None:
    """By method and option, the values to try."""
    from workbench.methods.registry import split_specification

    grids: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {}
    for text in [given] if isinstance(given, str) else () if grids else given:
        name, settings = split_specification(text)
        grid = grids.setdefault(name, {})
        if len(settings) < len(re.findall(r":\s*\w+\s*=", text)) or grid.keys() & settings:
            raise WorkbenchError(f"--tune names an option of {name} twice. List its values once.")
        grid |= {option: split_names(values) for option, values in settings.items()}
    for name, grid in grids.items():
        lists = grid if isinstance(grid, Mapping) else {}
        grids[name] = {option: _values(values) for option, values in lists.items()}
        if not (lists and all(grids[name].values())):
            raise WorkbenchError(
                f"Cannot tune '{name}'. Name a method, and numbers or texts for its option, as "
                "in --tune likey:xi=50,100 or tune = { likey = { xi = [50, 100] } }."
            )
    return grids or None


def _values(given: Any) -> list[Any]:
    """Empty unless an experiment file could hold them."""
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        return []
    plain = (value.item() if hasattr(value, "item") else value for value in given)  # from NumPy
    values = ["none" if value is None else value for value in islice(plain, MOST_COMBINATIONS + 1)]
    return values if all(isinstance(value, str | int | float) for value in values) else []


@dataclass(frozen=True)
class Experiment(Options):
    gold: tuple[str, ...] = _option(
        (), "inputs", "Use these gold sets, separated by commas. Default: the only one there is.",
        "NAMES", repeats=True, parse=_gold_names, signed="by content",
    )  # fmt: skip
    langs: tuple[str, ...] = _option(
        (), "inputs", "Use these languages, separated by commas, or all.", "CODES",
        flags=("--lang", "-l"), parse=split_names, signed="by content",
    )  # fmt: skip
    methods: Any = _option(
        None, "inputs", "Run these methods, separated by commas, each as NAME, NAME:OPTION=VALUE "
        "or MODULE:FUNCTION. Default: those of the Likey and QPP papers that can run here.",
        "METHODS", flags=("--method", "-m"), repeats=True, parse=_methods, signed="by content",
    )  # fmt: skip
    _: KW_ONLY
    runs: Any = _option(
        None, "inputs", "Score another tool's output. The path may hold {lang} and {gold}.",
        "NAME=FILE", flags=("--run",), repeats=True, signed="by content",
    )  # fmt: skip
    separator: str | None = _option(
        None,
        "inputs",
        "Split a run's cell into phrases at this mark.",
        "MARK",
        signed="by content",
    )
    baseline: str | None = _option(
        None, "display", "Test all rows against this method, run or tokenizer."
    )
    metrics: tuple[str, ...] = _option(
        (), "display", "Show these metrics, as in F1@10,MAP@10. The first decides the verdict. "
        "There are P, R, F1, Rpresent, KeyPerDoc, MAP, nDCG, F1present, F1absent, Rabsent, SemP, "
        "SemR and SemF1.", "LIST", parse=split_names,
    )  # fmt: skip
    field: Literal["text", "abstract"] = _option(
        "text", "matching", "Give the methods each document's text, or only its abstract."
    )
    link_texts: bool = _option(False, "matching", "Accept a link's words as well as its title.")
    match: Literal["stem", "exact", "lemma"] = _option(
        "stem", "matching", "Match by this rule: stem, exact or lemma.", "RULE", signed="always"
    )
    precision: Literal["k", "returned"] = _option(
        "k", "counting", "Divide the hits by k, or by the number of phrases returned.", "RULE"
    )
    average: Literal["macro", "micro", "means"] = _option(
        "macro", "counting", "Take the mean of the documents' figures (macro), the figure of their "
        "summed counts (micro), or F1 of the mean P and the mean R (means).", "RULE",
    )  # fmt: skip
    k: tuple[Cutoff, ...] = _option(
        (10, 60, N), "counting", "Score the top k phrases, for each of these cut-offs. N is the "
        "size of a document's gold, and M is all that a method returned. Default: 10,60,N.",
        "LIST", parse=parse_cutoffs, signed="always",
    )  # fmt: skip
    split: str | None = _option(
        None, "documents", "Use this split: train, dev, test or all.", signed="by content"
    )
    limit: Count | None = _option(
        None, "documents", "Use a seeded sample of N documents.", "N", signed="always"
    )
    seed: Seed = _option(
        0, "documents", "Use this seed for samples, folds and tests.", "S", signed="always"
    )
    keep_keyword_lists: bool = _option(
        False, "documents", "Leave in the keyword lists that texts print, as a benchmark has them."
    )
    train_on: tuple[str, ...] = _option(
        (), "methods", "Train on these sets or languages, separated by commas, each as NAME, CODE "
        "or CODE:NAME.", "NAMES", repeats=True, parse=split_names, signed="by content",
    )  # fmt: skip
    train_limit: Count | None = _option(
        None, "methods", "Train on at most N documents of a set.", "N", signed="by content"
    )
    tune: dict[str, dict[str, list[Any]]] | None = _option(
        None, "methods", "Choose the best of these values for a method's option, on other "
        "documents than the scored ones.", "METHOD:OPTION=A,B",
        repeats=True, parse=_grids, signed="by content",
    )  # fmt: skip
    tokenizer: str = _option(
        "word", "methods", "Use this tokenizer, or compare several, separated by commas.", "NAMES",
        parse=lambda given: ",".join(split_names(given)) or "word", signed="by content",
    )  # fmt: skip
    reference: str = _option("default", "methods", "Use this reference.", signed="by content")
    index: str = _option("default", "methods", "Use this index.", signed="by content")
    demo: bool = _option(
        False,
        "methods",
        "Run on the small bundled wiki. It needs no setup.",
        signed="by content",
    )
    data: str = _option("", "display")  # where to get the gold
    hashes: dict[str, str] | None = _option(None, "display")  # of the inputs, when it was saved
    published: Published | None = _option(None, "display", parse=read_published)

    @classmethod
    def of(cls, options: Mapping[str, Any], strict: bool = False) -> Self:
        """A metric without a cut-off gets them all, and one with its own brings that along."""
        given = super().of(options, strict)
        names, cutoffs = with_cutoffs(given.metrics, given.k)
        return replace(given, metrics=names, k=cutoffs)

    def to_table(self) -> dict[str, Any]:
        """What `of` takes, as JSON values. Its methods must be names, and it must have no runs."""
        table = self.changed(*get_args(Stage))
        if self.published:
            table["published"] = self.published.to_table()
        return table

    def changed(self, *stages: Stage) -> dict[str, Any]:
        """The options of these stages that are not at their defaults."""
        values = {name: getattr(self, name) for name in option_names(*stages)}
        return {name: value for name, value in values.items() if value != OPTIONS[name].default}

    @property
    def rules(self) -> dict[str, Any]:
        """Those of RULES that are not at their defaults."""
        changed = self.changed(*get_args(Stage))
        return {name: value for name, value in changed.items() if name in RULES}

    def signature_fields(self) -> dict[str, str]:
        """The options that can change a figure, as a signature writes them."""
        return {
            name.replace("_", "-"): as_written(getattr(self, name))
            for name, field in OPTIONS.items()
            if field.metadata["stage"] != "display" and field.metadata["signed"] != "by content"
            if field.metadata["signed"] == "always" or getattr(self, name) != field.default
        }

    @property
    def longest(self) -> Cutoff:
        """The largest fixed cut-off, if there is one."""
        return max((k for k in self.k if isinstance(k, int)), default=self.k[0])

    @property
    def headline(self) -> str:
        """The metric by which wins, agreement and differences are reported."""
        cutoff = _USUAL_CUTOFF if _USUAL_CUTOFF in self.k else self.longest
        return self.metrics[0] if self.metrics else f"F1@{cutoff}"

    @property
    def judged(self) -> tuple[str, ...]:
        """The metrics that get a verdict, and a table of their own."""
        return self.metrics or (self.headline,)

    @property
    def tabled(self) -> list[list[str]]:
        """The judged metrics by table. The cut-offs of one metric share theirs."""
        kinds = dict.fromkeys(name.partition("@")[0] for name in self.judged)
        return [[name for name in self.judged if name.startswith(f"{kind}@")] for kind in kinds]

    @property
    def charted(self) -> tuple[str, ...]:
        cutoff = cutoff_of(self.headline)
        return self.metrics or (f"P@{cutoff}", f"R@{cutoff}")

    @property
    def columns(self) -> tuple[str, ...]:
        """The metrics of a table. At N, precision over k equals recall and F1."""
        return self.metrics or tuple(
            f"{metric}@{cutoff}"
            for cutoff in self.k
            for metric in (["P"] if cutoff == N and self.precision == "k" else ["P", "R", "F1"])
        )

    @property
    def resource_names(self) -> list[ResourceNames]:
        """One for each tokenizer that is compared."""
        tokenizers = split_names(self.tokenizer)
        return [ResourceNames(name, self.reference, self.index) for name in tokenizers]

    def view(self, document: "GoldDocument") -> "GoldDocument":
        """The text that methods get, and the forms that count as its gold."""
        if self.field == "abstract" and document.abstract:
            document = replace(document, text=document.abstract)
        return document.with_link_texts() if self.link_texts else document


@dataclass(frozen=True)
class RunOptions(Options):
    """Where an experiment comes from, and how it is carried out."""

    experiment: str | None = option(
        None, "Take the options from a TOML file, or from a paper's experiment such as "
        "likey-table1 or qpp-table3. Options given here win.", "FILE", parse=os.fspath,
    )  # fmt: skip
    fresh: bool = option(False, "Discard these methods' stored answers, and run them anew.")
    workers: Workers = option(Workers())


OPTIONS: dict[str, Field[Any]] = {field.name: field for field in fields(Experiment)}


def option_names(*stages: Stage) -> list[str]:
    return [name for name, field in OPTIONS.items() if field.metadata["stage"] in stages]


# Figures under different values of these cannot stand in one table.
RULES = [name for name in option_names("matching", "counting") if name != "k"]

# The options that each job takes. Those without help belong to experiment files.
EVALUATE_OPTIONS = Experiment.declared()
SCORE_OPTIONS = Experiment.declared(without=option_names("methods"))
_NOT_FOR_ONE_DOCUMENT = (*option_names("display"), "precision", "average", "demo", "tune")
INSPECT_OPTIONS = Experiment.declared(without=_NOT_FOR_ONE_DOCUMENT)


def as_written(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)
