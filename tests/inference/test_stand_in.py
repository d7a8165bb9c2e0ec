from dataclasses import replace

import pandas as pd
import pytest

from inference import Problem, simulate_crowd
from inference.choice import FAMILY
from inference.stand_in import StandIn, UnknownClass


@pytest.fixture(scope="module")
def answers():
    return simulate_crowd(1500, n_classes=3, n_workers=20, spammers=0.3).answers[["task", "worker", "label"]]


def test_it_labels_new_tasks_almost_as_a_full_fit_does(answers):
    is_new = answers["task"].isin(answers["task"].unique()[:150])
    earlier = Problem(answers[~is_new])
    stand_in = StandIn.from_bytes(StandIn.imitate(earlier, FAMILY.infer(earlier)).to_bytes())
    quick = stand_in.label(answers[is_new]).labels.set_index("task")
    full = FAMILY.infer(Problem(answers)).labels.set_index("task").loc[quick.index]
    assert (quick["label"] == full["label"]).mean() > 0.97
    assert (quick["confidence"] - full["confidence"]).abs().mean() < 0.03
    with pytest.raises(UnknownClass):
        stand_in.label(answers[:1].assign(label="another"))


def test_earlier_chances_are_only_moved_by_the_new_answers(answers):
    stand_in = StandIn.imitate(problem := Problem(answers), FAMILY.infer(problem))
    own = answers[answers["task"] == answers["task"].iloc[0]].assign(is_new=False)
    earlier = pd.DataFrame([[0.2, 0.3, 0.5]], own["task"].unique())
    assert stand_in.label(own, earlier).probas.to_numpy()[0] == pytest.approx([0.2, 0.3, 0.5])
    more = pd.concat([own, own[:1].assign(worker="stranger", label=stand_in.classes[0], is_new=True)])
    assert stand_in.label(more, earlier).probas.iloc[0, 0] > 0.3


def test_there_is_none_for_another_method_or_for_labels_that_the_answers_do_not_explain(answers):
    problem = Problem(answers)
    result = FAMILY.infer(problem)
    assert StandIn.imitate(replace(problem, method="majority"), result) is None
    result.probas = result.probas.sample(frac=1, random_state=0).set_axis(result.probas.index)
    assert StandIn.imitate(problem, result) is None
