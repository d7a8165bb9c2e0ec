import datetime
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from crowdloom.client import Invalid, frames


def sent(frame):
    return [json.loads(line) for line in frames.write_lines(frames.prepare(frame))]


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        (["007", None], ["007", None]),
        ([7, np.nan, 2.5, np.inf], [7, None, 2.5, "inf"]),
        (pd.array([2**62 + 1, None], "Int64"), [2**62 + 1, None]),
        (np.array([0.1], np.float32), [0.1]),
        (pd.array([0.1, None], "Float32"), [0.1, None]),
        (pd.array([True, None]), [True, None]),
        (pd.Categorical(["a", None]), ["a", None]),
        (pd.to_datetime(["2024-01-02 00:00", "2024-01-02 03:04", None]), ["2024-01-02", "2024-01-02T03:04:00", None]),
        (pd.to_datetime(["2024-01-02"], utc=True), ["2024-01-02T00:00:00+00:00"]),
        ([datetime.date(2024, 1, 2), Decimal("1.10"), np.int8(3)], ["2024-01-02", "1.10", 3]),
        ([np.array([1, 2]), {"b", "a"}, {"é": np.nan}], [[1, 2], ["a", "b"], '{"é": null}']),
    ],
)
def test_cells_keep_their_meaning(column, cells):
    assert json.dumps([row["x"] for row in sent(pd.DataFrame({"x": column}))]) == json.dumps(cells)


def test_only_a_named_index_is_sent():
    frame = pd.DataFrame({0: ["a"]}, [5])
    assert sent(frame) == [{"0": "a"}] and sent(frame.rename_axis("id")) == [{"id": 5, "0": "a"}]


@pytest.mark.parametrize("frame", [[{"id": 1}], pd.DataFrame([[1, 2]], columns=[1, "1"]), pd.DataFrame({"x": [b"a"]})])
def test_what_cannot_be_sent_is_refused(frame):
    with pytest.raises(Invalid):
        sent(frame)


def test_chunks_end_at_either_limit_and_lose_no_row():
    frame = pd.DataFrame({"text": ["a", "b", "c", "d" * 100, "e"]})
    chunks = list(frames.split(frame, 3, 50))
    assert [chunk[:2] for chunk in chunks] == [(0, 3), (3, 4), (4, 5)]
    assert frames.read_lines(b"".join(chunk.lines for chunk in chunks).splitlines()).equals(frame)
