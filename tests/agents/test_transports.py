"""The guards on HTTP, and the transport for programs written against fLMCP's bridge."""

import http.client
import json
import socket
import stat
import struct

import pytest

from studio import Studio

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


@pytest.fixture(scope="module")
def fl():
    with Studio() as fl:
        yield fl


def status_of(port, headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})
    usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    connection.request("POST", "/mcp", body, usual | headers)
    return connection.getresponse().status


def test_http_needs_the_token_its_own_host_and_no_foreign_origin(fl):
    _, port = fl.server("mcp", "--http", "127.0.0.1:0")
    bearer = {"Authorization": f"Bearer {fl.token()}"}
    assert stat.S_IMODE((fl.home / "token").stat().st_mode) == 0o600
    for headers, status in [
        (bearer, 200),
        (bearer | {"Origin": f"http://localhost:{port}", "Host": f"localhost:{port}"}, 200),
        ({}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": f"Bearer {fl.token()[:-1]}"}, 401),
        (bearer | {"Origin": "https://example.org"}, 403),
        (bearer | {"Origin": "http://localhost:1"}, 403),
        (bearer | {"Origin": "null"}, 403),
        (bearer | {"Host": f"example.org:{port}"}, 403),
    ]:
        assert status_of(port, headers) == status, headers


def test_http_is_refused_off_loopback_and_on_a_port_that_is_taken(fl):
    wide = fl.humroll("mcp", "--http", "0.0.0.0:0")
    assert wide.returncode == 2 and "127.0.0.1" in wide.stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = fl.humroll("mcp", "--http", f"127.0.0.1:{taken.getsockname()[1]}")
    assert busy.returncode == 1 and "choose another" in busy.stderr


class Bridge:
    def __init__(self, port):
        self.connection = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.stream = self.connection.makefile("rb")

    def send(self, body):
        self.connection.sendall(struct.pack(">I", len(body)) + body)

    def receive(self, key):
        """The next message that has `key`."""
        while key not in (
            message := json.loads(self.stream.read(struct.unpack(">I", self.stream.read(4))[0]))
        ):
            pass
        return message

    def ask(self, action, **params):
        self.send(json.dumps({"id": 7, "action": action, "params": params}).encode())
        return self.receive("id")


def test_a_program_for_the_bridge_works_again(fl):
    _, port = fl.server("serve", "--flmcp-port", "0")
    bridge = Bridge(port)
    pong = bridge.ask("meta.ping")
    assert (pong["id"], pong["ok"], pong["error"]) == (7, True, None)
    assert {"ok", "bridge_version", "fl_version", "uptime_sec"} <= pong["result"].keys()
    assert bridge.ask("meta.info")["result"]["tcp_port"] == port
    assert (
        bridge.ask("mixer.setVolume", track=2, volume=0.5)["result"]["volume"]
        == fl.state()["mixer"][2]["volume"]
        == 0.5
    )
    for action, params, hint in [
        ("project.render", {"path": "a"}, "File > Export"),
        ("mixer.mute", {"track": 99}, "0 to 16"),
    ]:
        reply = bridge.ask(action, **params)
        assert (reply["ok"], reply["result"]) == (False, None) and hint in reply["error"]

    for action, kind in [
        ("play", "transport.tick"),
        ("fader=1:0.1", "refresh"),
        ("load-project", "projectLoad"),
    ]:
        fl.user(action)
        while bridge.receive("event")["event"] != kind:
            pass


def test_a_bad_frame_costs_at_most_its_own_connection(fl):
    _, port = fl.server("serve", "--flmcp-port", "0")
    bridge = Bridge(port)
    page = Bridge(port)
    for body in (b"", b"\xff", b"[1]", b"[" * 100_000, b'{"id": 1}'):
        bridge.send(body)
        assert bridge.receive("id")["ok"] is False
    page.connection.sendall(b"POST")
    assert "16 MiB" in page.receive("id")["error"] and page.stream.read() == b""
    assert bridge.ask("meta.ping")["ok"]
