"""Dawid and Skene, "Maximum likelihood estimation of observer error-rates using the EM algorithm", 1979."""

from dataclasses import dataclass, field
from typing import Literal, Self

import numpy as np
import pandas as pd

from inference.choice.base import Aggregator, check_choice, iteration_parameters
from inference.choice.encoding import Answers, abbreviate_ids
from inference.choice.numerics import TINY, safe_log
from inference.choice.products import Products, suits_products
from inference.family import InferenceError, Method, Parameter
from inference.messages import gettext as _
from inference.messages import gettext_noop


def class_scores(answers: Answers, posterior: np.ndarray, smoothing: float) -> np.ndarray:
    """One round of EM: refit the confusion tables and class shares, then score each task's classes."""
    return _score_classes(answers, posterior, answers.confusion_counts(posterior) + smoothing)


def _score_classes(answers: Answers, posterior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # Stored class by class, a tall table is far quicker to normalise.
    scores = np.asfortranarray(answers.sum_over_answers(np.log(_find_chances(counts))))
    scores += safe_log(_find_prevalence(posterior))
    return scores


def _find_chances(counts: np.ndarray) -> np.ndarray:
    counts = np.maximum(counts, TINY)
    return counts / counts.sum(axis=1, keepdims=True)


def _find_prevalence(posterior: np.ndarray) -> np.ndarray:
    return np.ones(len(posterior)) @ posterior / len(posterior)


@dataclass(eq=False)
class DawidSkene(Aggregator):
    """Each worker has a confusion table, learned by EM from the vote shares."""

    n_iter: int = 100
    tol: float = 1e-5
    smoothing: float = 0.0
    initial_error_strategy: Literal["assign", "addition"] | None = field(default=None, kw_only=True)
    """Whether the `initial_error` given to `fit` replaces the first round's counts, or is added to them."""
    _initial_error: pd.DataFrame | None = field(default=None, init=False, repr=False)

    method = Method(
        "dawid-skene",
        gettext_noop("Dawid-Skene"),
        gettext_noop("Choose it when each worker gave many answers and tends to mix up particular options."),
        (
            *iteration_parameters(),
            Parameter("smoothing", float, 0.0, gettext_noop("Added to each count of a worker's confusions."), 0, 1000),
        ),
    )

    def fit(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        initial_error: pd.DataFrame | None = None,
        *,
        features: pd.DataFrame | None = None,
    ) -> Self:
        """Fit to `task, worker, label` rows. `initial_error` holds earlier counts, laid out like `errors_`."""
        if initial_error is not None:
            check_choice("initial_error_strategy", self.initial_error_strategy, ("assign", "addition"))
        self._initial_error = initial_error
        return super().fit(data, true_labels, features=features)

    def estimate(self, answers: Answers) -> np.ndarray:
        products = Products(answers) if suits_products(answers) else None

        def step(posterior: np.ndarray) -> np.ndarray:
            counts = answers.confusion_counts(posterior)
            if self.n_iter_ == 1 and self._initial_error is not None:
                counts = self._apply_initial_error(answers, counts, self._initial_error)
            elif products:
                chances = _find_chances(counts + self.smoothing)
                posterior, evidence = products.expect(chances, _find_prevalence(posterior))
                self.loss_history_.append(float(evidence.sum()) / len(answers.task))
                return posterior
            return self.expectation_step(_score_classes(answers, posterior, counts + self.smoothing))

        return self.iterate(step, answers.shares(), self.n_iter, self.tol)

    def _apply_initial_error(self, answers: Answers, counts: np.ndarray, table: pd.DataFrame) -> np.ndarray:
        is_laid_out = table.index.names == ["worker", "label"] and table.index.is_unique
        if not (is_laid_out and answers.classes.isin(table.columns).all() and (table >= 0).all(axis=None)):
            raise InferenceError(
                _(
                    "initial_error needs one row for each worker and label, indexed by those two names, "
                    "and a column of numbers of 0 or more for each label."
                )
            )
        rows = pd.MultiIndex.from_product([answers.workers, answers.classes])
        earlier = table.reindex(index=rows, columns=answers.classes).to_numpy(float).reshape(counts.shape)
        if self.initial_error_strategy == "addition":
            return counts + np.nan_to_num(earlier)
        lacking = (np.isnan(earlier).any(axis=2) & (answers.worker_totals(None) > 0)).any(axis=1)
        if lacking.any():
            raise InferenceError(
                _("To be assigned, initial_error needs a row for each label that these workers gave: %(workers)s.")
                % {"workers": abbreviate_ids(answers.workers[lacking])}
            )
        return np.nan_to_num(earlier)
