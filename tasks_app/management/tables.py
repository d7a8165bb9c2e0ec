"""Reading and writing tables, for the commands that need no database."""

import io
import sys
from argparse import ArgumentParser
from collections import Counter
from dataclasses import fields, replace
from itertools import count
from pathlib import Path
from typing import IO, Any

import pandas as pd
from django.core.management import CommandError

from inference.families import FAMILIES
from inference.family import Family, InferenceError, Result
from tasks_app.exchange.answers.answer_file import QUESTION_TYPES, AnswerFile
from tasks_app.exchange.answers.frames import (
    AnswerFrames,
    build_answer_frames,
    choose_spellings,
    describe_respellings,
    frame_to_rows,
    read_features,
    read_truth,
)
from tasks_app.exchange.answers.on_pictures import KnownPictures, match_pictures
from tasks_app.exchange.answers.reader import read_answers
from tasks_app.exchange.errors import BadFile, name_notices
from tasks_app.exchange.tables import parquet
from tasks_app.exchange.tables.cells import MISSING_LABELS, normalize_label
from tasks_app.exchange.tables.source import ReadOptions
from tasks_app.exchange.tables.writers import WRITERS
from tasks_app.management.command import Command, write_output
from tasks_app.management.known_boxes import list_pictures, read_known_boxes
from tasks_app.management.marked_texts import check_ends, read_item_texts, read_known_spans

_SEPARATORS = {"tab": "\t", "\\t": "\t", "\\n": "\n", "none": ""}
_FLAGS = (
    "To correct how the file is read: --column task=NAME (or worker, label); the layout --long, --wide or "
    "--row-per-worker; --header-row; --separator; --decimal; --encoding; --sheet; --missing."
)


def add_reading_arguments(parser: ArgumentParser, side_files: bool = False) -> None:
    reading = parser.add_argument_group("corrections to how the file is read", "Without these, it is guessed.")
    add = reading.add_argument
    add("--column", action="append", default=[], metavar="OURS=THEIRS", help="Which is which, as in task=Tweet.")
    add("--separator", metavar="CHARACTER", help="What stands between columns: one character, or tab.")
    add("--encoding", metavar="NAME", help="Such as utf-8, cp1252 or gbk.")
    if side_files:
        add("--encoding-of", action="append", default=[], metavar="FILE=ENCODING", help="The same, for another file.")
    add("--header-row", type=int, metavar="N", help="Counted from 1; 0 if there is none.")
    add("--sheet", metavar="NAME", help="Which sheet of a workbook.")
    add("--decimal", choices=[".", ","], metavar="MARK", help="The decimal mark: a point or a comma.")
    layout = reading.add_mutually_exclusive_group()
    layout.add_argument("--wide", action="store_const", const=True, help="One column per worker.")
    layout.add_argument("--long", dest="wide", action="store_const", const=False, help="One row per answer.")
    layout.add_argument("--row-per-worker", action="store_true", help="One column per task, as in a survey.")
    add("--missing", action="append", metavar="WORD", help="A word that means no answer; '' if none does.")
    add("--list-separator", metavar="TEXT", help="What stands between several labels in a cell, or none.")
    add("--exact-names", action="store_true", help="Ann and ann are different workers.")
    types = f"The type of a form's question, or with * of the rest: {', '.join(QUESTION_TYPES)}."
    add("--read-as", action="append", default=[], metavar="NAME=TYPE", help=types)


def read_options(options: dict[str, Any]) -> ReadOptions:
    if not all("=" in pair for pair in options["column"]):
        raise CommandError("--column takes our name, an equals sign and the file's name, as in task=Tweet.")
    if not all("=" in pair for pair in options["read_as"]):
        raise CommandError("--read-as takes a question, an equals sign and a type, as in notes=comment.")
    given = {each.name: options[each.name] for each in fields(ReadOptions) if each.name != "columns"}
    for name in ("separator", "list_separator"):
        given[name] = _SEPARATORS.get(given[name], given[name])
    given["read_as"] = dict(pair.rsplit("=", 1) for pair in options["read_as"])
    return ReadOptions(**given, columns=dict(pair.split("=", 1) for pair in options["column"]))


class TableCommand(Command):
    frames: AnswerFrames
    pictures: KnownPictures
    """Both are set by `read_answers`. Known boxes are matched to them."""

    file_help = "CSV, TSV, Excel, JSON, JSON Lines or Parquet; - for standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help=self.file_help)
        formats = "Where to write: CSV, or by its suffix .jsonl, .xlsx or .parquet. By default, standard output."
        parser.add_argument("-o", "--output", type=Path, metavar="OUT", help=formats)
        self.add_own_arguments(parser)
        add_reading_arguments(parser, side_files=True)

    def add_own_arguments(self, parser: ArgumentParser) -> None:
        """The help lists these before the corrections, which are seldom needed."""

    def check_options(self, options: dict[str, Any]) -> None:
        for target in (Path(options[name]) for name in ("output", "workers", "wanted") if options.get(name)):
            if not target.parent.is_dir():
                raise BadFile(str(target), "There is no such folder to write to.")
            if target.suffix.lower() == ".parquet" and not parquet.is_available():
                raise BadFile(str(target), "Parquet needs an extra package: pip install pyarrow")

    def read_options(self, options: dict[str, Any]) -> ReadOptions:
        return read_options(options)

    def read_answers(
        self, options: dict[str, Any], family: Family | None, usual: Family | None = None
    ) -> tuple[AnswerFile, AnswerFrames]:
        reading = self.read_options(options)
        if reading.missing is None and MISSING_LABELS & set(map(normalize_label, options.get("set_options") or ())):
            reading = replace(reading, missing=())
        self.pictures = list_pictures(options.get("set_images"))
        try:
            with open_input(options["file"]) as file:
                found = read_answers(file, options["file"], family, reading, usual)
                match_pictures(found, self.pictures, needs_pixels=False)
                frames = build_answer_frames(found, FAMILIES[found.family])
        except BadFile as error:
            error.notices = [*error.notices, _FLAGS]
            raise
        self.report(*found.table.notices)
        if options.get("predictions"):
            self._add_predictions(options, found, frames)
        if frames.answers.empty:
            raise BadFile(options["file"], "There are no answers below the header.")
        self.frames = frames
        return found, frames

    def _add_predictions(self, options: dict[str, Any], found: AnswerFile, frames: AnswerFrames) -> None:
        """Append each file of `--predictions` to the answers. A model whose name is taken gets a number."""
        family = FAMILIES[found.family]
        for name in options["predictions"]:
            with open_input(name) as file:
                read = read_answers(file, name, family, side_file_options(name, options), from_model=True)
                own = build_answer_frames(read, family)
            self.report(*name_notices(name, read.table.notices))
            if own.predictions is None:
                raise BadFile(name, "There are no predictions below the header.")
            if len(frames.answers) and not own.answers.iloc[:, 0].isin(frames.answers.iloc[:, 0]).any():
                self.report(f"{name}: none of its tasks has an answer, so nobody checks it. Do the task ids match?")
            taken = set(frames.answers["worker"])
            names = {model: _find_free_name(model, taken) for model in own.answers["worker"].unique()}
            frames.answers, frames.predictions = (
                pd.concat([before, added.assign(worker=added["worker"].map(names))])
                for before, added in ((frames.answers, own.answers), (frames.predictions, own.predictions))
            )

    def read_truth(self, name: str | None, family: Family, options: dict[str, Any]) -> pd.DataFrame | None:
        if not name:
            return None
        notices: list[str] = []
        reading = side_file_options(name, options)
        with open_input(name) as file:
            if family.name == "boxes":
                truth = read_known_boxes(file, name, reading, self.frames, self.pictures, notices)
            elif family.name == "spans" and (spans := read_known_spans(file, name, reading, notices)) is not None:
                truth = spans
            else:
                truth = read_truth(file, name, family, reading, notices)
        self.report(*notices)
        return truth

    def read_features(self, name: str | None, options: dict[str, Any]) -> pd.DataFrame | None:
        if not name:
            return None
        notices: list[str] = []
        with open_input(name) as file:
            features = read_features(file, name, side_file_options(name, options), notices)
        self.report(*notices)
        return features

    def read_texts(self, name: str | None, options: dict[str, Any]) -> pd.DataFrame:
        """The items' texts: those in the file of answers, and those in a table of items."""
        texts, notices = self.frames.texts, list[str]()
        if name:
            with open_input(name) as file:
                texts = read_item_texts(file, name, side_file_options(name, options), notices) | texts
        self.report(*notices)
        column = pd.Series(texts, dtype=object)
        check_ends(options["file"], self.frames.answers, column)
        return column.to_frame("text")

    def unify_labels(self, answers: pd.DataFrame, *known: pd.DataFrame | None, options: Any = ()) -> None:
        """The answers decide the spelling, so that a truth file cannot change a result."""
        if "label" not in answers or answers["label"].dtype != object:
            return
        spellings = choose_spellings(Counter(answers["label"]), options or ())
        self.report(*describe_respellings(spellings))
        answers["label"] = answers["label"].map(spellings).astype(object)
        if (predictions := self.frames.predictions) is not None:
            names = Counter(name for chances in predictions["probabilities"].dropna() for name in chances)
            own = choose_spellings(names, set(spellings.values()))
            predictions["probabilities"] = [
                chances and {own[name]: chance for name, chance in chances.items()}
                for chances in predictions["probabilities"]
            ]
        for table in (table for table in known if table is not None):
            table["label"] = table["label"].map(choose_spellings(Counter(table["label"]), set(spellings.values())))

    def report_scores(self, scores: dict[str, float]) -> None:
        self.report(*(f"{name}: {value:.4f}" for name, value in scores.items()))


def score_against(name: str, truth: pd.DataFrame | None, family: Family, result: Result) -> dict[str, float]:
    """The figures for `--truth`, which was read from the file `name`."""
    try:
        return {} if truth is None else family.score(result, truth)
    except InferenceError as error:
        raise BadFile(name, str(error)) from None


def _find_free_name(name: str, taken: set[str]) -> str:
    return next(each for n in count(1) if (each := name if n == 1 else f"{name} ({n})") not in taken)


def add_predictions_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--predictions",
        action="append",
        metavar="FILE",
        help="A model's task,label,confidence[,model], or a probability for each class. Repeat it for more models.",
    )


def add_features_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--features", metavar="FILE", help="A table with task, then any columns, as embed writes it.")


def add_seed_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="The same seed gives the same result.")


def side_file_options(name: str, options: dict[str, Any]) -> ReadOptions:
    """Return the corrections that apply to a file other than the answers."""
    if not all("=" in pair for pair in options["encoding_of"]):
        raise CommandError("--encoding-of takes a file, an equals sign and an encoding, as in gold.csv=cp1252.")
    encodings = dict(pair.rsplit("=", 1) for pair in options["encoding_of"])
    return ReadOptions(decimal=options["decimal"], encoding=encodings.get(name))


def open_input(name: str) -> IO[bytes]:
    file = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
    return file if file.seekable() else io.BytesIO(file.read())


def with_sources(labels: pd.DataFrame) -> pd.DataFrame:
    """Add the column `source`, as a project's export has it."""
    if "answers" not in labels:
        return labels
    return labels.assign(source=labels["answers"].gt(0).map({True: "inferred", False: "model"}))


def write_table(target: Path | None, table: pd.DataFrame) -> None:
    writer = WRITERS.get(target.suffix.lower()[1:] if target else "", WRITERS["csv"])
    pieces = (frame_to_rows(table[start : start + 50_000]) for start in range(0, len(table), 50_000))
    write_output(target, writer(list(table.columns), (row for rows in pieces for row in rows)))
