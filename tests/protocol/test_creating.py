"""What the operations do beyond the replay: files saved by hand, takes, what lasts, and what `read` gives."""

import array
import base64
import io
import json
import math
import subprocess
import wave

import pytest

from sandbox import script, step, synced

COUNTER = "state: #{ runs: 0 }"


def test_sync_takes_up_a_good_file_and_runs_on_past_a_bad_one(sandbox, humroll):
    document = sandbox.sketch / "sketch.toml"
    good = (
        document.read_text().replace("notes = 'in'", "notes = 'mine'")
        + "[nodes.mine]\nkernel = 'demo.a@1'\nnotes = 'in'\n"
    )
    document.write_text(good)
    rejected = synced(humroll)
    assert [event["kind"] for event in rejected["events"]] == ["rejected", "scene_rejected"]
    assert (rejected["error"]["node"], rejected["error"]["line"]) == ("mine", good.count("\n") - 1)
    assert humroll.pitches() == [60, 62, 64] and humroll("sync")["state"] == "rejected"
    assert humroll("document")["saved"]["text"] == good and humroll("status")["last_refusal"]["op"] == "sync"
    humroll.refused("changed_outside", "compose", text="format = 1")

    # As Notepad saves it.
    (sandbox.sketch / "a.rhai").write_text(script("emit(notes()[1])"), "utf-8-sig", newline="\r\n")
    assert synced(humroll)["state"] == "published" and humroll.pitches() == [62]
    assert humroll("sync")["state"] == "unchanged" and document.read_text() == good
    assert humroll("history")["versions"][0]["author"] == "Saved by hand"


def test_a_published_kernel_lasts_only_if_it_is_composed_or_in_a_snapshot(sandbox):
    humroll = sandbox.on_stdio().lane(60, 62)
    before = sandbox.files()
    for name in ("used", "loose"):
        humroll("publish", source=script("this.runs += 1; emit(notes()[1])", f"demo.{name}@1", COUNTER))
    assert sandbox.files() == before
    humroll("compose", edits=step("demo.used@1"))
    humroll("evaluate")
    humroll("pin", node="in")
    snapshot = humroll("snapshot")["path"]
    graph = humroll("graph")
    humroll("quit")
    assert sandbox.process.wait() == 0

    humroll = sandbox.on_stdio()
    assert humroll("kernel", kernel="demo.used@1")["origin"] == "saved" and humroll.pitches() == [62]
    assert not humroll("graph")["nodes"][0]["pinned"]
    humroll.refused("unknown_name", "kernel", kernel="demo.loose@1")
    humroll("restore", path=snapshot)
    assert (
        humroll("graph") == graph and humroll.pitches() == [62] and humroll("kernel", kernel="demo.loose@1")
    )


def test_state_is_committed_only_when_the_whole_evaluation_succeeds(humroll):
    humroll("publish", source=script("this.runs += 1; emit(notes())", "demo.a@1", COUNTER))
    humroll(
        "publish", source=script('this.runs += 1; if playhead() == 13.0 { throw "no" }', "demo.b@1", COUNTER)
    )
    humroll("compose", edits=step("demo.a@1", "a") + step("demo.b@1", "b", after="a"))
    humroll("evaluate")
    error = humroll.refused("kernel_failed", "evaluate", playhead=13)
    assert (error["node"], error["line"]) == ("b", 2)
    assert [node.get("state") for node in humroll("graph")["nodes"]] == [None, {"runs": 1}, {"runs": 1}]


def test_read_only_evaluates_without_effect(sandbox):
    humroll = sandbox.on_stdio().lane(60)
    humroll(
        "compose",
        documents=[
            {"path": "a.rhai", "text": script("this.runs += 1", declared=COUNTER)},
            {"edits": step("demo.a@1")},
        ],
    )
    humroll("quit")
    sandbox.process.wait()
    humroll = sandbox.on_stdio("serve", sandbox.sketch, "--read-only")
    before = sandbox.files()
    for op in "compose sync publish retire keep param pause pin unpin write reset snapshot restore".split():
        humroll.refused("read_only", op)
    assert not humroll("evaluate")["committed"] and humroll("graph")["nodes"][1]["state"] == {"runs": 0}
    assert humroll("status")["read_only"] and sandbox.files() == before


def test_sound_goes_out_and_comes_back_as_a_take_that_a_note_is_traced_to(sandbox, humroll):
    humroll(
        "write",
        node="in",
        notes=[{"start": at, "length": 0.8, "midi": midi} for at, midi in enumerate((57, 60, 64))],
    )
    (sandbox.folder / "hum.wav").write_bytes(base64.b64decode(humroll("read", format="wav")["data"]))
    (sandbox.folder / "tune.mid").write_bytes(base64.b64decode(humroll("read", format="midi")["data"]))
    assert sandbox.on_stdio("serve", "tune.mid").pitches() == [57, 60, 64]

    hummed = sandbox.on_stdio("serve", "hum.wav")
    [output] = hummed("graph")["outputs"]
    hummed("compose", edits=step("humroll.echo@1", after=output["node"], output=output["id"]))
    traces = [hummed("trace", index=index) for index in range(len(hummed.pitches()))]
    assert len(traces) > 3 and {round(trace["audio"]["sung_midi"]) for trace in traces} == {57, 60, 64}
    last = [trace for trace in traces if trace["steps"][0]["note"]["midi"] == 64][-1]
    assert (last["steps"][0]["node"], last["steps"][-1]["kernel"]) == ("step", "transcribe@1")
    assert last["audio"]["onset_s"] == pytest.approx(1.0, abs=0.05)


def test_a_sound_has_the_span_asked_for_within_its_limit(humroll):
    with wave.open(
        io.BytesIO(base64.b64decode(humroll("read", format="wav", **{"from": 2, "to": 6})["data"]))
    ) as sound:
        samples = array.array("h", sound.readframes(sound.getnframes()))
    assert len(samples) / 44100 == pytest.approx(2.25, abs=0.01)
    assert math.hypot(*samples[:20000]) > 100 * math.hypot(*samples[-20000:])
    humroll.refused("too_long", "read", format="wav", to=100_000)
    humroll.refused("no_display", "read", format="screen")


def test_a_picture_has_each_note_in_its_place(humroll):
    humroll("compose", edits=step("humroll.harmonise@1"))
    png = base64.b64decode(humroll("read", width=430, height=200)["data"])
    pixels = subprocess.run(["convert", "png:-", "rgb:-"], input=png, capture_output=True, check=True).stdout

    def rows(beat, colour):
        column = (pixels[3 * (y * 430 + 80 + 100 * beat) :][:3] for y in range(200))
        return [y for y, (red, green, blue) in enumerate(column) if colour(red, green, blue)]

    sung = [rows(beat, lambda red, _, blue: red > 3 * blue) for beat in range(4)]
    made = [rows(beat, lambda red, green, _: green > 2 * red) for beat in range(4)]
    assert sung[0][0] > sung[1][0] > sung[2][0] and sung[3] == made[3] == []
    assert made[0] == sung[2]  # The third above the first note is the last.


@pytest.mark.parametrize(
    "edit",
    [
        {"node": "in", "member": "key", "text": "F minor"},
        {"node": "in", "member": "bmp", "text": "90"},
        {"node": "inn", "member": "bpm", "text": "90"},
        {"node": "up", "text": "kernel = 'transpose'\nnotes = 'in'"},
        {"node": "echo", "text": "kernel = 'humroll.echo@1'\nnotes = 'in'\nrepeats = 9999"},
        {"output": "lead", "member": "notes", "text": "'im'"},
    ],
    ids=str,
)
def test_a_fix_is_accepted_as_it_is(humroll, edit):
    version = humroll("document")["version"]
    assert (
        humroll("compose", **humroll.attempt("compose", edits=[edit])["error"]["fix"])["version"] != version
    )


def test_a_wrong_extra_or_missing_field_is_named(humroll):
    for op in humroll("help")["operations"]:
        arguments = humroll("help", name=op)["arguments"]
        error = humroll.refused("bad_arguments", op, extra=1)
        assert (error["field"], error["fields"]) == ("extra", sorted(arguments["properties"]))
        for name in arguments.get("required", [])[:1]:
            error = humroll.refused("bad_arguments", op)
            assert (error["field"], error["expected"]) == (name, "string")
    error = humroll.refused("bad_arguments", "read", format="gif")
    assert error["field"] == "format" and '"png" or "notes"' in error["expected"]
    assert humroll.refused("bad_arguments", "compose", edits=[{"node": "in"}])["field"] == "edits[0].text"


def test_an_agent_leaves_a_test_that_runs_on_a_copy(sandbox, humroll):
    test = '> {"op": "graph"}\n< {"ok": {"outputs": [{"id": "lead"}]}}\n'
    test += '> {"op": "compose", "text": "format = 1"}\n'
    assert humroll.refused("bad_replay", "compose", path="tests/a.replay", text=test + "> oops")["line"] == 4
    humroll("compose", path="tests/a.replay", text=test)
    before = sandbox.files()
    assert (
        sandbox.run("replay", sandbox.sketch / "tests/a.replay").returncode == 0 and sandbox.files() == before
    )
    humroll("compose", text="format = 1")
    run = sandbox.run("replay", sandbox.sketch / "tests/a.replay")
    assert run.returncode == 1 and "At line 2, the reply.ok.outputs has 0 items, not 1" in run.stderr


def test_the_command_line_gives_the_same_help_and_its_examples_work(sandbox, humroll):
    for name in ("compose", "quantize@1", "humroll.strum@1", "Note", "emit", "script", "lane_send"):
        assert json.loads(sandbox.run("help", name, "--json").stdout) == humroll("help", name=name)
    assert (
        len(
            humroll("prepare", source=humroll("help", name="script")["example"], output="lead")["trial"][
                "notes"
            ]
        )
        == 6
    )
    (sandbox.folder / "a.replay").write_text(
        json.loads(sandbox.run("help", "replay", "--json").stdout)["example"]
    )
    assert sandbox.run("replay", "a.replay").returncode == 0
    assert humroll.refused("unknown_name", "help", name="scale_stpe")["similar"][0] == "scale_step"


def reopened(sandbox, humroll):
    humroll("quit")
    sandbox.process.wait()
    return sandbox.on_stdio()


def test_a_composed_kernel_is_kept_beside_a_saved_one_and_a_passing_one_is_warned_of(sandbox):
    humroll = sandbox.on_stdio().lane(60)
    saved = script("emit(notes())")
    newer = script("emit(note(0, 1, 70, 1))")
    humroll("compose", path="a.rhai", text=saved)
    humroll("publish", source=newer)
    humroll("compose", edits=step("demo.a@1"))
    humroll("publish", source=script(""))
    assert "published for this session" in humroll("status")["warnings"][0]
    humroll = reopened(sandbox, humroll)
    [warning] = humroll("status")["warnings"]
    assert humroll.pitches() == [70] and warning.startswith("a.rhai does not run as demo.a@1: kernels/kept/")


def test_a_pin_neither_hides_a_broken_script_nor_sticks(humroll):
    humroll("publish", source=script('if notes().len() == 1 { throw "one" } emit(notes())'))
    humroll("compose", edits=step("demo.a@1"))
    humroll("pin", node="step")
    humroll.refused("kernel_failed", "publish", source=script('throw "always"'))
    humroll.lane(50)("compose", edits=step("demo.a@1"))
    humroll("unpin")
    assert humroll.pitches() == [50] and "one" in humroll("status")["warnings"][0]


def test_a_step_that_fails_on_opening_is_told_of_and_blocks_only_evaluate(sandbox):
    humroll = sandbox.on_stdio().lane()
    humroll("compose", documents=[{"path": "a.rhai", "text": script("")}, {"edits": step("demo.a@1")}])
    (sandbox.sketch / "a.rhai").write_text(script('throw "broken"'))
    (sandbox.sketch / "a copy.rhai").write_text(script(""))
    (sandbox.sketch / "old.rhai").write_text("// déjà vu", "latin-1")
    humroll = reopened(sandbox, humroll)
    copy, latin, broken = humroll("status")["warnings"]
    assert copy.startswith("a copy.rhai") and "UTF-8" in latin and "broken" in broken
    assert broken in sandbox.run("send", sandbox.sketch).stderr
    assert humroll.refused("kernel_failed", "evaluate")["node"] == "step"
    humroll("write", node="in", notes=[{"start": 0, "length": 1, "midi": 50}])
    assert humroll.pitches() == [50]

    (sandbox.sketch / "a copy.rhai").unlink()
    (sandbox.sketch / "a.rhai").write_text(script("let = ;"))
    told = sandbox.run("send", sandbox.sketch).stderr
    assert (
        "warning: lead: a.rhai cannot be used, at line 2" in told and "the last version that worked" in told
    )


def test_a_rejected_file_gets_a_fix_too(sandbox, humroll):
    document = sandbox.sketch / "sketch.toml"
    document.write_text(document.read_text().replace("notes = 'in'", "notes = 'im'"))
    humroll("compose", **synced(humroll)["error"]["fix"])
    assert humroll("sync")["state"] == "unchanged" and humroll.pitches() == [60, 62, 64]


def test_a_failed_trial_gives_what_was_printed_and_what_was_meant(humroll):
    error = humroll.refused("kernel_failed", "prepare", source=script("print(7); emitt(1)"), output="lead")
    assert (error["printed"], error["similar"]) == (["7"], ["emit"]) and "bypass" not in error["message"]


def test_notes_are_read_by_span_and_a_pause_explains_a_missing_lane(humroll):
    assert [it["midi"] for it in humroll("read", format="notes", **{"from": 1, "to": 2})["notes"]] == [62]
    humroll("pause")
    humroll("compose", edits=[{"output": "new", "text": "notes = 'in'"}])
    assert "pause" in humroll.refused("unknown_lane", "read", output="new")["message"]


@pytest.mark.parametrize("arguments", [["missing.WAV"], ["missing", "--read-only"]])
def test_what_cannot_be_meant_as_a_new_sketch_makes_no_folder(sandbox, arguments):
    run = sandbox.run("serve", *arguments, input="")
    assert run.returncode == 1 and arguments[0] in run.stderr and not (sandbox.folder / arguments[0]).exists()


def test_help_in_words_lists_fields_and_params(sandbox):
    for name, word in [
        ("compose", "expect"),
        ("quantize", "swing"),
        ("Note", "velocity"),
        ("time.read", "key"),
    ]:
        assert word in sandbox.run("help", name).stdout
