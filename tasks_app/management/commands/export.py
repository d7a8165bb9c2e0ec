from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from inference.progress import progress_bar
from tasks_app.kinds.base import ExportFilters
from tasks_app.management import base
from tasks_app.models import Project
from tasks_app.services.ops import jobs
from tasks_app.services.results import coverage
from tasks_app.services.results.exports import Export


class Command(base.Command):
    help = "Export from a project: labels.csv, answers.jsonl, workers.xlsx, coco.json, archive.zip and so on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("project", type=int, metavar="PROJECT", help="The number in the project's address.")
        add("name", nargs="?", default="labels.csv", metavar="NAME", help="Which export (%(default)s).")
        add("-o", "--output", type=Path, metavar="OUT", help="Where to write. By default, standard output.")
        add("--min-confidence", type=float, default=0, metavar="X", help="Leave out the labels that are less sure.")
        add("--all", action="store_true", help="For answers: also the rejected and the excluded.")
        add("--unlabelled", action="store_true", help="For labels: also a row for each item without one.")
        add("--wait", action="store_true", help="First bring the labels up to date with the answers.")

    def handle(self, **options: Any) -> None:
        base.migrate_if_needed()
        project = Project.objects.live().filter(pk=options["project"]).first()
        if project is None:
            raise CommandError(f"There is no project {options['project']}.")
        name = options["name"]
        Export(project).check_name(name)
        if options["wait"] and (run := coverage.catch_up(project)):
            assert run.job
            self.report("Updating the labels…")
            jobs.wait_for_job(run.job)
            coverage.has_caught_up(project, run.pk)
        filters = ExportFilters(None, options["min_confidence"], options["all"], options["unlabelled"])
        with progress_bar("Exporting") as report:
            export = Export(project, filters, report)
            notices = export.notices(name)
            base.write_output(options["output"], export.stream(name, None))
        self.report(*notices)
        if notices and export.coverage.labels_behind and not options["wait"]:
            self.report("Add --wait to bring the labels up to date first.")
        if notices and export.coverage.unlabelled and not options["unlabelled"]:
            self.report("Add --unlabelled to give those items rows among the labels.")
