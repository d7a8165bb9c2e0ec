"""Comparing a clustering with the truth, whatever either calls its clusters."""

from collections.abc import Sequence

import pandas as pd
import scipy

from inference.family import InferenceError, Result
from inference.messages import gettext as _


def score(result: Result, truth: pd.DataFrame) -> dict[str, float]:
    from sklearn.metrics import adjusted_rand_score

    both = result.labels.merge(truth.drop_duplicates("item"), on="item", suffixes=("", "_true"))
    if both.empty:
        raise InferenceError(_("The truth names none of the items that were sorted."))
    found, true = both["cluster"].tolist(), both["cluster_true"].tolist()
    return {
        "adjusted_rand_index": float(adjusted_rand_score(true, found)),
        "variation_of_information": variation_of_information(true, found),
        "clusters": len(set(found) - {""}),
    }


def variation_of_information(first: Sequence, second: Sequence) -> float:
    """Meilă's distance between two clusterings, in nats; 0 when they are the same."""
    both = pd.DataFrame({"first": first, "second": second})
    apart = scipy.stats.entropy(both["first"].value_counts()) + scipy.stats.entropy(both["second"].value_counts())
    return max(0.0, float(2 * scipy.stats.entropy(both.value_counts()) - apart))
