"""Live notes: what the simulated FL does with them, and how the controller script plays and ends them."""

import os
from pathlib import Path
from typing import Any

import pytest
from bench import Bench

from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES
from simulated_fl.user import User

BASS = 4
OWN_CENTS = 35
PERFORMANCE, PREVIEW = 102, 110
TICK = bytes([0xBF, 118, 0])
END_ALL = bytes([0xBF, 118, 127])


class Player:
    """Plays Bass, which is tuned a little sharp, while Kick is selected."""

    def __init__(self, data: Path, *switches: str, profile: str = "2026") -> None:
        self.fl = Studio(data, PROFILES[profile], [f"channel-pitch={BASS}:{OWN_CENTS}", *switches])
        self.fl.load_controller()
        self.user = User(self.fl).act

    def send(self, *message: int, channel: int = BASS, control: int = PERFORMANCE) -> None:
        self.fl.receive_midi(bytes([0xBF, control + (channel >> 7), channel & 127]))
        self.fl.receive_midi(bytes(message))

    def bend(self, cents: int) -> None:
        self.send(0xEF, (8192 + cents) & 127, (8192 + cents) >> 7)

    def hold_a_bent_note(self) -> None:
        self.send(0x9F, 48, 100)
        self.bend(-60)
        assert self.heard() == ([(BASS, 48)], OWN_CENTS - 60)

    def heard(self) -> tuple[list[tuple[int, int]], int]:
        state = self.fl.dump()
        assert state["errors"] == []
        sounding = [(note["channel"], note["number"]) for note in state["sounding"]]
        return sounding, state["channel_details"][BASS]["pitch_cents"]


SILENT: Any = ([], OWN_CENTS)


def test_a_note_that_no_script_handles_goes_to_the_selected_channel(data: Path) -> None:
    fl = Bench(data, "channel=6")
    fl.fl.receive_midi(bytes([0x93, 60, 90]))
    assert fl["sounding"] == [{"channel": 6, "number": 60}]
    fl.wait(0.25)
    fl.fl.receive_midi(bytes([0x83, 60, 64]))
    assert fl["played"] == [{"channel": 6, "number": 60, "velocity": 90, "start": 0.0, "end": 0.25}]
    assert (fl["sounding"], fl["notes"]) == ([], [])


def test_while_fl_records_it_keeps_both_kinds_of_note_unquantised(data: Path) -> None:
    fl = Bench(data, "tempo=60", "channel=6")
    fl.user("record")
    fl.user("play")
    for velocity in (64, 0):
        fl.wait(0.3)
        fl.fl.receive_midi(bytes([0x90, 60, velocity]))
        fl(f"channels.midiNoteOn(2, 40, {velocity})")
    fields = ("channel", "number", "time", "length", "velocity")
    recorded = [[note[field] for field in fields] for note in fl["notes"]]
    assert recorded == [[2, 40, 28, 29, 0.5], [6, 60, 28, 29, 0.5]]


def test_the_activity_level_shows_a_note_and_then_fades(data: Path) -> None:
    fl = Bench(data)
    levels = "[channels.getActivityLevel(index, True) for index in (1, 2)]"
    assert fl("channels.midiNoteOn(2, 40, 100)", levels) == [0, 1]
    fl("channels.midiNoteOn(2, 40, 0)")
    fl.wait(0.25)
    assert fl(levels) == [0, 0.5]
    fl.wait(1)
    assert fl(levels) == [0, 0]


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("system", ["windows", "macos"])
def test_a_note_sounds_on_its_channel_and_its_bend_ends_at_the_channels_own_pitch(
    data: Path, profile: str, system: str
) -> None:
    player = Player(data, f"system={system}", profile=profile)
    player.hold_a_bent_note()
    player.bend(900)
    assert player.heard()[1] == 200
    player.bend(0)
    player.send(0x8F, 48, 0)
    assert (player.heard(), player.fl.counts["midi_let_through"]) == (SILENT, 0)


def test_the_pitch_knob_can_be_turned_between_bends(data: Path) -> None:
    player = Player(data)
    player.bend(20)
    player.bend(0)
    player.user(f"channel-pitch={BASS}:-100")
    player.bend(20)
    player.user("reload")
    assert player.heard() == ([], -100)


def test_a_note_without_a_usable_address_sounds_nowhere(data: Path) -> None:
    player = Player(data)
    player.send(0x9F, 48, 100)
    player.fl.receive_midi(bytes([0x9F, 50, 100]))
    player.send(0x9F, 52, 100, channel=8)
    player.send(0x9F, 52, 100, channel=128 + BASS)
    assert player.heard()[0] == [(BASS, 48)]


@pytest.mark.parametrize("callback", ["OnIdle", "OnRefresh", "OnUpdateBeatIndicator", "OnMidiMsg"])
def test_any_callback_ends_what_is_not_repeated(data: Path, callback: str) -> None:
    player = Player(data)
    player.hold_a_bent_note()
    player.send(0x9F, 55, 100)
    player.user("clock-ahead=3")
    if callback == "OnMidiMsg":
        player.fl.receive_midi(TICK)
    else:
        player.fl.callback(callback, *([] if callback == "OnIdle" else [0]))
    assert player.heard() == SILENT


def test_a_note_that_is_repeated_lasts(data: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("time.time", lambda: 1e9)
    player = Player(data)
    player.hold_a_bent_note()
    player.send(0x9F, 55, 100)
    for second in range(1, 9):
        player.user(f"clock-ahead={second}")
        player.send(0xAF, 48, 0)
        player.bend(-60)
    assert player.heard() == ([(BASS, 48)], OWN_CENTS - 60)
    assert len(player.fl.dump()["played"]) == 2


@pytest.mark.parametrize(
    ("profile", "switches"),
    [("2026", []), ("2026", ["group=last-four"]), ("2024", []), ("21", ["deinit=called"])],
)
def test_a_reload_ends_notes_and_bends(data: Path, profile: str, switches: list[str]) -> None:
    player = Player(data, *switches, profile=profile)
    player.hold_a_bent_note()
    player.user("reload")
    assert player.heard() == SILENT


def test_without_files_or_a_global_index_a_reload_still_ends_notes(data: Path) -> None:
    player = Player(data, "group=last-four", profile="20.9")
    player.send(0x9F, 48, 100)
    assert player.heard()[0] == [(BASS, 48)]
    player.user("reload")
    assert player.heard() == SILENT


def test_the_pitches_that_another_run_of_fl_has_saved_are_ignored(
    data: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    Player(data).hold_a_bent_note()
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert Player(data, f"channel-pitch={BASS}:-12").heard() == ([], -12)


def test_a_project_load_ends_notes_and_leaves_the_new_project_in_tune(data: Path) -> None:
    player = Player(data)
    player.hold_a_bent_note()
    player.user("begin-load")
    player.send(0x9F, 50, 100)
    assert player.heard()[0] == []
    player.user("finish-load")
    player.fl.receive_midi(END_ALL)
    player.user("reload")
    assert player.heard() == ([], 0)


def test_a_pitch_that_a_dialog_keeps_bent_returns_afterwards(data: Path) -> None:
    player = Player(data)
    player.hold_a_bent_note()
    player.user("dialog=open")
    player.fl.receive_midi(END_ALL)
    assert player.heard() == ([], OWN_CENTS - 60)
    player.user("dialog=none")
    player.fl.receive_midi(TICK)
    assert player.heard() == SILENT


def test_fl_records_a_performance_and_never_a_preview(data: Path) -> None:
    player = Player(data)
    player.send(0x9F, 40, 100, control=PREVIEW)
    player.user("record")
    player.user("play")
    player.send(0x9F, 50, 100, control=PREVIEW)
    player.send(0x9F, 60, 100)
    assert player.heard()[0] == [(BASS, 40), (BASS, 60)]
    player.fl.receive_midi(END_ALL)
    assert [note["number"] for note in player.fl.dump()["notes"]] == [60]
