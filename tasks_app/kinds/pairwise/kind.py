"""Comparisons of pairs: workers pick the better of two items, and each item gets a score and a rank.

An answer is stored as `left`, `right` and `winner`, by the items' tokens. Gold and verdicts belong to one item and name
another by its id: `better_than` or `worse_than`. An item's label is its `rank` and `score`.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from random import Random
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.agreement import krippendorff_alpha
from inference.family import Result
from inference.pairwise import FAMILY
from inference.pairwise.comparisons import TIE
from tasks_app.errors import Invalid, Stale
from tasks_app.exchange.answers.answer_file import AnswerFile, AnswerRow
from tasks_app.exchange.errors import excerpt, quote_names
from tasks_app.kinds.answer_fields import only_keys
from tasks_app.kinds.base import Answer, ExportFilters, Kind, Outcome, Record, Table
from tasks_app.kinds.pairwise import preferences, ranking
from tasks_app.kinds.pairwise.layout import Pairs, get_rival
from tasks_app.kinds.pairwise.settings import PairwiseSettings
from tasks_app.models import Item, Run
from tasks_app.services.work import drawing

FEWEST_TO_SUSPECT, SUSPECT_ABOVE = 20, 0.995
MOST_SINGLE_LOOKUPS = 4
"""Whoever asks for more items' ids is describing a list of answers, so all are read at once."""


class Pairwise(Kind):
    name = "pairwise"
    title = gettext_lazy("Comparison of pairs")
    summary = gettext_lazy("Workers pick the better of two: for ranking replies, designs or anything else.")
    family = FAMILY
    settings_form = PairwiseSettings
    defaults = {
        "adaptive": True,
        "least_answers": 1,
        "answers_per_task": 5,
        "shown_columns": ["prompt", "reply", "response", "text", "image"],
    }
    overlap_hint = gettext_lazy("For one pair. New pairs usually tell more than further answers to the same one.")
    gold_columns = ("better_than",)
    is_wide = True
    allows_opinions = True
    known_answers_are_labels = False
    label_column = "rank"
    layout_class = Pairs
    layout: Pairs

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        return {"ties": TIE in labels}

    def check_change(self, settings: dict[str, Any]) -> None:
        if settings["group_column"] != self.settings["group_column"]:
            raise Invalid(_("There are answers already, so the items cannot be grouped by another column."))

    def obstacle(self) -> str:
        groups = [member.group for member in self.layout.members.values()]
        return "" if len(set(groups)) < len(groups) else _("There is no pair yet: that takes two items in one group.")

    def warnings(self) -> list[str]:
        found, column = [], self.settings["group_column"]
        if column and self.project.columns and column.casefold() not in map(str.casefold, self.project.columns):
            found.append(_("The items have no column “%(column)s” to be grouped by.") % {"column": column})
        gold = self.layout.list_gold()
        if idle := [key for key, value in gold if not self.layout.can_be_compared((key, get_rival(value)))]:
            message = _("The gold of these items names no other item of their group, so it is not used: %(items)s.")
            found.append(message % {"items": quote_names(idle)})
        return found

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        tokens = [item.token for item in items]
        return {"items": Random(f"{worker} {tokens}").sample(tokens, len(tokens))}

    def present(self, item: Item, context: dict[str, Any]) -> dict[str, Any]:
        rival = context.get("by_reviewer") and ranking.choose_rival(self.layout, item)
        if not rival:
            return {}
        return {"rival": {"key": rival.key, "token": rival.token, "html": drawing.draw_item(self.project, rival)}}

    # Answers

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        if context.get("by_reviewer"):
            assert item
            return self.clean_gold(answer, item, None)
        left, right = context["items"]
        # An answer that is being amended comes back with its sides.
        winner = only_keys(answer, "winner", "left", "right").get("winner", "")
        if winner is None and not self.settings["ties"]:
            raise Invalid(_("This project takes no ties. Choose one of the two."), field="answer")
        if winner not in (left, right, None):
            raise Invalid(_("Give the id of one of the task's two items as “winner”."), field="answer")
        return {"left": left, "right": right, "winner": winner}

    def clean_gold(self, answer: Answer, item: Item, run: Run | None) -> Answer:
        """A page adds the rival's `token`, to say which of its contents were compared."""
        known = dict(only_keys(answer, "better_than", "worse_than", "token"))
        token, named = known.pop("token", None), list(known.values())
        if len(named) != 1 or not isinstance(named[0], str):
            raise Invalid(_("Give another item's id as either “better_than” or “worse_than”."), field="answer")
        rival = self.project.items.visible().filter(key=named[0]).exclude(pk=item.pk).first()
        if not rival or not self.layout.can_keep_tasks(item, rival):
            message = _("There is no other item “%(id)s” in this item's group.")
            raise Invalid(message % {"id": excerpt(named[0])}, field="answer")
        if token not in (None, rival.token):
            raise Stale([_("The item has been removed or replaced.")])
        return known

    def gold_from_text(self, text: str) -> Answer:
        return {"better_than": text.strip()}

    def correct_gold(self, gold: Answer, verdict: Answer | None) -> Answer:
        return verdict if verdict and get_rival(verdict) == get_rival(gold) else gold

    def keep_parts(self, answer: Answer, names: Collection[str]) -> Answer | None:
        """A rank cannot be made gold."""
        return None if "rank" in answer else super().keep_parts(answer, names)

    def list_whole_verdicts(self) -> Any:
        return self.project.verdicts.none()

    def answer_rows(self, answer: Answer) -> list[tuple]:
        return [(answer["left"], answer["right"], answer["winner"], "")]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        left, right, winner, _group = rows[-1]
        return {"left": left, "right": right, "winner": winner if winner in (left, right) else None}

    def check_answers(self, file: AnswerFile) -> None:
        file.rows = self._keep_groups_apart(file, file.rows)

    def _keep_groups_apart(self, file: AnswerFile, rows: Iterable[AnswerRow]) -> Iterator[AnswerRow]:
        groups = {key: member.group for key, member in self.layout.members.items()}
        named: dict[str, str] = {}
        for row in rows:
            left, right, _winner, group = row.values
            is_named_alike = all(named.setdefault(key, group) == group for key in (left, right))
            if is_named_alike and groups.setdefault(left, group) == groups.setdefault(right, group):
                yield row
                continue
            cause = _("“%(left)s” and “%(right)s” are not both in just one group. Give each item an id of its own.")
            file.table.faults.add(row.number, cause % {"left": excerpt(left), "right": excerpt(right)})

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {}

    def find_key(self, token: str) -> str:
        if token not in self._keys and len(self._keys) == MOST_SINGLE_LOOKUPS:
            self._keys.update(self.layout.load_keys_by_token(with_removed=True))
        if token not in self._keys:
            named = Item.on_record.filter(project=self.project, token=token).values_list("key", flat=True)
            self._keys[token] = named.first() or "?"
        return self._keys[token]

    def describe(self, answer: Answer) -> str:
        if "rank" in answer:
            return (_("Rank %(rank)d, score %(score).2f") % answer).replace("-", "−")
        if "better_than" in answer:
            return _("Better than “%(better_than)s”") % answer
        if "worse_than" in answer:
            return _("Worse than “%(worse_than)s”") % answer
        one, other = sorted((answer["left"], answer["right"]), key=lambda token: token != answer["winner"])
        message = _("“%(one)s” beats “%(other)s”") if answer["winner"] else _("“%(one)s” ties with “%(other)s”")
        return message % {"one": self.find_key(one), "other": self.find_key(other)}

    def describe_own(self, answer: Answer) -> str:
        if answer["winner"] is None:
            return _("It is a tie")
        return _("%(side)s is better") % {"side": "A" if answer["winner"] == answer["left"] else "B"}

    def _find_right_winner(self, answer: Answer, known: Answer) -> str:
        is_rival_left = self.find_key(answer["left"]) == get_rival(known)
        return answer["left" if is_rival_left == ("worse_than" in known) else "right"]

    def describe_expected(self, expected: Answer, given: Answer, item: Item) -> str:
        """By the letters on the worker's page, since an id may tell where an item came from."""
        return "A" if self._find_right_winner(given, expected) == given["left"] else "B"

    def agreement(self, answer: Answer, truth: Answer) -> float:
        return float(
            answer["winner"] == (truth["winner"] if "winner" in truth else self._find_right_winner(answer, truth))
        )

    # Inference

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"rank": records[0]["rank"], "score": records[0]["score"]}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return [answer]

    def list_known_records(self, known: Mapping[str, Answer], answered: Set[str]) -> list[Record]:
        orders = [each for pair, each in self.layout.list_known_orders().items() if pair <= answered]
        return [{"item": each.chosen, "better_than": each.rejected} for each in orders]

    def alpha(self, answers: pd.DataFrame, sample: pd.DataFrame) -> float | None:
        """The label is whether a certain one of the two won. The task's name picks it, as ids may follow merit."""
        is_flipped = answers["task"].str[-1] > "7"
        first = answers["left"].where((answers["left"] < answers["right"]) ^ is_flipped, answers["right"])
        is_tie = (answers["label"] != answers["left"]) & (answers["label"] != answers["right"])
        return krippendorff_alpha(answers[["task"]].assign(label=(answers["label"] == first) + 2 * is_tie))

    def suspects(self, answers: pd.DataFrame, gold: pd.DataFrame | None, result: Result) -> Iterable[str]:
        workers = result.workers
        guessing = workers[(workers["guessing"] > SUSPECT_ABOVE) & (workers["answers"] >= FEWEST_TO_SUSPECT)]
        # Where most of the crowd seems to guess, the items are probably too alike to tell.
        return guessing["worker"] if len(guessing) * 2 < len(workers) else []

    def own_statistics(self, result: Result, answers: pd.DataFrame) -> dict[str, Any]:
        return {"labels": []}

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        ends = {"lowest": float(result.labels["low"].min()), "highest": float(result.labels["high"].max())}
        return ends | {"sizes": self.layout.count_items_and_pairs()}

    # Results

    def get_results_title(self) -> str:
        return _("Ranking")

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        return ranking.build_page(self.project, run, query.get("page"))

    def item_context(self, outcome: Outcome) -> dict[str, Any]:
        verdict = getattr(outcome.item, "verdict", None)
        return {"standing": outcome.records[0], "decided": verdict and self.describe(verdict.value)}

    def filtered_tables(self, filters: ExportFilters) -> dict[str, Table]:
        return {"preferences": Table(_("Preferences"), lambda: preferences.list_rows(self.layout, filters))}
