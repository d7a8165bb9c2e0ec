"""A project's owners, its groups, and the qualifications that it requires or grants."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.projects import Collaborator
from tasks_app.api.serializers import LARGEST_ID
from tasks_app.api.token_limits import Reach
from tasks_app.models import Group, ProjectQualification, Qualification
from tasks_app.services.people import groups, ownership, qualifications
from tasks_app.services.people.access import Rule


class Owner(Endpoint):
    rule, reading_rule = Rule.OWNS, Rule.MANAGES
    reach = Reach.ACCOUNTS

    @extend_schema(responses=Collaborator)
    def get(self, request: Request, project_id: int) -> Response:
        return Response(Collaborator(self.project.owner).data)

    @extend_schema(request=Collaborator, responses=Collaborator)
    def put(self, request: Request, project_id: int) -> Response:
        """Hand the project over. The former owner stays as a co-owner."""
        ownership.hand_over(self.project, self.user, self.read_input(Collaborator)["username"])
        return Response(Collaborator(self.project.owner).data)


class CoOwners(Endpoint):
    rule, reading_rule = Rule.OWNS, Rule.MANAGES
    reach = Reach.ACCOUNTS

    @extend_schema(responses=Collaborator(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(self.project.co_owners.order_by("pk"), Collaborator)

    @extend_schema(request=Collaborator, responses={201: Collaborator})
    def post(self, request: Request, project_id: int) -> Response:
        user = ownership.add_co_owner(self.project, self.user, self.read_input(Collaborator)["username"])
        return Response(Collaborator(user).data, 201)


class OneCoOwner(Endpoint):
    rule, reach = Rule.MANAGES, Reach.ACCOUNTS

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, co_owner_id: int) -> Response:
        """A co-owner can remove only themselves."""
        ownership.remove_co_owner(self.project, self.user, self.project.co_owners.get(pk=co_owner_id))
        return Response(status=204)


class GroupAccessShape(serializers.Serializer):
    group = serializers.IntegerField(source="group_id", min_value=1, max_value=LARGEST_ID)
    name = serializers.CharField(source="group.name", read_only=True)


class ProjectGroups(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses=GroupAccessShape(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(self.project.group_access.select_related("group").order_by("pk"), GroupAccessShape)

    @extend_schema(request=GroupAccessShape, responses={201: GroupAccessShape})
    def post(self, request: Request, project_id: int) -> Response:
        """Let the group's members work on the project, now and as they are added."""
        group = Group.objects.get(pk=self.read_input(GroupAccessShape)["group_id"])
        return Response(GroupAccessShape(groups.give_access(self.project, self.user, group)).data, 201)


class OneProjectGroup(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, group_id: int) -> Response:
        """Answers and earnings stay."""
        groups.take_access(self.project, self.user, group_id)
        return Response(status=204)


class QualificationUse(serializers.Serializer):
    qualification = serializers.IntegerField(source="qualification_id", min_value=1, max_value=LARGEST_ID)
    name = serializers.CharField(source="qualification.name", read_only=True)
    use = serializers.ChoiceField(ProjectQualification.Use.values, help_text="`granted`: by passing the entry test.")


class ProjectQualifications(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses=QualificationUse(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        attached = self.project.qualifications.select_related("qualification").order_by("pk")
        return self.reply_with_page(attached, QualificationUse)

    @extend_schema(request=QualificationUse, responses={201: QualificationUse})
    def post(self, request: Request, project_id: int) -> Response:
        """Either applies at once, also to those who have joined or passed already."""
        given = self.read_input(QualificationUse)
        qualification = Qualification.objects.get(pk=given["qualification_id"])
        attached = qualifications.attach(self.project, self.user, qualification, given["use"])
        return Response(QualificationUse(attached).data, 201)


class OneProjectQualification(Endpoint):
    rule = Rule.MANAGES

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, qualification_id: int) -> Response:
        qualifications.detach(self.project, self.user, qualification_id)
        return Response(status=204)
