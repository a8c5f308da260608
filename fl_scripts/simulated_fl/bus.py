"""The MIDI port between programs and every copy of FL, with what it loses and what it adds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from .studio import Studio

BURST_GAP_SECONDS = 0.002
# An identity request, a note, and the SysEx of another program that uses the non-commercial id.
FOREIGN = (b"\xf0\x7e\x7f\x06\x01\xf7", b"\x90\x3c\x00", b"\xf0\x7dother\x01\x02\xf7")


@dataclass(eq=False)
class Cable:
    """One program's connection."""

    deliver: Callable[[bytes], object]
    sent: int = 0


class Bus:
    def __init__(self, copies: list[Studio]) -> None:
        self._copies = copies
        self._fl = copies[0]
        self._cables: list[Cable] = []
        self._foreign = itertools.cycle(FOREIGN)
        self._echoes: list[bytes] = []
        self._burst_length = 0
        self._last_frame = -math.inf

    def plug_in(self, deliver: Callable[[bytes], object]) -> Cable:
        self._cables.append(Cable(deliver))
        return self._cables[-1]

    def unplug(self, cable: Cable) -> None:
        self._cables.remove(cable)

    def send(self, cable: Cable, message: bytes) -> None:
        cable.sent += 1
        if self._fl.switches["bus"] == "shared":
            foreign = next(self._foreign)
            self._to_programs(message)
            self._to_programs(foreign)
            for copy in self._copies:
                copy.receive_midi(foreign, is_foreign=True)
        if message and not self._loses(cable, message):
            for copy in self._copies:
                copy.receive_midi(message)
        self.flush()

    def flush(self) -> None:
        """Carries away what FL has sent. An echo waits for the next flush, so none can loop here."""
        echoes, self._echoes = self._echoes, []
        for copy in self._copies:
            for echo in echoes:
                copy.receive_midi(echo)
            for message in copy.midi_out:
                self._burst_length = 0
                if self._fl.switches["bus"] == "shared":
                    self._echoes.append(message)
                if not self._fl.chaos.strikes("lost_out"):
                    self._to_programs(message)
            copy.midi_out.clear()

    def _to_programs(self, message: bytes) -> None:
        for cable in self._cables:
            cable.deliver(message)

    def _loses(self, cable: Cable, message: bytes) -> bool:
        switches = self._fl.switches
        period = int(switches["lost-midi"])
        if cable.sent <= int(switches["early-midi"]) or (period and cable.sent % period == 0):
            return True
        return (message[0] == 0xF0 and self._overruns()) or self._fl.chaos.strikes("lost_in")

    def _overruns(self) -> bool:
        """A burst is frames that follow each other closely, with no answer between them."""
        now = self._fl.clock()
        self._burst_length = self._burst_length + 1 if now - self._last_frame < BURST_GAP_SECONDS else 1
        self._last_frame = now
        return 0 < int(self._fl.switches["burst"]) < self._burst_length
