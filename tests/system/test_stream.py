import pytest

from benchmarks import stream


@pytest.mark.services
def test_a_receiver_ends_with_the_export_although_everything_was_killed_in_mid_delivery(tmp_path):
    assert stream.run(tmp_path, items=60)["labels"] == 57
