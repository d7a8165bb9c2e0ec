"""Stores each command's help, so that showing it loads nothing. `scripts/help` runs this."""

import django
from django.core.management import load_command_class

from tasks_app.management import overview


def build_page(name: str) -> str:
    return load_command_class("tasks_app", name).create_parser("crowdloom", name).format_help()


def store_pages() -> None:
    django.setup()
    for name in overview.COMMANDS:
        overview.locate_help(name).write_text(build_page(name), encoding="utf-8")
