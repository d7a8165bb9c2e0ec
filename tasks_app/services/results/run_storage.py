"""Writing a result under its run, where it stays unseen until the run is marked finished."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress

import pandas as pd

from inference.family import InferenceError, Result
from tasks_app.exchange.answers.frames import frame_to_rows
from tasks_app.kinds.base import Kind
from tasks_app.models import Job, Label, Run, WorkerScore
from tasks_app.services.ops.bulk import ANALYSE_AFTER_ROWS, analyse, batches, delete_in_batches, insert
from tasks_app.services.ops.jobs import track_progress
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.results.evidence import Evidence, load_excluded_answers
from tasks_app.services.results.run_statistics import compute_statistics, format_class

MOST_CLASSES = 100
"""With more, a label keeps only its own confidence."""


def delete_results(run: Run) -> None:
    delete_in_batches(run.stored_labels.all())
    delete_in_batches(run.stored_scores.all())


def store_result(job: Job, run: Run, kind: Kind, result: Result, evidence: Evidence) -> None:
    confidences = kind.confidences(result)
    run.answer_count, run.notices = len(evidence.given), result.notices
    run.label_columns, run.worker_columns = list(result.labels.columns), list(result.workers.columns)
    run.summary = kind.summarise(result, evidence.answers, evidence.gold)
    run.statistics = compute_statistics(kind, result, evidence, confidences)
    _store_labels(job, run, kind, result, evidence, confidences)
    _store_scores(run, result, evidence)
    _store_excluded_scores(run, kind, evidence)


def score_against_gold(kind: Kind, result: Result, gold: pd.DataFrame) -> dict[str, float]:
    with suppress(InferenceError):  # None of the gold can be scored.
        return {name: float(value) for name, value in kind.family.score(result, gold).items() if value == value}
    return {}


def _store_labels(job: Job, run: Run, kind: Kind, result: Result, evidence: Evidence, confidences: pd.Series) -> None:
    report, done = track_progress(job, 0.8, 1), 0
    for rows in list_label_rows(run, kind, result, confidences, evidence.item_ids, evidence.answered_by_people):
        insert_labels(run, rows)
        report((done := done + len(rows)) / len(confidences))
    if done > ANALYSE_AFTER_ROWS:
        # Until autovacuum comes by, the planner takes a new run for empty, and may read all of it for each label.
        analyse(Label)


def list_label_rows(
    run: Run, kind: Kind, result: Result, confidences: pd.Series, item_ids: Mapping[str, int], by_people: Container[str]
) -> Iterator[list[tuple]]:
    """Yield batches for `insert_labels`, and set the run's `classes`."""
    rows_of, chances = defaultdict(list), {}
    for key, *row in frame_to_rows(result.labels):
        rows_of[key].append(row)
    probas = result.probas
    if probas is not None and probas.shape[1] <= MOST_CLASSES and probas.index.isin(confidences.index).all():
        run.classes = [format_class(name) for name in probas.columns]
        chances = dict(zip(probas.index, probas.round(4).to_numpy().tolist(), strict=True))
    for batch in batches(confidences.items()):
        rows = []
        for key, confidence in batch:
            records = [dict(zip(run.label_columns[1:], row, strict=True)) for row in rows_of[key]]
            text = kind.describe(kind.answer_from_records(records))
            rows.append((item_ids[key], rows_of[key], text, float(confidence), chances.get(key), key not in by_people))
        yield rows


def insert_labels(run: Run, rows: list[tuple]) -> None:
    names = ["item_id", "rows", "text", "confidence", "probabilities", "by_model"]
    with write_transaction():
        insert(Label, names, rows, run_id=run.full_run_id, first_step=run.step)


def _measure_workers(given: pd.DataFrame) -> pd.DataFrame:
    return given.groupby("worker").agg(
        gold_score=("score", "mean"), gold_answers=("score", "count"), mean_seconds=("seconds", "mean")
    )


def _store_excluded_scores(run: Run, kind: Kind, evidence: Evidence) -> None:
    """Keep what an excluded worker did on view, although the run infers no quality for them."""
    given = load_excluded_answers(kind)
    # Someone who was excluded while the run was under way has a score already.
    given = given[~given["worker"].isin([evidence.worker_ids[name] for name in evidence.given["worker"].unique()])]
    table = _measure_workers(given).assign(answers=given["worker"].value_counts())
    for batch in batches(frame_to_rows(table.reset_index())):
        with write_transaction():
            insert(WorkerScore, ["worker_id", *table.columns], batch, run_id=run.pk)


def _store_scores(run: Run, result: Result, evidence: Evidence) -> None:
    measured = _measure_workers(evidence.given)
    table, confusions = result.workers.join(measured, on="worker"), result.confusions or {}
    names = ["answers", "quality", *measured.columns]
    for batch in batches(frame_to_rows(table)):
        rows = []
        for record in (dict(zip(table.columns, row, strict=True)) for row in batch):
            worker, values = record.pop("worker"), [record.pop(name) for name in names]
            rows.append((evidence.worker_ids[worker], *values, record | {"confusion": confusions.get(worker)}))
        with write_transaction():
            insert(WorkerScore, ["worker_id", *names, "details"], rows, run_id=run.pk)
