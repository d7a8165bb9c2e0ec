"""One task for each pair that is compared. Pairs are added round by round, as the scores show which are in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cached_property
from math import comb
from typing import Any, NamedTuple

import numpy as np
from django.db.models import F, Sum
from django.db.models.functions import Greatest

from inference.family import Result
from inference.pairwise import plan
from tasks_app.exchange.answers.comparisons import GROUP_COLUMN, name_pair, spell_tie
from tasks_app.kinds.layouts import Row, Sets, TaskPlan
from tasks_app.models import Assignment, Item, TaskItem
from tasks_app.models.tasks import WORK_BANDS

PROMPT_COLUMN = "prompt"
Pair = frozenset[str]


class Preference(NamedTuple):
    chosen: str
    rejected: str
    confidence: float
    source: str


class Member(NamedTuple):
    pk: int
    token: str
    group: str


def read_column(data: Mapping[str, Any], *names: str) -> str:
    """The first of the columns that is filled, in any letter case."""
    cells = {name.casefold(): str(value).strip() for name, value in data.items()}
    return next(filter(None, (cells.get(name.casefold()) for name in names)), "")


def get_rival(known: Mapping[str, Any]) -> str:
    """The other item's id in gold or a verdict."""
    return known.get("better_than") or known["worse_than"]


class Pairs(Sets):
    """An answer row is the left item, the right one, the winner and their group."""

    has_checks = True
    plans_in_rounds = True

    def get_group(self, data: Mapping[str, Any]) -> str:
        # An import of answers brings groups under the usual name, whichever column the settings name.
        return read_column(data, self.kind.settings["group_column"] or GROUP_COLUMN, GROUP_COLUMN, PROMPT_COLUMN)

    @cached_property
    def members(self) -> dict[str, Member]:
        """The project's items, by key."""
        rows = self.project.items.visible().values_list("key", "pk", "token", "data").iterator(2000)
        return {key: Member(pk, token, self.get_group(data)) for key, pk, token, data in rows}

    def can_keep_tasks(self, before: Item, after: Item) -> bool:
        return self.get_group(before.data) == self.get_group(after.data)

    def find_unfit_tasks(self) -> list[int]:
        groups = {member.pk: member.group for member in self.members.values()}
        shown: dict[int, set[str | None]] = defaultdict(set)
        for task, item in TaskItem.objects.filter(task__in=self.project.tasks.visible()).values_list("task", "item"):
            shown[task].add(groups.get(item))
        return [task for task, found in shown.items() if len(found) > 1]

    def find_known_about(self, keys: Set[str]) -> tuple[list[int], list[int]]:
        gold, decided = (
            [self.members[key].pk for key, value in known if get_rival(value) in keys and key in self.members]
            for known in (self.list_gold(), self.list_verdicts())
        )
        return gold, decided

    def _plan_pairs(self, pairs: Iterable[tuple[str, str]]) -> list[TaskPlan]:
        return [TaskPlan([self.members[key].pk for key in pair], name_pair(*pair)) for pair in pairs]

    def plan(self, new: list[int], planned: list[int]) -> list[TaskPlan]:
        keys_by_group: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        new_ids, rng = set(new), np.random.default_rng(len(planned))
        for key, member in self.members.items():
            keys_by_group[member.group][member.pk not in new_ids].append(key)
        return self._plan_pairs(pair for keys in keys_by_group.values() for pair in plan.plan_ring(*keys, rng))

    def list_gold(self) -> Iterable[tuple[str, Any]]:
        return self.project.items.visible().filter(gold__isnull=False).order_by("pk").values_list("key", "gold")

    def list_verdicts(self) -> Iterable[tuple[str, Any]]:
        return self.project.verdicts.order_by("decided_at").values_list("item__key", "value")

    def list_known_orders(self) -> dict[Pair, Preference]:
        """What gold and verdicts decide. A pair can be decided from either of its items; the latest verdict stands."""
        found = {}
        for source, known in (("gold", self.list_gold()), ("verdict", self.list_verdicts())):
            for key, value in known:
                if self.can_be_compared(pair := (key, get_rival(value))):
                    chosen, rejected = pair if "better_than" in value else pair[::-1]
                    found[Pair(pair)] = Preference(chosen, rejected, 1.0, source)
        return found

    def plan_checks(self) -> dict[int, TaskPlan]:
        """Gold that is overruled from its rival's side tests nobody."""
        if not (gold := dict(self.list_gold())):
            return {}
        orders, verdicts, pairs = self.list_known_orders(), dict(self.list_verdicts()), []
        for key, value in gold.items():
            should_win = "better_than" in self.kind.correct_gold(value, verdicts.get(key))
            if (order := orders.get(Pair(pair := (key, get_rival(value))))) and (order.chosen == key) == should_win:
                pairs.append(pair)
        return {each.item_ids[0]: each for each in self._plan_pairs(pairs)}

    def can_be_compared(self, pair: tuple[str, str]) -> bool:
        one, other = map(self.members.get, pair)
        return one is not None and other is not None and one != other and one.group == other.group

    def count_unplanned_answers(self) -> int:
        work = self.project.tasks.visible().filter(band__in=WORK_BANDS)
        planned = work.aggregate(answers=Sum(Greatest("cap", "taken"), default=0))["answers"]
        # A run's count holds until the project changes, and saves reading every item.
        latest = self.project.runs.succeeded().values_list("revision", "project__revision", "summary__sizes").first()
        items, pairs = latest[2] if latest and latest[0] == latest[1] and latest[2] else self.count_items_and_pairs()
        allowed = items * self.kind.settings["comparisons_per_item"] // 2
        # Small groups run out of pairs first.
        return max(min(allowed, pairs * self.project.answers_per_task) - planned, 0)

    def count_items_and_pairs(self) -> tuple[int, int]:
        sizes = Counter(member.group for member in self.members.values())
        return len(self.members), sum(comb(size, 2) for size in sizes.values())

    def plan_round(self, result: Result) -> list[TaskPlan]:
        """Top the open pairs up to a round's worth, so that workers need not wait for the next run."""
        project, labels = self.project, result.labels
        tasks = project.tasks.visible().values_list("key", "band", "cap", "taken")
        stored = {key: (band in WORK_BANDS, cap, taken) for key, band, cap, taken in tasks}
        # A pair that someone skipped may wait for long, and must not hold up the others.
        waiting = project.tasks.visible().filter(band__in=WORK_BANDS, taken__lt=F("cap"), sequence__isnull=False)
        open_count = waiting.exclude(assignments__state=Assignment.State.SKIPPED).count()
        leased = set(project.assignments.filter(state=Assignment.State.LEASED).values_list("task__key", flat=True))
        is_doubtful = labels["confidence"] < project.target_confidence
        doubtful = set(labels["item"][is_doubtful] if project.adaptive else labels["item"])
        sizes = labels["group"].value_counts().to_dict()

        def may_ask(one: str, other: str) -> bool:
            if doubtful.isdisjoint([one, other]) or not self.can_be_compared((one, other)):
                return False
            if (key := name_pair(one, other)) not in stored:
                return True
            is_work, cap, taken = stored[key]
            # Any worker can take a new pair, so one is asked again only where a group would run out of them.
            is_small = sizes.get(self.members[one].group, 0) <= 2 * self.kind.settings["comparisons_per_item"]
            return is_small and is_work and key not in leased and cap <= taken < project.answers_per_task

        count = min(plan.count_round(len(labels)) - open_count, self.count_unplanned_answers() // project.first_cap)
        return self._plan_pairs(plan.choose_pairs(labels, count, may_ask, np.random.default_rng(len(stored))))

    def list_item_keys(self, task_key: str, row: Row) -> Sequence[str]:
        return row[:2]

    def rename_items(self, rows: Sequence[Row], names: Mapping[str, str]) -> Sequence[Row]:
        renamed = []
        for left, right, winner, _group in rows:
            if left in names and right in names:
                pair = names[left], names[right]
                group = self.members[pair[0]].group if pair[0] in self.members else ""
                renamed.append((*pair, names[winner] if winner in (left, right) else spell_tie(*pair), group))
        return renamed
