"""The `simulate` command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SIMULATE = [sys.executable, str(Path(__file__).parent.parent / "simulate")]


def simulate(*arguments: object, **options: object) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([*SIMULATE, *map(str, arguments)], capture_output=True, text=True, **options)


def test_stdio_and_the_exit_status_pass_through_and_the_state_is_dumped(data: Path) -> None:
    dump = data / "fl.json"
    switches = ["--set", "ppq=960", "--set", "note=2:4:60:0:96"]
    result = simulate(
        "--folder", data, "--dump", dump, *switches, "--", "sh", "-c", "cat; exit 3", input="hum"
    )
    assert (result.returncode, result.stdout, result.stderr) == (3, "hum", "")
    state = json.loads(dump.read_text())
    note = {"pattern": 2, "channel": 4, "number": 60, "time": 0, "length": 96, "velocity": 100 / 128}
    (dumped,) = state["notes"]
    assert (state["tempo"], state["ppq"], len(state["channels"])) == (140, 960, 8)
    assert dumped.items() >= (note | {"pan": 0.5, "slide": False}).items()


def test_sigterm_ends_the_command_and_still_dumps(data: Path) -> None:
    dump = data / "fl.json"
    command = [*SIMULATE, "--folder", data, "--dump", dump, "--", "sh", "-c", "echo up; exec sleep 600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        dump.unlink()
        process.terminate()
    assert (process.returncode, json.loads(dump.read_text())["notes"]) == (143, [])


def test_the_humroll_on_path_installs_into_folders_that_vanish(tmp_path: Path) -> None:
    humroll = tmp_path / "humroll"
    humroll.write_text('#!/bin/sh\necho "$@ $HUMROLL_HOME" > "$HUMROLL_FL_DIR/call"\necho noise\n')
    humroll.chmod(0o755)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.defpath}", "HUMROLL_HOME": "mine"}
    result = simulate("--", "sh", "-c", 'cat "$HUMROLL_FL_DIR/call"; echo $HUMROLL_HOME', env=environment)
    *call, installers_home, commands_home = result.stdout.split()
    assert (call, commands_home) == (["fl", "install"], "mine")
    assert not Path(installers_home).parent.exists()


@pytest.mark.parametrize(
    ("arguments", "status", "remedy"),
    [
        (["--set", "pq=96", "--", "true"], 2, "ppq"),
        (["--set", "roll=rolls", "--", "true"], 2, "reopens|sticky|stuck"),
        (["--folder", ".", "--", "no-such-command"], 127, "cannot run no-such-command"),
        (["--folder", ".", "--set", "fader=99:1", "--", "true"], 1, "use 0 to 16"),
        (["--", "true"], 1, "not on PATH"),
    ],
)
def test_a_mistake_gets_a_sentence(tmp_path: Path, arguments: list[str], status: int, remedy: str) -> None:
    result = simulate(*arguments, cwd=tmp_path, env={"PATH": str(tmp_path)})
    assert (result.returncode, remedy in result.stderr, "Traceback" in result.stderr) == (status, True, False)


WATCHER = """
import json, os, socket, sys, time
host, port = os.environ["SIMULATED_FL_USER"].split(":")
user = socket.create_connection((host, int(port))).makefile("rw")
def act(line):
    print(line, file=user, flush=True)
    return json.loads(user.readline())
print(act("dance")["refused"])
first = act("play")["transport"]["tick"]
while json.load(open(sys.argv[1]))["transport"]["tick"] < first + 100:
    time.sleep(0.01)
act("fader=3:0.25")
"""


def test_the_user_acts_through_a_socket_and_the_dump_follows_playback(data: Path) -> None:
    dump = data / "fl.json"
    result = simulate("--folder", data, "--dump", dump, "--", sys.executable, "-c", WATCHER, dump, timeout=60)
    assert (result.returncode, result.stderr, "begin-load" in result.stdout) == (0, "", True)
    assert json.loads(dump.read_text())["mixer"][3]["volume"] == 0.25
