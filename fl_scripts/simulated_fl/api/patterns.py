"""The patterns module. Patterns count from 1, and lengths are in steps."""

from __future__ import annotations

from dataclasses import replace

from ..edits import Kind
from ..faults import Crash
from ..project import LAST_PATTERN, PIANO_ROLL, Pattern
from .module import Module, at, signed_color, since

FIND_NEXT, DO_NOT_PROMPT = 1, 2


class Patterns(Module):
    REFRESH_FLAGS = 0x400

    def _pattern(self, index: int) -> Pattern:
        return self._project.patterns[at(range(LAST_PATTERN + 1), index, "pattern")]

    def _jump(self, number: int) -> None:
        project = self._project
        project.select_pattern(number)
        # The roll may follow the new pattern's notes to another channel.
        project.roll_channel = next(iter(project.channels_with_notes(number)), project.roll_channel)

    def patternNumber(self) -> int:
        return self._project.pattern

    def patternMax(self) -> int:
        return LAST_PATTERN

    def patternCount(self) -> int:
        return sum(not pattern.is_default for pattern in self._project.patterns.values())

    @since(23)
    def isPatternDefault(self, index: int) -> int:
        return int(self._pattern(index).is_default)

    def getPatternName(self, index: int) -> str:
        return self._pattern(index).name or self._project.pattern_name(index)

    def setPatternName(self, index: int, name: str) -> None:
        self._set(self._pattern(index), Kind.FINAL, name=name)

    def getPatternColor(self, index: int) -> int:
        return signed_color(self._pattern(index).color)

    def setPatternColor(self, index: int, color: int) -> None:
        self._set(self._pattern(index), Kind.FINAL, color=color & 0xFFFFFF)

    def getPatternLength(self, index: int) -> int:
        if self._pattern(index).is_default and self._switches["empty-pattern"] == "sixteen-steps":
            return 16
        return self._project.pattern_ticks(index) // self._project.step_ticks

    @since(39)
    def setPatternLength(self, index: int, length: int) -> None:
        self._set(self._pattern(index), steps=max(length, 1))

    def jumpToPattern(self, index: int) -> None:
        if index < 0:
            raise Crash("a negative pattern index")
        self._edit(lambda: self._jump(min(max(index, 1), LAST_PATTERN)), Kind.VIEW)

    def findFirstNextEmptyPat(self, flags: int, x: int = -1, y: int = -1) -> None:
        """A pattern with a name but no notes is empty."""

        def change() -> None:
            numbers = range(self._project.pattern + 1 if flags & FIND_NEXT else 1, LAST_PATTERN + 1)
            self._jump(next(filter(self.isPatternDefault, numbers), self._project.pattern))
            if not flags & DO_NOT_PROMPT:
                self._fl.ask("Pattern name")

        self._edit(change, Kind.VIEW)

    @since(25)
    def clonePattern(self, index: int | None = None) -> None:
        project = self._project
        source = project.pattern if index is None else index
        original = self._pattern(source)

        def change() -> None:
            later = range(source + 1, LAST_PATTERN + 1)
            free = next((n for n in later if self.isPatternDefault(n) and not self._pattern(n).name), None)
            if free is None:
                return
            patterns = project.patterns
            if self._switches["clone"] == "inserts":
                patterns.update({number + 1: patterns[number] for number in range(source + 1, free)})
                free = source + 1
            patterns[free] = replace(original, name=f"{project.pattern_name(source)} #2")
            project.select_pattern(free)
            project.hide(PIANO_ROLL)

        self._edit(change, Kind.FINAL)

    @since(44)
    def clearPattern(self, index: int = -1) -> None:
        pattern, history = (
            self._pattern(self._project.pattern if index == -1 else index),
            self._project.history,
        )

        def clear() -> None:
            history.record("patterns.clearPattern", lambda: history.assign(pattern, rolls={}))

        asks = self._switches["clear-prompt"] == "on"
        self._edit((lambda: self._fl.ask("Clear the pattern?", clear)) if asks else clear, Kind.FINAL)

    def isPatternSelected(self, index: int) -> int:
        return int(self._pattern(index).selected)

    def selectPattern(self, index: int, value: int = -1, preview: bool = False) -> None:
        self._flip(self._pattern(index), "selected", value, Kind.VIEW)

    def selectAll(self) -> None:
        self._select_every([each for each in self._project.patterns.values() if not each.is_default], True)

    def deselectAll(self) -> None:
        self._select_every(list(self._project.patterns.values()), False)

    def getChannelLoopStyle(self, pattern: int, channel: int) -> int:
        raise Crash("patterns.getChannelLoopStyle")

    def setChannelLoop(self, channel: int, loopPoint: int) -> str:
        raise Crash("patterns.setChannelLoop")
