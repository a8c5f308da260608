"""The simulator is as hostile as FL is reported to be, to any script and not only to humroll's."""

from pathlib import Path

import pytest

from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES


def with_controller(data: Path, source: str, *switches: str, profile: str = "2026") -> Studio:
    next(data.rglob("device_*.py")).write_text("# name=test\n" + source, encoding="utf-8")
    fl = Studio(data, PROFILES[profile], switches)
    fl.load_controller()
    return fl


def after_roll_script(data: Path, source: str, *switches: str) -> Studio:
    next(data.rglob("*.pyscript")).write_text("from flpianoroll import score, Note\n" + source)
    fl = Studio(data, PROFILES["2026"], switches)
    fl.run_from_menu()
    return fl


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("import socket; socket.socket()", "SystemError"),
        ("import threading; threading.Thread()", "SystemError"),
        ("import subprocess; subprocess.run(['true'])", "SystemError"),
        ("import os; open('a', 'w').close(); os.replace('a', 'b')", "SystemError"),
        ("import os; os.makedirs('.', exist_ok=True)", "SystemError"),
        ("open('../elsewhere', 'w')", "SystemError"),
        ("import os; os.environ['A'] = ''", "TypeError"),
        ("import ctypes", "ImportError"),
        ("import flpianoroll", "ImportError"),
        ("__file__", "NameError"),
        ("# caf\u00e9", "UnicodeDecodeError"),
    ],
)
def test_the_sandbox_refuses(data: Path, source: str, error: str) -> None:
    (seen,) = with_controller(data, source).errors
    assert seen.startswith(error)


@pytest.mark.parametrize("source", ["import os", "import json", "import typing", "open('a', 'wb')"])
def test_fl_before_2024_lacks_files_and_the_standard_library(data: Path, source: str) -> None:
    assert with_controller(data, source, profile="2024").errors == []
    assert len(with_controller(data, source, profile="21").errors) == 1


def test_a_write_shows_only_in_the_next_callback(data: Path) -> None:
    source = """import patterns
def OnIdle():
    patterns.jumpToPattern(patterns.patternNumber() + 1)
    patterns.jumpToPattern(patterns.patternNumber() + 1)"""
    for switch, pattern in (("writes=deferred", 2), ("writes=immediate", 3)):
        fl = with_controller(data, source, switch)
        fl.callback("OnIdle")
        assert fl.project.pattern == pattern


def test_an_open_roll_ignores_the_selection(data: Path) -> None:
    fl = with_controller(data, "import channels\ndef OnInit(): channels.selectOneChannel(4, True)")
    assert (fl.project.selected_channel, fl.project.roll_channel) == (4, 0)


def test_a_negative_pattern_kills_fl_whatever_the_script_catches(data: Path) -> None:
    source = "import patterns\ndef OnInit():\n try: patterns.jumpToPattern(-1)\n except Exception: pass"
    assert with_controller(data, source).crashed


def test_long_or_unframed_sysex_vanishes(data: Path) -> None:
    source = """import device
for message in (b'\\xf0' + bytes(999) + b'\\xf7', b'\\x01', b'\\xf0\\x01\\xf7'):
    device.midiOutSysex(message)"""
    assert with_controller(data, source).midi_out == [b"\xf0\x01\xf7"]


@pytest.mark.parametrize(("reading", "left"), [("all", []), ("visible", [62])])
def test_a_selection_hides_the_other_notes(data: Path, reading: str, left: list[int]) -> None:
    source = "assert score.noteCount == 1\nscore.clearNotes(True)"
    fl = after_roll_script(
        data, source, "note=1:0:60:0:9:selected", "note=1:0:62:0:9", f"clear-all={reading}"
    )
    assert (fl.errors, [note["number"] for note in fl.project.listing()]) == ([], left)


@pytest.mark.parametrize(("switch", "notes"), [("apply=called", 1), ("apply=not-called", 0)])
def test_apply_may_or_may_not_be_called(data: Path, switch: str, notes: int) -> None:
    assert (
        len(after_roll_script(data, "def apply(): score.addNote(Note())", switch).project.listing()) == notes
    )
