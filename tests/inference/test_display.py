import pandas as pd
import pytest

from inference import Auto, Problem, Result
from inference.boxes import BoxFusion
from inference.families import FAMILIES
from inference.grouping import CrowdClustering
from inference.keyphrase import AutoKeyphrases
from inference.pairwise import BradleyTerry
from inference.rating import AutoRating
from inference.spans import SpanFusion
from tests.inference.test_families import CASES, CHOICES, WORKERS

ANSWERS = {name: case[0] for name, case in CASES.items()} | {
    "pairwise": pd.DataFrame({"worker": WORKERS, "left": "a", "right": "b", "label": "a"}),
    "form": CHOICES.assign(question="q", label="x"),
}
ESTIMATORS = {
    "choice": Auto,
    "rating": AutoRating,
    "keyphrase": AutoKeyphrases,
    "spans": SpanFusion,
    "boxes": BoxFusion,
    "grouping": CrowdClustering,
    "pairwise": BradleyTerry,
}


def with_markup(name):
    return ANSWERS[name].replace({"worker": {"ann": "<b>ann"}})


def check(page):
    assert "3 workers" in page and "&lt;b&gt;ann" in page and "<b>" not in page and page.count("<table") == 2


@pytest.mark.parametrize("name", FAMILIES)
def test_every_familys_result_shows_its_tables_as_text(name):
    check(FAMILIES[name].infer(Problem(with_markup(name)))._repr_html_())


def test_a_big_result_is_cut_short_and_says_so():
    labels = pd.DataFrame("<i>" * 500, range(5000), [f"<i>{column}" for column in range(40)])
    page = Result(labels, pd.DataFrame(), notices=["<i>" * 500] * 50)._repr_html_()
    assert len(page) < 40_000 and "<i>" not in page
    assert "8 of 5,000 rows, 14 of 40 columns" in page and "and 45 more" in page


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_familys_estimator_shows_whether_and_what_it_has_learned(name):
    estimator = ESTIMATORS[name]()
    assert "not fitted" in estimator._repr_html_()
    check(estimator.fit(with_markup(name))._repr_html_())
