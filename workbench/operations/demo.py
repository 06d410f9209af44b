"""The main job on the bundled wiki, with the same code as real data."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from workbench.build.gold import build_gold
from workbench.build.index import build_index
from workbench.errors import MissingError, notice
from workbench.evaluation.overview import Evaluation
from workbench.methods.document import Need
from workbench.operations.evaluate import evaluate
from workbench.operations.selection import Methods, Names, choose_languages, choose_methods
from workbench.runtime.progress import track
from workbench.runtime.workers import Workers
from workbench.store.shipped import shipped_data
from workbench.workspace import Workspace

_GOLD = "demo"
_MIN_LINKS = 2
_NOTICE = """\
The demo's articles are model-written, short and few. Its figures only show that the pipeline \
works, not which method is better. For real ones, run:
  workbench setup -l {lang}
  workbench evaluate -l {lang} --gold wiki --limit 100"""


def evaluate_demo(langs: Names = None, methods: Methods = None, **options: Any) -> Evaluation:
    """Takes the options of `evaluate`. The user's workspace is neither read nor changed."""
    wikis = shipped_data("gold") / "demo"
    chosen = choose_methods(methods)
    with_index = not chosen or any(Need.INDEX in method.needs for method in chosen.values())
    with TemporaryDirectory(prefix="workbench-demo-") as home:
        workspace = Workspace(Path(home))
        asked = [language.code for language in choose_languages(workspace, langs)]
        codes = asked or sorted(path.stem for path in wikis.glob("*.xml"))
        # Each wiki is too small for a pool of workers to pay.
        alone = Workers(1)
        for code in track(codes, "Building the demo's gold and indexes", len(codes)):
            paths = [wikis / f"{code}.xml"]
            build_gold(workspace, code, _GOLD, paths, min_links=_MIN_LINKS, workers=alone)
            try:
                if with_index:
                    build_index(workspace, code, paths, workers=alone)
            except MissingError as error:
                if chosen:
                    raise
                notice(str(error))
                with_index = False
        evaluation = evaluate(workspace, _GOLD, codes, chosen or None, **options)
    example = asked[0] if asked else "CODE"
    return replace(evaluation, closing_notices=(_NOTICE.format(lang=example),))
