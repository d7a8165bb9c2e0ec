from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tasks_app.management import base
from tasks_app.models import Project
from tasks_app.services.exports import Export


class Command(base.Command):
    help = "Export from a project: labels.csv, answers.jsonl, workers.xlsx, coco.json, archive.zip and so on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", type=int, help="the number in the project's address")
        parser.add_argument("name", nargs="?", default="labels.csv")
        parser.add_argument("-o", "--output", type=Path)
        parser.add_argument("--min-confidence", type=float, default=0)
        parser.add_argument("--all", action="store_true", help="answers: also the rejected and the excluded")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        project = Project.objects.live().filter(pk=options["project"]).first()
        if project is None:
            raise CommandError(f"There is no project {options['project']}.")
        export = Export(project, options["min_confidence"], None, options["all"])
        with base.progress_bar("Exporting") as export.report:
            base.write_out(options["output"], export.stream(options["name"], None))
