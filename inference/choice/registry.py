"""The choice methods by name. A new method is its own file and one line here."""

from inference.choice.auto import Auto
from inference.choice.base import Aggregator
from inference.choice.dawid_skene import DawidSkene
from inference.choice.majority import MajorityVote

ESTIMATORS: dict[str, type[Aggregator]] = {
    estimator.method.name: estimator
    for estimator in (
        Auto,
        MajorityVote,
        DawidSkene,
    )
}
