"""What the command line and the platform know of grouping."""

from inference.family import Column, Family
from inference.grouping.methods import METHODS, OPTIONS
from inference.grouping.scoring import score
from inference.grouping.solve import solve

_ITEM = Column("item", aliases=("image", "item_id", "image_id", "file", "filename", "object", "id"))

FAMILY = Family(
    name="grouping",
    answer_columns=(
        Column("hit", aliases=("task", "hit_id", "task_id", "set")),
        Column("worker", aliases=("annotator", "worker_id", "performer", "participant")),
        _ITEM,
        Column("group", aliases=("cluster", "group_id", "pile", "label", "answer")),
        Column("name", required=False, may_be_blank=True, aliases=("group_name",)),
    ),
    truth_columns=(_ITEM, Column("cluster", aliases=("label", "category", "class", "group", "truth"))),
    methods=METHODS,
    solve=solve,
    score=score,
    options=OPTIONS,
)
