"""A progress bar for long work, on a terminal only."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

# Work that ends sooner shows nothing, and doesn't pay for importing rich.
QUIET_SECONDS = 0.7


def _new_bar(description: str, total: float | None) -> "Progress":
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
    )
    bar.add_task(description, total=total)
    return bar


@contextmanager
def progress_bar(description: str, total: float | None = 1.0) -> Iterator[Callable[[float], None]]:
    """Yield a function to call, from any thread, with how much of `total` is done.

    With the default total it serves as the library's `progress` option. If the total is unknown,
    pass None, and the bar shows a count.
    """
    if not sys.stderr.isatty():
        yield lambda _done: None
        return

    bar: Progress | None = None
    show_from = time.monotonic() + QUIET_SECONDS
    lock = threading.Lock()

    def report(done: float) -> None:
        nonlocal bar
        if time.monotonic() >= show_from:
            with lock:
                if bar is None:
                    bar = _new_bar(description, total)
                    bar.start()  # only now, so that Ctrl-C can't leave the cursor hidden
                bar.update(bar.task_ids[0], completed=done)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()
