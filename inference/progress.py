"""A progress bar on standard error, for terminals and notebooks."""

import html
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
    from rich.markup import escape

    console = Console(stderr=True)
    if console.is_jupyter:
        with _notebook_bar(title) as progress:
            yield progress
        return
    with rich.progress.Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda share: bar.update(task, completed=share)


@contextmanager
def _notebook_bar(title: str) -> Iterator[Progress]:
    """Without ipywidgets, rich's own bar would print a warning at every step."""
    from IPython.display import DisplayHandle

    output, shown = DisplayHandle(), 0

    def draw(percent: int) -> dict[str, str]:
        return {"text/html": f'{html.escape(title)} <progress value="{percent}" max="100"></progress> {percent}%'}

    def update(share: float) -> None:
        nonlocal shown
        if int(100 * share) != shown:
            shown = int(100 * share)
            output.update(draw(shown), raw=True)

    output.display(draw(0), raw=True)
    try:
        yield update
    finally:
        output.update({"text/html": ""}, raw=True)


def _may_be_watched() -> bool:
    """False only where rich would find neither a terminal, a notebook nor a variable that makes it draw."""
    is_forced = "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ
    return is_forced or "IPython" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
