"""Items, and people's decisions on them."""

from typing import Any

from django.core.files.base import ContentFile
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.parsers import StorableJsonParser, StorableMultiPartParser
from tasks_app.api.serializers import JobOut, ReadingIn
from tasks_app.errors import Invalid
from tasks_app.exchange.tables import json_records
from tasks_app.kinds import kind_of
from tasks_app.models import Item
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.services.imports import item_editing, uploads
from tasks_app.services.people.access import Rule
from tasks_app.services.results import review
from tasks_app.services.results.outcomes import find_outcomes
from tasks_app.services.results.settled_items import Settlement
from tasks_app.services.work import priorities
from tasks_app.services.work.drawing import shorten
from tasks_app.services.work.item_changes import KEEP, SET_ASIDE, check_not_replaced
from tasks_app.storable import check_storable

LONGEST_COLUMN_NAME = 200


class NewItem(serializers.Serializer):
    id = serializers.CharField(required=False)
    data = serializers.DictField()  # type: ignore[assignment]
    gold = serializers.CharField(required=False)
    priority = serializers.IntegerField(required=False, help_text="Higher goes first. It is kept as a column.")


class ItemFiles(ReadingIn):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True, max_length=1000), min_length=1)
    shown = serializers.ListField(child=serializers.CharField(), required=False, help_text="Columns that workers see.")


class PartOut(serializers.Serializer):
    question = serializers.CharField()
    label = serializers.CharField(help_text="In words.")  # type: ignore[assignment]
    confidence = serializers.FloatField()
    source = serializers.CharField(help_text="inferred, model, gold or verdict")  # type: ignore[assignment]
    value = serializers.DictField(help_text="The verdict that would confirm this label alone.")


class ItemOut(serializers.Serializer):
    number = serializers.IntegerField(help_text="What the addresses under `items/` take.")
    id = serializers.CharField()
    data = serializers.DictField()  # type: ignore[assignment]
    prepared = serializers.DictField()
    image = serializers.CharField(allow_blank=True)
    files = serializers.DictField(help_text="The address of the file in each column.")
    gold = serializers.DictField(allow_null=True)
    result = serializers.DictField(allow_null=True, help_text="The label, in the shape of an answer.")
    confidence = serializers.FloatField(allow_null=True)
    decided_by = serializers.CharField(allow_null=True, help_text="inferred, model, gold or verdict")
    settled = serializers.BooleanField(help_text="No more answers are awaited, and the label includes them all.")
    priority = serializers.IntegerField()
    parts = PartOut(many=True, help_text="Each question's label, where the questions are labelled separately.")


class ItemEndpoint(Endpoint):
    def describe_items(self, items: list[Item]) -> list[dict[str, Any]]:
        kind, run = kind_of(self.project), self.project.runs.succeeded().first()
        outcomes = find_outcomes(kind, run, items)
        settled = Settlement(kind, run).find_settled(outcomes)
        return [
            {"number": item.pk, "id": item.key, "data": item.data, "prepared": item.prepared, "image": item.image_url}
            | {
                "files": {column: item.get_file_url(column) for column in item.get_digests()},
                "gold": item.gold and kind.follow_options(item.gold),
                "result": kind.answer_from_records(outcome.records) if outcome else None,
                "confidence": outcome.confidence if outcome else None,
                "decided_by": outcome.source if outcome else None,
                "settled": bool(settled.get(item.pk)),
                "priority": priorities.read(self.project, item.data),
                "parts": [part._asdict() for part in kind.list_parts(outcome)] if outcome and kind.has_parts else [],
            }
            for item, outcome in ((item, outcomes.get(item.pk)) for item in items)
        ]

    def get_item(self) -> Item:
        return self.project.items.visible().get(pk=self.kwargs["item_id"])

    def reply_with_item(self) -> Response:
        return Response(self.describe_items([self.get_item()])[0])


class ItemQuery(serializers.Serializer):
    id = serializers.CharField(required=False)
    excerpt = serializers.IntegerField(required=False, min_value=1, help_text="Cut each text to so many characters.")


def _answers_field() -> serializers.ChoiceField:
    help_text = "`keep` the answers, gold and verdict of an item whose shown contents change, or `set_aside` them."
    return serializers.ChoiceField([KEEP, SET_ASIDE], default=KEEP, help_text=help_text)


class ConflictQuery(serializers.Serializer):
    on_conflict = serializers.ChoiceField(
        ["refuse", "update"], default="refuse", help_text="What an id that is there with other contents does."
    )
    answers = _answers_field()


class Items(ItemEndpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS
    parser_classes = [JSONParser, StorableMultiPartParser]

    @extend_schema(parameters=[ItemQuery], responses=ItemOut(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        items, given = self.project.items.visible().order_by("pk"), self.read_input(ItemQuery)
        page = list(self.paginate_queryset(items.filter(key=given["id"]) if given.get("id") else items) or ())
        for item in page if "excerpt" in given else ():
            item.data = {name: shorten(str(text), given["excerpt"]) for name, text in item.data.items()}
        return self.get_paginated_response(self.describe_items(page))

    @extend_schema(
        parameters=[ConflictQuery],
        request={"application/json": NewItem(many=True), "multipart/form-data": ItemFiles},
        responses={202: JobOut},
    )
    def post(self, request: Request, project_id: int) -> Response:
        """A list of items, a table, or files to show. By default `id` is the key, and `text` and `image` are shown."""
        query = ConflictQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        update = query.validated_data["answers"] if query.validated_data["on_conflict"] == "update" else ""
        if request.content_type.startswith("multipart"):
            given = self.read_input(ItemFiles)
            files, options, shown = given["file"], ReadingIn.options(given), given.get("shown")
            return self.reply_with_job(uploads.add_files(self.project, self.user, files, options, shown, update))
        # The body goes to the reader of JSON files as it is, which names the row of any fault.
        if not request.body.lstrip().startswith(b"["):
            raise Invalid(_('Send a JSON list such as [{"id": "1", "data": {"text": "…"}}], or a multipart file.'))
        files, options = [ContentFile(request.body, "items.json")], {"encoding": "utf-8"}
        return self.reply_with_job(uploads.add_files(self.project, self.user, files, options, None, update))


class ItemChange(serializers.Serializer):
    data = serializers.JSONField(  # type: ignore[assignment]
        default=dict, help_text="The columns to change. Null clears one; the others stay."
    )
    picture = serializers.FileField(default=None, help_text="In a multipart request.")
    file = serializers.FileField(default=None, help_text="In a multipart request: another file for `column`.")
    column = serializers.CharField(default="")
    priority = serializers.IntegerField(required=False, min_value=-priorities.HIGHEST, max_value=priorities.HIGHEST)
    answers = _answers_field()

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["file"]) != bool(attrs["column"]):
            raise serializers.ValidationError({"column": _("Send a file together with its column.")})
        files = {PICTURE_COLUMN: attrs["picture"], attrs["column"]: attrs["file"]}
        return attrs | {"files": {column: file for column, file in files.items() if file}}

    def validate_data(self, value: Any) -> dict[str, str]:
        check_storable(value)
        if not isinstance(value, dict) or not all(0 < len(name.strip()) <= LONGEST_COLUMN_NAME for name in value):
            raise serializers.ValidationError(_('Send an object of named columns, such as {"text": "…"}.'))
        return {name.strip(): json_records.to_text(cell) for name, cell in value.items()}


class ChangedItem(ItemOut):
    notices = serializers.ListField(child=serializers.CharField(), help_text="What became of the answers.")


class OneItem(ItemEndpoint):
    rule, reading_rule = Rule.MANAGES, Rule.REVIEWS
    parser_classes = [StorableJsonParser, StorableMultiPartParser]

    @extend_schema(responses=ItemOut)
    def get(self, request: Request, project_id: int, item_id: int) -> Response:
        return self.reply_with_item()

    @extend_schema(request=ItemChange, responses=ChangedItem)
    def patch(self, request: Request, project_id: int, item_id: int) -> Response:
        """Change columns, or replace the picture or another file."""
        item, given = self.get_item(), self.read_input(ItemChange)
        columns = given["data"] | (priorities.write(self.project, given["priority"]) if "priority" in given else {})
        notices = item_editing.edit_item(self.project, self.user, item, columns, given["files"], given["answers"])
        return Response(self.describe_items([self.get_item()])[0] | {"notices": notices})

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        """Remove the item. Its answers no longer count, but stay on record and stay paid."""
        item_editing.remove_item(self.project, self.user, Item.on_record.visible().get(project=project_id, pk=item_id))
        return Response(status=204)


class Removal(serializers.Serializer):
    ids = serializers.ListField(child=serializers.CharField(), required=False)
    file = serializers.FileField(required=False, help_text="A table with an id column, in a multipart request.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs.get("ids")) == bool(attrs.get("file")):
            raise serializers.ValidationError({"ids": _("Give either ids or a file.")})
        return attrs


class RemoveItems(Endpoint):
    rule = Rule.MANAGES
    parser_classes = [StorableJsonParser, StorableMultiPartParser]

    @extend_schema(request=Removal, responses={202: JobOut})
    def post(self, request: Request, project_id: int) -> Response:
        """Remove many items by their `id`. The job's notices say what became of their answers."""
        given = self.read_input(Removal)
        upload = item_editing.store_list(given.get("ids", []), given.get("file"))
        return self.reply_with_job(item_editing.start_removal(self.project, self.user, upload))


class VerdictIn(serializers.Serializer):
    value = serializers.DictField(help_text="In the shape of an answer.")
    audit = serializers.BooleanField(default=False, help_text="The item was drawn by `review/audit/`.")
    token = serializers.CharField(default="", help_text="The id that workers saw. 409 if the item was replaced since.")
    replaces = serializers.DictField(
        required=False, allow_null=True, help_text="The verdict that you saw, or null. If there is another now, 409."
    )


class PartQuery(serializers.Serializer):
    question = serializers.CharField(default="", help_text="Only this question's.")


class ItemVerdict(ItemEndpoint):
    rule = Rule.REVIEWS

    @extend_schema(request=VerdictIn, responses=ItemOut)
    def put(self, request: Request, project_id: int, item_id: int) -> Response:
        given = self.read_input(VerdictIn)
        if given["token"]:
            check_not_replaced(self.get_item(), given["token"])
        review.give_verdict(
            self.project, self.user, self.get_item(), given["value"], given["audit"], given.get("replaces", ...)
        )
        return self.reply_with_item()

    @extend_schema(parameters=[PartQuery], responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        review.withdraw_verdict(self.project, self.user, self.get_item(), request.query_params.get("question", ""))
        return Response(status=204)


class GoldIn(serializers.Serializer):
    value = serializers.DictField(required=False, help_text="By default, the item's present label.")
    explanation = serializers.CharField(default="", allow_blank=True, help_text="Makes it a training item.")


class ItemGold(ItemEndpoint):
    rule = Rule.MANAGES

    @extend_schema(request=GoldIn, responses=ItemOut)
    def put(self, request: Request, project_id: int, item_id: int) -> Response:
        review.set_gold(self.project, self.get_item(), **self.read_input(GoldIn), user=self.user)
        return self.reply_with_item()

    @extend_schema(parameters=[PartQuery], responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        review.clear_gold(self.project, self.get_item(), self.user, request.query_params.get("question", ""))
        return Response(status=204)


class ItemFlags(ItemEndpoint):
    rule = Rule.REVIEWS

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, item_id: int) -> Response:
        review.dismiss_flags(self.get_item(), self.user)
        return Response(status=204)


class ReviewQueue(ItemEndpoint):
    rule = Rule.REVIEWS

    @extend_schema(parameters=[PartQuery], responses={200: ItemOut, 204: None})
    def get(self, request: Request, project_id: int, queue: str) -> Response:
        """The next item to give a verdict on. The audit is blind: its item comes without a result."""
        run, question = self.project.runs.succeeded().first(), request.query_params.get("question", "")
        if question and queue == "doubtful":
            item = review.next_for_question(self.project, run, question)
        else:
            item = review.next_to_review(self.project, run, queue)
        if item is None:
            return Response(status=204)
        blind: dict[str, Any] = {"result": None, "confidence": None, "decided_by": None, "parts": []}
        return Response(self.describe_items([item])[0] | (blind if queue == "audit" else {}))
