"""The top of the overview: how good the labels are, and what to do next. Nothing here asks the database."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext as _

from tasks_app.kinds import kind_of
from tasks_app.models import Certificate, Project, Run
from tasks_app.services.results.dashboard import Progress
from tasks_app.services.results.finishing import Reason
from tasks_app.services.results.review import Audit
from tasks_app.services.results.run_statistics import CONFIDENCES
from tasks_app.templatetags.crowdloom import counted, percent

WIDEST_AUDIT = 0.25
"""An audit whose interval is wider than this is shown as that interval, since its one figure would mislead."""
UNSURE_BELOW = 0.8
MOST_STEPS = 3


@dataclass(frozen=True)
class Standing:
    project: Project
    run: Run | None
    progress: Progress
    audit: Audit | None
    certificate: Certificate | None
    changes: list[str]
    """What has made the certificate stale."""
    finished_because: Reason | None
    flags: int
    paused: int
    unanswered_questions: int
    review_would_help: bool

    @property
    def has_labels(self) -> bool:
        return bool(self.run and self.run.statistics.get("items"))

    @property
    def is_certified(self) -> bool:
        return bool(self.certificate and self.certificate.is_issued and not self.changes)

    @property
    def is_filled(self) -> bool:
        """Imported answers may have filled every task, and publishing is then no next step."""
        return bool(self.run and self.run.answer_count) and self.progress.answers_in >= self.progress.answers_wanted


class LabelQuality(NamedTuple):
    basis: str
    """The strongest that there is of "estimate", "audit" and "certificate"; blank without labels."""
    is_rough: bool = False


class Step(NamedTuple):
    name: str
    action: str
    reason: str
    address: str


def rate_labels(standing: Standing) -> LabelQuality:
    if standing.is_certified:
        return LabelQuality("certificate")
    if audit := standing.audit:
        return LabelQuality("audit", audit.high - audit.low > WIDEST_AUDIT)
    return LabelQuality("estimate" if standing.has_labels else "")


def list_next_steps(standing: Standing, manages: bool) -> list[Step]:
    """All that waits for a person, and then the most useful of the rest."""
    waiting = list(_list_waiting(standing, manages))
    useful = list(_list_endings(standing)) if manages else []
    useful += _list_checks(standing, manages)
    if manages:
        useful += _list_ways_to_more_answers(standing)
    return waiting + useful[: max(MOST_STEPS - len(waiting), 1)]


def _link(standing: Standing, route: str, *arguments: str) -> str:
    return reverse(route, args=[standing.project.pk, *arguments])


def _list_waiting(standing: Standing, manages: bool) -> Iterator[Step]:
    if standing.unanswered_questions:
        reason = _("Questions that wait for a reply: %(count)s") % {"count": standing.unanswered_questions}
        yield Step("asked", _("Reply to the workers"), reason, _link(standing, "questions"))
    if standing.flags:
        reason = _("Problems that workers have reported: %(flags)s") % {"flags": standing.flags}
        yield Step("flags", _("Read the reports"), reason, _link(standing, "review", "flagged"))
    if standing.paused:
        reason = _("Workers on hold, for you to look at: %(paused)s") % {"paused": standing.paused}
        yield Step("paused", _("Look at the paused workers"), reason, _link(standing, "workers") + "?order=quality")
    if standing.certificate and not standing.certificate.is_issued:
        reason = _("A certificate is under review.")
        yield Step("certificate", _("Go on with the review"), reason, _link(standing, "certificate"))
    if standing.review_would_help and standing.run and not standing.is_certified:
        reason = _(
            "Ten minutes of review would help. The answers can be read in more than one way, which leaves %(labels)s "
            "in dispute. Your verdicts on 10 to 20 of them show which reading is right."
        ) % {"labels": counted(standing.run.statistics["disputed"], "labels")}
        yield Step("disputed", _("Review the disputed labels"), reason, _link(standing, "review"))
    if manages and standing.finished_because == Reason.BUDGET_SPENT:
        reason = _("It is spent, and some tasks still need answers.")
        yield Step("budget", _("Raise the budget"), reason, _link(standing, "settings") + "#id_budget")


def _list_endings(standing: Standing) -> Iterator[Step]:
    if standing.is_certified:
        reason = _("They come with a statement to hand on.")
        yield Step("certified", _("Get the certified labels"), reason, _link(standing, "certificate"))
    elif standing.has_labels and (standing.finished_because or not standing.project.is_open):
        reason = _("As CSV, Excel or JSON Lines, each with its confidence.")
        yield Step("export", _("Export the labels"), reason, _link(standing, "export"))
    if standing.finished_because and any(standing.progress.spent_by_currency.values()):
        reason = _("Approve the answers that wait, and make a payout of what is unpaid.")
        yield Step("pay", _("See what workers are owed"), reason, _link(standing, "pay"))


def _list_checks(standing: Standing, manages: bool) -> Iterator[Step]:
    if not standing.run or not standing.has_labels or standing.is_certified:
        return
    kind, quality = kind_of(standing.project), rate_labels(standing)
    if kind.known_answers_are_labels and (quality.basis == "estimate" or quality.is_rough):
        reason = _("Answer some random items yourself, to measure the accuracy.")
        yield Step("audit", _("Audit a sample"), reason, _link(standing, "review", "audit"))
    elif kind.has_plain_labels and manages and (not standing.certificate or standing.changes):
        reason = _("A blind review gives a guarantee that you can hand on.")
        yield Step("certify", _("Certify the labels"), reason, _link(standing, "certificate"))
    counts = zip(CONFIDENCES, standing.run.statistics["confidences"], strict=False)
    if (unsure := sum(count for low, count in counts if low < UNSURE_BELOW)) and not standing.review_would_help:
        reason = _("Less than %(share)s sure: %(labels)s.")
        reason %= {"share": percent(UNSURE_BELOW), "labels": counted(unsure, "labels")}
        yield Step("review", _("Review the least sure labels"), reason, _link(standing, "review"))


def _list_ways_to_more_answers(standing: Standing) -> Iterator[Step]:
    project, left = standing.project, standing.progress.tasks - standing.progress.tasks_done
    if project.is_draft and standing.is_filled:
        reason = _("The imported answers fill every task. Raise the answers per task to get more.")
        yield Step("collect", _("Collect more answers from workers"), reason, "?collect")
    elif project.is_open and left and not project.is_budget_spent:
        reason = _("Still to be finished: %(tasks)s.") % {"tasks": counted(left, "tasks")}
        yield Step("recruit", _("Invite workers"), reason, _link(standing, "share"))
