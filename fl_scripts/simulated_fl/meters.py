"""The mixer's peak meters. There is no audio: a level follows from notes, faders, pans, mutes and sends."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import TYPE_CHECKING

from .project import UNITY, USUAL_LEVEL, Project

if TYPE_CHECKING:
    from .studio import Studio

Peaks = tuple[float, float]

SILENCE = (0.0, 0.0)
# For this long a meter still shows a note that has ended, or the level at which playback stopped.
HOLD_SECONDS = 0.2


def gain(volume: float, unity: float) -> float:
    return float(11 ** (volume / unity) - 1) / 10


def panned(peaks: Peaks, factor: float, pan: float = 0.0) -> Peaks:
    return peaks[0] * factor * min(1 - pan, 1), peaks[1] * factor * min(1 + pan, 1)


def loudest_velocity(project: Project, channel: int) -> float:
    """Of the current pattern's notes that sound. There are no clips, so a song repeats that pattern."""
    playhead = project.playhead
    if not playhead.playing or (playhead.song_mode and not project.song_bars):
        return 0.0
    loop = project.pattern_ticks(project.pattern)
    hold = HOLD_SECONDS * project.ticks_per_second
    loudest = 0.0
    for note in project.notes(project.pattern, channel):
        age = (playhead.position - note.time) % loop
        has_started = note.time < loop and age <= playhead.ticks_since_start + 1
        if (
            has_started
            and age < max(note.length, project.step_ticks) + hold
            and not (note.muted or note.slide)
        ):
            loudest = max(loudest, note.velocity)
    return loudest


def channel_peaks(project: Project, index: int) -> Peaks:
    channel = project.channels[index]
    live = [voice.velocity / 128 for voice in project.voices.sounding.values() if voice.channel == index]
    velocity = 0.0 if channel.muted else max([loudest_velocity(project, index), *live])
    level = 10 ** (channel.level_db / 20) * velocity / USUAL_LEVEL
    return panned((level, level), gain(channel.volume, 1) / gain(USUAL_LEVEL, 1), channel.pan)


def track_peaks(project: Project) -> dict[int, Peaks]:
    """Of the tracks that a channel reaches, after their faders. Sources add by their powers."""
    inputs: defaultdict[int, list[Peaks]] = defaultdict(list)
    senders: defaultdict[int, list[int]] = defaultdict(list)
    for index, channel in enumerate(project.channels):
        inputs[min(channel.mixer_track, project.last_insert)].append(channel_peaks(project, index))
    # Going through a large mixer would use up the script's time in each callback.
    reached = list(inputs)
    for index in reached:
        for destination in project.tracks[index].sends:
            senders[destination].append(index)
            if destination not in reached and destination <= project.last_insert:
                reached.append(destination)
    known: dict[int, Peaks] = {}

    def output(index: int) -> Peaks:
        if index not in known:
            known[index] = SILENCE
            track = project.tracks[index]
            sources = inputs[index] + [
                panned(output(sender), gain(project.tracks[sender].sends.get(index, 0), UNITY))
                for sender in senders[index]
            ]
            left, right = (math.hypot(*side) for side in zip(SILENCE, *sources))
            known[index] = panned((left, right), 0 if track.muted else gain(track.volume, UNITY), track.pan)
        return known[index]

    return {index: output(index) for index in reached}


class Meters:
    """Levels are worked out only once a script has asked for one, and then once a callback."""

    def __init__(self, studio: Studio) -> None:
        self._fl = studio
        self._peaks: dict[int, Peaks] | None = None
        self._last_played: dict[int, Peaks] = {}
        self._held_until = -math.inf

    def follow(self) -> None:
        """Time has passed."""
        self._peaks = None
        if self._fl.project.playhead.playing:
            self._held_until = self._fl.clock() + HOLD_SECONDS

    def read(self, track: int) -> Peaks:
        project = self._fl.project
        if self._peaks is None:
            self._peaks = track_peaks(project)
            if project.playhead.playing:
                self._last_played = self._peaks
            elif self._fl.clock() < self._held_until:
                self._peaks = self._last_played or self._peaks
        return self._peaks.get(track, SILENCE)
