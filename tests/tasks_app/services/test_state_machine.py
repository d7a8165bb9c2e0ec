"""Random lease, expire, skip, submit, reject and change of cap, against a plain model of the rules."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.tasks_app.doing import Person, run_out

TASKS = ["text 0", "text 1", "text 2"]
WORKERS = st.integers(0, 3)


@pytest.mark.django_db
def test_the_engine_follows_the_rules_in_any_order_of_events():
    owner, people = Person("requester"), [Person() for _ in range(4)]

    class Engine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.cap, self.project = 2, owner.project(len(TASKS), answers_per_task=2)
            self.states, self.leases = {}, {}

        def has_room(self, task):
            return sum(s in ("leased", "submitted") for (_, t), s in self.states.items() if t == task) < self.cap

        def latest(self, worker, *states):
            found = [key for key, state in self.states.items() if key[0] == worker and state in states]
            return found[-1] if found else None

        @rule(worker=WORKERS)
        def lease(self, worker):
            lease = people[worker].next(self.project)
            if held := self.latest(worker, "leased"):
                assert lease["id"] == self.leases[held]["id"]
                return
            free = [t for t in TASKS if self.has_room(t) and self.states.get((worker, t), "expired") == "expired"]
            assert bool(lease) == bool(free)
            if lease:
                key = worker, lease["items"][0]["data"]["text"]
                assert key[1] in free
                self.states[key], self.leases[key] = "leased", lease

        @rule(worker=WORKERS)
        def expire(self, worker):
            if key := self.latest(worker, "leased"):
                run_out(self.leases[key])
                self.states[key] = "expired"

        @rule(worker=WORKERS)
        def skip(self, worker):
            if key := self.latest(worker, "leased", "expired"):
                people[worker].call("post", f"assignments/{self.leases[key]['id']}/skip/", {})
                self.states[key] = "skipped"

        @rule(worker=WORKERS, state=st.sampled_from(["leased", "leased", "expired", "submitted", "skipped"]))
        def submit(self, worker, state):
            if key := self.latest(worker, state):
                accepted = self.has_room(key[1]) if state == "expired" else state != "skipped"
                assert people[worker].submit(self.leases[key]).status_code == (200 if accepted else 409)
                self.states[key] = "submitted" if accepted else state

        @rule(worker=WORKERS)
        def reject(self, worker):
            if key := self.latest(worker, "submitted"):
                self.project.call("post", "answers/reject/", {"answers": [self.leases[key]["id"]], "reason": "No"})
                self.states[key] = "rejected"

        @rule(cap=st.integers(1, 3))
        def change_cap(self, cap):
            self.cap = self.project.call("patch", "", {"answers_per_task": cap})["answers_per_task"]

        @invariant()
        def the_acknowledged_answers_are_the_stored_ones(self):
            stored = set(self.project.row.assignments.in_force().values_list("pk", flat=True))
            assert stored == {self.leases[key]["id"] for key, state in self.states.items() if state == "submitted"}

    run_state_machine_as_test(Engine, settings=settings(max_examples=30, stateful_step_count=50))
