"""The `crowdloom` command. It loads no more than the command that was asked for needs."""

import gc
import os
import sys
from importlib import import_module
from itertools import takewhile

from tasks_app.management import overview

HELP_FLAGS = {"--help", "-h"}


def main() -> None:
    arguments = sys.argv[1:]
    name = arguments[0] if arguments else "help"
    if name in ("version", "--version"):
        from importlib.metadata import version

        print(version("crowdloom"))
    elif page := _find_help(name, arguments[1:]):
        print(page, end="")
    elif name in overview.FILE_COMMANDS:
        try:
            _run_without_set_up(name, arguments[1:])
        except KeyboardInterrupt:
            sys.exit(130)  # As a shell reports Ctrl+C.
    else:
        _run_with_django(name, arguments[1:])


def _find_help(name: str, arguments: list[str]) -> str:
    """The page that is asked for, or "" if none of ours is."""
    if name == "help" or name in HELP_FLAGS:
        if not arguments and "DJANGO_AUTO_COMPLETE" not in os.environ:
            return overview.describe_commands()
        name, arguments = arguments[0] if arguments else "", ["--help"]
    wants_help = HELP_FLAGS.intersection(takewhile("--".__ne__, arguments))
    return overview.locate_help(name).read_text(encoding="utf-8") if wants_help and name in overview.COMMANDS else ""


def _run_without_set_up(name: str, arguments: list[str]) -> None:
    # The libraries stay for good. Walking them as they load, and again at exit, would take a fifth of a short run.
    gc.disable()
    from django.conf import settings

    if not settings.configured:
        settings.configure(USE_I18N=False)  # Messages then stay in English, and gettext needs no apps.
    command = import_module(f"tasks_app.management.commands.{name}").Command()
    gc.freeze()
    gc.enable()
    command.run_from_argv(["crowdloom", name, *arguments])


def _run_with_django(name: str, arguments: list[str]) -> None:
    from django.conf import settings
    from django.core.management import execute_from_command_line

    if name != "help" and name not in HELP_FLAGS:
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    elif arguments == ["--all"]:
        arguments = []
    execute_from_command_line(["crowdloom", name, *arguments])
