"""What outlasts the session: written notes, and kernels that are kept for every sketch."""

import json
import re
import shutil

import pytest

from sandbox import Client, Sandbox, script, step, synced
from stored import STORED, close

UP = "for note in notes() { note.midi += %d; emit(note); }"


@pytest.fixture
def humroll(sandbox: Sandbox) -> Client:
    """On stdio, where `quit` ends the process."""
    client: Client = sandbox.on_stdio().lane(60, 62, 64)
    return client


def restarted(sandbox: Sandbox, humroll: Client, sketch: str = "") -> Client:
    close(sandbox, humroll)
    client: Client = sandbox.on_stdio("serve", sketch or sandbox.sketch)
    return client


def test_written_notes_are_there_after_a_restart_and_in_an_export(sandbox: Sandbox, humroll: Client) -> None:
    version = humroll("document")["version"]
    humroll(
        "write", node="in", notes=[{"start": 1 / 3, "length": 0.1, "midi": 50, "porta": True, "color": 3}]
    )
    assert humroll("document")["version"] == version
    written = humroll("read", format="notes")
    humroll = restarted(sandbox, humroll)
    assert humroll("read", format="notes")["notes"] == written["notes"]
    assert sandbox.run("export", sandbox.sketch, "-o", "song.mid").returncode == 0
    assert sandbox.on_stdio("serve", "song.mid").pitches() == [50]


def test_a_snapshot_and_a_reset_last_too(sandbox: Sandbox, humroll: Client) -> None:
    snapshot = humroll("snapshot")["path"]
    humroll("reset", node="in")
    humroll = restarted(sandbox, humroll)
    assert humroll.pitches() == []
    humroll("restore", path=snapshot)
    assert restarted(sandbox, humroll).pitches() == [60, 62, 64]


def test_the_notes_of_an_old_snapshot_last_once_it_is_restored(sandbox: Sandbox) -> None:
    shutil.copytree(STORED / "sketch", sandbox.sketch)
    [notes] = json.loads((sandbox.sketch / "snapshots/1.json").read_text())["written"].values()
    humroll = sandbox.on_stdio()
    humroll("restore", path="snapshots/1.json")
    kept = restarted(sandbox, humroll)("read", format="notes", output="written")["notes"]
    assert len(kept) == len(notes) > 0


def test_damaged_notes_keep_no_sketch_shut_and_are_not_overwritten(sandbox: Sandbox, humroll: Client) -> None:
    file = sandbox.sketch / "sketch.notes.json"
    whole = file.read_bytes()
    file.write_bytes(whole[:-9] + b"\xff")
    humroll = restarted(sandbox, humroll)
    assert humroll.pitches() == [] and "sketch.notes.json" in humroll("status")["warnings"][0]
    humroll.refused("bad_document", "write", node="in", notes=[{"start": 0, "length": 1, "midi": 50}])
    file.write_bytes(whole)
    synced(humroll)
    assert humroll.pitches() == [60, 62, 64]


def test_a_kept_kernel_serves_other_sketches_which_then_need_it_no_more(
    sandbox: Sandbox, humroll: Client
) -> None:
    humroll("publish", source=script(UP % 12))
    humroll("keep", kernel="demo.a@1")
    humroll.refused("not_published", "keep", kernel="humroll.echo@1")
    humroll.refused("unknown_name", "keep", kernel="demo.b@1")

    other = restarted(sandbox, humroll, "other").lane(60)
    assert other("kernel", kernel="demo.a@1")["origin"] == "kept"
    assert "forget" in other.refused("not_published", "retire", kernel="demo.a@1")["message"]
    other("compose", edits=step("demo.a@1"))
    assert other.pitches() == [72]

    third = restarted(sandbox, other, "third")
    third("publish", source=script(UP % 7))
    third("keep", kernel="demo.a@1")
    other = restarted(sandbox, third, "other")
    assert other.pitches() == [72]
    other("keep", kernel="demo.a@1", forget=True)
    assert other.pitches() == [72]
    restarted(sandbox, other, "fourth").refused("unknown_name", "kernel", kernel="demo.a@1")
    set_aside = {file.read_text() for file in (sandbox.folder / "home/kernels/replaced").iterdir()}
    assert set_aside == {script(UP % 12), script(UP % 7)}


def test_a_document_written_by_hand_may_name_a_kept_kernel(sandbox: Sandbox, humroll: Client) -> None:
    kept = sandbox.folder / "home/kernels"
    kept.mkdir()
    (kept / "mine.rhai").write_text(script(UP % 1))
    (kept / "broken.rhai").write_text("let = ;")
    document = sandbox.sketch / "sketch.toml"
    text = document.read_text().replace("notes = 'in'", "notes = 'up'")
    document.write_text(text + "\n[nodes.up]\nkernel = 'demo.a@1'\nnotes = 'in'\n")
    humroll = restarted(sandbox, humroll)
    [warning] = humroll("status")["warnings"]
    assert humroll.pitches() == [61, 63, 65] and "broken.rhai" in warning


def test_help_has_the_syntax_of_the_document_with_an_example_that_runs(sandbox: Sandbox) -> None:
    humroll = sandbox.on_stdio()
    topic = humroll("help", name="sketch.toml")
    assert "sketch.toml" in humroll("help")["topics"] and humroll("help", name="toml") == topic
    humroll("compose", text=topic["example"])
    assert len(humroll.pitches()) > 1 and set(humroll.pitches()) == {57}

    # The refusal of an unknown member lists the members of a lane.
    wrong = [{"output": "lead", "member": "speed", "text": "1"}]
    members = re.findall(r"`(\w+)`", humroll.refused("bad_document", "compose", edits=wrong)["message"])[1:]
    native = [it["kernel"] for it in humroll("kernels")["kernels"] if it["origin"] == "native"]
    assert len(members) > 10
    assert [word for word in members + native if word not in topic["description"]] == []
