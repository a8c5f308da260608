"""How a controller script's writes reach the project: late, sometimes never, and on record."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .faults import Crash, Reload

if TYPE_CHECKING:
    from .studio import Studio

Change = Callable[[], object]

MIDI_CALLBACKS = ("OnMidiMsg", "OnSysEx")
# The first was measured in OnMidiMsg on macOS. The second is how Novation's FLkey script handles its wheel.
PERFORMANCE_CALLS = ("channels.midiNoteOn", "channels.setChannelPitch")


class Kind(enum.Enum):
    UNDOABLE = "changes the project and enters the undo history"
    FINAL = "changes the project for good"
    VIEW = "changes only selection, windows or transport"
    ANYTIME = "is a VIEW that works while a dialog is open"


@dataclass
class Edit:
    function: str
    arguments: tuple[object, ...]
    change: Change
    kind: Kind
    refresh_flags: int


class Edits:
    def __init__(self, studio: Studio) -> None:
        self._fl = studio
        self._waiting: list[Edit] = []
        self.journal: list[dict[str, object]] = []
        self.call: tuple[str, tuple[object, ...]] = ("", ())

    def submit(self, change: Change | None, kind: Kind, refresh_flags: int) -> None:
        """Takes the change that the call in progress asks for. FL drops None without a word."""
        fl, (function, arguments) = self._fl, self.call
        is_unsafe = fl.switches["dialog"] != "none" or fl.loading or fl.project.picker == "plugin"
        if kind is not Kind.ANYTIME and is_unsafe:
            raise fl.profile.unsafe_error("Operation unsafe at current time")
        belongs_in_idle = fl.switches["idle"] != "never" and function not in PERFORMANCE_CALLS
        if fl.running_callback in MIDI_CALLBACKS and belongs_in_idle:
            fl.counts["edits_outside_idle"] += 1
            # Reports name dialogs and Stop. Which other edits wait for the UI thread is unknown.
            if fl.switches["system"] == "macos":
                raise Crash(f"{function} on the MIDI thread")
        if fl.chaos.strikes("reload_before_edit"):
            raise Reload
        fl.counts["edits"] += 1
        if change is None or function in fl.switches["ignore"].split(","):
            fl.counts["dropped_edits"] += 1
        else:
            self._waiting.append(Edit(function, arguments, change, kind, refresh_flags))
        if fl.switches["writes"] == "immediate":
            self.land()
        if fl.chaos.strikes("reload_after_edit"):
            raise Reload

    def land(self) -> None:
        waiting, self._waiting = self._waiting, []
        for edit in waiting:
            self._fl.catch_up()
            project = self._fl.project
            if edit.kind is Kind.UNDOABLE:
                project.history.record(edit.function, edit.change)
            else:
                edit.change()
            project.changed |= edit.kind in (Kind.UNDOABLE, Kind.FINAL)
            self.journal.append({"function": edit.function, "arguments": list(edit.arguments)})
            self._fl.touch(edit.refresh_flags)

    @property
    def waiting(self) -> int:
        return len(self._waiting)
