"""The event that FL gives to a script's MIDI callbacks."""

from __future__ import annotations

NOTE_OFF = 0x80
NOTE_ON = 0x90
SYSEX = 0xF0


class MidiEvent:
    """As in Image-Line's stubs, the fields of the other kind of message raise, unless it is lenient."""

    def __init__(self, message: bytes, *, is_lenient: bool) -> None:
        self.status = message[0]
        self.handled = False
        self._message = message
        self._is_lenient = is_lenient

    @property
    def data1(self) -> int:
        return self._data_byte(1)

    @property
    def data2(self) -> int:
        return self._data_byte(2)

    @property
    def sysex(self) -> bytes | None:
        if self.status == SYSEX:
            return self._message
        if self._is_lenient:
            return None
        raise ValueError("a standard event has no sysex data")

    def _data_byte(self, index: int) -> int:
        if self.status != SYSEX:
            return self._message[index] if index < len(self._message) else 0
        if self._is_lenient:
            return 0
        raise ValueError("a sysex event has no data bytes")
