"""Small cases that can be checked by hand."""

import numpy as np
import pandas as pd
import pytest

from inference import LRMC, DawidSkene, DoubleConfidence, InferenceError, ZenCrowd, simulate_crowd
from inference.choice.encoding import encode
from inference.choice.ensemble_mle import smoothed_shares
from inference.choice.soft_vote import answer_weights, grade_workers


def answers(*workers):
    """A string for each worker, with a character for each task."""
    rows = [(t, w, label) for w, labels in enumerate(workers) for t, label in enumerate(labels) if label != "-"]
    return pd.DataFrame(rows, columns=["task", "worker", "label"])


THREE = answers("000111", "00111-", "10-100")
FIVE = answers("111000", "11-000", "1-10-0", "00011-", "10-101")


def test_soft_vote():
    encoded = encode(answers("1100", "1101", "100-", "0011"))
    tau = grade_workers(encoded, np.array([1, 1, 0, 0]), np.ones(4, bool))
    weights = answer_weights(encoded, tau)
    votes = encoded.weighted_votes(weights)
    assert smoothed_shares(encoded)[:, 1] == pytest.approx([0.6667, 0.5, 0.3333, 0.6], abs=1e-4)
    assert tau == pytest.approx([1, 0.75, 0.6667, 0], abs=1e-4)
    assert weights[encoded.task == 1] == pytest.approx([0.8808, 0.8176, 0.7914, 0.5], abs=1e-4)
    assert votes[:, 1] / votes.sum(axis=1) == pytest.approx([0.8545, 0.5681, 0.1455, 0.6431], abs=1e-4)


def test_double_confidence():
    model = DoubleConfidence().fit(THREE, features=pd.DataFrame({"x": [0, 0.01, 0.02, 0.98, 0.99, 1]}))
    assert model.confidences_.V.to_numpy() == pytest.approx([0.7746, 0.6325, 0.4216], abs=1e-4)
    assert model.probas_["0"].to_numpy() == pytest.approx([0.7694, 1, 0.5505, 0, 0.2306, 0.3525], abs=1e-4)
    without = DoubleConfidence().fit_predict_proba(THREE)["0"].to_numpy()
    assert without == pytest.approx([0.7047, 1, 0.4868, 0, 0.2953, 0.4626], abs=1e-4)


def test_zencrowd():
    first = ZenCrowd(n_iter=1).fit_predict_proba(THREE)["0"].to_numpy()
    assert first == pytest.approx([0.7521, 0.8677, 0.4727, 0.1323, 0.2479, 0.4237], abs=1e-4)
    assert ZenCrowd().fit_predict_proba(THREE)["0"].to_numpy() == pytest.approx(
        [0.865, 0.811, 0.51, 0.189, 0.135, 0.26], abs=1e-3
    )


@pytest.mark.parametrize("solver", ["dense", "riemannian"])
def test_low_rank_completion(solver):
    loose, tight = (LRMC(noise_cost=cost, solver=solver).fit(FIVE) for cost in (2, 1.5))
    assert loose.singular_values_ == pytest.approx([4.926, 2.18], abs=0.02)
    assert loose.scores_["1"].to_numpy() == pytest.approx([3, 1, 1.87, -1, -3, -1], abs=0.03)
    assert tight.extras_["objective"] == pytest.approx(6.686, abs=0.01) and tight.noise_shares_.idxmax() == 4
    assert (tight.worker_vectors_ @ tight.item_vectors_.T).sum().to_numpy() == pytest.approx(
        1.88 * np.repeat([1, -1], 3), abs=0.02
    )
    with pytest.raises(InferenceError, match="noise_cost"):
        LRMC(noise_cost=0.9).fit(FIVE)


def test_the_riemannian_solver_agrees_with_the_dense_one():
    crowd = simulate_crowd(200, n_workers=25, answers_per_task=7, accuracy=(0.8, 1), flippers=0.2)
    dense, riemannian = (LRMC(solver=solver).fit(crowd.answers) for solver in ("dense", "riemannian"))
    assert (dense.labels_ == riemannian.labels_).mean() > 0.98
    assert riemannian.extras_["objective"] == pytest.approx(dense.extras_["objective"], rel=0.01)


def test_dawid_skene_matches_a_plain_loop_and_runs_every_round_at_zero_tolerance():
    encoded, model = encode(THREE), DawidSkene(n_iter=3, tol=0, smoothing=0.5).fit(THREE)
    posterior = encoded.shares()
    for _round in range(3):
        counts, scores = np.full((3, 2, 2), 0.5), np.tile(posterior.mean(axis=0), (6, 1))
        np.add.at(counts, (encoded.worker, encoded.label), posterior[encoded.task])
        for task, worker, label in zip(encoded.task, encoded.worker, encoded.label, strict=True):
            scores[task] *= counts[worker, label] / counts[worker].sum(axis=0)
        posterior = scores / scores.sum(axis=1, keepdims=True)
    assert model.n_iter_ == 3 and model.posterior_ == pytest.approx(posterior)
