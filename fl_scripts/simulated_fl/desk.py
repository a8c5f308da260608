"""All that surrounds FL: the MIDI cable, the keyboard, the user and the passing of time."""

from __future__ import annotations

import json
import socketserver
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from .studio import Studio

USER_REACTION_SECONDS = 0.3

Conversation = Callable[[Iterator[str]], Iterator[str]]


def listen(converse: Conversation) -> str:
    """Serves `converse`, from lines to lines, on a loopback port, and returns its address."""

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self) -> None:
            try:
                for answer in converse(line.decode().rstrip("\n") for line in self.rfile):
                    self.wfile.write(answer.encode() + b"\n")
            except OSError:
                pass  # The other end has gone, as when a cable is pulled.

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_address[1]}"


class Desk:
    """MIDI reaches every copy of FL; the keyboard, the user and the dump concern the first."""

    def __init__(self, copies: list[Studio], dump_path: Path | None) -> None:
        self._copies = copies
        self._fl = copies[0]
        self._dump_path = dump_path
        self._ui_thread = threading.Lock()
        self._next_idle = 0.0
        self._first_script = self._seen_script = self._roll_script_text()
        self._user_acts_at: float | None = None
        self._dumped_notes: object = None
        self._save()

    def serve_wires(self, lines: Iterator[str]) -> Iterator[str]:
        """What HUMROLL_FL_SIM offers: `cable` and then MIDI in hex, `keyboard`, and `key`."""
        request, switches = next(lines, ""), self._fl.switches
        if request == "cable" and switches["port"] == "present":
            yield "ok"
            for count, line in enumerate(lines, 1):
                lost = int(switches["lost-midi"])
                if count > int(switches["early-midi"]) and not (lost and count % lost == 0):
                    yield from self._carry(bytes.fromhex(line))
        elif request in ("keyboard", "key") and switches["hotkey"] != "denied":
            if request == "key":
                with self._ui_thread:
                    yield "ok"  # A key press returns before FL has acted on it.
                    self._fl.press_hotkey()
                    self._save()
            else:
                yield "ok"
        elif request:
            yield "no"

    def serve_user(self, lines: Iterator[str]) -> Iterator[str]:
        """What SIMULATED_FL_USER offers. Each line is answered with the dump that follows it."""
        actions = {
            "look": lambda: None,
            "menu": self._fl.run_from_menu,
            "hotkey": self._fl.press_hotkey,
            "reload": self._fl.load_controller,
            "load-project": self._fl.load_project,
        }
        for line in lines:
            with self._ui_thread:
                try:
                    actions[line]() if line in actions else self._fl.set(line)
                    self._save()
                    answer = self._fl.dump()
                except ValueError as error:
                    answer = {"refused": str(error)}
                text = json.dumps(answer)
            yield text

    def pass_time(self) -> None:
        with self._ui_thread:
            now, idle = time.monotonic(), self._fl.switches["idle"]
            for copy in self._copies:
                copy.disk.finish_writes()
            if idle != "never" and now >= self._next_idle:
                self._next_idle = now + int(idle) / 1000
                for copy in self._copies:
                    copy.callback("OnIdle")
            if self._fl.switches["user"] == "attentive":
                self._watch_script(now)

    def close(self) -> None:
        """Stops FL for good, and writes the last dump."""
        self._ui_thread.acquire()
        self._dumped_notes = None
        self._save()

    def _carry(self, message: bytes) -> list[str]:
        replies = []
        with self._ui_thread:
            for copy in self._copies:
                copy.receive_midi(message)
                replies += [reply.hex() for reply in copy.midi_out]
                copy.midi_out.clear()
        return replies

    def _watch_script(self, now: float) -> None:
        script = self._roll_script_text()
        if script != self._seen_script:
            self._seen_script = script
            self._user_acts_at = None if script == self._first_script else now + USER_REACTION_SECONDS
        elif self._user_acts_at is not None and now >= self._user_acts_at:
            self._user_acts_at = None
            self._fl.run_from_menu()
            self._save()

    def _roll_script_text(self) -> bytes:
        script = self._fl.roll_script()
        return script.read_bytes() if script else b""

    def _save(self) -> None:
        """Replaces the dump if the notes have changed, so that a test can watch it."""
        if self._dump_path is None:
            return
        dump = self._fl.dump()
        if dump["notes"] != self._dumped_notes:
            self._dumped_notes = dump["notes"]
            draft = self._dump_path.with_name(self._dump_path.name + ".part")
            draft.write_text(json.dumps(dump, indent=1) + "\n", encoding="ascii")
            draft.replace(self._dump_path)
