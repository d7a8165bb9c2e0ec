"""What a requester sees before publishing: a task as workers will get it, and what the project may cost."""

import hashlib
import json
from typing import Any

from tasks_app.kinds import kind_of
from tasks_app.models import Band, Project
from tasks_app.services.results.dashboard import Progress
from tasks_app.services.work import answering, projects


def describe_draft(project: Project, progress: Progress) -> dict[str, Any]:
    """For `projects/_steps.html`."""
    may_cost_less = project.lowest_cap and progress.cost_to_finish < progress.cost_at_most
    return {
        "has_items": project.items.visible().exists(),
        "obstacle": projects.explain_why_not_ready(project),
        "cost_at_least": progress.cost_to_finish if may_cost_less else None,
        "has_checks": project.tasks.visible().filter(band__in=[Band.GOLD, Band.TRAINING]).exists(),
        "first_task": _describe_first_task(project),
    }


def _describe_first_task(project: Project) -> dict[str, Any] | None:
    if not (task := project.tasks.visible().order_by("pk").first()):
        return None
    kind = kind_of(project)
    items = answering.describe_items(kind, task.items, kind.layout.arrange(task, 0))
    data = {"kind": project.kind, "settings": project.settings, "items": items}
    # The page refreshes itself, and draws the task again only when this changes.
    return {"data": data, "digest": hashlib.sha256(json.dumps(data).encode()).hexdigest()[:12]}
