"""Answers, their approval, and the workers who gave them."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.files import AnswersIn
from tasks_app.api.parsers import StorableMultiPartParser
from tasks_app.api.serializers import LARGEST_ID, JobOut, ReadingIn
from tasks_app.models import Assignment, Item, Project, Worker
from tasks_app.services.imports import answer_import
from tasks_app.services.ops.files import store_upload
from tasks_app.services.people import pay, workers
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard, review


def _id(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=LARGEST_ID, **options)


class AnswerOut(serializers.ModelSerializer):
    item = serializers.CharField(source="task.item.key", allow_null=True, default=None)
    state = serializers.CharField()
    answer = serializers.DictField(allow_null=True, help_text="With the options named as they were then.")
    earlier_answers = serializers.ListField(
        child=serializers.DictField(), allow_null=True, help_text="Those that the worker amended, oldest first."
    )
    set_aside = serializers.BooleanField(source="is_set_aside", help_text="Its item was removed or replaced.")

    class Meta:
        model = Assignment
        fields = [
            "id", "item", "task", "worker", "state", "answer", "flag", "started_at", "submitted_at", "seconds",
            "reward", "currency", "reviewed_at", "rejection_reason", "earlier_answers", "set_aside",
            "instructions_version",
        ]  # fmt: skip


class AnswerQuery(serializers.Serializer):
    worker = _id(required=False)
    item = _id(required=False, help_text="An item's `number`.")


class Answers(Endpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS
    parser_classes = [StorableMultiPartParser]

    @extend_schema(parameters=[AnswerQuery], responses=AnswerOut(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Answers, and skips that flag an item. For a reviewer, `reward` and `currency` are null."""
        query, rows = self.read_input(AnswerQuery), self.project.assignments.visible()
        rows = (
            review.list_answers(Item.on_record.get(project=project_id, pk=query["item"])) if "item" in query else rows
        )
        rows = rows.filter(worker=query["worker"]) if "worker" in query else rows
        reply = self.reply_with_page(
            rows.exclude(answer__isnull=True, flag="").select_related("task__item").order_by("pk"), AnswerOut
        )
        self.hide_pay(reply.data["results"], ("reward", "currency"))
        return reply

    @extend_schema(request=AnswersIn, responses={202: JobOut})
    def post(self, request: Request, project_id: int) -> Response:
        """Answers collected elsewhere. Missing items and workers are created."""
        given = self.read_input(AnswersIn)
        upload, origin = (
            store_upload(given["file"]),
            Worker.Origin.MODEL if given["model"] else Worker.Origin.IMPORTED,
        )
        options = ReadingIn.options(given)
        return self.reply_with_job(answer_import.start_answer_import(self.project, self.user, upload, options, origin))


class Selection(serializers.Serializer):
    answers = serializers.ListField(child=_id(), default=None, max_length=10_000)
    worker = _id(default=None, help_text="All this worker's undecided answers.")
    seen_at = serializers.DateTimeField(default=None, help_text="Refuse if one of them was amended after this time.")


class Rejection(Selection):
    reason = serializers.CharField(max_length=1000)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["answers"] is None and attrs["worker"] is None:
            raise serializers.ValidationError({"answers": _("Say which answers, or whose.")})
        return attrs


class Counted(serializers.Serializer):
    count = serializers.IntegerField()


class Approval(Selection):
    include_excluded = serializers.BooleanField(default=False, help_text="With neither of the other fields.")


class Approved(Counted):
    left_out = serializers.IntegerField(help_text="Excluded workers' answers, which were passed over and still wait.")


def _select(project: Project, given: dict[str, Any]) -> QuerySet[Assignment]:
    chosen = pay.select(project, given["answers"], given["worker"], given.get("include_excluded", False))
    if given["seen_at"]:
        pay.check_not_amended(project, chosen, given["seen_at"])
    return chosen


class Approve(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(request=Approval, responses=Approved)
    def post(self, request: Request, project_id: int) -> Response:
        """Without `answers` or `worker`, every undecided answer but those of excluded workers."""
        given = self.read_input(Approval)
        count = pay.approve(self.project, self.user, _select(self.project, given))
        is_for_all = given["answers"] is None and given["worker"] is None
        left_out = pay.count_waiting(self.project, Worker.Status.EXCLUDED) if is_for_all else 0
        return Response({"count": count, "left_out": left_out})


class Reject(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(request=Rejection, responses=Counted)
    def post(self, request: Request, project_id: int) -> Response:
        given = self.read_input(Rejection)
        chosen = _select(self.project, given)
        return Response({"count": pay.reject(self.project, self.user, chosen, given["reason"])})


class WorkerOut(serializers.ModelSerializer):
    answers = serializers.IntegerField(allow_null=True)
    quality = serializers.FloatField(allow_null=True)
    gold_score = serializers.FloatField(allow_null=True)
    mean_seconds = serializers.FloatField(allow_null=True)
    details = serializers.DictField(allow_null=True)

    class Meta:
        model = Worker
        fields = [
            "id", "name", "origin", "status", "status_reason", "answers", "quality", "gold_score", "mean_seconds",
            "details",
        ]  # fmt: skip


class WorkerEndpoint(Endpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS

    def table(self) -> Any:
        return dashboard.list_scored_workers(self.project, self.project.runs.succeeded().first())

    def worker(self) -> Worker:
        return self.table().get(pk=self.kwargs["worker_id"])


class Workers(WorkerEndpoint):
    @extend_schema(responses=WorkerOut(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(self.table(), WorkerOut)


class StatusIn(serializers.Serializer):
    status = serializers.ChoiceField(Worker.Status.choices)
    reason = serializers.CharField(default="", allow_blank=True, max_length=1000)


class WorkerStatus(WorkerEndpoint):
    @extend_schema(request=StatusIn, responses=WorkerOut)
    def post(self, request: Request, project_id: int, worker_id: int) -> Response:
        """Pause, exclude or reinstate. Excluding drops their answers from inference and deletes nothing."""
        workers.set_status(self.worker(), self.user, **self.read_input(StatusIn))
        return Response(WorkerOut(self.worker()).data)


class Anonymise(WorkerEndpoint):
    @extend_schema(request=None, responses=WorkerOut)
    def post(self, request: Request, project_id: int, worker_id: int) -> Response:
        workers.anonymise(self.worker(), self.user)
        return Response(WorkerOut(self.worker()).data)
