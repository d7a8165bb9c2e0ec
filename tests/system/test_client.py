"""The Python client against a real server."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import numpy as np
import pandas as pd
import pytest
import urllib3
from PIL import Image

from benchmarks.stack import ROOT, free_port
from crowdloom.client import Client, Conflict, Invalid, JobFailed, NotFound, TimedOut, project, transport

pytestmark = pytest.mark.one_database
YES_OR_NO = {"question": "Is it?", "options": ["yes", "no"]}


class LosesFirstReplies(urllib3.PoolManager):
    """Every write reaches the server, but the client hears of it only when it asks again."""

    lost = False

    def request(self, method, url, **options):
        response = super().request(method, url, **options)
        self.lost = method != "GET" and not self.lost
        if self.lost:
            response.drain_conn()
            raise urllib3.exceptions.ProtocolError("Connection lost")
        return response


@pytest.fixture(scope="module")
def token(site):
    return site.tokens("requester", "pipeline")[0]


@pytest.fixture
def client(site, token, monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0.01)
    with Client(site.url, token, job_timeout=90, pool=LosesFirstReplies()) as client:
        yield client


def answer(worker, project_id):
    while lease := worker.call("POST", f"projects/{project_id}/next/"):
        label = "yes" if "?" in lease["items"][0]["data"]["text"] else "no"
        worker.call("POST", f"assignments/{lease['id']}/submit/", {"answer": {"label": label}})


def test_the_examples_get_the_labels_of_simulated_workers(site, token, monkeypatch):
    workers = [Client(site.url, each) for each in site.tokens("worker", "piped-1", "piped-2", "piped-3")]
    done, names = Event(), {}

    def work():
        while not done.wait(0.3):
            for worker in workers:
                for offer in worker.call("GET", "work/")["results"]:
                    if offer["title"] in ("Tickets", "Inbox"):
                        with suppress(Conflict):  # It has just been closed.
                            answer(worker, offer["id"])

    monkeypatch.setenv("SERVER", site.url)
    monkeypatch.setenv("TOKEN", token)
    poll = project.poll
    monkeypatch.setattr(project, "poll", lambda awaited, _timeout, longest_pause: poll(awaited, 90, 0.3))
    with ThreadPoolExecutor() as threads:
        working = threads.submit(work)
        try:
            exec("".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/client.md").read_text(), re.DOTALL)), names)
        finally:
            done.set()
            working.result()
    assert dict(names["labels"][["task", "label"]].to_numpy()) == names["known"] == {"007": "yes", "008": "no"}
    assert names["stream"].items()["priority"].tolist() == [2, 2]


def test_a_pipeline_does_everything_once_although_replies_are_lost(client, monkeypatch, tmp_path):
    monkeypatch.setattr(project, "CHUNK_ROWS", 3)
    monkeypatch.setattr(transport, "PAGE_SIZE", 2)
    made = client.create_project("Once", settings=YES_OR_NO, answers_per_task=np.int64(2), stream=True)
    assert client.projects()["title"].tolist().count("Once") == 1
    assert made.labels().empty and "label" in made.labels() and made.changes().labels.empty

    items = pd.DataFrame(
        {"id": [1, 2, 3, 4], "text": ["=1+1", "猫\u2028\n", "007", "NA"], "priority": [1, None, 0, None]}
    )
    assert made.add_items(items, priority=-1) == ["Items added: 3.", "Items added: 1."]
    assert made.items()["priority"].tolist() == [1, -1, 0, -1]
    answers = pd.DataFrame({"task": [1, 2, 3, 4] * 2, "worker": [1] * 4 + [2] * 4, "label": ["yes", "no"] * 4})
    made.import_answers(answers)
    made.import_answers(answers)
    made.run("majority")
    labels = made.labels()
    assert labels[["task", "label", "text"]].to_numpy().tolist() == [
        [str(row.id), "yes" if row.id % 2 else "no", row.text] for row in items.itertuples()
    ]
    assert len(made.answers()) == 8 and made.workers()["worker"].tolist() == ["1", "2"]
    assert made.runs()["automatic"].tolist().count(False) == 1
    assert len(pd.read_csv(made.download("labels.csv", tmp_path))) == 4

    everything, cursor = made.changes()
    assert everything[["task", "label"]].to_numpy().tolist() == labels[["task", "label"]].to_numpy().tolist()
    made.remove_items(items["id"][3:])
    made.add_items(pd.DataFrame({"id": [1], "gold": ["no"]}), update=True)
    changed = made.changes(cursor, ignore_confidence=True).labels.set_index("task")
    assert changed["withdrawn"]["4"] and changed["label"]["1"] == "no"

    hook = made.add_webhook(f"http://127.0.0.1:{free_port()}/", ["project.finished"])
    assert hook.secret.startswith("whsec_") and made.webhooks()["id"].tolist() == [hook.id]
    made.remove_webhook(hook.id)
    made.delete()
    with pytest.raises(NotFound):
        made.dashboard()


def test_a_list_of_ticks_is_one_answer(client):
    made = client.create_project("Ticks", settings={"question": "Which?", "options": list("xyz"), "multiple": True})
    answers = pd.DataFrame({"task": "t", "worker": list("abcd"), "label": [["x", "y"]] * 3 + [[]]})
    assert "Answers skipped because their label is blank: 1." in made.import_answers(answers)
    assert made.labels()[["label", "answers"]].to_numpy().tolist() == [["x", 3], ["y", 3]]


def test_files_become_items(client, monkeypatch, tmp_path):
    monkeypatch.setattr(project, "CHUNK_FILES", 2)
    for shade in range(3):
        Image.new("L", (8, 8), 100 * shade).save(tmp_path / f"猫 {shade}.png")
    made = client.create_project("Pictures", settings=YES_OR_NO)
    made.add_files(sorted(tmp_path.iterdir()))
    assert made.items()["id"].tolist() == ["猫 0.png", "猫 1.png", "猫 2.png"]


def test_mistakes_are_explained(client, monkeypatch):
    with pytest.raises(Invalid) as refused:
        client.create_project("Wrong", settings=YES_OR_NO, answers_per_task="many")
    assert list(refused.value.fields) == ["answers_per_task"]
    with pytest.warns(UserWarning, match="answer_per_task"):
        made = client.create_project("Mistakes", settings=YES_OR_NO, answer_per_task=2)
    with pytest.raises(Conflict, match="Publish it first"):
        made.wait_until_finished()

    monkeypatch.setattr(project, "CHUNK_ROWS", 2)
    items = pd.DataFrame({"id": list("abcd"), "text": "x", "gold": [None, "yes", None, "perhaps"]})
    with pytest.raises(JobFailed, match=r"(?s)first 2 rows are in.*row 2.*perhaps"):
        made.add_items(items)
    made.add_items(items.replace("perhaps", "no"))
    made.publish()
    assert len(made.items()) == 4
    with pytest.raises(TimedOut):
        made.wait_until_finished(timeout=0.1)
