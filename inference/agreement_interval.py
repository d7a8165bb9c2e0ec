"""How far a coefficient of agreement, measured on a sample of tasks, may be off."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtrit

MOST_GROUPS, FEWEST_GROUPS = 100, 25
MOST_WORK = 5_000_000
"""Answers times groups. Beyond it there are fewer groups, which widens the interval by a few percent."""
IMAGINED_DISAGREEMENTS = 5

Coefficient = Callable[[np.ndarray], float | None]
"""Its value on the answers that a mask keeps."""


def find_agreement_interval(
    coefficient: Coefficient, value: float, task: np.ndarray, label: np.ndarray, confidence: float
) -> tuple[float, float]:
    """The interval around the coefficient's `value`. `task` and `label` number each answer's from 0.

    A jackknife over tasks gives the variance. Value ± error would be far too narrow near 1 and with a rare label, so
    (1 − value) / 2 is taken as a share of so many trials as have that variance, and gets Wilson's interval.
    """
    tasks = task.max() + 1
    if tasks < 2:
        return min(value, -1.0), 1.0
    count = min(tasks, int(np.clip(MOST_WORK // len(task), FEWEST_GROUPS, MOST_GROUPS)))
    group = (np.random.default_rng(0).permutation(tasks) % count)[task]
    # Where one group holds all that differs, the rest shows no agreement beyond chance.
    left_out = np.array([coefficient(group != each) or 0.0 for each in range(count)])
    variance = (count - 1) * left_out.var() / 4
    share = min((1 - value) / 2, 1)

    # A sample with few disagreements, or few of a rare label, may show far too little variance. So it is raised
    # towards that of independent pairs of answers, by less the more disagreements there are.
    by_chance = 1 - ((np.bincount(label) / len(label)) ** 2).sum()
    if 0 < share < 1:
        plain_trials = 2 * by_chance * (len(task) - tasks)
        shortfall = max(share * (1 - share) / plain_trials - variance, 0)
        variance += shortfall * IMAGINED_DISAGREEMENTS / (share * plain_trials + IMAGINED_DISAGREEMENTS)
        trials = share * (1 - share) / variance
    else:
        trials = 2 * by_chance * tasks
    weight = stdtrit(count - 1, (1 + confidence) / 2) ** 2 / trials
    middle, reach = share + weight / 2, np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return min(1 - 2 * (middle + reach) / (1 + weight), value), max(1 - 2 * (middle - reach) / (1 + weight), value)
