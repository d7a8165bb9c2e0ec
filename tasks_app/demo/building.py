"""A demo project goes in through the same services as anyone's."""

import io
from typing import Any

import pandas as pd
from django.core.files.base import ContentFile
from django.db import transaction
from PIL import Image

from tasks_app.models import Project, User, Worker
from tasks_app.services.imports import uploads
from tasks_app.services.imports.answer_import import start_answer_import
from tasks_app.services.ops import jobs
from tasks_app.services.ops.files import store_upload
from tasks_app.services.people import accounts
from tasks_app.services.work import projects

NOTE = "\n\n*This is a demo. Its items are generated, and the answers already here are simulated.*"


@transaction.atomic
def create_locked_user(name: str, role: str) -> User:
    """An account that can never sign in. An earlier attempt at the demo may have made it."""
    if made := User.objects.filter(username=name, is_active=False).first():
        return made
    user = accounts.create_user(name, role)
    user.is_active = False
    user.save()
    return user


class Builder:
    project: Project

    def __init__(self, owner: User) -> None:
        self.owner = owner

    def start(self, kind: str, title: str, instructions: str, **fields: Any) -> None:
        fields |= {"title": f"Demo: {title}", "instructions": instructions + NOTE, "access": Project.Access.OPEN}
        self.project = projects.create_project(self.owner, kind, **fields)

    def add_table(self, items: pd.DataFrame) -> None:
        self._add([ContentFile(items.to_csv(index=False).encode(), "items.csv")])

    def add_pictures(self, pictures: dict[str, Image.Image]) -> None:
        files = []
        for name, picture in pictures.items():
            picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
            files.append(ContentFile(buffer.getvalue(), name))
        self._add(files)

    def _add(self, files: list[Any]) -> None:
        uploads.add_files(self.project, self.owner, files, {"encoding": "utf-8"}, None)
        self.work_off()

    def finish(self, answers: pd.DataFrame) -> None:
        numbers = {name: f"simulated-{number:02}" for number, name in enumerate(answers["worker"].unique(), 1)}
        self.add_answers(answers.assign(worker=answers["worker"].map(numbers)), "simulated answers.csv")
        projects.publish(self.project)

    def add_answers(self, answers: pd.DataFrame, name: str, origin: str = Worker.Origin.SIMULATED) -> None:
        upload = store_upload(ContentFile(answers.to_csv(index=False).encode(), name))
        start_answer_import(self.project, self.owner, upload, {"encoding": "utf-8"}, origin=origin)
        self.work_off()

    def work_off(self) -> None:
        while job := self.project.jobs.filter(state__in=["queued", "running"]).order_by("pk").first():
            if error := jobs.wait_for_job(job).error:
                raise RuntimeError(error)
