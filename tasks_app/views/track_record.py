"""People, and each one's work across the projects that the viewer manages or reviews."""

from statistics import fmean

from django.http import HttpResponse
from django.shortcuts import render

from tasks_app.services.ops.bulk import reading_by_index
from tasks_app.services.people.access import Rule
from tasks_app.services.results import track_record
from tasks_app.views.base import Request, page, paginate
from tasks_app.views.quality import Quality, describe_quality


@page(Rule.MEMBER)
def people(request: Request) -> HttpResponse:
    found = track_record.list_people(request.user).filter(username__icontains=request.GET.get("q", "").strip())
    shown = paginate(request, found)
    context = {"tab": "people", "page": shown, "rows": track_record.summarise(request.user, list(shown))}
    return render(request, "people/people.html", context)


def _describe_marks(marks: list[float]) -> Quality | None:
    return describe_quality(fmean(marks), len(marks), None) if marks else None


@page(Rule.OWN)
@reading_by_index()
def person(request: Request, person_id: int) -> HttpResponse:
    viewer = request.user
    found = track_record.list_people(viewer).get(pk=person_id)
    (summary,) = track_record.summarise(viewer, [found])
    shown = paginate(request, track_record.list_workers(viewer, found), 25)
    records = track_record.describe_projects(viewer, list(shown))
    weeks = track_record.list_weeks(viewer, summary)
    held = found.qualifications.filter(withdrawn_at=None).select_related("qualification")
    context = {
        "tab": "people",
        "summary": summary,
        "page": shown,
        "records": [
            (each, each.score and describe_quality(each.score.quality, each.score.answers, each.score.details))
            for each in records
        ],
        "weeks": [(week, _describe_marks(week.gold_marks), _describe_marks(week.agreements)) for week in weeks],
        "sample": track_record.SAMPLE_PER_WEEK,
        "pay": track_record.sum_pay(viewer, found),
        "qualifications": held.order_by("qualification__name") if viewer.is_requester else [],
    }
    return render(request, "people/person.html", context)
