"""Inference runs."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.serializers import LARGEST_ID, JobOut
from tasks_app.models import Run
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard, runs, worker_records


class RunIn(serializers.Serializer):
    method = serializers.CharField(default="auto")
    parameters = serializers.DictField(default=dict)
    seed = serializers.IntegerField(default=0, min_value=0, max_value=2**31 - 1)


class RunOut(serializers.ModelSerializer):
    class Meta:
        model = Run
        fields = [
            "id",
            "method",
            "parameters",
            "seed",
            "automatic",
            "answer_count",
            "finished_at",
            "notices",
            "gold_scores",
        ]


class Runs(Endpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS

    @extend_schema(responses=RunOut(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """The runs that succeeded, newest first."""
        return self.reply_with_page(self.project.runs.succeeded(), RunOut)

    @extend_schema(request=RunIn, responses={202: JobOut})
    def post(self, request: Request, project_id: int) -> Response:
        """Once it has succeeded, automatic runs use this method too."""
        return self.reply_with_job(runs.request_run(self.project, self.user, **self.read_input(RunIn)))


class RecordSource(serializers.Serializer):
    project = serializers.IntegerField(allow_null=True, min_value=1, max_value=LARGEST_ID)


class WorkerRecords(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses=RecordSource)
    def get(self, request: Request, project_id: int) -> Response:
        return Response({"project": self.project.records_from_id})

    @extend_schema(request=RecordSource, responses=RecordSource)
    def put(self, request: Request, project_id: int) -> Response:
        """Take what another project has learnt of its workers as the starting belief about them here."""
        given = self.read_input(RecordSource)
        worker_records.choose_source(self.project, self.user, given["project"])
        return Response(given)


class Disagreement(serializers.Serializer):
    item = serializers.CharField(source="item.key")
    text = serializers.CharField(allow_blank=True)
    confidence = serializers.FloatField()
    other_text = serializers.CharField(allow_blank=True)
    other_confidence = serializers.FloatField()


class Disagreements(Endpoint):
    rule = Rule.REVIEWS

    @extend_schema(responses=Disagreement(many=True))
    def get(self, request: Request, project_id: int, run_id: int, other_id: int) -> Response:
        one, other = (self.project.runs.succeeded().get(pk=pk) for pk in (run_id, other_id))
        return self.reply_with_page(dashboard.find_disagreements(one, other), Disagreement)
