"""A real installation in processes of its own, on loopback, for tests and benchmarks."""

import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import urlsplit

import httpx
import psycopg2
import redis

ROOT = Path(__file__).resolve().parent.parent
T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition: Callable[[], T], seconds: float = 90, pause: float = 0.1) -> T:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if found := condition():
                return found
        time.sleep(pause)
    raise TimeoutError(f"Still false after {seconds} s: {condition}")


def run_sql(url: str, statement: str) -> list[tuple]:
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


class Stack:
    """`crowdloom serve` alone or, given both URLs, gunicorn with Celery in a new database and queue.

    With `keep`, the database has that name, may be there already, and stays.
    """

    def __init__(
        self, folder: Path, database_url: str = "", redis_url: str = "", *, keep: str = "", **variables: str
    ) -> None:
        self.folder, self.server_url, self.redis_url, self.is_kept = folder, database_url, redis_url, bool(keep)
        self.name, self.port = keep or f"crowdloom_{secrets.token_hex(6)}", free_port()
        self.url, self.processes = f"http://127.0.0.1:{self.port}", dict[str, subprocess.Popen]()
        self.database_url = database_url and urlsplit(database_url)._replace(path=f"/{self.name}").geturl()
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("DJANGO_", "CROWDLOOM_"))
        }
        self.environment = inherited | {
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "platform")]),
            "CROWDLOOM_DATA_DIR": str(folder / "data"),
            "CROWDLOOM_QUEUE": self.name,
            "DATABASE_URL": self.database_url,
            "REDIS_URL": redis_url,
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
            **variables,
        }
        folder.mkdir(parents=True, exist_ok=True)

    @classmethod
    def as_configured(cls, folder: Path, **variables: str) -> Self:
        return cls(folder, os.environ.get("DATABASE_URL", ""), os.environ.get("REDIS_URL", ""), **variables)

    def __enter__(self) -> Self:
        existing = f"SELECT 1 FROM pg_database WHERE datname = '{self.name}'"
        if self.database_url and not run_sql(self.server_url, existing):
            run_sql(self.server_url, f"CREATE DATABASE {self.name}")
        return self

    def __exit__(self, *_error: object) -> None:
        for name in list(self.processes):
            self.kill(name)
        if self.database_url and not self.is_kept:
            run_sql(self.server_url, f"DROP DATABASE {self.name} WITH (FORCE)")
        if self.redis_url:
            redis.from_url(self.redis_url).delete(self.name, f"_kombu.binding.{self.name}")

    def start(self, *serve_options: str, workers: int = 1) -> Self:
        if self.redis_url:
            (self.folder / "web.log").write_text(self.command("prepare", "--address", self.url))
            for number in range(workers):
                self.start_worker(f"worker{number or ''}")
            self.start_beat()
        self.start_web(*serve_options)
        return self

    def start_web(self, *serve_options: str) -> None:
        if self.redis_url:
            options = ["--workers=2", "--threads=4", "--preload", f"--bind=127.0.0.1:{self.port}"]
            self.spawn("web", sys.executable, "-m", "gunicorn", "crowdloom.wsgi", *options)
        else:
            self.spawn("web", sys.executable, str(ROOT / "manage.py"), "serve", f"--port={self.port}", *serve_options)
        self.wait_until_healthy()

    def wait_until_healthy(self, seconds: float = 90) -> None:
        # One client for all tries: each new one would spend 40 ms on loading certificates.
        with httpx.Client(timeout=90) as client:
            wait_for(lambda: client.get(f"{self.url}/healthz").is_success, seconds)

    def start_worker(self, name: str = "worker") -> None:
        options = ["--concurrency=1", f"--hostname={name}-{self.name}", "--without-mingle", "--without-gossip"]
        self.spawn(name, sys.executable, "-m", "celery", "-A", "crowdloom", "worker", *options)

    def start_beat(self) -> None:
        self.spawn("beat", sys.executable, "-m", "celery", "-A", "crowdloom", "beat")

    def spawn(self, name: str, *command: str, **options: Any) -> None:
        with (self.folder / f"{name}.log").open("a") as log:
            settings = {"env": self.environment, "cwd": self.folder, "start_new_session": True} | options
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=log, **settings)

    def kill(self, name: str) -> None:
        """Without warning, children and all."""
        process = self.processes.pop(name)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def command(self, *arguments: str) -> str:
        done = subprocess.run(
            [sys.executable, str(ROOT / "manage.py"), *arguments], env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def tokens(self, role: str, *names: str) -> list[str]:
        return [line.split("\t")[1] for line in self.command("adduser", *names, "--role", role).splitlines()]

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def setup_link(self) -> str:
        return re.findall(r"http\S+/setup/\S+", self.log("web"))[0]
