"""Grouping for use from Python."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from inference.display import ShownInNotebook
from inference.family import Problem
from inference.grouping.family import FAMILY


@dataclass(eq=False)
class CrowdClustering(ShownInNotebook):
    """Cluster the items of a frame of `hit, worker, item, group`, or of pair labels: `worker, a, b, same`.

    `dimensions`, `n_iter` and `tol` belong to the method "crowdclustering". After `fit`: `labels_`,
    `confidences_`, `probas_` and `embedding_` by item, `skills_` and `confusion_` by worker, `n_clusters_`
    and `notices_`.
    """

    method: str = "auto"
    n_clusters: int | None = None
    max_clusters: int | None = None
    dimensions: int | None = None
    n_iter: int | None = None
    tol: float | None = None
    random_state: int = 0

    def fit(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> Self:
        """`true_labels` holds the known cluster of some items, indexed by item."""
        settings = {name: getattr(self, name) for name in ("max_clusters", "dimensions", "n_iter", "tol")}
        settings["clusters"] = self.n_clusters
        chosen = {name: value for name, value in settings.items() if value is not None}
        gold = None if true_labels is None else true_labels.rename_axis("item").reset_index(name="cluster")
        result = FAMILY.infer(Problem(data, self.method, chosen, gold=gold, seed=self.random_state))
        labels = result.labels.set_index("item")
        self.labels_ = labels["cluster"]
        self.confidences_ = labels["confidence"]
        self.probas_ = result.probas
        self.embedding_ = result.embedding
        self.skills_ = result.workers.set_index("worker")["quality"]
        self.confusion_ = {
            worker: pd.DataFrame(table, result.clusters, result.clusters) for worker, table in result.confusion.items()
        }
        self.n_clusters_ = len(set(self.labels_) - {""})
        self.n_iter_ = result.n_iter
        self.converged_ = result.converged
        self.notices_ = result.notices
        return self

    def fit_predict(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> pd.Series:
        return self.fit(data, true_labels).labels_

    def fit_predict_proba(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> pd.DataFrame:
        return self.fit(data, true_labels).probas_
