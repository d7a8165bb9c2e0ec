from typing import Any, ClassVar

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.serializers import JobOut
from tasks_app.models import Job, Project, User
from tasks_app.services import access
from tasks_app.services.access import Rule


class Endpoint(GenericAPIView):
    rule: ClassVar[Rule]
    reading_rule: ClassVar[Rule | None] = None
    """For GET, where that is open to more people."""
    user: User
    project: Project

    @classmethod
    def rule_for(cls, method: str | None) -> Rule:
        return (cls.reading_rule if method in ("GET", "HEAD") else None) or cls.rule

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        assert isinstance(request.user, User)
        self.user = request.user
        self.project = access.check(self.rule_for(request.method), self.user, kwargs.get("project_id"))

    def given(self, serializer: type[serializers.Serializer], **options: Any) -> dict[str, Any]:
        sent = self.request.query_params if self.request.method == "GET" else self.request.data
        checked = serializer(data=sent, **options)
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def page(self, rows: QuerySet, serializer: type[serializers.Serializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def accepted(self, job: Job) -> Response:
        return Response(JobOut(job).data, 202)
