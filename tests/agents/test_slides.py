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


def bends(fl):
    """For each slide's pitch, the notes that it overlaps, and how much louder it is than each."""
    notes = fl.state()["notes"]

    def overlap(one, other):
        return max(one["time"], other["time"]) < min(it["time"] + it["length"] for it in (one, other))

    return {
        slide["number"]: [
            (note["number"], slide["velocity"] - note["velocity"])
            for note in notes
            if not note["slide"] and overlap(slide, note)
        ]
        for slide in notes
        if slide["slide"]
    }


def test_a_slide_keeps_to_the_note_that_it_bends_through_every_edit():
    # Each slide ends as the next note starts, and the second lies in the bar after its note.
    line = "1|1.25 C2 3/16 1|1.75 G2 1/16 slide 1|2 D2 1/4 1|4.25 E2 1/4 2|1 B2 1/16 slide 2|1.25 F2 1/4"
    with Studio() as fl:
        agent = fl.agent()
        agent("piano_roll_add_notes", notation=line, channel=4)
        assert bends(fl) == {43: [(36, 0)], 47: [(40, 0)]}
        edits = [("piano_roll_quantize", {}), ("piano_roll_quantize", {"grid": "1/4", "bars": "2"})]
        edits += [("piano_roll_humanize", {"seed": seed}) for seed in range(4)]
        for tool, arguments in edits:
            edited = agent(tool, channel=4, **arguments)
            assert bends(fl) == {43: [(36, 0)], 47: [(40, 0)]}, (tool, arguments)
            assert edited["changed"] and "warnings" not in edited
            agent("checkpoint_restore", checkpoint=edited["checkpoint"])

        agent("piano_roll_transpose", channel=4, pitches="E2", semitones=1)
        assert bends(fl) == {43: [(36, 0)], 48: [(41, 0)]}
        copy = {"source_time_bars": 0, "length_bars": 1, "dest_time_bars": 4}
        assert agent("piano_roll_duplicate", channel=4, **copy)["changed"] == 5
        assert agent("piano_roll_delete_notes", channel=4, bars="1")["changed"] == 5
