"""FL's user data folder with the two scripts in it. Their blank FOLDER means their own."""

import shutil
from pathlib import Path

import pytest

SOURCES = Path(__file__).parent.parent


@pytest.fixture
def data(tmp_path: Path) -> Path:
    settings = tmp_path / "FL Studio" / "Settings"
    for script, folder in (
        ("device_humroll.py", "Hardware/humroll"),
        ("humroll.pyscript", "Piano roll scripts"),
    ):
        (settings / folder).mkdir(parents=True)
        shutil.copy(SOURCES / script, settings / folder)
    return tmp_path
