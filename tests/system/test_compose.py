"""The Compose file's own commands and health checks, run without containers."""

import os
import shlex
import subprocess
import sysconfig

import pytest
import yaml

from benchmarks.client import Client
from benchmarks.stack import ROOT, Stack, wait_for


def words(command):
    if isinstance(command, str):
        return shlex.split(command)
    return ["sh", "-c", command[1]] if command[0] == "CMD-SHELL" else command[1:]


@pytest.mark.services
def test_the_services_turn_healthy_and_infer_a_label(tmp_path):
    with Stack.as_configured(tmp_path, PATH=sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]) as stack:
        text = (ROOT / "docker-compose.yml").read_text().replace("$$", "$").replace("/tmp/", f"{tmp_path}/")
        services = yaml.safe_load(text.replace("0.0.0.0", "127.0.0.1").replace("8000", str(stack.port)))["services"]

        def is_healthy(name):
            check = words(services[name]["healthcheck"]["test"])
            return subprocess.run(check, env=stack.environment, cwd=tmp_path, capture_output=True).returncode == 0

        for name in ("web", "worker", "beat"):
            assert not is_healthy(name)
            stack.spawn(name, *words(services[name]["command"]))
            wait_for(lambda name=name: is_healthy(name), pause=1)
        assert stack.setup_link()
        requester = Client(stack.url, *stack.tokens("requester", "first"))
        project = requester.new_project(1)
        lease = requester.call("POST", f"{project}next/")
        requester.call("POST", f"assignments/{lease['id']}/submit/", {"answer": {"label": "yes"}})
        wait_for(lambda: requester.call("GET", f"{project}runs/")["results"])
        assert requester.table(project, "labels")["label"].tolist() == ["yes"]
