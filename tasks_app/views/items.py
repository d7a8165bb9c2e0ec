"""Items with their answers and labels, and the review of them."""

from collections import defaultdict
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import connection
from django.db.models import F, Func, Q, TextField
from django.db.models.functions import Collate
from django.db.models.lookups import IContains
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.errors import Invalid
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind, Outcome
from tasks_app.models import Assignment, Item, Project, Run
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.people.access import Rule
from tasks_app.services.results import review
from tasks_app.services.results.outcomes import find_outcomes
from tasks_app.services.work import answering, drawing, item_changes, questions
from tasks_app.templatetags.crowdloom import kind_template
from tasks_app.views.base import POST, Request, page, parse_int, redirect_back, render_project_page
from tasks_app.views.quality import describe_quality

ITEMS_IN_LIST = 50
FEW_MATCHES = 5000
MOST_ANSWERS = 100
MOST_VERSIONS = 10
ANSWERS_IN_LIST = 8
MOST_SEARCHED_COLUMNS = 30


@page(Rule.REVIEWS)
def item_list(request: Request, project: Project) -> HttpResponse:
    kind, run = kind_of(project), project.runs.succeeded().defer("summary").first()
    items, query = project.items.visible().defer("features").order_by("pk"), request.GET.get("q", "").strip()
    found = items.filter(_match_any_column(project, query)) if query else items
    # A search reads every item, which should not happen once for the count and again for the page.
    few = list(found.order_by().values_list("pk", flat=True)[:FEW_MATCHES]) if query else None
    if few is not None and len(few) < FEW_MATCHES:
        found = items.filter(pk__in=as_sql_list(few))
    ids = found.values_list("pk", flat=True)
    if run and request.GET.get("order") == "doubt":
        labels = run.labels.filter(item__in=found.order_by()) if query else run.labels
        ids = labels.order_by("confidence", "item").values_list("item", flat=True)
    # Not the usual paginator: these are bare ids already, which the indexes hold.
    shown = Paginator(ids, ITEMS_IN_LIST).get_page(request.GET.get("page"))
    by_id = items.in_bulk(page_ids := list(shown))
    shown.object_list = [by_id[pk] for pk in page_ids if pk in by_id]
    outcomes, answers = find_outcomes(kind, run, list(shown)), defaultdict(list)
    given = Assignment.objects.in_force().filter(task__item__in=[item.pk for item in shown]).order_by("pk")
    for pk, answer in given.values_list("task__item", "answer"):
        answers[pk].append(answer)
    rows = [
        {
            "item": item,
            "text": drawing.make_excerpt(project, item),
            "answers": [kind.describe_briefly(answer) for answer in answers[item.pk][:ANSWERS_IN_LIST]],
            "more": max(len(answers[item.pk]) - ANSWERS_IN_LIST, 0),
            "outcome": (outcome := outcomes.get(item.pk)),
            "label": outcome and kind.describe_on(kind.answer_from_records(outcome.records), item),
        }
        for item in shown
    ]
    return render_project_page(
        request, project, "_item_rows" if request.htmx else "items", "items", page=shown, rows=rows, run=run
    )


def _match_any_column(project: Project, query: str) -> Q:
    """Search the id and the items' columns. A column's name is the requester's text, so it never enters a lookup."""
    names = sorted(project.columns, key=lambda name: name not in project.shown_columns)[:MOST_SEARCHED_COLUMNS]
    texts: list[Any] = [F("key"), *map(_ColumnText, names)]
    if connection.vendor == "postgresql" and all(each.isascii() or each.lower() == each.upper() for each in query):
        # Ignoring the case of ASCII letters alone is far quicker.
        texts = [Collate(text, "C") for text in texts]
    return Q(*(IContains(text, query) for text in texts), _connector=Q.OR)


class _ColumnText(Func):
    """A column of `Item.data` as text. Django's own key lookup takes a name such as “2024” for a place in a list."""

    output_field = TextField()

    def __init__(self, name: str) -> None:
        super().__init__("data")
        self.name = name

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        data, _parameters = compiler.compile(self.source_expressions[0])
        return f"(SELECT value FROM json_each({data}) WHERE key = %s)", [self.name]

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        data, _parameters = compiler.compile(self.source_expressions[0])
        return f"({data} ->> %s::text)", [self.name]


@stale.fact(Item, "known answers")
def _describe_known_answers(item: Item) -> dict[Any, Any]:
    kind, verdict = kind_of(item.project), getattr(item, "verdict", None)
    known = {_("Gold"): item.gold, _("Verdict"): verdict and verdict.value}
    return {name: answer and kind.describe_on(answer, item) for name, answer in known.items()}


@stale.fact(Item, "reports")
def _describe_reports(item: Item) -> dict[Any, Any]:
    return {_("Reported"): list(review.list_item_flags(item).order_by("pk").values_list("flag", flat=True))}


def build_verdict_form(
    kind: Kind, run: Run | None, item: Item, draft: Any = None, question: str = "", doubtful: list[str] | None = None
) -> dict[str, Any]:
    """With a `question`, the form asks about that part alone. Otherwise the `doubtful` parts start ticked."""
    reviewer = kind.verdict_kind(run)
    context = reviewer.arrange([item], 0) | {"by_reviewer": True, "question": question, "doubtful": doubtful}
    task = {"items": answering.describe_items(reviewer, [item], context)}
    replaces = item.verdict.value if hasattr(item, "verdict") else None
    data = {"kind": reviewer.name, "settings": reviewer.settings, "task": task, "draft": draft, "replaces": replaces}
    return {"item": item, "form_kind": reviewer, "form_data": data}


def _list_gold_parts(kind: Kind, item: Item, outcome: Outcome | None) -> list[tuple[str, bool]]:
    """The parts that can be gold, and whether each starts ticked: the gold, or else what a person decided, or all."""
    parts = kind.list_parts(outcome) if outcome and kind.has_parts else []
    gold = [name for name in kind.name_parts() if name and item.gold and kind.keep_parts(item.gold, [name])]
    ticked = gold or [part.question for part in parts if part.source == "verdict"]
    return [(name, name in ticked or not ticked) for name in dict.fromkeys([*(p.question for p in parts), *gold])]


def _list_doubtful_parts(kind: Kind, outcome: Outcome | None) -> list[str]:
    """The inferred parts that are under the target confidence, or else the least sure."""
    parts = kind.list_parts(outcome) if outcome and kind.has_parts else []
    inferred = sorted((part for part in parts if not part.is_known), key=lambda part: part.confidence)
    doubtful = [part for part in inferred if part.confidence < kind.project.target_confidence]
    return [part.question for part in doubtful or inferred[:1]]


def _item_context(kind: Kind, run: Run | None, item: Item, question: str = "") -> dict[str, Any]:
    outcome = find_outcomes(kind, run, [item]).get(item.pk)
    label = kind.answer_from_records(outcome.records) if outcome else None
    given = review.list_answers(item).exclude(answer__isnull=True, flag="").select_related("worker", "task")
    shown = list(given.order_by("pk")[:MOST_ANSWERS])
    scores = run.worker_scores.filter(worker__in=[each.worker_id for each in shown]) if run else []
    qualities = {each.worker_id: describe_quality(each.quality, each.answers, each.details) for each in scores}
    return {
        "other_columns": [name for name in kind.project.columns if name != PICTURE_COLUMN],
        "outcome": outcome,
        "label": label and kind.describe(label),
        "gold": item.gold and kind.describe(item.gold),
        "gold_parts": _list_gold_parts(kind, item, outcome),
        "answers": [(each, qualities.get(each.worker_id)) for each in shown],
        "reports": review.list_item_flags(item).select_related("worker").order_by("pk"),
        **build_verdict_form(kind, run, item, label, question, _list_doubtful_parts(kind, outcome)),
        **(kind.item_context(outcome) if outcome else {}),
    }


@page(Rule.REVIEWS)
def item(request: Request, project: Project, item_id: int) -> HttpResponse:
    found = Item.on_record.visible().get(project=project, pk=item_id)
    context = _item_context(kind_of(project), project.runs.succeeded().defer("summary").first(), found)
    context["earlier_versions"] = item_changes.list_earlier_versions(found)[:MOST_VERSIONS]
    context["worker_questions"] = questions.list_about_item(found)[:MOST_ANSWERS]
    if found.removed_at:
        context["present"] = project.items.visible().filter(key=found.key).first()
    return render_project_page(request, project, "removed_item" if found.removed_at else "item", "items", **context)


@page(Rule.REVIEWS)
def review_queue(request: Request, project: Project, queue: str = "doubtful") -> HttpResponse:
    if queue not in review.QUEUES or (queue == "audit" and not kind_of(project).known_answers_are_labels):
        raise Http404
    run, passed = project.runs.succeeded().defer("summary").first(), parse_int(request.GET.get("passed"))
    # Reloading draws the same item, so that a reviewer cannot pass over the hard ones.
    seed = f"{project.pk} {request.user.pk} {project.verdicts.count()}"
    if question := request.GET.get("question", "") if queue == "doubtful" else "":
        found = review.next_for_question(project, run, question, passed)
    else:
        found = review.next_to_review(project, run, queue, passed, seed)
    # The audit is blind: its page holds neither the label nor any answer.
    build_context = build_verdict_form if queue == "audit" else partial(_item_context, question=question)
    context = build_context(kind_of(project), run, found) if found else {}
    context["question"] = question
    counts = {"audit": review.measure_audit(project), "flags": review.list_flags(project).count()}
    context["telling"] = run.statistics.get("telling", ()) if run else ()
    if queue == "audit":
        context["last_audited"] = project.verdicts.filter(audit_score__isnull=False).order_by("pk").last()
    return render_project_page(request, project, "review", "review", queue=queue, passed=passed, **counts, **context)


@page(Rule.REVIEWS, POST)
def verdict(request: Request, project: Project, item_id: int) -> HttpResponse:
    found = project.items.visible().get(pk=item_id)
    if "withdraw" in request.POST:
        review.withdraw_verdict(project, request.user, found, request.POST.get("question", ""))
    else:
        review.dismiss_flags(found, request.user)
    return redirect_back(request)


@page(Rule.MANAGES, POST)
def gold(request: Request, project: Project, item_id: int) -> HttpResponse:
    found = project.items.visible().get(pk=item_id)
    if "clear" in request.POST:
        review.clear_gold(project, found, request.user)
    else:
        questions = request.POST.getlist("question") if kind_of(project).has_parts else None
        if questions == []:
            raise Invalid(_("Tick the questions whose labels are to be gold."))
        review.set_gold(project, found, None, request.POST.get("explanation", "").strip(), request.user, questions)
    messages.success(request, _("Saved."))
    return redirect(found)


@page(Rule.REVIEWS)
def results(request: Request, project: Project) -> HttpResponse:
    if not kind_template(kind_of(project), "results") or not kind_of(project).get_results_title():
        return redirect("items", project.pk)
    run = project.runs.succeeded().first()
    context = kind_of(project).results_context(run, request.GET) if run and run.summary else {}
    return render_project_page(request, project, "results", "results", run=run, **context)
