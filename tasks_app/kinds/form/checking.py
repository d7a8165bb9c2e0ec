"""Checking what workers, reviewers and files give as the answer to a form."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.tables.json_records import to_text
from tasks_app.kinds.answer_fields import only_keys
from tasks_app.kinds.base import Answer
from tasks_app.kinds.form.questions import Questions, Replies, naming


def clean_answer(questions: Questions, answer: Answer, by_reviewer: bool) -> Answer:
    """A reviewer may leave out any question, and decides no comments."""
    values, others = only_keys(answer, "answers", "other").get("answers"), answer.get("other") or {}
    if not isinstance(values, dict) or not isinstance(others, dict):
        raise Invalid(_('Expected an object such as {"answers": {"name of a question": …}}.'), field="answer")
    replies: Replies = {}
    for name in {**values, **others}:
        question = questions.find(name)
        reply = question.clean(values.get(name), others.get(name), by_reviewer or not question.is_required)
        if reply is not None:
            replies[question.name] = reply
    return questions.join(_check_known(questions, replies) if by_reviewer else _check_asked(questions, replies))


def _check_asked(questions: Questions, replies: Replies) -> Replies:
    shown = questions.list_shown(replies)
    for name in shown:
        if questions[name].is_required and name not in replies:
            with naming(name):
                raise Invalid(_("It needs an answer."), field="answer")
    return _keep_only(questions, shown, replies)


def _check_known(questions: Questions, replies: Replies) -> Replies:
    replies = {name: reply for name, reply in replies.items() if questions[name].is_inferred}
    if not (replies := _keep_only(questions, questions.drop_ruled_out(replies), replies)):
        raise Invalid(_("Answer at least one question that is not a comment."), field="answer")
    return replies


def _keep_only(questions: Questions, names: Collection[str], replies: Replies) -> Replies:
    """Refuse a reply to any other question, unless it is an empty selection."""
    for name, reply in replies.items():
        if name not in names and questions[name].get_value(reply) != []:
            with naming(name):
                raise Invalid(_("The other answers hide this question, so it cannot have one."), field="answer")
    return {name: reply for name, reply in replies.items() if name in names}


def answer_from_rows(questions: Questions, rows: list[Sequence[Any]]) -> Answer | None:
    """A file's answers are taken as they were given, whatever is required or hidden here."""
    cells: dict[str, list[Sequence[Any]]] = defaultdict(list)
    for name, *values in rows:
        if name or any(values):
            cells[questions.find(name or "").name].append(values or [""])
    replies = {name: reply for name, each in cells.items() if (reply := questions[name].read_rows(each))}
    return questions.join(replies) if replies else None


def gold_from_text(questions: Questions, text: str) -> Answer:
    """A JSON object by question. Where only one question is inferred, the cell may be its label."""
    try:
        cells = json.loads(text)
    except (ValueError, RecursionError):
        cells = None
    if not isinstance(cells, dict):
        if len(questions.inferred) != 1:
            message = _("Give each question's gold in a column of its own, such as “gold.%(name)s”.")
            raise Invalid(message % {"name": next(iter(questions))})
        cells = {questions.inferred[0].name: text}
    elif isinstance(cells.get("answers"), dict):
        cells = cells["answers"]
    replies = {}
    for name, cell in cells.items():
        question = questions.find(name)
        if to_text(cell).strip():
            with naming(question.name):
                replies[question.name] = question.kind.gold_from_text(to_text(cell).strip())
    return questions.join(_check_known(questions, replies))
