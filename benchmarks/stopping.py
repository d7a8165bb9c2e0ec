"""Accuracy against answers bought, on real crowds. Needs Crowd-Kit: python -m benchmarks.stopping DATA_DIR"""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from crowdkit.aggregation import DawidSkene

from benchmarks.crowds import Crowd, categorical_crowds, parser_with_data
from inference import Auto, MajorityVote
from inference.replay import replay
from inference.stopping import DEFAULT_CONFIDENCE, StoppingRule

SEEDS = 3


def trials(crowd: Crowd) -> Iterator[dict[str, Any]]:
    answers = crowd.answers.drop_duplicates(["task", "worker"], keep="last")
    yield {
        "policy": "auto, all answers",
        "setting": 1,
        "bought": 1,
        "accuracy": crowd.accuracy(Auto().fit_predict(answers)),
    }
    for seed in range(SEEDS if len(answers) < 100_000 else 1):
        for target in sorted({0.7, DEFAULT_CONFIDENCE, 0.85, 0.9}):
            labels = replay(answers, StoppingRule(most=10**6, confidence=target), seed).labels.set_index("task")
            figures = {"bought": labels["answers"].sum() / len(answers), "accuracy": crowd.accuracy(labels["label"])}
            yield {"policy": "adaptive", "setting": target} | figures
    shuffled = answers.sample(frac=1, random_state=0)
    for share in (0.4, 0.6, 1):
        bought = shuffled.groupby("task").head(
            round(share * answers.groupby("task").size().median()) if share < 1 else len(answers)
        )
        for name, model in (("fixed, majority vote", MajorityVote()), ("fixed, Crowd-Kit's Dawid-Skene", DawidSkene())):
            figures = {"bought": len(bought) / len(answers), "accuracy": crowd.accuracy(model.fit_predict(bought))}
            yield {"policy": name, "setting": share} | figures


def main() -> None:
    arguments = parser_with_data(__doc__).parse_args()
    crowds = {
        n: c for n, c in categorical_crowds(arguments.data).items() if len(c.answers) >= 5 * c.answers["task"].nunique()
    }
    table = pd.DataFrame({"data": name} | row for name, crowd in crowds.items() for row in trials(crowd))
    means = table.groupby(["policy", "setting", "data"]).mean().groupby(["policy", "setting"]).mean()
    print(f"Means over {len(crowds)} crowds\n{means.round(4)}")
    axes = None
    for policy, curve in means.groupby("policy"):
        axes = curve.plot("bought", "accuracy", ax=axes, label=policy, marker="o", xlabel="share of the answers bought")
    arguments.plots.mkdir(parents=True, exist_ok=True)
    axes.figure.savefig(arguments.plots / "stopping.svg")


if __name__ == "__main__":
    main()
