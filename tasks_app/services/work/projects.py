"""A project's life: made, changed, published, paused and closed."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict, Denied, Invalid
from tasks_app.kinds import KINDS, kind_of
from tasks_app.models import Job, ModelWorker, Project, User
from tasks_app.models.displays import Display
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.services.ops import audit
from tasks_app.services.ops.jobs import job_handler, start_job
from tasks_app.services.ops.locking import project_lock, update_job, write_transaction
from tasks_app.services.work import budget, instructions, label_changes, options, planning, project_events, queue

QUALITY_FIELDS = (
    "adaptive", "least_answers", "target_confidence", "budget", "gold_share", "training", "test_tasks",
    "pass_mark", "pause_on_gold", "pause_on_quality", "pause_on_speed", "approve_after_hours",
)  # fmt: skip
LEARNING_FIELDS = ("embeds", "text_encoder", "picture_encoder")
DISPLAY_FIELDS = ("displays", "side_by_side")
EDITABLE_FIELDS = (
    "title", "instructions", "settings", "shown_columns", "access", "answers_per_task", "time_limit_seconds",
    "amend_minutes", "reward", "currency", "show_suggestions", *QUALITY_FIELDS, *LEARNING_FIELDS, *DISPLAY_FIELDS,
    "stream", "priority_column",
)  # fmt: skip
_QUEUE_FIELDS = {
    "settings", "shown_columns", "answers_per_task", "adaptive", "least_answers", "gold_share", "training",
    "test_tasks", "displays", "priority_column",
}  # fmt: skip
_RUN_FIELDS = {"settings", "answers_per_task", *QUALITY_FIELDS, *LEARNING_FIELDS}
TASKS_CHANGED_AT_ONCE = 20_000


def create_project(owner: User, kind: str, **fields: Any) -> Project:
    if owner.only_project:
        raise Denied(_("A token that is limited to one project cannot make another."), code="token_limited")
    if kind not in KINDS:
        raise Invalid(_("Choose a kind from: %(kinds)s.") % {"kinds": ", ".join(KINDS)}, field="kind")
    project = Project(owner=owner, kind=kind, **(KINDS[kind].defaults | fields))
    _validate(project)
    project.save()
    audit.record(project_events.CREATED, owner, project, title=project.title)
    return project


def _validate(project: Project) -> None:
    project.settings = KINDS[project.kind].settings_form.cleaned(project.settings)
    _check_displays(project)
    try:
        project.clean_fields()
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Invalid(" ".join(messages), field=field) from None
    if project.adaptive and project.least_answers > project.answers_per_task:
        raise Invalid(_("The fewest answers cannot be more than the answers per task."), field="least_answers")


def _check_displays(project: Project) -> None:
    displays, pair = project.displays, project.side_by_side
    if not isinstance(displays, dict) or not all(display in Display.values for display in displays.values()):
        message = _("Give each column one of these displays: %(displays)s.")
        raise Invalid(message % {"displays": ", ".join(Display.values)}, field="displays")
    if displays.get(PICTURE_COLUMN, Display.PICTURE) != Display.PICTURE:
        raise Invalid(_("The column “image” always shows a picture."), field="displays")
    are_names = isinstance(pair, list) and all(isinstance(name, str) for name in pair)
    if not are_names or (pair and (len(pair) != 2 or pair[0] == pair[1])):
        raise Invalid(_("Choose two different columns, or none."), field="side_by_side")


def update_project(project: Project, user: User, **fields: Any) -> Project:
    with project_lock(project) as current:
        before, has_answers = kind_of(current), current.has_answers()
        old_values = project_events.read_settings(current, EDITABLE_FIELDS)
        if isinstance(given := fields.get("settings"), dict):
            implied = {} if has_answers else before.settings_form.implied_by(given)
            fields["settings"] = current.settings | implied | given
        if "displays" in fields:
            fields["displays"] = current.displays | fields["displays"]
        changed = {name for name, value in fields.items() if getattr(current, name) != value}
        for name in changed:
            setattr(current, name, fields[name])
        _validate(current)
        if "settings" in changed and has_answers:
            before.check_change(current.settings)
        if "settings" in changed:
            options.settle_options(before, current)
        budget.recount(current)
        instructions.start_new_version(current, old_values["instructions"], user)
        current.revision += bool(changed & _RUN_FIELDS)
        # Any save will do, so that one whose embedding failed can try again. What is done is not repeated.
        current.embeddings_due = current.embeds
        current.save()
        if changed & _RUN_FIELDS:
            label_changes.note(current)
        project_events.record_changes(current, user, old_values, project_events.read_settings(current, EDITABLE_FIELDS))
        if changed & _QUEUE_FIELDS:
            is_large = current.items.all()[TASKS_CHANGED_AT_ONCE:].exists()
            if not is_large:
                _apply_settings(current)
            # A running import goes on making tasks on the old terms.
            if is_large or current.has_pending_jobs():
                start_job(current, user, _("Apply the new settings to the tasks"), apply_settings)
    return current


@job_handler("apply_settings")
def apply_settings(job: Job) -> None:
    assert job.project
    # The settings themselves show already, so the tasks must follow whatever goes wrong.
    update_job(job, visible=True)
    _apply_settings(job.project)


def _apply_settings(project: Project) -> None:
    planning.plan_tasks(project)
    queue.hold_blank_tasks(project, project.tasks.all())
    queue.apply_overlap(project)
    queue.apply_priorities(project, project.tasks.all())
    queue.enqueue_new(project)


def explain_why_not_ready(project: Project) -> str:
    """Why the project cannot be published yet. Items that are on their way count."""
    if project.has_pending_jobs():
        return ""
    if not project.items.visible().exists():
        return "" if project.stream else _("Add some items first.")
    if reason := kind_of(project).obstacle():
        return reason
    if queue.unqueued_tasks(project).exists() and not project.tasks.filter(sequence__isnull=False).exists():
        return _("Workers would see nothing. Upload the items' texts or files, or choose the columns to show.")
    return ""


def publish(project: Project, user: User | None = None) -> None:
    if project.is_draft and (reason := explain_why_not_ready(project)):
        raise Conflict(reason, code="not_ready")
    _set_state(project, user, Project.State.OPEN)
    if not project.invites.exists():
        project.invites.create()


def pause(project: Project, user: User | None = None) -> None:
    _stop(project, user, Project.State.PAUSED)


def close(project: Project, user: User | None = None) -> None:
    _stop(project, user, Project.State.CLOSED)


CHANGES = {"publish": publish, "pause": pause, "close": close}


def _stop(project: Project, user: User | None, state: Project.State) -> None:
    """Those who hold a task may still answer it."""
    if project.is_draft:
        raise Conflict(_("This project has not been published."), code="not_open")
    _set_state(project, user, state)


def _set_state(project: Project, user: User | None, state: Project.State) -> None:
    project.state = state
    with write_transaction():
        if Project.objects.filter(pk=project.pk).exclude(state=state).update(state=state):
            audit.record(project_events.STATE_SET[state], user, project)
            if state == Project.State.PAUSED:
                running = project.model_workers.filter(state=ModelWorker.State.RUNNING)
                running.update(state=ModelWorker.State.STOPPED, stop_reason=_("The project was paused."))
