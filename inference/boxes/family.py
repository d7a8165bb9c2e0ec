"""What the command line and the platform know of box inference."""

from inference import choice
from inference.boxes.scoring import score
from inference.boxes.solve import OPTIONS, solve
from inference.family import Column, Family

_IMAGE = Column("image", aliases=("task", "item", "file", "filename", "image_name", "image_id", "board"))
_BOX = (
    Column("x", numeric=True, may_be_blank=True, aliases=("left",)),
    Column("y", numeric=True, may_be_blank=True, aliases=("top",)),
    Column("width", numeric=True, may_be_blank=True, aliases=("w",)),
    Column("height", numeric=True, may_be_blank=True, aliases=("h",)),
    Column("label", required=False, may_be_blank=True, aliases=("class", "category", "verdict", "answer")),
)

FAMILY = Family(
    name="boxes",
    answer_columns=(_IMAGE, Column("worker", aliases=("annotator", "worker_id", "performer")), *_BOX),
    truth_columns=(_IMAGE, *_BOX),
    methods=choice.FAMILY.methods,
    solve=solve,
    score=score,
    options=OPTIONS,
)
