"""The state of one open FL project."""

from __future__ import annotations

from dataclasses import dataclass, field

from .piano_roll_api import Note

PIANO_ROLL, CHANNEL_RACK = 3, 1
CHANNEL_NAMES = ("Kick", "Clap", "Hat", "Snare", "Bass", "Lead", "Pad", "Keys")


@dataclass
class Project:
    """What the user would see."""

    channel_names: list[str] = field(default_factory=lambda: list(CHANNEL_NAMES))
    pattern_names: dict[int, str] = field(default_factory=dict)
    rolls: dict[tuple[int, int], list[Note]] = field(default_factory=dict)
    pattern: int = 1
    selected_channel: int | None = 0
    roll_channel: int = 0
    visible_windows: set[int] = field(default_factory=lambda: {CHANNEL_RACK, PIANO_ROLL})
    focused_window: int | None = CHANNEL_RACK

    def notes(self, pattern: int, channel: int) -> list[Note]:
        return self.rolls.setdefault((pattern, channel), [])

    def channels_with_notes(self, pattern: int) -> list[int]:
        return sorted(channel for (at, channel), notes in self.rolls.items() if at == pattern and notes)

    def has_selection(self) -> bool:
        """Whether any note of the current pattern is selected, on whichever channel."""
        rolls = (self.notes(self.pattern, channel) for channel in self.channels_with_notes(self.pattern))
        return any(note.selected for notes in rolls for note in notes)

    def draw(self, description: str) -> None:
        """Adds the note of a `note` switch."""
        pattern, channel, number, time, length = map(int, description.split(":")[:5])
        note = Note()
        note.number, note.time, note.length = number, time, length
        note.selected = description.endswith(":selected")
        self.notes(pattern, channel).append(note)

    def listing(self) -> list[dict[str, float]]:
        return [
            {"pattern": pattern, "channel": channel}
            | {name: getattr(note, name) for name in ("number", "time", "length", "velocity")}
            for (pattern, channel), notes in sorted(self.rolls.items())
            for note in sorted(notes, key=lambda note: (note.time, note.number))
        ]
