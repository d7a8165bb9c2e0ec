"""The one periodic task, and the chores that other services register with it."""

from collections.abc import Callable
from datetime import timedelta

from django.core.cache import cache
from django.core.management import call_command
from django.utils import timezone

from tasks_app.models import Job
from tasks_app.services.ops import deletion, jobs, repeats
from tasks_app.services.ops.files import delete_old_files

Chore = Callable[[], None]
_CHORES: dict[Chore, int] = {}


def chore(every_seconds: int = 0) -> Callable[[Chore], Chore]:
    """Register a function to be called this often, or on every tick. It must be safe to call twice."""

    def register(function: Chore) -> Chore:
        _CHORES[function] = every_seconds
        return function

    return register


def run_housekeeping() -> None:
    """Do the chores that are due. One that keeps failing must not stop the runs, the pay or the webhooks."""
    jobs.requeue_lost_jobs()
    errors = []
    for function, seconds in _CHORES.items():
        # The cache is per process, which at worst does a chore twice.
        if not seconds or cache.add(f"chore:{function.__name__}", True, seconds):
            try:
                function()
            except Exception as error:
                errors.append(error)
    if errors:
        raise ExceptionGroup("Some chores failed", errors)


@chore(every_seconds=3600)
def delete_expired_data() -> None:
    call_command("clearsessions")
    delete_old_files()
    repeats.delete_expired_replies()
    Job.objects.filter(project=None, finished_at__lt=timezone.now() - timedelta(days=7)).delete()
    deletion.start_due_purge()
