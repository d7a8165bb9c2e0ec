"""The quick ways to encode and to weigh answers give what the plain ones give."""

import numpy as np
import pandas as pd
import pytest

from inference import DawidSkene, simulate_crowd
from inference.choice import products
from inference.choice.encoding import encode, sorted_codes


@pytest.mark.parametrize(("gold_tasks", "crowded_tasks"), [(0, 0), (40, 0), (40, 10)])
def test_products_give_the_result_of_logs(monkeypatch, gold_tasks, crowded_tasks):
    crowd = simulate_crowd(12_000, n_classes=3, n_workers=900)
    # So many answers would underflow as a product.
    crowded = simulate_crowd(crowd.truth[35:45], n_workers=900, answers_per_task=900).answers[: crowded_tasks * 900]
    answers = pd.concat([crowd.answers.sample(frac=0.8, random_state=0), crowded])
    gold = crowd.truth[:gold_tasks]
    assert products.suits_products(encode(answers, gold))
    quick = DawidSkene(10, 0).fit(answers, gold)
    monkeypatch.setattr(products, "FEWEST_TASKS", 10**9)
    plain = DawidSkene(10, 0).fit(answers, gold)
    assert quick.labels_.equals(plain.labels_)
    np.testing.assert_allclose(quick.probas_, plain.probas_, rtol=0, atol=1e-11)
    np.testing.assert_allclose(quick.loss_history_, plain.loss_history_, rtol=1e-12)


@pytest.mark.parametrize("missing", [np.nan, pd.NA])
def test_text_without_pyarrow_is_encoded_as_any_other(missing):
    # Equal texts as one object, and as two.
    cells = ["b", "10", "9", None, "", " \u3000", "é", "b", "".join(["1", "0"]), "B", " b", "猫"] * 3
    dtype = pd.StringDtype("python", missing)
    for rows in (slice(None), slice(None, None, -2), slice(12), slice(0), slice(3, 4)):
        codes, values = sorted_codes(pd.Series(cells, dtype=dtype)[rows])
        expected_codes, expected = sorted_codes(pd.Series(cells, dtype=object)[rows])
        assert (list(codes), list(values), values.dtype) == (list(expected_codes), list(expected), dtype)
