"""The choice methods by name. A new method is its own file and one line here."""

from inference.choice.auto import Auto
from inference.choice.base import Aggregator
from inference.choice.bwa import BWA
from inference.choice.dawid_skene import DawidSkene
from inference.choice.double_confidence import DoubleConfidence
from inference.choice.ebcc import EBCC
from inference.choice.ensemble_mle import EnsembleMLE
from inference.choice.glad import GLAD
from inference.choice.gtic import GTIC
from inference.choice.lrmc import LRMC
from inference.choice.mace import MACE
from inference.choice.majority import MajorityVote
from inference.choice.soft_vote import SoftVote
from inference.choice.zencrowd import ZenCrowd

ESTIMATORS: dict[str, type[Aggregator]] = {
    estimator.method.name: estimator
    for estimator in (
        Auto,
        MajorityVote,
        DawidSkene,
        ZenCrowd,
        GLAD,
        MACE,
        GTIC,
        BWA,
        EBCC,
        EnsembleMLE,
        SoftVote,
        DoubleConfidence,
        LRMC,
    )
}
