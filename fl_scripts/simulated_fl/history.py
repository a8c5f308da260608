"""FL's undo history, which holds only some of a script's edits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Entry:
    """Each change is an object, with its fields before and after."""

    name: str
    changes: list[tuple[object, dict[str, object], dict[str, object]]] = field(default_factory=list)


class History:
    def __init__(self) -> None:
        self.entries = [Entry("Last reset")]
        self.undone = 0
        self._open: Entry | None = None

    def assign(self, target: object, **fields: object) -> None:
        """Sets fields, undoably if that happens within `record`."""
        if self._open is not None:
            self._open.changes.append((target, {name: getattr(target, name) for name in fields}, fields))
        vars(target).update(fields)

    def record(self, name: str, change: Callable[[], object]) -> None:
        entry = self._open = Entry(name)
        change()
        self._open = None
        if any(before != after for _, before, after in entry.changes):
            self.add(entry)

    def add(self, entry: Entry) -> None:
        del self.entries[len(self.entries) - self.undone :]
        self.entries.append(entry)
        self.undone = 0

    def keep(self, part: slice) -> None:
        """Forgets the other entries, and undoes nothing."""
        self.entries = self.entries[part] or [Entry("Last reset")]
        self.undone = min(self.undone, len(self.entries) - 1)

    def move(self, steps: int) -> None:
        """Negative is back."""
        goal = min(max(self.undone - steps, 0), len(self.entries) - 1)
        while self.undone < goal:
            self.undone += 1
            for target, before, _ in reversed(self.entries[-self.undone].changes):
                vars(target).update(before)
        while self.undone > goal:
            for target, _, after in self.entries[-self.undone].changes:
                vars(target).update(after)
            self.undone -= 1

    def toggle(self) -> None:
        self.move(1 if self.undone else -1)
