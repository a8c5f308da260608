"""The notes that are played live, by a script or from a MIDI port."""

from __future__ import annotations

from dataclasses import dataclass

ACTIVITY_FADE_SECONDS = 0.5


@dataclass
class Voice:
    """Its times are in seconds, on FL's clock."""

    channel: int
    number: int
    velocity: int
    start: float
    end: float | None = None
    # The pattern and the tick at which it started, if FL was recording.
    recorded_at: tuple[int, int] | None = None


class Voices:
    """A note lasts until it is ended."""

    def __init__(self) -> None:
        self.played: list[Voice] = []
        self.sounding: dict[tuple[int, int], Voice] = {}
        self._last_end: dict[int, float] = {}

    def start(self, voice: Voice) -> None:
        self.played.append(voice)
        self.sounding[voice.channel, voice.number] = voice

    def end(self, channel: int, number: int, now: float) -> Voice | None:
        voice = self.sounding.pop((channel, number), None)
        if voice:
            voice.end = self._last_end[channel] = now
        return voice

    def end_all(self, now: float) -> None:
        for channel, number in list(self.sounding):
            self.end(channel, number, now)

    def activity(self, channel: int, now: float) -> float:
        """1 while a note sounds, and then fading to 0."""
        if any(voice.channel == channel for voice in self.sounding.values()):
            return 1.0
        if channel not in self._last_end:
            return 0.0
        return max(1 - (now - self._last_end[channel]) / ACTIVITY_FADE_SECONDS, 0.0)
