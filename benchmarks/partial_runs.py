"""How the labels of partial runs differ from a full run's, on the real crowds.

python -m benchmarks.partial_runs DATA

A twentieth of each crowd's answers, the most that partial runs ever cover, is held back from the earlier full run:
once as the answers of whole tasks, and once as all the answers of some workers.
"""

import numpy as np
import pandas as pd

from benchmarks.crowds import Crowd, categorical_crowds, parser_with_data
from inference import Problem
from inference.choice import FAMILY
from inference.stand_in import StandIn

NEW_SHARE = 0.05


def hold_back(answers: pd.DataFrame, column: str) -> pd.Series:
    """Whether each answer is new."""
    sizes = answers[column].value_counts().sample(frac=1, random_state=0)
    sizes = sizes[sizes <= NEW_SHARE * len(answers)]
    return answers[column].isin(sizes.index[sizes.cumsum() <= NEW_SHARE * len(answers)])


def compare(crowd: Crowd, full: pd.DataFrame, is_new: pd.Series) -> dict[str, float]:
    answers, options = crowd.answers, {"options": crowd.answers["label"].unique().tolist()}
    earlier = Problem(answers.loc[~is_new, ["task", "worker", "label"]], parameters=options)
    if not is_new.any() or not (stand_in := StandIn.imitate(earlier, fit := FAMILY.infer(earlier))):
        return {}
    touched = answers.assign(is_new=is_new)[answers["task"].isin(answers["task"][is_new])]
    chances = fit.probas[fit.probas.index.isin(touched["task"])].round(4)
    partial = stand_in.label(touched, chances).labels.set_index("task")
    full, truth = full.loc[partial.index], crowd.truth.set_index("task")["label"].reindex(partial.index).dropna()
    return {
        "tasks": len(partial),
        "same label": (partial["label"] == full["label"]).mean(),
        "confidence gap": (partial["confidence"] - full["confidence"]).abs().mean(),
        "with truth": len(truth),
        "partial right": (partial["label"][truth.index] == truth).mean(),
        "full right": (full["label"][truth.index] == truth).mean(),
    }


if __name__ == "__main__":
    rows = {}
    for name, each in categorical_crowds(parser_with_data(__doc__).parse_args().data).items():
        labels = FAMILY.infer(Problem(each.answers)).labels.set_index("task")
        rows |= {(new, name): compare(each, labels, hold_back(each.answers, new)) for new in ("task", "worker")}
    table = pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows)).sort_index()
    print(table.round(3).to_string())
    for new, part in table.groupby(level=0):
        used = part.dropna()
        print(f"\nNew {new}s: partial runs on {part['tasks'].count()} of {len(part)} crowds")
        for figure in ("same label", "confidence gap", "partial right", "full right"):
            weights = used["with truth" if "right" in figure else "tasks"]
            print(f"{figure}: {np.average(used[figure], weights=weights):.4f}")
