"""A simulated FL inside the test's own process, so that the test sees every change as it is made."""

import json
import os
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from simulated_fl.ports import Ports, listen
from simulated_fl.studio import Studio
from simulated_fl.switches import PROFILES
from studio import HUMROLL

TICK_SECONDS = 0.04
LONGEST_CALL_SECONDS = 300


class ObservedFl(Studio):
    """Calls `on_event` between any two things that humroll has FL do."""

    def on_event(self, kind):
        pass

    def receive_midi(self, message, *, is_foreign=False):
        super().receive_midi(message, is_foreign=is_foreign)
        self.on_event("call")

    def press_hotkey(self):
        self.on_event("script")
        super().press_hotkey()
        self.on_event("script")


class Server:
    """`humroll mcp`, spoken to directly so that it can be killed."""

    def __init__(self, environment):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen([HUMROLL, "mcp"], env=environment, **pipes)
        self.is_killed = False
        client = {"name": "model", "version": "1"}
        self.ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.say({"method": "notifications/initialized"})

    def say(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message) + "\n")
        self.process.stdin.flush()

    def ask(self, method, params):
        self.say({"id": 1, "method": method, "params": params})
        answers = (json.loads(line) for line in self.process.stdout if line.endswith("\n"))
        return next((answer["result"] for answer in answers if "id" in answer), None)

    def call(self, tool, arguments):
        """None if it was killed."""
        answer = self.ask("tools/call", {"name": tool, "arguments": arguments})
        return answer and json.loads(answer["content"][0]["text"])

    def close(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        self.process.stdin.close()


class Harness:
    def __init__(self, profile, switches):
        self._scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self._scratch.name)
        data = self.folder / "Image-Line"
        (data / "FL Studio" / "Settings").mkdir(parents=True)
        self.home = self.folder / "home"
        self.environment = os.environ | {"HUMROLL_HOME": str(self.home), "HUMROLL_FL_DIR": str(data)}
        subprocess.run([HUMROLL, "fl", "install"], env=self.environment, capture_output=True, check=True)

        self.fl = ObservedFl(data, PROFILES[profile], switches)
        self.fl.start()
        self.script = self.fl.roll_script()
        self._ports = Ports([self.fl], None, uses_jack=False)
        self.ui_thread = self._ports._ui_thread
        self.environment["HUMROLL_FL_SIM"] = listen(self._ports.serve_wires)
        self.producer_runs_script = True
        self._server = self._command = None
        self._is_open = True
        self._clock = threading.Thread(target=self._pass_time, daemon=True)
        self._clock.start()

    def _pass_time(self):
        """The producer runs the script from the menu whenever a job waits that the hotkey cannot run."""
        while self._is_open:
            time.sleep(TICK_SECONDS)
            self._ports.pass_time()
            with self.ui_thread:
                if self.fl.switches["hotkey"] != "armed" and self.has_job():
                    self.fl.on_event("script")
                    if self.producer_runs_script:
                        self.fl.run_from_menu()
                        self.fl.on_event("script")

    def has_job(self):
        return 'JOB = ""' not in self.script.read_text()

    def call(self, tool, arguments):
        if self._server is None or self._server.is_killed:
            self.close_server()
            self._server = Server(self.environment)
        watchdog = threading.Timer(LONGEST_CALL_SECONDS, self._server.process.terminate)
        watchdog.start()
        result = self._server.call(tool, arguments)
        assert not watchdog.finished.is_set(), f"{tool} hung"
        watchdog.cancel()
        return result

    def run(self, *arguments):
        """The command's exit status and all that it printed."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(
            [HUMROLL, *map(str, arguments)], env=self.environment, **pipes
        ) as self._command:
            said, _ = self._command.communicate(timeout=LONGEST_CALL_SECONDS)
        return self._command.returncode, said

    def kill(self, *, server_too):
        """With signal 9."""
        if server_too and self._server:
            self._server.is_killed = True
            self._server.process.kill()
        if self._command:
            self._command.kill()

    def close_server(self):
        if self._server:
            self._server.close()
        self._server = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._is_open = False
        self._clock.join()
        self.close_server()
        self._scratch.cleanup()
