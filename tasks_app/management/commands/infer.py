from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from django.core.management import CommandError

from inference.families import FAMILIES
from inference.family import InferenceError, Problem
from inference.progress import progress_bar
from tasks_app.exchange.errors import BadFile, Faults
from tasks_app.management.family_flags import add_family_arguments, read_parameters
from tasks_app.management.form_answers import describe_questions, unify_form_labels, write_lists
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
    help = "Infer labels from a file of answers. Needs no database."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        kinds = "One of the kinds below. By default choice, unless another tool wrote the file."
        parser.add_argument("--kind", choices=list(FAMILIES), metavar="KIND", help=kinds)
        parser.add_argument("--method", default="auto", metavar="NAME", help="One of the kind's; auto by default.")
        parser.add_argument("--workers", type=Path, metavar="OUT", help="Where to write the workers' scores.")
        parser.add_argument("--gold", metavar="FILE", help="Known labels, which the method may use.")
        parser.add_argument("--truth", metavar="FILE", help="Labels to score against, which the method never sees.")
        add_features_argument(parser)
        add_predictions_argument(parser)
        parser.add_argument("--predict", action="store_true", help="Also label the tasks that have no answers.")
        add_seed_argument(parser)
        add_family_arguments(parser)

    def handle(self, **options: Any) -> None:
        if options["seed"] < 0:
            raise CommandError("--seed cannot be negative.")
        parameters = read_parameters(options)
        if options["predict"] and not (options["features"] or options["predictions"]):
            raise CommandError("--predict needs --features, which names the tasks to label. embed writes such a file.")
        if options["kind"]:
            FAMILIES[options["kind"]].check_parameters(options["method"], parameters)
        found, frames = self.read_answers(options, FAMILIES.get(options["kind"]), usual=FAMILIES["choice"])
        family, answers = FAMILIES[found.family], frames.answers
        parameters |= {"multiple": True} if found.multiple and family.name == "choice" else {}
        gold, truth = (self.read_truth(options[name], family, options) for name in ("gold", "truth"))
        gold = frames.gold if gold is None else gold
        if found.form:
            parameters["questions"] = describe_questions(found.form)
            self.report(*unify_form_labels(found.form, answers, gold, truth))
        elif any(column.name == "label" for column in family.truth_columns):
            self.unify_labels(answers, gold, truth, options=parameters.get("options"))
        _check_ranges(options["file"], answers, parameters.get("scale"))
        features: pd.DataFrame | None
        if family.reads_texts:
            features = self.read_texts(options["items"] or options["features"], options)
        elif options["items"]:
            raise CommandError("--items is for --kind spans. The other kinds take --features.")
        else:
            features = self.read_features(options["features"], options)
        with progress_bar("Inferring") as report:
            problem = Problem(answers, options["method"], parameters, features, gold, options["seed"], report)
            problem = replace(problem, predictions=frames.predictions)
            try:
                result = family.infer(replace(problem, predict=options["predict"], guess=options["predict"]))
            except InferenceError as error:
                raise BadFile(options["file"], str(error)) from None
        scores = score_against(options["truth"], truth, family, result)
        labels = write_lists(result.labels) if found.form else result.labels
        write_table(options["output"], with_sources(labels) if options["predict"] or options["predictions"] else labels)
        if options["workers"]:
            write_table(options["workers"], result.workers)
        self.report(
            *result.notices,
            f"Read {len(answers):,} rows from {len(result.workers):,} workers; wrote {len(result.labels):,}.",
        )
        self.report_scores(scores)


def _check_ranges(name: str, answers: pd.DataFrame, scale: Any) -> None:
    """The methods would refuse these too, but they know nothing of rows."""
    faults = Faults(name)
    for column, (low, high) in ({"label": scale} if scale else {"rating": (-2, 2)}).items():
        if column in answers and answers[column].dtype == float and low < high:
            for row, value in answers[column][(answers[column] < low) | (answers[column] > high)].items():
                faults.add(row, f"The rating {value:g} is outside the scale from {low:g} to {high:g}.")
    if "width" in answers:
        blank = answers[["x", "y", "width", "height"]].isna()
        for row in answers.index[blank.any(axis=1) & ~blank.all(axis=1)]:
            faults.add(row, "A box needs all of x, y, width and height, or none of them for a picture without boxes.")
    faults.raise_if_any()
