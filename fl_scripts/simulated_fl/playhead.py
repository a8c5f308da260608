"""FL's transport: a position that moves with the clock and the tempo."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Playhead:
    playing: bool = False
    recording: bool = False
    song_mode: bool = False
    position: float = 0.0
    speed: float = 1.0
    metronome: bool = False
    precount: bool = False
    wait_for_input: bool = False
    overdub: bool = False
    loop_record: bool = False
    step_edit: bool = False
    count_in_left: float = 0.0
    ticks_since_start: float = 0.0

    @property
    def tick(self) -> int:
        return int(self.position)

    @property
    def is_capturing(self) -> bool:
        return self.playing and self.recording and not self.count_in_left

    def play_or_pause(self, bar_ticks: int) -> None:
        self.playing = not self.playing
        self.ticks_since_start = 0.0
        self.count_in_left = bar_ticks if self.playing and self.recording and self.precount else 0

    def stop(self) -> None:
        """Rewinds, and leaves recording armed."""
        self.playing, self.position, self.count_in_left = False, 0.0, 0.0

    def advance(self, ticks: float, loop_ticks: int) -> None:
        ticks *= self.speed
        counted = min(ticks, self.count_in_left)
        self.count_in_left -= counted
        self.ticks_since_start += ticks - counted
        self.position = (self.position + ticks - counted) % loop_ticks
