"""What the models' answers and confidences are worth, learned from people's answers and from gold.

The models give each task a prior: a multinomial logistic regression on their labels and confidences. People then answer
with an accuracy each. Both are fitted at once, to the likelihood of the people's answers. That likelihood is
conditional on the confidences, so it is not misled when people are asked mostly where a model is unsure.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy import sparse
from scipy.special import expit, logit, ndtri

from inference.choice.encoding import NO_GOLD, Answers
from inference.choice.numerics import softmax_with_evidence
from inference.choice.with_models.stated import Stated

USUAL_WEIGHTS = np.array([0.0, 0.7, 0.2, 0.0])
WEIGHT_SPREADS = np.array([1.0, 0.4, 0.7, 0.3])
"""The prior for each model's weights: of its label, its confidence, that confidence's rank, and its other classes."""
RIVAL_POWER = 0.6
"""The other classes' probabilities are raised to this power, plus the last of those weights."""
SUREST = 0.999
UNSTATED_CONFIDENCE = 0.8
SHARED_ERROR = 0.7
"""Until they prove otherwise, n models are worth n / (1 + this × (n − 1)): they learned from much the same data."""
USUAL_ACCURACY, CROWD_SPREAD, WORKER_SPREAD = 0.85, 0.8, 0.8
"""The prior for people. The spreads are of the log odds."""
CLASS_SPREAD, CONFUSION_SPREAD = 0.5, 0.5
MOST_CONFUSIONS = 2000
MOST_CELLS = 500_000
"""The fit sees a sample of the checked tasks that has at most this many tasks × classes."""


@dataclass(frozen=True)
class Worth:
    scores: np.ndarray
    """Tasks × classes: the log prior, but for a constant."""
    strengths: np.ndarray
    """For each worker who is a person: what their answer adds to the score of its class."""


class _Prior:
    """The scores of some tasks, as a linear function of one vector of parameters."""

    def __init__(self, stated: Stated, terms: np.ndarray, place: np.ndarray, n_classes: int) -> None:
        """`place` has each task's row, or -1 to leave it out."""
        rows = np.flatnonzero((place[stated.task] >= 0) & ~stated.was_shown)
        self.task, self.model, self.label = place[stated.task[rows]], stated.model[rows], stated.label[rows]
        self.shape = (int(place.max()) + 1, n_classes)
        self.share = 1 / (1 + SHARED_ERROR * (np.bincount(self.task)[self.task] - 1))
        self.terms = terms[rows] * self.share[:, None]
        self.n_weights = stated.n_models * len(USUAL_WEIGHTS)
        n_confusions = stated.n_models * n_classes**2
        self.n_confusions = n_confusions if n_confusions <= MOST_CONFUSIONS else 0
        self.cell = self.task * n_classes + self.label
        rivals = stated.rivals[rows].tocoo()
        # The model's own class rises with the rivals' total, so that its chance against them all stays as it is.
        raised = np.exp(RIVAL_POWER * rivals.data)
        total = n_classes - 1 + np.bincount(rivals.row, raised - 1, len(rows))
        lift = np.bincount(rivals.row, raised * rivals.data, len(rows)) / total
        rival_cells, heights = self.task[rivals.row] * n_classes + rivals.col, rivals.data * self.share[rivals.row]
        offsets = np.r_[self.share * np.log(total), RIVAL_POWER * heights]
        self.offset = np.bincount(np.r_[self.cell, rival_cells], offsets, np.prod(self.shape))
        first = self.model * len(USUAL_WEIGHTS)
        parts = [(self.cell, first + number, term) for number, term in enumerate([*self.terms.T, lift * self.share])]
        self.matrix = self._build_matrix([*parts, (rival_cells, first[rivals.row] + 3, heights)])

    def _build_matrix(self, parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> sparse.csr_array:
        """From cells, parameters and values. With few classes, each model also gets a table of its confusions."""
        size = self.shape[1]
        for true in range(size if self.n_confusions else 0):
            confusion = (self.model * size + self.label) * size + true
            parts.append((self.task * size + true, self.n_weights + confusion, self.share))
        cells, columns, values = map(np.concatenate, zip(*parts, strict=True))
        return sparse.csr_array((values, (cells, columns)), (len(self.offset), self.n_weights + self.n_confusions))

    def score(self, weights: np.ndarray) -> np.ndarray:
        return (self.matrix @ weights + self.offset).reshape(self.shape)


def _list_terms(stated: Stated) -> np.ndarray:
    """For each of the models' answers: 1, the log odds of its confidence, and that confidence's rank as a z-score."""
    by_model = pd.Series(stated.confidence).groupby(stated.model)
    rank = ndtri((by_model.rank() - 0.5) / by_model.transform("count")).fillna(0).clip(-2.5, 2.5)
    confidence = pd.Series(stated.confidence).fillna(by_model.transform("median")).fillna(UNSTATED_CONFIDENCE)
    return np.column_stack([np.ones(len(rank)), logit(confidence.clip(1 - SUREST, SUREST)), rank])


def _compare_models(stated: Stated, n_classes: int) -> np.ndarray:
    """For each model: how much more often than usual the other models agree with it, in log odds."""
    cell = np.unique(stated.task.astype(np.int64) * n_classes + stated.label, return_inverse=True)[1]
    agreeing, others = np.bincount(cell)[cell] - 1, np.bincount(stated.task)[stated.task] - 1
    usual = (agreeing.sum() + 1) / (others.sum() + 2)
    own = (np.bincount(stated.model, agreeing) + 10 * usual) / (np.bincount(stated.model, others) + 10)
    # An error of either model makes a disagreement, so agreement shows only half of a difference.
    return 2 * (logit(own) - logit(usual))


def learn_worth(answers: Answers, stated: Stated, rng: np.random.Generator) -> Worth:
    fit = _Fit(answers, stated, rng)
    values = fit.run()
    weights, by_class, crowd, by_worker = fit.split(values)
    everywhere = _Prior(stated, fit.terms, np.arange(answers.n_tasks), answers.n_classes)
    caution = fit.find_caution(values, everywhere)
    weights[: fit.prior.n_weights].reshape(stated.n_models, -1)[:, :3] *= caution[:, None]
    return Worth(everywhere.score(weights) + by_class, crowd + by_worker + np.log(answers.n_classes - 1))


class _Fit:
    """The parameters are the models' weights, a score for each class, and the log odds of the crowd and each person."""

    def __init__(self, answers: Answers, stated: Stated, rng: np.random.Generator) -> None:
        size, by_person = answers.n_classes, ~stated.is_model[answers.worker]
        is_checked = answers.gold != NO_GOLD
        is_checked[answers.task[by_person]] = True
        checked = rng.permutation(np.flatnonzero(is_checked))[: MOST_CELLS // size]
        place = np.full(answers.n_tasks, -1)
        place[checked] = np.arange(len(checked))
        self.terms, self.n_models = _list_terms(stated), stated.n_models
        self.prior = _Prior(stated, self.terms, place, size)
        seen = by_person & (place[answers.task] >= 0)
        self.cell = place[answers.task[seen]] * size + answers.label[seen]
        self.worker = (np.cumsum(~stated.is_model) - 1)[answers.worker[seen]]
        gold = answers.gold[checked, None]
        self.ruled_out = np.where((gold == NO_GOLD) | (gold == np.arange(size)), 0.0, -1000)

        usual = np.tile(USUAL_WEIGHTS, (stated.n_models, 1))
        usual[:, 0] += _compare_models(stated, size)
        n_people, n_confusions = answers.n_workers - stated.n_models, self.prior.n_confusions
        self.edges = np.cumsum([usual.size + n_confusions, size, 1])
        counts = [n_confusions, size, 1, n_people]
        self.usual = np.r_[usual.ravel(), np.repeat([0, 0, logit(USUAL_ACCURACY), 0], counts)]
        spreads = np.repeat([CONFUSION_SPREAD, CLASS_SPREAD, CROWD_SPREAD, WORKER_SPREAD], counts)
        self.spreads = np.r_[np.tile(WEIGHT_SPREADS, stated.n_models), spreads]

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values.copy(), self.edges)

    def run(self) -> np.ndarray:
        if not self.ruled_out.size:
            return self.usual
        lowest = np.full(len(self.usual), -np.inf)
        # A surer answer is never worth less, so that the order of the confidences always holds.
        lowest[: self.prior.n_weights] = np.tile([-np.inf, 0.02, 0, -RIVAL_POWER], self.n_models)
        bounds = [(low, None) for low in (lowest - self.usual) / self.spreads]
        options = {"maxiter": 200, "ftol": 1e-8}
        found = scipy.optimize.minimize(
            self._loss, np.zeros(len(lowest)), jac=True, bounds=bounds, method="L-BFGS-B", options=options
        )
        return self.usual + found.x * self.spreads

    def _believe(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The chances before and after the checks, each answer's log odds of being right, and the log likelihood."""
        weights, by_class, crowd, by_worker = self.split(values)
        scores, odds = self.prior.score(weights) + by_class, (crowd + by_worker)[self.worker]
        votes = np.bincount(self.cell, odds + np.log(scores.shape[1] - 1), scores.size).reshape(scores.shape)
        after, joint = softmax_with_evidence(scores + votes + self.ruled_out)
        before, total = softmax_with_evidence(scores)
        return before, after, odds, float(joint.sum() - total.sum() - np.logaddexp(0, odds).sum())

    def _loss(self, steps: np.ndarray) -> tuple[float, np.ndarray]:
        before, after, odds, likelihood = self._believe(self.usual + steps * self.spreads)
        change = after - before
        by_worker = np.bincount(self.worker, after.take(self.cell) - expit(odds), len(steps) - self.edges[-1])
        gradient = np.r_[self.prior.matrix.T @ change.ravel(), change.sum(axis=0), by_worker.sum(), by_worker]
        return steps @ steps / 2 - likelihood, steps - gradient * self.spreads

    def find_caution(self, values: np.ndarray, everywhere: _Prior) -> np.ndarray:
        """For each model, the factor on its log odds that allows for what is still unknown about its weights.

        It is the probit approximation for Bayesian logistic regression, with one variance for all of a model's answers.
        """
        prior, information = self.prior, np.zeros(0)
        if self.ruled_out.size:
            before, after = (chances.take(prior.cell) for chances in self._believe(values)[:2])
            information = before * (1 - before) - after * (1 - after)
        variances = np.zeros(self.n_models)
        for model in range(self.n_models):
            terms, used = prior.terms[prior.model == model], everywhere.terms[everywhere.model == model]
            sizes, directions = np.linalg.eigh(terms.T * information[prior.model == model] @ terms)
            covariance = np.linalg.inv(directions * sizes.clip(0) @ directions.T + np.diag(WEIGHT_SPREADS[:3] ** -2))
            variances[model] = (used @ covariance * used).sum() / max(len(used), 1)
        return 1 / np.sqrt(1 + np.pi * variances / 8)
