"""What a model is asked about a project's items, and how its reply becomes an answer."""

import hashlib
import math
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.answers.predictions import keep_likeliest
from tasks_app.exchange.chat import completions, prompts
from tasks_app.exchange.chat.chances import read_chances
from tasks_app.exchange.media.stored import read_stored
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Item, ModelEndpoint, ModelWorker, Project, Task
from tasks_app.storable import check_storable

MOST_EXAMPLES = 8
LONGEST_ITEM = 200_000
"""In characters."""
# For guessing the cost before a service has counted any tokens.
BYTES_PER_TOKEN, TOKENS_PER_MESSAGE, TOKENS_PER_PICTURE, TOKENS_PER_FIELD = 3.5, 10, 1500, 10


class Reading(NamedTuple):
    answer: dict[str, Any]
    confidence: float | None
    probabilities: dict[str, float] | None


def list_tasks(project: Project) -> QuerySet[Task]:
    """The tasks that a model may be asked. Training items are its examples, so they would be no test of it."""
    is_no_lesson = Q(item__gold__isnull=True) | Q(item__explanation="")
    return project.tasks.visible().filter(is_no_lesson, item__isnull=False)


def list_unanswered(model: ModelWorker) -> QuerySet[Task]:
    answers = Assignment.objects.filter(task=OuterRef("pk"), worker=model.worker_id)
    return list_tasks(model.project).filter(~Exists(answers))


class Prompt:
    """A project's instructions, questions and training items, as one endpoint gets them."""

    def __init__(self, project: Project, endpoint: ModelEndpoint) -> None:
        self.kind, self.endpoint = kind_of(project), endpoint
        self.questions = self.kind.list_model_questions()
        self.schema = prompts.build_schema(self.questions)
        self.opening = prompts.write_opening(project.instructions, self.questions, self._list_examples())

    def is_up_to_date(self, project: Project, endpoint: ModelEndpoint) -> bool:
        told = ("instructions", "instructions_version", "settings", "shown_columns", "displays")
        is_same = all(getattr(project, name) == getattr(self.kind.project, name) for name in told)
        return is_same and endpoint.reads_pictures == self.endpoint.reads_pictures

    def _list_examples(self) -> list[prompts.Example]:
        lessons = self.kind.project.items.visible().filter(gold__isnull=False).exclude(explanation="")
        examples = []
        for item in lessons.select_related("verdict").order_by("pk")[:MOST_EXAMPLES]:
            gold = self.kind.follow_options(item.gold)
            is_overruled = hasattr(item, "verdict") and self.kind.follow_options(item.verdict.value) != gold
            with suppress(Invalid):
                if not is_overruled:
                    fields = self.kind.answer_for_model(gold)
                    examples.append(prompts.Example(self._show(item), fields, item.explanation))
        return examples

    def _show(self, item: Item) -> prompts.Shown:
        """Raise `Invalid` if the item cannot be put to this model."""
        data, files = self.kind.shown_data(item.data), self.kind.project.select_shown_files(item.media).values()
        if not self.kind.can_show(item.data, item.media):
            raise Invalid(_("The item has nothing to show."))
        if any(media["type"] != "picture" or not self.endpoint.reads_pictures for media in files):
            raise Invalid(_("The item has a picture or another file that this model cannot read."))
        if len(prompts.quote(data)) > LONGEST_ITEM:
            raise Invalid(_("The item is too long to send to a model."))
        try:
            return prompts.Shown(data, [prompts.encode_picture(b"".join(read_stored(m["shown"]))) for m in files])
        except OSError:
            raise Invalid(_("The item's picture cannot be opened.")) from None

    def write_messages(self, item: Item) -> list[prompts.Message]:
        return [*self.opening, prompts.write_item(self._show(item))]

    def guess_cost(self, messages: list[prompts.Message]) -> Decimal:
        size, pictures = prompts.measure(messages)
        read = size / BYTES_PER_TOKEN + TOKENS_PER_MESSAGE * len(messages) + TOKENS_PER_PICTURE * pictures
        return self.endpoint.price(round(read), TOKENS_PER_FIELD * (len(self.questions) + 1))

    def bound_cost(self, messages: list[prompts.Message], endpoint: ModelEndpoint) -> Decimal:
        """The most that a call can cost, at the endpoint's present prices. A token is at least one byte."""
        size, pictures = prompts.measure(messages)
        read = size + len(prompts.quote(self.schema)) + TOKENS_PER_MESSAGE * len(messages)
        return endpoint.price(read + TOKENS_PER_PICTURE * pictures, endpoint.longest_reply)

    def digest(self, messages: list[prompts.Message], endpoint: ModelEndpoint) -> str:
        return hashlib.sha256(prompts.quote([endpoint.model, endpoint.longest_reply, messages]).encode()).hexdigest()

    def read(self, completion: completions.Completion, item: Item) -> Reading:
        """Raise `Invalid` unless a person could have given this answer."""
        fields = completions.read_fields(completion.text, self.questions)
        if fields is None and completion.is_cut_off:
            raise Invalid(_("The reply was cut off. An admin can allow this model longer replies."))
        if fields is None:
            raise Invalid(_("The reply is not an answer: “%(text)s”") % {"text": completions.shorten(completion.text)})
        check_storable(fields)
        given = {each.name: fields[each.name] for each in self.questions if fields.get(each.name) not in (None, "")}
        answer = self.kind.clean_answer(self.kind.answer_from_model(given), item, {})
        chosen = self.kind.answer_for_model(answer)
        closed = [each for each in self.questions if each.options and chosen.get(each.name) is not None]
        tables = [(each, read_chances(completion.tokens, each) or {}) for each in closed]
        chances = {
            each.prefix + option: p for each, table in tables for option, p in (keep_likeliest(table) or {}).items()
        } or None
        if not tables or not all(table for _question, table in tables):
            return Reading(answer, completions.read_stated_confidence(fields, self.questions), chances)
        return Reading(answer, min(math.prod(table.get(chosen[each.name], 0) for each, table in tables), 1), chances)
