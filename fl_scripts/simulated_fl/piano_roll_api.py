"""The flpianoroll module, under FL's own names. Markers and dialogs are not modelled."""

from __future__ import annotations

import copy
from dataclasses import dataclass, field, fields

STEPS = {"velocity": 128, "pan": 128, "release": 128, "fcut": 255, "fres": 255}


@dataclass(init=False, eq=False)
class Note:
    """Its fields are typed and quantised, but not clamped."""

    number: int = 0
    time: int = 0
    length: int = 0
    group: int = 0
    pan: float = 0.5
    velocity: float = 100 / 128
    release: float = 0.5
    color: int = 0
    fcut: float = 0.5
    fres: float = 0.5
    pitchofs: int = 0
    repeats: int = 0
    slide: bool = False
    porta: bool = False
    muted: bool = False
    selected: bool = False

    def __setattr__(self, name: str, value: float) -> None:
        if name not in NOTE_TYPES:
            raise AttributeError(f"'Note' object has no attribute {name!r}")
        if type(value) is not NOTE_TYPES[name] and not (name in STEPS and type(value) is int):
            raise TypeError(f"{name} must be {NOTE_TYPES[name].__name__}")
        super().__setattr__(name, round(value * STEPS[name]) / STEPS[name] if name in STEPS else value)

    def clone(self) -> Note:
        return copy.copy(self)


NOTE_TYPES = {each.name: type(each.default) for each in fields(Note)}


@dataclass(frozen=True)
class Score:
    """A copy of the open roll, which FL writes back once the script has ended."""

    PPQ: int
    tsnum: int
    tsden: int
    snap_root_note: int
    snap_scale_helper: str
    _clears_hidden: bool
    _visible: list[Note] = field(default_factory=list)
    _hidden: list[Note] = field(default_factory=list)

    @property
    def noteCount(self) -> int:
        return len(self._visible)

    def addNote(self, note: Note) -> None:
        if not isinstance(note, Note):
            raise TypeError("addNote takes a Note")
        self._visible.append(note)

    def getNote(self, index: int) -> Note | None:
        return self._visible[index] if 0 <= index < len(self._visible) else None

    def deleteNote(self, index: int) -> None:
        if not 0 <= index < len(self._visible):
            raise IndexError("note index out of range")
        del self._visible[index]

    def clearNotes(self, all: bool = False) -> None:
        self._visible.clear()
        if all and self._clears_hidden:
            self._hidden.clear()

    def clear(self, all: bool = False) -> None:
        self.clearNotes(all)
