"""A call of each tool, with what it must answer and what it must do to FL.

`answer` and `effect` are parts of the result and of FL's dump: a list is compared whole, and a dictionary by
the keys or indices that it has.
"""

from dataclasses import dataclass, field

from pytest import approx


@dataclass
class Case:
    tool: str
    arguments: dict = field(default_factory=dict)
    answer: dict = field(default_factory=dict)
    effect: dict = field(default_factory=dict)
    # Switches, or calls, that come first.
    given: tuple = ()
    # Whether FL lets the write be seen, and be taken back.
    verified: bool = True
    restores: bool = True


def notes(*rows, channel=4, pattern=1):
    keys = ("number", "time", "length")
    return {"notes": [dict(zip(keys, row), channel=channel, pattern=pattern) for row in rows]}


def steps(*positions, channel=0, pattern=1):
    return notes(*((60, 24 * position, 0) for position in positions), channel=channel, pattern=pattern)


def channel(**fields):
    return {"channel_details": {4: fields}}


def track(**fields):
    return {"mixer": {3: fields}}


def recorded(control, *values):
    events = [{"control": control, "value": approx(value, abs=1e-3)} for value in values]
    return {"automation": events, "transport": {"playing": False, "recording": False, "loop_mode": "pattern"}}


def ramp(low, high, key="value"):
    return [{"time_bars": 0.05, key: high}, {"time_bars": 0, key: low}]


BASS = {"index": 4}
LEAD = {"index": 5}
REVERB = {"index": 5, "slot": 2, "location": "mixer"}
RIFF = ("note=1:4:48:0:96", "note=1:4:51:100:48")
OWN_STEPS = (("channel_set_step_sequence", {"index": 0, "steps": [1, 0, 1]}),)
LOUDER = (("mixer_set_volume", {"track": 3, "volume": 1}),)
SONG = (("transport_set_loop_mode", {"mode": "song"}),)
ADD = {"channel": 4, "clear_first": False}
ORANGE = "#FF8020"

CONNECTION = [
    Case("fl_ping", answer={"bridge_version": "0.1.0"}),
    Case("fl_reconnect", answer={"bridge_version": "0.1.0"}),
    Case("fl_bridge_info", answer={"tcp_port": 0, "api_modules": {1: "channels"}}),
    Case("fl_call_raw", {"action": "transport.setTempo", "params": {"bpm": 99}}, {"bpm": 99}, {"tempo": 99}),
    Case("tool_call", {"name": "transport_set_tempo", "arguments": {"bpm": 99}}, {"bpm": 99}, {"tempo": 99}),
    Case("tool_search", {"query": "send level"}, {"tools": {0: {"name": "mixer_set_send_level"}}}),
    Case("fl_events", answer={"transport": {"is_playing": True}}, given=("play",)),
    Case(
        "fl_batch", {"calls": [{"tool": "transport_set_tempo", "arguments": {"bpm": 99}}]}, {}, {"tempo": 99}
    ),
    Case("checkpoint_list", answer={"checkpoints": {0: {"name": "mixer_set_volume"}}}, given=LOUDER),
    Case(
        "project_overview",
        answer={"channels": {4: {"name": "Bass"}}, "patterns": [{"has_notes": True, "channels": [4]}]},
        given=RIFF,
    ),
    Case("fl_doctor", answer={"checks": {0: {"name": "Folder", "ok": True}}}),
]

TRANSPORT = [
    Case("transport_status", answer={"is_playing": False, "loop_mode": "pattern", "bpm": 140}),
    Case("transport_play", {}, {"is_playing": True}, {"transport": {"playing": True}}),
    Case("transport_play", {}, {"before": True}, {"transport": {"playing": True}}, given=("play",)),
    Case("transport_play", {}, {}, {"transport": {"playing": True}}, given=("edison=focused",)),
    Case(
        "transport_stop", {}, {"stopped": True}, {"transport": {"playing": False, "tick": 0}}, given=("play",)
    ),
    Case("transport_record", {}, {"is_recording": True}, {"transport": {"recording": True}}),
    Case("transport_set_position", {"position": 2}, {"position_bars": 2}, {"transport": {"tick": 768}}, SONG),
    Case(
        "transport_set_position", {"position": 3, "unit": "seconds"}, {}, {"transport": {"tick": 672}}, SONG
    ),
    Case("transport_jog", {"steps": 3}, {"steps": 3}, {"transport": {"tick": 72}}),
    Case(
        "transport_song_length", answer={"ticks": 6144, "bars": 16, "steps": 256, "seconds": approx(27.429)}
    ),
    Case(
        "transport_set_loop_mode",
        {"mode": "song"},
        {"before": "pattern"},
        {"transport": {"loop_mode": "song"}},
    ),
    Case(
        "transport_set_playback_speed",
        {"speed": 2},
        {},
        {"transport": {"speed": 2}},
        verified=False,
        restores=False,
    ),
    Case(
        "transport_set_tempo",
        {"bpm": 87.5},
        {"bpm": 87.5, "before": 140},
        {"tempo": 87.5, "stale_controls": []},
    ),
    Case(
        "transport_tap_tempo",
        effect={"journal": {-1: {"arguments": [106, 1]}}},
        given=(("transport_tap_tempo", {}),),
        verified=None,
    ),
    Case(
        "transport_set_time_signature",
        {"numerator": 7, "denominator": 8},
        {"after": "7/8"},
        {"meter": [7, 8]},
    ),
    Case("transport_toggle_metronome", {}, {"after": True}, {"transport": {"metronome": True}}),
    Case(
        "transport_toggle_countdown_before_recording", {}, {"after": True}, {"transport": {"precount": True}}
    ),
    Case("arrangement_play_time", answer={"position_bars": 0.25}, given=(("transport_jog", {"steps": 4}),)),
    Case("arrangement_jump_marker", {}, {"after": 2}, {"transport": {"tick": 768}}, ("marker=768:Drop",)),
]

PATTERNS = [
    Case("pattern_count", answer={"count": 2}, given=("pattern-name=7:Chorus",)),
    Case(
        "pattern_list",
        answer={"patterns": [{"index": 1}, {"index": 7, "length_steps": 16}]},
        given=("pattern-name=7:B",),
    ),
    Case("pattern_current", answer={"index": 3, "name": "Pattern 3"}, given=("pattern=3",)),
    Case(
        "pattern_find_by_name",
        {"name": "chorus"},
        {"index": 7, "name": "Chorus"},
        given=("pattern-name=7:Chorus",),
    ),
    Case("pattern_select", {"index": 9}, {"selected": 9}, {"current_pattern": 9}),
    Case("pattern_jump_to_next", {}, {"index": 2}, {"current_pattern": 2}),
    Case("pattern_jump_to_previous", {}, {"index": 2}, {"current_pattern": 2}, ("pattern=3",)),
    Case(
        "pattern_create",
        {"name": "Drop"},
        {"index": 2},
        {"current_pattern": 2, "patterns": [{"name": "Drop"}]},
    ),
    Case(
        "pattern_rename",
        {"index": 4, "name": "Verse"},
        {"name": "Verse"},
        {"patterns": {-1: {"number": 4, "name": "Verse"}}},
    ),
    Case(
        "pattern_set_color",
        {"index": 4, "color": "rgb(255,128,32)"},
        {"color": ORANGE},
        {"patterns": {-1: {"number": 4, "color": ORANGE}}},
    ),
    Case(
        "pattern_clone",
        {"index": 1, "new_name": "B"},
        {"new_index": 2, "name": "B"},
        {"notes": {3: {"pattern": 2}}},
        RIFF,
        restores=False,
    ),
    Case(
        "pattern_set_length",
        {"index": 1, "bars": 2},
        {"length_steps": 32},
        {"patterns": [{"steps": 32}]},
        RIFF,
    ),
]

CHANNELS = [
    Case("channel_count", answer={"count": 8}),
    Case("channel_count", {"global_count": False}, {"count": 4}, given=("group=last-four",)),
    Case("channel_all", answer={"channels": {7: {"name": "Keys", "fx_track": 8}}}),
    Case("channel_info", BASS, {"name": "Bass", "volume": 0.78125, "is_muted": False, "type": 2}),
    Case("channel_selected", answer={"channel": {"name": "Lead"}}, given=("channel=5",)),
    Case("ui_selected_channel", answer={"channel": None}, given=("channel=none",)),
    Case("channel_select", BASS, {"before": [0], "after": [4]}, {"selected_channel": 4}),
    Case(
        "channel_select",
        BASS | {"exclusive": False},
        {},
        {"channel_details": {0: {"selected": True}, 4: {"selected": True}}},
    ),
    Case("channel_set_volume", BASS | {"volume": 0}, {"volume": 0, "volume_db": -144}, channel(volume=0)),
    Case("channel_set_pan", BASS | {"pan": -0.5}, {"pan": -0.5}, channel(pan=-0.5)),
    Case(
        "channel_set_pitch", BASS | {"semitones": -1.5}, {"pitch_semitones": -1.5}, channel(pitch_cents=-150)
    ),
    Case("channel_mute", BASS, {"is_muted": True}, channel(muted=True)),
    Case("channel_solo", BASS, {"is_solo": True}, channel(solo=True)),
    Case("channel_set_name", BASS | {"name": 'Bäss "1"\n🎸'}, {}, channel(name='Bäss "1"\n🎸')),
    Case("channel_set_color", BASS | {"color": "#ff8020"}, {"color": ORANGE}, channel(color=ORANGE)),
    Case("channel_route_to_mixer", BASS | {"mixer_track": 12}, {"before": 5}, channel(mixer_track=12)),
    Case("mixer_link_to_channel", {"channel": 4, "track": 12}, {"track": 12}, channel(mixer_track=12)),
    Case(
        "channel_trigger_note",
        BASS | {"note": 60, "duration_ms": 20},
        {"triggered": True},
        {"sounding": [], "journal": {-2: {"arguments": [4, 60, 100]}}},
        verified=False,
    ),
    Case("channel_get_grid_bit", {"index": 0, "position": 2}, {"value": True}, given=OWN_STEPS),
    Case("channel_set_grid_bit", {"index": 0, "position": 5, "value": True}, {"value": True}, steps(5)),
    Case("channel_set_grid_bit", {"index": 0, "position": 0, "value": False}, {}, steps(2), OWN_STEPS),
    Case(
        "channel_get_step_sequence",
        {"index": 0, "pattern": 2},
        {"steps": [0, 1] + [0] * 14},
        given=("note=2:0:60:24:0",),
    ),
    Case(
        "channel_set_step_sequence",
        {"index": 0, "steps": [1, 0, 0, 1], "pattern": 3},
        {"written": 4},
        steps(0, 3, pattern=3),
    ),
    Case("channel_clear_step_sequence", {"index": 0}, {"cleared": 2}, steps(), OWN_STEPS),
    Case(
        "channel_quick_quantize",
        BASS,
        {},
        notes((48, 0, 96), (51, 96, 48)),
        RIFF,
        verified=None,
        restores=None,
    ),
    Case(
        "gen_emit_drum_pattern_step_seq",
        {"channel_map": {"kick": 0}, "style": "four_on_floor"},
        {},
        steps(0, 4, 8, 12),
    ),
]

MIXER = [
    Case("mixer_count", answer={"count": 17}, given=("inserts=16",)),
    Case(
        "mixer_all_tracks",
        answer={"tracks": [{"index": index} for index in (*range(9), 12)]},
        given=("fader=12:0.5",),
    ),
    Case(
        "mixer_track_info",
        {"track": 5},
        {"volume_db": approx(0), "fx_slots": {2: {"name": "Fruity Reeverb 2"}}},
    ),
    Case("mixer_select", {"track": 3}, {"selected": 3}, {"current_track": 3}),
    Case(
        "mixer_set_volume",
        {"track": 3, "volume": 0.5},
        {"volume_db": approx(-9.18, abs=0.01)},
        track(volume=0.5),
    ),
    Case("mixer_set_pan", {"track": 3, "pan": 1}, {"pan": 1}, track(pan=1)),
    Case("mixer_set_stereo_separation", {"track": 3, "separation": -0.5}, {}, track(stereo_separation=-0.5)),
    Case("mixer_mute", {"track": 3, "muted": True}, {"is_muted": True}, track(muted=True)),
    Case("mixer_solo", {"track": 3}, {"is_solo": True}, track(solo=True)),
    Case("mixer_arm", {"track": 3}, {"is_armed": True}, track(armed=True)),
    Case("mixer_set_name", {"track": 3, "name": "Hats"}, {"name": "Hats"}, track(name="Hats")),
    Case("mixer_set_color", {"track": 3, "color": ORANGE}, {"color": ORANGE}, track(color=ORANGE)),
    Case("mixer_route", {"src_track": 3, "dst_track": 9}, {"active": True}, track(sends={"9": 0.8})),
    Case(
        "mixer_set_send_level",
        {"src_track": 3, "dst_track": 9, "level": 0.25},
        {"before": None},
        track(sends={"9": 0.25}),
    ),
    Case("mixer_fx_slots", {"track": 0}, {"slots": {0: {"valid": False}, 9: {"name": "Fruity Limiter"}}}),
    Case("mixer_get_eq", {"track": 3}, {"band_count": 3, "bands": {2: {"band": 2, "gain": 0}}}),
    Case(
        "mixer_set_eq_band",
        {"track": 3, "band": 1, "gain": 0.5, "frequency": 5000},
        {"bands": {1: {"gain": 0.5}}},
        track(eq={1: {"db": 9, "hz": approx(5000, abs=10)}}),
    ),
    Case("mixer_set_eq_band", {"track": 3, "band": 0, "frequency": 1}, {}, track(eq={0: {"frequency": 1}})),
]

PLUGINS = [
    Case("plugin_is_valid", {"index": 0}, {"valid": False}),
    Case("plugin_name", REVERB, {"name": "Fruity Reeverb 2"}),
    Case("plugin_param_count", LEAD, {"count": 4240}),
    Case(
        "plugin_params",
        LEAD | {"limit": 4},
        {"params": {3: {"idx": 700, "value_string": "50%"}}, "next_offset": 4000},
    ),
    Case("plugin_find_param", LEAD | {"name_contains": "FILTER"}, {"matches": [{"idx": 1}, {"idx": 2}]}),
    Case("plugin_get_param", REVERB | {"param": 3}, {"value": 0.5, "value_string": "50%"}),
    Case(
        "plugin_set_param",
        BASS | {"param": 1, "value": 0.25},
        {"value_string": "25%"},
        {"plugins": {0: {"values": {"1": 0.25}}}},
    ),
    Case("plugin_preset_count", BASS, {"count": 4}),
    Case("plugin_next_preset", BASS, {"after": "Soft"}, {"plugins": {0: {"preset": 1}}}),
    Case("plugin_prev_preset", BASS, {"after": "Wide"}, {"plugins": {0: {"preset": 3}}}),
    Case(
        "plugin_set_preset",
        BASS | {"preset": 2},
        {"after": "Bright"},
        {"plugins": {0: {"preset": 2}}},
        (("plugin_set_param", BASS | {"param": 1, "value": 0.1}),),
    ),
    Case("plugin_show_editor", BASS, {"after": True}, {"windows": {"editors": [{"index": 4}]}}),
    Case("plugin_list_mixer_track", {"track": 5}, {"slots": {0: {"valid": True, "param_count": 5}}}),
]

PLAYLIST = [
    Case("playlist_track_count", answer={"count": 500}),
    Case(
        "playlist_all_tracks",
        answer={"tracks": [{"index": 2}]},
        given=(("playlist_set_track_name", {"track": 2, "name": "A"}),),
    ),
    Case("playlist_track_info", {"track": 500}, {"name": "Track 500", "height": None}),
    Case(
        "playlist_set_track_name",
        {"track": 2, "name": "Drums"},
        {"name": "Drums"},
        {"playlist": [{"name": "Drums"}]},
    ),
    Case("playlist_set_track_color", {"track": 2, "color": ORANGE}, {}, {"playlist": [{"color": ORANGE}]}),
    Case(
        "playlist_mute_track", {"track": 2}, {"is_muted": True}, {"playlist": [{"number": 2, "muted": True}]}
    ),
    Case(
        "playlist_solo_track",
        {"track": 2},
        {"is_solo": True},
        {"playlist": {1: {"number": 3, "muted": True}}},
    ),
    Case(
        "playlist_refresh",
        answer={"note": "Nothing needed refreshing: FL Studio redraws the Playlist by itself."},
    ),
    Case(
        "playlist_list_markers",
        answer={"markers": [{"name": "A"}, {"name": "B"}]},
        given=("marker=0:A", "marker=9:B"),
    ),
    Case(
        "playlist_add_marker",
        {"position_bars": 2, "name": "Drop"},
        {"name": "Drop #2"},
        {"markers": {1: {"tick": 768}}},
        ("marker=0:Drop",),
        restores=False,
    ),
]

AUTOMATION = [
    Case(tool, arguments, {"points": 2}, effect, restores=False)
    for tool, arguments, effect in [
        ("automation_record_tempo", {"points": ramp(100, 180, "bpm")}, recorded("tempo", 100, 180)),
        (
            "automation_record_channel_volume",
            {"channel": 4, "points": ramp(0, 1)},
            recorded("channel 4 volume", 0, 1),
        ),
        (
            "automation_record_channel_pan",
            {"channel": 4, "points": ramp(-1, 0.5)},
            recorded("channel 4 pan", -1, 0.5),
        ),
        (
            "automation_record_mixer_volume",
            {"track": 3, "points": ramp(0.2, 0.6)},
            recorded("mixer 3 volume", 0.2, 0.6),
        ),
        (
            "automation_record_plugin_param",
            {"channel": 5, "param": 3, "slot": 2, "location": "mixer", "points": ramp(0.1, 0.9)},
            recorded("mixer 5 slot 2 parameter 3", 0.1, 0.9),
        ),
        (
            "automation_record_plugin_param",
            {"channel": 4, "param": 1, "points": ramp(0.1, 0.9)},
            recorded("channel 4 parameter 1", 0.1, 0.9),
        ),
    ]
]

PROJECT = [
    Case(
        "project_metadata",
        answer={"tempo": 140, "ppq": 96, "ppb": 384, "channel_count": 8, "selected_channel": 0},
    ),
    Case("project_version", answer={"version_int": approx(32, abs=13)}),
    Case("project_save", {}, {"before": True, "after": False}, {"changed": False}, LOUDER, restores=False),
    Case("project_undo", {}, {}, track(volume=0.8), LOUDER, restores=False),
    Case("project_redo", {}, {}, track(volume=1), (*LOUDER, ("project_undo", {})), restores=False),
    Case("project_undo_history", answer={"last": 1}, given=(*LOUDER, ("project_undo", {}))),
    Case(
        "project_save_undo",
        {"name": "Before the drop"},
        {"checkpoint": approx(5000, abs=5000)},
        verified=None,
    ),
    Case(
        "ui_focused_window", answer={"focused_window": "channel_rack", "window_id": 1, "in_popup_menu": False}
    ),
    Case(
        "ui_show_window",
        {"name": "mixer"},
        {"shown": "mixer"},
        {"windows": {"visible": [0, 1, 3], "focused": 0}},
    ),
    Case(
        "ui_show_window",
        {"name": "mixer", "focus": False},
        {},
        {"windows": {"visible": [0, 1, 3], "focused": 1}},
    ),
    Case("ui_hide_window", {"name": "piano_roll"}, {"hidden": "piano_roll"}, {"windows": {"visible": [1]}}),
    Case("ui_hint", {"message": "Hello"}, {}, {"hint": "Hello"}),
    Case(
        "ui_open_piano_roll_for_channel",
        {"channel": 5, "pattern": 2},
        {},
        {"windows": {"roll_channel": 5}, "current_pattern": 2},
    ),
    Case("ui_scroll_to_channel", {"channel": 6}, {}, {"windows": {"scrolled_to": {"1": 6}}}, verified=False),
]

PIANO_ROLL = [
    Case(
        "piano_roll_read",
        {"channel": 4},
        {
            "state": {
                "noteCount": 2,
                "notes": {0: {"midi": 48, "duration_bars": 0.25, "duration_quarters": 1, "pan": 0}},
            }
        },
        given=RIFF,
    ),
    Case(
        "piano_roll_read",
        {"channel": 4, "format": "notation", "bars": "1", "pitches": "C3"},
        {"notation": "1|1 C3 1/4 v100", "count": 1},
        given=RIFF,
    ),
    Case(
        "piano_roll_add_notes",
        ADD
        | {"notes": [{"midi": 60, "time_bars": 1.5, "duration_bars": 0.25, "velocity": 0.5, "pan": -0.5}]},
        {"count": 1},
        {"notes": [{"channel": 4, "number": 60, "time": 576, "length": 96, "velocity": 0.5, "pan": 0.25}]},
    ),
    Case(
        "piano_roll_add_chord", {"midi_notes": [60, 64], "channel": 4}, {}, notes((60, 0, 384), (64, 0, 384))
    ),
    Case(
        "piano_roll_add_arpeggio",
        {"midi_notes": [60, 64], "direction": "down", "channel": 4},
        {},
        notes((64, 0, 96), (60, 96, 96)),
    ),
    Case(
        "piano_roll_add_notes",
        {"channel": 4, "notation": "2|3 C4 1/4 v64 pan=-0.5 muted 3|1 Eb4 step"},
        {"count": 2},
        {"notes": [{"time": 576, "velocity": 0.5, "pan": 0.25, "muted": True}, {"number": 63, "length": 0}]},
    ),
    Case(
        "piano_roll_copy",
        {"channel": 4, "bars": "1", "pitches": "D3-B3", "to_bar": 3, "times": 2, "semitones": 1},
        {"added": 2},
        notes((48, 0, 96), (51, 100, 48), (52, 868, 48), (52, 1252, 48)),
        RIFF,
    ),
    Case("piano_roll_clear", {"channel": 4}, {"before": 2, "after": 0}, notes(), RIFF),
    Case(
        "piano_roll_delete_notes",
        {"channel": 4, "notes": [{"midi": 51, "time_bars": 0.26}]},
        {},
        notes((48, 0, 96)),
        RIFF,
    ),
    Case(
        "piano_roll_transpose",
        {"channel": 4, "semitones": -12},
        {"changed": 2},
        notes((36, 0, 96), (39, 100, 48)),
        RIFF,
    ),
    Case(
        "piano_roll_quantize",
        {"channel": 4, "strength": 0.5},
        {"changed": 1},
        notes((48, 0, 96), (51, 98, 48)),
        RIFF,
    ),
    Case(
        "piano_roll_humanize",
        {"channel": 4, "seed": 1},
        {"seed": 1, "changed": 2},
        {"notes": {1: {"time": approx(100, abs=8)}}},
        RIFF,
    ),
    Case(
        "piano_roll_duplicate",
        {"channel": 4, "source_time_bars": 0.25, "length_bars": 1, "dest_time_bars": 2},
        {"changed": 1},
        notes((48, 0, 96), (51, 100, 48), (51, 772, 48)),
        RIFF,
    ),
]

GENERATORS = [
    Case("gen_list_scales", answer={"scales": {0: "major", 12: "chromatic"}}),
    Case("gen_list_chord_qualities", answer={"qualities": {0: "maj", 13: "min6"}}),
    Case("gen_list_progressions", answer={"progressions": {0: "I-V-vi-IV"}}),
    Case("gen_list_drum_patterns", answer={"patterns": {0: "four_on_floor", 7: "rock"}}),
    Case("gen_list_dnb_styles", answer={"styles": ["amen", "think", "modern", "halftime"]}),
    Case("gen_chord_notes", {"root": "A3", "quality": "min7", "inversion": 1}, {"notes": [60, 64, 67, 69]}),
    Case("gen_scale_notes", answer={"notes": [60, 62, 63, 65, 67, 68, 70]}),
    Case(
        "gen_emit_chord_progression",
        ADD | {"progression": "I-vi"},
        {},
        notes(*((midi, 0, 384) for midi in (60, 64, 67)), *((midi, 384, 384) for midi in (69, 72, 76))),
    ),
    Case(
        "gen_emit_bassline",
        ADD | {"progression": "i-V", "pattern_style": "root"},
        {},
        notes((36, 0, 384), (43, 384, 384)),
    ),
    Case(
        "gen_emit_melody",
        ADD | {"seed": 7, "length_bars": 1},
        {"seed": 7, "count": 4},
        {"notes": {3: {"time": 288}}},
    ),
    Case(
        "gen_emit_arpeggio",
        ADD | {"length_bars": 1},
        {},
        notes((60, 0, 96), (63, 96, 96), (67, 192, 96), (60, 288, 96)),
    ),
    Case(
        "gen_emit_drum_pattern_notes",
        ADD | {"style": "house", "midi_map": {"kick": 24}, "step_bars": 0.0625},
        effect={"notes": {0: {"number": 24, "time": 0, "length": 24}}},
    ),
    Case(
        "gen_emit_dnb_groove",
        ADD,
        effect={"notes": {0: {"number": 36, "time": 0}, -1: {"time": approx(730, abs=38)}}},
    ),
    Case(
        "gen_chords",
        ADD | {"chords": "C Am"},
        {"key": "C major", "chords": "C Am"},
        notes(*((midi, 0, 384) for midi in (60, 64, 67)), *((midi, 384, 384) for midi in (60, 64, 69))),
    ),
    Case("gen_bass", ADD | {"chords": "C G", "style": "root"}, {}, notes((36, 0, 384), (31, 384, 384))),
    Case(
        "gen_melody",
        ADD | {"chords": "Am F C G", "seed": 1},
        {"seed": 1, "count": 13},
        {"notes": {0: {"number": 69, "time": 0}, -1: {"number": 67, "time": 1344}}},
    ),
    Case(
        "gen_drums",
        {"channel_map": {"kick": 0}, "style": "four_on_floor", "length_bars": 1},
        {"hits": {"kick": 4}},
        steps(0, 4, 8, 12),
    ),
    Case(
        "piano_roll_vary",
        {"channel": 4, "seed": 1},
        {"seed": 1},
        {"notes": {0: {"number": 33, "time": 0}, 1: {"channel": 4}}},
        ("note=1:4:33:0:384",),
    ),
    Case(
        "voice_notes_to_piano_roll",
        ADD
        | {"notes": [{"midi": 61, "start_sec": 0.52, "duration_sec": 0.45}], "quantize_grid_sec": 0.125}
        | {"scale_root": "C", "scale": "major", "transpose_semitones": 12},
        effect=notes((72, 96, 96)),
    ),
]

# A note that lasts the whole pattern, which peaks at -9 dBFS.
DRONE = ("note=1:4:48:0:384",)
COMPRESSOR = {"index": 5, "slot": 0, "location": "mixer"}

FLMCP_0_5 = [
    Case(
        "fl_introspect",
        {"module": "mixer", "search": "TRACKPEAK"},
        {"functions": [{"name": "mixer.getTrackPeaks"}]},
    ),
    Case(
        "fl_list_toolsets",
        answer={"groups": {"checkpoint": {0: "checkpoint_create"}}, "listed": {0: "project_overview"}},
    ),
    Case(
        "transport_recording_options",
        answer={"metronome": True, "countdown": False, "wait_for_input": False, "loop_record": False},
        given=(("transport_toggle_metronome", {}),),
    ),
    Case(
        "transport_set_recording_options",
        {"metronome": False, "countdown": True, "wait_for_input": True, "loop_record": True},
        {"loop_record": True, "before": {"loop_record": False}},
        {"transport": {"metronome": False, "precount": True, "wait_for_input": True, "loop_record": True}},
    ),
    Case(
        "transport_set_recording_options",
        {"toggle_overdub": True},
        effect={"transport": {"overdub": True}},
        verified=False,
        restores=False,
    ),
    Case(
        "pattern_clear",
        {"index": 2},
        {"channels": [0, 1], "before": 2, "after": 0},
        notes((48, 0, 96), (51, 100, 48)),
        (*RIFF, "note=2:0:60:24:0", "note=2:1:40:7:96"),
    ),
    Case("channel_get_swing", answer={"swing": 0}),
    Case("channel_set_swing", {"amount": 0.3}, {"before": 0}, {"swing": approx(0.3, abs=0.004)}),
    Case(
        "mixer_set_slot",
        {"track": 5, "slot": 2, "enabled": False, "mix": 0.25},
        {"name": "Fruity Reeverb 2", "enabled": False, "mix": 0.25, "before": {"enabled": True, "mix": 1}},
        {"mixer": {5: {"slots": {0: {"active": True, "mix": 1}, 2: {"active": False, "mix": 0.25}}}}},
    ),
    Case(
        "mixer_set_slots_enabled",
        {"track": 3, "enabled": False},
        {"before": True},
        track(slots_enabled=False),
    ),
    Case(
        "mixer_load_effect",
        {"track": 5, "plugin": "fruity delay 3"},
        {"slot": 1, "name": "Fruity Delay 3"},
        {"mixer": {5: {"slots": {1: {"plugin": "Fruity Delay 3", "active": True}}}}},
        restores=False,
    ),
    Case(
        "mixer_peaks",
        answer={
            "tracks": [{"track": 0}, {"track": 5, "left": approx(0.3548), "peak_db": -9, "clipping": False}]
        },
        given=(*DRONE, "play"),
    ),
    Case(
        "mixer_set_volume_db",
        {"track": 3, "db": -9.18},
        {"before": 0, "volume_db": approx(-9.18, abs=0.011), "clamped": False},
        track(volume=approx(0.5, abs=3e-4)),
    ),
    Case("mixer_set_volume_db", {"track": 3, "db": 12}, {"clamped": True}, track(volume=1), verified=False),
    Case(
        "mixer_peak_watch",
        {"seconds": 1},
        {"tracks": [{"track": 0}, {"track": 5, "peak_db": -9}]},
        {"transport": {"playing": False}},
        DRONE,
    ),
    Case(
        "mixer_diagnose",
        answer={"findings": [{"fault": "fader_high", "track": 3}], "fixes": [{"arguments": {"db": 0}}]},
        given=("fader=3:1",),
    ),
    Case(
        "mixer_routing",
        {"track": 9},
        {
            "tracks": [
                {"track": 3, "channels": [{"name": "Hat"}], "sends": [{"to": 0}, {"to": 9}]},
                {"track": 9},
            ]
        },
        given=(("mixer_route", {"src_track": 3, "dst_track": 9}),),
    ),
    Case(
        "plugin_search",
        {"query": "dynamics"},
        {"plugins": [{"name": "Fruity Compressor"}, {"kind": "effect"}]},
    ),
    Case(
        "plugin_set_param_value",
        COMPRESSOR | {"param": 0, "target": "-15 dB"},
        {
            "before": "-30.0 dB",
            "value_string": "-15.0 dB",
            "range": ["-0.0 dB", "-60.0 dB"],
            "clamped": False,
        },
        {"plugins": {6: {"values": {"0": 0.25}}}},
    ),
    Case("ui_show_picker", {"mode": "project"}, effect={"windows": {"picker": "project"}}, verified=False),
    Case("mixer_set_sidechain", {"src_track": 1, "dst_track": 5}),
    Case("mixer_remove_effect", {"track": 5, "slot": 0}),
]

UNSUPPORTED = [
    Case("pattern_delete", {"index": 1}),
    Case("playlist_list_clips"),
    Case("playlist_place_pattern", {"track": 1, "pattern": 1, "position_bars": 0}),
    Case("playlist_delete_clip", {"track": 1, "position_bars": 0}),
    Case("playlist_delete_marker", {"index": 0}),
    Case("arrangement_current"),
    Case("arrangement_list"),
    Case("arrangement_select", {"index": 0}),
    Case("project_new"),
    Case("project_open", {"path": "a.flp"}),
    Case("project_save_as", {"path": "a.flp"}),
    Case("project_render", {"path": "a.wav"}),
]

CASES = CONNECTION + TRANSPORT + PATTERNS + CHANNELS + MIXER + PLUGINS + PLAYLIST + AUTOMATION
CASES += PROJECT + PIANO_ROLL + GENERATORS + UNSUPPORTED
CASES += FLMCP_0_5
