"""A simulated crowd with bad workers in it finishes an adaptive project over HTTP, beside fixed overlap.

python -m benchmarks.adaptive [--tasks 1000] [--confidence C]
"""

import argparse
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pandas as pd

from benchmarks.client import Client
from benchmarks.stack import Stack, wait_for

OPTIONS = ["red", "green", "blue"]
FIXED = 7
ADAPTIVE = {"adaptive": True, "pause_on_quality": True}


@dataclass
class Outcome:
    accuracy: float
    answers: int
    paused: set[str]


def truth_of(task: str) -> str:
    return Random(f"truth {task}").choice(OPTIONS)


def answer_of(worker: str, task: str) -> str:
    """The same in both projects."""
    luck = Random(f"{worker} {task}")
    if worker.startswith("spammer"):
        return luck.choice(OPTIONS)
    is_right = luck.random() < Random(worker).uniform(0.85, 0.98)
    return truth_of(task) if is_right else luck.choice([each for each in OPTIONS if each != truth_of(task)])


def finish_project(requester: Client, crowd: dict[str, Client], tasks: int, **fields: object) -> Outcome:
    project = requester.new_project(tasks, settings={"options": OPTIONS}, answers_per_task=FIXED, **fields)
    working, order = dict(crowd), Random(0)
    while working:
        replies = {}
        for name in order.sample(sorted(working), len(working)):
            replies[name] = reply = working[name].post(f"{project}next/")
            if reply.status_code == 200:
                label = answer_of(name, reply.json()["items"][0]["data"]["text"].split()[-1])
                working[name].call("POST", f"assignments/{reply.json()['id']}/submit/", {"answer": {"label": label}})
        if not any(reply.status_code == 200 for reply in replies.values()):
            working = {name: crowd[name] for name, reply in replies.items() if reply.status_code == 204}
            if not any("Retry-After" in reply.headers for reply in replies.values()):
                break
            time.sleep(0.3)
    answers = len(requester.table(project, "answers"))
    wait_for(lambda: [r["answer_count"] for r in requester.call("GET", f"{project}runs/")["results"][:1]] == [answers])
    labels, workers = requester.table(project, "labels"), requester.call("GET", f"{project}workers/")["results"]
    paused = {worker["name"] for worker in workers if worker["status"] == "paused"}
    return Outcome((labels["label"] == labels["task"].map(truth_of)).mean(), answers, paused)


def compare(stack: Stack, tasks: int, **rule: object) -> tuple[Outcome, Outcome]:
    names = [f"honest-{n}" for n in range(12)] + [f"spammer-{n}" for n in range(3)]
    crowd = {name: Client(stack.url, token) for name, token in zip(names, stack.tokens("worker", *names), strict=True)}
    requester = Client(stack.url, *stack.tokens("requester", "thrifty"))
    return finish_project(requester, crowd, tasks), finish_project(requester, crowd, tasks, **ADAPTIVE, **rule)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=1000)
    parser.add_argument("--confidence", type=float, help="the target, if not the default")
    given = parser.parse_args()
    target = {"target_confidence": given.confidence} if given.confidence else {}
    with tempfile.TemporaryDirectory() as scratch, Stack.as_configured(Path(scratch)) as site:
        outcomes = compare(site.start(), given.tasks, **target)
        print(pd.DataFrame(map(vars, outcomes), index=["fixed", "adaptive"]).to_string())
