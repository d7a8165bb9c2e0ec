from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.management import CommandError

from tasks_app.kinds import KINDS
from tasks_app.management import base
from tasks_app.management.tables import add_reading_arguments, read_options
from tasks_app.services.imports import answer_import
from tasks_app.services.ops import jobs
from tasks_app.services.ops.files import store_upload


class Command(base.Command):
    help = "Make a project from another tool's results or any table of answers, and print its number."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="CSV, TSV, Excel, JSON, JSON Lines or Parquet.")
        parser.add_argument("--owner", required=True, metavar="NAME", help="The requester or admin who will own it.")
        kinds = f"One of {', '.join(KINDS)}. By default, what the file looks like."
        parser.add_argument("--kind", choices=list(KINDS), default="", metavar="KIND", help=kinds)
        add_reading_arguments(parser)

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        owner = base.find_requester(options["owner"])
        reading = {name: value for name, value in asdict(read_options(options)).items() if value is not None}
        with options["file"].open("rb") as file:
            upload = store_upload(File(file, options["file"].name))
        job = jobs.wait_for_job(answer_import.project_from_answers(owner, upload, reading, options["kind"]))
        if job.error:
            raise CommandError(job.error)
        self.report(*job.notices)
        self.stdout.write(str(job.project_id))
