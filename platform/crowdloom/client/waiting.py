"""Waiting for work at the server."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from crowdloom.client.errors import JobFailed, TimedOut
from crowdloom.client.transport import Transport
from inference.family import Progress, no_progress
from inference.progress import progress_bar

FIRST_PAUSE, GROWTH = 0.05, 1.4


def show_progress(title: str, is_wanted: bool) -> AbstractContextManager[Progress]:
    return progress_bar(title) if is_wanted else nullcontext(no_progress)


def poll(awaited: str, timeout: float | None, longest_pause: float) -> Iterator[None]:
    """Yield at once, and then after ever longer pauses. Raises `TimedOut` in place of ending."""
    end, pause = time.monotonic() + (float("inf") if timeout is None else timeout), FIRST_PAUSE
    while True:
        yield
        if (left := end - time.monotonic()) <= 0:
            raise TimedOut(f"{awaited} has not finished after {timeout:g} seconds.")
        time.sleep(min(pause, left))
        pause = min(pause * GROWTH, longest_pause)


def wait_for_job(transport: Transport, job_id: int, progress: Progress, timeout: float | None) -> dict[str, Any]:
    for _turn in poll(f"Job {job_id}", timeout, longest_pause=2):
        job = transport.call("GET", f"jobs/{job_id}/")
        if job["state"] == "failed":
            raise JobFailed(job["error"], job)
        if job["state"] == "done":
            break
        progress(job["progress"])
    return job
