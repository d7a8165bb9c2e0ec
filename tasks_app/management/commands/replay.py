from argparse import ArgumentParser
from typing import Any

from inference.choice import FAMILY
from inference.progress import progress_bar
from inference.replay import replay
from inference.stopping import DEFAULT_CONFIDENCE, DEFAULT_LEAST, StoppingRule
from tasks_app.management.tables import (
    TableCommand,
    add_features_argument,
    add_predictions_argument,
    add_seed_argument,
    score_against,
    with_sources,
    write_table,
)


class Command(TableCommand):
    help = "Replay adaptive stopping over old answers, to see what it would have saved. Needs no database."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        sure = "Stop asking about a task once its label is this sure (%(default)s)."
        add("--confidence", type=float, default=DEFAULT_CONFIDENCE, metavar="X", help=sure)
        least = "The fewest answers per task (%(default)s). With 0, a model's label may be enough."
        add("--least", type=int, default=DEFAULT_LEAST, metavar="N", help=least)
        add("--most", type=int, default=10**6, metavar="N", help="The most answers per task. By default, all.")
        add("--budget", type=int, metavar="N", help="The most answers in all.")
        add("--route", action="store_true", help="Also choose which of a task's workers to ask.")
        add_predictions_argument(parser)
        add_features_argument(parser)
        add("--truth", metavar="FILE", help="Labels to score against, which the policy never sees.")
        add_seed_argument(parser)

    def handle(self, **options: Any) -> None:
        rule = StoppingRule(options["least"], options["most"], options["confidence"], options["budget"])
        answers = self.read_answers(options, FAMILY)[1].answers
        truth = self.read_truth(options["truth"], FAMILY, options)
        self.unify_labels(answers, truth)
        features = self.read_features(options["features"], options)
        with progress_bar("Replaying") as report:
            result = replay(
                answers,
                rule,
                abs(options["seed"]),
                report,
                features=features,
                predictions=self.frames.predictions,
                route=options["route"],
            )
        scores = score_against(options["truth"], truth, FAMILY, result)
        write_table(
            options["output"], result.labels if rule.least and features is None else with_sources(result.labels)
        )
        used, available = result.labels["answers"].sum(), result.available
        self.report(*result.notices, f"Used {used:,} of {available:,} answers ({used / available:.1%}).")
        self.report_scores(scores)
