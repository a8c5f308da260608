"""Nothing is reported that was not seen, nothing is lost, and the user stays where they were."""

import json

import pytest

from studio import Studio, wait_for

NOTE = {"midi": 60, "time_bars": 1, "duration_bars": 0.5}


def calls(*pairs):
    return [{"tool": tool, "arguments": arguments} for tool, arguments in pairs]


def place(fl):
    state = fl.state()
    selected = [channel["selected"] for channel in state["channel_details"]]
    return state["current_pattern"], selected, state["windows"]["visible"], state["windows"]["focused"]


def test_a_write_that_fl_drops_fails_and_one_that_it_clamps_is_not_verified():
    with Studio("ignore=mixer.setTrackVolume,channels.setGridBit") as fl:
        agent = fl.agent()
        dropped = agent.refused("not_applied", "mixer_set_volume", track=1, volume=0.5)
        assert (dropped["before"], dropped["after"], dropped["verified"]) == (0.8, 0.8, False)
        agent.refused("not_applied", "channel_set_step_sequence", index=0, steps=[1])
        clamped = agent("channel_set_pitch", index=4, semitones=7)
        assert (clamped["after"], clamped["verified"], len(clamped["warnings"])) == (2, False, 1)
        fl.user("write-back=lost")
        assert agent("piano_roll_add_notes", notes=[NOTE])["verified"] is False


def test_a_toggle_is_read_first():
    with Studio() as fl:
        agent = fl.agent()
        for _ in range(2):
            agent("mixer_arm", track=1, armed=True)
            agent("transport_set_loop_mode", mode="song")
            agent("playlist_mute_track", track=1, muted=True)
            agent("channel_solo", index=1, solo=True)
        assert len(fl.state()["journal"]) == 4


@pytest.mark.parametrize(
    ("rack", "key", "field"), [("channel", "index", "channel_details"), ("mixer", "track", "mixer")]
)
def test_leaving_a_solo_brings_the_earlier_mutes_back(rack, key, field):
    with Studio() as fl:
        agent = fl.agent()
        agent(f"{rack}_mute", **{key: 2})
        for strip in (4, 5, 5):
            assert agent(f"{rack}_solo", **{key: strip})["verified"]
        assert [index for index, strip in enumerate(fl.state()[field]) if strip["muted"]] == [2]


@pytest.mark.parametrize("switch", ["roll=reopens", "roll=sticky", "focus=ignored", "group=last-four"])
def test_work_elsewhere_restores_the_users_place_also_on_failure(switch):
    with Studio(switch, "pattern=3", "channel=6", "note=2:1:50:0:96", "note=5:4:50:0:96:selected") as fl:
        agent = fl.agent()
        agent("channel_select", index=7, exclusive=False)
        before = place(fl)
        agent("piano_roll_add_notes", notes=[NOTE], channel=4, pattern=2)
        assert (place(fl), fl.state()["windows"]["roll_channel"]) == (before, 6)
        agent("channel_set_step_sequence", index=1, steps=[0, 1], pattern=2)
        agent.refused("selection", "piano_roll_clear", channel=4, pattern=5)
        agent.refused("out_of_range", "channel_get_step_sequence", index=9, pattern=2)
        assert place(fl) == before
        assert (fl.notes(2, 4), fl.notes(2, 1)) == ([(60, 384, 192)], [(60, 24, 0)])


def test_reading_resources_changes_nothing():
    with Studio("note=4:1:50:0:96") as fl:
        agent = fl.agent()
        resources = agent.portal.call(agent.client.list_resources).resources
        assert [agent.read(str(resource.uri))["ok"] for resource in resources] == [True] * 7
        state = fl.state()
        assert (state["journal"], state["counts"].get("key_presses")) == ([], None)


def test_nothing_is_cleared_without_a_checkpoint():
    with Studio("note=1:0:50:0:96") as fl:
        agent = fl.agent()
        before = fl.project()
        fl.home.mkdir(exist_ok=True)
        (fl.home / "checkpoints").write_text("a file where the folder should be")
        agent.refused("io", "piano_roll_clear")
        agent.refused("io", "gen_emit_melody", channel=0)
        agent.refused("io", "channel_clear_step_sequence", index=0)
        fl.user("hotkey=denied")
        agent.refused("io", "gen_emit_melody", channel=0)
        assert fl.project() == before


def test_a_long_note_under_a_cleared_step_comes_back_through_another_process():
    with Studio("note=1:0:50:0:96", "note=1:0:53:0:200") as fl:
        before = fl.project()
        with fl.connected(fl.stdio()) as first:
            checkpoint = first("channel_set_step_sequence", index=0, steps=[0, 1])["checkpoint"]
        assert fl.notes(1, 0) == [(60, 24, 0)]
        assert fl.agent()("checkpoint_restore", checkpoint=checkpoint)["verified"]
        assert fl.project() == before


def test_where_a_roll_cannot_be_read_the_users_notes_are_not_cleared():
    with Studio("note=1:0:50:0:96", profile="21") as fl:
        agent = fl.agent()
        agent.refused("unsupported", "channel_clear_step_sequence", index=0)
        agent.refused("unsupported", "gen_emit_melody", channel=0, clear_first=True)
        assert fl.notes(1, 0) == [(50, 0, 96)]


def test_with_one_run_from_the_menu_a_replacement_is_still_saved_and_bars_are_right():
    with Studio("hotkey=unarmed", "user=attentive", "meter=6/8", "note=1:0:50:0:96") as fl:
        agent = fl.agent()
        result = agent("piano_roll_add_notes", notes=[NOTE], clear_first=True)
        assert (result["verified"], fl.notes(1, 0)) == (True, [(60, 288, 144)])
        agent("checkpoint_restore", checkpoint=result["checkpoint"])
        assert fl.notes(1, 0) == [(50, 0, 96)]


def test_a_restore_can_itself_be_taken_back_and_stays_out_of_another_project():
    with Studio() as fl:
        agent = fl.agent()
        first = agent("mixer_set_send_level", src_track=1, dst_track=2, level=0.25)["checkpoint"]
        agent("mixer_route", src_track=1, dst_track=0, enabled=False)
        changed = fl.project()
        undo = agent("checkpoint_restore", checkpoint=first)["checkpoint"]
        assert fl.state()["mixer"][1]["sends"] == {"0": 0.8}
        assert agent("checkpoint_restore", checkpoint=undo)["verified"]
        assert fl.project() == changed

        fl.user("load-project")
        agent.refused("project_changed", "checkpoint_restore", checkpoint=first)


def test_a_clone_that_renumbers_patterns_keeps_a_restore_off_the_wrong_one():
    with Studio("clone=inserts", "note=1:0:50:0:96", "note=2:0:70:0:96") as fl:
        agent = fl.agent()
        checkpoint = agent("piano_roll_transpose", semitones=1, channel=0, pattern=2)["checkpoint"]
        agent("pattern_clone", index=1)
        assert "renumbered" in " ".join(agent("checkpoint_restore", checkpoint=checkpoint)["not_restored"])
        assert (fl.notes(2, 0), fl.notes(3, 0)) == ([(50, 0, 96)], [(71, 0, 96)])


def test_a_batch_applies_whole_or_is_rolled_back_and_names_what_stays():
    with Studio("note=1:4:50:0:96") as fl:
        agent = fl.agent()
        before = fl.project()
        good = [
            ("transport_set_tempo", {"bpm": 99}),
            ("gen_emit_bassline", {"channel": 4}),
            ("channel_solo", {"index": 1}),
        ]
        bad = ("mixer_mute", {"track": 99})
        agent.refused("bad_arguments", "fl_batch", calls=calls(*good, ("mixer_mute", {"trak": 1})))
        assert fl.state()["journal"] == []

        failure = agent.refused("out_of_range", "fl_batch", calls=calls(*good, bad))
        assert (failure["failed_call"], failure["rolled_back"], fl.project()) == (3, True, before)
        marker = ("playlist_add_marker", {"position_bars": 1, "name": "Drop"})
        failure = agent.refused("out_of_range", "fl_batch", calls=calls(marker, *good, bad))
        assert not failure["rolled_back"] and "Drop" in failure["not_restored"][0]
        assert agent("fl_batch", calls=calls(*good))["verified"]


def test_a_seed_that_is_returned_gives_the_same_notes_again():
    with Studio() as fl:
        agent = fl.agent()
        agent("gen_emit_melody", channel=1, seed=agent("gen_emit_melody", channel=0)["seed"])
        assert fl.notes(1, 0) == fl.notes(1, 1) != []


def test_agents_share_the_link_and_go_on_when_its_owner_leaves():
    with Studio() as fl:
        with fl.connected(fl.stdio()) as first:
            first("fl_ping")
            second = fl.agent()
            both = [
                agent.start("piano_roll_add_notes", {"notes": [NOTE], "channel": n})
                for n, agent in enumerate((first, second))
            ]
            assert all(call.result().structured_content["verified"] for call in both)
        assert second("transport_set_tempo", bpm=99)["verified"]
        assert fl.notes(1, 0) == fl.notes(1, 1) == [(60, 384, 192)]


@pytest.mark.parametrize(("profile", "passes"), [("2026", True), ("21", False)])
def test_the_self_test_leaves_a_report_and_the_project_as_it_was(profile, passes):
    with Studio("note=1:0:50:0:96", "channel-name=0:Secret", profile=profile) as fl:
        before = fl.project()
        run = fl.humroll("fl", "doctor", "--self-test")
        assert (run.returncode == 0) is passes, run.stdout
        text = wait_for((fl.home / "self-test.json").read_text)
        outcomes = {trial["tool"]: trial["outcome"] for trial in json.loads(text)["self_test"]["trials"]}
        assert outcomes["channel_set_step_sequence"] == "ok" and "Secret" not in text
        assert outcomes["piano_roll_read"] == ("ok" if passes else "unsupported")
        assert fl.project() == before


def test_a_replacement_is_withdrawn_when_the_user_moves_to_another_roll():
    with Studio("hotkey=unarmed", "note=1:4:40:0:96", "note=1:5:70:0:96") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        before = fl.state()["notes"]
        call = fl.agent().start("piano_roll_add_notes", {"notes": [NOTE], "channel": 4, "clear_first": True})
        wait_for(lambda: 'JOB = ""' not in script.read_text())
        fl.user("channel=5")
        assert call.result().structured_content["code"] == "wrong_roll"
        assert fl.user("menu")["notes"] == before


def test_notes_that_land_in_another_roll_are_not_restored_into_the_chosen_one():
    with Studio("hotkey=denied", "note=1:4:40:0:96", "note=1:5:70:0:96") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        agent = fl.agent()
        call = agent.start("piano_roll_add_notes", {"notes": [NOTE], "channel": 4})
        wait_for(lambda: 'JOB = ""' not in script.read_text())
        fl.user("channel=5")
        fl.user("menu")
        assert agent("checkpoint_restore", checkpoint=call.result().structured_content["checkpoint"])[
            "not_restored"
        ]
        assert fl.notes(1, 4) == [(40, 0, 96)]


def test_steps_do_not_follow_the_user_into_another_pattern():
    with Studio("call-cost=300") as fl:
        call = fl.agent().start("channel_set_step_sequence", {"index": 0, "steps": [1] * 512})
        wait_for(lambda: fl.notes(1, 0))
        fl.user("pattern=2")
        assert (call.result().structured_content["code"], fl.notes(2, 0)) == ("pattern_changed", [])


def test_a_roll_that_a_selection_elsewhere_hides_is_not_taken_for_empty():
    with Studio("note=1:4:60:0:96") as fl:
        agent = fl.agent()
        off_the_grid = agent("piano_roll_add_notes", notes=[NOTE | {"time_bars": 0.01}], channel=6)
        fl.user("note=1:5:70:0:96:selected")
        agent.refused("selection", "piano_roll_read", channel=4)
        agent.refused("selection", "piano_roll_clear", channel=4)
        agent.refused("selection", "piano_roll_clear", channel=6)
        assert not agent("checkpoint_restore", checkpoint=off_the_grid["checkpoint"])["verified"]


def test_a_restore_keeps_the_notes_that_the_user_has_drawn():
    with Studio("note=1:0:40:0:96") as fl:
        agent = fl.agent()
        first = agent("gen_emit_bassline", channel=0)["checkpoint"]
        fl.user("note=1:0:71:10:96")
        agent("piano_roll_add_notes", notes=[NOTE])
        fl.user("note=1:0:72:20:96")
        assert agent("checkpoint_restore", checkpoint=first)["verified"]
        assert fl.notes(1, 0) == [(40, 0, 96), (71, 10, 96), (72, 20, 96)]


def test_a_note_drawn_on_one_of_our_steps_is_saved_before_it_is_cleared():
    with Studio("hotkey=unarmed", "user=attentive") as fl:
        agent = fl.agent()
        agent("channel_set_step_sequence", index=3, steps=[1])
        before = fl.user("note=1:3:72:0:192")["notes"]
        agent("checkpoint_restore", checkpoint=agent("channel_clear_step_sequence", index=3)["checkpoint"])
        assert fl.state()["notes"] == before


def test_steps_past_a_fixed_length_are_pointed_out_and_cleared():
    with Studio() as fl:
        agent = fl.agent()
        agent("pattern_set_length", index=1, bars=0.5)
        assert "8 steps" in agent("channel_set_step_sequence", index=0, steps=[1, 0] * 16)["warnings"][0]
        assert (agent("channel_clear_step_sequence", index=0)["cleared"], fl.notes(1, 0)) == (16, [])


def test_a_guessed_time_signature_is_not_written_back():
    with Studio("meter=6/8", "hotkey=unarmed", "empty-pattern=sixteen-steps") as fl:
        agent = fl.agent()
        change = agent("transport_set_time_signature", numerator=4, denominator=4)
        assert change["before"] is None
        assert agent("checkpoint_restore", checkpoint=change["checkpoint"])["not_restored"]
        assert fl.state()["meter"] == [4, 4]


def test_a_rollback_stops_and_disarms_what_the_batch_started():
    with Studio("write-back=lost", "note=1:0:40:0:96") as fl:
        batch = calls(("transport_record", {}), ("transport_play", {}), ("piano_roll_clear", None))
        assert fl.agent().refused("not_applied", "fl_batch", calls=batch)["rolled_back"]
        transport = fl.state()["transport"]
        assert not transport["playing"] and not transport["recording"]


def test_writes_that_are_sent_together_run_in_order():
    with Studio() as fl:
        agent = fl.agent()
        tempi = range(100, 120)
        for call in [agent.start("transport_set_tempo", {"bpm": bpm}) for bpm in tempi]:
            call.result()
        assert [edit["arguments"][1] for edit in fl.state()["journal"]] == [1000 * bpm for bpm in tempi]
