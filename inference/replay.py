"""Adaptive stopping, replayed over answers that were already collected."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from inference.choice import FAMILY, ChoiceResult
from inference.choice.encoding import Answers, encode, sorted_codes
from inference.family import Extra, InferenceError, Problem, Progress, no_progress
from inference.messages import gettext as _
from inference.predictions import leave_out_models
from inference.records import sum_records
from inference.routing import Router
from inference.stopping import StoppingRule, plan_answers
from inference.teaching import Teacher


@dataclass
class ReplayResult(ChoiceResult):
    """`labels` has task, label, confidence and `answers`, the number that were used."""

    available = Extra[int]()
    """How many answers there were to use."""


def replay(
    answers: pd.DataFrame,
    rule: StoppingRule,
    seed: int = 0,
    progress: Progress = no_progress,
    *,
    features: pd.DataFrame | None = None,
    predictions: pd.DataFrame | None = None,
    route: bool = False,
    records: pd.DataFrame | None = None,
) -> ReplayResult:
    """Reveal each task's answers in a random order, and only when the rule asks for one.

    With `features`, which are indexed by task, or with `rule.least` 0, the tasks that get no answer are labelled too.
    The answers that `predictions` names are models'. They are there from the start, and cost nothing.
    With `route`, the order is not random: the worker who is expected to tell most is asked first.
    `records` is what the workers did elsewhere, as in `Problem.records`.
    """
    if rule.budget == 0:
        raise InferenceError(_("A budget of 0 buys no answers, so there is nothing to replay."))
    known = encode(answers)
    table = pd.DataFrame({"task": known.task, "worker": known.worker, "label": known.label})
    table = table.sample(frac=1, random_state=seed)
    task = table["task"].to_numpy()
    predictions = _number_predictions(known, predictions)
    people = leave_out_models(table, predictions)
    if people.empty:
        raise InferenceError(_("All the answers are a model's, so there is nothing to replay."))
    turn = people.groupby("task").cumcount().reindex(table.index, fill_value=-1).to_numpy()
    tasks, features = _number_tasks(known.tasks, features)
    obtainable = np.bincount(people["task"], minlength=len(tasks))
    shown = np.zeros(len(tasks), int)
    confidence = np.full(len(tasks), np.nan)
    problem = Problem(
        table[turn < 0], features=features, seed=seed, predict=features is not None, predictions=predictions
    )
    if records is not None:
        problem = replace(problem, records=_number_records(known, records))
    choose = None if features is None else Teacher(features, pd.RangeIndex(len(tasks)))
    result = None
    if predictions is not None:
        result = FAMILY.infer(problem)
        confidence[result.labels["task"]] = result.labels["confidence"]
    if router := Router(table, turn, rule, len(shown)) if route else None:
        rule, turn = router.rule, router.turn
    while (more := plan_answers(rule, tasks, confidence, shown, obtainable=obtainable, choose=choose).more).any():
        if router and not (more := router.ask(more, shown, confidence, result)).any():
            break
        shown += more
        problem = replace(problem, answers=table[turn < shown[task]])
        result = FAMILY.infer(problem)
        confidence[:] = np.nan
        confidence[result.labels["task"]] = result.labels["confidence"]
        progress(shown.sum() / min(len(people), rule.budget or len(people)))
    assert result is not None
    if len(result.labels) < len(tasks) and (features is not None or not rule.least):
        # Leaving them out would flatter the accuracy.
        every_task = pd.DataFrame(index=range(len(tasks))) if features is None else features
        result = FAMILY.infer(replace(problem, features=every_task, predict=True, guess=True))
    labels = result.labels.sort_values("task", ignore_index=True)
    labels = labels.assign(task=tasks.take(labels["task"]), label=known.classes.take(labels["label"]))
    workers = result.workers.assign(worker=known.workers.take(result.workers["worker"]))
    columns = ["task", "label", "confidence", "answers"]
    replayed = ReplayResult(labels[columns], workers, notices=known.notices + result.notices * (features is not None))
    replayed.available = len(people)
    return replayed


def _number_predictions(known: Answers, predictions: pd.DataFrame | None) -> pd.DataFrame | None:
    """With tasks, workers and labels as their positions in `known`."""
    if predictions is None:
        return None
    task, worker = known.tasks.get_indexer(predictions["task"]), known.workers.get_indexer(predictions["worker"])
    numbered = predictions.assign(task=task, worker=worker)[(task >= 0) & (worker >= 0)]
    if "probabilities" in numbered:
        place = {name: number for number, name in enumerate(known.classes)}
        numbered["probabilities"] = numbered["probabilities"].map(
            lambda chances: {place[name]: chance for name, chance in chances.items() if name in place}, "ignore"
        )
    return numbered if len(numbered) else None


def _number_records(known: Answers, records: pd.DataFrame) -> pd.DataFrame:
    """With workers as their positions in `known`. Those who are not there get numbers beyond its end."""
    records = sum_records(records)
    place = known.workers.get_indexer(records["worker"])
    return records.assign(worker=np.where(place < 0, known.n_workers + np.arange(len(place)), place))


def _number_tasks(answered: pd.Index, features: pd.DataFrame | None) -> tuple[pd.Index, pd.DataFrame | None]:
    """The answered tasks and then the others that have features, and the features by position among them."""
    if features is None:
        return answered, None
    if not answered.isin(features.index).any():
        raise InferenceError(_("None of the tasks in the features has an answer. Check the task ids."))
    named = sorted_codes(features.index.to_series())[1]
    tasks = answered.append(named[answered.get_indexer(named) < 0])
    return tasks, features[~features.index.duplicated()].reindex(tasks).reset_index(drop=True)
