"""A progress bar on standard error, for terminals and notebooks."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from inference.family import Progress, no_progress


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Yield a function that takes the share of the work that is done. Nothing is drawn into a file or a pipe."""
    if not _may_be_watched():
        yield no_progress
        return
    import rich.progress  # Slow to import.
    from rich.console import Console

    console = Console(stderr=True)
    is_watched = console.is_terminal or console.is_jupyter
    with rich.progress.Progress(console=console, transient=True, disable=not is_watched) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def _may_be_watched() -> bool:
    """False only where rich would find neither a terminal, a notebook nor a variable that makes it draw."""
    is_forced = "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ
    return is_forced or "IPython" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
