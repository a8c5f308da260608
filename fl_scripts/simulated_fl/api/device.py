"""The device module."""

from __future__ import annotations

from ..faults import Crash
from .events import find_control
from .module import Module

LONGEST_SYSEX = 1000


class Device(Module):
    def isAssigned(self) -> int:
        return int(self._switches["output"] == "assigned")

    def isMidiOutAssigned(self) -> int:
        raise Crash("device.isMidiOutAssigned")

    def getPortNumber(self) -> int:
        return 236 if self.isAssigned() else -1

    def getName(self) -> str:
        return "humroll"

    def getLinkedValue(self, eventID: int) -> float:
        try:
            control = find_control(self._fl, eventID)
        except Crash:
            return -1
        return (control.read() * control.steps + control.zero - control.raw.start) / (len(control.raw) - 1)

    def midiOutSysex(self, message: bytes) -> None:
        self._fl.frames_in_this_callback += 1
        is_whole = message[:1] == b"\xf0" and message[-1:] == b"\xf7" and message[1:-1].isascii()
        is_in_burst = 0 < int(self._switches["burst"]) < self._fl.frames_in_this_callback
        leaves = self.isAssigned() and self._switches["sysex-out"] == "works"
        if is_whole and leaves and not is_in_burst and len(message) < LONGEST_SYSEX:
            self._fl.midi_out.append(message)
        else:
            self._fl.counts["dropped_frames"] += 1
