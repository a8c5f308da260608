"""What the modules share: ages, index checks, and the ways in which values are stored."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar

from ..edits import Change, Kind
from ..faults import Crash
from ..meters import gain
from ..project import Project, Strip

if TYPE_CHECKING:
    from ..studio import Studio

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")

PICKUP_REACH = 0.01
GROUP_SIZE = 4


def since(api: int, **later_parameters: int) -> Callable[[Function], Function]:
    """Marks a function that older versions of the API lack, and parameters that came later still."""

    def mark(function: Function) -> Function:
        function.__dict__.update(since=api, later_parameters=later_parameters)
        return function

    return mark


def at(items: Sequence[Item], index: int, what: str) -> Item:
    if index < 0:
        raise Crash(f"a negative {what} index")
    if index >= len(items):
        raise TypeError("Index out of range")
    return items[index]


def stored(value: float, steps: int, lowest: float = 0, highest: float = 1) -> float:
    """FL's controls clamp silently, and hold whole numbers: `steps` of them to a unit."""
    return round(min(max(value, lowest), highest) * steps) / steps


def decibels(volume: float, unity: float) -> float:
    return 20 * math.log10(gain(volume, unity)) if volume else -math.inf


def signed_color(color: int) -> int:
    """FL owns the top byte."""
    return color - 0x1000000


def is_solo(strip: Strip, among: Sequence[Strip]) -> bool:
    """Solo is no state of its own: it is every other strip being muted."""
    return not strip.muted and all(other.muted for other in among if other is not strip)


class Module:
    """Its public methods are the module's functions."""

    REFRESH_FLAGS = 0
    LATER_PARAMETERS: ClassVar[dict[str, int]] = {}

    def __init__(self, studio: Studio) -> None:
        self._fl = studio
        self._switches = studio.switches

    @property
    def _project(self) -> Project:
        return self._fl.project

    def _edit(self, change: Change | None, kind: Kind = Kind.UNDOABLE) -> None:
        self._fl.edits.submit(change, kind, self.REFRESH_FLAGS)

    def _set(self, target: object, kind: Kind = Kind.UNDOABLE, /, **fields: object) -> None:
        self._edit(lambda: self._project.history.assign(target, **fields), kind)

    def _flip(self, target: object, field: str, value: int = -1, kind: Kind = Kind.UNDOABLE) -> None:
        """A negative value toggles."""

        def change() -> None:
            new = not getattr(target, field) if value < 0 else bool(value)
            self._project.history.assign(target, **{field: new})

        self._edit(change, kind)

    def _turn(self, target: object, field: str, value: float, pickup: int) -> None:
        """With pickup, a control ignores a value that is not already close to its own."""
        if pickup and abs(getattr(target, field) - value) > PICKUP_REACH:
            self._edit(None)
        else:
            self._set(target, **{field: value})

    def _solo(self, strip: Strip, among: Sequence[Strip], value: int) -> None:
        """Leaving solo unmutes everything, whatever was muted before."""

        def change() -> None:
            was_solo = is_solo(strip, among)
            solo = not was_solo if value < 0 else bool(value)
            if solo or was_solo:
                for other in among:
                    self._project.history.assign(other, muted=solo and other is not strip)

        self._edit(change)

    def _select_every(self, items: Sequence[object], selected: bool) -> None:
        def change() -> None:
            for item in items:
                self._project.history.assign(item, selected=selected)

        self._edit(change, Kind.VIEW)

    def _rack(self, is_global: bool) -> range:
        """The global indices of the channels that an index counts."""
        count = len(self._project.channels)
        return range(0 if is_global or self._switches["group"] == "all" else count - GROUP_SIZE, count)

    def _channel_index(self, index: int, is_global: bool) -> int:
        return at(self._rack(is_global), index, "channel")
