from dataclasses import replace

import pandas as pd
import pytest

from inference import DawidSkene, InferenceError, MajorityVote, simulate_crowd
from inference.comparison import compare_methods
from inference.families import FAMILIES
from tests.inference.test_families import CASES

CROWD = simulate_crowd(120, n_classes=3, answers_per_task=3, spammers=0.3)


def test_the_figures_are_those_of_each_method_run_alone():
    found = compare_methods(CROWD.answers, ["majority", "dawid-skene"], truth=CROWD.truth)
    vote, tables = (model.fit_predict(CROWD.answers) for model in (MajorityVote(), DawidSkene()))
    accuracies = [(labels == CROWD.truth[labels.index]).mean() for labels in (vote, tables)]
    assert found.summary["accuracy"].tolist() == accuracies
    assert {"ece", "confidence", "seconds"} < set(found.summary)
    assert found.agreement["majority"].tolist() == [1, (vote == tables).mean()]
    assert set(found.disagreements.index) == set(vote.index[vote != tables]) != set()
    assert f"differ on {(vote != tables).sum()} of 120 tasks" in found._repr_html_()


def test_truth_reaches_no_method_and_gold_is_not_scored():
    gold = CROWD.truth[:110]
    truth = pd.concat([gold, pd.Series("other", CROWD.truth.index[110:])])
    blind, told = (compare_methods(CROWD.answers, "auto", gold=gold, truth=each) for each in (None, truth))
    pd.testing.assert_frame_equal(blind.results["auto"].labels, told.results["auto"].labels)
    assert told.summary["accuracy"]["auto"] == 0


@pytest.mark.parametrize("kind", ["rating", "text", "keyphrase", "spans", "grouping"])
def test_other_kinds_are_compared_with_all_their_methods(kind):
    answers = CASES[kind][0]
    found = compare_methods(answers, kind=kind, truth=answers.rename(columns={"group": "cluster"}))
    assert list(found.summary.index) == [method.name for method in FAMILIES[kind].methods]
    assert (found.agreement is None) == (kind == "grouping") and "<table" in found._repr_html_()


def test_a_method_that_refuses_is_named_and_the_others_run(monkeypatch):
    family = FAMILIES["choice"]

    def solve(problem):
        if problem.method == "mace":
            raise InferenceError("Too big.")
        return family.solve(problem)

    monkeypatch.setitem(FAMILIES, "choice", replace(family, solve=solve))
    found = compare_methods(CROWD.answers, ["mace", "auto"])
    assert found.refusals == {"mace": "Too big."} and list(found.results) == ["auto"]
    for methods, cause in [(["mace"], "Too big"), (["auto", "best"], "no method “best”")]:
        with pytest.raises(InferenceError, match=cause):
            compare_methods(CROWD.answers, methods)
