"""Checkpoints of format 1, as the released humroll wrote them for CALLS. Never edit them."""

import shutil
from pathlib import Path

from studio import Studio

FIXTURE = Path(__file__).with_name("checkpoints-1")
PROJECT = ("note=1:4:40:0:96", "note=1:4:43:100:50", "note=1:0:50:0:96", "note=1:6:70:7:96")
NOTE = {"midi": 60, "time_bars": 1, "duration_bars": 0.5, "pan": -0.5}
# Each leaves one checkpoint, numbered from 1.
CALLS = [
    ("pattern_clone", {"index": 9}),
    ("playlist_add_marker", {"position_bars": 1, "name": "Drop"}),
    ("channel_set_step_sequence", {"index": 0, "steps": [0, 1]}),
    ("mixer_set_volume", {"track": 1, "volume": 0.5}),
    ("transport_set_time_signature", {"numerator": 3, "denominator": 4}),
    ("plugin_next_preset", {"index": 4}),
    ("channel_solo", {"index": 1}),
    ("piano_roll_add_notes", {"notes": [NOTE], "channel": 4, "pattern": 1, "clear_first": True}),
    ("piano_roll_transpose", {"semitones": 2, "channel": 6, "pattern": 1}),
    ("channel_set_step_sequence", {"index": 2, "steps": [1, 0, 1], "pattern": 1}),
]
FIRST_THAT_RESTORES_WHOLE = 4


def after_an_upgrade(fl):
    """Leaves FL as the calls did, with only the old checkpoints. Gives the project before each call."""
    before = []
    with fl.connected(fl.stdio()) as agent:
        for tool, arguments in CALLS:
            before.append(fl.project())
            agent(tool, **arguments)
            if tool == "pattern_clone":
                fl.user("pattern=1")
    shutil.rmtree(fl.home)
    shutil.copytree(FIXTURE, fl.home / "checkpoints")
    return before


def test_they_are_listed_and_restored_and_spare_what_was_drawn_since():
    with Studio(*PROJECT) as fl:
        before = after_an_upgrade(fl)[FIRST_THAT_RESTORES_WHOLE - 1]
        agent = fl.agent()
        listed = agent("checkpoint_list")["checkpoints"]
        assert [checkpoint["name"] for checkpoint in reversed(listed)] == [tool for tool, _ in CALLS]

        for drawn in ("1:4:72:24:24", "1:2:72:0:24"):
            fl.user(f"note={drawn}")
        restored = agent("checkpoint_restore", checkpoint=FIRST_THAT_RESTORES_WHOLE, force=True)
        assert restored["verified"], restored
        now = fl.project()
        assert [note["channel"] for note in now["notes"] if note["number"] == 72] == [2, 4]
        assert now | {"notes": [note for note in now["notes"] if note["number"] != 72]} == before


def test_what_they_cannot_restore_is_named():
    with Studio(*PROJECT) as fl:
        after_an_upgrade(fl)
        left = " ".join(fl.agent()("checkpoint_restore", checkpoint=1, force=True)["not_restored"])
        assert "Drop" in left and "cannot tell from the producer's" in left and "damaged" not in left
        assert fl.notes(1, 0) == [(50, 0, 96), (60, 24, 0)]
