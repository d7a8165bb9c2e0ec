"""Workers' records from other projects, which `Problem.records` takes as a starting belief."""

import numpy as np
import pandas as pd

from inference.family import InferenceError
from inference.messages import gettext as _


def make_records(*workers: pd.DataFrame) -> pd.DataFrame:
    """`worker, answers, right` from the `workers` tables of finished results. A worker's several rows are added up.

    Keep the workers who will not come back: they show what a usual record is. Rows without a quality are left out.
    """
    parts = []
    for table in workers:
        _check_columns(table, ("worker", "answers", "quality"))
        known = table[table["quality"].notna()]
        right = _read_numbers(known["answers"]) * _read_numbers(known["quality"])
        parts.append(known[["worker", "answers"]].assign(right=right))
    return sum_records(pd.concat(parts) if parts else pd.DataFrame(columns=["worker", "answers", "right"]))


def sum_records(records: pd.DataFrame) -> pd.DataFrame:
    """Check `worker, answers, right` rows, and return one for each worker who has any answers."""
    _check_columns(records, ("worker", "answers", "right"))
    answers, right = _read_numbers(records["answers"]), _read_numbers(records["right"])
    is_sound = np.isfinite(answers) & (right >= 0) & (right <= answers + 1e-9)
    if not is_sound.all():
        raise InferenceError(
            _("In the record of the worker “%(worker)s”, right must be a number from 0 to the number of answers.")
            % {"worker": records["worker"].iloc[is_sound.argmin()]}
        )
    table = pd.DataFrame({"worker": records["worker"].to_numpy(), "answers": answers, "right": right})
    return table[answers > 0].groupby("worker", sort=False, as_index=False).sum()


def _read_numbers(column: pd.Series) -> np.ndarray:
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _check_columns(table: pd.DataFrame, names: tuple[str, ...]) -> None:
    if missing := [name for name in names if name not in table.columns]:
        raise InferenceError(
            _("The table needs the columns %(needed)s, and lacks %(missing)s.")
            % {"needed": ", ".join(names), "missing": ", ".join(missing)}
        )
