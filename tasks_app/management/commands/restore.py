from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from tasks_app.management import base
from tasks_app.models import ModelEndpoint
from tasks_app.services.ops.backup import restore
from tasks_app.services.people.model_workers.endpoints import stop_all


class Command(base.Command):
    help = "Restore a backup into an empty installation on the same kind of database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="A ZIP that backup wrote.")
        parser.add_argument("--replace", action="store_true", help="Overwrite a database that is not empty.")

    def handle(self, **options: Any) -> None:
        restore(options["file"], options["replace"])
        base.migrate_if_needed()
        # Their spending since the backup is not in it, so going on could pass a limit.
        for endpoint in ModelEndpoint.objects.all():
            stop_all(endpoint, _("A backup was restored. What the model spent after that backup is not counted here."))
        self.report(f"Restored {options['file']}.")
