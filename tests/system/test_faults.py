import pytest

from benchmarks import faults


@pytest.mark.services
def test_no_acknowledged_answer_is_lost_whichever_part_dies(tmp_path):
    assert faults.run(tmp_path, **faults.QUICK) > 50
