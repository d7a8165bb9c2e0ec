"""What workers' records from an earlier project save, on real crowds: python -m benchmarks.worker_records DATA_DIR

Each crowd's tasks are split in two by lot. `auto` infers the records from all answers to the first half, without truth.
The second half is then labelled with and without them, and with the records handed to the wrong workers.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.crowds import Crowd, categorical_crowds, parser_with_data
from inference import Auto, Problem
from inference.choice import FAMILY
from inference.records import make_records
from inference.replay import replay
from inference.stopping import DEFAULT_CONFIDENCE, StoppingRule

MOST_TASKS = 4000
"""Of each half."""
POLICIES = {"fixed": (1, 2, 3, 4, 5, 7), "adaptive": (0.6, 0.7, DEFAULT_CONFIDENCE, 0.85, 0.9)}
"""Answers per task, and target confidences. All of them make the curve without records."""
COMPARED = {"fixed": (1, 2, 3), "adaptive": (DEFAULT_CONFIDENCE,)}


def trials(crowd: Crowd, seed: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(seed)
    answers = crowd.answers.drop_duplicates(["task", "worker"], keep="last").sample(frac=1, random_state=seed)
    halves = np.array_split(rng.permutation(answers["task"].unique()), 2)
    earlier, later = (answers[answers["task"].isin(half[:MOST_TASKS])] for half in halves)
    own = make_records(FAMILY.infer(Problem(earlier, seed=seed)).workers)
    variants = {"none": None, "own": own, "mixed up": own.assign(worker=rng.permutation(own["worker"]))}
    for policy, settings in POLICIES.items():
        for setting in settings:
            for name, records in variants.items():
                if records is None or setting in COMPARED[policy]:
                    labels, bought = label(later, policy, setting, records, seed)
                    figures = {"answers": bought / later["task"].nunique(), "accuracy": crowd.accuracy(labels)}
                    yield {"policy": policy, "setting": setting, "records": name} | figures


def label(
    answers: pd.DataFrame, policy: str, setting: float, records: pd.DataFrame | None, seed: int
) -> tuple[pd.Series, int]:
    """The labels, and how many answers they took."""
    if policy == "fixed":
        bought = answers.groupby("task").head(setting)
        return Auto(records=records, random_state=seed).fit_predict(bought), len(bought)
    labels = replay(answers, StoppingRule(confidence=setting), seed, records=records).labels.set_index("task")
    return labels["label"], labels["answers"].sum()


def compare(table: pd.DataFrame) -> pd.DataFrame:
    """Means over the table's crowds and seeds. `saved` is against the same accuracy on the curve without records.

    Where that curve is nearly flat, as for adaptive stopping, `saved` is mostly noise: see its range over the seeds.
    """
    means = table.groupby(["records", "policy", "setting"])[["answers", "accuracy"]].mean()
    rows = means.drop("none")
    for (_records, policy, setting), row in rows.iterrows():
        curve = means.loc["none", policy]
        needed = np.interp(row["accuracy"], curve["accuracy"].cummax(), curve["answers"])
        rows.loc[row.name, ["answers without", "accuracy without"]] = curve.loc[setting].to_numpy()
        rows.loc[row.name, "saved"] = 1 - row["answers"] / needed
    return rows


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    crowds = categorical_crowds(arguments.data)
    table = pd.DataFrame(
        {"data": name, "seed": seed} | row
        for name, crowd in crowds.items()
        for seed in range(arguments.seeds)
        for row in trials(crowd, seed)
    )
    by_seed = pd.concat({seed: compare(rows)["saved"] for seed, rows in table.groupby("seed")}, axis=1)
    summary = compare(table).assign(least=by_seed.min(axis=1), most=by_seed.max(axis=1))
    print(f"Means over {len(crowds)} crowds; least and most are the savings of single seeds")
    print(summary.round(4).to_string())
    accuracy = table.pivot_table("accuracy", "data", ["records", "policy", "setting"])
    gains = 100 * (accuracy["own"] - accuracy["none"]).dropna(axis=1)
    print(f"\nPoints of accuracy that the workers' own records add\n{gains.round(1).to_string()}")


if __name__ == "__main__":
    main()
