"""One report from saved evaluations and other tools' runs, or from a part of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError, notice, unknown
from workbench.evaluation import plan, statistics
from workbench.evaluation.evaluate import evaluate
from workbench.evaluation.experiment import OPTIONS, RULES, Experiment, as_written, option_names
from workbench.evaluation.metrics import cutoff_of
from workbench.evaluation.outside_runs import check_patterns, name_runs, open_run, read_runs
from workbench.evaluation.results import Run, Scores, Section
from workbench.evaluation.saved import holds_evaluation, load_evaluation
from workbench.evaluation.scoring import score_runs
from workbench.io.files import check_files
from workbench.language import language_tag, without_region
from workbench.options import split_names
from workbench.runtime.workers import Workers
from workbench.workspace import Workspace, means_all

# By language and gold set: the section as each saved evaluation has it, by that one's name.
Parts = dict[tuple[str, str], dict[str, Section]]
# Runs, each after the name of its saved evaluation, or after "" if it is another tool's.
SourcedRuns = list[tuple[str, Run]]


def score(workspace: Workspace, options: Mapping[str, Any]) -> Scores:
    """The scores of `runs`, which may be saved evaluations. `gold`, `langs` and `methods` pick."""
    given = {
        name: list(value) if isinstance(value, Iterator) else value  # some are read twice
        for name, value in options.items()
        if value is not None
    }
    asked = Experiment.of(given)
    sources = name_runs(asked.runs)
    if not sources:
        raise WorkbenchError("Name a run file, or a folder from evaluate --save.")
    paths = (path for path in sources.values() if isinstance(path, str) and "{" not in path)
    check_files([Path(path).expanduser() for path in paths])
    saved = {name: found for name, source in sources.items() if (found := _as_scores(source))}
    outside = {name: source for name, source in sources.items() if name not in saved}
    if not saved:
        picked = {name: outside[name] for name in _picked(outside, asked)}
        return evaluate(workspace, replace(asked, methods=(), runs=picked), Workers(1))
    parts = _picked_sections(saved, asked)
    saved = {name: saved[name] for name in saved if any(name in part for part in parts.values())}
    experiment = _shared_experiment(saved, asked, given)
    check_patterns(outside, list(parts))
    sections = _with_distinct_names([_joined(workspace, p, outside, asked) for p in parts.values()])
    labels = _picked(dict.fromkeys(run.name for one in sections for run in one.runs), asked)
    statistics.check_baseline(labels, asked.baseline)
    if not statistics.baselines(labels, experiment.baseline):  # the saved one was not picked
        experiment = replace(experiment, baseline=None)
    shown = (replace(one, runs=[r for r in one.runs if r.name in labels]) for one in sections)
    scores = Scores(experiment, tuple(score_runs(one, experiment) for one in shown if one.runs))
    closing = [text for earlier in saved.values() for text in earlier.closing_notices]
    closing += _on_merging(scores) if len(saved) > 1 else ()
    # A row that was left out cannot be picked by `methods`.
    lost = [row for earlier in saved.values() for row in earlier.left_out if not asked.methods]
    lost = [row for row in lost if tuple(row[:2]) in parts or not (asked.langs or asked.gold)]
    return replace(scores, closing_notices=tuple(dict.fromkeys(closing)), left_out=tuple(lost))


def _as_scores(source: object) -> Scores | None:
    if isinstance(source, str) and holds_evaluation(folder := Path(source).expanduser()):
        return load_evaluation(folder)
    return source if isinstance(source, Scores) else None


def _picked(labels: Iterable[str], asked: Experiment) -> list[str]:
    """The rows asked for, and their baselines. A method's name picks it with each tokenizer."""
    labels = list(labels)
    if not all(isinstance(method, str) for method in asked.methods or ()):
        raise WorkbenchError("Here `methods` picks rows by name. To run a method, use evaluate.")
    names = split_names(asked.methods)
    for name in names:
        if not any(name in (label, label.rpartition("@")[0]) for label in labels):
            raise unknown("row to pick", name, labels)
    kept = [label for label in labels if {label, label.rpartition("@")[0]} & set(names)] or labels
    pairs = statistics.baselines(labels, asked.baseline)
    return [label for label in labels if label in kept or label in map(pairs.get, kept)]


def _picked_sections(saved: Mapping[str, Scores], asked: Experiment) -> Parts:
    parts: Parts = {}
    for name, scores in saved.items():
        for section in scores.sections:
            parts.setdefault((section.lang, section.gold), {})[name] = section
    langs, golds = (list(dict.fromkeys(names)) for names in zip(*parts, strict=True))
    tags = [] if means_all(asked.langs) else map(language_tag, asked.langs)
    codes = [tag if tag in langs else without_region(tag) for tag in tags]
    for kind, names, known in ("language", codes, langs), ("gold set", asked.gold, golds):
        if missing := [name for name in names if name not in known]:
            raise unknown(f"saved {kind}", missing[0], known)
    langs, golds = codes or langs, list(asked.gold) or golds
    picked = {key: parts[key] for key in parts if key[0] in langs and key[1] in golds}
    if not picked:
        there = ", ".join(map(":".join, parts))
        raise WorkbenchError(f"No saved set has that language and that name. There are: {there}.")
    return picked


def _shared_experiment(
    saved: Mapping[str, Scores], asked: Experiment, given: Mapping[str, Any]
) -> Experiment:
    """The saved evaluations' rules, with what is asked to be shown."""
    experiments = {name: scores.experiment for name, scores in saved.items()}
    (first_name, first), *others = experiments.items()
    rules = [rule for rule in RULES if rule != "average" or rule not in given]
    for name, other in others:
        for rule in rules:
            if getattr(other, rule) != getattr(first, rule):
                raise WorkbenchError(
                    f"{first_name} was scored with {_flag(first, rule)} and {name} with "
                    f"{_flag(other, rule)}, so their figures don't compare. "
                    + ("Choose one with --average." if rule == "average" else "Evaluate one again.")
                )
    for option in given.keys() & {*rules, *option_names("documents")}:
        for name, earlier in experiments.items():
            if getattr(asked, option) != getattr(earlier, option):
                cause = f"{name} is a saved evaluation, and keeps its {_flag(earlier, option)}."
                if getattr(asked, option) != OPTIONS[option].default:
                    raise WorkbenchError(f"{cause} To change that, evaluate again.")
                notice(cause)
    table: dict[str, Any] = {}
    for earlier in reversed(experiments.values()):
        table |= earlier.to_table()
    if others:
        common = [k for k in first.k if all(k in other.k for _, other in others)] or list(first.k)
        metrics = [name for name in first.metrics if cutoff_of(name) in common]
        table |= {"k": common, "metrics": metrics, "methods": []}
    if "k" in given:
        table.pop("metrics", None)
    shown = {name: given[name] for name in ("k", "metrics", "baseline", "average") if name in given}
    return Experiment.of(table | shown)


def _flag(experiment: Experiment, option: str) -> str:
    return f"--{option.replace('_', '-')} {as_written(getattr(experiment, option))}"


def _joined(
    workspace: Workspace,
    sections: Mapping[str, Section],
    outside: Mapping[str, object],
    asked: Experiment,
) -> tuple[Section, SourcedRuns]:
    """One set's documents, and its runs from all sources."""
    (first_name, first), *others = sections.items()
    for name, other in others:
        if _scored_content(other) != _scored_content(first):
            raise WorkbenchError(
                f"{first_name} and {name} were not scored on the same documents and gold of "
                f"'{first.gold}' for {first.lang} ({len(first.ids):,} and {len(other.ids):,} "
                "documents). Evaluate them with the same --split, --limit, --seed and "
                "--keep-keyword-lists."
            )
    runs: SourcedRuns = []
    for source, section in sections.items():
        for run in section.runs:
            if not any(_is_same_row(run, earlier, first.ids) for _, earlier in runs):
                runs.append((source, run))
    signature = {name: first.runs[0].signature[name] for name in plan.SAMPLE_FIELDS}
    experiment = replace(first.runs[0].experiment, separator=asked.separator)
    for name, one in read_runs(workspace, outside, first.lang, first.gold, asked.separator).items():
        if any(one.has_seen(document.title, document.text) for document in first.documents):
            raise WorkbenchError(
                f"The model of {one.origin} was trained on documents that {first_name} scores. "
                "Give it to evaluate as --run, which leaves them out of every row."
            )
        runs.append(("", open_run(name, one, first, signature, experiment)))
    notices: dict[str, Any] = {
        field: tuple(dict.fromkeys(text for s in sections.values() for text in getattr(s, field)))
        for field in ("notices_on_documents", "notices_on_gold")
    }
    return replace(first, **notices), runs


def _scored_content(section: Section) -> object:
    documents = section.documents
    content = {d.id: (d.text, d.keyphrases, d.keyphrase_variants, d.stemmed) for d in documents}
    return section.matcher, content


def _is_same_row(run: Run, other: Run, ids: Sequence[str]) -> bool:
    """Whether two runs have the same name and answers, though a list may be cut shorter."""

    def agree(name: str) -> bool:
        a, b = run.predictions.get(name), other.predictions.get(name)
        if not (a and b):
            return a is b
        shorter, longer = sorted((a, b), key=lambda prediction: len(prediction.lines))
        return a.lines == b.lines or (
            not shorter.complete and longer.lines.startswith(shorter.lines)
        )

    return run.name == other.name and all(map(agree, ids))


def _with_distinct_names(rows: list[tuple[Section, SourcedRuns]]) -> list[Section]:
    """Different saved runs of one name become `old/ranker` and `new/ranker`, in every section."""
    counts = (Counter(run.name for _, run in runs) for _, runs in rows)
    shared = {name for counter in counts for name, count in counter.items() if count > 1}

    def named(source: str, run: Run) -> Run:
        return replace(run, name=f"{source}/{run.name}") if source and run.name in shared else run

    return [replace(section, runs=list(starmap(named, runs))) for section, runs in rows]


def _on_merging(scores: Scores) -> Iterator[str]:
    for method in scores.methods:
        signatures = [result.run.signature for result in scores.results_of(method)]
        versions = {(s.get("method"), s.get("code") or s.get("method-version")) for s in signatures}
        if len(versions) > 1:
            yield f"The rows of {method} come from different code or options in different sets."
