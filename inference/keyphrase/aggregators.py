"""From several workers' lists to one ranked list for each document.

After Wang, Zhang, Tao and Sheng, “Labelling Training Samples Using Crowdsourcing Annotation for
Recommendation” (2020). The equations are our reconstruction: grade(k) = emphasis(k) * Σ quality(worker) *
score(worker, k).
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from inference.display import ShownInNotebook
from inference.family import InferenceError
from inference.keyphrase.appeal import appeal
from inference.keyphrase.entropy import entropy_in_answers, entropy_in_texts
from inference.keyphrase.lists import SCORE_OFFSET, Lists, encode, usable_rows
from inference.keyphrase.quality import Quality, cosine, estimate_quality, overlap
from inference.keyphrase.stability import stability
from inference.messages import gettext as _

COLUMNS = ["task", "rank", "phrase", "grade", "votes", "importance", "confidence"]


class IMLK(ShownInNotebook):
    """Sums each phrase's scores, with every worker counting alike.

    `fit` takes the columns `task`, `worker`, `phrase` and, optionally, `rating` from -2 to 2. It sets
    `labels_` (the `top_k` phrases of each task), `confidences_` (by task), `skills_` (by worker), `n_iter_`,
    `converged_` and `notices_`. IMLK reports skills without using them.
    """

    _agreement = staticmethod(cosine)

    def __init__(self, top_k: int = 5, n_iter: int = 20, tol: float = 1e-4) -> None:
        self.top_k = top_k
        self.n_iter = n_iter
        self.tol = tol

    def fit(self, data: pd.DataFrame) -> Self:
        if self.top_k < 1:
            raise InferenceError(_("top_k must be at least 1."))
        rows, self.notices_ = usable_rows(data)
        if rows.empty:
            self.notices_.append(_("No answer names a phrase."))
            self.labels_ = pd.DataFrame(columns=COLUMNS)
            quality = Quality(np.ones(0))
            workers = pd.Index([])
        else:
            lists = encode(rows)
            quality = estimate_quality(lists, self._agreement, self.n_iter, self.tol)
            workers = lists.workers
            self.labels_ = _top_phrases(lists, self._grades(lists, quality.of_worker), self.top_k)
        self.skills_ = pd.Series(quality.of_worker, index=workers.rename("worker"), name="skill")
        self.n_iter_, self.converged_ = quality.rounds, quality.converged
        self.confidences_ = (
            self.labels_.groupby("task")["confidence"].mean().reindex(data["task"].unique(), fill_value=0.0)
        )
        return self

    def fit_predict(self, data: pd.DataFrame) -> pd.DataFrame:
        return self.fit(data).labels_

    def _grades(self, lists: Lists, quality: np.ndarray) -> np.ndarray:
        return lists.sum_by_phrase(lists.entry_score)


class IMLKED(IMLK):
    """IMLK-ED: weighs each worker by the Euclidean closeness of their lists to the others' consensus."""

    def _grades(self, lists: Lists, quality: np.ndarray) -> np.ndarray:
        return lists.sum_by_phrase(quality[lists.entry_worker] * lists.entry_score)


class IMLKI(IMLKED):
    """IMLK-I: weighs each worker by the overlap of their lists with the others' consensus."""

    _agreement = staticmethod(overlap)


class HILED(IMLKED):
    """IMLK-ED times each phrase's entropy, counted in the answers or else in `texts`, by task."""

    def __init__(
        self, top_k: int = 5, n_iter: int = 20, tol: float = 1e-4, texts: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(top_k, n_iter, tol)
        self.texts = texts

    def _grades(self, lists: Lists, quality: np.ndarray) -> np.ndarray:
        entropy = entropy_in_answers(lists) if self.texts is None else entropy_in_texts(lists, self.texts)
        return entropy * super()._grades(lists, quality)


class HILI(HILED):
    """IMLK-I times each phrase's entropy."""

    _agreement = staticmethod(overlap)


class AutoKeyphrases(IMLKED):
    """IMLK-ED, with close calls settled by the sort of phrase that this crowd tends to agree on."""

    def _grades(self, lists: Lists, quality: np.ndarray) -> np.ndarray:
        return appeal(lists, quality) * super()._grades(lists, quality)


def _top_phrases(lists: Lists, grades: np.ndarray, top_k: int) -> pd.DataFrame:
    # Rounding keeps the last bits of a sum from deciding a tie.
    order = lists.order_by(grades.round(9), lists.votes)
    rank = np.arange(len(order)) - lists.task_start[lists.phrase_task] + 1
    top = order[rank <= top_k]
    ratings = pd.Series(lists.entry_score - SCORE_OFFSET).where(lists.entry_rated)
    return pd.DataFrame(
        {
            "task": lists.tasks[lists.phrase_task[top]],
            "rank": rank[rank <= top_k],
            "phrase": lists.phrase_spelling[top],
            "grade": grades[top],
            "votes": lists.votes[top],
            "importance": ratings.groupby(lists.entry_phrase).mean().to_numpy()[top],
            "confidence": stability(lists, grades, top_k)[top],
        }
    )
