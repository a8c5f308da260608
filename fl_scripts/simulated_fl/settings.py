"""The switches that change the project, as a user would."""

from __future__ import annotations

from .project import Project

# A newly loaded project starts with these as they were last switched.
TEMPLATE = ("tempo", "ppq", "meter", "inserts", "song-bars")

REFRESH_FLAGS = {
    "tempo": 0x1000,
    "fader": 0x4,
    "note": 0x400,
    "pattern": 0x400,
    "pattern-name": 0x4000,
    "channel-name": 0x4000,
    "channel": 0x10000,
    "group": 0x8000,
    "edison": 0x20,
}
EDISON = (8, 0)


def apply(project: Project, name: str, value: str) -> None:
    index, _, text = value.partition(":")
    if name == "tempo":
        project.tempo = float(value)
    elif name == "ppq":
        project.ppq = int(value)
    elif name == "meter":
        project.numerator, project.denominator = map(int, value.split("/"))
    elif name == "inserts":
        project.resize_mixer(int(value))
    elif name == "song-bars":
        project.song_bars = int(value)
    elif name == "title":
        project.title = value
    elif name == "note":
        project.draw(value)
    elif name == "portamento":
        project.channels[int(value)].portamento = True
    elif name == "marker":
        project.markers = sorted([*project.markers, (int(index), text)])
    elif name == "channel-name":
        project.channels[int(index)].name = text
    elif name == "pitch-range":
        channel = project.channels[int(index)]
        channel.pitch_range = channel.reported_pitch_range = int(text)
    elif name == "channel-pitch":
        project.channels[int(index)].pitch_cents = int(text)
    elif name == "automation-clip":
        channel = project.channels[int(value)]
        channel.is_automation_clip, channel.mixer_track = True, 0
    elif name == "level":
        project.channels[int(index)].level_db = int(text)
    elif name == "pattern-name":
        project.patterns[int(index)].name = text
    elif name == "pattern":
        project.select_pattern(int(value))
    elif name == "channel" and value == "none":
        project.select_channel(None)
    elif name == "channel":
        project.roll_channel = int(value)
        project.select_channel(project.roll_channel)
    elif name == "edison":
        project.show_editor(*EDISON, shown=value == "focused")
    elif name == "fader":
        move_fader(project, int(index), float(text))


def move_fader(project: Project, track: int, volume: float) -> None:
    if track > project.last_insert:
        raise ValueError(f"there is no mixer track {track}; use 0 to {project.last_insert}")
    project.history.record("fader", lambda: project.history.assign(project.tracks[track], volume=volume))
    project.changed = True
