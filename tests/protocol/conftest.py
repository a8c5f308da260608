import pytest

from desk import Desk


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path) as desk:
        yield desk


@pytest.fixture
def humroll(desk):
    """A client of a session that has a lane of three notes."""
    return desk.listen("--no-token").client().lane(60, 62, 64)
