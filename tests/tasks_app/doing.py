"""The product through its API, in this process. Jobs run when `work_off` is called."""

import io
import secrets
from datetime import timedelta

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone
from PIL import Image
from rest_framework.test import APIClient

from tasks_app.models import Assignment, Job, Project
from tasks_app.services.ops import jobs
from tasks_app.services.people import accounts

OPTIONS = {"question": "Which?", "options": ["yes", "no"]}


class GuardedWrites:
    """Fails a job that writes in a transaction which has not first checked that the job is still its own."""

    def __init__(self):
        self.depth, self.guarded = len(connection.atomic_blocks), None

    def __call__(self, execute, sql, *rest):
        outermost = next(iter(connection.atomic_blocks[self.depth :]), None)
        if sql.startswith('UPDATE "tasks_app_job"') and '"attempt" ' in sql.partition("WHERE")[2]:
            self.guarded = outermost
        elif sql.startswith(("INSERT", "UPDATE", "DELETE")) and (outermost is None or outermost is not self.guarded):
            pytest.fail(f"A job wrote outside write_transaction: {sql[:200]}")
        return execute(sql, *rest)


def work_off():
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        with connection.execute_wrapper(GuardedWrites()):
            jobs.run_job(job.pk)


def picture(size=(200, 100), colour="green"):
    Image.new("RGB", size, colour).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def settings_fields(browser, path, **changes):
    """What the page for a project's settings would send, with some fields changed."""
    context = browser.get(path).context
    fields = {field.html_name: field.value() for name in ("form", "settings_form") for field in context[name]}
    return {name: value for name, value in (fields | changes).items() if value is not None}


def run_out(lease):
    Assignment.objects.filter(pk=lease["id"]).update(expires_at=timezone.now() - timedelta(seconds=1))


class Person:
    def __init__(self, role="worker", name=None):
        self.user = accounts.create_user(name or f"{role}-{secrets.token_hex(4)}", role)
        self.client = APIClient(headers={"Authorization": f"Token {accounts.create_token(self.user, 'test')[1]}"})

    def send(self, method, path, body=None):
        return getattr(self.client, method)(f"/api/v1/{path}", body, format="json")

    def call(self, method, path, body=None):
        response = self.send(method, path, body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def finished(self, response):
        assert response.status_code == 202, response.content
        work_off()
        return self.call("get", f"jobs/{response.json()['id']}/")

    def upload(self, path, name, contents, **fields):
        file = SimpleUploadedFile(name, contents.encode() if isinstance(contents, str) else contents)
        return self.client.post(f"/api/v1/{path}", {"file": file, **fields}, format="multipart")

    def project(self, items=0, kind="choice", **fields):
        usual = {"title": "Trial", "kind": kind, "access": "open", "settings": OPTIONS if kind == "choice" else {}}
        project = Managed(self, self.call("post", "projects/", usual | fields)["id"])
        if items:
            project.add([{"id": f"i{n}", "data": {"text": f"text {n}"}} for n in range(items)])
            project.call("post", "publish/")
        return project

    def next(self, project):
        return self.call("post", f"projects/{project.pk}/next/")

    def submit(self, lease, answer=None):
        return self.send("post", f"assignments/{lease['id']}/submit/", {"answer": answer or {"label": "yes"}})

    def answer_all(self, project, answer=lambda item: None):
        """The texts of the tasks that were answered."""
        seen = []
        while lease := self.next(project):
            seen.append(lease["items"][0]["data"].get("text"))
            response = self.submit(lease, answer(lease["items"][0]))
            assert response.status_code == 200, response.content
        return seen


class Managed:
    def __init__(self, owner, pk):
        self.owner, self.pk, self.path = owner, pk, f"projects/{pk}/"

    @property
    def row(self):
        return Project.objects.get(pk=self.pk)

    def send(self, method, path, body=None):
        return self.owner.send(method, self.path + path, body)

    def call(self, method, path, body=None):
        return self.owner.call(method, self.path + path, body)

    def add(self, items):
        job = self.owner.finished(self.send("post", "items/", items))
        assert job["state"] == "done", job["error"]
        return job

    def upload(self, what, contents, name="file.csv", **fields):
        return self.owner.finished(self.owner.upload(f"{self.path}{what}/", name, contents, **fields))

    def infer(self, method="auto", **body):
        job = self.owner.finished(self.send("post", "runs/", {"method": method, **body}))
        assert job["state"] == "done", job["error"]
        return job

    def export(self, name):
        response = self.send("get", f"export/{name}")
        assert response.status_code == 200, response.content
        return b"".join(response.streaming_content)

    def distinct_exports(self):
        """The names of the exports, with each table as CSV alone."""
        names = self.call("get", "exports/")["names"]
        return [name for name in names if name.endswith(".csv") or f"{name.partition('.')[0]}.csv" not in names]

    def table(self, name, query=""):
        return pd.read_csv(io.BytesIO(self.export(f"{name}.csv{query}")), dtype=str, keep_default_na=False)

    def item(self, key):
        return self.call("get", "items/", {"id": key})["results"][0]
