"""Adaptive stopping in a live project: after each run, decide which tasks get another answer."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from django.db.models import Count, Q, QuerySet

from inference.family import Result
from inference.stopping import StoppingRule, plan_answers
from inference.teaching import Teacher
from tasks_app.kinds import kind_of
from tasks_app.kinds.layouts import TaskPlan
from tasks_app.models import Assignment, Band, Project, Task
from tasks_app.models.projects import random_token
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.bulk import as_sql_list, batches
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import planning, queue

VALUE_STEPS = 20
FOLLOW_UP = "follow-up-"


def steer(project: Project, result: Result, given: pd.DataFrame, features: pd.DataFrame | None = None) -> None:
    """Open or close tasks by the run's confidences. `given` has `task` and `is_model` for each answer that it saw."""
    project.refresh_from_db()
    if kind_of(project).layout.plans_in_rounds:
        _add_round(project, result)
        return
    if not project.adaptive:
        return
    confidence = kind_of(project).stopping_confidences(result).copy()
    confidence[confidence.index.isin(kind_of(project).list_whole_verdicts().values_list("item__key", flat=True))] = 1
    if kind_of(project).layout.one_task_per_item:
        _set_caps(
            project, project.tasks.visible(), given["task"][~given["is_model"]].value_counts(), confidence, features
        )
    else:
        _add_follow_ups(project, result, confidence)


def steer_items(project: Project, result: Result, answered: pd.Series, item_ids: Collection[int]) -> None:
    """After a partial run, open or close just its items' tasks. `answered` has the item's key for each answer."""
    project.refresh_from_db()
    # Tasks that go out in rounds can only be planned all together.
    if project.adaptive and project.lowest_cap:
        counts, confidence = answered.value_counts(), kind_of(project).stopping_confidences(result)
        for ids in batches(item_ids):
            _set_caps(project, Task.objects.filter(item__in=as_sql_list(ids)), counts, confidence, None)


def open_first_round(project: Project, features: pd.DataFrame | None) -> None:
    """Before there is any answer, leave open only the tasks that would teach a model most."""
    if not project.lowest_cap and kind_of(project).layout.one_task_per_item:
        _set_caps(project, project.tasks.visible(), pd.Series(dtype=int), pd.Series(dtype=float), features)


def ask_for_round(project: Project) -> None:
    """Where tasks go out in rounds, have another planned: skips and verdicts can use one up without any answer."""
    if project.lowest_cap:
        return
    queue.note_new_evidence(project)
    if not project.assignments.in_force().exists():
        queue.note_new_contents(project)


def _set_caps(
    project: Project, among: QuerySet[Task], counts: pd.Series, confidence: pd.Series, features: pd.DataFrame | None
) -> None:
    """`counts` has the number of people's answers behind each confidence. Both are indexed by item."""
    stored = among.filter(band__in=WORK_BANDS).values_list("pk", "item__key", "taken", "cap")
    tasks = pd.DataFrame(stored.iterator(5000), columns=["id", "key", "taken", "cap"])
    if tasks.empty:
        return
    seen = np.minimum(counts.reindex(tasks["key"], fill_value=0).to_numpy(), tasks["taken"])
    # The budget is kept at each lease; here it is enough to put the most valuable tasks first.
    rule = StoppingRule(project.least_answers, project.answers_per_task, project.target_confidence)
    choose = None
    if features is not None and not rule.least and not (numbers := features.select_dtypes("number")).empty:
        choose = Teacher(numbers, pd.Index(tasks["key"]))
    # A round must not fill up with tasks that its workers cannot get, so those stay open beside it.
    is_stuck = tasks["id"].isin([] if rule.least else _list_stuck_tasks(project)).to_numpy()
    plan = plan_answers(
        rule,
        tasks["key"],
        confidence.reindex(tasks["key"]),
        seen,
        pending=tasks["taken"] - seen,
        obtainable=np.where(is_stuck, 0, rule.most),
        choose=choose,
    )
    more = np.where(is_stuck, ~plan.settled & (tasks["taken"] == seen), plan.more)
    tasks["wanted"] = np.minimum(tasks["taken"] + more, rule.most)
    tasks["rank"] = -np.ceil(plan.value * VALUE_STEPS)
    for (_rank, cap), group in tasks[tasks["wanted"] != tasks["cap"]].groupby(["rank", "wanted"]):
        for ids in batches(group["id"].tolist()):
            queue.set_caps(project, ids, int(cap), Band.DOUBTFUL)


def _list_stuck_tasks(project: Project) -> set[int]:
    """Those with nothing to show, and those that someone has had in vain and cannot have again."""
    in_vain = project.assignments.filter(state__in=[Assignment.State.SKIPPED, Assignment.State.REJECTED])
    return queue.list_held_tasks(project).union(in_vain.values_list("task", flat=True))


def _add_follow_ups(project: Project, result: Result, confidence: pd.Series) -> None:
    """Add sets round the doubtful items once all others are answered, up to what fixed overlap would have cost."""
    is_leased = project.assignments.filter(state=Assignment.State.LEASED).exists()
    if is_leased or queue.open_tasks(project).exists():
        return
    planned = project.tasks.visible().aggregate(
        first=Count("pk", filter=~Q(key__startswith=FOLLOW_UP)), all=Count("pk")
    )
    room = planned["first"] * project.answers_per_task // project.first_cap - planned["all"]
    doubtful = confidence[confidence < project.target_confidence].sort_values().index.tolist()
    sets = kind_of(project).layout.plan_follow_ups(result, doubtful)[: max(room, 0)] if doubtful else []
    item_ids = dict(project.items.values_list("key", "pk")) if sets else {}
    # An item may have been removed since the run read it.
    sets = [members for members in sets if all(key in item_ids for key in members)]
    plans = [TaskPlan([item_ids[key] for key in members], f"{FOLLOW_UP}{random_token()[:12]}") for members in sets]
    with project_lock(project):
        queue.requeue(project, planning.add_tasks(project, plans), band=Band.DOUBTFUL)


def _add_round(project: Project, result: Result) -> None:
    if not (plans := kind_of(project).layout.plan_round(result)):
        return
    with project_lock(project) as current:
        # An item may have been removed since the round was planned.
        named = as_sql_list({pk for plan in plans for pk in plan.item_ids})
        present = set(current.items.filter(pk__in=named).values_list("pk", flat=True))
        by_key = {plan.key: plan for plan in plans if present.issuperset(plan.item_ids)}
        for pk, key, taken in current.tasks.filter(key__in=as_sql_list(by_key)).values_list("pk", "key", "taken"):
            queue.set_caps(current, [pk], taken + 1, Band.DOUBTFUL)
            del by_key[key]
        queue.requeue(current, planning.add_tasks(current, list(by_key.values())), band=Band.DOUBTFUL)
