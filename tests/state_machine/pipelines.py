"""The steps of a program that feeds items and follows the labels."""

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tasks_app.services.ops.webhooks.signing import make_encrypted_secret
from tasks_app.services.results import feed
from tests.state_machine.editing import has_no_imports
from tests.state_machine.steps import choices, is_live, pick
from tests.state_machine.world import World
from tests.tasks_app.following import Follower


class PipelineSteps(World):
    def start_project(self, *terms):
        super().start_project(*terms)
        self.follower = None

    @has_no_imports
    @rule(choice=choices, priority=st.integers(-1, 2))
    def change_a_priority(self, choice, priority):
        if key := pick(self.model.items, choice):
            self.change("patch", self.item_path(key), {"priority": priority})

    @is_live
    @rule(stream=st.booleans())
    def open_or_end_the_stream(self, stream):
        self.change("patch", "", {"stream": stream})

    @is_live
    @rule(uses_records=st.booleans())
    def choose_whose_records_count(self, uses_records):
        self.change("put", "worker-records/", {"project": self.neighbour.pk if uses_records else None})

    @is_live
    @rule()
    def follow_the_labels(self):
        """What the changes add up to is the export, and the events add up to its settled part."""
        if self.follower is None:
            self.follower, row = Follower(self.project, page_size=2), self.project.row
            events = ["item.settled", "item.unsettled"]
            self.webhook = row.webhooks.create(url="", events=events, encrypted_secret=make_encrypted_secret())
            feed.follow(row)
        self.follower.poll()
        if self.has_jobs():
            return  # An import that shows may still be changing older items.
        followed = {
            key: (each["label"], each["source"], each["confidence"]) for key, each in self.follower.labels.items()
        }
        rows, _headers = self.export("labels.csv")
        assert followed == {row["task"]: (row["label"], row["source"], float(row["confidence"])) for row in rows}
        last_events = dict(self.webhook.deliveries.order_by("pk").values_list("subject", "event"))
        settled = {key for key, each in self.follower.labels.items() if each["settled"]}
        assert {key for key, event in last_events.items() if event == "item.settled"} == settled
