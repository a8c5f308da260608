"""The playlist module. Tracks count from 1, and no function reaches their clips."""

from __future__ import annotations

from ..edits import Kind
from ..project import Strip
from .module import Module, at, is_solo, signed_color, since


class Playlist(Module):
    REFRESH_FLAGS = 0x800

    def _track(self, index: int) -> Strip:
        if index == 0:
            raise TypeError("Index out of range")
        return at(self._project.playlist, index - 1, "Playlist track")

    def trackCount(self) -> int:
        return len(self._project.playlist)

    def getTrackName(self, index: int) -> str:
        return self._track(index).name or f"Track {index}"

    def setTrackName(self, index: int, name: str) -> None:
        self._set(self._track(index), name=name)

    def getTrackColor(self, index: int) -> int:
        return signed_color(self._track(index).color)

    def setTrackColor(self, index: int, color: int) -> None:
        self._set(self._track(index), color=color & 0xFFFFFF)

    def isTrackMuted(self, index: int) -> int:
        return int(self._track(index).muted)

    @since(1, value=30)
    def muteTrack(self, index: int, value: int = -1) -> None:
        self._flip(self._track(index), "muted", value)

    def isTrackSolo(self, index: int) -> int:
        return int(is_solo(self._track(index), self._project.playlist))

    @since(1, inGroup=30)
    def soloTrack(self, index: int, value: int = -1, inGroup: bool = False) -> None:
        self._solo(self._track(index), self._project.playlist, value)

    @since(12)
    def isTrackSelected(self, index: int) -> int:
        return int(self._track(index).selected)

    @since(12)
    def selectTrack(self, index: int) -> None:
        self._flip(self._track(index), "selected", kind=Kind.VIEW)

    @since(12)
    def selectAll(self) -> None:
        self._select_every(self._project.playlist, True)

    @since(12)
    def deselectAll(self) -> None:
        self._select_every(self._project.playlist, False)
