"""A worker's pages. The answering itself goes through the API."""

from decimal import Decimal
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Band, LedgerEntry, Project, Worker
from tasks_app.services.ops.bulk import reading_by_index
from tasks_app.services.people import balances, studies
from tasks_app.services.people.access import Rule
from tasks_app.services.people.balances import Balance
from tasks_app.services.work import allowance, answering, instructions, leasing, questions
from tasks_app.views.base import Request, page, paginate, parse_int

QUESTIONS_PER_PAGE = 20


def _count_tasks_left(project: Project, worker: Worker | None) -> int:
    """For a study's participant, no more than the study asks of them."""
    left, participation = leasing.count_tasks_left(project, worker), worker and allowance.get_participation(worker)
    if not worker or not participation or participation.invite.task_limit is None:
        return left
    answered = allowance.list_counted_tasks(worker).filter(state__in=Assignment.ANSWERED).count()
    return min(left, max(participation.invite.task_limit - answered, 0))


def _describe_offer(project: Project, worker: Worker | None) -> dict[str, Any]:
    newest = project.instructions_version
    return {
        "project": project,
        "kind": kind_of(project),
        "worker": worker,
        "left": _count_tasks_left(project, worker),
        "has_new_instructions": (instructions.get_version_read(worker) or newest) < newest,
    }


@page(Rule.SIGNED_IN)
def offers(request: Request) -> HttpResponse:
    projects = Project.objects.worked_by(request.user).filter(state__in=[Project.State.OPEN, Project.State.PAUSED])
    shown, joined = (
        paginate(request, projects.order_by("-pk"), 24),
        {w.project_id: w for w in request.user.workers.all()},
    )
    context = {
        "page": shown,
        "offers": [_describe_offer(project, joined.get(project.pk)) for project in shown],
        "new_replies": questions.count_new_replies(request.user),
    }
    return render(request, "work/offers.html", context)


def _needs_consent(request: Request, project: Project) -> bool:
    participation = studies.find_participation(request.user, project)
    return participation is not None and participation.needs_consent


@page(Rule.WORKS)
def briefing(request: Request, project: Project) -> HttpResponse:
    if _needs_consent(request, project):
        return redirect("consent", project.pk)
    worker = project.workers.filter(user=request.user).first()
    stage = worker.stage if worker and worker.leases_taken else Worker.Stage.TRAINING
    ready = project.tasks.filter(taken__lt=F("cap"), priority=0)
    context = _describe_offer(project, worker) | {
        "has_training": project.training
        and stage == Worker.Stage.TRAINING
        and ready.filter(band=Band.TRAINING).exists(),
        "has_test": project.test_tasks and stage != Worker.Stage.WORK and ready.filter(band=Band.GOLD).exists(),
        "changes": instructions.list_changes_since(project, instructions.get_version_read(worker)),
        "has_asked": questions.list_own(request.user).filter(project=project).exists(),
        "new_replies": [each for each in questions.count_new_replies(request.user) if each["project"] == project.pk],
    }
    return render(request, "work/briefing.html", context)


def _describe_news(request: Request, project: Project) -> dict[str, Any]:
    """`read` in the address is a version of the instructions that the worker has just read, but is not yet noted."""
    worker, newest = project.workers.filter(user=request.user).first(), project.instructions_version
    read = min(max(instructions.get_version_read(worker) or 0, parse_int(request.GET.get("read"))) or newest, newest)
    own = questions.list_own(request.user).filter(project=project)
    changes = instructions.list_changes_since(project, read)
    # Where a change was undone again, there is nothing to read.
    read = read if changes else newest
    return {
        "project": project,
        "changes": changes,
        "replies": questions.find_subjects(list(own.with_new_reply()[:QUESTIONS_PER_PAGE])),
        "has_asked": own.exists(),
        "for_script": {
            "instructions_read": read,
            "is_reading_noted": worker is not None and worker.instructions_read == read,
            "awaits_reply": own.unanswered().exists(),
        },
    }


@page(Rule.WORKS)
def work(request: Request, project: Project) -> HttpResponse:
    if _needs_consent(request, project):
        return redirect("consent", project.pk)
    data = {"kind": project.kind, "settings": project.settings, "project": project.pk, "user": request.user.pk}
    data |= {"may_amend": bool(project.amend_minutes), "settings_version": answering.digest_settings(project)}
    context = _describe_news(request, project)
    return render(request, "work/task.html", context | {"kind": kind_of(project), "data": data | context["for_script"]})


@page(Rule.WORKS)
def news(request: Request, project: Project) -> HttpResponse:
    """The part of the task page that has the instructions, their changes and new replies."""
    if _needs_consent(request, project):
        return redirect("consent", project.pk)
    return render(request, "work/_news.html", _describe_news(request, project))


@page(Rule.WORKS)
def own_questions(request: Request, project: Project) -> HttpResponse:
    own = questions.list_own(request.user).filter(project=project)
    # New replies come first, then the questions that wait, then the rest.
    shown = paginate(
        request,
        own.order_by(F("read_at").desc(nulls_first=True), F("replied_at").desc(nulls_last=True), "-pk"),
        QUESTIONS_PER_PAGE,
    )
    context = {"project": project, "page": shown, "subjects": questions.find_subjects(list(shown))}
    return render(request, "work/questions.html", context)


@page(Rule.REVIEWS)
def preview(request: Request, project: Project) -> HttpResponse:
    kind, place = kind_of(project), parse_int(request.GET.get("task"))
    tasks = project.tasks.visible().order_by("pk")
    task = tasks[place : place + 1].first() or tasks.first()
    if task is None:
        raise Conflict(kind.obstacle() or _("Add some items first."))
    items = answering.describe_items(kind, task.items, kind.layout.arrange(task, 0))
    data = {"kind": project.kind, "settings": project.settings, "preview": {"items": items}}
    return render(request, "work/task.html", {"project": project, "kind": kind, "data": data, "following": place + 1})


@page(Rule.REVIEWS)
def preview_question(request: Request, project: Project, question_id: int) -> HttpResponse:
    """The task that a worker asked about, as it was put to them."""
    kind, (subject,) = kind_of(project), questions.find_subjects([project.worker_questions.get(pk=question_id)])
    arranged = subject.assignment.context if subject.assignment else kind.layout.arrange(subject.question.task, 0)
    items = answering.describe_items(kind, subject.items, arranged)
    data = {"kind": project.kind, "settings": project.settings, "preview": {"items": items}}
    context = {"project": project, "kind": kind, "data": data, "question": subject.question}
    return render(request, "work/task.html", context)


def _sum_by_currency(books: list[Balance]) -> dict[str, dict[str, Decimal]]:
    """Only the currencies in which there is money. What was overpaid in one project is no debt to another."""
    totals: dict[str, dict[str, Decimal]] = {}
    for each in books:
        sums = {"owed": max(each.owed, balances.ZERO), "waiting": each.waiting_rewards, "paid": each.paid}
        if any(sums.values()):
            earlier = totals.get(each.currency, {})
            totals[each.currency] = {name: earlier.get(name, 0) + amount for name, amount in sums.items()}
    return totals


@page(Rule.SIGNED_IN)
@reading_by_index()
def earnings(request: Request) -> HttpResponse:
    workers = list(balances.list_own_workers(request.user))
    given = Assignment.objects.filter(worker__in=workers, state__in=Assignment.ANSWERED, expires_at__isnull=False)
    # Opening a new study proves little of who someone is, so a participant sees only that study's answers.
    given = given.filter(Q(participation=None) | Q(participation=F("worker__participation")))
    shown = paginate(request, given.select_related("project").order_by("-submitted_at", "-pk"))
    entries = LedgerEntry.objects.filter(worker__in=workers).exclude(type=LedgerEntry.Type.EARNING)
    books = [(worker, each) for worker, each in balances.sum_by_worker(workers) if each != Balance(each.currency)]
    context = {
        "books": Paginator(books, 50).get_page(request.GET.get("books")),
        "totals": _sum_by_currency([balance for _worker, balance in books]),
        "has_worked": bool(books or shown) or entries.exists(),
        "entries": Paginator(entries.select_related("project").order_by("-pk"), 20).get_page(
            request.GET.get("entries")
        ),
        "page": shown,
        "answers": [(each, kind_of(each.project).describe_own(each.answer)) for each in shown],
    }
    return render(request, "work/earnings.html", context)
