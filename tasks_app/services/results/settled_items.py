"""Which items have settled: no more answers are awaited, and the label includes all that there are."""

from collections.abc import Mapping
from functools import cached_property

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from tasks_app.kinds.base import KNOWN_SOURCES, Kind, Outcome
from tasks_app.models import Assignment, Job, Run, Task
from tasks_app.models.runs import COMMIT_DELAY
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.work import freshness, queue


class Settlement:
    """One look at a project, under its latest run."""

    def __init__(self, kind: Kind, run: Run | None) -> None:
        self.kind, self.project, self.run = kind, kind.project, run

    def find_settled(self, outcomes: Mapping[int, Outcome]) -> dict[int, bool | None]:
        """By item id. None where it cannot be told yet, because the run is about to open or close tasks."""
        # Asked before the tasks are read, or the run could reopen one between the two.
        awaits_steering = self._awaits_steering()
        known = {pk for pk, outcome in outcomes.items() if outcome.source in KNOWN_SOURCES}
        if self.kind.has_parts:
            known -= self._find_waiting(known)  # Other parts may be open.
        inferred = outcomes.keys() - known
        waiting = self._find_waiting(inferred)
        if waiting != inferred and self._is_between_rounds:
            target = self.project.target_confidence if self.project.adaptive else float("inf")
            doubtful = {pk for pk in inferred if outcomes[pk].confidence < target}
            waiting |= doubtful - self._find_exhausted(doubtful)
        otherwise = None if awaits_steering else True
        return {pk: True if pk in known else False if pk in waiting else otherwise for pk in outcomes}

    def _find_waiting(self, ids: set[int]) -> set[int]:
        """Those with a task that has room, a lease, or an answer that the run may not have seen."""
        if not ids:
            return set()
        lookup, own = self.kind.layout.items_lookup, Assignment.objects.filter(task=OuterRef("pk"))
        tasks = Task.objects.filter(**{f"{lookup}__in": as_sql_list(ids)}, band__in=WORK_BANDS)

        def list_items(chosen: QuerySet[Task]) -> set[int]:
            return set(chosen.values_list(lookup, flat=True)) & ids

        waiting = list_items(tasks.filter(Q(taken__lt=F("cap")) | Exists(own.filter(state=Assignment.State.LEASED))))
        if not self.run or not self.run.started_at:
            return waiting
        recent = own.filter(submitted_at__gt=self.run.started_at - COMMIT_DELAY, expires_at__isnull=False)
        just_answered = list_items(tasks.filter(Exists(recent))) - waiting
        return waiting | just_answered if just_answered and not self._saw_every_answer else waiting

    def _find_exhausted(self, ids: set[int]) -> set[int]:
        """Those that have the most answers allowed, so that no later round can reopen them."""
        if not ids or not self.kind.layout.one_task_per_item:
            return set()
        full = Task.objects.filter(item__in=as_sql_list(ids), taken__gte=self.project.answers_per_task)
        return set(full.values_list("item", flat=True))

    @cached_property
    def _saw_every_answer(self) -> bool:
        assert self.run
        is_same = self.project.revision == self.run.revision
        return is_same and self.run.answer_count == freshness.count_answers(self.project, self.run)

    @cached_property
    def _is_between_rounds(self) -> bool:
        """Where tasks go out in rounds, a doubtful item may have none now, and get some in a later round."""
        layout = self.kind.layout
        if not layout.is_steered or (layout.one_task_per_item and self.project.lowest_cap):
            return False
        leases = self.project.assignments.filter(state=Assignment.State.LEASED)
        return queue.open_tasks(self.project).exists() or leases.exists() or not self._saw_every_answer

    def _awaits_steering(self) -> bool:
        if not self.run or not self.kind.layout.is_steered:
            return False
        unfinished = Job.objects.filter(pk=self.run.job_id or 0, state__in=Job.UNFINISHED)
        return unfinished.exclude(arguments__has_key="steered").exists()
