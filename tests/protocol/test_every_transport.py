"""One replay of every operation through each transport, with the clients that ship, and over MCP."""

import base64
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from browser import CLIENTS, Page
from sandbox import LANE
from studio import HUMROLL, ROOT, Studio

HERE = Path(__file__).parent
REPLAY = HERE / "every_operation.replay"


def replay_through(sandbox, *command):
    run = sandbox.run("replay", REPLAY, "--", *command)
    requests = len(re.findall("^>", REPLAY.read_text(), re.MULTILINE))
    assert (run.returncode, run.stdout) == (0, f"{REPLAY}: {requests} replies as expected\n"), run.stderr
    return run


@pytest.fixture
def c_client(sandbox):
    library = Path(HUMROLL).parent
    program = sandbox.folder / "client"
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-pedantic", "-I", ROOT / "app/capi/include"]
    link = ["-L", library, "-lhumroll_capi", f"-Wl,-rpath,{library}"]
    subprocess.run(["cc", *flags, CLIENTS / "client.c", *link, "-o", program], check=True)
    return program


def test_the_replay_uses_all_26_operations(sandbox):
    operations = sandbox.on_stdio()("help")["operations"]
    assert len(operations) == 26
    assert set(re.findall(r'^> {"op": "(\w+)"', REPLAY.read_text(), re.MULTILINE)) >= set(operations)


def test_stdio(sandbox):
    replay_through(sandbox, HUMROLL, "serve", sandbox.sketch)


def test_tcp_from_python(sandbox):
    replay_through(
        sandbox,
        sys.executable,
        CLIENTS / "client.py",
        sandbox.listen().address,
        sandbox.folder / "home/token",
    )
    assert sandbox.client()("status", token=sandbox.token())["counts"]["notes"] == 2


def test_websocket_from_chromium(sandbox):
    replay_through(sandbox, sys.executable, HERE / "browser.py", sandbox.listen().address, sandbox.token())


def test_in_process_from_c(sandbox, c_client):
    listed = replay_through(sandbox, c_client, sandbox.sketch).stderr
    assert listed == "beat 0: MIDI 60 for 1, at 0.8\nbeat 1: MIDI 62 for 1, at 0.8\n"


def test_c_is_told_why_a_sketch_does_not_open(sandbox, c_client):
    sandbox.listen()
    run = subprocess.run([c_client, sandbox.sketch], env=sandbox.environment, capture_output=True, text=True)
    assert (run.returncode, json.loads(run.stderr.removeprefix("error: "))["code"]) == (1, "sketch_in_use")


def test_the_page_leaves_a_step_and_draws_it(sandbox):
    humroll = sandbox.listen().client()
    humroll("status", token=sandbox.token())
    humroll.lane(60, 62, 64)
    with Page() as page:
        assert "needs the session's token" in page.connect(sandbox.address, "wrong")
        page.press("connect", token=sandbox.token())
        page.until("news.value.includes('3 notes')")
        page.press("publish")
        page.until("news.value.includes('6 notes') && roll.naturalWidth == 960")
        page.press("publish", source="fn <b>")
        page.until("news.value.includes('line 1')")
    assert humroll("history")["versions"][0]["author"] == "Workbench"


def test_mcp_gives_what_its_schemas_promise(sandbox):
    with Studio() as fl:
        agent = fl.agent()
        agent.tools()  # From now on the client checks each result against its schema.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # The replay talks to us through two named pipes.
        requests, replies = (sandbox.folder / name for name in ("requests", "replies"))
        subprocess.run(["mkfifo", requests, replies], check=True)
        text = (
            REPLAY.read_text()
            .replace("Tëster", "mcp")
            .replace('"operations": ["status", "...", "quit"]', '"ok": false')
        )
        (sandbox.folder / "mcp.replay").write_text(text)
        replay = sandbox.start(
            HUMROLL, "replay", "mcp.replay", "--", "sh", "-c", "cat replies & cat >requests", **pipes
        )
        with requests.open() as asked, replies.open("w") as answers:
            for request in map(json.loads, asked):
                number = request.pop("id", None)
                _ = request.pop("client", None)
                result = agent.attempt(request.pop("op"), **request)
                print(
                    json.dumps({"id": number, "ok" if result["ok"] else "error": result}),
                    file=answers,
                    flush=True,
                )
        assert replay.wait() == 0, replay.stderr.read()
        for name in ("compose", "notes", "Note", "humroll.echo", "script", None):
            agent("help", name=name)


def test_mcp_shows_a_picture_as_an_image_and_works_on_a_named_sketch(sandbox):
    with Studio() as fl:
        other = fl.agent()
        agent = fl.agent("--sketch", str(sandbox.sketch))
        other("status")
        agent("compose", edits=LANE)
        text, image = agent.start("read").result().content
        assert "data" not in json.loads(text.text) and base64.b64decode(image.data).startswith(b"\x89PNG")
        assert [lane["lane"] for lane in agent("sketch_read")["lanes"]] == ["lead"]
        assert other("sketch_read")["lanes"] == [] and "lead" in (sandbox.sketch / "sketch.toml").read_text()
