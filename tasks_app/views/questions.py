"""For requesters and reviewers: what workers have asked, and the versions of the instructions."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _

from tasks_app.models import Project
from tasks_app.services.people.access import Rule
from tasks_app.services.work import instructions, questions
from tasks_app.services.work.differences import compare_markdown
from tasks_app.views.base import POST, Request, page, paginate, parse_int, redirect_back, render_project_page

QUESTIONS_PER_PAGE = 20
VERSIONS_PER_PAGE = 10


@page(Rule.REVIEWS)
def question_list(request: Request, project: Project) -> HttpResponse:
    shown = paginate(request, questions.list_for_reviewers(project), QUESTIONS_PER_PAGE)
    unanswered = project.worker_questions.unanswered().count()
    context = {"page": shown, "subjects": questions.find_subjects(list(shown)), "unanswered": unanswered}
    return render_project_page(request, project, "questions", "questions", **context)


@page(Rule.REVIEWS, POST)
def reply(request: Request, project: Project, question_id: int) -> HttpResponse:
    question = questions.reply(project, question_id, request.user, request.POST.get("reply", ""))
    messages.success(request, _("Your reply to %(worker)s is sent.") % {"worker": question.worker.name})
    return redirect_back(request)


@page(Rule.REVIEWS)
def instruction_versions(request: Request, project: Project) -> HttpResponse:
    versions = instructions.list_versions(project)
    pages = Paginator(list(zip(versions, [*versions[1:], None], strict=True)), VERSIONS_PER_PAGE)
    wanted = parse_int(request.GET.get("version"), project.instructions_version)
    shown = pages.get_page(request.GET.get("page") or (project.instructions_version - wanted) // VERSIONS_PER_PAGE + 1)
    rows = [(each, compare_markdown(earlier.text, each.text) if earlier else []) for each, earlier in shown]
    return render_project_page(request, project, "instructions", "questions", page=shown, versions=rows)
