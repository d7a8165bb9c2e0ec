"""Demo projects, one of each kind and a finished one. Their items are generated, and their workers are simulated."""

import threading
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.db import connection

from tasks_app.demo import boards, documents, finished, names, preferences, replies, reviews, shapes
from tasks_app.demo.building import Builder, create_locked_user
from tasks_app.models import Role, User
from tasks_app.services.ops import deletion

OWNER = "demo-requester"
Build = Callable[[Builder], None]
QUICK_BUILDS: list[Build] = [
    shapes.build,
    boards.build,
    documents.build,
    reviews.build_ratings,
    reviews.build_topics,
    replies.build,
    names.build,
    preferences.build,
]


def create(tell: Callable[[str], None]) -> None:
    """Make the demo once, or go on where the server was stopped. The owner can never sign in: admins see it all."""
    # Until the demo is whole, this file lists the ids of the projects that are.
    progress: Path = settings.DATA_DIR / "demo-progress"
    if not User.objects.filter(username=OWNER).exists():
        progress.parent.mkdir(parents=True, exist_ok=True)
        progress.write_text("")
    if not progress.exists():
        return
    tell("Making the demo projects…")
    owner, whole = create_locked_user(OWNER, Role.REQUESTER), progress.read_text().split()
    for half_made in owner.projects.filter(deleted_at=None).exclude(pk__in=whole):
        deletion.delete(half_made, owner)
    for build in QUICK_BUILDS[len(whole) :]:
        build(builder := Builder(owner))
        with progress.open("a") as file:
            print(builder.project.pk, file=file)
    # It takes as long as all the others, so it is made while the admin creates their account.
    threading.Thread(target=_build_finished_project, args=[owner, progress], name="demo", daemon=True).start()


def _build_finished_project(owner: User, progress: Path) -> None:
    try:
        finished.build(Builder(owner))
        progress.unlink()
    finally:
        connection.close()
