"""Span inference for use from Python."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from inference.display import ShownInNotebook
from inference.family import Problem
from inference.spans.family import FAMILY


@dataclass(eq=False)
class SpanFusion(ShownInNotebook):
    """Fuse a frame of task, worker, start, end and label into one set of spans for each task.

    After `fit`: `labels_` has a row per span, `confidences_` one per task, and `workers_` and `skills_` one per worker.
    """

    method: str = "auto"
    keep_above: float | None = None
    unmarked: bool | None = None

    def fit(self, data: pd.DataFrame, texts: Mapping[Any, str] | None = None, gold: pd.DataFrame | None = None) -> Self:
        settings = {"keep_above": self.keep_above, "unmarked": self.unmarked}
        chosen = {name: value for name, value in settings.items() if value is not None}
        features = None if texts is None else pd.Series(texts, dtype=object).to_frame("text")
        result = FAMILY.infer(Problem(data, self.method, chosen, features, gold))
        self.labels_, self.confidences_ = result.labels, result.confidence
        self.workers_ = result.workers.set_index("worker")
        self.skills_ = self.workers_["quality"]
        return self

    def fit_predict(
        self, data: pd.DataFrame, texts: Mapping[Any, str] | None = None, gold: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        return self.fit(data, texts, gold).labels_
