"""Accuracy of the keyphrase methods on real and simulated crowds, and against the number of workers."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks import keyphrase_data as data
from inference.keyphrase import extract_candidates
from inference.keyphrase.family import ESTIMATORS
from inference.keyphrase.scoring import phrases_by_task
from inference.keyphrase.simulation import simulate_answers

Trial = tuple[pd.DataFrame, dict[str, set[data.Key]]]
Ranked = Mapping[str, Sequence[str]]

PROTOCOL = {"wiki20": (5, 3), "fao30": (3, 2), "citeulike180": (3, 2)}
"""How many people answer, and how many of the others must agree on a phrase for it to count as right."""
WORKERS = range(3, 10)
MEASURES = ("Precision", "Recall", "F1")
MACHINE = "machine alone"


def measure(trial: Callable[..., Trial], seeds: range, machine: Ranked | None = None) -> pd.DataFrame:
    """A row of scores at 5 for each method and seed."""
    rows = []
    for seed in seeds:
        answers, gold = trial(seed=seed)
        found = {name: phrases_by_task(method().fit_predict(answers)) for name, method in ESTIMATORS.items()}
        for name, ranked in {**found, **({MACHINE: machine} if machine else {})}.items():
            rows.append([name, seed, *data.mean_scores(ranked, gold, 5)])
    return pd.DataFrame(rows, columns=["method", "seed", *MEASURES])


def machine_phrases(texts: dict[str, str]) -> Ranked:
    found = extract_candidates(list(texts.values()))
    return {task: [candidate.phrase for candidate in best] for task, best in zip(texts, found, strict=True)}


def simulated_trial(candidates: Ranked, gold: Ranked, workers: int, seed: int) -> Trial:
    wanted = {task: set(map(data.plain_key, gold[task])) for task in candidates}
    return simulate_answers(candidates, gold, workers, seed), wanted


def print_row(name: str, scores: pd.DataFrame) -> None:
    f1 = scores.pivot(index="seed", columns="method", values="F1")[list(ESTIMATORS)]
    lead = f1["auto"] - f1[f1.drop(columns="auto").mean().idxmax()]
    cells = [f"{mean:.3f}" for mean in f1.mean()]
    print(f"| {name} | {' | '.join(cells)} | {lead.mean():+.3f} ± {lead.sem():.3f} |")


def draw(curves: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(10, 3.1 * len(curves) + 0.5), layout="constrained")
    for panel, (title, scores) in zip(figure.subfigures(len(curves)), curves.items(), strict=True):
        panel.suptitle(title, fontweight="bold")
        for axes, name in zip(panel.subplots(1, len(MEASURES)), MEASURES, strict=True):
            means = scores.pivot_table(name, "workers", "method", sort=False)
            for method, marker in zip(means, "osv^D<.", strict=True):
                style = {"color": "grey", "linestyle": "--"} if method == MACHINE else {}
                axes.plot(means[method], marker=marker, markersize=4, linewidth=1.2, label=method, **style)
            axes.set(xlabel="Workers per document", ylabel=f"{name} at 5", ylim=0)
            axes.spines[["top", "right"]].set_visible(False)
    panel.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "crowdloom"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds keyphrases/")
    parser.add_argument("--first-seed", type=int, default=0, help="of ten")
    parser.add_argument("--plot", type=Path, help="draw the scores against 3 to 9 workers in this file")
    arguments = parser.parse_args()
    folder, seeds = arguments.data / "keyphrases", range(arguments.first_seed, arguments.first_seed + 10)
    texts, gold = data.read_inspec(folder)
    simulated = partial(simulated_trial, machine_phrases(dict(list(texts.items())[:200])), gold)

    print(f"| crowd | {' | '.join(ESTIMATORS)} | auto minus the best other |\n{'|---' * 8}|")
    for name, (workers, least) in PROTOCOL.items():
        trial = partial(data.split_crowd, data.read_crowd(folder, name), workers, least)
        print_row(f"{name}, real", measure(trial, seeds))
    print_row("Inspec, simulated", measure(partial(simulated, workers=6), seeds))
    if not arguments.plot:
        return

    teams = partial(data.split_crowd, data.read_crowd(folder, "wiki20"), least=2, judges=6)
    crowds = {
        "Real crowd: 20 papers, judged by six other teams (wiki20)": (
            teams,
            machine_phrases(data.read_wiki20_texts(folder)),
        ),
        "Simulated crowd: 200 abstracts (Inspec)": (simulated, simulated.args[0]),
    }
    curves = {
        title: pd.concat(measure(partial(trial, workers=n), seeds, machine).assign(workers=n) for n in WORKERS)
        for title, (trial, machine) in crowds.items()
    }
    draw(curves, arguments.plot)
    for title, scores in curves.items():
        print(f"\n{title}\n{np.round(scores.pivot_table('F1', 'method', 'workers', sort=False), 3)}")


if __name__ == "__main__":
    main()
