"""The general module."""

from __future__ import annotations

from ..edits import Kind
from ..faults import Crash
from ..history import Entry
from . import events
from .module import Module, since

UF_RESET = 65536


class General(Module):
    REFRESH_FLAGS = 0x1000

    def getVersion(self) -> int:
        return self._fl.profile.api

    @since(8)
    def getRecPPQ(self) -> int:
        return self._project.ppq

    def getRecPPB(self) -> int:
        return self._project.ppq * self._project.numerator

    @since(38)
    def setNumerator(self, numerator: int) -> None:
        self._set(self._project, numerator=min(max(numerator, 1), 16))

    @since(38)
    def setDenominator(self, denominator: int) -> None:
        if denominator in (2, 4, 8, 16):
            self._set(self._project, denominator=denominator)
        else:
            self._edit(None)

    @since(38)
    def getProjectTitle(self) -> str:
        return self._project.title

    @since(29)
    def safeToEdit(self) -> int:
        return int(self._switches["dialog"] != "open" and not self._fl.loading)

    def getChangedFlag(self) -> int:
        return int(self._project.changed)

    def getUseMetronome(self) -> int:
        return int(self._project.playhead.metronome)

    def getPrecount(self) -> int:
        return int(self._project.playhead.precount)

    @since(7)
    def processRECEvent(self, eventId: int, value: int, flags: int) -> int:
        project = self._project
        control = events.find_control(self._fl, eventId)
        lowest, span, is_scaled = control.raw.start, len(control.raw) - 1, flags & events.REC_FROM_MIDI
        if flags & events.REC_GET_VALUE:
            raw = round(control.read() * control.steps) + control.zero
            return round((raw - lowest) / span * events.FROM_MIDI_MAX) if is_scaled else raw
        raw = lowest + round(value / events.FROM_MIDI_MAX * span) if is_scaled else value
        if raw not in control.raw:
            raise Crash(f"the value {value} for {control.name}")

        def change() -> None:
            control.write((raw - control.zero) / control.steps)
            stale = project.stale_controls
            (stale.discard if flags & events.REC_UPDATE_CONTROL else stale.add)(control.name)
            if flags & events.REC_STORE and project.playhead.is_capturing:
                place = {"pattern": project.pattern, "tick": project.playhead.tick}
                project.automation.append(
                    {"control": control.name, "event": eventId, "value": control.read(), **place}
                )

        kind = Kind.UNDOABLE if control.is_undoable else Kind.FINAL
        self._edit(change if flags & events.REC_UPDATE_VALUE else None, kind)
        return raw

    def saveUndo(self, undoName: str, flags: int, update: bool = True) -> None:
        """It is no checkpoint: at best it adds an entry that restores nothing."""
        history = self._project.history
        if flags & UF_RESET:
            self._edit(lambda: history.keep(slice(0)), Kind.VIEW)
        elif self._switches["save-undo"] == "empty-entry":
            self._edit(lambda: history.add(Entry(undoName)), Kind.VIEW)
        else:
            self._edit(None)

    def undo(self) -> int:
        self._edit(self._project.history.toggle, Kind.FINAL)
        return 0

    def restoreUndo(self) -> int:
        return self.undo()

    def restoreUndoLevel(self, level: int) -> int:
        return self.undo()

    def undoUpDown(self, value: int) -> int:
        self._edit(lambda: self._project.history.move(value), Kind.FINAL)
        return 0

    def undoUp(self) -> int:
        return self.undoUpDown(-1)

    def undoDown(self) -> int:
        return self.undoUpDown(1)

    def getUndoLevelHint(self) -> str:
        return f"{self.getUndoHistoryLast() + 1}/{self.getUndoHistoryCount()}"

    def getUndoHistoryCount(self) -> int:
        return len(self._project.history.entries)

    def getUndoHistoryPos(self) -> int:
        return self.getUndoHistoryCount()

    def getUndoHistoryLast(self) -> int:
        return self._project.history.undone

    def setUndoHistoryLast(self, index: int) -> None:
        self.undoUpDown(self.getUndoHistoryLast() - index)

    def setUndoHistoryPos(self, index: int) -> None:
        self._edit(lambda: self._project.history.keep(slice(max(index, 0))), Kind.VIEW)

    def setUndoHistoryCount(self, value: int) -> None:
        self._edit(lambda: self._project.history.keep(slice(-max(value, 1), None)), Kind.VIEW)
