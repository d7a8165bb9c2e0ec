"""The client against a server on loopback that fails as it is told to."""

import json
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmarks.stack import ROOT, free_port
from crowdloom import client as crowdloom
from crowdloom.client import Client, transport

PROJECT = {"id": 1, "title": "T", "kind": "choice", "state": "open"}
HANG_UP, OK = None, (200, PROJECT)
CUT_OFF = (409, {"code": "in_progress", "detail": "Not finished."})


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append((self.headers["Idempotency-Key"], body, self.path))
        if (reply := self.server.replies.pop(0)) is not HANG_UP:
            status, content, *more = reply
            content = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for name, value in dict([("Content-Length", len(content)), *more]).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_arguments):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(transport, "FIRST_PAUSE", 0.002)
    server = HTTPServer(("127.0.0.1", free_port()), Handler, bind_and_activate=False)
    server.seen = []

    def listen():
        server.server_bind()
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def start(*replies, after=0):
        server.replies = list(replies)
        threading.Timer(after, listen).start()
        return Client(f"http://127.0.0.1:{server.server_address[1]}", "secret", patience=20), server.seen

    yield start
    server.shutdown()
    server.server_close()


def test_a_call_outlasts_every_failure_under_one_key(serve):
    failures = [HANG_UP, (502, b"<html>"), (500, b""), (429, b"", ("Retry-After", 1)), (503, b"")]
    started = time.monotonic()
    client, seen = serve(*failures, OK, OK, after=0.1)
    assert client.create_project("T").id == 1 and time.monotonic() - started > 1
    assert len(seen) == 6 and len(set(seen)) == 1
    client.create_project("T")
    assert None is not seen[0][0] != seen[-1][0]


def test_a_call_that_was_cut_off_gets_a_new_key_only_if_twice_does_no_harm(serve):
    client, seen = serve(OK, CUT_OFF, OK, CUT_OFF)
    client.project(1).publish()
    assert seen[1][0] != seen[2][0]
    with pytest.raises(crowdloom.OutcomeUnknown):
        client.create_project("T")


@pytest.mark.parametrize(
    ("replies", "error", "message"),
    [
        ([(400, {"code": "invalid", "detail": "Too long.", "fields": {}})], crowdloom.Invalid, "Too long"),
        ([(401, {"code": "authentication_failed", "detail": "Invalid token."})], crowdloom.Denied, "Invalid token"),
        ([(404, b"<html>")], crowdloom.NotFound, "404 for POST projects/"),
        ([(500, b"")] * 3, crowdloom.ServerError, "Internal Server Error"),
        ([(429, b"", ("Retry-After", 3600))], crowdloom.ServerError, "Too Many Requests"),
        ([(301, b"", ("Location", "/elsewhere"))], crowdloom.Unreachable, "redirected to /elsewhere"),
        ([(200, b"<html>")], crowdloom.Unreachable, "Is it a Crowdloom server"),
    ],
)
def test_what_will_not_pass_is_raised_at_once(serve, replies, error, message):
    client, seen = serve(*replies)
    with pytest.raises(error, match=message) as raised:
        client.create_project("T")
    assert len(seen) == len(replies) and "secret" not in repr([raised.value, client])


def test_patience_ends():
    with pytest.raises(crowdloom.Unreachable, match=r"No answer from http://127\.0\.0\.1"):
        Client(f"http://127.0.0.1:{free_port()}", "secret", patience=0.3).projects()


def test_a_download_that_breaks_off_starts_again_and_never_leaves_half_a_file(serve, tmp_path):
    broken = (200, b"x" * 100_000, ("Content-Length", 200_000))
    project = serve(OK, broken, (200, b"whole"), broken, (403, b""))[0].project(1)
    saved = project.download("labels.csv", tmp_path)
    with pytest.raises(crowdloom.Denied):
        project.download("labels.csv", tmp_path)
    assert list(tmp_path.iterdir()) == [saved] and saved.read_bytes() == b"whole"


def test_a_deletion_whose_reply_was_lost_is_no_error(serve):
    project = serve(OK, HANG_UP, (404, b""), (404, b""))[0].project(1)
    project.delete()
    with pytest.raises(crowdloom.NotFound):
        project.delete()


def test_changes_are_read_to_the_end_with_each_items_last(serve):
    def page(cursor, more, **labels):
        rest = {"confidence": None, "settled": False, "withdrawn": False}
        rows = [{"task": task, "label": label} | rest for task, label in labels.items()]
        return 200, {"results": rows, "cursor": cursor, "more": more}

    client, seen = serve(OK, page("c1", True, a=1, b=2), page("c2", True), page("c3", False, a=None))
    labels, cursor = client.project(1).changes()
    assert repr(labels[["task", "label"]].to_numpy().tolist()) == "[['a', None], ['b', 2]]"
    assert cursor == "c3" and seen[-1][2].endswith("since=c2")


def test_the_client_needs_no_django():
    code = "import sys, crowdloom.client; assert not {'django', 'celery', 'tasks_app'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, env={"PYTHONPATH": f"{ROOT}:{ROOT / 'platform'}"})
