"""Plots of a result. Each draws on `ax`, or on a new figure, and returns the axes. They need the `plots` extra."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inference.choice.encoding import check_columns, sorted_codes
from inference.choice.scoring import expected_calibration_error
from inference.family import InferenceError, Result
from inference.intervals import find_interval
from inference.messages import gettext as _

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_CLASSES, MOST_NUMBERED_CLASSES = 30, 12
MOST_NAMED_WORKERS = 40
LONGEST_NAME = 24
BINS = 10
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"


def plot_confusion(result: Result, worker: Any = None, *, ax: "Axes | None" = None) -> "Axes":
    """What the crowd, or one worker, answered for each inferred class. Of very many classes, the commonest."""
    _check_result(result)
    if not result.classes or result.crowd_table is None:
        raise InferenceError(_("This result has no confusion tables: it has no classes, or too many."))
    if worker is not None and worker not in (result.confusions or {}):
        raise InferenceError(_("There is no confusion table for the worker “%(worker)s”.") % {"worker": worker})
    table = np.array(result.crowd_table if worker is None else (result.confusions or {})[worker], float)
    totals = table.sum(axis=1)
    if not result.crowd_table_is_chance:
        table /= np.where(totals > 0, totals, np.nan)[:, None]
    kept = np.sort(np.argsort(-totals, kind="stable")[:MOST_CLASSES])
    table, names = table[np.ix_(kept, kept)], [_as_text(result.classes[place]) for place in kept]

    side = float(np.clip(2 + 0.45 * len(kept), 4, 8))
    ax = ax or _new_axes(side + 1, side)
    image = ax.imshow(table, cmap="Blues", vmin=0, vmax=1)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(len(kept)), names, **(slant if len(kept) * max(map(len, names)) > 30 else {}))
    ax.set_yticks(range(len(kept)), names)
    for (row, column), share in np.ndenumerate(table if len(kept) <= MOST_NUMBERED_CLASSES else []):
        text = "–" if np.isnan(share) else f"{share:.0%}"
        ax.text(column, row, text, ha="center", va="center", size=9, color="white" if share > 0.55 else "black")
    title = "All workers" if worker is None else f"Worker {_as_text(worker)}"
    ax.set_title(title if len(kept) == len(totals) else f"{title}, {len(kept)} of {len(totals)} classes")
    if not result.crowd_table_is_chance:
        ax.set(xlabel="Answer", ylabel="Inferred class")
    meaning = "Chance of being grouped together" if result.crowd_table_is_chance else "Share of the class's answers"
    ax.figure.colorbar(image, ax=ax, label=meaning, shrink=0.8, format=lambda share, _place: f"{share:.0%}")
    return ax


def plot_workers(result: Result, *, ax: "Axes | None" = None) -> "Axes":
    """Each worker's quality: by name and with its interval or, in a large crowd, against their number of answers."""
    _check_result(result)
    workers = result.workers.dropna(subset="quality").sort_values("quality", ignore_index=True)
    if workers.empty:
        raise InferenceError(_("This result has no worker with a quality."))
    is_small = len(workers) <= MOST_NAMED_WORKERS
    ax = ax or _new_axes(6, max(2.5, 1.2 + 0.22 * len(workers)) if is_small else 4)
    flags = workers["flag"].fillna("") if "flag" in workers else pd.Series("", workers.index)
    for number, (flag, rows) in enumerate(workers.groupby(flags)):
        style: dict[str, Any] = {"color": ORANGE if flag else BLUE, "label": flag or "not flagged"}
        style["marker"] = "Xvs"[number % 3] if flag else "o"
        if not is_small:
            ax.scatter(rows["answers"], rows["quality"], s=24, alpha=0.6, linewidths=0, **style)
            continue
        ax.scatter(rows["quality"], rows.index, zorder=2, clip_on=False, **style)
        if "quality_low" in rows:
            ax.hlines(rows.index, rows["quality_low"], rows["quality_high"], color=style["color"], alpha=0.5)
    if is_small:
        names = [f"{_as_text(row.worker)} ({row.answers:,})" for row in workers.itertuples()]
        ax.set_yticks(workers.index, names)
        ax.set(xlim=(0, 1), ylim=(-0.7, len(workers) - 0.3), ylabel="Worker (answers)")
        ax.set_xlabel("Quality, with its 95% interval" if "quality_low" in workers else "Quality")
    else:
        is_wide = workers["answers"].max() > 20 * max(workers["answers"].min(), 1)
        ax.set(xscale="log" if is_wide else "linear", ylim=(-0.03, 1.03), xlabel="Answers", ylabel="Quality")
        ax.xaxis.set_major_formatter("{x:,.0f}" if is_wide else "{x:,g}")
    if flags.any():
        ax.legend()
    ax.grid(alpha=0.25)
    ax.set_title("Workers' quality")
    return ax


def plot_calibration(result: Result, truth: pd.DataFrame | pd.Series, *, ax: "Axes | None" = None) -> "Axes":
    """How often labels of each confidence are right, where each task has one `label`.

    `truth` has `task, label` rows, or is indexed by task. Leave out what the method was given as gold.
    """
    _check_result(result)
    confidence, right = _judge_labels(result.labels, truth)
    which = np.minimum((confidence * BINS).astype(int), BINS - 1)
    filled = np.unique(which)
    count, hits, stated = (np.bincount(which, values)[filled] for values in (None, right, confidence))
    stated, accuracy, (low, high) = stated / count, hits / count, find_interval(hits, count)

    ax = ax or _new_axes(5, 5)
    ax.plot([0, 1], [0, 1], linestyle="--", color=GREY, label="Perfect calibration")
    ax.bar((filled + 0.5) / BINS, count / count.sum(), 0.9 / BINS, color=GREY, alpha=0.25, label="Share of the labels")
    ax.vlines(stated, low, high, color=BLUE, alpha=0.5)
    ax.plot(stated, accuracy, marker="o", color=BLUE, clip_on=False, label="Share right, with its 95% interval")
    error = expected_calibration_error(confidence, right, BINS)
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Confidence", ylabel="Share")
    ax.set_title(f"{len(right):,} labels, calibration error {error:.3f}")
    ax.legend(loc="upper left", fontsize="small")
    return ax


def _judge_labels(labels: pd.DataFrame, truth: pd.DataFrame | pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The confidence of each label that has a truth, and whether it is right."""
    if not {"task", "label", "confidence"} <= set(labels) or not labels["task"].is_unique:
        raise InferenceError(_("A calibration plot needs a result with one label for each task."))
    if isinstance(truth, pd.DataFrame):
        check_columns(truth, ("task", "label"))
        truth = truth.set_index("task")["label"]
    truth = truth[sorted_codes(truth)[0] >= 0]
    truth = truth[~truth.index.duplicated(keep="last")]
    labels = labels[labels["task"].isin(truth.index) & labels["confidence"].notna()]
    if labels.empty:
        raise InferenceError(_("None of the tasks with a true label has an answer. Check the task ids."))
    true = truth.loc[labels["task"]].to_numpy(object)
    return labels["confidence"].to_numpy(float), labels["label"].to_numpy(object) == true


def _check_result(result: object) -> None:
    if not isinstance(result, Result):
        raise TypeError("Plots take a Result, such as that of inference.choice.FAMILY.infer(Problem(answers)).")


def _new_axes(width: float, height: float) -> "Axes":
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError('Plots need matplotlib. Install it with: pip install "crowdloom[plots]"') from error
    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def _as_text(name: Any) -> str:
    """Short, and with no dollar sign that matplotlib would take for the start of a formula."""
    text = " ".join(str(name).split())
    return (text if len(text) <= LONGEST_NAME else text[: LONGEST_NAME - 1] + "…").replace("$", r"\$")
