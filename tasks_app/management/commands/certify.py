from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.core.management import CommandError

from inference.certify import Review, Target
from tasks_app.exchange.errors import BadFile, quote_names
from tasks_app.exchange.tables.cells import normalize_label
from tasks_app.exchange.tables.label_file import read_labels
from tasks_app.exchange.tables.source import ReadOptions
from tasks_app.management.tables import TableCommand, open_input, side_file_options, write_table


class Command(TableCommand):
    help = "Review as few of a file's labels as a guarantee of their accuracy takes. Needs no database."
    file_help = "A table of task, label and confidence, such as infer writes; - for standard input."

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        replies = "The reviewer's replies, as task,label. Only those that are asked for are used."
        add("--truth", required=True, metavar="FILE", help=replies)
        share = "The share of labels that must be right (%(default)s)."
        add("--accuracy", type=float, default=Target.accuracy, metavar="X", help=share)
        chance = "The chance that they are (%(default)s)."
        add("--assurance", type=float, default=Target.assurance, metavar="X", help=chance)
        add("--seed", type=int, default=0, metavar="N", help="Choose it once, before the review.")
        add("--wanted", type=Path, metavar="OUT", help="Where to list the replies that are still needed.")

    def handle(self, **options: Any) -> None:
        if options["seed"] < 0:
            raise CommandError("--seed cannot be negative.")
        target = Target(options["accuracy"], options["assurance"])
        labels = self._read(options["file"], self.read_options(options))
        if labels.empty:
            raise BadFile(options["file"], "There are no labels below the header.")
        if labels["confidence"].isna().all():
            self.report("There are no confidences. The bound holds without them, but takes more reviews.")
        keys = ["task", "question"] if labels["question"].any() else ["task"]
        truth = self._read(options["truth"], side_file_options(options["truth"], options))
        truth = truth[truth["label"] != ""].drop_duplicates(keys, keep=False)
        replies = labels[keys].merge(truth, "left", keys)["label"]
        given = labels["label"].map(normalize_label)
        differs = (replies.map(normalize_label, na_action="ignore") != given).to_numpy()

        review, wrong = Review(given, labels["confidence"], target, options["seed"]), np.full(len(labels), np.nan)
        while len(wanted := review.advance(wrong)):
            if len(lacking := wanted[replies.iloc[wanted].isna()]):
                wrong[np.setdiff1d(wanted, lacking)] = differs[np.setdiff1d(wanted, lacking)]
                self._ask_for(labels.iloc[lacking][keys], review.find_standing(wrong).expected, options)
            wrong[wanted] = differs[wanted]

        reviewed, corrected = ~np.isnan(wrong), wrong == 1
        result = labels[keys].assign(label=labels["label"].mask(corrected, replies), reviewed=reviewed)
        write_table(options["output"], result)
        self.report(
            f"Reviewed {reviewed.sum():,} of {len(labels):,} labels ({reviewed.mean():.1%}) "
            f"and corrected {corrected.sum():,}.",
            f"With {target.assurance * 100:g}% assurance, at least {target.accuracy * 100:g}% are right: "
            f"at most {review.allowed:,} are wrong.",
        )

    def _read(self, name: str, reading: ReadOptions) -> pd.DataFrame:
        notices: list[str] = []
        with open_input(name) as file:
            labels = read_labels(file, name, reading, notices)
        self.report(*notices)
        return labels

    def _ask_for(self, lacking: pd.DataFrame, expected: int, options: dict[str, Any]) -> None:
        if options["wanted"]:
            write_table(options["wanted"], lacking.assign(label=""))
        where = f"{options['wanted']} lists them" if options["wanted"] else "--wanted OUT lists them"
        raise CommandError(
            f"Nothing is certified yet. {options['truth']} lacks {len(lacking):,} of the labels that are to be "
            f"reviewed next, such as {quote_names(list(lacking['task']), 3)}; {where}. Add them, and run this again "
            f"with the same seed. About {expected:,} reviews are still to come."
        )
