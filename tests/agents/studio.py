"""A simulated FL, the user who sits at it, and agents that reach it with the official MCP client."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

ROOT = Path(__file__).parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
HUMROLL = os.environ.get("HUMROLL_UNDER_TEST", str(TARGET / "debug" / "humroll"))
# Its MIDI ports are JACK's. scripts/test builds it.
HUMROLL_JACK = str(TARGET / "debug" / "humroll-jack")
# The interpreter in which FL's scripts run.
FL_PYTHON = os.environ.get("FL_PYTHON", sys.executable)

# All that a user would miss, if a rollback left it changed.
PROJECT = (
    "tempo meter channel_details current_pattern patterns notes mixer current_track plugins playlist markers "
    "swing"
)
PRINT_ADDRESSES = """folder=$(printf %s "$HUMROLL_FL_DIR" | od -vAn -tx1 | tr -d ' \\n')
echo $HUMROLL_FL_SIM $SIMULATED_FL_USER $folder
exec cat"""


def wait_for(condition):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def assert_snapshot(path, text):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert text == path.read_text()


class Agent:
    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def start(self, tool, arguments=None, on_progress=None):
        """A future of the call's raw result. Cancelling it cancels the call."""
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments, 120, on_progress)

    def attempt(self, tool, /, **arguments):
        result = self.start(tool, arguments).result()
        content = result.structured_content
        assert content["ok"] is (not result.is_error)
        assert content["ok"] or (content["code"] and content["message"])
        return content

    def __call__(self, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result["ok"], result
        return result

    def refused(self, code, tool, /, **arguments):
        result = self.attempt(tool, **arguments)
        assert result.get("code") == code, result
        return result

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def read(self, uri):
        return json.loads(self.portal.call(self.client.read_resource, uri).contents[0].text)


class Studio:
    """On leaving, it checks that no script crashed FL, let an exception escape or let our MIDI through."""

    def __init__(self, *switches, profile="2026", options=(), environment=None):
        self._stack = ExitStack()
        self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory()))
        self.home = self.folder / "home"
        path = f"{Path(HUMROLL).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = os.environ | {"PATH": path, "HUMROLL_HOME": str(self.home)} | (environment or {})
        self.environment.pop("DISPLAY", None)
        command = [FL_PYTHON, ROOT / "fl_scripts/simulate", "--profile", profile, *options]
        command += [word for switch in switches for word in ("--set", switch)]
        # It lives until its input closes, so it cannot outlast the test.
        command += ["--", "sh", "-c", PRINT_ADDRESSES]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        process = self._stack.enter_context(subprocess.Popen(command, env=self.environment, **pipes))
        cable, user, data = process.stdout.readline().split()
        data = bytes.fromhex(data).decode()
        self.data = Path(data)
        self.environment |= {"HUMROLL_FL_SIM": cable, "HUMROLL_FL_DIR": data}
        self._user = ("127.0.0.1", int(user.partition(":")[2]))
        self.portal = self._stack.enter_context(start_blocking_portal())

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        with self._stack:
            if failure is None:
                state = self.state()
                assert (state["errors"], state["counts"].get("midi_let_through")) == ([], None)

    def user(self, action):
        with socket.create_connection(self._user) as connection:
            connection.sendall(action.encode() + b"\n")
            state = json.loads(connection.makefile().readline())
        assert "refused" not in state, state
        return state

    def state(self):
        return self.user("look")

    def project(self):
        state = self.state()
        return {field: state[field] for field in PROJECT.split()}

    def notes(self, pattern, channel):
        """Number, time and length."""
        notes = [
            note for note in self.state()["notes"] if (note["pattern"], note["channel"]) == (pattern, channel)
        ]
        return [(note["number"], note["time"], note["length"]) for note in notes]

    def humroll(self, *arguments):
        return subprocess.run(
            [HUMROLL, *arguments], env=self.environment, capture_output=True, text=True, timeout=120
        )

    def server(self, *arguments):
        """A humroll that has said where it listens, and its port."""
        process = subprocess.Popen(
            [HUMROLL, *arguments], env=self.environment, stderr=subprocess.PIPE, text=True
        )
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        said = process.stderr.readline()
        assert said.startswith("listening on 127.0.0.1:"), said
        return process, int(said.rpartition(":")[2])

    def token(self):
        return (self.home / "token").read_text().strip()

    @contextmanager
    def connected(self, transport, **options):
        with self.portal.wrap_async_context_manager(Client(transport, **options)) as client:
            yield Agent(self.portal, client)

    def stdio(self, *arguments):
        return StdioServerParameters(
            command=HUMROLL, args=["mcp", *arguments], env=self.environment, cwd=self.folder
        )

    def agent(self, *arguments, **options):
        return self._stack.enter_context(self.connected(self.stdio("--tools", "all", *arguments), **options))

    def agent_over_http(self, **options):
        _, port = self.server("mcp", "--http", "127.0.0.1:0", "--tools", "all")
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {self.token()}"}, timeout=120, trust_env=False
        )
        transport = streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=http)
        return self._stack.enter_context(self.connected(transport, **options))
