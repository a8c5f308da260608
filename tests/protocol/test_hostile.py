"""Clients that race, run away, lie or stall get an error or are dropped, and the others are still served."""

import json
import os
import select
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from sandbox import script, step
from studio import wait_for

LIMIT = 16 << 20
STATUS = b'{"op": "status"}\n'


def websocket(sandbox, **options):
    return connect(f"ws://{sandbox.address}", proxy=None, max_size=None, **options)


def rest_of(connection):
    with suppress(ConnectionResetError):
        return connection.makefile("rb").read()
    return b""


@pytest.mark.parametrize("op", ["compose", "publish"])
def test_of_16_racing_clients_exactly_one_wins(sandbox, humroll, op):
    clients = [sandbox.client() for _ in range(16)]
    start = threading.Barrier(16)

    def race(number):
        start.wait()
        mine = f"{lap}.{number}"
        if op == "publish":
            return clients[number].attempt(op, source=script(f"// {mine}\n"), expect=lap)
        return clients[number].attempt(op, edits=[{"param": "winner", "text": f"'{mine}'"}], expect=version)

    with ThreadPoolExecutor(16) as pool:
        for lap in range(10):
            version = humroll("document")["version"]
            replies = list(pool.map(race, range(16)))
            [winner] = [number for number, reply in enumerate(replies) if "ok" in reply]
            field = "generation" if op == "publish" else "version"
            losers = {
                (reply["error"]["code"], reply["error"][field]) for reply in replies if "error" in reply
            }
            assert losers == {("stale", replies[winner]["ok"][field])}
            text = (
                humroll("kernel", kernel="demo.a@1")["source"]
                if op == "publish"
                else humroll("document")["text"]
            )
            assert f"{lap}.{winner}\n" in text.replace("'", "")


def test_a_kill_during_a_change_to_several_documents_leaves_all_or_none(sandbox):
    def documents(number):
        notes = [{"path": f"notes/{place}.md", "text": f"<{number}>"} for place in range(40)]
        kernel = {"path": "kernels/a.rhai", "text": script(f"// <{number}>\n")}
        return [{"text": f"format = 1 # <{number}>"}, *notes, kernel]

    def numbers():
        return {text.partition(b"<")[2].partition(b">")[0] for text in sandbox.files().values()}

    torn = 0
    humroll = sandbox.on_stdio()
    humroll("compose", documents=documents(0))
    for number in range(1, 400):
        humroll.begin("compose", documents=documents(number))
        # The kill comes as a file is written: the first, the last or any between.
        watched = sandbox.sketch / documents(0)[number * 13 % 42].get("path", "sketch.toml")
        while f"<{number}>" not in watched.read_text():
            pass
        sandbox.process.kill()
        sandbox.process.wait()
        torn += len(numbers()) > 1
        humroll = sandbox.on_stdio()
        running = humroll("document")["text"]
        [left] = numbers()
        assert len(sandbox.files()) == 42 and f"<{left.decode()}>" in running
        if torn >= 10 and number >= 42:
            break
    assert torn >= 10


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("loop {}", "operations"),
        ("let s = `x`; loop { s += s; }", "memory"),
        ("let a = []; loop { a.push(#{ a: [1, 2, 3] }); }", "memory"),
        ("this.run(params)", "too deeply"),
    ],
)
def test_a_runaway_kernel_is_stopped_and_the_old_one_runs_on(sandbox, humroll, body, cause):
    humroll("publish", source=script("emit(notes()[0])"))
    humroll("compose", edits=step("demo.a@1"))
    error = humroll.refused("over_budget", "publish", source=script(body))
    assert cause in error["message"] and error["node"] == "step"
    humroll.refused(
        "over_budget",
        "prepare",
        source=f"fn kernel() {{ {body.replace('this.run(params)', 'kernel()')} }} fn run(p) {{}}",
    )
    assert humroll.pitches() == [60] and humroll("kernel", kernel="demo.a@1")["generation"] == 1


def test_others_are_served_while_a_change_takes_its_time(sandbox, humroll):
    humroll("publish", source=script("emit(notes()[0])"))
    humroll("compose", edits=step("demo.a@1"))
    revision = humroll("status")["revision"]
    slow = sandbox.socket()
    source = script('let s = ""; s.pad(9000000, "x"); loop { s.to_upper(); }')
    slow.sendall(json.dumps({"op": "publish", "source": source}).encode() + b"\n")
    answered = 0
    while not select.select([slow], [], [], 0)[0]:
        assert humroll.pitches() == [60] and humroll("graph") and humroll("status")["revision"] == revision
        answered += 1
    assert answered > 10 and "over_budget" in slow.recv(1 << 16).decode()


def test_no_path_or_link_leaves_the_folder(sandbox, humroll):
    outside = sandbox.folder / "outside"
    outside.mkdir()
    (outside / "a.json").write_text("secret")
    (sandbox.sketch / "folder").symlink_to(outside)
    (sandbox.sketch / "file.json").symlink_to(outside / "a.json")
    (sandbox.sketch / "dangling.json").symlink_to(outside / "b.json")
    os.mkfifo(sandbox.sketch / "pipe.json")
    humroll("compose", path="mine.json", text="{}")
    paths = "../outside/a.json a/../../outside/b.json ..\\outside\\a.json folder/a.json"
    paths += " folder/new/b.json file.json"
    for path in [
        *paths.split(),
        "dangling.json",
        "pipe.json",
        str(outside / "a.json"),
        "a\0.json",
        "nul.json",
    ]:
        for op, fields in [("compose", {"text": "x"}), ("compose", {"text": None}), ("document", {})]:
            assert "secret" not in str(humroll.refused("bad_path", op, path=path, **fields))
        humroll.refused("bad_path", "compose", path="mine.json", rename=path)
        humroll.refused("bad_path", "snapshot", path=path)
        humroll.refused("bad_path", "restore", path=path)
    for path in ("../outside/a.json", "folder/a.json", "file.json", "pipe.json", str(outside / "a.json")):
        take = [{"node": "take", "text": f"kernel = 'take@1'\nfile = {json.dumps(path)}"}]
        assert humroll.attempt("compose", edits=take)["error"]["code"] in ("bad_path", "bad_document")
    (sandbox.sketch / "snapshots").symlink_to(outside)
    assert humroll.refused("bad_path", "snapshot")["events"][0]["kind"] == "write_refused"
    assert {path.name: path.read_text() for path in outside.iterdir()} == {"a.json": "secret"}


@pytest.mark.parametrize("transport", ["stdio", "tcp"])
def test_a_bad_line_gets_an_error_and_the_next_its_answer(sandbox, transport):
    humroll = sandbox.on_stdio() if transport == "stdio" else sandbox.listen("--no-token").client()
    for line in (
        b"hello",
        b'{"op": "\xff"}',
        b"[1]",
        b"{}",
        b'{"op": 1}',
        b'{"op": "help", "name": ' + b"[" * 100_000,
    ):
        humroll.send(line + b"\n")
        assert humroll.reply()["error"]["code"] == "bad_request"
    # The refusal does not wait for the line to end.
    humroll.send(b" " * (LIMIT + 1))
    assert humroll.reply()["error"]["code"] == "too_long"
    humroll.send(STATUS + b"\n \r\n\xef\xbb\xbf" + b'{"op": "status", "id": 7}\r\n')
    assert humroll.reply()["id"] == 7
    humroll.send(STATUS.strip().ljust(LIMIT) + b"\n")
    assert "ok" in humroll.reply()


@pytest.mark.parametrize(
    ("message", "code"), [(b" " * (LIMIT + 1), "too_long"), (b"\xff", "bad_request")], ids=["long", "bytes"]
)
def test_a_bad_message_gets_an_error(sandbox, humroll, message, code):
    with websocket(sandbox) as page:
        with suppress(ConnectionClosed):
            page.send(message, text=True)
        assert json.loads(page.recv())["error"]["code"] == code
    assert humroll.pitches() == [60, 62, 64]


def test_a_client_that_never_reads_is_dropped(sandbox, humroll):
    humroll("compose", path="long.txt", text="x" * (1 << 20))
    deaf = sandbox.socket()
    deaf.sendall(b'{"op": "document", "path": "long.txt"}\n' * 200)
    hang_up = select.poll()
    hang_up.register(deaf, select.POLLHUP)
    for number in range(6000):
        humroll("compose", edits=[{"param": "alive", "text": str(number)}])
        with suppress(OSError):
            deaf.send(b"\n")
        if hang_up.poll(10):
            return
    pytest.fail("it was never dropped")


def test_the_token_is_needed_first(sandbox):
    sandbox.listen()
    for fields in ({}, {"token": sandbox.token()[:-1]}, {"token": 1}):
        stranger = sandbox.client()
        stranger.send(
            json.dumps({"op": "compose", "text": "format = 1", "id": 1, **fields}).encode() + b"\n" + STATUS
        )
        reply = stranger.reply()
        assert (reply["id"], reply["error"]["code"], stranger.reader.read()) == (1, "unauthorized", b"")
    with websocket(sandbox) as page:
        page.send(STATUS.decode())
        assert json.loads(page.recv())["error"]["code"] == "unauthorized"
        with pytest.raises(ConnectionClosed):
            page.recv()
    friend = sandbox.client()
    assert friend("status", token=sandbox.token())["revision"] == friend("quit")["revision"] == 0
    assert friend.reader.read() == b"" and sandbox.process.poll() is None


def test_no_token_is_for_loopback_only(sandbox):
    run = sandbox.run("serve", sandbox.sketch, "--listen", "0.0.0.0:0", "--no-token")
    assert (run.returncode, "loopback" in run.stderr, sandbox.sketch.exists()) == (2, True, False)


def test_websocket_checks_the_origin(sandbox):
    sandbox.listen("--no-token", "--allow-origin", "https://friend.example/")
    for origin in (
        "https://evil.example",
        "null",
        "http://localhost.evil.example",
        "http://127.0.0.1@evil.example",
        "file://",
    ):
        with pytest.raises(InvalidStatus, match="403"):
            websocket(sandbox, origin=origin)
    for origin in ("http://localhost:8000", "http://[::1]:1", "https://friend.example", None):
        with websocket(sandbox, origin=origin) as page:
            page.send('{"op": "quit"}')
            assert "ok" in json.loads(page.recv())


def test_any_other_http_request_is_closed_unread(sandbox, humroll):
    change = b'{"op": "compose", "text": "format = 1"}\n'
    for start in (
        b"POST / HTTP/1.1\r\nHost: a\r\n\r\n",
        b"GET / HTTP/1.1\r\nHost: a\r\n\r\n",
        b"\x16\x03\x01\n",
    ):
        page = sandbox.socket()
        page.sendall(start + change)
        assert rest_of(page) == b""
    assert humroll.pitches() == [60, 62, 64]


def test_too_many_connections_are_turned_away_until_some_leave(sandbox, humroll):
    idle = [sandbox.socket() for _ in range(255)]
    assert sandbox.client().reply()["error"]["code"] == "busy" and humroll("status")
    idle.pop().close()
    wait_for(lambda: time.sleep(0.1) or "ok" in sandbox.client().attempt("status"))
    sandbox.process.send_signal(signal.SIGTERM)
    assert sandbox.process.wait() == 0
