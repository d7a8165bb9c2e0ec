"""Workers' questions and their replies, and the versions of the instructions."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tasks_app.api.base import Endpoint
from tasks_app.api.serializers import LARGEST_ID
from tasks_app.models import WorkerQuestion
from tasks_app.services.people.access import Rule
from tasks_app.services.work import answering, instructions, questions

MOST_READ_AT_ONCE = 100


class OwnQuestion(serializers.Serializer):
    id = serializers.IntegerField(source="question.pk")
    assignment = serializers.IntegerField(source="assignment.pk", default=None, help_text="The lease's `id`.")
    text = serializers.CharField(source="question.text")
    asked_at = serializers.DateTimeField(source="question.asked_at")
    reply = serializers.CharField(source="question.reply", help_text="Blank until there is one.")
    replied_at = serializers.DateTimeField(source="question.replied_at", allow_null=True)
    read_at = serializers.DateTimeField(source="question.read_at", allow_null=True)


class QuestionOut(OwnQuestion):
    worker = serializers.IntegerField(source="question.worker_id")
    task = serializers.IntegerField(source="question.task_id")
    items = serializers.SerializerMethodField(help_text="The ids of the task's items.")
    replied_by = serializers.CharField(source="question.replied_by")

    def get_items(self, subject: Any) -> list[str]:
        return [item.key for item in subject.items]


class QuestionIn(serializers.Serializer):
    text = serializers.CharField(help_text="Up to 1,000 characters.")


class ReplyIn(serializers.Serializer):
    text = serializers.CharField(help_text="Up to 5,000 characters.")
    replaces = serializers.CharField(
        default=None, allow_blank=True, help_text="The reply as you last saw it, or blank. 409 if it has changed since."
    )


class QuestionEndpoint(Endpoint):
    def reply_with_question(self, question: WorkerQuestion, serializer: Any, status: int = 200) -> Response:
        return Response(serializer(questions.find_subjects([question])[0]).data, status)

    def reply_with_questions(self, rows: Any, serializer: Any) -> Response:
        subjects = questions.find_subjects(self.paginate_queryset(rows) or [])
        return self.get_paginated_response(serializer(subjects, many=True).data)


class Ask(QuestionEndpoint):
    rule = Rule.OWN

    @extend_schema(request=QuestionIn, responses={201: OwnQuestion})
    def post(self, request: Request, assignment_id: int) -> Response:
        """Ask about a task that you were given. You keep your lease. Safe to repeat."""
        assignment = answering.get_own_assignment(self.user, assignment_id)
        question = questions.ask(assignment, self.user, self.read_input(QuestionIn)["text"])
        return self.reply_with_question(question, OwnQuestion, 201)


class OwnQuestions(QuestionEndpoint):
    rule = Rule.WORKS

    @extend_schema(responses=OwnQuestion(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Your questions with their replies, newest first."""
        return self.reply_with_questions(questions.list_own(self.user).filter(project=self.project), OwnQuestion)


class QuestionQuery(serializers.Serializer):
    unanswered = serializers.BooleanField(default=False, help_text="Only those without a reply.")


class Questions(QuestionEndpoint):
    rule = Rule.REVIEWS

    @extend_schema(parameters=[QuestionQuery], responses=QuestionOut(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Workers' questions: the unanswered first, oldest first, and then the latest replies."""
        rows, only_unanswered = questions.list_for_reviewers(self.project), self.read_input(QuestionQuery)["unanswered"]
        return self.reply_with_questions(rows.unanswered() if only_unanswered else rows, QuestionOut)


class Reply(QuestionEndpoint):
    rule = Rule.REVIEWS

    @extend_schema(request=ReplyIn, responses=QuestionOut)
    def put(self, request: Request, project_id: int, question_id: int) -> Response:
        """Give or correct the reply. Only the worker who asked sees it."""
        question = questions.reply(self.project, question_id, self.user, **self.read_input(ReplyIn))
        return self.reply_with_question(question, QuestionOut)


class ShownReply(serializers.Serializer):
    id = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, help_text="The question's.")
    replied_at = serializers.DateTimeField()


class NewsOut(serializers.Serializer):
    instructions_version = serializers.IntegerField()
    instructions_read = serializers.IntegerField(allow_null=True, help_text="The version that you last read.")
    new_replies = ShownReply(many=True)
    unanswered = serializers.IntegerField(help_text="How many of your questions have no reply yet.")


class News(Endpoint):
    rule = Rule.WORKS

    @extend_schema(responses=NewsOut)
    def get(self, request: Request, project_id: int) -> Response:
        """Whether there are instructions or replies that you have not read."""
        own = questions.list_own(self.user).filter(project=self.project)
        news = {
            "instructions_version": self.project.instructions_version,
            "instructions_read": instructions.get_version_read(self.project.workers.filter(user=self.user).first()),
            "new_replies": own.with_new_reply(),
            "unanswered": own.unanswered().count(),
        }
        return Response(NewsOut(news).data)


class ReadNews(serializers.Serializer):
    instructions_version = serializers.IntegerField(default=None)
    replies = serializers.ListField(child=ShownReply(), default=list, max_length=MOST_READ_AT_ONCE)


class MarkNewsRead(Endpoint):
    rule = Rule.WORKS

    @extend_schema(request=ReadNews, responses={204: None})
    def post(self, request: Request, project_id: int) -> Response:
        """Say which version of the instructions, or which replies, you have read. Safe to repeat."""
        given, worker = self.read_input(ReadNews), self.project.workers.filter(user=self.user).first()
        if worker and given["instructions_version"] is not None:
            instructions.note_read(worker, given["instructions_version"])
        questions.note_replies_read(self.user, self.project, [(r["id"], r["replied_at"]) for r in given["replies"]])
        return Response(status=204)


class InstructionsVersion(serializers.Serializer):
    version = serializers.IntegerField()
    text = serializers.CharField()
    written_at = serializers.DateTimeField()
    written_by = serializers.CharField(help_text="Blank for the first version.")


class Instructions(Endpoint):
    rule = Rule.REVIEWS

    @extend_schema(responses=InstructionsVersion(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Every version of the instructions, newest first."""
        versions: Any = instructions.list_versions(self.project)
        return self.reply_with_page(versions, InstructionsVersion)
