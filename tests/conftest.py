import gc
import os
from pathlib import Path

import pytest
from django.core.cache import cache
from django.utils import translation
from hypothesis import settings

from benchmarks.stack import Stack

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# CI runs a test on PostgreSQL alone unless it has one of these marks.
MARKED_FOLDERS = {
    "one_database": ["browser", "client", "inference"],
    "both_databases": [
        "release",
        "state_machine",
        "tasks_app/migrations",
        "tasks_app/services/imports",
        "tasks_app/services/ops",
        "tasks_app/services/work",
    ],
}


def pytest_itemcollected(item):
    if not any(map(item.get_closest_marker, MARKED_FOLDERS)):
        for mark, folders in MARKED_FOLDERS.items():
            if any(item.path.is_relative_to(Path(__file__).parent / folder) for folder in folders):
                item.add_marker(mark)


def pytest_collection_finish():
    # Otherwise every full garbage collection goes through all the imported libraries again.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_runtest_setup(item):
    if item.get_closest_marker("services") and not (os.getenv("DATABASE_URL") and os.getenv("REDIS_URL")):
        pytest.skip("Set DATABASE_URL (PostgreSQL) and REDIS_URL to run this.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.getenv("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _fresh_process_state():
    cache.clear()
    translation.activate("en")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The embedded default or, with DATABASE_URL and REDIS_URL, gunicorn and a Celery worker."""
    variables = {"CROWDLOOM_HOUSEKEEPING_SECONDS": "1", "CROWDLOOM_ALLOWED_TARGETS": "127.0.0.1"}
    with Stack.as_configured(tmp_path_factory.mktemp("site"), **variables) as stack:
        yield stack.start()
        assert "Traceback" not in "".join(map(stack.log, stack.processes))
