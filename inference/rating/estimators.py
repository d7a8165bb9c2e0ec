"""The rating methods, with Crowd-Kit's calls."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from inference.choice.base import TIE_TOLERANCE, iteration_parameters
from inference.display import ShownInNotebook
from inference.family import Method, Progress, no_progress
from inference.messages import gettext_noop
from inference.rating.belief import Belief, CurveBelief, PointBelief
from inference.rating.coarse import CoarseModel
from inference.rating.encoding import Ratings, encode_ratings
from inference.rating.hints import feature_hints
from inference.rating.linear import LinearModel
from inference.rating.ordinal import OrdinalModel
from inference.rating.workers import worker_table

COARSE_POINTS = 7
"""Up to this many points, people use a scale as ordered classes; beyond it, as a measurement."""
HIGHEST_CONFIDENCE = 0.999
ITERATION = iteration_parameters(50, 1e-3)


@dataclass(eq=False)
class AutoRating(ShownInNotebook):
    """The bias and variance model on a fine scale; on a coarse one, its average with the ordinal model.

    After `fit`: `labels_` (points on the scale), `scores_` (continuous), `confidence_`, `ties_`, `skills_`,
    `workers_`, `n_iter_`, `converged_`, and `probas_`, which is None unless the model has ordered classes.
    The same answers give the same result; `random_state` is accepted so that every estimator is called alike.
    """

    method: ClassVar[Method] = Method(
        "auto",
        gettext_noop("Automatic"),
        gettext_noop("The default: it picks the model that suits the scale, and uses gold and item features."),
        ITERATION,
        uses_features=True,
    )
    n_iter: int = 50
    tol: float = 1e-3
    scale: tuple[float, float] | None = None
    step: float | None = None
    random_state: int | None = 0

    def fit(
        self,
        data: pd.DataFrame,
        true_labels: pd.Series | None = None,
        *,
        features: pd.DataFrame | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Fit to `task, worker, label` rows. `true_labels` (gold) and `features` are indexed by task."""
        for parameter in ITERATION:
            parameter.check(getattr(self, parameter.name))
        ratings = encode_ratings(data, true_labels, self.scale, self.step)
        belief = self._fit_belief(ratings, features if self.method.uses_features else None, progress)
        self._store_results(ratings, belief, *self._decide(ratings, belief))
        return self

    def fit_predict(self, data: pd.DataFrame, *args: Any, **kwargs: Any) -> pd.Series:
        return self.fit(data, *args, **kwargs).labels_

    def fit_predict_proba(self, data: pd.DataFrame, *args: Any, **kwargs: Any) -> pd.DataFrame | None:
        return self.fit(data, *args, **kwargs).probas_

    def _model_class(self, ratings: Ratings) -> type[CoarseModel | OrdinalModel | LinearModel]:
        return CoarseModel if ratings.scale.size <= COARSE_POINTS else LinearModel

    def _fit_belief(self, ratings: Ratings, features: pd.DataFrame | None, progress: Progress) -> Belief:
        if ratings.scale.size == 1:
            # One value is all that was seen, so only the number of answers speaks for it.
            return CurveBelief(ratings.means, ratings.value, 0, True, 0.5 / np.sqrt(ratings.per_task))
        model = self._model_class(ratings)
        passes = 1 if features is None else 2
        belief = model(ratings).fit(self.n_iter, self.tol, lambda share: progress(share / passes))
        hint = feature_hints(features, ratings.tasks, np.where(ratings.is_gold, ratings.gold, belief.score))
        if hint is None:
            return belief
        return model(ratings, hint).fit(self.n_iter, self.tol, lambda share: progress((1 + share) / 2))

    def _decide(self, ratings: Ratings, belief: Belief) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each task's score, its point, and whether another point had the same claim."""
        if not isinstance(belief, PointBelief):
            return _round_to_points(ratings, belief.score)
        leading = belief.probas >= belief.probas.max(axis=1, keepdims=True) - TIE_TOLERANCE
        # Where a class is a stretch of a fine scale, the ratings themselves say where in it the label lies.
        centre = belief.positions[leading.argmax(axis=1)]
        reach = (np.diff(belief.positions)[0] - 1) / 2
        point = ratings.scale.nearest(ratings.means.clip(centre - reach, centre + reach))
        # Only the class is inferred, so the score moves with the label's place in it.
        return belief.score + point - centre, point, leading.sum(axis=1) > 1

    def _store_results(
        self, ratings: Ratings, belief: Belief, score: np.ndarray, point: np.ndarray, tie: np.ndarray
    ) -> None:
        scale, tasks, known = ratings.scale, ratings.tasks, ratings.is_gold
        low, high = scale.stretch(point, 0.5)
        confidence = belief.chance_between(low, high, np.arange(len(tasks))).clip(0, HIGHEST_CONFIDENCE)
        score = np.where(known, ratings.gold, score.clip(0, scale.size - 1))
        self.labels_ = pd.Series(scale.value(np.where(known, ratings.gold, point)), tasks, name="agg_label")
        self.scores_ = pd.Series(scale.value(score), tasks, name="score")
        self.confidence_ = pd.Series(np.where(known, 1.0, confidence), tasks, name="confidence")
        self.ties_ = pd.Series(tie & ~known, tasks, name="tie")
        self.workers_ = worker_table(ratings, belief, score)
        self.skills_ = self.workers_.set_index("worker")["quality"].rename("skill")
        self.probas_ = None
        if isinstance(belief, PointBelief) and len(belief.positions) == scale.size:
            probas = belief.probas.copy()
            probas[known] = np.eye(scale.size)[scale.nearest(ratings.gold[known]).astype(int)]
            self.probas_ = pd.DataFrame(probas, tasks, pd.Index(scale.points, name="label"))
        self.ratings_ = ratings
        self.n_iter_ = belief.n_iter
        self.converged_ = belief.converged


def _round_to_points(ratings: Ratings, score: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scores, their nearest points, and whether each lies halfway between two points."""
    point = ratings.scale.nearest(score)
    return score, point, (np.abs(score - point - 0.5) < TIE_TOLERANCE) & (point < ratings.scale.size - 1)


class MeanRating(AutoRating):
    """The plain average. Its confidence is the chance that `AutoRating`'s model gives to its label."""

    method = Method(
        "mean",
        gettext_noop("Mean"),
        gettext_noop("The plain average: easy to explain, but a careless worker counts as much as a good one."),
    )

    def _decide(self, ratings: Ratings, belief: Belief) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _round_to_points(ratings, ratings.means)


class MedianRating(AutoRating):
    """The middle rating. Its confidence is the chance that `AutoRating`'s model gives to its label."""

    method = Method(
        "median", gettext_noop("Median"), gettext_noop("The middle rating: a few wild answers do not move it.")
    )

    def _decide(self, ratings: Ratings, belief: Belief) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _round_to_points(ratings, pd.Series(ratings.value).groupby(ratings.task).median().to_numpy())


class OrdinalRating(AutoRating):
    method = Method(
        "ordinal",
        gettext_noop("Ordinal"),
        gettext_noop("For scales of up to seven points, where each item has one right point."),
        ITERATION,
        uses_features=True,
    )

    def _model_class(self, ratings: Ratings) -> type[OrdinalModel]:
        return OrdinalModel


class BiasVariance(AutoRating):
    method = Method(
        "bias-variance",
        gettext_noop("Bias and variance"),
        gettext_noop("For fine scales: it corrects strict and generous workers, and trusts steady ones more."),
        ITERATION,
        uses_features=True,
    )

    def _model_class(self, ratings: Ratings) -> type[LinearModel]:
        return LinearModel
