"""The webhook event `project.finished`. A project is looked at only after a job, or a change of its state."""

from typing import Any

from django.db.models import CharField, Exists, F, OuterRef, Q, Subquery, Value
from django.db.models.functions import Cast, Coalesce, Concat
from django.utils import timezone

from tasks_app.models import Assignment, Feed, Job, LabelChange, ModelWorker, Project, Webhook
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.models.webhooks import Event
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.ops.webhooks import outbox
from tasks_app.services.results.finishing import find_why_finished


@chore()
def report_finished_projects() -> None:
    if not Webhook.objects.exists():  # Most sites have none, and writing the query below takes 10 ms of each tick.
        return
    own = {"project": OuterRef("project")}
    last_job = Coalesce(Subquery(Job.objects.filter(**own).order_by("-pk").values("pk")[:1]), 0)
    parts: list[Any] = [F("project__state"), F("project__stream"), F("project__revision"), last_job]
    standing = Concat(*(text for part in parts for text in (Cast(part, CharField()), Value(" "))))
    changed = Feed.objects.filter(Exists(Webhook.objects.filter(**own)), project__deleted_at=None)
    changed = changed.annotate(standing=standing).exclude(checked=F("standing"))
    # As in `find_why_answers_ended`: a lease that has run out counts while its task or money may go to someone else.
    is_wanted = Q(task__band__in=WORK_BANDS) | Q(project__budget_used__gte=F("project__budget"))
    holds_up = Q(expires_at__gt=timezone.now()) | (is_wanted & ~Q(project__state=Project.State.CLOSED))
    # While any of these is under way the check stays due, since not all of them end in a job.
    for under_way in (
        Job.objects.filter(state__in=Job.UNFINISHED),
        LabelChange.objects.all(),
        ModelWorker.objects.filter(state=ModelWorker.State.RUNNING),
        Assignment.objects.filter(holds_up, state=Assignment.State.LEASED),
    ):
        changed = changed.filter(~Exists(under_way.filter(**own)))
    for feed in changed.select_related("project"):
        _report(feed.project, feed.standing)


def _report(project: Project, standing: str) -> None:
    reason, run = find_why_finished(project), project.runs.succeeded().first()
    with write_transaction():
        feed = Feed.objects.select_for_update(no_key=True).get(project=project)
        if project.label_changes.exists():
            return  # The items' events come first.
        # A project that finishes again with the same labels has no news.
        finish = f"{reason} {feed.last_label_position} {run.answer_count if run else 0}"
        if reason and finish != feed.reported:
            feed.reported = finish
            outbox.announce(project.pk, [outbox.Message(Event.PROJECT_FINISHED, {"finished_because": reason.value})])
        feed.checked = standing
        feed.save(update_fields=["checked", "reported"])
