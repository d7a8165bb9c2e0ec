"""The shapes that several groups of calls share."""

from typing import Any

from rest_framework import serializers

from tasks_app.exchange.answers.answer_file import QUESTION_TYPES
from tasks_app.kinds import KINDS
from tasks_app.models import Job, Project
from tasks_app.models.displays import Display
from tasks_app.services.ops import jobs
from tasks_app.services.work.projects import EDITABLE_FIELDS
from tasks_app.storable import check_storable

LARGEST_ID = 2**63 - 1


class JobOut(serializers.ModelSerializer):
    state = serializers.ChoiceField(Job.State.values)
    run = serializers.PrimaryKeyRelatedField[Any](read_only=True, allow_null=True)
    error = serializers.SerializerMethodField()
    notices = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = Job
        fields = ["id", "project", "run", "title", "state", "progress", "error", "notices", "created_at", "finished_at"]

    def get_error(self, job: Job) -> str:
        return jobs.describe_error(job)


class ProjectShape(serializers.ModelSerializer):
    kind = serializers.ChoiceField(list(KINDS))
    settings = serializers.DictField(required=False, help_text="They differ by kind; `kinds/` lists them.")
    shown_columns = serializers.ListField(child=serializers.CharField(), required=False)
    displays = serializers.DictField(
        child=serializers.ChoiceField(Display.values),
        required=False,
        help_text="By column. A change leaves the other columns as they are. Uploads guess those of new columns.",
    )
    side_by_side = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Two columns, or none."
    )
    budget = serializers.IntegerField(min_value=0, max_value=2**31 - 1, allow_null=True, required=False)

    class Meta:
        model = Project
        fields = ["id", "kind", "state", *EDITABLE_FIELDS, "columns", "method", "created_at", "instructions_version"]
        read_only_fields = ["state", "columns", "method", "created_at", "instructions_version"]


class SavedProject(ProjectShape):
    ignored_fields = serializers.ListField(
        child=serializers.CharField(), read_only=True, help_text="Those that were sent, but are unknown or read-only."
    )
    notices = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta(ProjectShape.Meta):
        fields = [*ProjectShape.Meta.fields, "ignored_fields", "notices"]


class ReadingIn(serializers.Serializer):
    """Corrections to how a file is read."""

    separator = serializers.CharField(required=False, trim_whitespace=False, max_length=1)
    encoding = serializers.CharField(required=False, max_length=40)
    header_row = serializers.IntegerField(required=False, min_value=0, max_value=10_000)
    sheet = serializers.CharField(required=False)
    decimal = serializers.ChoiceField([".", ","], required=False)
    wide = serializers.BooleanField(required=False, allow_null=True, default=None)
    row_per_worker = serializers.BooleanField(required=False, help_text="With a column for each task, as in a survey.")
    missing = serializers.ListField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Words that mean no answer."
    )
    list_separator = serializers.CharField(
        required=False, trim_whitespace=False, max_length=4, help_text="Between several labels in a cell, or “none”."
    )
    exact_names = serializers.BooleanField(required=False, help_text="“Ann” and “ann” are different workers.")
    columns = serializers.JSONField(required=False, binary=True, help_text='Such as {"id": "Tweet number"}.')
    read_as = serializers.JSONField(
        required=False,
        binary=True,
        help_text=f'For a form, such as {{"notes": "comment"}}. The types are {", ".join(QUESTION_TYPES)}.',
    )

    def validate_read_as(self, value: Any) -> dict[str, str]:
        check_storable(value)
        return serializers.DictField(child=serializers.ChoiceField(list(QUESTION_TYPES))).run_validation(value)

    def validate_list_separator(self, value: str) -> str:
        return "" if value == "none" else value

    def validate_columns(self, value: Any) -> dict[str, str]:
        check_storable(value)
        return serializers.DictField(child=serializers.CharField(allow_blank=True)).run_validation(value)

    @staticmethod
    def options(given: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in given.items() if name in ReadingIn._declared_fields}
