"""What FL's buttons and jog wheels do, whether globalTransport or a named function presses them."""

from __future__ import annotations

import enum
from collections.abc import Callable

from ..edits import Kind
from ..project import CHANNEL_RACK, LAST_PATTERN, MIXER
from .module import Module

GT_NONE, GT_PLUGIN, GT_GLOBAL, GT_ALL = 0, 1, 8, 15
LONGEST_TAP_SECONDS = 2


class Button(enum.IntEnum):
    JOG = 0
    PLAY = 10
    STOP = 11
    RECORD = 12
    LOOP = 15
    UNDO = 20
    UNDO_UP = 21
    MARKER_JUMP_JOG = 35
    ENTER = 80
    ESCAPE = 81
    YES = 82
    NO = 83
    SAVE = 92
    SAVE_NEW = 93
    PATTERN_JOG = 100
    TAP_TEMPO = 106
    METRONOME = 110
    WAIT_FOR_INPUT = 111
    OVERDUB = 112
    LOOP_RECORD = 113
    STEP_EDIT = 114
    COUNT_DOWN = 115


RECORDING_OPTIONS: dict[int, str] = {
    Button.METRONOME: "metronome",
    Button.WAIT_FOR_INPUT: "wait_for_input",
    Button.OVERDUB: "overdub",
    Button.LOOP_RECORD: "loop_record",
    Button.STEP_EDIT: "step_edit",
    Button.COUNT_DOWN: "precount",
}


class Buttons(Module):
    REFRESH_FLAGS = 0x100

    def _press(self, command: int, value: int = 1, flags: int = GT_ALL) -> int:
        """Says who took the command. A button acts on a positive value, and a wheel on any."""
        project, playhead = self._project, self._project.playhead
        plugin = project.focused_plugin()
        is_transport = command in (Button.PLAY, Button.STOP, Button.RECORD)
        if is_transport and flags & GT_PLUGIN and plugin and plugin.has_transport:
            self._edit(None)
            return GT_PLUGIN

        wheels: dict[int, Callable[[int], None]] = {
            Button.JOG: self._jog,
            Button.MARKER_JUMP_JOG: project.jump_to_marker,
            Button.PATTERN_JOG: lambda by: project.select_pattern(
                min(max(project.pattern + by, 1), LAST_PATTERN)
            ),
        }
        cancels_arming = self._fl.armed_in_this_callback
        buttons: dict[int, tuple[Callable[[], object], Kind]] = {
            Button.PLAY: (lambda: self._play(cancels_arming), Kind.VIEW),
            Button.STOP: (playhead.stop, Kind.VIEW),
            Button.RECORD: (self._arm, Kind.VIEW),
            Button.LOOP: (self._change_loop_mode, Kind.VIEW),
            Button.UNDO: (project.history.toggle, Kind.FINAL),
            Button.UNDO_UP: (lambda: project.history.move(-1), Kind.FINAL),
            Button.ENTER: (lambda: self._fl.answer(True), Kind.ANYTIME),
            Button.YES: (lambda: self._fl.answer(True), Kind.ANYTIME),
            Button.ESCAPE: (lambda: self._fl.answer(False), Kind.ANYTIME),
            Button.NO: (lambda: self._fl.answer(False), Kind.ANYTIME),
            Button.SAVE: (self._save, Kind.VIEW),
            Button.SAVE_NEW: (self._save, Kind.VIEW),
            Button.TAP_TEMPO: (self._tap, Kind.UNDOABLE),
        }
        if command in wheels:
            self._edit(lambda: wheels[command](value), Kind.VIEW)
        elif command in RECORDING_OPTIONS and value > 0:
            self._flip(playhead, RECORDING_OPTIONS[command], kind=Kind.VIEW)
        elif command in buttons and value > 0:
            self._edit(*buttons[command])
        else:
            self._edit(None)
            return GT_NONE
        if command == Button.RECORD:
            self._fl.armed_in_this_callback = True
        return GT_GLOBAL

    def _play(self, cancels_arming: bool) -> None:
        if cancels_arming:
            self._project.playhead.recording = False
        self._project.playhead.play_or_pause(self._project.bar_ticks)

    def _arm(self) -> None:
        playhead = self._project.playhead
        playhead.recording = not playhead.recording
        if playhead.recording and self._switches["arm-prompt"] == "on":
            self._fl.ask("What would you like to record?", no=lambda: setattr(playhead, "recording", False))

    def _change_loop_mode(self) -> None:
        playhead = self._project.playhead
        playhead.song_mode = not playhead.song_mode
        playhead.position %= self._project.loop_ticks

    def _save(self) -> None:
        def save() -> None:
            self._project.changed = False
            self._fl.counts["saves"] += 1

        if self._switches["save-prompt"] == "on":
            self._fl.ask("Save as", save)
        else:
            save()

    def _tap(self) -> None:
        now = self._fl.clock()
        gap, self._fl.last_tap = now - self._fl.last_tap, now
        if 0 < gap <= LONGEST_TAP_SECONDS:
            self._project.history.assign(self._project, tempo=round(min(60 / gap, 522.0), 3))

    def _jog(self, by: int) -> None:
        """The wheel acts on the focused window."""
        project = self._project
        if project.focused_window == CHANNEL_RACK:
            project.select_channel(((project.selected_channel or 0) + by) % len(project.channels))
        elif project.focused_window == MIXER:
            project.select_track((project.current_track + by) % len(project.tracks))
        else:
            project.seek(project.playhead.tick + by * project.step_ticks)
