"""A take, a script or a folder that cannot be used does not keep a sketch shut, and the lane says so."""

import json
import shutil
import subprocess

import pytest

from sandbox import Client
from stored import STORED, close, lanes_of, results, stamps
from studio import HUMROLL, Studio

OPENED = json.loads((STORED / "notes.json").read_text())["opened"]
SCRIPT = "kernels/kept/demo.thirds@1.rhai"


@pytest.fixture
def old_sketch(sandbox):
    shutil.copytree(STORED / "sketch", sandbox.sketch)
    return sandbox.sketch


@pytest.fixture
def sketch(sandbox, old_sketch):
    close(sandbox, sandbox.on_stdio())
    return old_sketch


def troubles(humroll):
    lanes = humroll("graph")["outputs"]
    return {lane["name"]: [it["code"] for it in lane["troubles"]] for lane in lanes if lane["troubles"]}


def break_script(sketch):
    (sketch / SCRIPT).write_text((sketch / SCRIPT).read_text() + "\nfn oops( {")


def swap_take(sketch):
    shutil.copy(sketch / "takes/take-2.wav", sketch / "takes/take-1.wav")


def link_take_outside(sketch):
    shutil.move(sketch / "takes/take-1.wav", sketch.parent / "moved.wav")
    (sketch / "takes/take-1.wav").symlink_to(sketch.parent / "moved.wav")


def rename_param(sketch):
    (sketch / SCRIPT).write_text((sketch / SCRIPT).read_text().replace("steps", "degrees"))


FAULTS = {
    "missing recording": (
        lambda it: (it / "takes/take-1.wav").unlink(),
        "Lead",
        "take_missing",
        "Put it back",
    ),
    "missing MIDI file": (
        lambda it: (it / "takes/take-3.mid").unlink(),
        "Bass",
        "take_missing",
        "Put it back",
    ),
    "swapped take": (swap_take, "Lead", "take_changed", "Redetect notes"),
    "emptied take": (
        lambda it: (it / "takes/take-1.wav").write_text(""),
        "Lead",
        "take_changed",
        "Put that back",
    ),
    "linked take": (link_take_outside, "Lead", "bad_path", "Copy the file in"),
    "syntax error": (break_script, "Bass", "bad_kernel", "Correct the script"),
    "missing script": (lambda it: (it / SCRIPT).unlink(), "Bass", "script_missing", "Put it in kernels/"),
    "renamed param": (rename_param, "Bass", "bad_document", "Correct the script"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_sketch_opens_with_its_saved_notes_and_can_be_worked_on(sandbox, sketch, fault):
    inject, lane, code, remedy = FAULTS[fault]
    inject(sketch)
    for _ in range(2):
        humroll = sandbox.on_stdio()
        assert lanes_of(humroll) == OPENED
        assert troubles(humroll) == {lane: [code]}
        [warning] = humroll("status")["warnings"]
        assert warning.startswith(f"{lane}: ") and remedy in warning
        humroll("evaluate")
        for key in ("C major", "A minor"):
            humroll("param", name="key", value=key)
        humroll("restore", path=humroll("snapshot")["path"])
        close(sandbox, humroll)


@pytest.mark.parametrize(
    "fault", [fault for fault in FAULTS if fault not in ("swapped take", "renamed param")]
)
def test_a_sketch_without_results_opens_too_and_is_whole_once_it_is_mended(sandbox, old_sketch, fault):
    inject, lane, *_ = FAULTS[fault]
    inject(old_sketch)
    humroll = sandbox.on_stdio()
    assert list(troubles(humroll)) == [lane]
    untouched = "lane-3" if lane == "Lead" else "lane-1"
    assert lanes_of(humroll)[untouched] == OPENED[untouched]
    close(sandbox, humroll)

    (old_sketch / "takes/take-1.wav").unlink(missing_ok=True)
    shutil.copytree(STORED / "sketch", old_sketch, dirs_exist_ok=True)
    humroll = sandbox.on_stdio()
    assert (lanes_of(humroll), troubles(humroll)) == (OPENED, {})


def test_a_bypassed_script_with_a_mistake_passes_its_notes_through(sandbox, old_sketch):
    document = old_sketch / "sketch.toml"
    document.write_text(document.read_text().replace("seed = 7", "seed = 7\nbypass = true"))
    break_script(old_sketch)
    humroll = sandbox.on_stdio()
    assert troubles(humroll) == {"Bass": ["bad_kernel"]}
    assert lanes_of(humroll)["lane-3"] == OPENED["lane-3"][::2]


def test_a_mended_script_runs_at_once_and_cannot_be_taken_away_again(sandbox, sketch):
    whole = (sketch / SCRIPT).read_text()
    break_script(sketch)
    humroll = sandbox.on_stdio()
    humroll("compose", path=SCRIPT, text=whole)
    assert troubles(humroll) == {}
    humroll.refused("bad_document", "compose", path=SCRIPT, text=None)


def test_a_swapped_take_is_heard_only_when_asked_and_a_missing_one_cannot_be(sandbox, sketch):
    swap_take(sketch)
    (sketch / "takes/take-3.mid").unlink()
    humroll = sandbox.on_stdio()
    humroll.refused("take_missing", "hear_again", output="Bass")
    assert humroll("hear_again", output="Lead")["changed"]
    heard = lanes_of(humroll)
    assert heard["lane-1"] != OPENED["lane-1"] and heard["lane-3"] == OPENED["lane-3"]
    close(sandbox, humroll)
    humroll = sandbox.on_stdio()
    assert (lanes_of(humroll), troubles(humroll)) == (heard, {"Bass": ["take_missing"]})


def test_send_and_mcp_tell_of_the_trouble(sketch):
    (sketch / "takes/take-1.wav").unlink()
    with Studio() as fl:
        sent = fl.humroll("send", str(sketch), "--lane", "Lead")
        assert sent.returncode == 0 and "warning: Lead: takes/take-1.wav is missing" in sent.stderr, sent
        assert len(fl.notes(2, 4)) == len(OPENED["lane-1"])
        [trouble] = fl.agent("--sketch", str(sketch))("lane_read", lane="Lead")["troubles"]
        assert trouble["code"] == "take_missing"


def on_read_only_mount(folder):
    return ["unshare", "-rm", "sh", "-c", 'mount --bind -o ro "$0" "$0" && exec "$@"', folder, HUMROLL]


def without_permission(folder):
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    # Root would ignore that.
    return ["unshare", "--map-user=1000", "--map-group=1000", HUMROLL]


def start(sandbox, command, *arguments):
    process = sandbox.start(*command, *arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    return Client(process.stdout, process.stdin)


@pytest.mark.parametrize("protect", [on_read_only_mount, without_permission])
@pytest.mark.parametrize("has_results", [True, False])
def test_a_read_only_sketch_and_home_are_read_and_refuse_changes(sandbox, sketch, protect, has_results):
    for path in [] if has_results else results(sketch):
        path.unlink()
    before = stamps(sandbox.folder)
    humroll = start(sandbox, protect(sandbox.folder), "serve", sketch)
    assert lanes_of(humroll) == OPENED
    assert "is read-only" in humroll("status")["warnings"][0]
    humroll("evaluate")
    assert "is read-only" in humroll.refused("io", "param", name="key", value="C major")["message"]
    assert lanes_of(humroll) == OPENED and stamps(sandbox.folder) == before


@pytest.mark.parametrize("protect", [on_read_only_mount, without_permission])
@pytest.mark.parametrize("is_used", [True, False])
def test_an_agent_reads_although_home_is_read_only(sandbox, old_sketch, protect, is_used):
    def calls(command):
        agent = start(sandbox, command, "mcp")

        def request(method, **params):
            agent.send(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
            )
            return agent.reply()["result"]

        client = {"name": "Tester", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        agent.send(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        take = {"audio_path": str(old_sketch / "takes/take-1.wav")}
        heard = request("tools/call", name="voice_transcribe_file", arguments=take)["structuredContent"]
        read = request("tools/call", name="sketch_read", arguments={})["structuredContent"]
        sandbox.process.stdin.close()
        assert sandbox.process.wait() == 0
        return heard["count"], read["lanes"]

    (sandbox.folder / "home").mkdir()
    if is_used:
        calls([HUMROLL])
    assert calls(protect(sandbox.folder)) == (5, [])
