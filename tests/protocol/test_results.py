"""A finished sketch stays as it was: opening uses its saved results, until it is heard again.

No other engine is at hand, so the tests alter the saved results, which then stand for an earlier one's.
"""

import json
import shutil

import pytest

from stored import STORED, close, lanes_of, results, stamps

LEAD = "lane-1"


@pytest.fixture
def sketch(sandbox):
    """A sketch from before there were results, which has been opened once."""
    shutil.copytree(STORED / "sketch", sandbox.sketch)
    close(sandbox, sandbox.on_stdio())
    return sandbox.sketch


def alter(sketch, kind, owner, change):
    [path] = [path for path in results(sketch, kind) if json.loads(path.read_text())["owner"] == owner]
    saved = json.loads(path.read_text())
    change(saved["result"][kind])
    path.write_text(json.dumps(saved))


def hear_softly(sketch):
    alter(sketch, "voice", "transcribe-1", lambda notes: notes[0].update(velocity=0.125))


def first_note(humroll, lane=LEAD):
    return humroll("read", format="notes", output=lane)["notes"][0]


def test_an_old_sketch_is_heard_once_and_keeps_its_edits(sandbox, sketch):
    kinds = sorted(path.name.split("-")[0] for path in results(sketch))
    assert kinds == ["beat"] * 2 + ["script"] + ["take"] * 3 + ["tuning"] * 3 + ["voice"] * 2
    before = stamps(sketch)
    assert lanes_of(sandbox.on_stdio()) == json.loads((STORED / "notes.json").read_text())["opened"]
    assert stamps(sketch) == before


def test_results_of_format_1_are_found_under_the_same_digests_and_need_no_take(sandbox):
    shutil.copytree(STORED / "sketch", sandbox.sketch, ignore=shutil.ignore_patterns("takes"))
    shutil.copytree(STORED.with_name("results-1"), sandbox.sketch / "results")
    before = stamps(sandbox.sketch)
    assert lanes_of(sandbox.on_stdio()) == json.loads((STORED / "notes.json").read_text())["opened"]
    assert stamps(sandbox.sketch) == before


def test_opening_uses_the_saved_notes_tuning_and_beat(sandbox, sketch):
    humroll = sandbox.on_stdio()
    heard = first_note(humroll)
    close(sandbox, humroll)

    def raise_first(tuned):
        tuned["meant"][0][0] += 1

    def start_earlier(beat):
        beat["placement"]["anchors"][0][0] -= 0.25

    alter(sketch, "tuning", "tune-1", raise_first)
    alter(sketch, "beat", "place-1", start_earlier)
    humroll = sandbox.on_stdio()
    note = first_note(humroll)
    assert (note["midi"], note["start"]) == (heard["midi"] + 1, heard["start"] + 0.5)
    humroll("hear_again", output=LEAD)
    assert first_note(humroll) == heard
    close(sandbox, humroll)

    hear_softly(sketch)
    assert first_note(sandbox.on_stdio())["velocity"] == 0.125


def test_the_key_that_a_step_finds_in_a_midi_file_is_saved_too(sandbox, sketch):
    def move_key(tuned):
        tuned["tuning"]["keys"] = ["A major"]

    before = lanes_of(humroll := sandbox.on_stdio())["lane-3"]
    close(sandbox, humroll)
    alter(sketch, "tuning", "thirds", move_key)
    after = lanes_of(sandbox.on_stdio())["lane-3"]
    assert (before[1][2], after[1][2]) == (48, 49)


@pytest.mark.parametrize(
    "edit",
    [
        {"node": "transcribe-1", "member": "trim_end", "text": "2.0"},
        {"node": "transcribe-1", "member": "sensitivity", "text": "0.7"},
        {"param": "key", "member": "value", "text": "'auto'"},
        {"node": "place-1", "member": "bpm", "text": "90"},
        {"node": "quantize-1", "member": "grid", "text": "'1/4'"},
    ],
)
def test_a_setting_does_not_hear_the_take_anew(sandbox, sketch, edit):
    hear_softly(sketch)
    humroll = sandbox.on_stdio()
    humroll("compose", edits=[edit])
    assert first_note(humroll)["velocity"] == 0.125
    close(sandbox, humroll)
    assert first_note(sandbox.on_stdio())["velocity"] == 0.125
    assert len(results(sketch)) == 11


def test_a_result_outlasts_the_bypassing_or_renaming_of_its_node(sandbox, sketch):
    alter(sketch, "tuning", "tune-1", lambda tuned: tuned["meant"][0].__setitem__(0, 40))
    humroll = sandbox.on_stdio()
    humroll("compose", edits=[{"node": "tune-1", "member": "bypass", "text": "true"}])
    close(sandbox, humroll)
    document = sketch / "sketch.toml"
    document.write_text(document.read_text().replace("transcribe-1", "listen").replace("take-1 ", "hum "))
    document.write_text(document.read_text().replace('"take-1"', '"hum"'))
    (sketch / "takes/take-1.wav").unlink()

    humroll = sandbox.on_stdio()
    humroll("compose", edits=[{"node": "tune-1", "member": "bypass", "text": None}])
    assert first_note(humroll)["midi"] == 40 + 12


def test_hearing_again_keeps_edits_and_other_lanes_and_a_snapshot_brings_the_old_notes_back(sandbox, sketch):
    hear_softly(sketch)
    alter(sketch, "voice", "transcribe-2", lambda notes: notes[0].update(velocity=0.25))
    humroll = sandbox.on_stdio()
    humroll("compose", edits=[{"output": "second", "text": "notes = 'place-2'"}])
    path = humroll("snapshot")["path"]
    before = lanes_of(humroll)

    humroll("hear_again", output=LEAD)
    assert first_note(humroll)["velocity"] > 0.5 and lanes_of(humroll) == before
    assert first_note(humroll, "second")["velocity"] == 0.25
    close(sandbox, humroll)

    humroll = sandbox.on_stdio()
    assert first_note(humroll)["velocity"] > 0.5
    humroll("restore", path=path)
    assert first_note(humroll)["velocity"] == 0.125
    close(sandbox, humroll)
    assert first_note(sandbox.on_stdio())["velocity"] == 0.125


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: text.replace('"onset":', '"onset":-', 1),
        lambda text: text.replace('"format":1', '"format":0'),
    ],
)
def test_a_damaged_result_is_inferred_anew_with_a_warning(sandbox, sketch, damage):
    for path in results(sketch, "voice"):
        path.write_text(damage(path.read_text()))
    humroll = sandbox.on_stdio()
    assert [("is damaged" in warning) for warning in humroll("status")["warnings"]] == [True, True]
    assert lanes_of(humroll) == json.loads((STORED / "notes.json").read_text())["opened"]
    close(sandbox, humroll)
    assert sandbox.on_stdio()("status")["warnings"] == []


def test_a_result_of_a_later_format_is_refused_and_left_untouched(sandbox, sketch):
    results(sketch, "voice")[0].write_text('{"format": 2, "phrases": []}')
    before = stamps(sketch)
    run = sandbox.run("serve", sketch, input="")
    assert run.returncode == 1 and "Update humroll" in run.stderr, run
    assert stamps(sketch) == before


def test_a_program_cannot_write_a_result_and_the_users_files_beside_them_stay(sandbox, sketch):
    humroll = sandbox.on_stdio()
    humroll.refused("bad_path", "compose", path=f"results/{results(sketch)[0].name}", text="{}")
    humroll("compose", path="results/mix-notes.json", text="{}")
    humroll("hear_again", output=LEAD)
    assert (sketch / "results/mix-notes.json").read_text() == "{}"


def test_a_change_that_cannot_be_saved_leaves_the_results_as_they_were(sandbox, sketch):
    humroll = sandbox.on_stdio()
    before = sandbox.files()
    (sketch / "sketch.toml").chmod(0o444)
    assert "read-only" in humroll.refused("io", "param", name="key", value="C major")["message"]
    assert sandbox.files() == before
