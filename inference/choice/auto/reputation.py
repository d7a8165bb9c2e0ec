"""What workers' records from elsewhere say about their accuracy here.

Another project had other options and was easier or harder, so only the differences between workers are carried over.
How often the crowd as a whole is right is learned here.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from inference.choice.encoding import NO_GOLD, Answers
from inference.records import sum_records

MOST_ANSWERS = 50
"""People and tasks change, so no record weighs more than this many answers here."""
USUAL_ANSWERS = 6
"""What the belief that a worker is like the others weighs, as in the models of the workers."""
USUAL_ACCURACY, USUAL_WORKERS = 0.75, 2
"""A few records are compared with so many imagined workers of this accuracy, besides each other."""
TRUST_DOUBT = 1.0
"""The standard deviation, before any answers, of the share of the records' differences that holds here."""
WORKER_SPREAD = 0.08
"""How far a worker's accuracy lies from what even a long and true record foretells."""
FULL_TRUST, NO_TRUST = 0.8, 0.2
"""Records count in full if that share is at least the first, and not at all below the second."""
TELLING_SPREADS = (0.01, 0.1)
"""Records that differ by less than the first are ignored, and count in full from the second. Those that are all alike,
as where nothing checked the answers, would only hide the differences that show here."""


@dataclass(frozen=True)
class Reputation:
    """Each array has an entry for each worker."""

    edge: np.ndarray
    """By how much the log odds of a right answer exceed the crowd's."""
    share: np.ndarray
    """The record's share in what is known of the worker: 0 without one, and falling as their answers are checked."""
    n_classes: int

    def accuracies(self, usual: float) -> np.ndarray:
        """What the records alone expect in a crowd of this accuracy. None shows a worker to be worse than a guess."""
        usual = float(np.clip(usual, 0.01, 0.99))
        return np.maximum(expit(logit(usual) + self.edge), min(1 / self.n_classes, usual))

    def mix(self, right: np.ndarray, worker: np.ndarray, usual: float) -> np.ndarray:
        """Move each answer's chance of being right towards its worker's record."""
        return right + self.share[worker] * (self.accuracies(usual)[worker] - right)


def find_reputation(answers: Answers, records: pd.DataFrame) -> Reputation | None:
    """None unless the records tell these workers apart, and the answers here do not contradict them."""
    records = sum_records(records)
    place = answers.workers.get_indexer(records["worker"])
    if not (place >= 0).any():
        return None
    count, right = records["answers"].to_numpy(), records["right"].to_numpy()
    say = count / (count + USUAL_ANSWERS)
    usual = (say @ (right / count) + USUAL_WORKERS * USUAL_ACCURACY) / (say.sum() + USUAL_WORKERS)
    weight, accuracy = np.zeros(answers.n_workers), np.full(answers.n_workers, usual)
    weight[place[place >= 0]] = (count * MOST_ANSWERS / (count + MOST_ANSWERS))[place >= 0]
    accuracy[place[place >= 0]] = np.clip((right + usual) / (count + 1), 0.02, 0.98)[place >= 0]

    expected = usual + (accuracy - usual) * weight / (weight + USUAL_ANSWERS)
    centre = np.average(expected, weights=answers.per_worker)
    is_checked = ((answers.per_task > 1) | (answers.gold != NO_GOLD))[answers.task]
    checked = np.bincount(answers.worker, is_checked)
    weight *= np.interp(_measure_transfer(answers, expected - centre, is_checked), (NO_TRUST, FULL_TRUST), (0, 1))
    spread = np.sqrt(np.average((expected - centre) ** 2, weights=answers.per_worker))
    weight *= np.interp(spread, TELLING_SPREADS, (0, 1))
    if not weight.any():
        return None
    return Reputation(logit(accuracy) - logit(centre), weight / (weight + checked + USUAL_ANSWERS), answers.n_classes)


def _measure_transfer(answers: Answers, lead: np.ndarray, is_checked: np.ndarray) -> float:
    """The share of each worker's expected `lead` in accuracy that shows here: about 1 for true records, 0 for random.

    It goes by plain agreement with gold and other workers, since labels that the records helped to make would
    confirm them.
    """
    if not is_checked.any():
        return 1.0
    task, worker, label = answers.task[is_checked], answers.worker[is_checked], answers.label[is_checked]
    has_gold, others = answers.gold[task] != NO_GOLD, np.maximum(answers.per_task[task] - 1, 1)
    alike = answers.at_answers(answers.votes)[is_checked] - 1
    agrees = np.where(has_gold, answers.gold[task] == label, alike / others)
    # Agreement with another worker rises with the accuracy of either, at the rate of the crowd's skill.
    chance = 1 / answers.n_classes
    by_peers = agrees[~has_gold].mean() if not has_gold.all() else 1.0
    skill = np.sqrt(max((by_peers - chance) / (1 - chance), 0.01))
    others_lead = (np.bincount(task, lead[worker])[task] - lead[worker]) / others
    foretold = np.where(has_gold, lead[worker], skill * (lead[worker] + others_lead))
    surplus = agrees - np.where(has_gold, agrees @ has_gold / max(has_gold.sum(), 1), by_peers)

    count = np.maximum(np.bincount(worker), 1)
    foretold, surplus = np.bincount(worker, foretold) / count, np.bincount(worker, surplus) / count
    precision = 1 / (max(agrees.var(), 0.1) / count + (skill * WORKER_SPREAD) ** 2)
    return float((precision @ (foretold * surplus) + TRUST_DOUBT**-2) / (precision @ foretold**2 + TRUST_DOUBT**-2))
