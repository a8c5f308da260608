"""A sketch comes to no harm from another version of humroll, another copy of it, or a name."""

import fcntl
import json
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from sandbox import script, synced
from stored import STORED, close, lanes_of
from studio import HUMROLL, Studio


def everything(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")
    }


@pytest.mark.parametrize("command", ["serve", "send"])
def test_a_newer_format_is_refused_and_left_untouched(sandbox, command):
    sandbox.sketch.mkdir()
    (sandbox.sketch / "sketch.toml").write_text("format = 3\n[scenes.verse]\nbars = 8\n")
    before = everything(sandbox.folder / sandbox.sketch)
    run = sandbox.run(command, sandbox.sketch, input='{"op": "compose", "text": "format = 1"}\n')
    assert run.returncode == 1 and "Update humroll" in run.stderr, run
    assert everything(sandbox.sketch) == before


def test_a_newer_snapshot_is_refused(sandbox, humroll):
    path = humroll("snapshot")["path"]
    snapshot = json.loads((sandbox.sketch / path).read_text())
    (sandbox.sketch / path).write_text(json.dumps(snapshot | {"snapshot": 2, "scenes": []}))
    assert "has format 2" in humroll.attempt("restore", path=path)["error"]["message"]


def test_of_eight_copies_that_start_together_one_gets_the_sketch(sandbox):
    copies = [(sandbox.on_stdio(), sandbox.process) for _ in range(8)]
    winners = []
    for number, (copy, process) in enumerate(copies):
        try:
            copy("compose", edits=[{"param": f"by{number}", "text": "1"}])
            winners.append(number)
        except (BrokenPipeError, json.JSONDecodeError):
            assert process.wait() == 1
            process.stdin.raw.close()
    [winner] = winners
    text = (sandbox.sketch / "sketch.toml").read_text()
    assert text.count("by") == 1 and f"by{winner}" in text

    copies[winner][1].kill()
    copies[winner][1].wait()
    assert sandbox.on_stdio()("document")["text"] == text


def test_what_was_stored_in_format_1_opens_whole(sandbox):
    shutil.copytree(STORED / "sketch", sandbox.sketch)
    humroll = sandbox.on_stdio()
    expected = json.loads((STORED / "notes.json").read_text())

    assert lanes_of(humroll) == expected["opened"]
    assert (sandbox.sketch / "sketch.toml").read_bytes() == (STORED / "sketch/sketch.toml").read_bytes()
    humroll("restore", path="snapshots/1.json")
    assert lanes_of(humroll) == expected["restored"]


@pytest.mark.parametrize(
    "change", [{"text": "the agent's"}, {"text": None}, {"edits": [{"param": "a", "text": "1"}]}]
)
def test_compose_changes_a_file_of_the_users_only_by_its_version_and_the_history_keeps_it(
    sandbox, humroll, change
):
    (sandbox.sketch / "ideas.toml").write_text("# the producer's\n")
    version = humroll.refused("changed_outside", "compose", path="ideas.toml", **change)["version"]
    assert (sandbox.sketch / "ideas.toml").read_text() == "# the producer's\n"

    version = humroll("compose", path="ideas.toml", expect=version, **change)["version"]
    assert humroll("history", path="ideas.toml")["versions"][-1]["text"] == "# the producer's\n"
    assert (sandbox.sketch / "replaced/ideas.toml").read_text() == "# the producer's\n"
    humroll("compose", path="ideas.toml", text="# the agent's own", expect=version)
    (sandbox.sketch / "ideas.toml").write_text("# the producer's again")
    humroll.refused("changed_outside", "compose", path="ideas.toml", **change)


def test_a_program_rewrites_its_own_file_in_a_later_session_but_not_one_that_it_only_renamed(sandbox):
    humroll = sandbox.on_stdio()
    humroll("compose", path="plan.md", text="first")
    (sandbox.sketch / "lyrics.txt").write_text("the producer's")
    humroll("compose", path="lyrics.txt", rename="words.txt")
    close(sandbox, humroll)

    humroll = sandbox.on_stdio()
    humroll("compose", path="plan.md", text="second")
    humroll.refused("changed_outside", "compose", path="words.txt", text=None)


def copies(reply):
    return {event["path"]: event["copy"] for event in reply["events"] if "copy" in event}


@pytest.mark.parametrize("path", ["mine.rhai", "kernels/mine.rhai"])
@pytest.mark.parametrize("text", [script("// the agent's\n"), None], ids=["replaced", "deleted"])
def test_a_script_of_the_users_outlasts_compose_and_its_process(sandbox, path, text):
    mine = script("// café\n").encode("latin-1")
    (sandbox.sketch / "kernels").mkdir(parents=True)
    (sandbox.sketch / "sketch.toml").write_text("format = 1\n")
    (sandbox.sketch / path).write_bytes(mine)
    humroll = sandbox.on_stdio()
    assert copies(humroll("compose", path=path, text=text)) == {path: f"replaced/{path}"}
    close(sandbox, humroll)
    assert (sandbox.sketch / "replaced" / path).read_bytes() == mine
    assert sandbox.files().get(path) == (text and text.encode())


def test_each_text_of_the_users_gets_a_copy_and_a_programs_own_gets_none(sandbox, humroll):
    first, second = (script(f"// the producer's {which}\n") for which in ("first", "second"))
    for text, copy in [(first, "replaced/a.rhai"), (second, "replaced/a (2).rhai")]:
        (sandbox.sketch / "a.rhai").write_text(text)
        synced(humroll)
        # Neither giving it back as it is nor moving it makes it the program's.
        assert copies(humroll("compose", path="a.rhai", text=text)) == {}
        assert copies(humroll("compose", path="a.rhai", rename="b.rhai")) == {}
        humroll("compose", path="b.rhai", rename="a.rhai")
        assert copies(humroll("compose", path="a.rhai", text=script(""))) == {"a.rhai": copy}
        assert copies(humroll("compose", path="a.rhai", text=None)) == {}
    kept = {path.name: path.read_text() for path in (sandbox.sketch / "replaced").iterdir()}
    assert kept == {"a.rhai": first, "a (2).rhai": second}


def test_the_users_sketch_is_copied_when_its_whole_text_is_replaced(sandbox, humroll):
    assert copies(humroll("compose", text="format = 1 # the agent's\n")) == {}
    (sandbox.sketch / "sketch.toml").write_text("format = 1 # the producer's\n")
    synced(humroll)
    assert copies(humroll("compose", edits=[{"param": "a", "text": "1"}])) == {}
    edited = (sandbox.sketch / "sketch.toml").read_text()
    assert copies(humroll("compose", text="format = 1\n")) == {"sketch.toml": "replaced/sketch.toml"}
    assert (sandbox.sketch / "replaced/sketch.toml").read_text() == edited


def test_restoring_a_snapshot_copies_what_the_user_has_written_since(sandbox, humroll):
    humroll("compose", path="a.rhai", text=script(""))
    snapshot = humroll("snapshot")["path"]
    (sandbox.sketch / "a.rhai").write_text(script("// the producer's\n"))
    synced(humroll)
    assert copies(humroll("restore", path=snapshot)) == {"a.rhai": "replaced/a.rhai"}
    assert (sandbox.sketch / "replaced/a.rhai").read_text() == script("// the producer's\n")


def test_a_script_that_cannot_be_copied_stays(sandbox, humroll):
    (sandbox.sketch / "a.rhai").write_text(script(""))
    (sandbox.sketch / "replaced").write_text("in the way")
    synced(humroll)
    assert "replaced" in humroll.refused("io", "compose", path="a.rhai", text=None)["message"]
    assert (sandbox.sketch / "a.rhai").read_text() == script("")


@pytest.mark.parametrize("text", ["other", None])
def test_compose_leaves_a_read_only_file_alone(sandbox, humroll, text):
    version = humroll("compose", path="lyrics.txt", text="final")["version"]
    (sandbox.sketch / "lyrics.txt").chmod(0o444)
    assert (
        "read-only"
        in humroll.refused("io", "compose", path="lyrics.txt", text=text, expect=version)["message"]
    )
    assert (sandbox.sketch / "lyrics.txt").read_text() == "final"


def test_a_kill_in_the_middle_of_a_write_leaves_nothing_behind_the_next_opening(sandbox):
    request = json.dumps({"op": "compose", "path": "notes/long.txt", "text": "la " * 100_000})
    # The system kills a process that writes past this size.
    command = ["prlimit", "--fsize=100000", "--core=0", HUMROLL, "serve", sandbox.sketch]
    killed = subprocess.run(command, input=request + "\n", text=True, env=sandbox.environment)
    assert killed.returncode == -signal.SIGXFSZ
    assert len(list((sandbox.sketch / "notes").iterdir())) == 1
    sandbox.on_stdio()("status")
    assert list((sandbox.sketch / "notes").iterdir()) == []


def test_drafts_in_home_and_in_fls_folders_are_cleared_unless_a_process_holds_them():
    with Studio() as fl:
        settings = Path(fl.environment["HUMROLL_FL_DIR"]) / "FL Studio/Settings"
        folders = [fl.home, settings / "Hardware/humroll", settings / "Piano roll scripts"]
        fl.home.mkdir(exist_ok=True)
        with ExitStack() as held:
            for folder in folders:
                (folder / ".humroll-killed.draft").write_text("half")
                living = held.enter_context((folder / ".humroll-living.draft").open("w"))
                fcntl.flock(living, fcntl.LOCK_EX)
                print("half", file=living, flush=True)
            fl.humroll("fl", "doctor")
            left = [[path.name for path in folder.glob("*.draft")] for folder in folders]
        assert left == [[".humroll-living.draft"]] * 3
