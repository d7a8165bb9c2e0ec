"""Making the calls to an endpoint, for all the projects that use it.

One turn at a time holds an endpoint, which keeps its limit on concurrency and its `Retry-After` across projects and
processes. A turn mostly waits, perhaps for hours, so its Celery task hands it to a thread and returns: it takes no
job's place. If its process dies, the hold runs out and the periodic task starts another.
"""

import json
import logging
import random
import threading
from contextlib import suppress
from datetime import datetime, timedelta
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from tasks_app.errors import Refusal
from tasks_app.exchange.chat import completions, prompts
from tasks_app.models import ModelCall, ModelEndpoint, ModelWorker
from tasks_app.models.projects import random_token
from tasks_app.services.ops import broker, outgoing
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.people.model_workers import endpoints
from tasks_app.services.people.model_workers.calls import Caller, Request

REPLY_SECONDS = 300
MOST_FAILURES = 12
LONGEST_BACK_OFF, LONGEST_RETRY_AFTER = 300, 24 * 3600
logger = logging.getLogger(__name__)


def _list_due_endpoints() -> QuerySet[ModelEndpoint]:
    now, busy = timezone.now(), ModelWorker.objects.filter(state__in=ModelWorker.BUSY)
    return ModelEndpoint.objects.filter(pk__in=busy.values("endpoint"), busy_until__lte=now, wait_until__lte=now)


@chore()
def wake_due_endpoints() -> None:
    for pk in _list_due_endpoints().values_list("pk", flat=True):
        broker.send_task("crowdloom.call_model", pk, expires=60)


def start_turn(endpoint_id: int) -> None:
    def run() -> None:
        try:
            take_turn(endpoint_id)
        finally:
            connection.close()

    threading.Thread(target=run, daemon=True).start()


def take_turn(endpoint_id: int) -> None:
    """Call the endpoint until nothing is left or it needs a rest. Safe to call at any time, any number of times."""
    turn = _Turn(endpoint_id)
    if not turn.claim():
        return
    try:
        turn.run()
    except (OperationalError, InterfaceError):
        logger.exception("The database is away, so the calls to model %s wait for the next turn", endpoint_id)
        return
    except Exception as error:
        logger.exception("The calls to model %s failed", endpoint_id)
        message = _("This failed unexpectedly (%(error)s). Try again; the server's log has the details.")
        endpoints.stop_all(turn.endpoint, message % {"error": type(error).__name__})
    turn.held.update(busy_until=timezone.now())


class _Turn:
    """Only this thread uses the database. Each call has a thread of its own, which hands its outcome back."""

    endpoint: ModelEndpoint

    def __init__(self, endpoint_id: int) -> None:
        self.endpoint_id, self.token = endpoint_id, random_token()
        self.held = ModelEndpoint.objects.filter(pk=endpoint_id, turn=self.token)
        self.callers: dict[int, Caller] = {}
        self.outcomes: SimpleQueue[tuple[Request, str, outgoing.Reply | Exception]] = SimpleQueue()
        self.under_way, self.renewed_at = 0, 0.0

    def claim(self) -> bool:
        with write_transaction():
            if not _list_due_endpoints().filter(pk=self.endpoint_id).update(turn=self.token, busy_until=_hold_until()):
                return False
            lost = ModelCall.objects.filter(model_worker__endpoint=self.endpoint_id, state=ModelCall.State.SENT)
            lost.update(state=ModelCall.State.FAILED, error=_("The server stopped before the reply came."))
        self.endpoint = self.held.get()
        return True

    def run(self) -> None:
        while True:
            while self._has_room() and self._take_next():
                pass
            if not self.under_way:
                return
            with suppress(Empty):
                request, key, outcome = self.outcomes.get(timeout=1)
                self.under_way -= 1
                with translation.override(request.call.model_worker.language):
                    self._handle(request, key, outcome)

    def _has_room(self) -> bool:
        """Also keeps the hold, and follows the admin's changes."""
        if monotonic() > self.renewed_at + settings.JOB_SILENCE_SECONDS / 5:
            self.held.update(busy_until=_hold_until())
            self.renewed_at = monotonic()
        if not (endpoint := self.held.first()):
            return False
        self.endpoint = endpoint
        most = 1 if endpoint.failures else endpoint.concurrency
        return self.under_way < most and endpoint.wait_until <= timezone.now()

    def _take_next(self) -> bool:
        """Give the next place to the project that has waited longest. Returns whether any had a task."""
        busy = self.endpoint.model_workers.filter(state__in=ModelWorker.BUSY)
        places = {pk: place for place, pk in enumerate(self.callers)}
        for model in sorted(busy, key=lambda model: places.get(model.pk, -1)):
            caller = self.callers.pop(model.pk) if model.pk in self.callers else Caller(model)
            self.callers[model.pk] = caller
            with translation.override(model.language):
                try:
                    key = endpoints.read_key(self.endpoint)
                except Refusal as error:
                    endpoints.stop_all(self.endpoint, str(error))
                    return False
                taken = caller.take_next(self.endpoint)
            if isinstance(taken, Request):
                self.under_way += 1
                url = endpoints.get_completions_url(self.endpoint)
                threading.Thread(target=self._send, args=[taken, url, key, model.language], daemon=True).start()
            if taken:
                return True
        return False

    def _send(self, request: Request, url: str, key: str, language: str) -> None:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
        try:
            with translation.override(language):
                reply = outgoing.post(url, json.dumps(request.body).encode(), headers, REPLY_SECONDS)
        except Exception as error:
            self.outcomes.put((request, key, error))
        else:
            self.outcomes.put((request, key, reply))

    def _handle(self, request: Request, key: str, outcome: outgoing.Reply | Exception) -> None:
        caller = request.caller
        if isinstance(outcome, outgoing.NoReply):
            caller.store_failure(request, ModelCall.State.FAILED, str(outcome), may_be_billed=True)
            self._back_off(str(outcome))
        elif isinstance(outcome, outgoing.Unreachable):
            caller.take_back(request)
            self._back_off(str(outcome))
        elif isinstance(outcome, outgoing.ForbiddenTarget):
            caller.take_back(request)
            endpoints.stop_all(self.endpoint, str(outcome))
        elif isinstance(outcome, Exception):
            raise outcome
        elif outcome.status == 200 and (completion := completions.read_completion(outcome.body)):
            caller.store_reply(request, completion, self.endpoint)
            # A call that left before a failure says nothing of how the service is now.
            self.held.filter(failures__gt=0, wait_until__lte=request.call.created_at).update(failures=0, error="")
        else:
            self._handle_refusal(request, key, outcome)

    def _handle_refusal(self, request: Request, key: str, reply: outgoing.Reply) -> None:
        caller, status, said = request.caller, reply.status, completions.read_error(reply.body)
        quoted = completions.shorten(said.replace(key, "…") if key else said)
        error = _("The model's server replied with status %(status)d: %(text)s") % {"status": status, "text": quoted}
        if status in (400, 403, 422, 500) and (parameter := prompts.find_refused_parameter(request.body, said)):
            caller.take_back(request)
            self._update(refused_parameters=sorted({*self.endpoint.refused_parameters, parameter}))
        elif status in (400, 413, 422):
            caller.store_failure(request, ModelCall.State.REFUSED, error)
        elif status in (429, 503) and b"insufficient_quota" not in reply.body:
            caller.take_back(request)
            self._back_off(error, reply.retry_after)
        elif status in (200, 408, 409) or status >= 500:
            caller.store_failure(request, ModelCall.State.FAILED, error)
            self._back_off(error, reply.retry_after)
        else:
            caller.take_back(request)
            # Services quote part of a wrong key.
            wrong_key = _("The model's server did not accept the key. An admin can enter it again.")
            endpoints.stop_all(self.endpoint, wrong_key if status == 401 else error)

    def _back_off(self, error: str, retry_after: float | None = None) -> None:
        now = timezone.now()
        # Calls that fail together count once.
        failures = self.endpoint.failures + (self.endpoint.wait_until <= now)
        seconds = min(2**failures, LONGEST_BACK_OFF) * random.uniform(0.75, 1)
        if retry_after:
            seconds = min(retry_after, LONGEST_RETRY_AFTER)
        if failures >= MOST_FAILURES:
            endpoints.stop_all(self.endpoint, error)
            failures, seconds = 0, seconds if retry_after else 0
        wait_until = max(self.endpoint.wait_until, now + timedelta(seconds=seconds))
        self._update(failures=failures, error=error, wait_until=wait_until)

    def _update(self, **fields: Any) -> None:
        self.held.update(**fields)
        self.endpoint.refresh_from_db(fields=list(fields))


def _hold_until() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_SILENCE_SECONDS)
