"""The feed of label changes, which `labels/?since=` reads and the item webhooks follow.

Whatever may change a label leaves a note in its own transaction (`work/label_changes.py`). Here the noted items are
compared with what the feed last said of them, and each that differs gets the next position. Positions are given out
under the feed's lock, so they become visible in order, and a cursor cannot pass one that is yet to appear.
"""

from time import monotonic
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import KNOWN_SOURCES, Kind, Outcome
from tasks_app.models import Feed, FeedEntry, Item, LabelChange, Project
from tasks_app.models.webhooks import Event
from tasks_app.services.ops.bulk import as_sql_list, insert
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.locking import project_lock, write_transaction
from tasks_app.services.ops.webhooks import outbox
from tasks_app.services.results.outcomes import find_outcomes
from tasks_app.services.results.settled_items import Settlement
from tasks_app.services.work import label_changes

BATCH = 500
LONGEST_WAIT_SECONDS = 2
"""How long a request or the periodic task works on the notes, before it leaves the rest to the next."""
Contents = dict[str, Any]
_WITHDRAWN: Contents = {
    "label": None, "confidence": None, "source": "withdrawn", "settled": False, "withdrawn": True, "result": None,
    "rows": [],
}  # fmt: skip
_LABEL_FIELDS = ("label", "source", "settled", "result")


class Changes(NamedTuple):
    results: list[Contents]
    cursor: str
    more: bool


def follow(project: Project) -> None:
    """Start the project's feed, with every label that it has. A project without one spends nothing on it."""
    if not Feed.objects.filter(project=project).exists():
        with project_lock(project):
            if Feed.objects.get_or_create(project_id=project.pk)[1]:
                label_changes.note(project)


def read_changes(project: Project, cursor: str, most: int, with_confidence: bool = True) -> Changes:
    """The items that changed after the cursor, each once and as it is now. A blank cursor gives every label."""
    follow(project)
    after = _read_cursor(Feed.objects.get(project=project), cursor)
    is_caught_up = catch_up(project, LONGEST_WAIT_SECONDS)
    feed, order = Feed.objects.get(project=project), "position" if with_confidence else "label_position"
    entries = project.feed_entries.filter(**{f"{order}__range": (after + 1, feed.last_position)}).order_by(order)
    rows = list(entries.values_list(order, "key", "contents")[: most + 1])
    has_more, rows = len(rows) > most, rows[:most]
    # Someone who starts afresh has no label to withdraw.
    results = [{"task": key} | contents for _position, key, contents in rows if after or not contents["withdrawn"]]
    position = rows[-1][0] if has_more else feed.last_position
    return Changes(results, f"{feed.token[:8]}-{position}", has_more or not is_caught_up)


def _read_cursor(feed: Feed, cursor: str) -> int:
    if cursor in ("", "0"):
        return 0
    token, _dash, position = cursor.partition("-")
    is_ours = token == feed.token[:8] and position.isdecimal() and len(position) < 19
    if not is_ours or int(position) > feed.last_position:
        message = _("This project did not give out that cursor. Leave it out to start from the beginning.")
        raise Invalid(message, field="since", code="unknown_cursor")
    return int(position)


@chore()
def catch_up_feeds() -> None:
    end = monotonic() + LONGEST_WAIT_SECONDS
    for project in Project.objects.live().filter(pk__in=LabelChange.objects.values("project")).order_by("?"):
        if monotonic() < end:
            catch_up(project, end - monotonic())


def catch_up(project: Project, seconds: float = float("inf")) -> bool:
    """Work off the notes, a batch at a time. Returns whether none is left."""
    end, notes = monotonic() + seconds, LabelChange.objects.filter(project=project.pk)
    while notes.exists():
        if monotonic() > end:
            return False
        with write_transaction():
            feed = Feed.objects.select_for_update(no_key=True).get(project=project.pk)
            # Taken first: what is read afterwards includes the changes that the notes tell of.
            keys = _take_keys(project, notes)
            _compare(feed, _describe_items(project.pk, keys))
    return True


def _take_keys(project: Project, notes: QuerySet[LabelChange]) -> set[str]:
    """Remove a batch's worth from the notes, and return the keys. Single items go before a pass over all."""
    if singles := dict(notes.filter(is_range=False).order_by("pk").values_list("pk", "key")[:BATCH]):
        notes.filter(pk__in=as_sql_list(singles)).delete()
        return set(singles.values())
    if not (ranges := dict(notes.filter(is_range=True).order_by("key").values_list("pk", "key"))):
        return set()
    notes.filter(pk__in=as_sql_list(ranges)).delete()
    stored = (Item.objects.filter(project=project.pk), FeedEntry.objects.filter(project=project.pk))
    within, last = Q(key__gt=next(iter(ranges.values()))), None
    # The database does all the comparing, since its order of texts may not be Python's.
    for rows in stored:
        if bound := rows.filter(within).order_by("key").values_list("key", flat=True)[BATCH - 1 : BATCH].first():
            within, last = within & Q(key__lte=bound), bound
    if last:
        LabelChange.objects.create(project_id=project.pk, key=last, is_range=True)
    return {key for rows in stored for key in rows.filter(within).values_list("key", flat=True)}


def _describe_items(project_id: int, keys: set[str]) -> dict[str, Contents]:
    project = Project.objects.get(pk=project_id)
    kind, run = kind_of(project), project.runs.succeeded().first()
    items = Item.objects.visible().filter(project=project, key__in=as_sql_list(keys)).defer("features", "prepared")
    # In one language whoever asks, or a label in words would seem to change.
    with translation.override(settings.LANGUAGE_CODE):
        outcomes = find_outcomes(kind, run, list(items.order_by("pk")))
        settled = Settlement(kind, run).find_settled(outcomes)
        found = {each.item.key: _describe(kind, each) | {"settled": settled[pk]} for pk, each in outcomes.items()}
    return found | dict.fromkeys(sorted(keys - found.keys()), _WITHDRAWN)


def _describe(kind: Kind, outcome: Outcome) -> Contents:
    item, rows = outcome.item, outcome.records
    result = kind.answer_from_records(rows)
    return {
        "label": result["label"] if "label" in result else kind.describe(result),
        "confidence": round(outcome.confidence, 6),
        "source": outcome.source,
        "withdrawn": False,
        "result": result,
        "rows": kind.fill_in_records(rows, item) if outcome.source in KNOWN_SOURCES else rows,
    }


def _compare(feed: Feed, described: dict[str, Contents]) -> None:
    entries = FeedEntry.objects.filter(project=feed.project_id)
    fields = ("key", "contents", "label_position")
    stored = {key: rest for key, *rest in entries.filter(key__in=as_sql_list(described)).values_list(*fields)}
    rows, messages = [], []
    for key, now in described.items():
        before, label_position = stored.get(key, (_WITHDRAWN, 0))
        if now["settled"] is None:
            now["settled"] = before["settled"]
        if now == before:
            continue
        feed.last_position += 1
        if any(now[name] != before[name] for name in _LABEL_FIELDS):
            label_position = feed.last_label_position = feed.last_position
            if now["settled"] or before["settled"]:
                event = Event.ITEM_SETTLED if now["settled"] else Event.ITEM_UNSETTLED
                messages.append(outbox.Message(event, {"task": key, **now, "position": label_position}, key))
        rows.append((key, now, feed.last_position, label_position))
    if rows:
        entries.filter(key__in=as_sql_list([row[0] for row in rows])).delete()
        insert(FeedEntry, ["key", "contents", "position", "label_position"], rows, project_id=feed.project_id)
        feed.save(update_fields=["last_position", "last_label_position"])
        outbox.announce(feed.project_id, messages)
