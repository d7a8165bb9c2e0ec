"""Accuracy and calibration on real crowds, beside the peers: python -m benchmarks.accuracy DATA_DIR"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import ratings
from benchmarks.crowds import Crowd, categorical_crowds, parser_with_data, tabular
from inference import Auto, DawidSkene, simulate_crowd

TABULAR = ("vote", "pcb", "kr-vs-kp", "sick", "spambase", "vehicle", "phishing")
PEERS = ["MajorityVote", "DawidSkene", "MACE", "BWA", "IBCC", "EBCC"]


def measure(crowd: Crowd) -> dict[str, float]:
    plain, vote = crowd.scores(), crowd.scores("majority")
    answered = crowd.truth[crowd.truth["task"].isin(crowd.answers["task"])]
    with_gold = [crowd.scores(gold=answered.sample(30, random_state=seed))["ece"] for seed in range(3)]
    row = {"auto": plain["accuracy"], "vote": vote["accuracy"], "ECE": plain["ece"], "ECE, 30 gold": np.mean(with_gold)}
    if crowd.features is not None:
        shuffled = crowd.features.sample(frac=1, random_state=0).set_axis(crowd.features.index)
        row["features"] = crowd.scores(features=crowd.features)["accuracy"]
        row["shuffled"] = crowd.scores(features=shuffled)["accuracy"]
    return row


def simulated_with_features(data: Path, name: str) -> pd.Series:
    features, truth = tabular(data, name, 3200)
    shuffled, rows = features.sample(frac=1, random_state=1).set_axis(features.index), []
    for seed in range(3):
        answers = simulate_crowd(truth, answers_per_task=3, random_state=seed).answers
        found = {"Dawid-Skene": DawidSkene(smoothing=0.1).fit_predict(answers), "auto": Auto().fit_predict(answers)}
        found["features"] = Auto().fit_predict(answers, features=features)
        found["shuffled"] = Auto().fit_predict(answers, features=shuffled)
        rows.append({method: (labels == truth[labels.index]).mean() for method, labels in found.items()})
    return pd.DataFrame(rows).mean()


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{pd.concat([table, table.mean().to_frame('mean').T]).round(4).to_string()}", flush=True)


def main() -> None:
    data = parser_with_data(__doc__).parse_args().data
    table = pd.DataFrame({name: measure(crowd) for name, crowd in categorical_crowds(data).items()}).T
    peers = pd.read_csv(data / "crowd/peer_results.csv").pivot_table("accuracy", "dataset", "method")
    show("Real crowds; the peers' figures are those recorded with the data", table.join(peers[PEERS]))
    print(f"Worst against our majority vote: {(table['auto'] - table['vote']).min():+.4f}")
    show("Three simulated answers per item", pd.DataFrame({n: simulated_with_features(data, n) for n in TABULAR}).T)
    for name in ratings.SETS:
        print(f"\n{name}, as ratings\n{ratings.real_crowd(data / 'crowd' / name).round(4).to_string()}")


if __name__ == "__main__":
    main()
