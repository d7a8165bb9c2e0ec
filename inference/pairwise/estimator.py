"""Ranking by comparisons, for use from Python."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from inference.display import ShownInNotebook
from inference.family import Problem
from inference.pairwise.family import FAMILY


@dataclass(eq=False)
class BradleyTerry(ShownInNotebook):
    """Rank the items of a frame of worker, left, right and label, which is the winner or "tie", and perhaps group.

    After `fit`: `labels_` and `scores_` have a row for each item, and `workers_` and `skills_` one for each worker.
    """

    method: str = "auto"

    def fit(self, data: pd.DataFrame, gold: pd.DataFrame | None = None) -> Self:
        result = FAMILY.infer(Problem(data, self.method, gold=gold))
        self.labels_, self.notices_ = result.labels, result.notices
        self.scores_ = result.labels.set_index("item")["score"]
        self.workers_ = result.workers.set_index("worker")
        self.skills_ = self.workers_["quality"]
        return self

    def fit_predict(self, data: pd.DataFrame, gold: pd.DataFrame | None = None) -> pd.Series:
        return self.fit(data, gold).scores_
