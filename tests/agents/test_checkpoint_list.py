"""checkpoint_list says what each checkpoint changed."""

from studio import Studio


def test_each_change_is_told_with_its_old_and_new_value():
    with Studio("note=1:4:48:0:96", "note=1:4:51:96:96") as fl:
        agent = fl.agent()
        roll = {"channel": 4, "pattern": 1}
        note = {"midi": 60, "time_bars": 1, "duration_bars": 0.5}
        faders = [{"tool": "mixer_set_volume", "arguments": {"track": 3, "volume": it}} for it in (0.6, 0.5)]
        mute = {"tool": "channel_mute", "arguments": {"index": 2}}
        pans = [{"tool": "mixer_set_pan", "arguments": {"track": it, "pan": 1}} for it in range(1, 11)]
        calls = [
            ("checkpoint_create", {"name": "Start"}, []),
            ("transport_set_tempo", {"bpm": 174.5}, ["Tempo: 140 to 174.5"]),
            ("channel_set_name", {"index": 4, "name": "Sub"}, ['Name of channel 4: "Bass" to "Sub"']),
            (
                "fl_batch",
                {"calls": [*faders, mute]},
                ["Fader of mixer track 3: 0.8 to 0.5", "Mute of channel 2: off to on"],
            ),
            ("fl_batch", {"calls": [mute, mute]}, []),
            ("piano_roll_add_notes", {"notes": [note], **roll}, ["Notes of channel 4 in pattern 1: 1 added"]),
            (
                "piano_roll_transpose",
                {"semitones": 1, **roll},
                ["Notes of channel 4 in pattern 1: 3 changed"],
            ),
            ("piano_roll_clear", roll, ["Notes of channel 4 in pattern 1: 3 removed"]),
            (
                "playlist_add_marker",
                {"position_bars": 1, "name": "Drop"},
                ['Cannot be restored: The marker "Drop"; delete it in FL Studio'],
            ),
            (
                "fl_batch",
                {"calls": pans},
                [*(f"Pan of mixer track {track}: 0 to 1" for track in range(1, 8)), "And 3 more"],
            ),
        ]
        told = {agent(tool, **arguments)["checkpoint"]: changes for tool, arguments, changes in calls}
        assert {it["id"]: it["changes"] for it in agent("checkpoint_list")["checkpoints"]} == told
