"""A mistake is answered with its cause and with what would do, and changes nothing."""

import math
import struct
import wave

import pytest

from studio import Studio

NOTE = {"midi": 60, "time_bars": 0, "duration_bars": 1}


@pytest.fixture(scope="module")
def running():
    with Studio("note=1:0:120:0:96") as fl:
        yield fl, fl.agent()


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "hint"),
    [
        ("mixer_set_volum", {}, "unknown_operation", "mixer_set_volume"),
        ("record_start", {}, "unknown_operation", "Only the producer"),
        ("live_start", {}, "unknown_operation", "Only the producer"),
        ("tool_call", {"name": "live_keep"}, "unknown_operation", "Only the producer"),
        ("tool_call", {"name": "fl_uninstall"}, "unknown_operation", "Only the producer"),
        ("fl_call_raw", {"action": "mixer.setvolume"}, "unknown_operation", "mixer.setVolume"),
        ("mixer_set_volume", {"track": 1, "volume": 0.5, "gain": 1}, "bad_arguments", "track, volume"),
        ("mixer_set_volume", {"track": 1}, "bad_arguments", "volume"),
        ("mixer_set_volume", {"track": 1, "volume": "loud"}, "bad_arguments", "volume"),
        ("mixer_set_volume", {"track": 1, "volume": 80}, "bad_arguments", "0 to 1"),
        ("mixer_set_volume", {"track": 17, "volume": 0.5}, "out_of_range", "0 to 16"),
        ("mixer_route", {"src_track": 1, "dst_track": 40}, "out_of_range", "0 to 16"),
        ("mixer_route", {"src_track": 0, "dst_track": 1}, "not_applied", "Master"),
        ("mixer_set_color", {"track": 1, "color": "teal"}, "bad_arguments", "#RRGGBB"),
        ("mixer_set_name", {"track": 1, "name": "x" * 256}, "bad_arguments", "255"),
        ("mixer_set_eq_band", {"track": 1, "band": 0, "frequency": 5}, "bad_arguments", "10 to 16000"),
        ("channel_info", {"index": -1}, "out_of_range", "0 to 7"),
        ("channel_info", {"index": 2**63 - 1}, "out_of_range", "0 to 7"),
        ("channel_route_to_mixer", {"index": 0, "mixer_track": 99}, "out_of_range", "0 to 16"),
        ("pattern_select", {"index": -1}, "out_of_range", "1 to 999"),
        ("pattern_jump_to_previous", {}, "out_of_range", "1 to 999"),
        ("pattern_find_by_name", {"name": "Patern 1"}, "not_found", "Pattern 1"),
        ("playlist_track_info", {"track": 0}, "out_of_range", "1 to 500"),
        ("plugin_params", {"index": 0}, "no_plugin", "sampler"),
        ("plugin_name", {"index": 1, "location": "mixer"}, "bad_arguments", "0 to 9"),
        ("plugin_get_param", {"index": 4, "param": 5}, "out_of_range", "0 to 4"),
        ("plugin_set_preset", {"index": 4, "preset": 4}, "out_of_range", "0 to 3"),
        ("transport_set_loop_mode", {"mode": "loop"}, "bad_arguments", "song"),
        (
            "transport_set_time_signature",
            {"numerator": 4, "denominator": 3},
            "bad_arguments",
            "2, 4, 8 or 16",
        ),
        (
            "channel_set_step_sequence",
            {"index": 0, "steps": [1], "pattern": 1000},
            "out_of_range",
            "1 to 999",
        ),
        ("piano_roll_add_notes", {"notes": [NOTE | {"velocity": 100}]}, "bad_arguments", "notes[0].velocity"),
        ("piano_roll_add_notes", {"notes": [NOTE | {"pitch": 1}]}, "bad_arguments", "midi"),
        (
            "piano_roll_add_notes",
            {"notes": [NOTE], "channel": 8, "clear_first": True},
            "out_of_range",
            "0 to 7",
        ),
        ("piano_roll_transpose", {"semitones": 12}, "bad_arguments", "-120 to 7"),
        ("piano_roll_delete_notes", {"notes": [{"midi": 1, "time_bars": 0}]}, "not_found", "piano_roll_read"),
        ("gen_emit_melody", {"channel": 0, "scale": "klingon"}, "bad_arguments", "dorian"),
        (
            "gen_emit_melody",
            {"channel": 0, "length_bars": 9999, "note_duration_bars": 0.001},
            "bad_arguments",
            "100",
        ),
        ("gen_emit_bassline", {"channel": 0, "progression": "i-Am"}, "bad_arguments", "Am"),
        (
            "gen_emit_drum_pattern_step_seq",
            {"channel_map": {"kick": 1, "cowbell": 2}},
            "bad_arguments",
            "clhat",
        ),
        (
            "gen_emit_drum_pattern_step_seq",
            {"channel_map": {"kick": 1, "snare": 9}},
            "out_of_range",
            "0 to 7",
        ),
        (
            "automation_record_channel_pan",
            {"channel": 0, "points": [{"time_bars": 0, "value": 2}]},
            "bad_arguments",
            "-1 to 1",
        ),
        ("checkpoint_restore", {"checkpoint": 99999}, "not_found", "checkpoint_list"),
        ("voice_transcribe_file", {"audio_path": "nowhere.wav"}, "file_not_found", "nowhere.wav"),
        ("voice_notes_to_piano_roll", {"notes": [], "tempo": 1}, "bad_arguments", "notes"),
        ("notes_propose", {"replace": True}, "no_window", "voice_open_gui"),
        ("voice_open_gui", {}, "no_display", "no display"),
    ],
)
def test_a_mistake(running, tool, arguments, code, hint):
    fl, agent = running
    before = fl.project()
    assert hint in agent.refused(code, tool, **arguments)["message"]
    assert fl.project() == before


def test_read_only_refuses_a_write_by_any_route(running):
    fl, _ = running
    agent = fl.agent("--read-only")
    edits = len(fl.state()["journal"])
    tempo = {"bpm": 99}
    agent.refused("read_only", "transport_set_tempo", **tempo)
    agent.refused("read_only", "tool_call", name="transport_set_tempo", arguments=tempo)
    agent.refused("read_only", "fl_call_raw", action="transport.setTempo", params=tempo)
    agent.refused("read_only", "fl_batch", calls=[{"tool": "transport_set_tempo", "arguments": tempo}])
    agent.refused("read_only", "voice_record_and_transcribe")
    assert agent("tool_call", name="transport_status")["bpm"] == 140
    assert len(fl.state()["journal"]) == edits


def test_without_fl_the_rest_still_works(running, tmp_path):
    fl, _ = running
    with wave.open(str(fl.folder / "a3.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        tone = [int(9000 * math.sin(math.tau * 220 * n / 16000)) for n in range(8000)]
        file.writeframes(struct.pack("<16000h", *[0] * 4000, *tone, *[0] * 4000))
    server = fl.stdio()
    server.env = server.env | {"HUMROLL_FL_DIR": str(tmp_path)}
    with fl.connected(server) as agent:
        assert "humroll fl install" in agent.refused("not_installed", "channel_all")["message"]
        assert agent.read("fl://status")["connected"] is False
        assert agent("gen_chord_notes")["notes"] == [60, 64, 67]
        [note] = agent("voice_transcribe_file", audio_path="a3.wav")["notes"]
        assert (note["midi"], note["start_sec"], note["duration_sec"]) == pytest.approx(
            (57, 0.25, 0.5), abs=0.04
        )
        assert agent("voice_transcribe_file", audio_path="a3.wav", fmin_hz=300)["count"] == 0
