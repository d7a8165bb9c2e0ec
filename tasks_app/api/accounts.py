"""Tokens, and what admins do."""

from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.files import AnyAccept
from tasks_app.api.serializers import LARGEST_ID
from tasks_app.api.token_limits import Reach
from tasks_app.models import ApiToken, AuditEvent, Role
from tasks_app.services.ops import audit, monitoring
from tasks_app.services.people import accounts, identities
from tasks_app.services.people.access import Rule

ROLES = [role for role in Role.values if role != Role.GUEST]


class TokenShape(serializers.ModelSerializer):
    project = serializers.IntegerField(
        source="project_id",
        min_value=1,
        max_value=LARGEST_ID,
        required=False,
        allow_null=True,
        help_text="Its only one.",
    )

    class Meta:
        model = ApiToken
        fields = ["id", "name", "created_at", "project", "read_only", "expires_at"]
        read_only_fields = ["created_at"]


class NewToken(serializers.Serializer):
    id = serializers.IntegerField()
    token = serializers.CharField()


class Tokens(Endpoint):
    rule, reach = Rule.MEMBER, Reach.ACCOUNTS

    @extend_schema(responses=TokenShape(many=True))
    def get(self, request: Request) -> Response:
        return self.reply_with_page(self.user.tokens.order_by("pk"), TokenShape)

    @extend_schema(request=TokenShape, responses={201: NewToken})
    def post(self, request: Request) -> Response:
        given = self.read_input(TokenShape)
        token, secret = accounts.create_token(self.user, project=given.pop("project_id", None), **given)
        return Response({"id": token.pk, "token": secret}, 201)


class OneToken(Endpoint):
    rule, reach = Rule.OWN, Reach.ACCOUNTS

    @extend_schema(responses={204: None})
    def delete(self, request: Request, token_id: int) -> Response:
        accounts.revoke_token(self.user, token_id)
        return Response(status=204)


class UserShape(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(max_length=150)
    email = serializers.CharField(default="", allow_blank=True)
    role = serializers.ChoiceField(ROLES)
    is_active = serializers.BooleanField(read_only=True)


class Users(Endpoint):
    rule, reach = Rule.ADMIN, Reach.ACCOUNTS

    @extend_schema(responses=UserShape(many=True))
    def get(self, request: Request) -> Response:
        return self.reply_with_page(accounts.people().order_by("pk"), UserShape)

    @extend_schema(request=UserShape, responses={201: UserShape})
    def post(self, request: Request) -> Response:
        """The user sets a password through `password-link/`."""
        return Response(UserShape(accounts.create_user(**self.read_input(UserShape), actor=self.user)).data, 201)


class UserChange(serializers.Serializer):
    role = serializers.ChoiceField(ROLES)
    is_active = serializers.BooleanField()


class OneUser(Endpoint):
    rule, reach = Rule.ADMIN, Reach.ACCOUNTS

    @extend_schema(request=UserChange, responses=UserShape)
    def patch(self, request: Request, user_id: int) -> Response:
        user = accounts.people().get(pk=user_id)
        changes: dict[str, Any] = {"role": user.role, "is_active": user.is_active} | self.read_input(
            UserChange, partial=True
        )
        accounts.change_user(self.user, user, **changes)
        return Response(UserShape(user).data)


class Link(serializers.Serializer):
    path = serializers.CharField()


class PasswordLink(Endpoint):
    rule, reach = Rule.ADMIN, Reach.ACCOUNTS

    @extend_schema(request=None, responses=Link)
    def post(self, request: Request, user_id: int) -> Response:
        """With passwords switched off, the link ties the account to a sign-in at the provider."""
        return Response({"path": accounts.password_link(accounts.people().get(pk=user_id), self.user)})


class UserIdentity(Endpoint):
    rule, reach = Rule.ADMIN, Reach.ACCOUNTS

    @extend_schema(responses={204: None})
    def delete(self, request: Request, user_id: int) -> Response:
        """Untie the account from the sign-in provider."""
        identities.unlink(accounts.people().get(pk=user_id), self.user)
        return Response(status=204)


class EventOut(serializers.ModelSerializer):
    text = serializers.SerializerMethodField()

    class Meta:
        model = AuditEvent
        fields = ["id", "created_at", "user", "project", "action", "details", "text"]

    def get_text(self, event: AuditEvent) -> str:
        return audit.describe(event)


class AuditLog(Endpoint):
    rule = Rule.ADMIN

    @extend_schema(responses=EventOut(many=True))
    def get(self, request: Request) -> Response:
        return self.reply_with_page(AuditEvent.objects.select_related("project").order_by("-pk"), EventOut)


class Metrics(Endpoint):
    rule = Rule.ADMIN
    content_negotiation_class = AnyAccept

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(monitoring.metrics(), content_type=CONTENT_TYPE_LATEST)
