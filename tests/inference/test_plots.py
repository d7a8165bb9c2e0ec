import io
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from inference import InferenceError, Problem, Result, simulate_crowd
from inference.choice import FAMILY
from inference.plots import plot_calibration, plot_confusion, plot_workers

FORMULA = r"$\nonsense{$"


@pytest.fixture
def ax():
    axes = Figure().subplots()
    yield axes
    axes.figure.savefig(io.BytesIO(), format="svg")


@pytest.fixture
def result():
    labels = pd.DataFrame({"task": list("abcde"), "label": "x", "confidence": [0.62, 0.68, 0.9, 1.0, 0.95]})
    workers = pd.DataFrame({"worker": [FORMULA, "bo"], "answers": [4, 2], "quality": [0.9, 0.4]})
    confusions = {FORMULA: [[3, 1], [0, 0]], "bo": [[0, 0], [1, 1]]}
    return Result(labels, workers, extras={"classes": ["x", FORMULA], "confusions": confusions})


def test_confusion_shows_each_classs_shares(result, ax):
    assert plot_confusion(result, ax=ax).images[0].get_array().tolist() == [[0.75, 0.25], [0.5, 0.5]]
    ax.clear()
    assert [text.get_text() for text in plot_confusion(result, FORMULA, ax=ax).texts] == ["75%", "25%", "–", "–"]


def test_a_few_workers_are_named_in_order_of_quality(result, ax):
    assert plot_workers(result, ax=ax).collections[0].get_offsets().tolist() == [[0.4, 0], [0.9, 1]]
    assert ax.get_yticklabels()[0].get_text() == "bo (2)"


def test_a_large_crowd_is_one_dot_each_with_flags_apart(ax):
    plot_workers(FAMILY.infer(Problem(simulate_crowd(400, n_workers=50, flippers=0.1).answers)), ax=ax)
    dots = {each.get_label(): len(each.get_offsets()) for each in ax.collections}
    assert sum(dots.values()) == 50 and dots["flipper"] >= 4


def test_calibration_shows_the_share_right_in_each_band(result, ax):
    plot_calibration(result, pd.Series({"a": "x", "b": "y", "c": "x", "d": "x", "e": None, "f": "x"}), ax=ax)
    assert ax.lines[1].get_xydata() == pytest.approx(np.array([[0.65, 0.5], [0.95, 1]]))
    assert ax.get_title() == "4 labels, calibration error 0.100"


def test_what_cannot_be_drawn_is_explained(result, monkeypatch):
    with pytest.raises(InferenceError, match="“cy”"):
        plot_confusion(result, "cy")
    with pytest.raises(InferenceError, match="Check the task ids"):
        plot_calibration(result, pd.Series({1: "x"}))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"crowdloom\[plots\]"):
        plot_workers(result)
