"""What every estimator for single choices shares: Crowd-Kit's calls, the tie rule and the EM loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from inference.choice.encoding import NO_GOLD, Answers, check_table_size, encode
from inference.choice.numerics import TINY, row_max, row_sum, softmax_with_evidence
from inference.display import ShownInNotebook
from inference.family import Method, Parameter, Progress, no_progress
from inference.messages import gettext as _
from inference.messages import gettext_noop
from inference.progress import progress_bar

TIE_TOLERANCE = 1e-9
Fit = TypeVar("Fit")


def progress_of_part(progress: Progress, part: int, parts: int) -> Progress:
    """The progress of one of several equal parts of the work, counted from 0."""
    return lambda share: progress((part + share) / parts)


part_of = progress_of_part


def iteration_parameters(n_iter: int = 100, tol: float = 1e-5) -> tuple[Parameter, Parameter]:
    return (
        Parameter("n_iter", int, n_iter, gettext_noop("The most rounds to run."), 1, 100_000),
        Parameter("tol", float, tol, gettext_noop("Stop at a change this small; 0 runs every round."), 0, 1),
    )


def restarts_parameter(default: int) -> Parameter:
    return Parameter(
        "n_restarts", int, default, gettext_noop("How many random starts to try; the best is kept."), 1, 100
    )


def check_choice(name: str, value: object, allowed: tuple[str, ...]) -> None:
    """Check a setting that only Python callers have, and that the method's description therefore lacks."""
    Parameter(name, str, allowed[0], "", choices=allowed).check(value)


def decide(answers: Answers, posterior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each task's class, and whether another was as likely.

    A tie goes to the class that the crowd chose most often overall, then to the first in sorted order.
    A class that no worker chose wins only as a task's own gold label.
    """
    popularity = np.bincount(answers.label, minlength=answers.n_classes)
    order = np.argsort(-popularity, kind="stable")
    scores = posterior[:, order[popularity[order] > 0]]
    leading = scores >= row_max(scores)[:, None] - TIE_TOLERANCE
    label = order[leading.argmax(axis=1)]
    tie = row_sum(leading) > 1
    label[answers.gold_tasks] = answers.gold[answers.gold_tasks]
    tie[answers.gold_tasks] = False
    return label, tie


def even_splits(answers: Answers) -> np.ndarray:
    """The tasks whose vote is tied between workers with equal records.

    A random start or a rounding error can tip a model either way on these, however sure it then looks.
    """
    gold = answers.gold[answers.task]
    agreeing = np.where(gold == NO_GOLD, answers.at_answers(answers.votes) - 1, gold == answers.label)
    others = np.where(gold == NO_GOLD, answers.per_task[answers.task] - 1, 1)
    record = (np.bincount(answers.worker, agreeing) + 1) / (np.bincount(answers.worker, others) + 2)
    support = answers.weighted_votes(record[answers.worker])
    most_votes = answers.votes == row_max(answers.votes)[:, None]
    most_support = support >= row_max(support)[:, None] - TIE_TOLERANCE
    return (row_sum(most_votes & most_support) > 1) & (answers.gold == NO_GOLD)


@dataclass(eq=False)
class Aggregator(ShownInNotebook, ABC):
    """A method is a dataclass of its settings, a `method` that describes them, and an `estimate`.

    The pandas tables that end in an underscore are built on first use, after `fit`.
    """

    method: ClassVar[Method]
    random_state: int | None = field(default=0, kw_only=True)

    @abstractmethod
    def estimate(self, answers: Answers) -> np.ndarray:
        """Tasks × classes: the method's own probabilities. It may add to `notices_` and call `progress`."""

    def fit(
        self, data: pd.DataFrame, true_labels: pd.Series | None = None, *, features: pd.DataFrame | None = None
    ) -> Self:
        """Fit to `task, worker, label` rows. `true_labels` (gold) and `features` are indexed by task."""
        answers = encode(data, true_labels, features)
        if not self.shows_progress():
            return self.fit_answers(answers)
        with progress_bar(type(self).__name__) as progress:
            return self.fit_answers(answers, progress)

    def shows_progress(self) -> bool:
        """Whether `fit` draws a progress bar."""
        return False

    def fit_predict(self, data: pd.DataFrame, *args: Any, **kwargs: Any) -> pd.Series:
        return self.fit(data, *args, **kwargs).labels_

    def fit_predict_proba(self, data: pd.DataFrame, *args: Any, **kwargs: Any) -> pd.DataFrame:
        return self.fit(data, *args, **kwargs).probas_

    def fit_answers(self, answers: Answers, progress: Progress = no_progress) -> Self:
        """Fit to answers that are already encoded, forgetting any earlier fit."""
        for parameter in self.method.parameters:
            value = getattr(self, parameter.name)
            parameter.check(value.item() if isinstance(value, np.generic) else value)
        check_table_size(answers.cells, answers.n_classes)
        for learned in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, learned)
        self.answers_ = answers
        self.progress = progress
        self.notices_ = list(answers.notices)
        self.extras_: dict[str, Any] = {}
        self.predicted_: pd.DataFrame | None = None
        self.n_iter_ = 0
        self.converged_ = True
        self.loss_history_: list[float] = []
        if answers.n_classes > 1:
            self.posterior_ = answers.clamp(self.estimate(answers))
        else:
            self.posterior_ = answers.shares()
            self.notices_.append(_("Every answer has the same label, so there was nothing to weigh."))
        self.decision_ = decide(answers, self.posterior_)
        self.progress = no_progress
        return self

    def iterate(
        self, step: Callable[[np.ndarray], np.ndarray], state: np.ndarray, n_iter: int, tol: float
    ) -> np.ndarray:
        """Apply `step`, which returns a new array, until no entry moves by `tol`."""
        self.converged_ = False
        for self.n_iter_ in range(1, n_iter + 1):
            previous, state = state, step(state)
            self.progress(self.n_iter_ / n_iter)
            if tol and np.abs(state - previous).max() < tol:
                self.converged_ = True
                break
        return state

    def expectation_step(self, scores: np.ndarray, constant: float = 0.0) -> np.ndarray:
        """Turn log scores into the posterior, and add the log-likelihood per answer to `loss_history_`.

        `constant` is the part of the log-likelihood that was left out of the scores, being the same for every class.
        """
        answers = self.answers_
        of_gold = scores[answers.gold_tasks, answers.gold[answers.gold_tasks]]
        posterior, evidence = softmax_with_evidence(scores)
        evidence[answers.gold_tasks] = of_gold
        self.loss_history_.append(float(evidence.sum() + constant) / len(answers.task))
        return answers.clamp(posterior)

    def best_start(self, run: Callable[[np.random.Generator], tuple[float, Fit]], n_restarts: int) -> Fit:
        """The best of several fits. `run` returns one's score, and the fit."""
        rng = np.random.default_rng(self.random_state)
        overall_progress = self.progress
        best = None
        for start in range(n_restarts):
            self.progress = progress_of_part(overall_progress, start, n_restarts)
            score, fit = run(rng)
            if best is None or score > best[0]:
                best = score, fit, self.n_iter_, self.converged_
        assert best is not None
        _score, fit, self.n_iter_, self.converged_ = best
        return fit

    def worker_skills(self) -> np.ndarray:
        """By default, the expected share of each worker's answers that are right."""
        return self.answers_.worker_mean(self.answers_.at_answers(self.posterior_))

    def agreement(self) -> np.ndarray:
        """The share of each worker's answers that equal the final label."""
        answers = self.answers_
        return answers.worker_mean(self.decision_[0][answers.task] == answers.label)

    def by_worker(self, values: np.ndarray, name: str) -> pd.Series:
        return pd.Series(values, self.answers_.workers, name=name)

    @cached_property
    def labels_(self) -> pd.Series:
        return pd.Series(self.answers_.classes.take(self.decision_[0]), self.answers_.tasks, name="agg_label")

    @cached_property
    def ties_(self) -> pd.Series:
        answers = self.answers_
        _label, tie = self.decision_
        if answers.features is None or not self.method.uses_features:
            tie = tie | even_splits(answers)
        return pd.Series(tie, answers.tasks, name="tie")

    @cached_property
    def probas_(self) -> pd.DataFrame:
        return pd.DataFrame(self.posterior_, self.answers_.tasks, self.answers_.classes)

    @cached_property
    def skills_(self) -> pd.Series:
        return self.by_worker(self.worker_skills(), "skill")

    @cached_property
    def priors_(self) -> pd.Series:
        return pd.Series(self.posterior_.mean(axis=0), self.answers_.classes, name="prior")

    @cached_property
    def errors_(self) -> pd.DataFrame:
        """The chance that a worker gives a label (the rows) when the truth is a class (the columns)."""
        answers = self.answers_
        counts = answers.confusion_counts(self.posterior_)
        given = counts.sum(axis=2) > 0
        counts = np.maximum(counts, TINY) * given[:, :, None]
        rows = pd.MultiIndex.from_product([answers.workers, answers.classes])[given.ravel()]
        return pd.DataFrame((counts / counts.sum(axis=1, keepdims=True))[given], rows, answers.classes)
