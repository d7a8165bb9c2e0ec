"""Workers' questions about their tasks, and the replies. Asking touches neither the lease nor the answer."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, F, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid, Stale
from tasks_app.exchange.errors import excerpt
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Item, Project, User, Worker, WorkerQuestion
from tasks_app.models.questions import LONGEST_QUESTION, LONGEST_REPLY, WorkerQuestionQuerySet
from tasks_app.services.ops import audit
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.work import answering
from tasks_app.services.work.joining import check_not_on_hold

MOST_UNANSWERED = 20
"""Of one worker in one project."""
# Neither holds the text or the worker's account, which anonymising could not take out of the log.
ASKED = audit.declare("question asked", gettext_lazy("%(worker)s asked a question."))
REPLIED = audit.declare("question replied to", gettext_lazy("Replied to a question from %(worker)s."))


class Subject(NamedTuple):
    """What a question is about."""

    question: WorkerQuestion
    items: list[Item]
    """In the order in which the worker saw them."""
    assignment: Assignment | None
    """None in a project that was archived while the worker still held the task."""

    @property
    def present_items(self) -> list[Item]:
        """Those that were not removed or replaced. Only these are shown to the worker again."""
        return [item for item in self.items if not item.removed_at]

    @property
    def is_test(self) -> bool:
        """Whether the task is a hidden check or part of the entry test. Not for workers' eyes."""
        tests = (Assignment.Purpose.CHECK, Assignment.Purpose.TEST)
        return self.assignment is not None and self.assignment.purpose in tests

    @property
    def answer(self) -> str:
        """The worker's answer to the task in words, or a blank."""
        given = self.assignment and self.assignment.answer
        return kind_of(self.question.project).describe_briefly(given) if given else ""


def ask(assignment: Assignment, user: User, text: str) -> WorkerQuestion:
    """The same words about the same task are the same question, so sending them twice does no harm."""
    text = _clean_text(text, LONGEST_QUESTION)
    with write_transaction():
        worker = Worker.objects.select_for_update(no_key=True).get(pk=assignment.worker_id, user=user)
        has_access = Project.objects.worked_by(user).filter(pk=worker.project_id).exists()
        if not has_access or assignment.participation_id not in (None, worker.participation_id):
            raise Assignment.DoesNotExist
        asked = worker.questions.filter(task=assignment.task_id, participation=worker.participation_id)
        if repeated := asked.filter(text=text).first():
            return repeated
        check_not_on_hold(worker)
        if worker.questions.unanswered().count() >= MOST_UNANSWERED:
            message = _("You have %(count)d questions without a reply. Wait for a reply before you ask another.")
            raise Conflict(message % {"count": MOST_UNANSWERED}, code="too_many_questions")
        audit.record(ASKED, None, assignment.project, worker=worker.pk)
        about = {"project": assignment.project, "task_id": assignment.task_id}
        return worker.questions.create(**about, participation_id=worker.participation_id, text=text)


def reply(project: Project, question_id: int, user: User, text: str, replaces: str | None = None) -> WorkerQuestion:
    """Give or correct the reply. With `replaces`, only if that is still the reply; blank for none."""
    text = _clean_text(text, LONGEST_REPLY)
    with write_transaction():
        question = project.worker_questions.select_for_update().get(pk=question_id)
        if question.reply == text:
            return question
        if replaces not in (None, question.reply):
            change = _("%(name)s has replied: “%(reply)s”")
            raise Stale([change % {"name": question.replied_by, "reply": excerpt(question.reply)}])
        question.reply, question.replied_by = text, user.username
        question.replied_at, question.read_at = timezone.now(), None
        question.save(update_fields=["reply", "replied_by", "replied_at", "read_at"])
        audit.record(REPLIED, user, project, worker=question.worker_id)
    return question


def _clean_text(text: str, longest: int) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise Invalid(_("Write something first."), field="text")
    if len(text) > longest:
        raise Invalid(
            _("This is too long. Characters to remove: %(count)s.") % {"count": len(text) - longest}, field="text"
        )
    return text


def list_own(user: User) -> WorkerQuestionQuerySet:
    """Newest first. Opening a new study proves little of who someone is, so a participant gets only that study's."""
    own = WorkerQuestion.objects.filter(worker__user=user, project__in=Project.objects.worked_by(user))
    return own.filter(Q(participation=None) | Q(participation=F("worker__participation"))).order_by("-pk")


def count_new_replies(user: User) -> list[dict[str, Any]]:
    """For each project that has some: `project`, `project__title` and `count`."""
    by_project = list_own(user).with_new_reply().order_by("-project").values("project", "project__title")
    return [dict(row) for row in by_project.annotate(count=Count("pk"))]


def note_replies_read(user: User, project: Project, replies: Iterable[tuple[int, datetime]]) -> None:
    """Each is a question's id and the time of the reply that was shown: one that was corrected since stays new."""
    unread = set(list_own(user).filter(project=project).with_new_reply().values_list("pk", flat=True))
    for pk, replied_at in replies:
        if pk in unread:
            WorkerQuestion.objects.filter(pk=pk, replied_at=replied_at).update(read_at=timezone.now())


def list_for_reviewers(project: Project) -> WorkerQuestionQuerySet:
    """The unanswered first, from the one that has waited longest. Then the latest replies."""
    return project.worker_questions.select_related("worker").order_by(F("replied_at").desc(nulls_first=True), "pk")


def list_about_item(item: Item) -> WorkerQuestionQuerySet:
    in_sets = item.entries.values("task")
    return list_for_reviewers(item.project).filter(Q(task__item=item) | Q(task__in=in_sets))


def find_subjects(questions: Sequence[WorkerQuestion]) -> list[Subject]:
    tasks, workers = {each.task_id for each in questions}, {each.worker_id for each in questions}
    given = Assignment.objects.filter(task__in=tasks, worker__in=workers).select_related("task__item")
    by_place = {(each.task_id, each.worker_id): each for each in given}
    subjects = []
    for question in questions:
        assignment = by_place.get((question.task_id, question.worker_id))
        items = answering.list_leased_items(assignment) if assignment else question.task.items
        subjects.append(Subject(question, items, assignment))
    return subjects
