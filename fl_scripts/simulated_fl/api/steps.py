"""The step sequencer's part of the channels module. A step is a note of length 0."""

from __future__ import annotations

from ..piano_roll_api import Note
from ..project import LAST_PATTERN
from .module import Module, at, since

PITCH, VELOCITY, RELEASE, FINE_PITCH, PAN, MOD_X, MOD_Y, SHIFT = range(8)
FRACTIONS = {VELOCITY: "velocity", RELEASE: "release", PAN: "pan", MOD_X: "fcut", MOD_Y: "fres"}
IN_TUNE = 120
STEP_PITCH = 60


class Steps(Module):
    def _is_on(self, note: Note, step: int) -> bool:
        """A shifted step still belongs to its cell; a longer note only if it starts on the grid."""
        cell, shift = divmod(note.time, self._project.step_ticks)
        return cell == step and not (shift and note.length)

    def _first_on(self, index: int, step: int, is_global: bool) -> Note | None:
        notes = self._project.notes(self._project.pattern, self._channel_index(index, is_global))
        return next((note for note in notes if self._is_on(note, step)), None)

    def _altered(self, note: Note, step: int, param: int, value: int) -> Note:
        note, step_ticks = note.clone(), self._project.step_ticks
        if param == PITCH:
            note.number = min(max(value, 0), 131)
        elif param == FINE_PITCH:
            note.pitchofs = min(max(value, 0), 2 * IN_TUNE) - IN_TUNE
        elif param == SHIFT:
            note.time = step * step_ticks + min(max(value, 0), step_ticks - 1)
        else:
            setattr(note, FRACTIONS[param], min(max(value, 0), 127) / 128)
        return note

    def getGridBit(self, index: int, position: int, useGlobalIndex: bool = False) -> int:
        return int(self._first_on(index, position, useGlobalIndex) is not None)

    def setGridBit(self, index: int, position: int, value: bool, useGlobalIndex: bool = False) -> None:
        project = self._project
        roll = project.pattern, self._channel_index(index, useGlobalIndex)
        step = Note()
        step.number, step.time = STEP_PITCH, at(range(2**20), position, "step") * project.step_ticks

        def change() -> None:
            # Clearing takes piano-roll notes with it, and setting again resets a step's values.
            notes = project.notes(*roll)
            kept = [note for note in notes if not self._is_on(note, position) or (value and note.length)]
            is_missing = value and not any(self._is_on(note, position) for note in kept)
            project.set_notes(*roll, [*kept, step] if is_missing else kept)

        self._edit(change)

    def getCurrentStepParam(self, index: int, step: int, param: int, useGlobalIndex: bool = False) -> int:
        note = self._first_on(index, step, useGlobalIndex)
        if note is None:
            return -1
        if at(range(SHIFT + 1), param, "step parameter") in FRACTIONS:
            return round(float(getattr(note, FRACTIONS[param])) * 128)
        return {PITCH: note.number, FINE_PITCH: note.pitchofs + IN_TUNE, SHIFT: note.time}[param]

    def getStepParam(
        self,
        step: int,
        param: int,
        offset: int,
        startPos: int,
        padsStride: int = 16,
        useGlobalIndex: bool = False,
    ) -> int:
        row, column = divmod(step, max(padsStride, 1))
        return self.getCurrentStepParam(offset + row, startPos + column, param, useGlobalIndex)

    def setStepParameterByIndex(
        self, index: int, patNum: int, step: int, param: int, value: int, useGlobalIndex: bool = False
    ) -> None:
        project = self._project
        roll = at(range(LAST_PATTERN + 1), patNum, "pattern"), self._channel_index(index, useGlobalIndex)
        at(range(SHIFT + 1), param, "step parameter")

        def alter(note: Note) -> Note:
            return self._altered(note, step, param, value) if self._is_on(note, step) else note

        self._edit(lambda: project.set_notes(*roll, list(map(alter, project.notes(*roll)))))

    @since(9)
    def quickQuantize(self, index: int, startOnly: int = 1, useGlobalIndex: bool = False) -> None:
        project = self._project
        roll, grid = (project.pattern, self._channel_index(index, useGlobalIndex)), project.step_ticks

        def snap(note: Note) -> Note:
            note = note.clone()
            note.time = (note.time + grid // 2) // grid * grid
            if note.length and not startOnly:
                note.length = max((note.length + grid // 2) // grid, 1) * grid
            return note

        self._edit(lambda: project.set_notes(*roll, list(map(snap, project.notes(*roll)))))
