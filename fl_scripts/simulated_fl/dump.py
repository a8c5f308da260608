"""FL's whole state as JSON, and the file that keeps up with it."""

from __future__ import annotations

import json
import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import slides
from .api.mixer import eq_decibels, eq_hertz
from .api.module import is_solo
from .instruments import FIRST_MIDI_CONTROL
from .project import SLOTS, Pattern, Project, Strip

if TYPE_CHECKING:
    from .studio import Studio

Json = dict[str, Any]

SECONDS_BETWEEN_SAVES = 0.2


def describe(fl: Studio) -> Json:
    project, playhead = fl.project, fl.project.playhead
    return {
        "tempo": project.tempo,
        "ppq": project.ppq,
        "swing": project.swing,
        "meter": [project.numerator, project.denominator],
        "title": project.title,
        "changed": project.changed,
        "saves": fl.counts["saves"],
        "loading": fl.loading,
        "channels": [channel.name for channel in project.channels],
        "channel_details": channels(project),
        "selected_channel": project.selected_channel,
        "sounding": [
            {"channel": channel, "number": number} for channel, number in sorted(project.voices.sounding)
        ],
        "played": [
            {name: value for name, value in vars(voice).items() if name != "recorded_at"}
            for voice in project.voices.played
        ],
        "current_pattern": project.pattern,
        "patterns": patterns(project),
        "notes": project.listing(),
        "slid": slid(project),
        "mixer": mixer(project),
        "current_track": project.current_track,
        "plugins": plugins(project),
        "playlist": playlist(project),
        "markers": [{"tick": tick, "name": name} for tick, name in project.markers],
        "transport": {
            "playing": playhead.playing,
            "recording": playhead.recording,
            "loop_mode": "song" if playhead.song_mode else "pattern",
            "tick": playhead.tick,
            "speed": playhead.speed,
            "metronome": playhead.metronome,
            "precount": playhead.precount,
            "wait_for_input": playhead.wait_for_input,
            "overdub": playhead.overdub,
            "loop_record": playhead.loop_record,
            "step_edit": playhead.step_edit,
        },
        "automation": list(project.automation),
        "stale_controls": sorted(project.stale_controls),
        "undo": {
            "entries": [entry.name for entry in project.history.entries],
            "undone": project.history.undone,
        },
        "windows": {
            "visible": sorted(project.visible_windows),
            "focused": project.focused_window,
            "roll_channel": project.roll_channel,
            "editors": [{"index": index, "slot": slot} for index, slot in sorted(project.open_editors)],
            "scrolled_to": dict(project.scrolled_to),
            "rack_highlight": project.rack_highlight,
            "popup": fl.switches["popup"] == "open",
            "dialog": fl.switches["dialog"],
            "picker": project.picker,
            "prompt": fl.prompt and fl.prompt.question,
        },
        "hint": project.hint,
        "journal": list(fl.edits.journal),
        "callbacks": callbacks(fl.callback_seconds),
        "files_written": fl.disk.writes,
        "counts": dict(fl.counts),
        "errors": list(fl.errors),
        "crashed": fl.crashed,
    }


def fields(item: Strip | Pattern, *left_out: str) -> Json:
    shown = {name: value for name, value in vars(item).items() if name not in left_out}
    return shown | {"color": f"#{item.color:06X}"}


def channels(project: Project) -> list[Json]:
    return [
        fields(channel)
        | {"plugin": channel.plugin and channel.plugin.name, "solo": is_solo(channel, project.channels)}
        for channel in project.channels
    ]


def mixer(project: Project) -> list[Json]:
    return [
        fields(track)
        | {
            "name": project.track_name(index),
            "solo": is_solo(track, project.tracks[1:]),
            "sends": dict(sorted(track.sends.items())),
            "eq": [vars(band) | {"db": eq_decibels(band), "hz": eq_hertz(band)} for band in track.eq],
            "slots": [vars(slot) | {"plugin": slot.plugin and slot.plugin.name} for slot in track.slots],
        }
        for index, track in enumerate(project.tracks)
    ]


def patterns(project: Project) -> list[Json]:
    """Only those that differ from a new one."""
    return [
        fields(pattern, "rolls")
        | {
            "number": number,
            "name": project.pattern_name(number),
            "steps": project.pattern_ticks(number) // project.step_ticks,
        }
        for number, pattern in sorted(project.patterns.items())
        if not pattern.is_default or pattern != Pattern(rolls=pattern.rolls)
    ]


def slid(project: Project) -> list[Json]:
    """What sounds of each roll in which anything could glide."""
    return [
        {
            "pattern": number,
            "channel": index,
            "number": voice.note.number,
            "time": voice.note.time,
            "length": voice.note.length,
            "steps": [{"tick": tick} | values for tick, values in voice.steps],
        }
        for number, pattern in sorted(project.patterns.items())
        for index, notes in sorted(pattern.rolls.items())
        if project.channels[index].portamento or any(note.slide or note.porta for note in notes)
        for voice in slides.play(notes, project.channels[index], project.ppq)
    ]


def playlist(project: Project) -> list[Json]:
    """Only the tracks that differ from a new one."""
    return [
        fields(track)
        | {
            "number": number,
            "name": track.name or f"Track {number}",
            "solo": is_solo(track, project.playlist),
        }
        for number, track in enumerate(project.playlist, 1)
        if track != Strip()
    ]


def plugins(project: Project) -> list[Json]:
    """With the values of the plugin's own named parameters, and of any other that was written."""
    places = [(index, -1) for index in range(len(project.channels))]
    places += [(index, slot) for index in range(len(project.tracks)) for slot in range(SLOTS)]
    return [
        {
            "index": index,
            "slot": slot,
            "name": plugin.name,
            "preset": plugin.preset,
            "values": {
                parameter: plugin.value(parameter)
                for parameter, name in enumerate(plugin.names)
                if (name and parameter < FIRST_MIDI_CONTROL) or parameter in plugin.values
            },
        }
        for index, slot in places
        if (plugin := project.plugin(index, slot))
    ]


def callbacks(seconds: list[float]) -> Json:
    ranked = sorted(seconds) or [0.0]
    percentile_99 = ranked[math.ceil(len(ranked) * 0.99) - 1]
    return {"count": len(seconds), "longest_ms": ranked[-1] * 1000, "p99_ms": percentile_99 * 1000}


class DumpFile:
    """Is replaced whole, so that a test can watch it."""

    def __init__(self, fl: Studio, path: Path) -> None:
        self._fl = fl
        self._path = path
        self._saved: object = None
        self._next_save = 0.0
        self.save()

    def save(self) -> None:
        started = time.monotonic()
        draft = self._path.with_name(self._path.name + ".part")
        draft.write_text(json.dumps(self._fl.dump()) + "\n", encoding="ascii")
        draft.replace(self._path)
        self._saved = self._version()
        # FL waits meanwhile, so a large project is saved less often.
        self._next_save = started + max(SECONDS_BETWEEN_SAVES, 10 * (time.monotonic() - started))

    def keep_up(self, *, at_once: bool) -> None:
        if (at_once or time.monotonic() >= self._next_save) and self._version() != self._saved:
            self.save()

    def _version(self) -> object:
        return self._fl.revision, dict(self._fl.counts), len(self._fl.errors)
