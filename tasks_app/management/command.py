"""What every command shares: its help, its errors and its output. None of it needs Django's set-up."""

import sqlite3
import sys
import textwrap
from argparse import SUPPRESS, Action, HelpFormatter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from inference.family import InferenceError
from tasks_app.errors import Refusal
from tasks_app.exchange.errors import BadFile
from tasks_app.management import overview

HELP_WIDTH = 80


class _Formatter(HelpFormatter):
    """Gives the same page in any terminal and any version of Python, since the pages are stored."""

    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=26, width=HELP_WIDTH)

    def _format_action_invocation(self, action: Action) -> str:
        if not action.option_strings or action.nargs == 0:
            return super()._format_action_invocation(action)
        return f"{', '.join(action.option_strings)} {self._format_args(action, action.dest.upper())}"

    def _split_lines(self, text: str, width: int) -> list[str]:
        """Keep the line breaks, and never split a name such as dawid-skene."""
        return [part for line in text.splitlines() for part in textwrap.wrap(line, width, break_on_hyphens=False)]

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return "\n".join(indent + line for line in self._split_lines(text, width - len(indent)))


class Command(BaseCommand):
    """A user's mistake ends in a message, never a traceback."""

    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, formatter_class=_Formatter, **kwargs)
        parser.usage = _write_usage(parser)
        if subcommand in overview.COMMANDS:
            parser.description = f"{self.help}\nExample: {overview.write_example(subcommand)}"
        return parser

    def add_base_argument(self, parser: CommandParser, *args: Any, **kwargs: Any) -> None:
        """Django's own flags, such as --traceback, work but are not listed."""
        kwargs["help"] = SUPPRESS
        parser.add_argument(*args, **kwargs)

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            self.check_options(options)
            return super().execute(*args, **options)
        except BrokenPipeError:
            sys.stdout = None
        except Exception as error:
            if not (message := _describe_error(error)):
                raise
            if not getattr(self, "_called_from_command_line", False) or options.get("traceback"):
                raise CommandError(message) from error
            # Django would put "CommandError: " before the file's name.
            self.stderr.write(message)
            sys.exit(1)

    def check_options(self, options: dict[str, Any]) -> None:
        """Raise for a mistake that would otherwise show only after the work is done."""

    def report(self, *lines: str) -> None:
        for line in lines:
            self.stderr.write(line, style_func=str)


def _write_usage(parser: CommandParser) -> str:
    """Only what must be given. The options follow below, and would bury the message of a mistake."""
    words = ["%(prog)s"]
    for action in parser._actions:
        name = str(action.metavar or action.dest.upper())
        if not action.option_strings:
            words.append({"?": f"[{name}]", "+": f"{name}..."}.get(str(action.nargs), name))
        elif action.required:
            words.append(f"{action.option_strings[0]} {name}")
    return " ".join([*words, "[options]"])


def _describe_error(error: Exception) -> str:
    """A message for a mistake of the user's or a fault of the disk or the database, or "" for any other error."""
    if isinstance(error, CommandError | BadFile | InferenceError | Refusal):
        return str(error)
    from tasks_app.services.ops.disk import is_disk_full  # It loads the database's driver.

    if is_disk_full(error):
        return f"The disk is full ({error}). Make room, or write to another disk."
    if isinstance(error, OperationalError | sqlite3.Error):
        return f"The database cannot be used: {error}"
    if isinstance(error, OSError):
        return f"{error.filename or 'Error'}: {error.strerror or error}"
    return ""


def write_output(target: Path | None, pieces: Iterable[bytes]) -> None:
    """A file is replaced only once its new contents are whole."""
    if target is None or str(target) == "-":
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.flush()
    elif target.exists() and not target.is_file():
        target.write_bytes(b"".join(pieces))
    else:
        draft = target.with_name(f".{target.name}.partial")
        try:
            with draft.open("wb") as file:
                file.writelines(pieces)
            draft.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(target)) from None
        finally:
            draft.unlink(missing_ok=True)
