"""A folder with a humroll that serves a sketch, and a plain client of it."""

import json
import os
import socket
import subprocess
from contextlib import ExitStack

from studio import HUMROLL, wait_for

LANE = [{"node": "in", "text": "kernel = 'input@1'"}, {"output": "lead", "text": "notes = 'in'"}]


def synced(humroll):
    first = humroll("sync")
    assert (first["state"], {event["kind"] for event in first["events"]}) == ("preparing", {"preparing"})
    return wait_for(lambda: (later := humroll("sync"))["state"] != "preparing" and later)


def script(body, name="demo.a@1", declared=""):
    grants = '["notes.read", "notes.write", "input.read"]'
    return (
        f'fn kernel() {{ #{{ id: "{name}", grants: {grants}, {declared} }} }}\nfn run(params) {{ {body} }}\n'
    )


def step(kernel, node="step", after="in", output="lead"):
    return [
        {"node": node, "text": f"kernel = '{kernel}'\nnotes = '{after}'"},
        {"output": output, "member": "notes", "text": f"'{node}'"},
    ]


class Client:
    def __init__(self, reader, writer):
        self.reader = reader
        self.writer = writer

    def send(self, raw):
        self.writer.write(raw)
        self.writer.flush()

    def begin(self, op, /, **fields):
        self.send(json.dumps({"op": op, **fields}).encode() + b"\n")

    def reply(self):
        return json.loads(self.reader.readline())

    def attempt(self, op, /, **fields):
        self.begin(op, **fields)
        return self.reply()

    def __call__(self, op, /, **fields):
        reply = self.attempt(op, **fields)
        assert "ok" in reply, reply
        return reply["ok"]

    def refused(self, code, op, /, **fields):
        reply = self.attempt(op, **fields)
        assert reply.get("error", {}).get("code") == code, reply
        return reply["error"]

    def lane(self, *pitches):
        self("compose", edits=LANE)
        self(
            "write",
            node="in",
            notes=[{"start": at, "length": 1, "midi": it} for at, it in enumerate(pitches)],
        )
        return self

    def pitches(self):
        return [note["midi"] for note in self("read", format="notes")["notes"]]


class Sandbox(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.sketch = folder / "my skëtch"
        self.environment = os.environ | {
            "HUMROLL_HOME": str(folder / "home"),
            "WINEPREFIX": str(folder / "wine"),
        }
        for name in ("DISPLAY", "WAYLAND_DISPLAY", "HUMROLL_FL_DIR", "HUMROLL_FL_SIM"):
            self.environment.pop(name, None)

    def run(self, *arguments, **options):
        options = {
            "env": self.environment,
            "cwd": self.folder,
            "capture_output": True,
            "timeout": 120,
        } | options
        return subprocess.run([HUMROLL, *arguments], encoding="utf-8", **options)

    def start(self, *command, **pipes):
        self.process = self.enter_context(
            subprocess.Popen(command, env=self.environment, cwd=self.folder, **pipes)
        )
        self.callback(self.process.kill)
        return self.process

    def on_stdio(self, *arguments):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.start(HUMROLL, *(arguments or ("serve", self.sketch)), **pipes)
        return Client(process.stdout, process.stdin)

    def listen(self, *options):
        command = (HUMROLL, "serve", self.sketch, "--listen", "127.0.0.1:0", *options)
        said = self.start(*command, stderr=subprocess.PIPE, text=True).stderr.readline()
        assert said.startswith("listening on 127.0.0.1:"), said
        self.address = said.split()[-1]
        return self

    def socket(self):
        # The limit only keeps a broken test from hanging.
        return self.enter_context(socket.create_connection(self.address.split(":"), timeout=60))

    def client(self):
        connection = self.socket()
        return Client(connection.makefile("rb"), connection.makefile("wb", buffering=1 << 26))

    def token(self):
        return (self.folder / "home/token").read_text().strip()

    def files(self):
        files = (path for path in self.sketch.rglob("*") if path.is_file() and not path.name.startswith("."))
        return {str(path.relative_to(self.sketch)): path.read_bytes() for path in files}
