"""Groups of workers and qualifications. `teams.py` ties them to projects."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.answers import Counted
from tasks_app.api.base import Endpoint
from tasks_app.models import Group, Qualification
from tasks_app.services.people import groups, qualifications
from tasks_app.services.people.access import Rule


class QualificationShape(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    owner = serializers.CharField(source="owner.username", read_only=True)


class GroupShape(QualificationShape):
    provider_name = serializers.CharField(
        default="", allow_blank=True, max_length=255, help_text="For admins: the sign-in provider says who is in it."
    )


class Usernames(serializers.Serializer):
    usernames = serializers.ListField(child=serializers.CharField(max_length=150))


class Member(serializers.Serializer):
    id = serializers.IntegerField(source="user_id")
    username = serializers.CharField(source="user.username")


class Holder(Member):
    granted_at = serializers.DateTimeField()
    withdrawn_at = serializers.DateTimeField(allow_null=True)


class Groups(Endpoint):
    rule = Rule.REQUESTER

    @extend_schema(responses=GroupShape(many=True))
    def get(self, request: Request) -> Response:
        """All groups. Only a group's owner and admins see and change its members."""
        return self.reply_with_page(Group.objects.select_related("owner").order_by("pk"), GroupShape)

    @extend_schema(request=GroupShape, responses={201: GroupShape})
    def post(self, request: Request) -> Response:
        return Response(GroupShape(groups.create_group(self.user, **self.read_input(GroupShape))).data, 201)


class GroupEndpoint(Endpoint):
    rule = Rule.OWN

    def group(self) -> Group:
        return groups.list_managed(self.user).get(pk=self.kwargs["group_id"])


class OneGroup(GroupEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: int) -> Response:
        groups.delete_group(self.group(), self.user)
        return Response(status=204)


class Members(GroupEndpoint):
    @extend_schema(responses=Member(many=True))
    def get(self, request: Request, group_id: int) -> Response:
        return self.reply_with_page(self.group().members.select_related("user").order_by("pk"), Member)

    @extend_schema(request=Usernames, responses=Counted)
    def post(self, request: Request, group_id: int) -> Response:
        """Adds all of them or, if a name is unknown, none. `count` is how many are new."""
        return Response({"count": groups.add_members(self.group(), self.user, **self.read_input(Usernames))})


class OneMember(GroupEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: int, person_id: int) -> Response:
        """They lose the access that the group gave them, and keep their answers and earnings."""
        groups.remove_member(self.group(), self.user, person_id)
        return Response(status=204)


class Qualifications(Endpoint):
    rule = Rule.REQUESTER

    @extend_schema(responses=QualificationShape(many=True))
    def get(self, request: Request) -> Response:
        """All qualifications. Any of them can be required."""
        return self.reply_with_page(Qualification.objects.select_related("owner").order_by("pk"), QualificationShape)

    @extend_schema(request=QualificationShape, responses={201: QualificationShape})
    def post(self, request: Request) -> Response:
        made = qualifications.create_qualification(self.user, **self.read_input(QualificationShape))
        return Response(QualificationShape(made).data, 201)


class QualificationEndpoint(Endpoint):
    rule = Rule.OWN

    def qualification(self) -> Qualification:
        return qualifications.list_managed(self.user).get(pk=self.kwargs["qualification_id"])


class OneQualification(QualificationEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, qualification_id: int) -> Response:
        """409 while a project requires it."""
        qualifications.delete_qualification(self.qualification(), self.user)
        return Response(status=204)


class Holders(QualificationEndpoint):
    @extend_schema(responses=Holder(many=True))
    def get(self, request: Request, qualification_id: int) -> Response:
        """Those who have it, and those from whom it was withdrawn."""
        return self.reply_with_page(self.qualification().holders.select_related("user").order_by("pk"), Holder)

    @extend_schema(request=Usernames, responses=Counted)
    def post(self, request: Request, qualification_id: int) -> Response:
        """Grants it to all of them or, if a name is unknown, to none. `count` is how many lacked it."""
        return Response({"count": qualifications.grant(self.qualification(), self.user, **self.read_input(Usernames))})


class OneHolder(QualificationEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, qualification_id: int, person_id: int) -> Response:
        """Withdraw it. No test gives it back."""
        qualifications.withdraw(self.qualification(), self.user, person_id)
        return Response(status=204)
