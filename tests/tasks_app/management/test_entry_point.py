"""The `crowdloom` command as a process: what it prints, and what it loads."""

import json
import os
import shlex
import subprocess
import sys

import pytest
from django.core.management import get_commands, load_command_class

from benchmarks.stack import ROOT
from tasks_app.management import overview
from tasks_app.management.help_pages import build_page

pytestmark = pytest.mark.one_database
LIST_MODULES = "import atexit, json, sys; atexit.register(lambda: json.dump(list(sys.modules), open('modules', 'w')))\n"
MAIN = "from crowdloom.cli import main; main()"
SET_UP = {"crowdloom.settings", "celery", "tasks_app.models", "psycopg2"}
SLOW = {"sklearn", "scipy.stats", "scipy.optimize", "scipy.spatial", "rich", "xlsxwriter", "jieba", "torch"}


@pytest.fixture
def run(tmp_path):
    (tmp_path / "answers.csv").write_text("task,worker,label\n1,a,cat\n1,b,cat\n1,c,dog\n2,a,dog\n2,b,dog\n2,c,dog\n")
    (tmp_path / "labels.csv").write_text("task,label,confidence\n1,cat,0.7\n2,dog,0.9\n")
    (tmp_path / "texts.csv").write_text("id,text\n1,Truth inference turns noisy crowd answers into labels.\n")
    variables = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'platform'}", "CROWDLOOM_DATA_DIR": str(tmp_path / "data")}
    for name in ("DJANGO_SETTINGS_MODULE", "FORCE_COLOR", "TTY_COMPATIBLE"):
        variables.pop(name, None)

    def run(arguments, program=MAIN):
        command = [sys.executable, "-c", LIST_MODULES + program, *arguments.split()]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        return done, set(json.loads((tmp_path / "modules").read_text()))

    return run


def test_importing_the_package_loads_neither_django_nor_celery(run):
    done, modules = run("", "import crowdloom")
    assert done.returncode == 0 and not modules & {"django", "celery"}


@pytest.mark.parametrize(
    ("arguments", "header"),
    [
        ("infer answers.csv --no-color -v 0", "task,label,confidence"),
        ("doubtful answers.csv", "task,label,confidence,reason"),
        ("replay answers.csv", "task,label,confidence"),
        ("certify labels.csv --truth labels.csv", "task,label,reviewed"),
        ("candidates texts.csv", "task,rank,phrase"),
    ],
)
def test_a_file_command_loads_no_set_up_and_no_slow_library(run, tmp_path, arguments, header):
    done, modules = run(arguments)
    assert done.stdout.startswith(header), done.stderr
    assert not modules & (SET_UP | SLOW) and not (tmp_path / "data").exists()


def test_an_error_starts_with_the_name_of_the_file(run):
    done, _modules = run("infer texts.csv")
    assert done.returncode == 1 and done.stderr.startswith("texts.csv: There is no column")


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [("", "$ crowdloom serve"), ("infer a.csv -h", "--kind rating:"), ("help import", "import FILE --owner NAME")],
)
def test_help_loads_no_library_and_shows_nothing_of_djangos(run, arguments, shown):
    done, modules = run(arguments)
    assert shown in done.stdout and "flush" not in done.stdout and "--settings" not in done.stdout
    assert not modules & {"django", "numpy"}


def test_djangos_commands_are_listed_on_request_and_its_process_sends_jobs_through_our_app(run):
    done, modules = run("help --all")
    assert "flush" in done.stdout and "crowdloom.celery" in modules


def test_the_overview_has_every_command_of_ours_with_an_example_that_parses():
    assert set(overview.COMMANDS) == {name for name, app in get_commands().items() if app == "tasks_app"}
    for name, entry in overview.COMMANDS.items():
        load_command_class("tasks_app", name).create_parser("crowdloom", name).parse_args(shlex.split(entry.example))


def test_the_stored_help_is_that_of_the_parsers():
    stale = [name for name in overview.COMMANDS if overview.locate_help(name).read_text("utf-8") != build_page(name)]
    assert not stale, "Run scripts/help."
