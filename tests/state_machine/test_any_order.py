"""Random steps in any order, with the rules checked after each. STATE_MACHINE_STEPS asks for a longer search."""

import os
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis.stateful import invariant, run_state_machine_as_test

from tasks_app.services.imports import answer_import, item_import
from tasks_app.services.people import subtotals
from tasks_app.services.work import budget
from tests.state_machine.certificates import CertificateSteps
from tests.state_machine.displays import DisplaySteps
from tests.state_machine.editing import EditingSteps
from tests.state_machine.learning import LearningSteps
from tests.state_machine.model_workers import ModelWorkerSteps
from tests.state_machine.money import MoneySteps
from tests.state_machine.other_texts import OtherTextSteps
from tests.state_machine.pipelines import PipelineSteps
from tests.state_machine.questions import QuestionSteps
from tests.state_machine.rules import Rules
from tests.state_machine.steps import NAMES, SHARED_PICTURE, JobSteps, RequesterSteps, WorkerSteps
from tests.state_machine.studies import StudySteps
from tests.tasks_app.doing import Person
from tests.tasks_app.encoders import use_stand_ins

STEPS = int(os.getenv("STATE_MACHINE_STEPS", "300"))
# No shrinking: with real jobs it runs into Hypothesis's five-minute limit, and leaves the failure hardly shorter.
ONE_ROUND = settings(
    max_examples=8, stateful_step_count=50, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)


@pytest.fixture
def machine(transactional_db, client, monkeypatch):
    # Each row is a batch, so that other steps can fall inside a file of three rows.
    monkeypatch.setattr(answer_import, "TASKS_PER_BATCH", 1)
    monkeypatch.setattr(item_import, "ROWS_PER_BATCH", 1)
    # So that small projects, too, pay from purses and carry their sums forward.
    monkeypatch.setattr(budget, "PURSES", 1)
    monkeypatch.setattr(subtotals, "ROWS_PER_STEP", 2)
    monkeypatch.setattr(subtotals, "SETTLING_TIME", timedelta(0))
    use_stand_ins(monkeypatch)

    class Machine(
        CertificateSteps,
        DisplaySteps,
        EditingSteps,
        LearningSteps,
        ModelWorkerSteps,
        MoneySteps,
        OtherTextSteps,
        PipelineSteps,
        QuestionSteps,
        StudySteps,
        RequesterSteps,
        WorkerSteps,
        JobSteps,
        Rules,
    ):
        owner, browser, steps_taken = Person("requester"), client, 0
        people = {name: Person(name=name) for name in NAMES}
        neighbour = owner.project(kind="pcb")
        neighbour_pictures = [f"/{neighbour.path}examples/0"]

        @invariant()
        def count_the_step(self):
            Machine.steps_taken += 1

    Machine.owner.upload(f"{Machine.neighbour.path}actions/example/", "good.png", SHARED_PICTURE, label="good")
    client.force_login(Machine.owner.user)
    return Machine


def test_the_rules_hold_whatever_happens_in_whatever_order(machine):
    for number in count(int(os.getenv("STATE_MACHINE_SEED", "0"))):
        print(f"STATE_MACHINE_SEED={number} repeats the round that starts after {machine.steps_taken} steps.")
        run_state_machine_as_test(seed(number)(machine), settings=ONE_ROUND)
        if machine.steps_taken >= STEPS:
            break
    print(f"The rules held after each of {machine.steps_taken} steps.")
