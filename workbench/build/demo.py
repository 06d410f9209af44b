"""An evaluation on the bundled wiki, with the same code as on real data."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.build.gold import store_gold
from workbench.build.options import GoldOptions
from workbench.build.resources import build_index
from workbench.errors import MissingError, WorkbenchError, notice
from workbench.evaluation.experiment import Experiment
from workbench.evaluation.results import Scores
from workbench.goldset.selection import Selection
from workbench.index.search import forget_indexes
from workbench.methods.document import Need
from workbench.methods.registry import choose_methods
from workbench.options import ResourceNames
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.package import shipped_data
from workbench.workspace import Workspace, means_all

_GOLD = "demo"
_NOTICE = """\
The demo's articles are model-written, short and few, so its figures only show that the \
pipeline works, not which method is better. For real ones, run:
  workbench setup -l {lang}
  workbench evaluate -l {lang} --gold wiki --limit 100"""


def demo_notice(scores: Scores) -> str:
    is_named = scores.experiment.langs and not means_all(scores.experiment.langs)
    return _NOTICE.format(lang=scores.sections[0].lang if is_named else "CODE")


@contextmanager
def demo_workspace(
    own: Workspace, experiment: Experiment, workers: Workers
) -> Iterator[tuple[Workspace, Experiment]]:
    """With the experiment on its gold. Of the user's `own`, it uses only a model's replies."""
    if experiment.gold or experiment.resource_names != [ResourceNames()]:
        raise WorkbenchError(
            "The demo brings its own gold set, tokenizer, reference and index. "
            "Leave out --demo to use yours."
        )
    chosen = choose_methods(experiment.methods)
    with_index = not chosen or any(Need.INDEX in method.needs for method in chosen.values())
    with TemporaryDirectory(prefix="workbench-demo-", ignore_cleanup_errors=True) as home:
        workspace = Workspace(Path(home), own.home)
        languages = workspace.languages(experiment.langs or "all")
        # Each wiki is too small for a pool of workers to pay.
        options = GoldOptions(selection=Selection(min_links=2), workers=Workers(1))
        for language in track(languages, "Building the demo's gold and indexes", len(languages)):
            paths = [shipped_data("gold") / "demo" / f"{language.code}.xml"]
            store_gold(workspace, language, _GOLD, paths, options)
            try:
                if with_index:
                    build_index(workspace, language.code, paths, workers=options.workers)
            except MissingError as error:
                if chosen:
                    raise
                notice(str(error))
                with_index = False
        yield workspace, replace(experiment, gold=(_GOLD,))
        workers.end()
        forget_indexes()
