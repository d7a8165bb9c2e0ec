from collections.abc import Iterable, Sequence
from typing import Any, ClassVar
from urllib.parse import quote

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api import idempotency
from tasks_app.api.serializers import JobOut
from tasks_app.api.token_limits import Reach, check_token
from tasks_app.exchange.errors import excerpt
from tasks_app.models import Job, Project, User
from tasks_app.replies import pack_response
from tasks_app.services.ops.repeats import Attempt
from tasks_app.services.people import access
from tasks_app.services.people.access import Rule
from tasks_app.storable import check_storable

PAGING_FIELDS = {"page", "page_size"}
MOST_NAMES_IN_HEADER = 5


class Endpoint(GenericAPIView):
    rule: ClassVar[Rule]
    reading_rule: ClassVar[Rule | None] = None
    """For GET, where that is open to more people."""
    reach: ClassVar[Reach] = Reach.USUAL
    user: User
    project: Project
    ignored_fields: Sequence[str] = ()
    attempt: Attempt | None = None
    """Set while this request holds its `Idempotency-Key`."""

    @classmethod
    def rule_for(cls, method: str | None) -> Rule:
        return (cls.reading_rule if method in ("GET", "HEAD") else None) or cls.rule

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        """Keep the reply to a request with a key. A refused request did nothing, so its key stays free."""
        try:
            response = super().dispatch(request, *args, **kwargs)
        except Exception:
            if self.attempt:
                self.attempt.release()
            raise
        if self.attempt and isinstance(response, Response) and response.status_code < 400:
            self.attempt.store(pack_response(response.render()))
        elif self.attempt:
            self.attempt.release()
        return response

    def handle_exception(self, exc: Exception) -> Any:
        return exc.response if isinstance(exc, idempotency.Repeated) else super().handle_exception(exc)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        key = request.headers.get(idempotency.HEADER) if request.method == "POST" else None
        if key is not None:
            idempotency.keep_body(request)
        super().initial(request, *args, **kwargs)
        assert isinstance(request.user, User)
        self.user = request.user
        if self.user.token:
            check_token(self.user.token, request.method, self.reach, kwargs)
        self.project = access.check(self.rule_for(request.method), self.user, kwargs.get("project_id"))
        check_storable(request.query_params)
        if key is not None:
            self.attempt = idempotency.claim_key(request, key)

    def read_input(self, serializer: type[serializers.Serializer], **options: Any) -> dict[str, Any]:
        """Validate the query or the body, and note the fields that have no effect."""
        is_query = self.request.method == "GET"
        sent = self.request.query_params if is_query else self.request.data
        checked = serializer(data=sent, **options)
        checked.is_valid(raise_exception=True)
        used = {name for name, field in checked.fields.items() if not field.read_only}
        self.ignored_fields = sorted(set(sent) - used - (PAGING_FIELDS if is_query else set()))
        return checked.validated_data

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Response:
        """Name the fields that were ignored. Refusing them would fail programs that have always sent them."""
        if self.ignored_fields and response.status_code < 400:
            names = [quote(excerpt(name)) for name in self.ignored_fields[:MOST_NAMES_IN_HEADER]]
            response["Crowdloom-Ignored-Fields"] = ", ".join(names)
            if isinstance(getattr(response, "data", None), dict):
                response.data["ignored_fields"] = self.ignored_fields
        return super().finalize_response(request, response, *args, **kwargs)

    def reply_with_page(self, rows: QuerySet, serializer: type[serializers.Serializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def hide_pay(self, replies: Iterable[dict[str, Any]], fields: Iterable[str]) -> None:
        """Make these fields null for a reviewer."""
        if not access.manages(self.user, self.project):
            for reply in replies:
                reply.update(dict.fromkeys(fields))

    def reply_with_job(self, job: Job) -> Response:
        return Response(JobOut(job).data, 202)
