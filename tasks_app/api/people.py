"""People's work across the projects that you manage or review."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.services.people.access import Rule
from tasks_app.services.results import track_record


class ActivityOut(serializers.Serializer):
    answers = serializers.IntegerField(source="activity.answers")
    mean_seconds = serializers.FloatField(source="activity.mean_seconds", allow_null=True)
    last_answer_at = serializers.DateTimeField(source="activity.last_answer_at", allow_null=True)


class PersonOut(ActivityOut):
    id = serializers.IntegerField(source="user.pk")
    username = serializers.CharField(source="user.username")
    projects = serializers.IntegerField()


class PersonPay(serializers.Serializer):
    currency = serializers.CharField()
    earned = serializers.CharField()
    waiting = serializers.CharField(help_text="Promised for answers that await approval.")
    paid = serializers.CharField()
    owed = serializers.CharField()


class WeekOut(serializers.Serializer):
    start = serializers.DateField()
    answers = serializers.IntegerField()
    mean_seconds = serializers.FloatField(allow_null=True)
    gold_score = serializers.FloatField(allow_null=True)
    gold_answers = serializers.SerializerMethodField()
    agreement = serializers.FloatField(allow_null=True, help_text="With other people's answers to the same tasks.")
    compared_answers = serializers.SerializerMethodField()

    def get_gold_answers(self, week: track_record.Week) -> int:
        return len(week.gold_marks)

    def get_compared_answers(self, week: track_record.Week) -> int:
        return len(week.agreements)


class PersonInFull(PersonOut):
    weeks = WeekOut(many=True)
    pay = PersonPay(many=True, help_text="Only from the projects that you manage.")


class PersonInProject(ActivityOut):
    project = serializers.IntegerField(source="worker.project_id")
    title = serializers.CharField(source="worker.project.title")
    worker = serializers.IntegerField(source="worker.pk")
    status = serializers.CharField(source="worker.status")
    quality = serializers.FloatField(source="score.quality", allow_null=True)
    gold_score = serializers.FloatField(source="score.gold_score", allow_null=True)
    pay = PersonPay(many=True, allow_null=True, help_text="Null in a project that you only review.")


class People(Endpoint):
    rule = Rule.MEMBER

    @extend_schema(responses=PersonOut(many=True))
    def get(self, request: Request) -> Response:
        """Those who have joined a project that you manage or review."""
        shown = self.paginate_queryset(track_record.list_people(self.user)) or []
        return self.get_paginated_response(PersonOut(track_record.summarise(self.user, shown), many=True).data)


class OnePerson(Endpoint):
    rule = Rule.OWN

    @extend_schema(responses=PersonInFull)
    def get(self, request: Request, person_id: int) -> Response:
        person = track_record.list_people(self.user).get(pk=person_id)
        (summary,) = track_record.summarise(self.user, [person])
        more = {"weeks": track_record.list_weeks(self.user, summary), "pay": track_record.sum_pay(self.user, person)}
        return Response(PersonInFull(vars(summary) | more).data)


class PersonProjects(Endpoint):
    rule = Rule.OWN

    @extend_schema(responses=PersonInProject(many=True))
    def get(self, request: Request, person_id: int) -> Response:
        person = track_record.list_people(self.user).get(pk=person_id)
        shown = self.paginate_queryset(track_record.list_workers(self.user, person)) or []
        records = track_record.describe_projects(self.user, shown)
        return self.get_paginated_response(PersonInProject(records, many=True).data)
