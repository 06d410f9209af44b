"""Where an evaluation goes. All is checked on construction, before the hours that it may take."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.evaluation.overview import Evaluation


@dataclass(frozen=True)
class Delivery:
    output: str
    details: bool
    plot: Path | None
    save: Path | None
    force: bool

    def __post_init__(self) -> None:
        from workbench.evaluation.saved import check_folder
        from workbench.render.formats import check_format
        from workbench.render.plot import check_plot

        check_format(self.output)
        if self.plot:
            check_plot(self.plot, self.force)
        if self.save:
            check_folder(self.save, self.force)

    def deliver(self, evaluation: "Evaluation") -> None:
        from workbench.evaluation.saved import save_evaluation
        from workbench.render.formats import write
        from workbench.render.plot import plot

        # A closed pipe must not cost the files, nor a full disk the report.
        try:
            if self.save:
                save_evaluation(evaluation, self.save, self.force)
            if self.plot:
                plot(evaluation, self.plot)
        finally:
            write(evaluation, self.output, self.details)
