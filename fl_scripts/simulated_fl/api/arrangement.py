"""The arrangement module. A marker's name can be read, but not its position."""

from __future__ import annotations

import itertools

from ..edits import Kind
from .module import Module
from .transport import time_hint


class Arrangement(Module):
    REFRESH_FLAGS = 0x800

    def addAutoTimeMarker(self, time: int, name: str) -> None:
        project = self._project

        def change() -> None:
            taken = {name for _, name in project.markers}
            names = itertools.chain([name], (f"{name} #{count}" for count in itertools.count(2)))
            marker = max(time, 0), next(each for each in names if each not in taken)
            project.history.assign(project, markers=sorted([*project.markers, marker]))

        self._edit(change)

    def getMarkerName(self, index: int) -> str:
        markers = self._project.markers
        return markers[index][1] if 0 <= index < len(markers) else ""

    def jumpToMarker(self, delta: int, select: bool) -> None:
        self._edit(lambda: self._project.jump_to_marker(delta), Kind.VIEW)

    def currentTime(self, snap: int) -> int:
        tick = self._project.playhead.tick
        return tick - tick % self._project.step_ticks if snap else tick

    def currentTimeHint(self, mode: int, time: int, setRecPPB: int = 0, isLength: int = 0) -> str:
        return time_hint(self._project, time, first=0 if isLength else 1)
