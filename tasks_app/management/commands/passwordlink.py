from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from tasks_app.management import base
from tasks_app.services.people import accounts


class Command(base.Command):
    help = "Print a one-time link at which a user sets a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="The user's name.")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        user = accounts.people().filter(username__iexact=options["name"]).first()
        if user is None:
            raise CommandError(f"There is no user called “{options['name']}”.")
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + accounts.password_link(user, None))
