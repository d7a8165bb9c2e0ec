"""Simulated workers who only take and answer tasks, as cheaply as a client can: it shares the server's cores."""

import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from random import Random
from typing import Any

import numpy as np

KEEP_ALIVE_SECONDS = 1
"""Less than gunicorn's, which would have closed its end."""


class Line:
    """One worker's connection."""

    def __init__(self, port: int, token: str) -> None:
        self.connection, self.luck = HTTPConnection("127.0.0.1", port, timeout=120), Random(token)
        self.headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        self.last_used = 0.0

    def call(self, method: str, path: str, body: Any = None) -> Any:
        if time.monotonic() > self.last_used + KEEP_ALIVE_SECONDS:
            self.connection.close()
        self.connection.request(method, path, body and json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        text, self.last_used = reply.read(), time.monotonic()
        if reply.status not in (200, 201):
            raise HTTPException(f"{reply.status} {text[:100]!r}")
        return json.loads(text)


Cycle = Callable[[Line], None]


def crowdloom_cycle(project: str) -> Cycle:
    def cycle(line: Line) -> None:
        lease = line.call("POST", f"/api/v1/{project}next/")
        is_even = lease["items"][0]["data"]["text"][-1] in "02468"
        answer = {"label": "yes" if is_even == (line.luck.random() < 0.9) else "no"}
        line.call("POST", f"/api/v1/assignments/{lease['id']}/submit/", {"answer": answer})

    return cycle


@dataclass
class Timings:
    seconds: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    elapsed: float = 0

    def add(self, cycle: Cycle, line: Line) -> None:
        start = time.perf_counter()
        try:
            cycle(line)
            self.seconds.append(time.perf_counter() - start)
        except (HTTPException, OSError) as error:
            self.errors[repr(error)] += 1
            line.connection.close()

    def ms(self, percentile: float = 50) -> float:
        return float(np.percentile(self.seconds, percentile)) * 1000

    @property
    def rate(self) -> float:
        return len(self.seconds) / self.elapsed

    def __str__(self) -> str:
        spread = f"median {self.ms():.1f} ms, p95 {self.ms(95):.1f} ms, longest {self.ms(100):.0f} ms"
        return f"{len(self.seconds)} cycles, {spread}, errors: {dict(self.errors) or 'none'}"


def in_turn(cycles: dict[str, tuple[Cycle, Line]], rounds: int = 300) -> dict[str, Timings]:
    """One at a time and interleaved, so that the machine's moods fall on all alike."""
    timings = {name: Timings() for name in cycles}
    for _round in range(rounds):
        for name, (cycle, line) in cycles.items():
            timings[name].add(cycle, line)
    return timings


def together(cycle: Cycle, lines: Sequence[Line], seconds: float, every: float = 0) -> Timings:
    """Flat out or, with `every`, each at their own moment."""
    timings, start = Timings(), time.monotonic()

    def work(line: Line) -> None:
        due = start + line.luck.uniform(0, every)
        while max(due, time.monotonic()) < start + seconds:
            time.sleep(max(due - time.monotonic(), 0))
            timings.add(cycle, line)
            due += every

    with ThreadPoolExecutor(len(lines)) as pool:
        list(pool.map(work, lines))
    timings.elapsed = time.monotonic() - start
    return timings
