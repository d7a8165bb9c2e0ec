from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from tasks_app.management import base
from tasks_app.services.people import accounts


class Command(base.Command):
    help = "Create users, and print each one's name and API token."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="+", metavar="NAME", help="A user name. passwordlink then lets them log in.")
        roles = ["worker", "requester", "admin"]
        parser.add_argument("--role", choices=roles, default="worker", help="By default, worker.")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        with transaction.atomic():
            users = [accounts.create_user(name, options["role"]) for name in options["names"]]
            tokens = [accounts.create_token(user, "adduser")[1] for user in users]
        for user, token in zip(users, tokens, strict=True):
            self.stdout.write(f"{user.username}\t{token}")
