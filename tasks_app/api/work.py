"""A worker's calls. They are not throttled, and none of them needs a broker."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.token_limits import Reach
from tasks_app.errors import Refusal
from tasks_app.models import Assignment, Project
from tasks_app.services.people import membership
from tasks_app.services.people.access import Rule
from tasks_app.services.work import amending, answering, joining, leasing


class ShownItem(serializers.Serializer):
    id = serializers.CharField()
    data = serializers.DictField()  # type: ignore[assignment]
    files = serializers.DictField(help_text="The columns whose `data` is a file's address, each with the file's type.")
    html = serializers.CharField(help_text="The columns, drawn in their displays.")
    suggestion = serializers.CharField(required=False, help_text="A model's answer, if the project shows those.")


class Lease(serializers.Serializer):
    id = serializers.IntegerField()
    expires_at = serializers.DateTimeField()
    seconds_left = serializers.FloatField()
    stage = serializers.CharField(help_text="work, training or test")
    items = ShownItem(many=True)
    settings_version = serializers.CharField(help_text="When it changes, read the settings at `work/` again.")
    instructions_version = serializers.IntegerField(allow_null=True, help_text="As it was when the lease began.")


class Next(Endpoint):
    rule = Rule.OWN
    throttle_classes = []

    @extend_schema(request=None, responses={200: Lease, 204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """The same lease until it ends. 204 if there is no task, with `Retry-After` if one may come."""
        found = leasing.next_assignment(self.user, project_id)
        if isinstance(found, Assignment):
            return Response(answering.describe_assignment(found))
        return Response(status=204, headers={"Retry-After": str(found.retry_after)} if found.retry_after else {})


class Submission(serializers.Serializer):
    answer = serializers.DictField()
    next = serializers.BooleanField(default=False, help_text="Also lease the next task, to save a round trip.")
    instructions_version = serializers.IntegerField(
        default=None, help_text="The version that the worker saw. If left out, the lease's."
    )


class Receipt(serializers.Serializer):
    id = serializers.IntegerField()
    feedback = serializers.DictField(allow_null=True, help_text="After a training task.")
    next = Lease(allow_null=True)


class Submit(Endpoint):
    rule = Rule.OWN
    throttle_classes = []

    @extend_schema(request=Submission, responses=Receipt)
    def post(self, request: Request, assignment_id: int) -> Response:
        """Safe to repeat. 409 if it is too late, or differs from the answer already given."""
        assignment = answering.get_own_assignment(self.user, assignment_id)
        given = self.read_input(Submission)
        answering.submit(assignment, given["answer"], given["instructions_version"])
        feedback = answering.get_training_feedback(assignment)
        following = self._following(assignment) if given["next"] and not feedback else None
        return Response({"id": assignment.pk, "feedback": feedback, "next": following})

    def _following(self, assignment: Assignment) -> dict[str, Any] | None:
        try:
            found = leasing.next_assignment(self.user, assignment.project_id)
        except Refusal:  # The answer is in; asking for the next task will give the reason.
            return None
        return answering.describe_assignment(found) if isinstance(found, Assignment) else None


class RecentAnswer(serializers.Serializer):
    id = serializers.IntegerField()
    answer = serializers.DictField()
    amendments = serializers.IntegerField(help_text="How often it has been amended.")
    items = ShownItem(many=True)
    settings_version = serializers.CharField()


class RecentAnswers(Endpoint):
    rule = Rule.WORKS
    pagination_class = None

    @extend_schema(responses=RecentAnswer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Your answers that you may still amend, newest first."""
        worker = self.project.workers.filter(user=self.user).first()
        recent = amending.list_amendable(self.project, worker) if worker else []
        return Response([amending.describe_answer(each) for each in recent])


class Amendment(serializers.Serializer):
    answer = serializers.DictField()
    amendments = serializers.IntegerField(default=None, help_text="As you last saw it. 409 if it has changed since.")
    instructions_version = serializers.IntegerField(
        default=None, help_text="The version that the worker saw. If left out, the earlier answer's."
    )


class Amend(Endpoint):
    rule = Rule.OWN

    @extend_schema(request=Amendment, responses=RecentAnswer)
    def post(self, request: Request, assignment_id: int) -> Response:
        """Change one of your `recent-answers/`. The earlier answer stays on record. Safe to repeat."""
        assignment, given = answering.get_own_assignment(self.user, assignment_id), self.read_input(Amendment)
        amended = amending.amend(assignment, given["answer"], given["amendments"], given["instructions_version"])
        return Response(amending.describe_answer(amended))


class Skipping(serializers.Serializer):
    flag = serializers.CharField(
        default="", allow_blank=True, max_length=1000, help_text="What is wrong with the item."
    )


class Skip(Endpoint):
    rule = Rule.OWN

    @extend_schema(request=Skipping, responses={204: None})
    def post(self, request: Request, assignment_id: int) -> Response:
        answering.skip(answering.get_own_assignment(self.user, assignment_id), self.read_input(Skipping)["flag"])
        return Response(status=204)


class Offer(serializers.ModelSerializer):
    state = serializers.CharField()

    class Meta:
        model = Project
        fields = [
            "id",
            "title",
            "kind",
            "state",
            "instructions",
            "settings",
            "reward",
            "currency",
            "time_limit_seconds",
            "instructions_version",
        ]


class Offers(Endpoint):
    rule, reach = Rule.SIGNED_IN, Reach.ANY_PROJECT

    @extend_schema(responses=Offer(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you can work on."""
        return self.reply_with_page(Project.objects.worked_by(self.user).exclude(state="draft").order_by("-pk"), Offer)


class Join(Endpoint):
    rule = Rule.MEMBER

    @extend_schema(request=None, responses=Offer)
    def post(self, request: Request, token: str) -> Response:
        invite = membership.get_live_invite(token, for_study=False)
        joining.join(invite.project, self.user, invite=invite)
        return Response(Offer(invite.project).data)
