import pytest

from sandbox import Sandbox


@pytest.fixture
def sandbox(tmp_path):
    with Sandbox(tmp_path) as sandbox:
        yield sandbox


@pytest.fixture
def humroll(sandbox):
    """A client of a session that has a lane of three notes."""
    return sandbox.listen("--no-token").client().lane(60, 62, 64)
