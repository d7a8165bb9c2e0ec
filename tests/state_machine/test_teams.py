"""Changes to groups, qualifications and owners in any order, with work in between."""

import os

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tasks_app.models import Group, Project, Qualification
from tests.tasks_app.doing import Managed, Person
from tests.tasks_app.teaming import attach, make_group, make_qualification

ROUNDS = max(int(os.getenv("STATE_MACHINE_STEPS", "500")) // 125, 1)
ITEMS = 30
names = st.sampled_from(["ann", "bo"])
group_names = st.sampled_from(["day", "night"])


def toggle(things, thing):
    """Add it, or take it out. Returns whether it is now in."""
    things.symmetric_difference_update([thing])
    return thing in things


class TeamSteps(RuleBasedStateMachine):
    admin = people = None
    """Set by the test. Both people are requesters, so that they can be made owners."""

    def __init__(self):
        super().__init__()
        self.project = self.admin.project(ITEMS, access="invite")
        self.exam = self.admin.project(test_tasks=1)
        self.exam.upload("items", "id,text,gold\n1,Known,yes\n")
        self.exam.call("post", "publish/")
        self.groups = {name: make_group(self.admin, name=name) for name in ("day", "night")}
        self.qualification = make_qualification(self.admin)
        self.members, self.access, self.invited, self.uses = set(), set(), set(), set()
        self.owner, self.co_owners, self.holders, self.withdrawn, self.passed = None, set(), set(), set(), set()
        self.leases, self.answered = {}, set()
        self.change_access("day")
        self.change_member("day", "ann")

    def teardown(self):
        for model in (Project, Group, Qualification):
            model.objects.all().delete()

    def send_twice(self, method, path, body=None):
        self.admin.call(method, path, body)
        assert self.admin.send(method, path, body).status_code < 500

    def add_or_remove(self, is_in, path, body, pk):
        self.send_twice("post", path, body) if is_in else self.send_twice("delete", f"{path}{pk}/")

    def manages(self, name):
        return name == self.owner or name in self.co_owners

    def has_way_in(self, name):
        return self.manages(name) or name in self.invited or any((each, name) in self.members for each in self.access)

    def may_work(self, name):
        return self.manages(name) or (self.has_way_in(name) and ("required" not in self.uses or name in self.holders))

    @rule(group=group_names, name=names)
    def change_member(self, group, name):
        path, pk = f"groups/{self.groups[group]}/members/", self.people[name].user.pk
        self.add_or_remove(toggle(self.members, (group, name)), path, {"usernames": [name]}, pk)

    @rule(group=group_names)
    def change_access(self, group):
        pk = self.groups[group]
        self.add_or_remove(toggle(self.access, group), f"{self.project.path}groups/", {"group": pk}, pk)

    @rule(group=group_names)
    def delete_the_group_and_make_its_namesake(self, group):
        self.send_twice("delete", f"groups/{self.groups[group]}/")
        self.groups[group] = make_group(self.admin, name=group)
        self.members = {each for each in self.members if each[0] != group}
        self.access.discard(group)

    @rule(name=names)
    def grant_or_withdraw(self, name):
        path, pk = f"qualifications/{self.qualification}/holders/", self.people[name].user.pk
        self.add_or_remove(toggle(self.holders, name), path, {"usernames": [name]}, pk)
        self.withdrawn = (self.withdrawn | {name}) - self.holders

    @rule(use=st.sampled_from(["required", "granted"]))
    def attach_or_detach(self, use):
        project = self.project if use == "required" else self.exam
        if toggle(self.uses, use):
            attach(project, self.qualification, use)
        else:
            project.call("delete", f"qualifications/{self.qualification}/")
        if "granted" in self.uses:
            self.holders |= self.passed - self.withdrawn

    @rule(name=names)
    def pass_the_test(self, name):
        self.people[name].answer_all(self.exam)
        self.passed.add(name)
        if "granted" in self.uses:
            self.holders |= self.passed - self.withdrawn

    @rule(name=names)
    def change_co_owner(self, name):
        if name != self.owner:
            path, pk = f"{self.project.path}co-owners/", self.people[name].user.pk
            self.add_or_remove(toggle(self.co_owners, name), path, {"username": name}, pk)

    @rule(name=st.sampled_from(["ann", None]))
    def hand_over(self, name):
        self.send_twice("put", f"{self.project.path}owner/", {"username": name or self.admin.user.username})
        self.owner, self.co_owners = name, (self.co_owners | {self.owner}) - {name, None}

    @rule()
    def join_by_the_link(self):
        self.people["bo"].call("post", f"invites/{self.project.row.invites.get().token}/join/")
        self.invited.add("bo")

    @rule(name=names)
    def answer(self, name):
        """Also with a lease from before their access was taken away."""
        if lease := self.leases.get(name):
            status = self.people[name].submit(lease).status_code
            assert status == (200 if self.may_work(name) or lease["id"] in self.answered else 403)
            self.answered |= {lease["id"]} if status == 200 else set()

    @invariant()
    def just_those_who_may_work_hold_or_get_a_task(self):
        holding = self.project.row.assignments.filter(state="leased").values_list("worker__name", flat=True)
        assert all(map(self.may_work, holding)), "Someone without access kept their task."
        for name, person in self.people.items():
            response = person.send("post", f"{self.project.path}next/")
            assert response.status_code in ((200,) if self.may_work(name) else (403, 404))
            self.leases |= {name: response.json()} if response.status_code == 200 else {}
            assert (Managed(person, self.project.pk).send("get", "owner/").status_code == 200) == self.manages(name)

    @invariant()
    def answers_stay_and_places_are_counted_rightly(self):
        project = self.project.row
        assert set(project.assignments.in_force().values_list("pk", flat=True)) == self.answered
        assert sum(project.tasks.values_list("taken", flat=True)) == project.assignments.holding_places().count()


def test_access_follows_the_team_whatever_happens(transactional_db):
    class Machine(TeamSteps):
        admin, people = Person("admin"), {name: Person("requester", name) for name in ("ann", "bo")}

    rounds = settings(max_examples=ROUNDS, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(seed(int(os.getenv("STATE_MACHINE_SEED", "0")))(Machine), settings=rounds)
