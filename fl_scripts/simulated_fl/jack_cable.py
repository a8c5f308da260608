"""FL's MIDI input and output as real JACK ports. Only `simulate --jack` imports this."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections import deque

import jack

from .ports import Ports

HUMROLLS_PORT = "humroll"
SECONDS_BETWEEN_LOOKS = 0.05


class JackCable:
    """Attaches to every port named humroll some time after it appears, as FL does."""

    def __init__(self, ports: Ports) -> None:
        self._client = jack.Client("simulated-fl", no_start_server=True)
        self._input = self._client.midi_inports.register("in")
        self._output = self._client.midi_outports.register("out")
        self._arrived: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._leaving: deque[bytes] = deque()
        self._closing = threading.Event()
        self._client.set_process_callback(self._process)
        self._client.activate()
        messages = iter(self._arrived.get, None)
        threading.Thread(target=ports.carry, args=(messages, self._leaving.append), daemon=True).start()
        self._attacher = threading.Thread(target=self._keep_attaching, daemon=True)
        self._attacher.start()

    def close(self) -> None:
        self._closing.set()
        self._attacher.join()
        self._client.deactivate()
        self._client.close()

    def _process(self, _frames: int) -> None:
        for _, message in self._input.incoming_midi_events():
            self._arrived.put(bytes(message))
        self._output.clear_buffer()
        while self._leaving and len(self._leaving[0]) <= self._output.max_event_size:
            self._output.write_midi_event(0, self._leaving.popleft())

    def _keep_attaching(self) -> None:
        while not self._closing.wait(SECONDS_BETWEEN_LOOKS):
            with contextlib.suppress(jack.JackError):  # A port can go between the look and the plug.
                for port in self._client.get_ports(f":{HUMROLLS_PORT}$", is_midi=True):
                    own = self._input if port.is_output else self._output
                    if not own.is_connected_to(port):
                        own.connect(port)
