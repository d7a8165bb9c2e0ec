import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from benchmarks.agreement import simulate
from inference import agreement
from inference.agreement import cohen_kappa, fleiss_kappa, jaccard_distance, krippendorff_alpha, measure_agreement
from inference.family import InferenceError


def patchy_ratings(seed, tasks=30):
    """By default so few that a distance function sees every pair."""
    rng = np.random.default_rng(seed)
    matrix = (rng.integers(5, size=tasks) + rng.normal(0, 1, (6, tasks))).round().clip(0, 4) ** 2
    matrix[rng.random(matrix.shape) < 0.55] = np.nan
    answers = pd.DataFrame({"task": np.tile(np.arange(tasks), 6), "label": matrix.ravel()})
    return matrix, answers.sample(frac=1, random_state=0)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("nominal", "nominal"),
        ("ordinal", "ordinal"),
        ("interval", "interval"),
        (lambda a, b: a != b, "nominal"),
        (lambda a, b: (a - b) ** 2, "interval"),
    ],
)
def test_it_equals_the_krippendorff_package(seed, ours, theirs):
    matrix, answers = patchy_ratings(seed)
    assert krippendorff_alpha(answers, ours) == pytest.approx(krippendorff.alpha(matrix, level_of_measurement=theirs))


def test_a_distance_function_sees_a_bounded_sample_of_a_large_project():
    _, answers = patchy_ratings(0, tasks=20_000)
    calls = []

    def differ(a, b):
        calls.append(1)
        return a != b

    assert krippendorff_alpha(answers, differ) == pytest.approx(krippendorff_alpha(answers), abs=0.02)
    assert len(calls) == 2 * agreement.MOST_PAIRS


def test_sets_that_overlap_agree_in_part():
    answers = pd.DataFrame({"task": list("aabb"), "label": [["x", "y"], ["x"], [], []]})
    assert krippendorff_alpha(answers, jaccard_distance) == pytest.approx(1 - 0.25 / 0.75)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", lambda a, b: abs(a - b)])
@pytest.mark.parametrize(("tasks", "labels"), [([], []), (["a", "b"], [1, 2]), (["a"] * 3, [0.1] * 3)])
def test_it_is_undefined_with_nothing_to_compare(level, tasks, labels):
    assert krippendorff_alpha(pd.DataFrame({"task": tasks, "label": labels}), level) is None


def test_an_unknown_level_is_refused():
    with pytest.raises(InferenceError, match="nominal"):
        krippendorff_alpha(patchy_ratings(0)[1], "ratio")


def two_workers(seed, tasks=60):
    rng = np.random.default_rng(seed)
    matrix = (rng.integers(5, size=tasks) + rng.normal([[0], [0.5]], 1, (2, tasks))).round().clip(0, 4) ** 2
    return matrix.astype(int), as_rows(matrix.astype(int))


def as_rows(matrix):
    rows = pd.DataFrame(matrix).rename_axis("worker").reset_index().melt("worker", var_name="task", value_name="label")
    return rows.sample(frac=1, random_state=0)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohens_kappa_is_scikit_learns(weights):
    matrix, answers = two_workers(0)
    expected = cohen_kappa_score(*matrix, labels=range(17), weights=weights)
    earlier, third = answers[:5].assign(label=9), answers[answers["worker"] == 0].assign(worker=2, label=1)
    alone = pd.DataFrame({"task": [98, 98, 99], "worker": [0, 1, 1], "label": [4, None, 0]})
    assert cohen_kappa(pd.concat([earlier, answers, third, alone]), (0, 1), weights) == pytest.approx(expected)
    assert measure_agreement(answers, weights=weights)["value"]["cohen_kappa"] == pytest.approx(expected)


def test_fleiss_kappa_is_that_of_statsmodels():
    matrix = np.vstack([two_workers(0)[0], two_workers(0)[0][:1], two_workers(1)[0]])
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(matrix.T)[0])
    assert fleiss_kappa(as_rows(matrix)) == pytest.approx(expected)


def test_fleiss_kappa_weighs_tasks_alike_whatever_their_answers():
    answers = pd.DataFrame({"task": list("aabbbbc"), "label": list("xxxyyyz")})
    observed, chance = (1 + 1 / 2) / 2, (5 / 8) ** 2 + (3 / 8) ** 2
    assert fleiss_kappa(answers) == pytest.approx((observed - chance) / (1 - chance))


def test_on_many_tasks_the_interval_is_that_of_statsmodels():
    matrix, answers = two_workers(0, 3000)
    theirs, table = inter_rater.cohens_kappa(pd.crosstab(*matrix).to_numpy()), measure_agreement(answers, "ordinal")
    assert table.loc["cohen_kappa", ["low", "high"]].tolist() == pytest.approx(
        [theirs.kappa_low, theirs.kappa_upp], abs=0.004
    )
    assert table["value"].iloc[0] == pytest.approx(krippendorff.alpha(matrix, level_of_measurement="ordinal"))


def test_intervals_hold_the_true_value_as_often_as_they_say():
    rng = np.random.default_rng(0)
    # Each of two answers follows the truth with a chance of 0.8, so every coefficient is 0.8².
    tables = pd.concat(measure_agreement(simulate(30, 2, [0.5, 0.5], 0.8, rng), confidence=0.8) for _ in range(80))
    holds = ((tables["low"] <= 0.64) & (tables["high"] >= 0.64)).groupby("coefficient").mean()
    assert len(holds) == 3 and holds.between(0.7, 0.92).all()


def test_perfect_agreement_on_few_tasks_leaves_room_for_doubt():
    few, many = (measure_agreement(as_rows(np.tile([0, 1], (2, pairs)))) for pairs in (5, 100))
    assert (few["value"] == 1).all() and few["high"].tolist() == pytest.approx([1] * 3)
    assert (few["low"] < 0.6).all() and many["low"].between(0.9, 0.99).all()


@pytest.mark.parametrize("matrix", [np.ones((2, 4)), np.eye(1, 4), np.ones((2, 0))], ids=["alike", "alone", "empty"])
def test_without_anything_to_compare_there_is_no_coefficient(matrix):
    answers = as_rows(matrix)
    assert cohen_kappa(answers) is None and fleiss_kappa(answers) is None
    assert measure_agreement(answers)[["value", "low", "high"]].isna().all(axis=None)


def test_what_cohens_kappa_cannot_compare_is_refused():
    answers = pd.DataFrame({"task": 1, "worker": list("abc"), "label": ["low", "high", "low"]})
    for arguments, cause in [((), "two workers"), ((["a", "z"],), ": z"), ((["a", "b"], "linear"), "ordered")]:
        with pytest.raises(InferenceError, match=cause):
            cohen_kappa(answers, *arguments)
