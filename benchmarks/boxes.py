"""Box inference: finding objects with a real crowd, judging real joints, and time against size.

python -m benchmarks.boxes DATA_DIR [locate] [judge] [stopping] [speed]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from inference.boxes import FAMILY
from inference.boxes.geometry import corners_of, iou, table_of
from inference.boxes.scoring import paired_rows
from inference.boxes.simulate import simulate_boxes
from inference.family import Problem, Result

JUDGES = ("majority", "dawid-skene", "soft-vote", "double-confidence", "auto")
REPEATS = 10


def detection(found: pd.DataFrame, truth: pd.DataFrame) -> dict[str, float]:
    found = found[found["image"].isin(truth["image"])]
    hits = len(paired_rows(found, truth)[0])
    return {"f1": 2 * hits / (len(found) + len(truth)), "precision": hits / len(found), "recall": hits / len(truth)}


def plain_clusters(answers: pd.DataFrame) -> pd.DataFrame:
    """Average linkage at IoU 0.5 with median corners, kept where half of an image's workers agree."""
    fused = []
    for image, boxes in answers.groupby("image"):
        corners = corners_of(boxes)
        distances = squareform(1 - iou(corners[:, None], corners[None]), checks=False)
        cluster = fcluster(linkage(distances, "average"), 0.5, "distance")
        agreed = boxes.groupby(cluster)["worker"].nunique() >= boxes["worker"].nunique() / 2
        medians = pd.DataFrame(corners).groupby(cluster).median()[agreed]
        fused.append(table_of(medians.to_numpy()).assign(image=image))
    return pd.concat(fused)


def first_workers(answers: pd.DataFrame, counts: int | pd.Series, seed: int) -> pd.DataFrame:
    """The answers of each image's first workers, in a random order that the seed fixes."""
    views = answers[["image", "worker"]].drop_duplicates().sample(frac=1, random_state=seed)
    allowed = views["image"].map(counts) if isinstance(counts, pd.Series) else counts
    return answers.merge(views[views.groupby("image").cumcount() < allowed])


def real_crowd(data: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.read_csv(data / "boxes/boxes.csv"), pd.read_csv(data / "boxes/truth.csv")


def locate(data: Path) -> pd.DataFrame:
    answers, truth = real_crowd(data)
    alone = [detection(first_workers(answers, 1, seed), truth) for seed in range(REPEATS)]
    rows = {
        "one worker": pd.DataFrame(alone).mean().to_dict(),
        "plain clustering": detection(plain_clusters(answers), truth),
        "Crowdloom": FAMILY.score(FAMILY.infer(Problem(answers)), truth),
    }
    return pd.DataFrame(rows).T


def judge(data: Path) -> pd.DataFrame:
    truth = pd.read_csv(data / "pcb/joints.csv")
    settings = {"given_boxes": True, "images": str(data / "pcb/images")}
    rows = []
    for seed in range(REPEATS):
        answers = simulate_boxes(truth, miss_rate=(0, 0), false_rate=(0, 0), error=(0, 0), seed=seed)
        for method in JUDGES:
            result = FAMILY.infer(Problem(answers, method, settings, seed=seed))
            rows.append({"method": method, **FAMILY.score(result, truth)})
    figures = ["balanced_accuracy", "defect_recall", "auc", "accuracy", "ece"]
    return pd.DataFrame(rows).groupby("method", sort=False)[figures].mean()


def stop_when_stable(answers: pd.DataFrame, target: float, seed: int) -> Result:
    """From two answers on, give one more to each image whose confidence is under the target."""
    problem, counts = Problem(answers), pd.Series(2, index=answers["image"].unique())
    available = answers.groupby("image")["worker"].nunique()[counts.index]
    while True:
        result = FAMILY.infer(replace(problem, answers=first_workers(answers, counts, seed)))
        confidence = result.extras["images"].set_index("image")["confidence"][counts.index]
        wanted = (confidence < target) & (counts < available)
        if not wanted.any():
            return result
        counts += wanted


def stopping(data: Path) -> pd.DataFrame:
    answers, truth = real_crowd(data)
    rows = []
    for seed in range(3):
        fixed = {
            f"{count} answers each": FAMILY.infer(Problem(first_workers(answers, count, seed)))
            for count in (2, 3, 5, 9)
        }
        adaptive = {f"stop at {target}": stop_when_stable(answers, target, seed) for target in (0.8, 0.9)}
        for policy, result in (fixed | adaptive).items():
            used = result.extras["images"]["answers"].mean()
            rows.append({"policy": policy, "answers": used, "f1": FAMILY.score(result, truth)["f1"]})
    return pd.DataFrame(rows).groupby("policy", sort=False).mean()


def speed(data: Path) -> pd.DataFrame:
    """Boards of 200 pins in dense rows, each drawn by five simulated workers."""
    rows = {}
    for boards in (10, 110, 1100):
        pin = np.arange(boards * 200)
        truth = pd.DataFrame(
            {"image": pin // 200, "x": pin % 20 * 14, "y": pin % 200 // 20 * 40, "width": 12, "height": 30}
        ).assign(label=np.where(pin % 11, "good", "defective"))
        answers = simulate_boxes(truth, workers=200, per_image=5)
        started = time.process_time()
        result = FAMILY.infer(Problem(answers))
        seconds = time.process_time() - started
        rows[len(answers)] = {
            "cpu_seconds": seconds,
            "microseconds_per_box": seconds / len(answers) * 1e6,
            "f1": FAMILY.score(result, truth)["f1"],
        }
    return pd.DataFrame(rows).T.rename_axis("boxes")


def main() -> None:
    parts = {part.__name__: part for part in (locate, judge, stopping, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        print(f"\n{name}\n{parts[name](arguments.data).round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
