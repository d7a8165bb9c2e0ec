"""A project that has run its course: a model and paid workers answered, and the labels were certified.

The model, the workers and the reviewer are simulated.
"""

from datetime import timedelta
from decimal import Decimal
from random import Random

import pandas as pd

from tasks_app.demo.building import Builder, create_locked_user
from tasks_app.demo.reviews import MESSAGES, make_items
from tasks_app.models import Assignment, Role, User, Worker
from tasks_app.services.people import ledger, pay, payouts
from tasks_app.services.results.certificates import issuing, reviewing, starting
from tasks_app.services.work import answering, joining, leasing, projects

TOPICS = list(MESSAGES)
SKILLS = (0.97, 0.95, 0.93, 0.9, 0.8)
ACCURACY, ASSURANCE = 0.9, 0.95


def build(builder: Builder) -> None:
    builder.start(
        "choice",
        "support tickets, paid and certified",
        "Read the message and choose its **main** topic.",
        settings={"question": "What is this message about?", "options": TOPICS},
        answers_per_task=2,
        reward=Decimal("0.04"),
        budget=250,
    )
    items, random = make_items(MESSAGES, "ticket"), Random(0)
    builder.add_table(items[["text"]].reset_index())
    truth = items["truth"].to_dict()
    builder.add_answers(_predict(truth, random), "simulated predictions.csv", Worker.Origin.MODEL)
    projects.publish(builder.project)
    _answer_until_finished(builder, truth, random)
    _pay(builder)
    _certify(builder, truth)


def _guess(right: str, skill: float, random: Random) -> str:
    return right if random.random() < skill else random.choice([topic for topic in TOPICS if topic != right])


def _predict(truth: dict[str, str], random: Random) -> pd.DataFrame:
    """The model is right as often as it says."""
    confidences = {key: round(1 - 0.6 * random.random() ** 4, 2) for key in truth}
    rows = [(key, "simulated-model", _guess(truth[key], sure, random), sure) for key, sure in confidences.items()]
    return pd.DataFrame(rows, columns=["task", "model", "label", "confidence"])


def _answer_until_finished(builder: Builder, truth: dict[str, str], random: Random) -> None:
    """Only answers that were given here are paid, so these workers take their tasks as people do."""
    crowd = {create_locked_user(f"simulated-{n:02}", Role.WORKER): skill for n, skill in enumerate(SKILLS, 1)}
    for user in crowd:
        joining.join(builder.project, user, origin=Worker.Origin.SIMULATED)

    def answer_one(user: User) -> bool:
        lease = leasing.next_assignment(user, builder.project.pk)
        if not isinstance(lease, Assignment):
            return False
        assert lease.started_at and lease.task.item
        lease.started_at -= timedelta(seconds=random.lognormvariate(2.2, 0.45))
        answering.submit(lease, {"label": _guess(truth[lease.task.item.key], crowd[user], random)})
        return True

    while sum(map(answer_one, crowd)):
        pass


def _pay(builder: Builder) -> None:
    """One payout is made, and a bonus is still owed."""
    project, owner = builder.project, builder.owner
    pay.approve(project, owner, pay.select(project, None, None))
    payouts.mark_paid(payouts.make_payout(project, owner), owner)
    ledger.give_bonus(project.workers.get(name="simulated-01"), owner, Decimal("1.00"), "Careful work")


def _certify(builder: Builder, truth: dict[str, str]) -> None:
    project, reviewer = builder.project, create_locked_user("simulated-reviewer", Role.WORKER)
    projects.close(project)
    starting.start(project, builder.owner, ACCURACY, ASSURANCE)
    builder.work_off()
    certificate = project.certificates.get()
    while wanted := reviewing.find_progress(certificate).wanted:
        for label in certificate.labels.filter(place__in=wanted).select_related("item"):
            reviewing.give_reply(certificate, reviewer, label.item, {"label": truth[label.item.key]})
    issuing.request_issue(certificate, builder.owner)
    builder.work_off()
