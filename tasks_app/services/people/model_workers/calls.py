"""One model worker's calls: choosing the next task, keeping within the spending limit, and storing what comes back."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Exists, F, Max, OuterRef, Q, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.chat import completions, prompts
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, ModelCall, ModelEndpoint, ModelWorker, Project, Task, Worker
from tasks_app.services.ops.locking import project_lock, write_transaction
from tasks_app.services.people.model_workers.asking import Prompt, list_tasks, list_unanswered
from tasks_app.services.work import queue

MOST_FAILURES_PER_TASK = 3
MOST_INVALID_IN_A_ROW = 20
State = ModelCall.State


@dataclass
class Request:
    """A call that is about to leave, or under way."""

    caller: "Caller"
    call: ModelCall
    prompt: Prompt
    body: dict[str, Any]
    is_trial: bool


def find_obstacle(model: ModelWorker) -> str:
    """Why the model may not be called for its project, if it may not."""
    if model.endpoint.removed_at:
        return _("An admin has removed this model.")
    if model.project.deleted_at or model.project.state == Project.State.CLOSED:
        return _("The project is closed.")
    if model.worker.status != Worker.Status.ACTIVE:
        return _("This worker is paused or excluded. Reinstate it first.")
    return ""


class Caller:
    """Makes one model worker's requests. It lives for one turn, in which nothing else spends for that worker."""

    def __init__(self, model: ModelWorker) -> None:
        self.pk, self.under_way = model.pk, 0
        self.spent: Decimal = model.calls.aggregate(sum=Sum("cost", default=0))["sum"]
        # Services count a picture's tokens in their own ways, so no call is taken to cost less than one has.
        self.dearest: Decimal = model.calls.filter(state=State.ANSWERED).aggregate(most=Max("cost", default=0))["most"]
        self._prompt: Prompt | None = None
        self._prompt_round = 0

    def take_next(self, endpoint: ModelEndpoint) -> Request | bool:
        """Returns the next task's request, True if that task needed no call, or False if there is none for now."""
        model = ModelWorker.objects.select_related("project", "worker").filter(pk=self.pk).first()
        if not model or not model.is_busy:
            return False
        model.endpoint = endpoint
        if reason := find_obstacle(model):
            return self._end(model, ModelWorker.State.STOPPED, reason)
        if model.invalid_in_a_row >= MOST_INVALID_IN_A_ROW:
            reason = _("%(count)d replies in a row were no valid answers.") % {"count": MOST_INVALID_IN_A_ROW}
            return self._end(model, ModelWorker.State.STOPPED, reason)
        waiting = _list_waiting(model).select_related("item").order_by("pk")
        # Tasks whose calls failed come round again after all the others.
        task = waiting.filter(pk__gt=model.cursor).first() or (None if self.under_way else waiting.first())
        if task:
            return self._take(model, task)
        is_trial = model.state == ModelWorker.State.TRYING
        return not self.under_way and self._end(model, ModelWorker.State.READY if is_trial else ModelWorker.State.DONE)

    def _take(self, model: ModelWorker, task: Task) -> Request | bool:
        assert task.item
        endpoint, is_trial = model.endpoint, model.state == ModelWorker.State.TRYING
        if (
            not self._prompt
            or self._prompt_round != model.round
            or not self._prompt.is_up_to_date(model.project, endpoint)
        ):
            self._prompt, self._prompt_round = Prompt(model.project, endpoint), model.round
        prompt = self._prompt
        try:
            messages, obstacle = prompt.write_messages(task.item), ""
        except Invalid as error:
            messages, obstacle = [], str(error)
        digest = "" if obstacle else prompt.digest(messages, endpoint)
        call = model.calls.filter(task=task, digest=digest, state__in=[State.ANSWERED, State.INVALID]).first()
        call = call or ModelCall(model_worker=model, digest=digest)
        call.task, call.round = task, model.round
        if obstacle:
            call.state, call.error = State.INVALID, obstacle
        elif call.state == State.SENT:
            call.cost = max(prompt.bound_cost(messages, endpoint), self.dearest)
            if model.limit is not None and self.spent + call.cost > model.limit:
                reason = _("The next call could pass the spending limit. Raise the limit to go on.")
                return not self.under_way and self._end(model, ModelWorker.State.STOPPED, reason)
        with project_lock(model.project) as project:
            if not _this_round(model).update(cursor=task.pk):
                return False
            _save(call, project, prompt, is_trial)
        if call.state != State.SENT:
            return True
        self.spent, self.under_way = self.spent + call.cost, self.under_way + 1
        body = prompts.build_request(
            endpoint.model, messages, prompt.schema, endpoint.longest_reply, endpoint.refused_parameters
        )
        return Request(self, call, prompt, body, is_trial)

    def _end(self, model: ModelWorker, state: str, reason: str = "") -> bool:
        with write_transaction():
            _this_round(model).update(state=state, stop_reason=reason)
        return False

    def store_reply(self, request: Request, completion: completions.Completion, endpoint: ModelEndpoint) -> None:
        call = request.call
        assert call.task.item
        try:
            call.answer, call.confidence, call.probabilities = request.prompt.read(completion, call.task.item)
            call.state = State.ANSWERED
        except Invalid as error:
            call.state, call.error = State.INVALID, completions.shorten(str(error))
        usage = completion.usage
        cost = endpoint.price(*usage) if usage else request.prompt.guess_cost(request.body["messages"])
        self.dearest = max(self.dearest, cost)
        self._close(request, cost)

    def store_failure(self, request: Request, state: str, error: str, may_be_billed: bool = False) -> None:
        request.call.state, request.call.error = state, error
        self._close(request, request.prompt.guess_cost(request.body["messages"]) if may_be_billed else Decimal(0))

    def take_back(self, request: Request) -> None:
        """For a call that was turned away through no fault of its item."""
        self.spent, self.under_way = self.spent - request.call.cost, self.under_way - 1
        with write_transaction():
            ModelCall.objects.filter(pk=request.call.pk).delete()

    def _close(self, request: Request, cost: Decimal) -> None:
        call = request.call
        self.spent, self.under_way, call.cost = self.spent - call.cost + cost, self.under_way - 1, cost
        with project_lock(call.model_worker.project) as project:
            _save(call, project, request.prompt, request.is_trial)
            if call.state != State.FAILED:
                streak = 0 if call.state == State.ANSWERED else F("invalid_in_a_row") + 1
                _this_round(call.model_worker).update(invalid_in_a_row=streak)


def _this_round(model: ModelWorker) -> QuerySet[ModelWorker]:
    return ModelWorker.objects.filter(pk=model.pk, round=model.round, state__in=ModelWorker.BUSY)


def _list_waiting(model: ModelWorker) -> QuerySet[Task]:
    is_trial = model.state == ModelWorker.State.TRYING
    tasks = list_tasks(model.project).filter(pk__in=model.trial_tasks) if is_trial else list_unanswered(model)
    calls = model.calls.filter(task=OuterRef("pk"))
    dealt_with = calls.filter(Q(state=State.SENT) | (Q(round=model.round) & ~Q(state=State.FAILED)))
    failures = calls.filter(round=model.round, state=State.FAILED).values("task").annotate(count=Count("*"))
    return tasks.filter(~Exists(dealt_with), ~Exists(failures.filter(count__gte=MOST_FAILURES_PER_TASK)))


def _save(call: ModelCall, project: Project, prompt: Prompt, is_trial: bool) -> None:
    """Save the call under the project's lock. Outside a trial, its answer now counts."""
    if call.state == State.ANSWERED and not is_trial:
        try:
            # An option may have been dropped while the call was under way.
            answer = kind_of(project).clean_answer(call.answer, call.task.item, {})
        except Invalid as error:
            call.state, call.error = State.INVALID, str(error)
        else:
            given = {"answer": answer, "confidence": call.confidence, "probabilities": call.probabilities}
            given |= {"project": project, "state": Assignment.State.SUBMITTED, "submitted_at": timezone.now()}
            given["instructions_version"] = prompt.kind.project.instructions_version
            Assignment.objects.get_or_create(task=call.task, worker_id=call.model_worker.worker_id, defaults=given)
            queue.note_new_evidence(project)
    call.save()
