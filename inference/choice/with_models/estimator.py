"""`auto` for answers of which some are models'. People are weighed among themselves; the models then join them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from inference.arrays import shares
from inference.choice.auto import Auto
from inference.choice.encoding import NO_GOLD, Answers
from inference.choice.numerics import safe_log, softmax
from inference.choice.with_models.stated import Stated, select_people
from inference.choice.with_models.worth import SHARED_ERROR, learn_worth
from inference.messages import gettext as _

KNOWN_AFTER = 20
"""Once others have checked this many of a person's answers, that counts as much as what the models show of them."""
PEOPLES_SHARED_ERROR = 0.15


@dataclass(eq=False)
class AutoWithModels(Auto):
    stated: Stated = field(kw_only=True)

    def estimate(self, answers: Answers) -> np.ndarray:
        people, answered = select_people(answers, self.stated.is_model)
        worth = learn_worth(answers, self.stated, np.random.default_rng(self.random_state))
        scores = worth.scores
        if not len(answered):
            if not len(answers.gold_tasks):
                self.notices_.append(_("No person and no gold has checked the models yet, so their worth is a guess."))
            return softmax(scores)
        crowd = Auto(self.n_iter, self.tol, random_state=self.random_state, records=self.records)
        crowd.fit_answers(people, self.progress)
        self.notices_ += crowd.notices_
        usual = np.log(shares(crowd.posterior_.sum(axis=0) + 2))
        evidence = safe_log(crowd.posterior_) - usual
        if crowd.predicted_ is None:
            evidence = _blend_evidence(people, evidence, worth.strengths)
        else:
            place = answers.tasks.get_indexer(crowd.predicted_.index)
            self.predicted_ = crowd.predicted_[place < 0]
            # The features' classifier is one more model, and errs on the same items.
            scores[place[place >= 0]] += safe_log(crowd.predicted_.to_numpy()[place >= 0]) - usual
            scores[place[place >= 0]] /= 1 + SHARED_ERROR / 2
        scores[answered] += evidence
        has_model = np.bincount(self.stated.task[~self.stated.was_shown], minlength=answers.n_tasks) > 0
        chances = softmax(scores)
        chances[answered[~has_model[answered]]] = crowd.posterior_[~has_model[answered]]
        return chances

    @cached_property
    def ties_(self) -> pd.Series:
        """A person and a model who differ are no even split."""
        return pd.Series(self.decision_[1], self.answers_.tasks, name="tie")


def _blend_evidence(people: Answers, evidence: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """`auto` knows little of people who mostly answered alone. For them, go by how they compare with the models."""
    is_checked = (people.per_task > 1) | (people.gold != NO_GOLD)
    checked = np.bincount(people.worker, is_checked[people.task])
    known = (np.bincount(people.task, (checked / (checked + KNOWN_AFTER))[people.worker]) / people.per_task)[:, None]
    votes = people.weighted_votes(strengths[people.worker]) / (
        1 + PEOPLES_SHARED_ERROR * (people.per_task[:, None] - 1)
    )
    return known * evidence + (1 - known) * votes
