"""Demo projects, one of each kind and a finished one. Their items are generated, and their workers are simulated."""

import threading
from collections.abc import Callable

from django.db import connection

from tasks_app.demo import boards, documents, finished, names, preferences, replies, reviews, shapes
from tasks_app.demo.building import Builder, create_locked_user
from tasks_app.models import Role, User

OWNER = "demo-requester"


def create(tell: Callable[[str], None]) -> None:
    """Once. The owner can never sign in: admins see every project."""
    if User.objects.filter(username=OWNER).exists():
        return
    tell("Making the demo projects…")
    owner = create_locked_user(OWNER, Role.REQUESTER)
    for build in (shapes.build, boards.build, documents.build, reviews.build_ratings, reviews.build_topics):
        build(Builder(owner))
    replies.build(Builder(owner))
    names.build(Builder(owner))
    preferences.build(Builder(owner))
    # It takes as long as all the others, so it is made while the admin creates their account.
    threading.Thread(target=_build_finished_project, args=[owner], daemon=True).start()


def _build_finished_project(owner: User) -> None:
    try:
        finished.build(Builder(owner))
    finally:
        connection.close()
