"""What the user does to notes in a piano roll. A note is named by its place in the dump's order."""

from __future__ import annotations

from collections.abc import Callable

from .piano_roll_api import Note
from .project import Project


def in_order(project: Project, pattern: int, channel: int) -> list[Note]:
    return sorted(project.notes(pattern, channel), key=lambda note: (note.time, note.number))


def replace(project: Project, pattern: int, channel: int, notes: list[Note]) -> None:
    project.history.record("piano roll", lambda: project.set_notes(pattern, channel, notes))
    project.changed = True


def take_out(project: Project, pattern: int, channel: int, index: int) -> tuple[Note, list[Note]]:
    """A copy of that note, and the others."""
    notes = in_order(project, pattern, channel)
    if not 0 <= index < len(notes):
        raise ValueError(f"channel {channel} has {len(notes)} notes in pattern {pattern}")
    return notes.pop(index).clone(), notes


def delete(project: Project, pattern: int, channel: int, index: int) -> None:
    replace(project, pattern, channel, take_out(project, pattern, channel, index)[1])


def move(project: Project, pattern: int, channel: int, index: int, semitones: int, ticks: int) -> None:
    note, others = take_out(project, pattern, channel, index)
    note.number += semitones
    note.time = max(note.time + ticks, 0)
    replace(project, pattern, channel, [*others, note])


def select(project: Project, pattern: int, channel: int, index: int) -> None:
    note, others = take_out(project, pattern, channel, index)
    note.selected = True
    project.set_notes(pattern, channel, [*others, note])


def alter_all(project: Project, alter: Callable[[Note], None]) -> None:
    for number, pattern in project.patterns.items():
        for channel in list(pattern.rolls):
            notes = [note.clone() for note in pattern.rolls[channel]]
            for note in notes:
                alter(note)
            project.set_notes(number, channel, notes)


def deselect(project: Project) -> None:
    alter_all(project, lambda note: setattr(note, "selected", False))


def rescale(project: Project, old_ppq: int) -> None:
    """Notes keep their beats when the project's resolution changes."""

    def alter(note: Note) -> None:
        note.time = round(note.time * project.ppq / old_ppq)
        note.length = round(note.length * project.ppq / old_ppq)

    if project.ppq != old_ppq:
        alter_all(project, alter)
