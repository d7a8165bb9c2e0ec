"""A small client of the REST API, for tests and benchmarks."""

import io
from typing import Any

import httpx
import pandas as pd

from benchmarks.stack import wait_for

YES_OR_NO = {"question": "Is it?", "options": ["yes", "no"]}


class Client(httpx.Client):
    def __init__(self, url: str, token: str) -> None:
        super().__init__(
            base_url=f"{url}/api/v1/", headers={"Authorization": f"Token {token}"}, timeout=300, verify=False
        )

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        response = self.request(method, path, json=body, **options)
        if response.is_error:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
        return response.json() if response.content else None

    def ended(self, job: dict[str, Any], seconds: float = 120) -> dict[str, Any]:
        def poll() -> Any:
            found = self.get(f"jobs/{job['id']}/").json()
            return found.get("state") in ("done", "failed") and found

        return wait_for(poll, seconds)

    def finish(self, path: str, body: Any = None, seconds: float = 120, **options: Any) -> dict[str, Any]:
        job = self.ended(self.call("POST", path, body, **options), seconds)
        if job["error"]:
            raise RuntimeError(job["error"])
        return job

    def new_project(self, items: int = 0, **fields: Any) -> str:
        """Its path. With `items`, it is filled and published."""
        usual = {
            "title": "Trial",
            "kind": "choice",
            "access": "open",
            "settings": {} if "kind" in fields else YES_OR_NO,
        }
        path = f"projects/{self.call('POST', 'projects/', usual | fields)['id']}/"
        if items:
            self.finish(f"{path}items/", files={"file": ("items.csv", item_table(items))}, seconds=1200)
            self.call("POST", f"{path}publish/")
        return path

    def table(self, path: str, name: str) -> pd.DataFrame:
        text = self.get(f"{path}export/{name}.csv").raise_for_status().text
        return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def item_table(count: int, start: int = 0) -> bytes:
    return ("id,text\n" + "".join(f"{n},Item number {n}\n" for n in range(start, start + count))).encode()
