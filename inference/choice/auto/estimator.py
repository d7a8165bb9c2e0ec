"""The `auto` method as an estimator."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from inference.arrays import shares
from inference.choice.auto.confidence import Doubt
from inference.choice.auto.crowd import CrowdModel, has_room_for_tables
from inference.choice.auto.dependence import MOST_ANSWERS, Dependence, measure_dependence
from inference.choice.auto.even import FEWEST_ANSWERS, EvenModel, explains_as_well
from inference.choice.auto.hints import Hints, share_saved
from inference.choice.auto.model import WorkerModel
from inference.choice.auto.panel import Panel, rival_weight, vote_scores
from inference.choice.auto.reputation import Reputation, find_reputation
from inference.choice.auto.shortlist import ShortlistModel
from inference.choice.base import Aggregator, iteration_parameters, progress_of_part
from inference.choice.encoding import NO_GOLD, Answers
from inference.choice.numerics import softmax
from inference.family import Method, no_progress
from inference.messages import gettext as _
from inference.messages import gettext_noop

FEATURE_ROUNDS = 2
USUAL_DEPENDENCE, EVEN_DEPENDENCE = 0.8, 0.15
"""Assumed where tasks have too few answers to measure it: for real crowds, and for textbook ones."""
LEAST_DEPENDENCE = 0.8
"""Of a crowd that is no textbook one. Guessers in bulk can hide the others' shared errors from the measure."""
RIVAL_ROUNDS = 8
VOTE_WEIGHT = 0.04


@dataclass(eq=False)
class Auto(Aggregator):
    """Learns the workers, then what the features add, then averages rival models and weighs how much to doubt.

    `probas_` is calibrated. `panel_` holds the models, unless every answer had the same label.
    `records` is what the workers did elsewhere, as in `Problem.records`.
    """

    n_iter: int = 25
    tol: float = 1e-3
    records: pd.DataFrame | None = field(default=None, kw_only=True, repr=False)

    method = Method(
        "auto",
        gettext_noop("Automatic"),
        gettext_noop("Choose it unless you have a reason not to: it adapts to your workers, gold and items."),
        iteration_parameters(25, 1e-3),
        uses_features=True,
        uses_records=True,
    )

    def estimate(self, answers: Answers) -> np.ndarray:
        rng = np.random.default_rng(self.random_state)
        overall_progress = self.progress
        # A generator of their own, so that useless hints leave the result exactly as it would be without them.
        hints = Hints(answers, np.random.default_rng(self.random_state))
        rounds = FEATURE_ROUNDS if hints else 0
        self.progress = progress_of_part(overall_progress, 0, rounds + 1)
        model, posterior, doubt, dependence = self._fit_workers(answers, rng)
        weight = (1 / (1 + doubt.shared_error * (answers.per_task - 1)))[:, None]

        prior = None
        for done in range(rounds):
            evidence = model.evidence() * weight
            evidence[answers.gold_tasks] = 30 * (posterior[answers.gold_tasks] - 1)
            taught = softmax(evidence + (model.log_prevalence() if prior is None else prior))
            found = hints.log_prior(taught, model.log_prevalence(), evidence)
            if found is None:
                break
            prior = found
            self.progress = progress_of_part(overall_progress, done + 1, rounds + 1)
            model.teaches[:] = True
            posterior = self._run_em(model, posterior, prior)
        if rounds and prior is None:
            self.notices_.append(_("The items' features did not predict their labels, so they were not used."))
        self.predicted_ = hints.label_unanswered()
        if prior is not None:
            doubt = replace(doubt, misled=doubt.misled - share_saved(prior, doubt.misled))

        self.panel_ = self._gather_panel(model, prior, doubt, dependence).fitted_to_gold()
        return self.panel_.chances()

    def _gather_panel(self, model: WorkerModel, prior: np.ndarray | None, doubt: Doubt, dependence: float) -> Panel:
        """The model's own scores, and those of two that assume less. A textbook crowd needs no second opinion."""
        answers = model.answers
        scores = _score(model, prior)
        if not isinstance(model, CrowdModel) or isinstance(model, EvenModel):
            return Panel(answers, [scores], np.ones(1), doubt)
        # Nothing anchors the rival to the vote, so it could bend to fit any gold and then be rewarded for the fit.
        blind = replace(answers, gold=np.full(answers.n_tasks, NO_GOLD)) if len(answers.gold_tasks) else answers
        # On very many answers the simpler of the two one-accuracy models is several times quicker, and nearly as good.
        rival = (ShortlistModel if len(answers.task) <= MOST_ANSWERS else EvenModel)(blind, model.reputation)
        rival.teaches |= prior is not None
        self._run_aside(rival, blind.shares(), prior, min(self.n_iter, RIVAL_ROUNDS))
        rival_scores, by_vote = _score(rival, prior), vote_scores(answers, scores)
        if prior is not None:
            by_vote += prior - model.log_prevalence()
        weights = np.array([1, rival_weight(model, scores, rival_scores, dependence), VOTE_WEIGHT])
        return Panel(answers, [scores, rival_scores, by_vote], shares(weights), doubt)

    def _fit_workers(self, answers: Answers, rng: np.random.Generator) -> tuple[WorkerModel, np.ndarray, Doubt, float]:
        """The model that suits the answers, its posterior, how far to doubt it, and the workers' dependence."""
        reputation = self._read_records(answers)
        if not has_room_for_tables(answers):
            shortlist = ShortlistModel(answers, reputation)
            posterior = self._run_em(shortlist, answers.shares(), None)
            # Its evidence already allows for shared errors.
            return shortlist, posterior, Doubt(0, Doubt.from_dependence(shortlist.dependence).misled), 0
        model = CrowdModel(answers, reputation)
        posterior = self._run_em(model, model.votes, None)
        assumed, least = USUAL_DEPENDENCE, LEAST_DEPENDENCE
        if model.teaches[answers.task].sum() >= FEWEST_ANSWERS:
            simple = EvenModel(answers, reputation)
            simple_posterior = self._run_aside(simple, posterior, None, self.n_iter)
            if explains_as_well(simple, model):
                model, posterior = simple, simple_posterior
                assumed, least = EVEN_DEPENDENCE, 0
        level, excess = measure_dependence(model, posterior, assumed, rng)
        doubt = Doubt.for_crowd(Dependence(max(level, least), excess), model.skills()[answers.worker])
        return model, posterior, doubt, level

    def _read_records(self, answers: Answers) -> Reputation | None:
        if self.records is None or self.records.empty:
            return None
        reputation = find_reputation(answers, self.records)
        if reputation is None:
            self.notices_.append(
                _("The workers' earlier records did not show who is more often right here, so they were not used.")
            )
        return reputation

    def _run_aside(
        self, model: WorkerModel, posterior: np.ndarray, prior: np.ndarray | None, n_iter: int
    ) -> np.ndarray:
        """Fit a model by a second estimator, so that this one's progress and count of rounds stay as they are."""
        other = Auto(n_iter, self.tol)
        other.progress = no_progress
        return other._run_em(model, posterior, prior)

    def _run_em(self, model: WorkerModel, posterior: np.ndarray, prior: np.ndarray | None) -> np.ndarray:
        def step(posterior: np.ndarray) -> np.ndarray:
            model.learn(posterior)
            return model.answers.clamp(softmax(_score(model, prior)))

        return self.iterate(step, posterior, self.n_iter, self.tol)


def _score(model: WorkerModel, prior: np.ndarray | None) -> np.ndarray:
    """Tasks × classes: the log posterior, up to a constant for each task."""
    scores = model.evidence()
    scores += model.log_prevalence() if prior is None else prior
    return scores
