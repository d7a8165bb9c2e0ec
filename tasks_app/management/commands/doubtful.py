from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from inference.doubtful import list_doubtful
from inference.families import FAMILIES
from inference.family import InferenceError, Problem
from inference.progress import progress_bar
from tasks_app.exchange.errors import BadFile
from tasks_app.management.tables import TableCommand, add_features_argument, add_seed_argument, write_table

KINDS = [name for name, family in FAMILIES.items() if [c.name for c in family.truth_columns] == ["task", "label"]]
"""Those in which a verdict is a task's label."""


class Command(TableCommand):
    help = "List the tasks whose verdicts would help most. Needs no database."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--top", type=int, default=10, metavar="N", help="How many tasks to list (%(default)s).")
        parser.add_argument("--kind", choices=KINDS, help="By default choice, unless another tool wrote the file.")
        parser.add_argument("--gold", metavar="FILE", help="Known labels and verdicts. Their tasks are not listed.")
        add_features_argument(parser)
        add_seed_argument(parser)

    def handle(self, **options: Any) -> None:
        if options["top"] < 1:
            raise CommandError("--top must be at least 1.")
        if options["seed"] < 0:
            raise CommandError("--seed cannot be negative.")
        found, frames = self.read_answers(options, FAMILIES.get(options["kind"]), usual=FAMILIES["choice"])
        if found.family not in KINDS:
            message = f"These answers are of the kind {found.family}. This command takes: {', '.join(KINDS)}."
            raise BadFile(options["file"], message)
        family = FAMILIES[found.family]
        gold = self.read_truth(options["gold"], family, options) if options["gold"] else frames.gold
        self.unify_labels(frames.answers, gold)
        parameters = {"multiple": True} if found.multiple and family.name == "choice" else {}
        features = self.read_features(options["features"], options)
        with progress_bar("Inferring") as report:
            try:
                result = family.infer(
                    Problem(frames.answers, "auto", parameters, features, gold, options["seed"], report)
                )
            except InferenceError as error:
                raise BadFile(options["file"], str(error)) from None
        rows = list_doubtful(result, options["top"], gold)
        write_table(options["output"], rows)
        self.report(*result.notices)
        if result.disputes is not None:
            self.report(f"Plausible models disagree on {len(result.disputes):,} tasks; a few verdicts would decide.")
        self.report(f"Listed {len(rows):,}. Correct their labels, and give the file to `crowdloom infer --gold`.")
