"""A project's labels, as a feed of changes."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.services.people.access import Rule
from tasks_app.services.results import feed


class ChangesQuery(serializers.Serializer):
    since = serializers.CharField(default="", allow_blank=True, help_text="The last reply's `cursor`. Blank for all.")
    page_size = serializers.IntegerField(default=1000, min_value=1, max_value=10_000)
    ignore = serializers.ChoiceField(
        ["confidence"], required=False, help_text="Leave out the items of which only the confidence has changed."
    )


class ChangedLabel(serializers.Serializer):
    task = serializers.CharField(help_text="The item's id.")
    label = serializers.JSONField(  # type: ignore[assignment]
        allow_null=True, help_text="The option or rating. Where a label has several parts, a summary in words."
    )
    confidence = serializers.FloatField(allow_null=True)
    source = serializers.CharField(help_text="inferred, model, gold, verdict or withdrawn")  # type: ignore[assignment]
    settled = serializers.BooleanField(help_text="No more answers are awaited, and the label includes them all.")
    withdrawn = serializers.BooleanField(help_text="The item was removed, or no longer has a label.")
    result = serializers.DictField(allow_null=True, help_text="The whole label, in the shape of an answer.")
    rows = serializers.ListField(child=serializers.DictField(), help_text="The label's columns in the export.")


class ChangedLabels(serializers.Serializer):
    results = ChangedLabel(many=True)
    cursor = serializers.CharField()
    more = serializers.BooleanField(help_text="Ask again at once, even if this reply has no results.")


class Labels(Endpoint):
    rule = Rule.REVIEWS

    @extend_schema(parameters=[ChangesQuery], responses=ChangedLabels)
    def get(self, request: Request, project_id: int) -> Response:
        """The labels that changed since a cursor, withdrawn ones included."""
        given = self.read_input(ChangesQuery)
        changes = feed.read_changes(self.project, given["since"], given["page_size"], not given.get("ignore"))
        return Response(changes._asdict())
