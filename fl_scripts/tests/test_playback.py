"""Time passes in the simulator: playback, recording, events and loading."""

from pathlib import Path

import pytest
from bench import Bench

LISTENER = """
heard = []
def OnRefresh(flags): heard.append(("refresh", flags))
def OnUpdateBeatIndicator(value): heard.append(("beat", value))
def OnProjectLoad(status): heard.append(("load", status))
"""


def test_the_position_follows_the_tempo_and_loops_with_the_pattern(data: Path) -> None:
    fl = Bench(data, "tempo=120")
    fl.user("play")
    fl.now += 0.5
    fl.user("tempo=60")
    fl.now += 1
    assert fl("transport.getSongPos(2), mixer.getSongStepPos(), transport.getSongPos()") == (192, 8, 0.5)
    fl.now += 3
    assert fl("mixer.getSongTickPos()") == 96
    fl("transport.setLoopMode(), transport.setPlaybackSpeed(2)")
    fl.now += 4
    assert fl("transport.start()", "transport.getSongPosHint()") == "3:05:00"
    fl.now += 1
    assert fl["transport"]["tick"] == 864
    fl.user("stop")
    assert fl["transport"]["tick"] == 0


def test_automation_needs_the_store_flags_recording_playback_and_the_end_of_the_count_in(data: Path) -> None:
    fl = Bench(data, "tempo=60")
    write = "general.processRECEvent(0x20001FC0 + mixer.getTrackPluginId(3, 0), 8000, {})".format
    fl("transport.globalTransport(115, 1)", "transport.record()", write(989), "transport.start()", write(989))
    fl.now += 5
    fl(write(17), write(989), "transport.record()", write(989))
    (event,) = fl["automation"]
    assert (event["control"], event["tick"], event["value"]) == ("mixer 3 volume", 96, 0.5)


def test_tapping_sets_the_tempo(data: Path) -> None:
    fl = Bench(data)
    for _ in range(2):
        fl.now += 0.6
        fl("transport.globalTransport(106, 1)")
    assert fl["tempo"] == 100


@pytest.mark.parametrize(
    ("profile", "heard"),
    [("2024", [("refresh", 0x104), ("beat", 1), ("beat", 0), ("beat", 2)]), ("2026", [])],
)
def test_refreshes_and_beats_reach_only_older_versions(data: Path, profile: str, heard: list[object]) -> None:
    fl = Bench(data, "tempo=60", profile=profile, callbacks=LISTENER)
    fl.user("fader=1:0.5")
    fl.user("play")
    for seconds in (0, 0.5, 0.5):
        fl.wait(seconds)
    assert fl("heard") == heard


def test_a_slow_load_is_announced_and_replaces_the_project(data: Path) -> None:
    fl = Bench(data, "note=1:0:60:0:9", "ppq=960", callbacks=LISTENER)
    fl.user("begin-load")
    assert (fl("heard"), len(fl["notes"]), fl["loading"]) == ([("load", 0)], 1, True)
    fl.user("finish-load")
    assert (fl("heard[1:]"), fl["notes"], fl["ppq"]) == ([("load", 100)], [], 960)


def test_the_journal_holds_the_edits_that_landed(data: Path) -> None:
    fl = Bench(data)
    fl("mixer.setTrackPan(1, 0.5), mixer.setTrackPan(2, 0.5, 1), mixer.getTrackPan(1)", "ui.setHintMsg('A')")
    assert fl["journal"] == [
        {"function": "mixer.setTrackPan", "arguments": [1, 0.5]},
        {"function": "ui.setHintMsg", "arguments": ["A"]},
    ]


def test_a_callbacks_time_includes_the_cost_of_its_calls(data: Path) -> None:
    fl = Bench(data, "call-cost=1000")
    fl(*["0"] * 99, "[general.getVersion() for _ in range(50)]")
    assert fl["callbacks"]["p99_ms"] < 50 <= fl["callbacks"]["longest_ms"]


def test_a_restart_keeps_the_project_and_nothing_of_the_process(data: Path) -> None:
    fl = Bench(data, "note=1:0:60:0:9", "fader=1:0.5", callbacks=LISTENER)
    fl.user("reload")
    first_start = fl.fl.started
    fl("heard.append(1)")
    fl.user("play")
    fl.fl.restart()
    assert fl.fl.started > first_start
    assert fl.fl.switches["hotkey"] == "unarmed"
    assert fl("heard, transport.isPlaying(), general.getUndoHistoryCount()") == ([], 0, 1)
    assert (len(fl["notes"]), fl["mixer"][1]["volume"]) == (1, 0.5)


def test_a_hotkey_that_beats_the_rolls_focus_does_nothing(data: Path) -> None:
    fl = Bench(data, "focus-lag=200", "hotkey=foreign")
    assert fl("ui.setFocused(3)", "ui.getFocused(3)") == 1
    fl.wait(0.1)
    fl.user("hotkey")
    assert "foreign_runs" not in fl["counts"]
    fl.wait(0.25)
    fl("ui.setFocused(3)")
    fl.user("hotkey")
    assert fl["counts"]["foreign_runs"] == 1


@pytest.mark.parametrize(("bars", "tick"), [(0, 96), (2, 480)])
def test_a_recording_loops_with_the_song_and_an_empty_song_is_one_bar(
    data: Path, bars: int, tick: int
) -> None:
    fl = Bench(data, "tempo=60", f"song-bars={bars}")
    fl("transport.setLoopMode()", "transport.record()", "transport.start()")
    fl.now += 13
    assert fl["transport"]["tick"] == tick


def test_on_macos_an_edit_in_a_midi_callback_freezes_an_fl_that_idles(data: Path) -> None:
    fl = Bench(data, "system=macos", "idle=20", callbacks="def OnMidiMsg(event): ui.showWindow(3)")
    fl.fl.receive_midi(bytes([0x90, 60, 100]))
    assert fl["crashed"]
