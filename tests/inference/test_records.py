import numpy as np
import pandas as pd
import pytest

from inference import Auto, InferenceError, Problem, simulate_crowd
from inference.choice import FAMILY
from inference.records import make_records
from inference.replay import replay
from inference.stopping import StoppingRule

RECORDS = pd.DataFrame({"worker": ["ann", "bo", "gone"], "answers": [80, 80, 50], "right": [76.5, 47, 40]})
SWAPPED = RECORDS.assign(worker=["bo", "ann", "gone"])


def true_records(crowd, answers=100):
    accuracy = crowd.workers["accuracy"]
    return pd.DataFrame({"worker": accuracy.index, "answers": answers, "right": answers * accuracy.to_numpy()})


def accuracy(crowd, records):
    labels = Auto(records=records).fit_predict(crowd.answers)
    return (labels == crowd.truth[labels.index]).mean()


@pytest.mark.parametrize("others", [0, 60], ids=["tables", "many classes"])
def test_the_better_record_wins_a_split_vote(others):
    answers = pd.DataFrame({"task": "t", "worker": ["ann", "bo"], "label": ["cat", "dog"]})
    parameters = {"options": ["cat", "dog", *map(str, range(others))]}
    for records, label in ((RECORDS, "cat"), (SWAPPED, "dog")):
        result = FAMILY.infer(Problem(answers, parameters=parameters, records=records))
        assert result.labels["label"].tolist() == [label]


def test_records_from_a_project_with_other_options_help_where_workers_gave_few_answers():
    crowd = simulate_crowd(600, n_workers=300, answers_per_task=2, accuracy=(0.5, 1))
    skill = 2 * crowd.workers["accuracy"] - 1
    among_ten = true_records(crowd).assign(right=100 * (0.1 + 0.6 * skill.to_numpy()))
    assert accuracy(crowd, among_ten) > accuracy(crowd, None) + 0.03


def test_records_that_the_answers_contradict_are_dropped():
    crowd = simulate_crowd(400, answers_per_task=3, accuracy=(0.5, 0.95))
    records = true_records(crowd, 10_000)
    misled = Auto(records=records.assign(right=14_500 - records["right"])).fit(crowd.answers)
    pd.testing.assert_frame_equal(misled.probas_, Auto().fit(crowd.answers).probas_, check_exact=True)
    assert "not used" in misled.notices_[0]


def test_one_false_record_among_true_ones_washes_out():
    crowd = simulate_crowd(3000, n_workers=10, answers_per_task=3, accuracy=(0.6, 0.95), spammers=0.1)
    records, spammer = true_records(crowd, 10_000), crowd.workers["kind"].eq("spammer").idxmax()
    records.loc[records["worker"] == spammer, "right"] = 9_900

    def trust_in_lone_answer(tasks):
        lone = pd.DataFrame({"task": "lone", "worker": [spammer], "label": "c0"})
        return Auto(records=records).fit_predict_proba(pd.concat([crowd.answers[: 3 * tasks], lone]))["c0"]["lone"]

    assert trust_in_lone_answer(5) > 0.75
    assert trust_in_lone_answer(3000) < 0.58


@pytest.mark.parametrize("case", ["empty", "strangers", "all alike", "another method"])
def test_records_that_say_nothing_change_nothing(case):
    crowd = simulate_crowd(60, answers_per_task=2)
    known = true_records(crowd)
    records = {"empty": known[:0], "strangers": RECORDS, "all alike": known.assign(right=70)}.get(case, known)
    method = "dawid-skene" if case == "another method" else "auto"
    with_records, without = (FAMILY.infer(Problem(crowd.answers, method, records=each)) for each in (records, None))
    pd.testing.assert_frame_equal(with_records.labels, without.labels, check_exact=True)


def test_make_records_adds_up_results():
    first = pd.DataFrame({"worker": ["a", "b", "c"], "answers": [10, 4, 3], "quality": [0.75, 0.5, np.nan]})
    second = pd.DataFrame({"worker": ["a"], "answers": [2], "quality": [1.0], "flag": ""})
    assert make_records(first, second).to_numpy().tolist() == [["a", 12, 9.5], ["b", 4, 2]]
    assert make_records().empty


@pytest.mark.parametrize("right", [81, -1, np.nan, "most"])
def test_an_impossible_record_is_refused(right):
    with pytest.raises(InferenceError, match="“bo”"):
        Auto(records=RECORDS.assign(right=[1, right, 1])).fit(simulate_crowd(5).answers)


def test_replay_finds_the_workers_of_the_records():
    answers = pd.DataFrame({"task": "t", "worker": ["ann", "bo"], "label": ["cat", "dog"]})
    labels = [replay(answers, StoppingRule(), records=each).labels["label"][0] for each in (RECORDS, SWAPPED)]
    assert labels == ["cat", "dog"]


@pytest.mark.parametrize("parameters", [{"tree": True}, {"multiple": True}, {"tree": True, "multiple": True}])
def test_trees_and_multiple_selections_use_records(parameters):
    answers = pd.DataFrame({"task": "t", "worker": ["ann", "bo"], "label": ["Pet > Cat", "Pet > Dog"]})
    for records, label in ((RECORDS, "Pet > Cat"), (SWAPPED, "Pet > Dog")):
        labels = FAMILY.infer(Problem(answers, parameters=parameters, records=records)).labels
        assert labels.get("leaf", labels["label"]).tolist() == [label]
