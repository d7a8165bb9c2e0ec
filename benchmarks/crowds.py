"""The real crowds, as the other benchmarks read them."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from inference import Problem
from inference.choice import FAMILY

NUMERIC = ("emotion", "movie_reviews")


@dataclass
class Crowd:
    answers: pd.DataFrame
    truth: pd.DataFrame
    features: pd.DataFrame | None

    def scores(self, method: str = "auto", gold: pd.DataFrame | None = None, **problem: object) -> dict[str, float]:
        """On the truth that was not given as gold."""
        result = FAMILY.infer(Problem(self.answers, method, gold=gold, **problem))
        return FAMILY.score(result, self.truth if gold is None else self.truth.drop(gold.index))

    def accuracy(self, labels: pd.Series) -> float:
        truth = self.truth[self.truth["task"].isin(labels.index)]
        return float((labels[truth["task"]].to_numpy() == truth["label"].to_numpy()).mean())


def categorical_crowds(data: Path) -> dict[str, Crowd]:
    def read(folder: Path) -> Crowd:
        path = folder / "features.csv"
        features = pd.read_csv(path, dtype={"task": str}, index_col="task") if path.exists() else None
        return Crowd(*(pd.read_csv(folder / f"{name}.csv", dtype=str) for name in ("labels", "truth")), features)

    folders = sorted((data / "crowd").iterdir())
    return {folder.name: read(folder) for folder in folders if folder.is_dir() and folder.name not in NUMERIC}


def tabular(data: Path, name: str, most: int) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the true labels of at most so many items."""
    table = pd.read_csv(data / "tabular" / f"{name}.csv")
    table = table.sample(min(most, len(table)), random_state=0).rename(index=str)
    return table.drop(columns="label"), table["label"].astype(str)


def parser_with_data(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds crowd/ and tabular/")
    parser.add_argument("--plots", type=Path, default=Path("benchmarks/output"))
    return parser
