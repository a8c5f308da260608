"""All that surrounds FL: the MIDI cable, the keyboard, the user and the passing of time."""

from __future__ import annotations

import contextlib
import json
import socketserver
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from .bus import Bus
from .dump import DumpFile
from .studio import Studio
from .user import User

Say = Callable[[str], None]
Conversation = Callable[[Iterator[str], Say], None]


def listen(converse: Conversation) -> str:
    """Serves `converse`, which hears and says lines, on a loopback port, and returns its address."""

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        # An OSError means that the other end has gone, as when a cable is pulled.
        def handle(self) -> None:
            with contextlib.suppress(OSError):
                converse((line.decode().rstrip("\n") for line in self.rfile), self.say)

        def say(self, line: str) -> None:
            with contextlib.suppress(OSError):
                self.wfile.write(line.encode() + b"\n")

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"127.0.0.1:{server.server_address[1]}"


class Ports:
    """MIDI reaches every copy of FL; the keyboard, the user and the dump concern the first."""

    def __init__(self, copies: list[Studio], dump_path: Path | None, *, uses_jack: bool) -> None:
        self._copies = copies
        self._fl = copies[0]
        self._bus = Bus(copies)
        self._user = User(self._fl)
        self._uses_jack = uses_jack
        self._ui_thread = threading.Lock()
        self._dump_file = DumpFile(self._fl, dump_path) if dump_path else None

    def serve_wires(self, lines: Iterator[str], say: Say) -> None:
        """What HUMROLL_FL_SIM offers: `cable` and then MIDI in hex, `started`, `keyboard`, and `key`."""
        request, switches = next(lines, ""), self._fl.switches
        if request == "cable" and self._uses_jack:
            say("jack")
        elif request == "cable" and switches["port"] == "present":
            say("ok")
            self.carry(map(bytes.fromhex, lines), lambda message: say(message.hex()))
        elif request == "started":
            say(repr(self._fl.started))
        elif request == "keyboard" and switches["hotkey"] != "denied":
            say("ok")
        elif request == "key" and switches["hotkey"] != "denied":
            with self._ui_thread:
                say("ok")  # A key press returns before FL has acted on it.
                self._fl.press_hotkey()
                self._keep_dump(at_once=True)
        elif request:
            say("no")

    def serve_user(self, lines: Iterator[str], say: Say) -> None:
        """What SIMULATED_FL_USER offers. Each line is answered with the dump that follows it."""
        for line in lines:
            with self._ui_thread:
                try:
                    self._user.act(line)
                    self._keep_dump(at_once=True)
                    answer = self._fl.dump()
                except ValueError as error:
                    answer = {"refused": str(error)}
            say(json.dumps(answer))

    def carry(self, messages: Iterable[bytes], deliver: Callable[[bytes], object]) -> None:
        """Is a MIDI cable until `messages` end."""
        with self._ui_thread:
            cable = self._bus.plug_in(deliver)
        try:
            for message in messages:
                with self._ui_thread:
                    self._bus.send(cable, message)
        finally:
            with self._ui_thread:
                self._bus.unplug(cable)

    def pass_time(self) -> None:
        with self._ui_thread:
            for copy in self._copies:
                copy.pass_time()
            self._bus.flush()
            self._user.watch_script()
            self._keep_dump(at_once=False)

    def close(self) -> None:
        """Stops FL for good, and writes the last dump."""
        self._ui_thread.acquire()
        if self._dump_file:
            self._dump_file.save()

    def _keep_dump(self, *, at_once: bool) -> None:
        if self._dump_file:
            self._dump_file.keep_up(at_once=at_once)
