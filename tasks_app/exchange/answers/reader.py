"""Answers from any file: another tool's results, or a plain table in any layout."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from django.utils.translation import gettext as _

from inference.families import FAMILIES
from inference.family import Family
from tasks_app.exchange.answers import marked_texts
from tasks_app.exchange.answers.answer_file import (
    SAMPLE_ROWS,
    SINGLE_LABEL_FAMILIES,
    AnswerFile,
    AnswerRow,
    describe_other_family,
)
from tasks_app.exchange.answers.cleaning import clean_choices, split_lists, unify_workers
from tasks_app.exchange.answers.first_release import find_plain_family
from tasks_app.exchange.answers.form_tables import has_a_row_per_question, read_form_table
from tasks_app.exchange.answers.plain_table import guess_family, read_plain_table
from tasks_app.exchange.answers.tool_results import COLUMN_NAMES, find_tool, read_tool_results
from tasks_app.exchange.errors import BadFile, attach_notices
from tasks_app.exchange.tables.columns import all_accepted_names
from tasks_app.exchange.tables.reader import Table, read_table
from tasks_app.exchange.tables.source import ReadOptions


def read_answers(
    file: IO[bytes],
    name: str,
    family: Family | None,
    options: ReadOptions,
    usual: Family | None = None,
    from_model: bool = False,
    best_guess: bool = False,
) -> AnswerFile:
    """Open a file of answers, whichever tool wrote it.

    Without a `family`, the contents decide, except that a plain table is of the `usual` family if one is given.
    `from_model` says that all the answers are a model's. Some tables show that by their columns.
    A file that the first release could read keeps the family that it had there, with a notice if another may fit.
    `best_guess` takes that other one, for a person who sees a preview.
    """
    may_be_spans = family is None or family.name == "spans"
    keeps_kind = not (family or best_guess or options.read_as)
    documents = marked_texts.read_documents(file, name, options, is_wanted=bool(family)) if may_be_spans else None
    if documents and not (keeps_kind and _is_plain_table(file, name, options, usual)):
        rows = _as_models(documents.rows) if from_model else documents.rows
        documents.rows = unify_workers(documents, rows, options)
        return documents
    table = _open_table(file, name, family, options)
    with attach_notices(table.notices):
        if tool := find_tool(table):
            found = read_tool_results(table, tool, family.name if family else "", options, usual, best_guess)
            _fit_family(found, family)
        elif keeps_kind and (plain := find_plain_family(table, options, usual)):
            guess = "spans" if documents else _guess_other_family(table, options, usual)
            found = read_plain_table(table, plain, options, from_model)
            found.other_family = "" if guess == found.family else guess
        elif family.name == "form" if family else options.read_as or has_a_row_per_question(table, options):
            found = read_form_table(table, options)
        elif may_be_spans and (listed := marked_texts.read_cells_of_spans(table, options, is_wanted=bool(family))):
            found = listed
        else:
            found = read_plain_table(table, family or usual, options, from_model)
    table.notices += describe_other_family(found.other_family)
    if from_model:
        found.rows = _as_models(found.rows)
    if found.family == "choice" and not tool and options.list_separator:
        found.rows = split_lists(found.rows, options.list_separator)
        found.multiple = True
    if found.family == "choice":
        found.rows = clean_choices(found, found.rows, options)
    found.rows = unify_workers(found, found.rows, options)
    return found


def _open_table(file: IO[bytes], name: str, family: Family | None, options: ReadOptions) -> Table:
    columns = (family or FAMILIES["choice"]).answer_columns
    return read_table(file, name, options, [*all_accepted_names(columns), *COLUMN_NAMES])


def _is_plain_table(file: IO[bytes], name: str, options: ReadOptions, usual: Family | None) -> bool:
    try:
        return bool(find_plain_family(_open_table(file, name, None, options), options, usual))
    except BadFile:
        return False


def _guess_other_family(table: Table, options: ReadOptions, usual: Family | None) -> str:
    if has_a_row_per_question(table, options):
        return "form"
    if marked_texts.read_cells_of_spans(table, options, is_wanted=False):
        return "spans"
    guess = guess_family(table, list(islice(table.unchecked_rows(), SAMPLE_ROWS)), options)
    return usual.name if usual and guess in SINGLE_LABEL_FAMILIES else guess


def _as_models(rows: Iterable[AnswerRow]) -> Iterator[AnswerRow]:
    return (row._replace(details=row.details._replace(is_model=True)) for row in rows)


def _fit_family(found: AnswerFile, family: Family | None) -> None:
    table, wanted = found.table, family.name if family else found.family
    are_alike = {wanted, found.family} <= set(SINGLE_LABEL_FAMILIES) and not (wanted == "rating" and found.multiple)
    if wanted != found.family and not are_alike:
        cause = _("This %(format)s file holds answers of the kind “%(found)s”, not “%(wanted)s”.")
        raise BadFile(table.name, cause % {"format": found.format, "found": found.family, "wanted": wanted})
    found.family = wanted
    if found.family == "rating":
        found.rows = _parse_ratings(table, found.rows)


def _parse_ratings(table: Table, rows: Iterable[AnswerRow]) -> Iterator[AnswerRow]:
    for row in rows:
        with table.faults.catch(row.number):
            yield row._replace(values=[table.numbers.read_or_skip(row.values[0])])
