"""Box inference for use from Python."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from inference.boxes.family import FAMILY
from inference.display import ShownInNotebook
from inference.family import Problem


@dataclass(eq=False)
class BoxFusion(ShownInNotebook):
    """Fuse a frame of image, worker, x, y, width, height and label into one box per object.

    `method` is the choice method for the labels. `images` is the folder of pictures, if there are any.
    `options` lists the labels on offer, also those that nobody chose.
    After `fit`: `labels_` and `probas_` have a row per object, `images_` one per image, and `workers_` and
    `skills_` one per worker.
    """

    method: str = "auto"
    images: str | Path | None = None
    given_boxes: bool = False
    keep_above: float | None = None
    min_overlap: float | None = None
    random_state: int = 0
    options: list | None = None

    def fit(self, data: pd.DataFrame, gold: pd.DataFrame | None = None) -> Self:
        settings = {
            "images": self.images and str(self.images),
            "given_boxes": self.given_boxes,
            "keep_above": self.keep_above,
            "min_overlap": self.min_overlap,
            "options": self.options,
        }
        chosen = {name: value for name, value in settings.items() if value is not None}
        result = FAMILY.infer(Problem(data, self.method, chosen, gold=gold, seed=self.random_state))
        self.labels_ = result.labels
        self.probas_ = result.probas
        self.images_ = result.images.set_index("image")
        self.workers_ = result.workers.set_index("worker")
        self.skills_ = self.workers_["quality"]
        return self

    def fit_predict(self, data: pd.DataFrame, gold: pd.DataFrame | None = None) -> pd.DataFrame:
        return self.fit(data, gold).labels_
