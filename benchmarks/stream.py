"""Items stream in, simulated workers answer, and the server is killed twice. Does a receiver end with the export?

python -m benchmarks.stream    With DATABASE_URL and REDIS_URL it runs gunicorn and Celery, otherwise `serve`.
"""

import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from typing import Any

import httpx
import pandas as pd
from standardwebhooks import Webhook

from benchmarks.client import YES_OR_NO
from benchmarks.client import Client as PlainClient
from benchmarks.stack import Stack, wait_for
from crowdloom.client import Client, Project

BATCHES, WORKERS, ACCURACY = 20, 5, 0.85
SETTINGS = {
    "CROWDLOOM_ALLOWED_TARGETS": "127.0.0.1",
    "CROWDLOOM_HOUSEKEEPING_SECONDS": "0.5",
    "CROWDLOOM_JOB_SILENCE_SECONDS": "10",
}


class Receiver(ThreadingHTTPServer):
    """As simple as a user's: it checks the signature, and lets the last event about an item count."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.secret, self.labels, self.ids = "", dict[str, Any](), Counter[str]()
        self.stalls, self.stalled_id, self.has_finished = False, "", False

    def receive(self, message_id: str, event: dict[str, Any]) -> bool:
        if self.stalls:
            self.stalled_id = message_id
            wait_for(lambda: not self.stalls)
            return False
        self.ids[message_id] += 1
        self.has_finished = event["type"] == "project.finished"
        if event["type"] == "item.settled":
            self.labels[event["data"]["task"]] = event["data"]["label"]
        elif event["type"] == "item.unsettled":
            self.labels.pop(event["data"]["task"], None)
        return True


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        event = Webhook(self.server.secret).verify(body, dict(self.headers))
        if self.server.receive(self.headers["webhook-id"], event):
            self.send_response(204)
            self.end_headers()

    def log_message(self, *_details: Any) -> None:
        pass


def work(url: str, token: str, project: Project, stopped: threading.Event) -> None:
    api, luck = PlainClient(url, token), Random(token)
    while not stopped.is_set():
        with suppress(httpx.TransportError):
            if (reply := api.post(f"projects/{project.id}/next/")).status_code == 200:
                lease = reply.json()
                is_even = int(lease["items"][0]["data"]["text"].split()[-1]) % 2 == 0
                answer = {"label": "yes" if is_even == (luck.random() < ACCURACY) else "no"}
                api.post(f"assignments/{lease['id']}/submit/", json={"answer": answer})
                continue
        time.sleep(0.2)


def feed(project: Project, items: int, receiver: Receiver) -> None:
    """Each batch waits for half of the items so far to settle. Some are removed again once they have."""
    size = items // BATCHES
    for start in range(0, items, size):
        wait_for(lambda start=start: len(receiver.labels) >= (start - 2 * size) // 2, 300)
        numbers = range(start, start + size)
        batch = pd.DataFrame({"id": numbers, "text": [f"Item {n}" for n in numbers]})
        project.add_items(batch, priority=start // size % 3)
    project.remove_items(list(receiver.labels)[:3])


def run(folder: Path, items: int = 1000) -> dict[str, int]:
    stopped = threading.Event()
    with Stack.as_configured(folder, **SETTINGS) as stack, Receiver() as receiver, ThreadPoolExecutor(8) as pool:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        owner, *workers = stack.start().tokens("requester", "owner", *(f"simulated{n}" for n in range(WORKERS)))
        fields = {"stream": True, "access": "open", "adaptive": True, "least_answers": 2, "answers_per_task": 4}
        project = Client(stack.url, owner, progress=False).create_project("Stream", settings=YES_OR_NO, **fields)
        events = ["item.settled", "item.unsettled", "project.finished"]
        receiver.secret = project.add_webhook(f"http://127.0.0.1:{receiver.server_port}/", events).secret
        project.publish()
        try:
            feeding = pool.submit(feed, project, items, receiver)
            working = [pool.submit(work, stack.url, token, project, stopped) for token in workers]
            following = pool.submit(lambda: [changes.labels for changes in project.follow(timeout=900)])
            cut_off = []
            for share in (0.1, 0.4):
                wait_for(lambda share=share: len(receiver.labels) > share * items, 600)
                cut_off.append(_kill_in_mid_delivery(stack, receiver))
            feeding.result()
            wait_for(lambda: project.items()["settled"].all(), 600, pause=1)
            project.close()
            wait_for(lambda: receiver.has_finished, 300)
            followed = pd.concat(following.result()).drop_duplicates("task", keep="last").query("not withdrawn")
        finally:
            stopped.set()
            receiver.stalls = False
        for worker in working:
            worker.result()
        exported, answers = project.labels(), len(project.answers())
        receiver.shutdown()
    assert len(exported) == items - 3
    assert receiver.labels == dict(zip(exported["task"], exported["label"], strict=True)), "The receiver differs."
    columns = ["task", "label", "confidence", "source"]
    assert sorted(followed[columns].values.tolist()) == sorted(exported[columns].values.tolist()), "The feed differs."
    assert all(receiver.ids[message_id] for message_id in cut_off), "A delivery that was cut off was lost."
    repeats = receiver.ids.total() - len(receiver.ids)
    return {"labels": len(exported), "answers": answers, "events": len(receiver.ids), "repeated events": repeats}


def _kill_in_mid_delivery(stack: Stack, receiver: Receiver) -> str:
    """Returns the id of the event that was on its way."""
    receiver.stalled_id, receiver.stalls = "", True
    message_id = wait_for(lambda: receiver.stalled_id, 300, pause=0.01)
    for name in list(stack.processes):
        stack.kill(name)
    receiver.stalls = False
    stack.start()
    return message_id


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("The receiver and the feed both end with exactly the export:", run(Path(scratch)))
