"""How a project has moved on since a certificate's labels were copied."""

from collections.abc import Callable
from datetime import datetime
from typing import TypeVar, cast

from django.core.cache import cache
from django.db.models import Q
from django.utils.translation import gettext as _

from tasks_app.kinds import kind_of
from tasks_app.kinds.base import ExportFilters, Kind
from tasks_app.models import Certificate, CoveredLabel, Item, Project
from tasks_app.services.ops.bulk import as_sql_list, row_batches
from tasks_app.services.results.certificates.replies import is_gone, load_replies
from tasks_app.services.results.outcomes import outcome_batches
from tasks_app.services.work.freshness import count_answers

T = TypeVar("T")
KEPT_SECONDS = 24 * 3600
LEFT_OUT = CoveredLabel.Finding.LEFT_OUT


def list_changes(certificate: Certificate) -> list[str]:
    """A sentence for each way in which it is stale. The statement stays true of its own file."""
    project = Project.objects.get(pk=certificate.project_id)
    answers = {
        "all": count_answers(project, project.runs.succeeded().defer("summary").first()),
        "newer": project.assignments.in_force().filter(submitted_at__gt=certificate.answers_until).count(),
    }
    # Whatever changes these raises the project's revision.
    counts = _remember(
        certificate, f"changes {project.revision}", lambda: _count_changes(certificate, kind_of(project))
    )
    added = project.items.visible().count() - certificate.unlabelled_items - certificate.item_count + counts["removed"]
    sentences = (
        (_("New answers: %(count)d."), max(answers["newer"], answers["all"] - certificate.answer_count)),
        (_("Answers that no longer count: %(count)d."), certificate.answer_count - answers["all"] + answers["newer"]),
        (_("Answers that were amended: %(count)d."), counts["amended"]),
        (_("Items that were added: %(count)d."), added),
        (_("Items that were edited or removed: %(count)d."), counts["edited"]),
        (_("Labels whose verdict or gold has changed: %(count)d."), counts["decided"]),
    )
    return [sentence % {"count": count} for sentence, count in sentences if count > 0]


def _remember(certificate: Certificate, name: str, work_out: Callable[[], T]) -> T:
    key = f"certificate {certificate.pk} {certificate.seed} {certificate.state} {name}".replace(" ", ":")
    return cast(T, cache.get_or_set(key, work_out, KEPT_SECONDS))


def _count_changes(certificate: Certificate, kind: Kind) -> dict[str, int]:
    labels, items = certificate.labels.all(), Item.on_record.filter(project=kind.project)
    # An edit leaves a removed copy of the item on record, under the same key.
    withdrawn = items.filter(removed_at__gt=certificate.started_at).values("key")
    touched = labels.exclude(finding=LEFT_OUT).filter(is_gone(kind) | Q(item__key__in=withdrawn))
    amendments = kind.project.assignments.in_force().filter(earlier_answers__isnull=False)
    return {
        "removed": labels.filter(item__removed_at__isnull=False).values("item").distinct().count(),
        "edited": touched.values("item").distinct().count(),
        "amended": sum(
            datetime.fromisoformat(earlier[-1]["replaced_at"]) > certificate.answers_until
            for earlier in amendments.values_list("earlier_answers", flat=True)
        ),
        "decided": _count_decided_otherwise(certificate, kind) if certificate.is_issued else 0,
    }


def _count_decided_otherwise(certificate: Certificate, kind: Kind) -> int:
    """Reviews that were changed or withdrawn, and other labels that have since been found wrong."""
    labels = certificate.labels.exclude(is_gone(kind))
    replies, count = load_replies(kind, labels), 0
    for batch in row_batches(labels.exclude(finding=""), "place", "final_value"):
        for _pk, place, value in batch:
            reply = replies.pop(place, None)
            count += reply is None or reply.value != (value and kind.follow_options(value))
    return count + sum(reply.is_wrong for reply in replies.values())


def count_differences(certificate: Certificate) -> int:
    """How many of the certified labels the project's own export has otherwise. Runs go on learning from verdicts."""
    project = certificate.project
    run = project.runs.succeeded().defer("summary").first()
    name = f"differences {project.revision} {run and run.pk}"
    return _remember(certificate, name, lambda: _compare(certificate, kind_of(project), ExportFilters(run)))


def _compare(certificate: Certificate, kind: Kind, filters: ExportFilters) -> int:
    labels, same = certificate.labels.exclude(finding=LEFT_OUT).exclude(~Q(finding=""), final_value__isnull=True), 0
    for batch in outcome_batches(kind, filters):
        present = {(each.item.pk, part.question): part.value for each in batch for part in kind.list_parts(each)}
        rows = labels.filter(item__in=as_sql_list([each.item.pk for each in batch]))
        for item, question, value, final in rows.values_list("item", "question", "value", "final_value"):
            same += (item, question) in present and kind.agreement(present[item, question], final or value) == 1
    return labels.count() - same
