"""A sketch comes to no harm from another version of humroll, another copy of it, or a name."""

import json
import shutil

import pytest

from studio import ROOT

STORED = ROOT / "app/session/tests/format-1"


def everything(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")
    }


@pytest.mark.parametrize("command", ["serve", "send"])
def test_a_newer_format_is_refused_and_left_untouched(desk, command):
    desk.sketch.mkdir()
    (desk.sketch / "sketch.toml").write_text("format = 2\n[scenes.verse]\nbars = 8\n")
    before = everything(desk.folder / desk.sketch)
    run = desk.run(command, desk.sketch, input='{"op": "compose", "text": "format = 1"}\n')
    assert run.returncode == 1 and "Update humroll" in run.stderr, run
    assert everything(desk.sketch) == before


def test_a_newer_snapshot_is_refused(desk, humroll):
    path = humroll("snapshot")["path"]
    snapshot = json.loads((desk.sketch / path).read_text())
    (desk.sketch / path).write_text(json.dumps(snapshot | {"snapshot": 2, "scenes": []}))
    assert "has format 2" in humroll.attempt("restore", path=path)["error"]["message"]


def test_of_eight_copies_that_start_together_one_gets_the_sketch(desk):
    copies = [(desk.on_stdio(), desk.process) for _ in range(8)]
    winners = []
    for number, (copy, process) in enumerate(copies):
        try:
            copy("compose", edits=[{"param": f"by{number}", "text": "1"}])
            winners.append(number)
        except (BrokenPipeError, json.JSONDecodeError):
            assert process.wait() == 1
            process.stdin.raw.close()
    [winner] = winners
    text = (desk.sketch / "sketch.toml").read_text()
    assert text.count("by") == 1 and f"by{winner}" in text

    copies[winner][1].kill()
    copies[winner][1].wait()
    assert desk.on_stdio()("document")["text"] == text


def test_what_was_stored_in_format_1_opens_whole(desk):
    shutil.copytree(STORED / "sketch", desk.sketch)
    humroll, expected = desk.on_stdio(), json.loads((STORED / "notes.json").read_text())

    def lanes():
        notes = {lane: humroll("read", format="notes", output=lane)["notes"] for lane in expected["opened"]}
        return {
            lane: [[note["start"], round(note["length"], 1), note["midi"]] for note in its]
            for lane, its in notes.items()
        }

    assert lanes() == expected["opened"]
    assert (desk.sketch / "sketch.toml").read_bytes() == (STORED / "sketch/sketch.toml").read_bytes()
    humroll("restore", path="snapshots/1.json")
    assert lanes() == expected["restored"]
