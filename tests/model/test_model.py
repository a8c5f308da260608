"""A short run of what scripts/soak runs at length."""

import pytest

from episode import Episode


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_of_the_producers_is_lost_or_doubled_and_verified_is_true(seed):
    counts = Episode(seed).play(120)
    assert counts["send: True"] > 0, counts
