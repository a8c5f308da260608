"""humroll removes only what humroll wrote, and computes no position from a guess."""

import signal
import subprocess

import pytest

from studio import HUMROLL, Studio, wait_for

DRAWN = (90, 7, 24)
HEARD = [{"midi": 60, "start_sec": start, "duration_sec": 0.25} for start in (0, 0.5, 1, 1.5)]
NOTE = {"midi": 60, "time_bars": 1, "duration_bars": 0.5}
REPLACING_TOOLS = {
    "gen_emit_chord_progression": {},
    "gen_emit_bassline": {},
    "gen_emit_melody": {"seed": 1},
    "gen_emit_arpeggio": {},
    "gen_emit_drum_pattern_notes": {},
    "gen_emit_dnb_groove": {},
    "gen_chords": {"chords": "Am"},
    "gen_bass": {"chords": "Am", "seed": 1},
    "gen_melody": {"chords": "Am", "seed": 1},
    "voice_notes_to_piano_roll": {"notes": HEARD},
}
# One note, of 96 ticks.
MIDI_FILE = bytes.fromhex("4d546864000000060000000100604d54726b0000000c00903040608030" + "00" + "00ff2f00")


def numbers(fl, channel=4):
    return {number for number, _, _ in fl.notes(1, channel)}


@pytest.mark.parametrize("tool", REPLACING_TOOLS)
def test_clear_first_left_out_replaces_only_what_humroll_wrote(tool):
    with Studio("note=1:4:90:7:24") as fl:
        agent = fl.agent()
        arguments = REPLACING_TOOLS[tool] | {"channel": 4}
        agent("piano_roll_add_notes", notes=[NOTE | {"midi": 100}], channel=4)
        assert agent(tool, **arguments, clear_first=False)["removed"] == 0
        assert agent(tool, **arguments)["verified"]
        assert numbers(fl) & {90, 100} == {90}
        assert agent(tool, **arguments, clear_first=True)["removed"] == 1
        assert 90 not in numbers(fl)


def test_every_tool_with_clear_first_leaves_the_producers_notes_by_default():
    with Studio() as fl:
        schemas = {
            tool.name: tool.input_schema["properties"].get("clear_first") for tool in fl.agent().tools()
        }
        defaults = {name: schema.get("default") for name, schema in schemas.items() if schema}
        assert len(defaults) == 16 and not any(defaults.values()), defaults


def test_a_note_of_humrolls_stays_its_own_when_transposed_and_the_producers_stays_theirs():
    with Studio("note=1:4:90:7:24") as fl:
        agent = fl.agent()
        agent("gen_emit_arpeggio", channel=4, root="C2")
        agent("piano_roll_transpose", semitones=1, channel=4)
        agent("voice_notes_to_piano_roll", notes=HEARD, channel=4)
        assert numbers(fl) == {60, 91}


@pytest.mark.parametrize("profile", ["2026", "21"])
def test_a_groove_replaces_humrolls_steps_and_not_the_producers(profile):
    with Studio("note=1:0:60:24:0", profile=profile) as fl:
        agent = fl.agent()
        groove = {"channel_map": {"kick": 0}}
        agent("gen_emit_drum_pattern_step_seq", **groove, style="trap")
        result = agent("gen_emit_drum_pattern_step_seq", **groove, style="four_on_floor")
        assert result["verified"] and "producer's" in result["warnings"][0]
        assert [time for _, time, _ in fl.notes(1, 0)] == [0, 24, 96, 192, 288]


def test_a_step_that_the_producer_turns_on_in_mid_call_stays_as_it_is():
    with Studio("hotkey=denied", "note=1:0:60:24:0") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        groove = {"channel_map": {"kick": 0}, "style": "four_on_floor"}
        call = fl.agent().start("gen_emit_drum_pattern_step_seq", groove)
        wait_for(lambda: 'JOB = ""' not in script.read_text())
        fl.user("note=1:0:60:96:0")
        fl.user("menu")
        assert call.result().structured_content["verified"]
        assert [note["time"] for note in fl.state()["notes"] if note["velocity"] == 100 / 128] == [24, 96]


def test_a_step_that_the_producer_has_turned_off_stays_off_when_the_groove_is_written_again():
    with Studio() as fl:
        agent = fl.agent()
        groove = {"channel_map": {"kick": 0}, "style": "four_on_floor"}
        agent("gen_emit_drum_pattern_step_seq", **groove)
        fl.user("delete 1 0 1")
        assert "stay off" in agent("gen_emit_drum_pattern_step_seq", **groove)["warnings"][0]
        assert [time for _, time, _ in fl.notes(1, 0)] == [0, 192, 288]
        agent("gen_emit_drum_pattern_step_seq", **groove, clear_first=True)
        assert len(fl.notes(1, 0)) == 4


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("channel_set_step_sequence", {"index": 4, "steps": [0, 1, 1]}),
        ("channel_set_step_sequence", {"index": 4, "steps": [1, 1, 1]}),
        ("channel_quick_quantize", {"index": 4}),
    ],
)
def test_a_restore_spares_the_notes_drawn_after_a_step_tool(tool, arguments):
    with Studio("note=1:4:40:0:96", "note=1:4:41:100:96") as fl:
        agent = fl.agent()
        checkpoint = agent(tool, **arguments)["checkpoint"]
        fl.user("note=1:4:72:24:24")
        assert agent("checkpoint_restore", checkpoint=checkpoint)["verified"]
        assert fl.notes(1, 4) == [(40, 0, 96), (72, 24, 24), (41, 100, 96)]


def test_a_restore_spares_the_notes_drawn_after_an_unconfirmed_send():
    with Studio("hotkey=denied", "user=attentive") as fl:
        agent = fl.agent()
        sent = agent("piano_roll_add_notes", notes=[NOTE], channel=4)
        fl.user("note=1:4:90:7:24")
        assert (
            not sent["verified"]
            and not agent("checkpoint_restore", checkpoint=sent["checkpoint"])["verified"]
        )
        assert fl.notes(1, 4) == [DRAWN]


def test_where_a_roll_cannot_be_read_a_restore_clears_no_step_once_the_producer_has_drawn():
    with Studio(profile="21") as fl:
        agent = fl.agent()
        checkpoint = agent("channel_set_step_sequence", index=4, steps=[1])["checkpoint"]
        before = fl.user("note=1:4:72:0:96")["notes"]
        assert not agent("checkpoint_restore", checkpoint=checkpoint)["verified"]
        assert fl.state()["notes"] == before


@pytest.mark.parametrize("tool", ["piano_roll_clear", "channel_quick_quantize"])
def test_a_restore_under_a_selection_in_another_channel_changes_nothing_and_says_so(tool):
    with Studio("note=1:4:40:5:96", "note=1:0:36:0:24") as fl:
        agent = fl.agent()
        checkpoint = agent(tool, **{"channel" if "roll" in tool else "index": 4})["checkpoint"]
        fl.user("note=1:4:90:7:24")
        before = fl.user("select 1 0 0")["notes"]
        restored = agent("checkpoint_restore", checkpoint=checkpoint)
        assert not restored["verified"] and "deselect" in restored["not_restored"][0]
        assert fl.state()["notes"] == before
        fl.user("deselect")
        assert agent("checkpoint_restore", checkpoint=checkpoint)["verified"]
        assert fl.notes(1, 4) == [(40, 5, 96), DRAWN]


@pytest.mark.parametrize("runs_before_the_kill", [0, 1])
def test_the_job_of_a_killed_sender_removes_nothing_from_another_roll(runs_before_the_kill):
    with Studio("hotkey=denied", "note=1:4:40:0:96", "note=1:5:70:0:96") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        before = fl.state()["notes"]
        (fl.folder / "a.mid").write_bytes(MIDI_FILE)
        command = [HUMROLL, "send", fl.folder / "a.mid", "--channel", "4", "--replace"]
        with subprocess.Popen(command, env=fl.environment, stderr=subprocess.DEVNULL) as sender:
            wait_for(lambda: 'JOB = ""' not in script.read_text())
            if runs_before_the_kill:
                fl.user("menu")
                wait_for(lambda: 'REMOVE = "0"' in script.read_text())
            sender.send_signal(signal.SIGKILL)
        fl.user("channel=5")
        assert fl.user("menu")["notes"] == before


def test_the_first_job_of_a_killed_sender_adds_nothing_to_another_roll():
    with Studio("hotkey=unarmed") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        (fl.folder / "a.mid").write_bytes(MIDI_FILE)
        command = [HUMROLL, "send", fl.folder / "a.mid", "--channel", "4"]
        with subprocess.Popen(command, env=fl.environment, stderr=subprocess.DEVNULL) as sender:
            wait_for(lambda: 'JOB = ""' not in script.read_text())
            sender.send_signal(signal.SIGKILL)
        fl.user("channel=5")
        assert fl.user("menu")["notes"] == []


def test_a_lane_that_an_agent_has_humanised_is_not_doubled_by_the_next_send():
    with Studio() as fl:
        (fl.folder / "a.mid").write_bytes(MIDI_FILE)
        fl.humroll("send", fl.folder / "a.mid", "--channel", "4")
        fl.agent()("piano_roll_humanize", channel=4, seed=1)
        varied = fl.state()["notes"]
        assert (
            "Your changes in FL to 1 note" in fl.humroll("send", fl.folder / "a.mid", "--channel", "4").stdout
        )
        assert fl.state()["notes"] == varied
        fl.humroll("send", fl.folder / "a.mid", "--channel", "4", "--transpose", "1")
        assert fl.notes(1, 4) == [(49, 0, 96)]


def test_what_the_job_of_a_killed_sender_removes_can_be_taken_back():
    with Studio("hotkey=denied", "note=1:4:40:0:96") as fl:
        script = next(fl.data.rglob("humroll.pyscript"))
        (fl.folder / "a.mid").write_bytes(MIDI_FILE)
        command = [HUMROLL, "send", fl.folder / "a.mid", "--channel", "4", "--replace"]
        with subprocess.Popen(command, env=fl.environment, stderr=subprocess.DEVNULL) as sender:
            wait_for(lambda: 'JOB = ""' not in script.read_text())
            fl.user("menu")
            wait_for(lambda: 'REMOVE = "0"' in script.read_text())
            sender.send_signal(signal.SIGKILL)
        fl.user("menu")
        assert numbers(fl) == {48}
        fl.user("hotkey=armed")
        run = fl.humroll("take-back")
        assert (run.stdout, fl.notes(1, 4)) == (
            "Took 1 note back from Bass, Pattern 1, and restored 1.\n",
            [(40, 0, 96)],
        )


@pytest.mark.parametrize("empty_pattern", ["one-bar", "sixteen-steps"])
@pytest.mark.parametrize("start", ["meter=6/8 hotkey=unarmed", "meter=6/4"])
def test_in_six_eight_notes_and_markers_land_in_their_places(start, empty_pattern):
    with Studio(*start.split(), "user=attentive", f"empty-pattern={empty_pattern}") as fl:
        agent = fl.agent()
        agent("fl_ping")
        fl.user("meter=6/8")
        agent("playlist_add_marker", position_bars=2, name="Drop")
        assert fl.state()["markers"] == [{"tick": 576, "name": "Drop"}]
        assert agent("pattern_set_length", index=2, bars=2)["length_steps"] == 24


@pytest.mark.parametrize("profile", ["2026", "21"])
def test_in_six_eight_sung_notes_keep_their_beats_and_are_not_doubled(profile):
    with Studio(
        "meter=6/8", "hotkey=unarmed", "user=attentive", "empty-pattern=sixteen-steps", profile=profile
    ) as fl:
        agent = fl.agent()
        for _ in range(2 if profile == "2026" else 1):
            agent("voice_notes_to_piano_roll", notes=HEARD, channel=4)
            assert [time for _, time, _ in fl.notes(1, 4)] == [0, 96, 192, 288]


def test_where_a_bars_length_cannot_be_known_nothing_is_placed_by_it():
    with Studio("meter=6/8", "empty-pattern=sixteen-steps", profile="21") as fl:
        agent = fl.agent()
        agent.refused("unsupported", "playlist_add_marker", position_bars=2)
        agent.refused("unsupported", "transport_set_position", position=2, unit="bars")
        agent.refused("unsupported", "automation_record_tempo", points=[{"time_bars": 1, "bpm": 99}])
        assert fl.state()["journal"] == []
