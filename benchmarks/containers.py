"""The image and the Compose file, tried without Docker: sudo python -m benchmarks.containers

Builds the image in a folder, and runs each service's command in it with the variables that Compose would pass.
PostgreSQL and Redis are started from this machine's programs, so put the Compose file's versions first on the path.
"""

import json
import secrets
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import httpx

from benchmarks.client import Client
from benchmarks.compose import read_services, split_command
from benchmarks.image import Image
from benchmarks.servers import Servers
from benchmarks.stack import Stack, run_sql, wait_for

SERVICES = ("web", "worker", "beat")


class Deployment:
    def __init__(self, image: Image, servers: Servers, stack: Stack) -> None:
        self.image, self.stack = image, stack
        password = secrets.token_hex(8)
        run_sql(servers.database_url, f"CREATE ROLE crowdloom SUPERUSER LOGIN PASSWORD '{password}'")
        run_sql(servers.database_url, "CREATE DATABASE crowdloom OWNER crowdloom")
        moved = {
            "0.0.0.0:8000": f"127.0.0.1:{stack.port}",
            "127.0.0.1:8000": f"127.0.0.1:{stack.port}",
            "@postgres/": f"@127.0.0.1:{servers.postgres_port}/",
            "//redis/": f"//127.0.0.1:{servers.redis_port}/",
        }
        self.services = read_services(stack.folder, moved, POSTGRES_PASSWORD=password, CROWDLOOM_TIME_ZONE="Asia/Tokyo")

    def wrap(self, service: str, command: Any) -> list[str]:
        return self.image.wrap(*split_command(command), environment=self.services[service]["environment"])

    def command(self, *arguments: str) -> str:
        return self.image.run("crowdloom", *arguments, environment=self.services["web"]["environment"])

    def start(self, *names: str) -> None:
        for name in names:
            check = self.wrap(name, self.services[name]["healthcheck"]["test"])
            self.stack.spawn(name, *self.wrap(name, self.services[name]["command"]))
            wait_for(lambda check=check: subprocess.run(check, capture_output=True).returncode == 0, 180, pause=2)
            print(f"{name} is healthy", flush=True)

    def stop(self) -> None:
        for name in list(self.stack.processes):
            self.stack.kill(name)
            assert "Traceback" not in self.stack.log(name), self.stack.log(name)


def answer_a_task(requester: Client) -> str:
    """Return the project's path, once the periodic task has had its one answer turned into a label."""
    project = requester.new_project(1)
    lease = requester.call("POST", f"{project}next/")
    in_chunks = iter([json.dumps({"answer": {"label": "yes"}}).encode()])
    headers = {"Content-Type": "application/json"}
    requester.call("POST", f"assignments/{lease['id']}/submit/", content=in_chunks, headers=headers)
    wait_for(lambda: requester.table(project, "labels")["label"].tolist() == ["yes"], pause=1)
    return project


def try_compose(deployment: Deployment) -> None:
    deployment.start(*SERVICES)
    url = deployment.stack.url
    assert httpx.get(deployment.stack.setup_link()).is_success and httpx.get(f"{url}/readyz").is_success
    assert "Asia/Tokyo" in deployment.command("diffsettings")
    requester = Client(url, deployment.command("adduser", "first", "--role", "requester").split()[1])
    project = answer_a_task(requester)
    print("A setting in .env arrives, and an answer becomes a label", flush=True)

    deployment.command("backup", "/data/backup.zip")
    later = requester.new_project()
    deployment.stop()
    deployment.command("restore", "/data/backup.zip", "--replace")
    deployment.start("web")
    assert requester.table(project, "labels")["label"].tolist() == ["yes"] and requester.get(later).status_code == 404
    deployment.stop()
    print(f"A backup is restored with {deployment.image.run('pg_restore', '--version').strip()}", flush=True)


def try_default_command(image: Image, stack: Stack) -> None:
    """As `docker run` would: on SQLite, in one process."""
    stack.spawn("serve", *image.wrap(*image.default_command, "--host=127.0.0.1", f"--port={stack.port}"))
    stack.wait_until_healthy(180)
    answer_a_task(Client(stack.url, image.run("crowdloom", "adduser", "first", "--role", "requester").split()[1]))
    print("The image's own command turns an answer into a label too", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Servers() as servers, Stack(Path(folder)) as stack:
        print(run_sql(servers.database_url, "SELECT version()")[0][0], flush=True)
        image = Image(Path(folder, "image"))
        image.build()
        try_compose(Deployment(image, servers, stack))
        try_default_command(image, stack)


if __name__ == "__main__":
    main()
