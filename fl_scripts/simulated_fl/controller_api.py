"""The modules that a controller script imports, under FL's own names and signatures."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from .project import PIANO_ROLL

if TYPE_CHECKING:
    from .studio import Studio

Function = TypeVar("Function", bound=Callable[..., object])

LAST_PATTERN = 999
EVENTS_PER_CHANNEL = 0x10000
REC_CHAN_PIANO_ROLL = 0x4000
EE_PR = 1
LONGEST_SYSEX = 1000


class Crash(BaseException):
    """FL has died, which no script can catch."""


def since(api: int) -> Callable[[Function], Function]:
    """Marks a function that older versions of the API lack."""

    def mark(function: Function) -> Function:
        function.__dict__["since"] = api
        return function

    return mark


class Module:
    """Its public methods are the module's functions."""

    def __init__(self, studio: Studio) -> None:
        self._fl = studio


class Channels(Module):
    def _indices(self, everywhere: bool) -> range:
        count = len(self._fl.project.channel_names)
        return range(0 if everywhere or self._fl.switches["group"] == "all" else count - 4, count)

    def _resolve(self, index: int, useGlobalIndex: bool) -> int:
        if useGlobalIndex and self._fl.profile.api < 33:
            raise TypeError("function takes exactly 1 argument (2 given)")
        if index < 0:
            raise Crash("a negative channel index")
        if index >= len(self._indices(useGlobalIndex)):
            raise TypeError("Index out of range")
        return self._indices(useGlobalIndex)[index]

    def channelCount(self, globalCount: bool = False) -> int:
        return len(self._indices(globalCount))

    def getChannelName(self, index: int, useGlobalIndex: bool = False) -> str:
        return self._fl.project.channel_names[self._resolve(index, useGlobalIndex)]

    def getRecEventId(self, index: int, useGlobalIndex: bool = False) -> int:
        return self._resolve(index, useGlobalIndex) * EVENTS_PER_CHANNEL

    def selectedChannel(self, canBeNone: bool = False, offset: int = 0, indexGlobal: bool = False) -> int:
        selected, indices = self._fl.project.selected_channel, self._indices(indexGlobal)
        if selected is None or selected not in indices or offset:
            return -1 if canBeNone else 0
        return indices.index(selected)

    def selectOneChannel(self, index: int, useGlobalIndex: bool = False) -> None:
        self._fl.edit(selected_channel=self._resolve(index, useGlobalIndex))


class Patterns(Module):
    def _is_default(self, index: int) -> bool:
        return not self._fl.project.channels_with_notes(index)

    def patternNumber(self) -> int:
        return self._fl.project.pattern

    def patternMax(self) -> int:
        return LAST_PATTERN

    def patternCount(self) -> int:
        return sum(not self._is_default(index) for index in range(1, LAST_PATTERN + 1))

    def getPatternName(self, index: int) -> str:
        return self._fl.project.pattern_names.get(index, f"Pattern {index}")

    @since(23)
    def isPatternDefault(self, index: int) -> bool:
        return self._is_default(index)

    def jumpToPattern(self, index: int) -> None:
        if index < 0:
            raise Crash("a negative pattern index")
        pattern = min(max(index, 1), LAST_PATTERN)
        # The roll may follow the new pattern's notes to another channel.
        channels = [*self._fl.project.channels_with_notes(pattern), self._fl.project.roll_channel]
        self._fl.edit(pattern=pattern, roll_channel=channels[0])


class General(Module):
    def getVersion(self) -> int:
        return self._fl.profile.api

    def getRecPPQ(self) -> int:
        return self._fl.ppq

    def getRecPPB(self) -> int:
        return self._fl.ppq * self._fl.meter[0]

    @since(29)
    def safeToEdit(self) -> bool:
        return self._fl.switches["dialog"] != "open"


class Mixer(Module):
    def getCurrentTempo(self, asInt: bool = False) -> float:
        # Measured: the flag means the reverse of its name.
        return self._fl.tempo if asInt else round(self._fl.tempo * 1000)


class Ui(Module):
    def _show(self, index: int, **changes: object) -> None:
        windows = self._fl.project.visible_windows | {index}
        self._fl.edit(visible_windows=windows, focused_window=index, **changes)

    def getVersion(self, mode: int = 4) -> str | int:
        version = self._fl.profile.version
        return int(version.split(".")[mode]) if mode < 3 else f"Producer Edition v{version}"

    def getVisible(self, index: int) -> bool:
        return index in self._fl.project.visible_windows

    def getFocused(self, index: int) -> bool:
        return self._fl.project.focused_window == index

    def setFocused(self, index: int) -> None:
        # Focusing a window that is already on show may do nothing.
        if self._fl.switches["focus"] == "works" or not self.getVisible(index):
            self._show(index)

    def hideWindow(self, index: int) -> None:
        project = self._fl.project
        focused = None if project.focused_window == index else project.focused_window
        self._fl.edit(visible_windows=project.visible_windows - {index}, focused_window=focused)

    def showWindow(self, index: int) -> None:
        project = self._fl.project
        if index != PIANO_ROLL:
            self._show(index)
        elif self.getVisible(index) or self._fl.switches["roll"] != "reopens":
            self._show(index, selected_channel=project.roll_channel)
        else:
            selected = project.selected_channel
            self._show(index, roll_channel=project.roll_channel if selected is None else selected)

    def openEventEditor(self, eventId: int, mode: int, newWindow: bool = False) -> int:
        channel, event = divmod(eventId, EVENTS_PER_CHANNEL)
        if newWindow and self.getVisible(PIANO_ROLL):
            raise Crash("a second piano roll")
        if not 0 <= channel < len(self._fl.project.channel_names):
            raise Crash("an event of no channel")
        if (event, mode) == (REC_CHAN_PIANO_ROLL, EE_PR):
            if self._fl.switches["roll"] == "stuck":
                channel = self._fl.project.roll_channel
            self._show(PIANO_ROLL, roll_channel=channel, selected_channel=channel)
        return 0


class Device(Module):
    def isAssigned(self) -> bool:
        return self._fl.switches["output"] == "assigned"

    def getPortNumber(self) -> int:
        return 236 if self.isAssigned() else -1

    def midiOutSysex(self, message: bytes) -> None:
        whole = message[:1] == b"\xf0" and message[-1:] == b"\xf7" and message[1:-1].isascii()
        if whole and self.isAssigned() and len(message) < LONGEST_SYSEX:
            self._fl.midi_out.append(message)


MODULES = {kind.__name__.lower(): kind for kind in (Channels, Patterns, General, Mixer, Ui, Device)}
