from typing import Any

from django.conf import settings

from tasks_app.management import base
from tasks_app.services.people import accounts


class Command(base.Command):
    help = "Bring the database up to date and, while there is no admin, print the link that creates one."

    def add_arguments(self, parser: Any) -> None:
        parser.add_argument("--address", default="http://127.0.0.1:8000", help="For the link, without CROWDLOOM_URL.")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        if accounts.needs_first_admin():
            link = f"{settings.PUBLIC_URL or options['address']}/setup/{accounts.setup_token()}/"
            self.stdout.write(f"Create the admin account at this one-time link:\n\n    {link}\n\n")
            self.stdout.flush()
