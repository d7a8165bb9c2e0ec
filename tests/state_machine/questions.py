"""Workers ask, the requester replies and rewrites the instructions, and answers keep the version that they had."""

from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule

from tasks_app.services.work.questions import MOST_UNANSWERED
from tests.state_machine.model import ANSWERED
from tests.state_machine.steps import choices, is_live, names, pick
from tests.state_machine.world import World

texts = st.sampled_from(["Why?", "为什么？"])


class QuestionSteps(World):
    def start_project(self, *terms):
        super().start_project(*terms)
        # A lease's id and a text → the question's id, who asked, and the reply.
        self.questions = {}
        self.instructions, self.versions_of_answers = [""], {}

    @is_live
    @rule(name=names, text=texts, is_leasing=st.booleans(), choice=choices)
    def ask_a_question(self, name, text, is_leasing, choice):
        if is_leasing and self.model.is_open:
            self.lease(name)
        given = [
            (worker, work.id) for (worker, _key), work in self.model.work.items() if worker[0] == "live" and work.id
        ]
        if not (found := pick([each for each in given if each[0][1] == name] or given, choice)):
            return
        (worker, lease), person = found, self.people[name]
        reply = person.send("post", f"assignments/{lease}/questions/", {"text": text})
        if worker[1] != name or not person.user.workers.filter(project=self.project.pk).exists():
            assert reply.status_code == 404, "Someone asked about a task that was not theirs."
        elif (lease, text) in self.questions:
            assert reply.json()["id"] == self.questions[lease, text]["id"], "Twice was not once."
        elif self.model.status(worker) != "active":
            assert reply.status_code == 403
        elif sum(each["name"] == name and not each["reply"] for each in self.questions.values()) >= MOST_UNANSWERED:
            assert reply.status_code == 409
        else:
            self.questions[lease, text] = {"id": reply.json()["id"], "name": name, "reply": ""}

    @is_live
    @rule(choice=choices, text=texts)
    def reply_to_a_question(self, choice, text):
        if place := pick(self.questions, choice):
            question = self.questions[place]
            self.change("put", f"questions/{question['id']}/reply/", {"text": text, "replaces": question["reply"]})
            question["reply"] = text
            for name, person in self.people.items():
                seen = person.send("get", f"{self.project.path}own-questions/").json().get("results", [])
                own = {each["id"]: each["reply"] for each in self.questions.values() if each["name"] == name}
                assert {each["id"]: each["reply"] for each in seen} == own

    @is_live
    @rule(text=texts)
    def change_the_instructions(self, text):
        project = self.project.row
        if project.is_draft and not project.workers.exists():
            self.instructions[-1] = text
        elif text != self.instructions[-1]:
            self.instructions.append(text)
        self.change("patch", "", {"instructions": text})
        listed = self.project.call("get", "instructions/")["results"]
        assert [(each["version"], each["text"]) for each in listed] == list(enumerate(self.instructions, 1))[::-1]

    @invariant()
    def a_question_is_kept_until_its_worker_is_anonymised(self):
        project = self.project.row
        present = set(project.workers.values_list("user__username", flat=True)) if self.questions else ()
        self.questions = {place: each for place, each in self.questions.items() if each["name"] in present}
        stored = dict(project.worker_questions.values_list("pk", "reply"))
        assert stored == {each["id"]: each["reply"] for each in self.questions.values()}

    @invariant()
    def an_answer_keeps_the_version_of_the_instructions_that_it_was_given_under(self):
        given_here = [work.id for work in self.model.work.values() if work.id and work.state in ANSWERED]
        for pk, version in self.project.row.assignments.filter(pk__in=given_here).values_list(
            "pk", "instructions_version"
        ):
            assert 1 <= version == self.versions_of_answers.setdefault(pk, version) <= len(self.instructions)
