"""Failures that users of other tools for FL Studio have reported, each as it would meet humroll.

The others are tested where their causes lie: a Documents folder that has moved and a Wine prefix in
app/link/src/folder.rs, a hidden loopback port in host/midi.rs, and a port's two directions in
test_jack_link.py.
"""

import pytest

from studio import Studio, wait_for

NOTE = {"midi": 60, "time_bars": 0, "duration_bars": 1}


def test_the_script_starts_where_threads_and_sockets_are_refused():
    with Studio(profile="2025") as fl:
        assert fl.agent()("fl_ping")["carrier"] == "files"


@pytest.mark.parametrize(
    "switch", ["sysex-in=OnSysEx", "sysex-in=OnMidiMsg", "bus=shared", "burst=1", "lost-midi=3"]
)
def test_where_files_are_refused_sysex_takes_over(switch):
    with Studio("files=refused", switch) as fl:
        agent = fl.agent()
        name = "音🎹" * 127
        assert agent("fl_ping")["carrier"] == "SysEx"
        assert agent("mixer_set_name", track=1, name=name)["verified"]
        assert fl.state()["mixer"][1]["name"] == name
        assert fl.state()["counts"].get("foreign_midi_swallowed") is None


@pytest.mark.parametrize("switch", ["output=unassigned", "sysex-out=dropped"])
def test_with_no_way_back_the_broken_link_is_named(switch):
    with Studio("files=refused", switch) as fl:
        assert "same port number" in fl.agent().refused("no_answer", "fl_ping")["message"]


def test_a_script_of_another_version_is_named_and_not_talked_to():
    with Studio() as fl:
        script = next(fl.data.rglob("device_humroll.py"))
        current = script.read_text()
        script.write_text(current.replace('SCRIPT_HASH = "', 'SCRIPT_HASH = "older'))
        fl.user("reload")
        script.write_text(current)
        assert "Restart FL" in fl.agent().refused("outdated", "transport_play")["message"]


@pytest.mark.parametrize("profile", ["20.9", "21"])
def test_the_script_loads_without_the_standard_library(profile):
    with Studio(profile=profile) as fl:
        assert fl.agent()("channel_set_name", index=1, name="Ünï")["verified"]


def test_the_piano_roll_script_needs_nothing_that_the_sandbox_refuses():
    with Studio("roll-imports=few", "stat=refused") as fl:
        assert fl.agent()("piano_roll_add_notes", notes=[NOTE])["verified"]


@pytest.mark.parametrize("profile", ["2024", "2026"])
def test_the_script_answers_busy_and_keeps_running(profile):
    with Studio("dialog=unforeseen", profile=profile) as fl:
        agent = fl.agent()
        agent.refused("busy", "transport_set_tempo", bpm=99)
        fl.user("dialog=none")
        assert agent("transport_set_tempo", bpm=99)["verified"]


def test_a_loading_project_is_given_no_work_and_no_flood():
    with Studio("files=refused") as fl:
        agent = fl.agent()
        fl.user("begin-load")
        agent.refused("busy", "mixer_all_tracks")
        assert fl.user("finish-load")["counts"]["sysex_during_load"] <= 3
        assert agent("mixer_all_tracks")["tracks"]


def test_the_doctor_passes_a_link_that_gets_no_idle_calls():
    with Studio("idle=never") as fl:
        assert all(check["ok"] for check in fl.agent()("fl_doctor")["checks"])


def test_an_edit_that_was_given_up_on_is_not_applied_by_a_later_run():
    with Studio("hotkey=unarmed") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        call = fl.agent().start("piano_roll_add_notes", {"notes": [NOTE]})
        wait_for(lambda: 'JOB = ""' not in script.read_text())
        call.cancel()
        wait_for(lambda: 'JOB = ""' in script.read_text())
        assert fl.user("menu")["notes"] == []


@pytest.mark.parametrize("files", ["own-folder", "refused"])
def test_a_call_does_not_run_in_two_copies_of_fl(files):
    with Studio("copies=2", f"files={files}") as fl:
        fl.agent().refused("two_copies", "transport_play")
        assert fl.state()["journal"] == []


@pytest.mark.parametrize("profile", ["20.9", "2026"])
def test_patterns_with_gaps_are_found_and_none_is_overwritten(profile):
    with Studio("note=2:0:60:0:24", "note=3:0:60:0:24", "note=9:0:60:0:24", profile=profile) as fl:
        agent = fl.agent()
        created = [agent("pattern_create")["index"] for _ in range(3)]
        assert len({1, 2, 3, 9, *created}) == 7
        assert agent("pattern_select", index=9)["verified"]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_the_prompt_on_arming_neither_spoils_automation_nor_leaves_it_armed(answer):
    with Studio("arm-prompt=on") as fl:
        call = fl.agent().start("automation_record_tempo", {"points": [{"time_bars": 0, "bpm": 99}]})
        wait_for(lambda: fl.state()["windows"]["prompt"])
        fl.user(answer)
        result = call.result().structured_content
        state = fl.state()
        assert (result["ok"], len(state["automation"])) == ((True, 1) if answer == "yes" else (False, 0))
        assert not state["transport"]["recording"]


@pytest.mark.parametrize("arguments", ["four-arguments", "five-arguments"])
def test_colours_volumes_and_parameters_are_read_true_in_any_group(arguments):
    with Studio("group=last-four", f"value-string={arguments}") as fl:
        agent = fl.agent()
        red = agent("channel_set_color", index=0, color="rgb(255,0,0)")
        assert red["color"] == fl.state()["channel_details"][0]["color"] == "#FF0000"
        assert red["volume"] == 0.78125
        assert agent("plugin_params", index=4)["params"][4]["value_string"] == "Square"


def test_an_fl_without_global_indices_refuses_a_grouped_rack():
    with Studio("group=last-four", profile="20.9") as fl:
        fl.agent().refused("grouped", "channel_mute", index=0)
        assert fl.state()["journal"] == []


def test_notes_do_not_land_on_the_wrong_instrument():
    with Studio("roll=sticky") as fl:
        agent = fl.agent()
        agent("channel_select", index=5)
        agent("piano_roll_add_notes", notes=[NOTE])
        fl.user("roll=stuck")
        agent.refused("wrong_roll", "piano_roll_add_notes", notes=[NOTE], channel=6)
        assert [note["channel"] for note in fl.state()["notes"]] == [5]


def test_a_denied_keystroke_is_no_success():
    with Studio("hotkey=denied", "user=attentive") as fl:
        result = fl.agent()("piano_roll_add_notes", notes=[NOTE])
        assert not result["verified"] and "not confirmed" in result["summary"]


def test_a_negative_index_never_reaches_fl_and_a_long_reply_arrives_whole():
    with Studio(profile="21") as fl:
        agent = fl.agent("--whole-results")
        agent.refused("out_of_range", "fl_call_raw", action="patterns.select", params={"index": -1})
        assert len(agent("mixer_all_tracks", include_empty=True)["tracks"]) == 126
        assert (fl.state()["crashed"], fl.state()["counts"].get("dropped_frames")) == (False, None)
