"""The transport module. start, record and setLoopMode all toggle."""

from __future__ import annotations

from ..edits import Kind
from ..project import Project
from .buttons import Button, Buttons
from .module import at

FRACTION, MILLISECONDS, SECONDS, TICKS = -1, 0, 1, 2


def bar_step_tick(project: Project, ticks: int, first: int) -> tuple[int, int, int]:
    """A position counts bars and steps from 1, and a length from 0."""
    bar, rest = divmod(ticks, project.bar_ticks)
    step, tick = divmod(rest, project.step_ticks)
    return bar + first, step + first, tick


def time_hint(project: Project, ticks: int, first: int = 1) -> str:
    return "{}:{:02}:{:02}".format(*bar_step_tick(project, ticks, first))


class Transport(Buttons):
    def _in_unit(self, ticks: int, mode: int, first: int) -> int:
        seconds = ticks / self._project.ticks_per_second
        units = (round(seconds * 1000), int(seconds), ticks, *bar_step_tick(self._project, ticks, first))
        return at(units, mode, "time mode")

    def start(self) -> None:
        self._press(Button.PLAY)

    def stop(self) -> None:
        self._press(Button.STOP)

    def record(self) -> None:
        self._press(Button.RECORD)

    def setLoopMode(self) -> None:
        self._press(Button.LOOP)

    def markerJumpJog(self, value: int, flags: int = 15) -> None:
        self._press(Button.MARKER_JUMP_JOG, value, flags)

    def globalTransport(self, command: int, value: int, pmeflags: int = 2, flags: int = 15) -> int:
        return self._press(command, value, flags)

    def isPlaying(self) -> int:
        return int(self._project.playhead.playing)

    def isRecording(self) -> int:
        return int(self._project.playhead.recording)

    def getLoopMode(self) -> int:
        return int(self._project.playhead.song_mode)

    def getSongPos(self, mode: int = -1) -> float:
        tick = self._project.playhead.tick
        return tick / self._project.loop_ticks if mode == FRACTION else self._in_unit(tick, mode, first=1)

    def setSongPos(self, position: float, mode: int = -1) -> None:
        project = self._project
        second = project.ticks_per_second
        unit = {FRACTION: project.loop_ticks, MILLISECONDS: second / 1000, SECONDS: second, TICKS: 1}.get(
            mode
        )
        self._edit(None if unit is None else lambda: project.seek(round(position * unit)), Kind.VIEW)

    def getSongPosHint(self) -> str:
        return time_hint(self._project, min(self._project.playhead.tick, self._project.loop_ticks - 1))

    def getSongLength(self, mode: int) -> int:
        return self._in_unit(self._project.song_ticks, mode, first=0)

    def setPlaybackSpeed(self, speedMultiplier: float) -> None:
        self._set(self._project.playhead, Kind.VIEW, speed=min(max(speedMultiplier, 0.25), 4.0))
