"""A connection to one server, as one user."""

from collections.abc import Mapping
from typing import Any, Self

import pandas as pd
import urllib3

from crowdloom.client.project import Project
from crowdloom.client.transport import Transport
from crowdloom.client.waiting import show_progress, wait_for_job


class Client:
    """`patience` is for how many seconds a failing call is tried again.

    `job_timeout` limits the wait for each import or run. `pool` is for a proxy, or your own certificate authority.
    """

    def __init__(
        self,
        url: str,
        token: str,
        *,
        patience: float = 300,
        job_timeout: float | None = None,
        progress: bool = True,
        pool: urllib3.PoolManager | None = None,
    ) -> None:
        self._transport = Transport(url, token, patience, pool)
        self._job_timeout, self._shows_progress = job_timeout, progress

    def __repr__(self) -> str:
        return f"Client({self._transport.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._transport.pool.clear()

    def create_project(
        self, title: str, kind: str = "choice", settings: Mapping[str, Any] | None = None, **fields: Any
    ) -> Project:
        """A draft. `fields` are those of `POST projects/`, such as `answers_per_task`, `access` and `stream`."""
        body = {"title": title, "kind": kind, "settings": settings or {}, **fields}
        return self._bind(self._transport.call("POST", "projects/", body))

    def project(self, project_id: int) -> Project:
        return self._bind(self._transport.call("GET", f"projects/{int(project_id)}/"))

    def projects(self) -> pd.DataFrame:
        """Those that you manage or review, newest first."""
        table = self.table("projects/")
        return table if len(table) else pd.DataFrame(columns=["id", "kind", "state", "title"])

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> Any:
        """Any call, by its path under `/api/v1/`, with the same retries and errors. Returns the reply's JSON."""
        return self._transport.call(method.upper(), path, body, query=query)

    def table(self, path: str, **query: Any) -> pd.DataFrame:
        """All pages of any list, by its path under `/api/v1/`."""
        return pd.DataFrame(self._transport.list_rows(path, query))

    def wait_for_job(self, job_id: int) -> dict[str, Any]:
        """The job, once it is done. Raises `JobFailed` if it fails."""
        with show_progress(f"Job {job_id}", self._shows_progress) as progress:
            return wait_for_job(self._transport, int(job_id), progress, self._job_timeout)

    def _bind(self, fields: dict[str, Any]) -> Project:
        return Project(self._transport, fields, self._job_timeout, self._shows_progress)
