"""A project's webhooks, and their deliveries."""

import json
from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.models import Delivery, Webhook
from tasks_app.models.webhooks import Event
from tasks_app.services.ops.webhooks import signing
from tasks_app.services.people.access import Rule
from tasks_app.services.results import webhooks


class WebhookShape(serializers.ModelSerializer):
    events = serializers.ListField(
        child=serializers.ChoiceField(Event.values), default=Event.values, help_text="By default, all."
    )
    pending = serializers.IntegerField(read_only=True, help_text="Deliveries that wait.")
    failed = serializers.IntegerField(read_only=True, help_text="Deliveries that were given up.")

    class Meta:
        model = Webhook
        fields = ["id", "url", "events", "created_at", "pending", "failed"]
        read_only_fields = ["created_at"]


class WebhookWithSecret(WebhookShape):
    secret = serializers.SerializerMethodField(help_text="For checking signatures. No other call returns it.")

    class Meta(WebhookShape.Meta):
        fields = [*WebhookShape.Meta.fields, "secret"]

    def get_secret(self, webhook: Webhook) -> str:
        return signing.read_secret(webhook)


class DeliveryOut(serializers.ModelSerializer):
    state = serializers.CharField(help_text="pending, delivered or failed")
    body = serializers.SerializerMethodField()

    class Meta:
        model = Delivery
        fields = [
            "id", "message_id", "event", "state", "attempts", "status", "error", "created_at", "attempted_at", "body",
        ]  # fmt: skip

    def get_body(self, delivery: Delivery) -> dict[str, Any]:
        return json.loads(delivery.body)


class WebhookEndpoint(Endpoint):
    rule = Rule.MANAGES

    def get_webhook(self) -> Webhook:
        return self.project.webhooks.get(pk=self.kwargs["webhook_id"])

    def describe(self, pk: int, shape: type[WebhookShape] = WebhookShape) -> Any:
        return shape(webhooks.list_webhooks(self.project).get(pk=pk)).data


class Webhooks(WebhookEndpoint):
    @extend_schema(responses=WebhookShape(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.reply_with_page(webhooks.list_webhooks(self.project), WebhookShape)

    @extend_schema(request=WebhookShape, responses={201: WebhookWithSecret})
    def post(self, request: Request, project_id: int) -> Response:
        """Have events posted to an address, signed as the Standard Webhooks specification says."""
        webhook = webhooks.add_webhook(self.project, self.user, **self.read_input(WebhookShape))
        return Response(self.describe(webhook.pk, WebhookWithSecret), 201)


class OneWebhook(WebhookEndpoint):
    @extend_schema(responses=WebhookShape)
    def get(self, request: Request, project_id: int, webhook_id: int) -> Response:
        return Response(self.describe(webhook_id))

    @extend_schema(request=WebhookShape, responses=WebhookShape)
    def patch(self, request: Request, project_id: int, webhook_id: int) -> Response:
        webhooks.change_webhook(self.get_webhook(), self.user, **self.read_input(WebhookShape, partial=True))
        return Response(self.describe(webhook_id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, webhook_id: int) -> Response:
        """What has not been delivered goes with it."""
        webhooks.remove_webhook(self.get_webhook(), self.user)
        return Response(status=204)


class Secret(WebhookEndpoint):
    @extend_schema(request=None, responses=WebhookWithSecret)
    def post(self, request: Request, project_id: int, webhook_id: int) -> Response:
        """Replace the secret. Deliveries that the receiver refuses until it has the new one are tried again."""
        webhooks.replace_secret(self.get_webhook(), self.user)
        return Response(self.describe(webhook_id, WebhookWithSecret))


class SendTest(WebhookEndpoint):
    @extend_schema(request=None, responses={202: DeliveryOut})
    def post(self, request: Request, project_id: int, webhook_id: int) -> Response:
        """Send a `webhook.test` event, once."""
        return Response(DeliveryOut(webhooks.send_test(self.get_webhook(), self.user)).data, 202)


class DeliveryQuery(serializers.Serializer):
    state = serializers.ChoiceField(Delivery.State.values, required=False)


class Deliveries(WebhookEndpoint):
    @extend_schema(parameters=[DeliveryQuery], responses=DeliveryOut(many=True))
    def get(self, request: Request, project_id: int, webhook_id: int) -> Response:
        """Newest first."""
        deliveries = self.get_webhook().deliveries.filter(**self.read_input(DeliveryQuery))
        return self.reply_with_page(deliveries.order_by("-pk"), DeliveryOut)


class ResendUndelivered(WebhookEndpoint):
    @extend_schema(request=None, responses={202: inline_serializer("Resent", {"count": serializers.IntegerField()})})
    def post(self, request: Request, project_id: int, webhook_id: int) -> Response:
        """Try at once all that waits or was given up."""
        return Response({"count": webhooks.resend_undelivered(self.get_webhook(), self.user)}, 202)


class Resend(WebhookEndpoint):
    @extend_schema(request=None, responses={202: DeliveryOut})
    def post(self, request: Request, project_id: int, webhook_id: int, delivery_id: int) -> Response:
        deliveries = self.get_webhook().deliveries
        webhooks.resend(deliveries.get(pk=delivery_id), self.user)
        return Response(DeliveryOut(deliveries.get(pk=delivery_id)).data, 202)
