"""Ratings: numbers on a scale, where a near miss is better than a far one."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inference.family import Column, Family, Method, Parameter, Problem, Result
from inference.messages import gettext_noop as _
from inference.rating.scale import Scale


def _solve(problem: Problem) -> Result:
    answers = problem.answers.dropna(subset="label").drop_duplicates(["task", "worker"], keep="last")
    scale = Scale.of(
        answers.label.to_numpy(float), problem.parameters.get("scale"), problem.parameters.get("step")
    )
    answers = answers.assign(label=scale.position(answers.label.to_numpy(float)))
    by_task = answers.groupby("task").label
    mean, count = by_task.mean(), by_task.size()
    miss = answers.label - answers.task.map(mean)
    error = np.sqrt((miss.var(ddof=0) + 0.25) / count)
    point = np.ceil(mean - 0.5)
    labels = pd.DataFrame(
        {
            "label": scale.value(point),
            "score": scale.value(mean),
            "confidence": ndtr((point + 0.5 - mean) / error) - ndtr((point - 0.5 - mean) / error),
            "tie": mean % 1 == 0.5,
            "answers": count,
        }
    ).reset_index()
    by_worker = miss.groupby(answers.worker)
    workers = pd.DataFrame(
        {
            "answers": by_worker.size(),
            "quality": (miss.abs() <= 0.5).groupby(answers.worker).mean(),
            "quality_low": 0.0,
            "quality_high": 1.0,
            "flag": "",
            "bias": by_worker.mean() * scale.step,
            "spread": by_worker.std(ddof=0) * scale.step,
        }
    ).reset_index()
    return Result(labels, workers)


def _score(result: Result, truth: pd.DataFrame) -> dict[str, float]:
    both = result.labels.merge(truth, on="task", suffixes=("", "_true"))
    return {
        "accuracy": float(np.isclose(both.label, both.label_true).mean()),
        "rmse": float(np.sqrt(((both.score - both.label_true) ** 2).mean())),
    }


FAMILY = Family(
    name="rating",
    answer_columns=(Column("task"), Column("worker"), Column("label", numeric=True, may_be_blank=True)),
    truth_columns=(Column("task"), Column("label", numeric=True)),
    methods=(
        Method("auto", _("Automatic"), _("The default, for any scale.")),
        Method("mean", _("Mean"), _("The plain average: easy to explain, but every worker counts the same.")),
    ),
    solve=_solve,
    score=_score,
    options=(
        Parameter(
            "scale", float, None, _("The lowest and highest rating; by default, the range seen."), count=2
        ),
        Parameter(
            "step", float, None, _("The distance between points; by default, the one seen."), minimum=1e-9
        ),
    ),
)
