"""Agents read and write `slide`, `porta` and `color`, and a checkpoint brings them back."""

import pytest

from studio import Studio

HELD = {"midi": 36, "time_bars": 0, "duration_bars": 1, "color": 2}
SLIDE = {"midi": 36, "time_bars": 0, "duration_bars": 0.25, "slide": True, "color": 2}
PORTA = {"midi": 43, "time_bars": 1, "duration_bars": 1, "porta": True}
FLAGS = [(False, False, 2), (False, True, 0), (True, False, 2)]


def flags(notes):
    return sorted((note["slide"], note["porta"], note["color"]) for note in notes)


def test_they_are_written_read_deleted_apart_and_restored():
    with Studio() as fl:
        agent = fl.agent()
        assert agent("piano_roll_add_notes", notes=[HELD, SLIDE, PORTA], channel=4)["added"] == 3
        assert flags(fl.state()["notes"]) == FLAGS
        assert flags(agent("piano_roll_read", channel=4)["state"]["notes"]) == FLAGS

        deleted = agent("piano_roll_delete_notes", notes=[SLIDE], channel=4)
        assert flags(fl.state()["notes"]) == FLAGS[:2]
        agent("checkpoint_restore", checkpoint=deleted["checkpoint"])
        assert flags(fl.state()["notes"]) == FLAGS
        agent.refused("bad_arguments", "piano_roll_add_notes", notes=[HELD | {"color": 16}], channel=4)


def test_they_reach_a_roll_that_cannot_be_read():
    with Studio(profile="21") as fl:
        fl.agent()("piano_roll_add_notes", notes=[HELD, SLIDE, PORTA], channel=4)
        assert flags(fl.state()["notes"]) == FLAGS


@pytest.mark.parametrize(("channel", "is_vst"), [(0, False), (4, False), (5, True)])
def test_only_a_vst_is_warned_of(channel, is_vst):
    with Studio() as fl:
        added = fl.agent()("piano_roll_add_notes", notes=[HELD, SLIDE], channel=channel)
        assert ("VST" in str(added.get("warnings"))) == is_vst
