"""One choice per task: run a method, calibrate it, and lay out its result."""

import numpy as np
import pandas as pd

from inference.choice.auto import Auto
from inference.choice.base import Aggregator
from inference.choice.calibration import calibrate
from inference.choice.encoding import MAX_TABLE_CELLS, Answers, encode, gold_by_task
from inference.choice.folding import fold, needs_folding
from inference.choice.registry import ESTIMATORS
from inference.choice.result import ChoiceResult
from inference.choice.unanswered import add_predictions, fill_with_usual, predict_unanswered, with_unanswered
from inference.choice.with_models import AutoWithModels, find_stated, report_workers
from inference.family import Problem, Progress
from inference.messages import gettext as _


def fit(problem: Problem, answers: Answers, progress: Progress) -> tuple[Aggregator, np.ndarray]:
    """The fitted method and its calibrated probabilities."""
    stated, is_auto = find_stated(answers, problem.predictions), problem.method == "auto"
    settings = {**problem.parameters, "random_state": problem.seed}
    if ESTIMATORS[problem.method].method.uses_records:
        settings["records"] = problem.records
    model = AutoWithModels(**settings, stated=stated) if stated and is_auto else ESTIMATORS[problem.method](**settings)
    model.fit_answers(answers, progress)
    if stated and not is_auto:
        return model, calibrate(AutoWithModels(random_state=problem.seed, stated=stated).fit_answers(answers))
    return model, calibrate(model)


def find_disputes(model: Aggregator) -> pd.DataFrame | None:
    """Only `auto` has models for verdicts to choose between, and only where it weighs people alone."""
    if isinstance(model, Auto) and not isinstance(model, AutoWithModels) and model.answers_.n_classes > 1:
        return model.panel_.disputes(model.decision_[0])
    return None


def solve_single(problem: Problem) -> ChoiceResult:
    answers = encode(problem.answers, gold_by_task(problem.gold), problem.features)
    # Folding changes what a method's own tables mean, so the others get it only where they could not run at all.
    if needs_folding(answers) and (problem.method == "auto" or answers.cells > MAX_TABLE_CELLS):
        return _solve_folded(problem, answers)
    return _solve(problem, with_unanswered(problem, answers))


def _solve_folded(problem: Problem, answers: Answers) -> ChoiceResult:
    """The result has each label's confidence, but no table with a column for each class."""
    folded = fold(answers)
    result = _solve(problem, folded.answers)
    slot = result.labels["label"].to_numpy()
    # An empty slot stands for the classes that nobody named, and cannot be a label.
    is_named = folded.meaning >= 0
    assert result.probas is not None
    chances = result.probas.to_numpy()
    slot = np.where(is_named[np.arange(len(slot)), slot], slot, np.where(is_named, chances, -1).argmax(axis=1))
    labels = result.labels.assign(label=folded.labels(slot), confidence=chances[np.arange(len(slot)), slot])
    if answers.features is not None:
        result.notices.append(_("With so many different labels, the items' features were not used."))
    return ChoiceResult(labels, result.workers, None, result.notices)


def _solve(problem: Problem, answers: Answers) -> ChoiceResult:
    model, probas = fit(problem, answers, problem.progress)
    label = model.decision_[0]
    labels = pd.DataFrame(
        {
            "task": answers.tasks,
            "label": answers.classes.take(label),
            "confidence": probas[np.arange(answers.n_tasks), label],
            "tie": model.ties_.to_numpy(),
            "answers": answers.per_task,
        }
    )
    workers, confusions = report_workers(answers, probas, problem)
    table = pd.DataFrame(probas, answers.tasks, answers.classes, copy=False)
    result = ChoiceResult(labels, workers, table, model.notices_, model.extras_ | confusions)
    result.own_probas = model.probas_
    result.disputes = find_disputes(model)
    if len(answers.unanswered) and "unanswered" not in result.extras:
        _label_unanswered(problem, model, probas, result)
    return result


def _label_unanswered(problem: Problem, model: Aggregator, probas: np.ndarray, result: ChoiceResult) -> None:
    chances = predict_unanswered(model)
    if problem.guess:
        if chances is None:
            result.notices.append(_("Nothing predicts the tasks without answers, so they get the commonest label."))
        chances = fill_with_usual(chances, probas, model.answers_)
    if chances is not None and len(chances):
        labels = pd.DataFrame({"label": chances.idxmax(axis=1), "confidence": chances.max(axis=1)})
        add_predictions(result, labels.rename_axis("task").reset_index(), chances)
