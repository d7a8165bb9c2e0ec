"""The team pages and calls with 10,000 simulated workers and 1,000 projects: `python -m benchmarks.teams`.

It runs in this process, on SQLite or, with DATABASE_URL, in a new database on that server.
"""

import os
import random
import tempfile
import time
from datetime import timedelta
from pathlib import Path
from typing import Any

import django

from benchmarks.stack import Stack

PEOPLE, PROJECTS, WORKERS_PER_PROJECT, TASKS_PER_PROJECT, ANSWERS_EACH = 10_000, 1_000, 100, 20, 3
YES = {"label": "yes"}


def build_site() -> Any:
    """Everyone is in one group and has passed the first project's test. The first person did every task of all."""
    from django.utils import timezone

    from tasks_app import models
    from tasks_app.services.ops.bulk import insert
    from tasks_app.services.work.projects import create_project

    draw, now = random.Random(0), timezone.now()
    owner = models.User.objects.create(username="owner", role="requester")
    people = insert(models.User, ["username"], [[f"simulated-{n}"] for n in range(PEOPLE)], password="!")
    group = models.Group.objects.create(name="Everyone", owner=owner)
    insert(models.GroupMember, ["user_id"], [[pk] for pk in people], group_id=group.pk)
    models.Qualification.objects.create(name="Tested", owner=owner)
    for number in range(PROJECTS):
        fields = {"state": "open", "settings": {"options": ["yes", "no"]}}
        project = create_project(owner, "choice", title=str(number), test_tasks=int(not number), **fields)
        project.group_access.create(group=group)
        own = {"project_id": project.pk}
        keys = [[str(n), YES if n < ANSWERS_EACH else None] for n in range(TASKS_PER_PROJECT)]
        items = insert(models.Item, ["key", "gold"], keys, **own)
        tasks = insert(models.Task, ["item_id"], [[pk] for pk in items], cap=3, **own)
        users = [people[0], *draw.sample(people[1:], WORKERS_PER_PROJECT - 1)] if number else people
        names = [[pk, str(pk)] for pk in users]
        workers = insert(models.Worker, ["user_id", "name"], names, through_team=True, **own)
        pairs = [
            (worker, task) for worker in workers for task in tasks[: ANSWERS_EACH if worker > workers[0] else None]
        ]
        at = now - timedelta(weeks=number % 12)
        given = {"state": "submitted", "answer": YES, "seconds": 5, "submitted_at": at, "expires_at": at}
        given |= {"purpose": "work" if number else "test", "reward": 1, "currency": "USD"}
        insert(models.Assignment, ["worker_id", "task_id"], pairs, **given, **own)
    return owner


def measure(owner: Any) -> None:
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    connection.cursor().execute("ANALYZE")
    (client := Client(SERVER_NAME="localhost")).force_login(owner)
    client.get("/groups/")
    pages = ["people/", "people/?page=200", "people/2/", "people/3/", "groups/", "groups/1/", "projects/1/share/"]
    requests: list[tuple[str, str, Any]] = [("get", path, None) for path in [*pages, "account/"]]
    requests += [
        ("post", "api/v1/projects/1/qualifications/", {"qualification": 1, "use": "granted"}),
        ("get", "qualifications/1/", None),
        ("delete", "api/v1/groups/1/members/2/", None),
        ("delete", "api/v1/projects/1/groups/1/", None),
    ]
    print(f"{connection.vendor}\n\n| Request | Statements | Seconds | Of this process's CPU |\n|---|---|---|---|")
    for method, path, body in requests:
        began, used = time.perf_counter(), time.process_time()
        with CaptureQueriesContext(connection) as queries:
            response = getattr(client, method)(f"/{path}", body, content_type="application/json")
        assert response.status_code < 300, (path, response.status_code)
        seconds = f"{time.perf_counter() - began:.2f} | {time.process_time() - used:.2f}"
        print(f"| `{method.upper()} {path}` | {len(queries)} | {seconds} |", flush=True)
    connection.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder), os.environ.get("DATABASE_URL", "")) as stack:
        stack.command("prepare")
        os.environ |= stack.environment | {"DJANGO_SETTINGS_MODULE": "crowdloom.settings"}
        django.setup()
        measure(build_site())


if __name__ == "__main__":
    main()
