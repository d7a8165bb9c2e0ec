"""Projects, and who takes part in them."""

from dataclasses import asdict
from decimal import Decimal
from typing import Any, cast

from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.parsers import StorableJsonParser, StorableMultiPartParser
from tasks_app.api.serializers import JobOut, ProjectShape, SavedProject
from tasks_app.api.token_limits import Reach
from tasks_app.errors import Invalid
from tasks_app.kinds import KINDS, actions, kind_of
from tasks_app.models import Invite, Job, Project
from tasks_app.services.imports.copying import duplicate_project
from tasks_app.services.ops import deletion
from tasks_app.services.people import membership
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard, embedding, finishing, review
from tasks_app.services.work import projects, visibility

PAY_SETTINGS = ("reward", "currency", "budget")
NEW_PROJECT = OpenApiExample(
    "A choice between two options",
    {
        "title": "Reviews",
        "kind": "choice",
        "settings": {"question": "Is the customer happy?", "options": ["yes", "no"]},
    },
    request_only=True,
)


class Projects(Endpoint):
    rule, reading_rule = Rule.REQUESTER, Rule.SIGNED_IN
    reach = Reach.ANY_PROJECT

    @extend_schema(responses=ProjectShape(many=True))
    def get(self, request: Request) -> Response:
        """The projects that you manage or review. Workers find theirs at `work/`."""
        reply = self.reply_with_page(Project.objects.reviewed_by(self.user).order_by("-pk"), ProjectShape)
        shown = {each["id"]: each for each in reply.data["results"]}
        managed = Project.objects.managed_by(self.user).filter(pk__in=shown).values_list("pk", flat=True)
        for pk in shown.keys() - set(managed):
            shown[pk].update(dict.fromkeys(PAY_SETTINGS))
        return reply

    @extend_schema(request=ProjectShape, responses={201: SavedProject}, examples=[NEW_PROJECT])
    def post(self, request: Request) -> Response:
        project = projects.create_project(self.user, **self.read_input(ProjectShape))
        return Response(_describe_saved_project(project, []), 201)


def _describe_saved_project(project: Project, notices: list[str]) -> dict[str, Any]:
    return ProjectShape(project).data | {"ignored_fields": [], "notices": notices + kind_of(project).warnings()}


class OneProject(Endpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS
    serializer_class = ProjectShape

    def get(self, request: Request, project_id: int) -> Response:
        """For a reviewer, `reward`, `currency` and `budget` are null."""
        self.hide_pay([reply := ProjectShape(self.project).data], PAY_SETTINGS)
        return Response(reply)

    @extend_schema(responses=SavedProject)
    def patch(self, request: Request, project_id: int) -> Response:
        fields = self.read_input(ProjectShape, partial=True)
        if fields.pop("kind", self.project.kind) != self.project.kind:
            raise Invalid(_("A project's kind cannot change."), field="kind")
        notices = visibility.describe_change(self.project, fields.get("shown_columns", self.project.shown_columns))
        reply = _describe_saved_project(projects.update_project(self.project, self.user, **fields), notices)
        # Sending back what a GET gave loses nothing.
        sent = cast(dict, request.data)
        self.ignored_fields = [name for name in self.ignored_fields if name not in reply or sent[name] != reply[name]]
        return Response(reply)

    def delete(self, request: Request, project_id: int) -> Response:
        """`restore/` undoes this for 30 days."""
        deletion.delete(self.project, self.user)
        return Response(status=204)


class ChangeState(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(request=None, responses=ProjectShape)
    def post(self, request: Request, project_id: int, change: str) -> Response:
        projects.CHANGES[change](self.project, self.user)
        return Response(ProjectShape(self.project).data)


class Duplicate(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(request=None, responses={201: ProjectShape})
    def post(self, request: Request, project_id: int) -> Response:
        return Response(ProjectShape(duplicate_project(self.project, self.user)).data, 201)


class Restore(Endpoint):
    rule = Rule.OWN

    @extend_schema(request=None, responses=ProjectShape)
    def post(self, request: Request, project_id: int) -> Response:
        project = deletion.list_restorable(self.user).get(pk=project_id)
        deletion.restore(project, self.user)
        return Response(ProjectShape(project).data)


class Figures(Endpoint):
    rule = Rule.REVIEWS

    @extend_schema(responses=dict)
    def get(self, request: Request, project_id: int) -> Response:
        """What the dashboard shows. `finished`: no more answers will come, and the labels include them all."""
        # First, so that the figures of a finished project are its final ones.
        reason = finishing.find_why_finished(self.project)
        run, audit = self.project.runs.succeeded().first(), review.measure_audit(self.project)
        progress = asdict(dashboard.measure_progress(self.project))
        figures = {name: str(value) if isinstance(value, Decimal) else value for name, value in progress.items()}
        amounts = ["spent_by_currency", *(name for name, value in progress.items() if isinstance(value, Decimal))]
        figures["spent_by_currency"] = {name: str(amount) for name, amount in progress["spent_by_currency"].items()}
        self.hide_pay([figures], amounts)
        figures |= {"finished": reason is not None, "finished_because": reason}
        figures["run_error"] = finishing.get_run_error(self.project)
        figures["embedding"] = (status := embedding.get_status(self.project)) and status._asdict()
        figures["blank_tasks"] = visibility.count_blank_tasks(self.project)
        figures["warnings"] = visibility.list_warnings(self.project)
        return Response(figures | {"audit": audit and audit._asdict(), "statistics": run.statistics if run else {}})


class ActionOut(serializers.Serializer):
    project = ProjectShape(allow_null=True)
    job = JobOut(allow_null=True)


class KindAction(Endpoint):
    rule = Rule.MANAGES
    parser_classes = [StorableJsonParser, StorableMultiPartParser]

    @extend_schema(request=dict, responses=ActionOut)
    def post(self, request: Request, project_id: int, name: str) -> Response:
        """What only one kind can do; `kinds/` lists each action's fields."""
        data = request.data if isinstance(request.data, dict) else {}
        made = actions.perform(self.project, self.user, name, data, request.FILES)
        reply = {"project": made if isinstance(made, Project) else None, "job": made if isinstance(made, Job) else None}
        return Response(ActionOut(reply).data)


class Kinds(Endpoint):
    rule, reach = Rule.SIGNED_IN, Reach.ANY_PROJECT

    @extend_schema(responses=dict)
    def get(self, request: Request) -> Response:
        """Each kind's default settings, its methods with their parameters, and its actions with their fields."""
        return Response({name: _describe_kind(kind) for name, kind in KINDS.items()})


def _describe_kind(kind: Any) -> dict[str, Any]:
    blank = kind.settings_form()
    return {
        "settings": {name: blank[name].initial for name in blank.fields},
        "methods": {
            method.name: {"suits": _(method.suits), "parameters": {p.name: p.default for p in method.parameters}}
            for method in kind.family.methods
        },
        "actions": {name: list(action.base_fields) for name, action in actions.list_actions(kind).items()},
    }


class InviteShape(serializers.ModelSerializer):
    path = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Invite
        fields = [
            "id",
            "token",
            "path",
            "completion_code",
            "task_limit",
            "created_at",
            "screened_out_code",
            "no_consent_code",
            "consent_text",
        ]
        read_only_fields = ["token", "created_at"]


class Invites(Endpoint):
    rule, reach = Rule.MANAGES, Reach.INVITES

    @extend_schema(responses=InviteShape(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(self.project.invites.filter(revoked_at=None).order_by("pk"), InviteShape)

    @extend_schema(request=InviteShape, responses={201: InviteShape})
    def post(self, request: Request, project_id: int) -> Response:
        """With a `completion_code`, the link is for a Prolific study."""
        invite = membership.create_invite(self.project, self.user, **self.read_input(InviteShape))
        return Response(InviteShape(invite).data, 201)


class OneInvite(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, invite_id: int) -> Response:
        membership.revoke_invite(self.project.invites.get(pk=invite_id), self.user)
        return Response(status=204)


class Collaborator(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField()


class Collaborators(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses=Collaborator(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(self.project.collaborators.order_by("pk"), Collaborator)

    @extend_schema(request=Collaborator, responses={201: Collaborator})
    def post(self, request: Request, project_id: int) -> Response:
        user = membership.add_collaborator(self.project, self.user, self.read_input(Collaborator)["username"])
        return Response(Collaborator(user).data, 201)


class OneCollaborator(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        membership.remove_collaborator(self.project, self.user, self.project.collaborators.get(pk=user_id))
        return Response(status=204)
