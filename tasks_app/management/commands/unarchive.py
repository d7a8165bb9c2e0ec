from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management import CommandError

from tasks_app.management import base
from tasks_app.services.imports import archive_import
from tasks_app.services.ops import jobs
from tasks_app.services.ops.files import store_upload


class Command(base.Command):
    help = "Make a project from an archive.zip, and print its number."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("archive", type=Path, metavar="FILE", help="An archive.zip that a project exported.")
        parser.add_argument("--owner", required=True, metavar="NAME", help="The requester or admin who will own it.")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        owner = base.find_requester(options["owner"])
        with options["archive"].open("rb") as file:
            job = archive_import.start_restore(owner, store_upload(File(file, options["archive"].name)))
        if error := jobs.wait_for_job(job).error:
            raise CommandError(error)
        self.stdout.write(str(job.project_id))
