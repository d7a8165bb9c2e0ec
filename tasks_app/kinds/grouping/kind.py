"""Grouping: workers sort small sets of items into groups of their own making."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from random import Random
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from inference.agreement import krippendorff_alpha
from inference.family import InferenceError, Result
from inference.grouping import FAMILY
from inference.grouping.answers import pair_labels
from inference.grouping.plan import FEWEST_ITEMS, check_enough_items, plan_follow_ups, plan_tasks
from inference.grouping.result import GroupingResult
from tasks_app.errors import Invalid
from tasks_app.kinds.answer_fields import list_in, only_keys, text_in
from tasks_app.kinds.base import Answer, ExportFilters, Kind, Record, Table
from tasks_app.kinds.choice.kind import Choice
from tasks_app.kinds.grouping import curating, editing, galleries, tables
from tasks_app.kinds.grouping.actions import MakeChoiceProject, Merge, Move, Rename, Split, UndoMerge
from tasks_app.kinds.grouping.clusters import LONGEST_NAME, Clusters
from tasks_app.kinds.grouping.settings import MOST_ITEMS, GroupingSettings
from tasks_app.kinds.layouts import Sets
from tasks_app.models import Item, Project, Run

ALPHA_ROWS = 50_000
"""Agreement is measured on the tasks of so many rows of answers."""
FOLLOW_UP_EXAMPLES = 30
"""Follow-up tasks draw on so many of a cluster's surest items."""


class Grouping(Kind):
    name = "grouping"
    title = gettext_lazy("Image grouping")
    summary = gettext_lazy("Workers sort small sets as they see fit: for finding categories you don't know yet.")
    family = FAMILY
    settings_form = GroupingSettings
    is_wide = True
    allows_opinions = True
    label_column = "cluster"
    layout_class = Sets
    actions = {
        "rename": Rename,
        "move": Move,
        "choice": MakeChoiceProject,
        "merge": Merge,
        "unmerge": UndoMerge,
        "split": Split,
    }

    def plan(self, new: list[int], planned: list[int]) -> list[list[int]]:
        if len(new) + len(planned) < FEWEST_ITEMS:
            return []
        items_per_task, tasks_per_item = self.settings["items_per_task"], self.settings["tasks_per_item"]
        return plan_tasks(new, items_per_task, tasks_per_item, planned=planned, random_state=len(planned))

    def plan_follow_ups(self, result: Result, doubtful: list[str]) -> list[list[str]]:
        if result.probas is None or result.probas.shape[1] < 2:
            return []
        sure = result.labels[~result.labels["item"].isin(doubtful)].sort_values("confidence", ascending=False)
        examples = {name: rows["item"].head(FOLLOW_UP_EXAMPLES).tolist() for name, rows in sure.groupby("cluster")}
        likeliest = {item: result.probas.loc[item].nlargest(2).index.tolist() for item in doubtful}
        return plan_follow_ups(doubtful, examples, likeliest, self.settings["items_per_task"], len(doubtful))

    def obstacle(self) -> str:
        try:
            check_enough_items(self.project.items.visible().count())
        except InferenceError as error:
            return str(error)
        return ""

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        return {"items": Random(worker).sample([item.token for item in items], len(items))}

    def verdict_kind(self, run: Run | None) -> Kind:
        return self._choose_among(Clusters(self.project, run).list_names())

    def _choose_among(self, names: list[str]) -> Choice:
        settings = {"question": _("Which cluster?"), "options": names, "multiple": False, "other": False}
        shown = {name: getattr(self.project, name) for name in ("shown_columns", "displays", "side_by_side")}
        return Choice(Project(kind=Choice.name, settings=settings, **shown))

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        groups = list_in(only_keys(answer, "groups", "names"), "groups", MOST_ITEMS)
        names = list_in(answer, "names", MOST_ITEMS) if "names" in answer else []
        placed = [token for group in groups for token in list_in({"group": group}, "group", MOST_ITEMS)]
        if not all(isinstance(token, str) for token in placed) or sorted(placed) != sorted(context["items"]):
            raise Invalid(_("Put each of the task's items in exactly one group."), field="answer")
        named = [(group, name) for group, name in zip_longest(groups, names) if group]
        return _build_answer((group, text_in({"name": name}, "name", LONGEST_NAME)) for group, name in named)

    def answer_rows(self, answer: Answer) -> list[tuple]:
        groups = enumerate(zip(answer["groups"], answer["names"], strict=True), 1)
        return [(token, str(number), name) for number, (group, name) in groups for token in group]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        last_row_by_item = {row[0]: row for row in rows}
        members: dict[str, list[str]] = defaultdict(list)
        names: dict[str, str] = {}
        for token, group, name in last_row_by_item.values():
            members[group].append(token)
            names[group] = names.get(group) or name[:LONGEST_NAME]
        return _build_answer((members[group], names[group]) for group in members)

    def clean_gold(self, answer: Answer, item: Item, run: Run | None) -> Answer:
        """Any name will do, as in a gold column: gold names the true groups, which no run need have found."""
        if not (name := text_in(only_keys(answer, "label"), "label", LONGEST_NAME)):
            raise Invalid(_("Give the name of the item's group as “label”."), field="answer")
        return self.gold_from_text(name)

    def gold_from_text(self, text: str) -> Answer:
        return {"label": text}

    def describe(self, answer: Answer) -> str:
        if "label" in answer:
            return answer["label"]
        count, names = len(answer["groups"]), ", ".join(filter(None, answer["names"]))
        groups = ngettext("%(count)d group", "%(count)d groups", count) % {"count": count}
        return f"{groups}: {names}" if names else groups

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        return self._choose_among([answer["label"]]).label_studio_results(answer, item)

    def features(self, items: Iterable[Item]) -> pd.DataFrame | None:
        """Only embeddings count: a hidden column may hold categories that the requester wants found afresh."""
        return None

    def note_verdict(self, value: Answer) -> None:
        clusters = Clusters(self.project, self.project.runs.succeeded().first())
        editing.fix_name(clusters, value["label"])
        clusters.save_edits()

    def curate(self, result: Result) -> None:
        assert isinstance(result, GroupingResult)
        result.extras["summary"] = curating.curate(self.project, result)

    def finish_run(self, run: Run) -> None:
        editing.show_edits(Clusters(self.project, run), run)

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"label": records[0]["cluster"]}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return [{"cluster": answer["label"]}]

    def alpha(self, answers: pd.DataFrame, sample: pd.DataFrame) -> float | None:
        """Measure agreement on pairs of items: together or apart."""
        pairs = pair_labels(answers[answers["hit"].isin(answers["hit"].head(ALPHA_ROWS))])
        unordered = [frozenset(pair) for pair in zip(pairs["a"], pairs["b"], strict=True)]
        return krippendorff_alpha(pd.DataFrame({"task": unordered, "label": pairs["same"]}))

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        return result.extras["summary"]

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        return galleries.build_galleries(self.project, run, query.get("cluster"), query.get("page"))

    def answer_context(self, answer: Answer, item: Item | None) -> dict[str, Any]:
        return {"groups": galleries.list_groups(self.project, answer, item)}

    def filtered_tables(self, filters: ExportFilters) -> dict[str, Table]:
        return {
            "pairs": Table(_("Pair labels"), lambda: tables.pair_rows(self.project, filters), uses_run=False),
            "embeddings": Table(_("Embeddings"), lambda: tables.embedding_rows(filters)),
            "clusters": Table(_("Clusters"), lambda: tables.cluster_rows(self.project, filters)),
        }


def _build_answer(groups: Iterable[tuple[list[str], str]]) -> Answer:
    """Make the stored form of groups with their names, which is the same in whatever order they were given."""
    ordered = sorted((sorted(members), name) for members, name in groups)
    return {"groups": [members for members, _name in ordered], "names": [name for _members, name in ordered]}
