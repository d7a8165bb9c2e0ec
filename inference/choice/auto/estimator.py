"""The `auto` method as an estimator."""

from dataclasses import dataclass

import numpy as np

from inference.choice.auto.confidence import Doubt
from inference.choice.auto.crowd import CrowdModel
from inference.choice.auto.dependence import dependence
from inference.choice.auto.even import FEWEST_ANSWERS, EvenModel, explains_as_well
from inference.choice.auto.hints import Learners, usable_features, weigh_clues
from inference.choice.base import Aggregator, iteration_parameters, part_of
from inference.choice.encoding import Answers
from inference.choice.numerics import softmax
from inference.family import Method, no_progress
from inference.messages import gettext as _
from inference.messages import gettext_noop

FEATURE_ROUNDS = 2
USUAL_DEPENDENCE, EVEN_DEPENDENCE = 0.8, 0.15
"""Assumed where tasks have too few answers to measure it: for real crowds, and for textbook ones."""


@dataclass(eq=False)
class Auto(Aggregator):
    """Learns the workers, then what the features add, then how much to doubt. `probas_` is calibrated."""

    n_iter: int = 25
    tol: float = 1e-3

    method = Method(
        "auto",
        gettext_noop("Automatic"),
        gettext_noop("Choose it unless you have a reason not to: it adapts to your workers, gold and items."),
        iteration_parameters(25, 1e-3),
        uses_features=True,
    )

    def estimate(self, answers: Answers) -> np.ndarray:
        rng, report = np.random.default_rng(self.random_state), self.progress
        model, features = CrowdModel(answers), usable_features(answers)
        rounds = 0 if features is None else FEATURE_ROUNDS
        self.progress = part_of(report, 0, rounds + 1)
        posterior, assumed = self._settle(model, model.votes, None), USUAL_DEPENDENCE
        if model.teaches[answers.task].sum() >= FEWEST_ANSWERS:
            simple, rival = EvenModel(answers), Auto(self.n_iter, self.tol)
            rival.progress = no_progress
            simple_posterior = rival._settle(simple, posterior, None)
            if explains_as_well(simple, model):
                model, posterior, assumed = simple, simple_posterior, EVEN_DEPENDENCE
        doubt = Doubt.among(dependence(model, posterior, assumed, rng))
        weight = (1 / (1 + doubt.shared_error * (answers.per_task - 1)))[:, None]

        learners, prior = None if features is None else Learners(features, rng), None
        for done in range(rounds):
            assert learners
            evidence = model.evidence() * weight
            evidence[answers.gold_tasks] = 30 * (posterior[answers.gold_tasks] - 1)
            taught = softmax(evidence + (model.log_prevalence() if prior is None else prior))
            found = weigh_clues(learners.predict(taught), model.log_prevalence(), evidence)
            if found is None:
                break
            prior, self.progress = found, part_of(report, done + 1, rounds + 1)
            model.teaches[:] = True
            posterior = self._settle(model, posterior, prior)
        if rounds and prior is None:
            self.notices_.append(_("The items' features did not predict their labels, so they were not used."))

        scores = model.evidence() + (model.log_prevalence() if prior is None else prior)
        return doubt.fitted_to_gold(answers, scores).chances(scores, answers.per_task)

    def _settle(self, model: CrowdModel, posterior: np.ndarray, prior: np.ndarray | None) -> np.ndarray:
        def step(posterior: np.ndarray) -> np.ndarray:
            model.learn(posterior)
            scores = model.evidence()
            scores += model.log_prevalence() if prior is None else prior
            return model.answers.clamp(softmax(scores))

        return self.iterate(step, posterior, self.n_iter, self.tol)
