"""Who gets the doubtful tasks first. Everyone is served from every band, so only the order differs."""

from django.db.models import F, Q, Sum

from inference.family import Result
from inference.routing import pick_best_workers
from tasks_app.models import Band, Project, Worker
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.bulk import as_sql_list, batches
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import budget

DOUBTFUL_FIRST = (Band.RETURNED, Band.DOUBTFUL, Band.FRESH)


def order_bands(worker: Worker) -> tuple[Band, ...]:
    # A stream's fresh tasks may never run out, and its doubtful items must still settle.
    project = worker.project
    return DOUBTFUL_FIRST if project.adaptive and (worker.takes_doubtful or project.stream) else WORK_BANDS


def choose_workers(project: Project, result: Result) -> None:
    """After a run, mark the best of those who can work here. Their leases then need no further statement."""
    if not project.adaptive:
        return
    people = project.workers.filter(user__isnull=False, status=Worker.Status.ACTIVE)
    ids = dict(people.values_list("name", "pk"))
    scores = result.workers[result.workers["worker"].isin(ids)]
    best = {ids[name] for name in pick_best_workers(scores)} if _can_afford_doubt(project) else set()
    marked = set(project.workers.filter(takes_doubtful=True).values_list("pk", flat=True))
    for takes_doubtful, changing in ((True, best - marked), (False, marked - best)):
        for batch in batches(sorted(changing)):
            with project_lock(project):
                Worker.objects.filter(pk__in=as_sql_list(batch)).update(takes_doubtful=takes_doubtful)


def _can_afford_doubt(project: Project) -> bool:
    """Whether the doubtful tasks can go first, and leave the fresh ones their answers and their share of the rest."""
    if project.budget is None:
        return True
    tasks, left = project.tasks.visible().filter(band__in=WORK_BANDS), project.budget - budget.count_used(project)
    room = F("cap") - F("taken")
    places = tasks.filter(taken__lt=F("cap")).aggregate(
        all=Sum(room, default=0), fresh=Sum(room, filter=Q(band=Band.FRESH), default=0)
    )
    return left >= places["all"] and left * tasks.count() * project.first_cap >= project.budget * places["fresh"]
