"""Progress bars on standard error. Only the command line turns them on."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

SHOW_PROGRESS = ContextVar("show_progress", default=False)
_SECONDS_BETWEEN_REDRAWS = 0.1


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the work just done. Inner and unnamed bars stay hidden."""
    if not (description and SHOW_PROGRESS.get() and sys.stderr.isatty()):
        yield lambda amount: None
        return

    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeRemainingColumn() if total else progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        auto_refresh=False,
    )
    task = bar.add_task(description, total=total)
    drawn = 0.0

    def advance(amount: float) -> None:
        nonlocal drawn
        bar.advance(task, amount)
        if time.monotonic() - drawn > _SECONDS_BETWEEN_REDRAWS:
            bar.refresh()
            drawn = time.monotonic()

    SHOW_PROGRESS.set(False)
    try:
        with bar:
            yield advance
    finally:
        SHOW_PROGRESS.set(True)


def track(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    with progress_bar(description, total) as advance:
        for item in items:
            yield item
            advance(1)
