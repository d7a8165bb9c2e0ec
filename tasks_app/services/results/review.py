"""People's decisions on items: verdicts, gold, flags and the random audit."""

import random
from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.intervals import find_interval
from tasks_app.errors import Conflict, Invalid, Stale
from tasks_app.exchange.errors import excerpt
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Answer, Kind
from tasks_app.models import Assignment, Band, Item, Label, Project, Run, Task, User, Verdict
from tasks_app.models.tasks import AssignmentQuerySet
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.results.outcomes import find_outcomes
from tasks_app.services.work import item_changes, label_changes, onboarding, queue, steering

QUEUES = ("doubtful", "audit", "flagged")
MOST_DRAWS = 500

VERDICT_GIVEN = audit.declare("verdict", gettext_lazy("Gave the verdict “%(value)s” on the item “%(item)s”."))
VERDICT_WITHDRAWN = audit.declare("verdict withdrawn", gettext_lazy("Withdrew the verdict on the item “%(item)s”."))
PART_WITHDRAWN = audit.declare(
    "verdict withdrawn in part", gettext_lazy("Withdrew the verdict on “%(question)s” for the item “%(item)s”.")
)
GOLD_SET = audit.declare("gold set", gettext_lazy("Set the gold of the item “%(item)s” to “%(value)s”."))
GOLD_CLEARED = audit.declare("gold cleared", gettext_lazy("Removed the gold of the item “%(item)s”."))
REPORTS_DISMISSED = audit.declare("reports dismissed", gettext_lazy("Dismissed the reports on the item “%(item)s”."))


class Audit(NamedTuple):
    items: int
    accuracy: float
    low: float
    high: float


def get_current_answer(project: Project, item: Item) -> dict[str, Any] | None:
    kind = kind_of(project)
    outcome = find_outcomes(kind, project.runs.succeeded().first(), [item]).get(item.pk)
    return kind.answer_from_records(outcome.records) if outcome else None


def give_verdict(
    project: Project, user: User, item: Item, value: Any, audited: bool = False, replaces: Any = ...
) -> Verdict:
    """Decide an item's label, or some of its parts. A decided task is no longer served, but as a check or a lesson.

    If `replaces` is given, it is the verdict that the reviewer saw, or None: any other is not overwritten.
    """
    kind = kind_of(project)
    reviewer = kind.verdict_kind(project.runs.succeeded().first())
    value = reviewer.clean_answer(value, item, reviewer.arrange([item], 0) | {"by_reviewer": True})
    value = kind.complete_verdict(value, get_current_answer(project, item))
    with project_lock(project) as current:
        item_changes.check_not_replaced(item, item.token)
        kind_of(current).note_verdict(value)
        current.save(update_fields=["curation"])
        verdict = Verdict.objects.filter(item=item).first() or Verdict(project=project, item=item)
        decided, value = value, kind.lay_over(verdict.value, value)
        verdict.was_made_gold |= item.gold is None
        if verdict.pk and replaces is not ...:
            # A page has it as it is stored, a program as the item's result: with today's option names, say.
            known_as = (verdict.value, get_current_answer(current, item))
            if replaces not in known_as and value not in known_as:
                change = _("%(name)s has given the verdict “%(value)s”.")
                raise Stale([change % {"name": verdict.decided_by, "value": kind.describe(verdict.value)}])
        if audited and kind.known_answers_are_labels and not verdict.pk and item.gold is None:
            verdict.audited_label = get_current_answer(project, item)
        if value != verdict.value:
            _score_audit(reviewer, verdict, value)
        verdict.value, verdict.decided_by, verdict.decided_at = value, user.username, timezone.now()
        verdict.save()
        dismiss_flags(item)
        audit.record(VERDICT_GIVEN, user, project, item=item.key, value=kind.describe(decided))
        _follow_known_answer(current, item, user)
    return verdict


def _score_audit(reviewer: Kind, verdict: Verdict, value: dict[str, Any]) -> None:
    """Score the label that the audit drew against the verdict's new value."""
    if verdict.audited_label is None and verdict.audit_score == 1:
        # Older verdicts did not keep the label. It is known where they agreed; the others leave the audit.
        verdict.audited_label = verdict.value
    verdict.audit_score = None if verdict.audited_label is None else reviewer.agreement(verdict.audited_label, value)


def _check_part(kind: Kind, question: str) -> None:
    if question and question not in kind.name_parts():
        raise Invalid(_("There is no question “%(name)s”.") % {"name": excerpt(question)}, field="question")


def _leave_out_part(kind: Kind, value: Answer | None, question: str) -> Answer | None:
    """What is left of gold or a verdict without that part. Without a name, nothing is."""
    _check_part(kind, question)
    return kind.keep_parts(value, set(kind.name_parts()) - {question}) if value and question else None


def withdraw_verdict(project: Project, user: User, item: Item, question: str = "") -> None:
    """Withdraw all of it, or what it says on one question."""
    with project_lock(project) as current:
        kind, verdict = kind_of(current), Verdict.objects.filter(item=item).first()
        rest = _leave_out_part(kind, verdict.value if verdict else None, question)
        if verdict is None or rest == kind.follow_options(verdict.value):
            return
        if rest:
            verdict.value = rest
            _score_audit(kind, verdict, rest)
            verdict.save()
            audit.record(PART_WITHDRAWN, user, project, item=item.key, question=question)
        else:
            verdict.delete()
            audit.record(VERDICT_WITHDRAWN, user, project, item=item.key)
        _follow_known_answer(current, item, user)


def set_gold(
    project: Project,
    item: Item,
    value: Any = None,
    explanation: str = "",
    user: User | None = None,
    questions: Collection[str] | None = None,
) -> None:
    """Without a value, the item keeps its gold, or else its present label becomes its gold.

    With `questions`, just those parts are gold afterwards.
    """
    kind = kind_of(project)
    gold: Answer | None
    if value is not None:
        gold = kind.clean_gold(value, item, project.runs.succeeded().first())
    else:
        gold = get_current_answer(project, item)
        if item.gold:
            gold = item.gold if questions is None else kind.lay_over(gold, item.gold)
    if not (gold := gold and kind.keep_parts(gold, kind.name_parts() if questions is None else questions)):
        raise Conflict(_("This item has no label yet. Give a verdict first."))
    with project_lock(project) as current:
        item_changes.check_not_replaced(item, item.token)
        if questions is None:
            gold = kind.lay_over(_read_gold(item), gold)
        Verdict.objects.filter(item=item, item__gold__isnull=True).update(was_made_gold=True)
        item.gold, item.explanation = gold, explanation
        item.save(update_fields=["gold", "explanation"])
        audit.record(GOLD_SET, user, project, item=item.key, value=kind.describe(gold))
        _follow_known_answer(current, item, user)


def _read_gold(item: Item) -> Answer | None:
    return Item.on_record.values_list("gold", flat=True).get(pk=item.pk)


def clear_gold(project: Project, item: Item, user: User | None = None, question: str = "") -> None:
    """Remove all of it, or what it says on one question."""
    with project_lock(project) as current:
        kind = kind_of(current)
        item.gold = _leave_out_part(kind, _read_gold(item), question)
        item.explanation = item.explanation if item.gold else ""
        item.save(update_fields=["gold", "explanation"])
        if item.gold:
            audit.record(GOLD_SET, user, project, item=item.key, value=kind.describe(item.gold))
        else:
            audit.record(GOLD_CLEARED, user, project, item=item.key)
        _follow_known_answer(current, item, user)


def _follow_known_answer(project: Project, item: Item, user: User | None) -> None:
    """Bring the queue, the entry tests and the labels into line with the item's new gold or verdict."""
    queue.set_known_tasks_aside(project)
    onboarding.mark_tests_again(item, user)
    queue.note_new_evidence(project)
    label_changes.note(project, [item.key])
    if not project.lowest_cap and not queue.open_tasks(project).exists():
        steering.ask_for_round(project)


def list_flags(project: Project) -> QuerySet[Assignment]:
    return project.assignments.exclude(flag="").filter(reviewed_at=None).exclude(task__band=Band.WITHDRAWN)


def list_item_flags(item: Item) -> QuerySet[Assignment]:
    return list_flags(item.project).filter(pk__in=list_answers(item).values("pk"))


def dismiss_flags(item: Item, user: User | None = None) -> None:
    """With a `user`, the log notes it. A verdict has an entry of its own."""
    if list_item_flags(item).update(reviewed_at=timezone.now()) and user:
        audit.record(REPORTS_DISMISSED, user, item.project, item=item.key)


def list_answers(item: Item) -> AssignmentQuerySet:
    tasks = [
        *item.entries.values_list("task", flat=True),
        *Task.on_record.filter(item=item).values_list("pk", flat=True),
    ]
    return Assignment.objects.visible().filter(task__in=tasks)


def next_to_review(
    project: Project, run: Run | None, name: str, passed: int = 0, seed: str | None = None
) -> Item | None:
    """`passed` is how many the reviewer has left undecided. The same `seed` makes the audit draw the same item."""
    if name == "flagged":
        flag = list_flags(project).select_related("task__item").order_by("pk")[passed : passed + 1].first()
        return flag.task.items[0] if flag else None
    if run is None:
        return None
    is_open = Q(item__verdict=None, item__gold__isnull=True)
    if name != "audit" and kind_of(project).has_parts:
        is_open |= _is_partly_open(kind_of(project), run)
    undecided = run.labels.filter(is_open).select_related("item")
    label = _draw_at_random(run, undecided, seed) if name == "audit" else _find_doubtful(run, undecided, passed)
    return label.item if label else None


def list_telling(run: Run | None) -> list[Label]:
    """The undecided labels whose verdicts would best decide between the run's models, the most telling first."""
    if run is None or not (keys := run.statistics.get("telling")):
        return []
    items = Item.objects.filter(project=run.project_id, key__in=keys, verdict=None, gold__isnull=True)
    labels = run.labels.filter(item__in=items).select_related("item")
    return sorted(labels, key=lambda label: keys.index(label.item.key))


def _find_doubtful(run: Run, undecided: QuerySet[Label], passed: int) -> Label | None:
    telling = list_telling(run)
    if passed < len(telling):
        return telling[passed]
    rest = undecided.exclude(pk__in=[label.pk for label in telling]).order_by("confidence", "item")
    return rest[passed - len(telling) :].first()


def next_for_question(project: Project, run: Run | None, question: str, passed: int = 0) -> Item | None:
    """The item whose label for one question is least sure, among those that nobody has decided."""
    kind = kind_of(project)
    _check_part(kind, question)
    keys = kind.list_least_sure(run, question) if run else []
    items = {item.key: item for item in project.items.visible().filter(key__in=keys).defer("features")}
    outcomes = find_outcomes(kind, run, list(items.values()))
    undecided = (
        outcome.item
        for key in keys
        if key in items and (outcome := outcomes.get(items[key].pk))
        if any(part.question == question and not part.is_known for part in kind.list_parts(outcome))
    )
    return next(islice(undecided, passed, None), None)


def _is_partly_open(kind: Kind, run: Run) -> Q:
    """Labels that gold or a verdict leaves in doubt. A new verdict waits for a run that says how much doubt is left."""
    decided = kind.list_whole_verdicts() | kind.project.verdicts.filter(decided_at__gte=run.started_at)
    return Q(confidence__lt=1) & ~Q(item__in=decided.values("item"))


def _draw_at_random(run: Run, labels: QuerySet[Label], seed: str | None) -> Label | None:
    """Every label is as likely as any other. Drawing ids until one has a label saves counting them all."""
    luck, ids = random.Random(seed), run.labels.order_by("item").values_list("item", flat=True)
    if (first := ids.first()) is None:
        return None
    last = ids.last() or first
    drawn = [luck.randint(first, last) for _draw in range(MOST_DRAWS)]
    if found := set(labels.filter(item__in=as_sql_list(drawn)).values_list("item", flat=True)):
        return labels.filter(item=next(pk for pk in drawn if pk in found)).first()
    count = labels.count()
    return labels.order_by("item")[int(luck.random() * count)] if count else None


def measure_audit(project: Project) -> Audit | None:
    """With Clopper and Pearson's 95% interval."""
    sums = project.verdicts.aggregate(items=Count("audit_score"), right=Sum("audit_score"))
    if not sums["items"]:
        return None
    low, high = find_interval(sums["right"], sums["items"])
    return Audit(sums["items"], sums["right"] / sums["items"], float(low), float(high))
