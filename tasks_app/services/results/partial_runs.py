"""Automatic runs of a large project that label only the items with new answers.

They weigh the answers as the last full run would (`inference/stand_in.py`), and keep its worker scores and figures.
Their labels are stored among that run's, each for a range of steps, so every run in the chain stays as it was shown.
"""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import BooleanField, ExpressionWrapper, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from inference.family import Problem, Result
from inference.stand_in import StandIn
from tasks_app.kinds.base import Kind
from tasks_app.models import Assignment, Project, Run, StoredStandIn, Worker
from tasks_app.services.ops.bulk import as_sql_list, batches
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.results import run_storage
from tasks_app.services.results.evidence import Evidence
from tasks_app.services.results.run_statistics import count_confidences
from tasks_app.services.work import chosen_options, freshness

FEWEST_ANSWERS = 50_000
"""With fewer, a full run takes a few seconds."""
MOST_GROWTH = 0.05
"""Of the answers, since the full run."""
MOST_NEW_ANSWERS = 20_000
"""Their labels are written in one transaction."""
WAIT_PER_SECOND_RUN = 20
WAIT_PER_SECOND_RUN_IF_SCREENING = 4
"""A full run follows the first partial one after so many times its own length. Only full runs pause workers."""
PROVISIONAL = gettext_lazy("The items with the newest answers have provisional labels. A full run will check them.")
_INHERITED = ("label_columns", "classes", "worker_columns", "statistics", "full_run_due", "notices")


def prepare(run: Run, kind: Kind, problem: Problem, result: Result, evidence: Evidence) -> None:
    """Keep with a full run what later runs need to build on it."""
    if run.answer_count < FEWEST_ANSWERS:
        return
    run.older_answers = freshness.count_older_answers(run)
    if kind.has_options:
        run.statistics["chosen"] = chosen_options.count_older(kind, run)
    if run.summary or not kind.layout.one_task_per_item:
        return
    # By id, as a worker's name may change.
    answers = problem.answers.assign(worker=problem.answers["worker"].map(evidence.worker_ids))
    if stand_in := StandIn.imitate(replace(problem, answers=answers), result):
        with write_transaction():
            StoredStandIn.objects.update_or_create(run=run, defaults={"contents": stand_in.to_bytes()})


def find_run_to_extend(project: Project) -> Run | None:
    """The latest run, if nothing but a few answers has changed since, and no full run is due."""
    latest = project.runs.succeeded().defer("summary").first()
    if not latest or latest.older_answers is None or latest.revision != project.revision:
        return None
    if latest.full_run_due and latest.full_run_due <= timezone.now():
        return None
    full = StoredStandIn.objects.filter(run=latest.full_run_id).values_list("run__answer_count", flat=True).first()
    # A model's answers are weighed in another way than people's.
    if full is None or project.workers.filter(origin=Worker.Origin.MODEL).exists():
        return None
    recent = freshness.list_recent_answers(latest)[: MOST_NEW_ANSWERS + 1].count()
    return latest if recent <= MOST_NEW_ANSWERS and latest.older_answers + recent <= full * (1 + MOST_GROWTH) else None


class Extension:
    """One partial run. It writes nothing until `store`."""

    def __init__(self, run: Run, previous: Run, kind: Kind) -> None:
        self.run, self.previous, self.kind = run, previous, kind
        recent = list(freshness.list_recent_answers(previous).values_list("task", flat=True))
        self.answer_count = (previous.older_answers or 0) + len(recent)
        self.older_answers = freshness.count_older_answers(run, previous)
        self.item_ids: dict[str, int] = {}
        """Of the items with recent answers, some of which the previous run may have seen."""
        answers = self._load_answers(sorted(set(recent)))
        seen, earlier = self._load_earlier_labels()
        answers["is_new"] = answers.groupby("task").cumcount() >= answers["task"].map(seen).fillna(0)
        self.answers = answers[answers["task"].isin(answers["task"][answers["is_new"]])]
        self.changed = {key: self.item_ids[key] for key in self.answers["task"].unique()}
        stand_in = StandIn.from_bytes(bytes(StoredStandIn.objects.get(run=previous.full_run_id).contents))
        self.result = stand_in.label(self.answers, earlier[earlier.index.isin(self.changed)])

    def _load_answers(self, tasks: list[int]) -> pd.DataFrame:
        """All that the tasks have, the imported ones first. Known items need no label, and a check has many."""
        rows, fields = [], ("task__item", "task__item__key", "worker", "answer")
        for ids in batches(tasks):
            stored = Assignment.objects.in_force().filter(task__in=as_sql_list(ids))
            stored = stored.order_by(ExpressionWrapper(Q(expires_at__isnull=False), BooleanField()), "submitted_at")
            unknown = stored.filter(task__item__gold__isnull=True, task__item__verdict=None)
            for item, key, worker, answer in unknown.values_list(*fields):
                self.item_ids[key] = item
                rows += [(key, worker, *row) for row in self.kind.answer_rows(answer)]
        return pd.DataFrame(rows, columns=self.kind.answer_columns())

    def _load_earlier_labels(self) -> tuple[dict[str, int], pd.DataFrame]:
        """By key, how many answers each label rests on, and its chances where those are stored."""
        seen, chances, place = {}, {}, self.previous.label_columns[1:].index("answers")
        for ids in batches(self.item_ids.values()):
            labels = self.previous.labels.filter(item__in=as_sql_list(ids))
            for key, rows, probabilities in labels.values_list("item__key", "rows", "probabilities"):
                seen[key] = rows[0][place]
                if probabilities:
                    chances[key] = probabilities
        return seen, pd.DataFrame.from_dict(chances, orient="index")

    def store(self) -> None:
        """Call it in the transaction that shows the run."""
        run, previous, replaced = self.run, self.previous, list[tuple[str, float]]()
        for name in _INHERITED:
            setattr(run, name, getattr(previous, name))
        run.base_id, run.step = previous.full_run_id, previous.step + 1
        run.answer_count, run.older_answers = self.answer_count, self.older_answers
        for ids in batches(self.changed.values()):
            labels = previous.labels.filter(item__in=as_sql_list(ids))
            replaced += labels.values_list("text", "confidence")
            labels.update(last_step=previous.step)
        confidences = self.kind.confidences(self.result)
        for rows in run_storage.list_label_rows(run, self.kind, self.result, confidences, self.changed, self.changed):
            run_storage.insert_labels(run, rows)
        run.statistics = _update_statistics(previous.statistics, replaced, self.result.labels)
        if run.full_run_due is None and self.changed:
            run.full_run_due = timezone.now() + self._choose_wait()
            run.notices = [*run.notices, str(PROVISIONAL)]

    def _choose_wait(self) -> timedelta:
        project, full = self.kind.project, Run.objects.filter(pk=self.previous.full_run_id)
        started_at, finished_at = full.values_list("started_at", "finished_at").get()
        assert started_at and finished_at
        is_screening = project.pause_on_gold or project.pause_on_quality or project.pause_on_speed
        return (finished_at - started_at) * (WAIT_PER_SECOND_RUN_IF_SCREENING if is_screening else WAIT_PER_SECOND_RUN)


def _update_statistics(before: dict[str, Any], replaced: list[tuple[str, float]], new: pd.DataFrame) -> dict[str, Any]:
    """Follow the figures that count labels."""
    old, change = [confidence for _text, confidence in replaced], Counter(new["label"].astype(str))
    change.subtract(text for text, _confidence in replaced)
    items = before["items"] + len(new) - len(old)
    bars = np.add(before["confidences"], count_confidences(new["confidence"])) - count_confidences(old)
    return before | {
        "items": items,
        "mean_confidence": (before["mean_confidence"] * before["items"] + float(new["confidence"].sum()) - sum(old))
        / items,
        "confidences": bars.tolist(),
        "labels": [(name, count + change[name]) for name, count in before["labels"]],
    }
