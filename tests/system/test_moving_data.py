"""Backups, archives and shared storage, between real installations."""

import secrets
import sys

import boto3
import httpx
import pytest

from benchmarks.client import Client
from benchmarks.stack import Stack, free_port, wait_for
from tests.tasks_app.doing import picture

ANSWERS = "task,worker,label\na.png,w1,yes\na.png,w2,yes\nb.png,w1,no\nb.png,w2,no\n"


def filled_project(requester):
    project = requester.new_project()
    pictures = [("file", ("a.png", picture())), ("file", ("b.png", picture(colour="red")))]
    requester.finish(f"{project}items/", files=pictures)
    requester.finish(f"{project}answers/", files={"file": ("answers.csv", ANSWERS)})
    requester.finish(f"{project}runs/", {"method": "majority"})
    return project


def contents(stack, requester, project):
    pictures = [
        requester.get(stack.url + item["image"]) for item in requester.call("GET", f"{project}items/")["results"]
    ]
    labels = requester.table(project, "labels")[["task", "label", "confidence", "method"]]
    answers = requester.table(project, "answers")
    return labels.to_dict(), answers.to_dict(), [each.raise_for_status().content for each in pictures]


@pytest.mark.both_databases
def test_a_backup_restores_into_an_empty_installation(site, tmp_path):
    (token,) = site.tokens("requester", "keeper")
    project = filled_project(requester := Client(site.url, token))
    site.command("backup", str(tmp_path / "backup.zip"))
    with Stack.as_configured(tmp_path / "second") as second:
        second.command("restore", str(tmp_path / "backup.zip"))
        second.start_web()
        assert contents(second, Client(second.url, token), project) == contents(site, requester, project)
        with pytest.raises(RuntimeError, match="not empty"):
            second.command("restore", str(tmp_path / "backup.zip"))


@pytest.mark.services
def test_an_archive_moves_a_project_from_sqlite_to_postgresql(site, tmp_path):
    with Stack(tmp_path / "laptop") as laptop:
        project = filled_project(requester := Client(laptop.start().url, *laptop.tokens("requester", "mover")))
        before = contents(laptop, requester, project)
        laptop.command("export", project.split("/")[1], "archive.zip", "-o", str(tmp_path / "archive.zip"))
    requester = Client(site.url, *site.tokens("requester", "mover"))
    number = site.command("unarchive", str(tmp_path / "archive.zip"), "--owner", "mover").strip()
    assert contents(site, requester, f"projects/{number}/") == before


@pytest.mark.services
def test_two_web_processes_and_two_workers_share_files_on_s3(tmp_path):
    endpoint, key = f"http://127.0.0.1:{(port := free_port())}", secrets.token_hex(8)
    storage = {"CROWDLOOM_S3_BUCKET": "files", "CROWDLOOM_S3_ENDPOINT": endpoint}
    with Stack.as_configured(tmp_path, **storage, AWS_ACCESS_KEY_ID=key, AWS_SECRET_ACCESS_KEY=key) as stack:
        stack.spawn("s3", sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port))
        wait_for(lambda: httpx.get(endpoint))
        s3 = boto3.client("s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id=key, aws_secret_access_key=key)
        s3.create_bucket(Bucket="files")
        requester = Client(stack.start(workers=2).url, *stack.tokens("requester", "sharer"))
        project = filled_project(requester)
        assert list(contents(stack, requester, project)[0]["label"].values()) == ["yes", "no"]
        job = requester.finish(f"{project}exports/", {"name": "labels.csv"})
        assert "a.png,yes" in requester.get(f"jobs/{job['id']}/file/").text
        assert httpx.get(f"{stack.url}/readyz").is_success
        assert s3.list_objects_v2(Bucket="files", Prefix="images/")["KeyCount"] == 6
        assert not (tmp_path / "data" / "files").exists()
