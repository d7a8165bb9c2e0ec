"""A PostgreSQL and a Redis of one's own, which can be killed and started again."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psycopg2
import redis

from benchmarks.stack import free_port, run_sql, wait_for


def postgres_program(name: str) -> str:
    """Debian keeps the server's programs off the path."""
    return shutil.which(name) or str(max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")))


class Servers:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="crowdloom-servers-"))
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.database_url = f"postgres://postgres@127.0.0.1:{self.postgres_port}/postgres"
        self.redis_url = f"redis://127.0.0.1:{self.redis_port}/0"
        self.processes: dict[str, subprocess.Popen] = {}
        self.options: dict[str, Any] = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "postgres")
            self.options["user"] = "postgres"

    def __enter__(self) -> Self:
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([postgres_program("initdb"), *options, "data"], check=True, **self.options)
        self.start_postgres()
        self.start_redis()
        return self

    def __exit__(self, *_error: object) -> None:
        for process in self.processes.values():
            process.send_signal(signal.SIGINT)
            process.wait()
        shutil.rmtree(self.folder)

    def start_postgres(self) -> None:
        command = [postgres_program("postgres"), "-D", "data", "-p", str(self.postgres_port), "-k", str(self.folder)]

        def is_up() -> bool:
            # After a crash it refuses to start until the last of its old processes has gone.
            if "postgres" not in self.processes or self.processes["postgres"].poll() is not None:
                self.processes["postgres"] = subprocess.Popen([*command, "-h", "127.0.0.1"], **self.options)
            with suppress(psycopg2.OperationalError):
                return bool(run_sql(self.database_url, "SELECT 1"))
            return False

        wait_for(is_up)

    def start_redis(self) -> None:
        command = ["redis-server", "--port", str(self.redis_port), "--bind", "127.0.0.1", "--save", ""]
        self.processes["redis"] = subprocess.Popen(command, **self.options)

        def is_up() -> bool:
            with suppress(redis.ConnectionError):
                return bool(redis.from_url(self.redis_url).ping())
            return False

        wait_for(is_up)

    def kill(self, name: str) -> None:
        process = self.processes.pop(name)
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        for pid in (process.pid, *map(int, children)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()
