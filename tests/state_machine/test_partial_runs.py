"""A project that counts as large, whose partial runs share their labels' rows with a full run, in any order."""

import os
from collections import Counter
from datetime import timedelta

from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule, run_state_machine_as_test

from inference import simulate_crowd
from tasks_app.models import Job, Project, Run
from tasks_app.services.results import partial_runs, runs
from tasks_app.services.work import freshness
from tests.state_machine.model import Model
from tests.state_machine.steps import MOST_FAULTS_PER_JOB, distances, sometimes
from tests.state_machine.world import World
from tests.tasks_app.doing import Person
from tests.tasks_app.paused_jobs import give_up_running_jobs

ROUNDS = max(int(os.getenv("STATE_MACHINE_STEPS", "500")) // 500, 1)
IMPORTED = simulate_crowd(100, n_classes=2, n_workers=10).answers
labels = st.sampled_from(["c0", "c1"])


class PartialRunSteps(World):
    def __init__(self):
        super().__init__()
        self.model, self.shown, self.given = Model(4, False, False), {}, {}
        self.project = self.owner.project(3, settings={"options": ["c0", "c1"]}, answers_per_task=4, adaptive=False)
        self.project.upload("answers", IMPORTED.to_csv(index=False))
        self.start_due_runs(1000)
        # Random steps alone may never come to a partial run.
        self.answer(0, "c0", 1000)
        assert self.project.row.runs.succeeded().first().step == 1

    def teardown(self):
        if self.attempt:
            self.attempt.kill()
        Project.objects.all().delete()

    @rule(person=st.integers(0, 3), label=labels, steps=distances)
    def answer(self, person, label, steps):
        if lease := self.people[person].next(self.project):
            assert self.people[person].submit(lease, {"label": label}).status_code == 200
            self.given[lease["id"]] = lease["items"][0]["data"]["text"].replace("text ", "i")
        self.start_due_runs(steps)

    @rule(steps=distances | st.just(1000))
    def start_due_runs(self, steps):
        runs.start_due_runs()
        if attempt := self.current_attempt():
            attempt.advance(steps)
        self.follow_jobs()

    @rule(is_due=sometimes)
    def let_the_full_run_fall_due(self, is_due):
        if is_due:
            Run.objects.exclude(full_run_due=None).update(full_run_due=timezone.now())

    @precondition(lambda self: self.given)
    @rule(is_rejected=sometimes)
    def reject_the_last_answer(self, is_rejected):
        if is_rejected:
            self.change("post", "answers/reject/", {"answers": [self.given.popitem()[0]], "reason": "No"})

    @precondition(lambda self: self.attempt and self.attempt.job.attempt <= MOST_FAULTS_PER_JOB)
    @rule(is_killed=st.booleans())
    def break_the_run(self, is_killed):
        if is_killed:
            self.attempt.kill()
        else:
            self.attempt.fail()
        self.follow_jobs()

    @precondition(lambda self: self.attempt and self.attempt.job.attempt <= MOST_FAULTS_PER_JOB)
    @rule()
    def retry_the_run_before_its_slow_attempt_ends(self):
        slow, self.attempt = self.attempt, None
        give_up_running_jobs()
        self.finish_all_jobs()
        slow.finish()

    @invariant()
    def a_run_keeps_the_labels_that_it_first_showed_one_to_an_item(self):
        for run in self.project.row.runs.succeeded():
            stored = sorted(run.labels.values_list("item__key", "text", "confidence"))
            assert stored == self.shown.setdefault(run.pk, stored)
            assert len({key for key, *_label in stored}) == len(stored) == run.statistics["items"]
            assert Counter(text for _key, text, _confidence in stored) == Counter(dict(run.statistics["labels"]))

    @invariant()
    def labels_that_are_not_behind_rest_on_every_answer(self):
        rows, headers = self.export("labels.csv")
        if headers.get("Crowdloom-Labels-Behind") != "true":
            assert {row["task"]: int(row["answers"]) for row in rows} == Counter(
                [*IMPORTED["task"].astype(str), *self.given.values()]
            )

    @invariant()
    def a_run_fails_only_when_it_is_broken(self):
        for error in Job.objects.filter(state="failed").values_list("error", flat=True):
            assert "InjectedFault" in error or "stopped three times" in error, error


def test_partial_runs_lose_no_answer_and_change_no_earlier_run(transactional_db, monkeypatch):
    monkeypatch.setattr(partial_runs, "FEWEST_ANSWERS", 1)
    monkeypatch.setattr(partial_runs, "WAIT_PER_SECOND_RUN", 10_000)
    monkeypatch.setattr(partial_runs, "WAIT_PER_SECOND_RUN_IF_SCREENING", 10_000)
    monkeypatch.setattr(runs, "_is_resting", lambda *_: False)
    monkeypatch.setattr(freshness, "COMMIT_DELAY", timedelta(0))

    class Machine(PartialRunSteps):
        owner, people = Person("requester"), [Person() for _each in range(4)]

    rounds = settings(max_examples=ROUNDS + 1, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(seed(int(os.getenv("STATE_MACHINE_SEED", "0")))(Machine), settings=rounds)
