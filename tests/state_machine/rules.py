"""What is checked after every step. docs/architecture.md lists the rules."""

from hypothesis.stateful import invariant

from tasks_app.models import Job
from tasks_app.services.work import budget
from tests.state_machine.model import ANSWERED, name_withdrawn, read_label
from tests.state_machine.world import EXPECTED_ERRORS, World


class Rules(World):
    @invariant()
    def every_acknowledged_answer_is_stored_as_it_was_given(self):
        answers = self.project.row.assignments.answered()
        self._meet_workers()
        stored = []
        for each in answers.select_related("task__item"):
            item, versions = each.task.item, [*(old["answer"] for old in each.earlier_answers or ()), each.answer]
            key = name_withdrawn(item.key, item.token) if item.removed_at else item.key
            stored.append((each.worker_id, key, each.state, [read_label(answer["label"]) for answer in versions]))
        expected = [
            (self.worker_ids.get(worker, 0), key, work.state, [*work.earlier_labels, work.label])
            for (worker, key), work in self.model.work.items()
            if work.state in ANSWERED
        ]
        assert sorted(stored) == sorted(expected)

    def _meet_workers(self):
        """Note each one's id while they still have their name."""
        for pk, origin, name in self.project.row.workers.visible().values_list("pk", "origin", "source_name"):
            if pk not in self.worker_ids.values():
                worker = "live" if origin in ("account", "prolific") else "imported", name
                assert worker not in self.worker_ids, "One person became two workers."
                self.worker_ids[worker] = pk

    @invariant()
    def workers_are_on_hold_only_for_a_reason_that_still_holds(self):
        self._meet_workers()
        rows = self.project.row.workers.in_bulk(self.worker_ids.values())
        for worker, pk in self.worker_ids.items():
            assert rows[pk].status == self.model.status(worker)
            assert rows[pk].has_failed_test == (worker in self.model.failed_test)

    @invariant()
    def the_items_are_those_of_the_imports_that_succeeded(self):
        assert self.stored_items() == self.model.items

    @invariant()
    def places_and_spending_are_counted_rightly(self):
        project = self.project.row
        # They count until the next request for a task ends them.
        overdue = [work.id for work in self.model.work.values() if work.state == "expired"]
        overdue = project.assignments.filter(pk__in=overdue, state="leased")
        overdue = list(overdue.values_list("task__item__key", "task__item__removed_at"))
        if project.budget is not None:
            assert budget.count_used(project) - len(overdue) == self.model.spent() <= project.budget
        if not self.model.is_settling():
            taken = dict(project.tasks.visible().values_list("item__key", "taken"))
            assert taken == {key: self.model.places_taken(key) + overdue.count((key, None)) for key in self.model.items}

    @invariant()
    def a_job_fails_only_for_a_reason_and_then_shows_nothing(self):
        for job in Job.objects.filter(state="failed").select_related("run"):
            assert "no such option" in job.error or any(cause in job.error for cause in EXPECTED_ERRORS), job.error
            assert not job.visible and not (hasattr(job, "run") and job.run.finished_at), "A failed job shows."

    @invariant()
    def the_export_accounts_for_every_item_and_says_when_it_is_behind(self):
        if self.model.is_deleted:
            assert self.project.send("get", "export/labels.csv").status_code == 404
            return
        rows, headers = self.export("labels.csv?unlabelled=true")
        self.check_labels(rows, is_behind=headers.get("Crowdloom-Labels-Behind") == "true")
        assert sorted(row["task"] for row in rows) == sorted(self.model.items), "An item is missing."
        assert int(headers["Crowdloom-Unlabelled"]) == sum(row["source"] == "unlabelled" for row in rows)

    def check_labels(self, rows, is_behind):
        votes = self.model.votes()
        for row in rows:
            assert row["label"] in ("", *self.project.row.settings["options"]), "A former name was exported."
            item, found = self.model.items[row["task"]], (row["source"], read_label(row["label"]))
            if item.verdict:
                assert found == ("verdict", item.verdict), "A verdict was outranked."
            elif item.gold:
                assert found == ("gold", item.gold), "Gold was outranked."
            elif is_behind:
                assert row["source"] in ("inferred", "model", "unlabelled")
            elif counts := votes.get(row["task"]):
                source = "inferred" if self.model.has_a_persons_answer(row["task"]) else "model"
                assert row["source"] == source and counts[found[1]] == max(counts.values()), "A stale label."
            else:
                assert found == ("unlabelled", ""), "A label rests on no answer."
