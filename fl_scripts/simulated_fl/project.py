"""The state of one open FL project."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from . import instruments
from .history import History
from .instruments import Plugin
from .piano_roll_api import NOTE_TYPES, Note
from .playhead import Playhead
from .voices import Voice, Voices

MIXER, CHANNEL_RACK, PLAYLIST, PIANO_ROLL, BROWSER, ANY_PLUGIN, EFFECT, GENERATOR = range(8)
CHANNEL_NAMES = ("Kick", "Clap", "Hat", "Snare", "Bass", "Lead", "Pad", "Keys")
LAST_PATTERN = 999
PLAYLIST_TRACKS = 500
SLOTS = 10
UNITY = 0.8
USUAL_LEVEL = 100 / 128  # Of a channel's volume, and of a note's velocity.
GREY = 0x565148


@dataclass
class Strip:
    """What channels, mixer tracks and Playlist tracks share. An empty name stands for FL's own."""

    name: str = ""
    color: int = GREY
    muted: bool = False
    selected: bool = False


@dataclass
class Channel(Strip):
    volume: float = USUAL_LEVEL
    pan: float = 0.0
    pitch_cents: int = 0
    pitch_range: int = 2
    reported_pitch_range: int = 2
    mixer_track: int = 0
    plugin: Plugin | None = None
    portamento: bool = False
    is_automation_clip: bool = False
    # The peak of a note of the usual velocity, at the usual volume.
    level_db: float = -9.0


@dataclass
class Band:
    frequency: float
    gain: float = 0.5
    bandwidth: float = 0.25


@dataclass
class Slot:
    plugin: Plugin | None = None
    active: bool = True
    mix: float = 1.0


@dataclass
class Track(Strip):
    """A track of the mixer. Its sends are levels by destination."""

    volume: float = UNITY
    pan: float = 0.0
    stereo_separation: float = 0.0
    armed: bool = False
    slots_enabled: bool = True
    polarity_reversed: bool = False
    channels_swapped: bool = False
    sends: dict[int, float] = field(default_factory=dict)
    eq: list[Band] = field(default_factory=lambda: [Band(0.125), Band(0.5), Band(0.875)])
    slots: list[Slot] = field(default_factory=lambda: [Slot() for _ in range(SLOTS)])


@dataclass
class Pattern:
    """Steps and piano-roll notes are the same data. Without `steps`, the notes decide the length."""

    name: str = ""
    color: int = GREY
    selected: bool = False
    steps: int | None = None
    rolls: dict[int, list[Note]] = field(default_factory=dict)

    @property
    def is_default(self) -> bool:
        """A name or a colour does not count."""
        return self.steps is None and not any(self.rolls.values())


class Project:
    """What the user would see."""

    def __init__(self) -> None:
        self.tempo = 140.0
        self.ppq = 96
        self.numerator = self.denominator = 4
        self.song_bars = 16
        self.swing = 0.0
        self.title = ""
        self.changed = False
        self.history = History()
        self.playhead = Playhead()

        generators = instruments.generators()
        self.channels = [
            Channel(name, selected=index == 0, mixer_track=index + 1, plugin=generators.get(index))
            for index, name in enumerate(CHANNEL_NAMES)
        ]
        self.voices = Voices()

        self.tracks = [Track(selected=True)]
        self.resize_mixer(len(self.channels))
        for (track, slot), plugin in instruments.effects().items():
            self.tracks[track].slots[slot].plugin = plugin
        self.current_track = 0
        self.unannounced_routes: set[tuple[int, int]] = set()

        self.patterns: defaultdict[int, Pattern] = defaultdict(Pattern)
        self.pattern = 1
        self.patterns[1].selected = True
        self.playlist = [Strip() for _ in range(PLAYLIST_TRACKS)]
        self.markers: list[tuple[int, str]] = []
        self.automation: list[dict[str, object]] = []
        self.stale_controls: set[str] = set()

        self.roll_channel = 0
        self.visible_windows = {CHANNEL_RACK, PIANO_ROLL}
        self.focused_window: int | None = CHANNEL_RACK
        self.open_editors: set[tuple[int, int]] = set()
        self.focused_editor = (0, -1)
        self.scrolled_to: dict[int, int] = {}
        self.rack_highlight: list[int] | None = None
        self.hint = ""
        self.picker: str | None = None

    @property
    def step_ticks(self) -> int:
        return self.ppq // 4

    @property
    def bar_ticks(self) -> int:
        return self.ppq * 4 * self.numerator // self.denominator

    @property
    def ticks_per_second(self) -> float:
        return self.tempo * self.ppq / 60

    @property
    def song_ticks(self) -> int:
        return self.song_bars * self.bar_ticks

    @property
    def loop_ticks(self) -> int:
        """An empty Playlist loops its first bar, also while FL records."""
        if self.playhead.song_mode:
            return self.song_ticks or self.bar_ticks
        return self.pattern_ticks(self.pattern)

    @property
    def last_insert(self) -> int:
        return len(self.tracks) - 1

    @property
    def selected_channel(self) -> int | None:
        return next((index for index, channel in enumerate(self.channels) if channel.selected), None)

    def select_channel(self, only: int | None) -> None:
        for index, channel in enumerate(self.channels):
            channel.selected = index == only

    def select_track(self, only: int) -> None:
        self.current_track = only
        for index, track in enumerate(self.tracks):
            track.selected = index == only

    def select_pattern(self, number: int) -> None:
        for pattern in self.patterns.values():
            pattern.selected = False
        self.pattern, self.patterns[number].selected = number, True

    def resize_mixer(self, inserts: int) -> None:
        del self.tracks[inserts + 1 :]
        self.tracks += [Track(sends={0: UNITY}) for _ in range(inserts - self.last_insert)]

    def track_name(self, index: int) -> str:
        return self.tracks[index].name or (f"Insert {index}" if index else "Master")

    def pattern_name(self, number: int) -> str:
        return self.patterns[number].name or f"Pattern {number}"

    def pattern_ticks(self, number: int) -> int:
        pattern = self.patterns[number]
        if pattern.steps is not None:
            return pattern.steps * self.step_ticks
        ends = (note.time + max(note.length, 1) for notes in pattern.rolls.values() for note in notes)
        return max(-(-max(ends, default=1) // self.bar_ticks), 1) * self.bar_ticks

    def seek(self, tick: float) -> None:
        """Only the song can be left by its end."""
        last = tick if self.playhead.song_mode else self.loop_ticks - 1
        self.playhead.position = max(min(tick, last), 0)

    def jump_to_marker(self, delta: int) -> None:
        now = self.playhead.tick
        ahead = [tick for tick, _ in self.markers if (tick - now) * delta > 0][:: 1 if delta > 0 else -1]
        if ahead:
            self.playhead.song_mode = True
            self.seek(ahead[min(abs(delta), len(ahead)) - 1])

    def plugin(self, index: int, slot: int) -> Plugin | None:
        """Slot -1 is a channel's generator."""
        return self.channels[index].plugin if slot < 0 else self.tracks[index].slots[slot].plugin

    def focused_plugin(self) -> Plugin | None:
        return self.plugin(*self.focused_editor) if self.focused_window in (EFFECT, GENERATOR) else None

    def show(self, window: int) -> None:
        self.visible_windows.add(window)
        self.focused_window = window

    def hide(self, window: int) -> None:
        self.visible_windows.discard(window)
        if self.focused_window == window:
            self.focused_window = None

    def show_editor(self, index: int, slot: int, shown: bool = True) -> None:
        if shown:
            self.open_editors.add((index, slot))
            self.focused_editor, self.focused_window = (index, slot), GENERATOR if slot < 0 else EFFECT
        else:
            self.open_editors.discard((index, slot))
            if self.focused_editor == (index, slot) and self.focused_window in (EFFECT, GENERATOR):
                self.focused_window = None

    def notes(self, pattern: int, channel: int) -> list[Note]:
        return self.patterns[pattern].rolls.get(channel, [])

    def set_notes(self, pattern: int, channel: int, notes: list[Note]) -> None:
        """The history keeps the old notes, so they must not be altered in place."""
        self.history.assign(self.patterns[pattern], rolls=self.patterns[pattern].rolls | {channel: notes})

    def channels_with_notes(self, pattern: int) -> list[int]:
        return sorted(channel for channel, notes in self.patterns[pattern].rolls.items() if notes)

    def has_selection(self) -> bool:
        """Whether any note of the current pattern is selected, on whichever channel."""
        return any(note.selected for notes in self.patterns[self.pattern].rolls.values() for note in notes)

    def draw(self, description: str) -> None:
        """Adds the note of a `note` switch."""
        pattern, channel, number, time, length = map(int, description.split(":")[:5])
        note = Note()
        note.number, note.time, note.length = number, time, length
        for flag in description.split(":")[5:]:
            name, _, color = flag.partition("-")
            setattr(note, name, int(color) if color else True)
        notes = [*self.notes(pattern, channel), note]
        self.history.record("piano roll", lambda: self.set_notes(pattern, channel, notes))

    def play(self, channel: int, number: int, velocity: int, now: float) -> None:
        """Starts a live note, or ends it with a velocity of 0. While FL records, it is written as played."""
        ended = self.voices.end(channel, number, now)
        if ended and ended.recorded_at:
            self._record(ended, *ended.recorded_at)
        if velocity > 0:
            place = (self.pattern, self.playhead.tick) if self.playhead.is_capturing else None
            self.voices.start(Voice(channel, number, velocity, now, recorded_at=place))

    def _record(self, voice: Voice, pattern: int, tick: int) -> None:
        assert voice.end is not None
        note = Note()
        note.number, note.time, note.velocity = voice.number, tick, voice.velocity / 128
        note.length = max(round((voice.end - voice.start) * self.ticks_per_second), 1)
        notes = [*self.notes(pattern, voice.channel), note]
        self.history.record("recording", lambda: self.set_notes(pattern, voice.channel, notes))
        self.changed = True

    def listing(self) -> list[dict[str, float]]:
        defaults = {name: getattr(Note, name) for name in NOTE_TYPES}
        return [
            {"pattern": number, "channel": channel, **defaults, **vars(note)}
            for number, pattern in sorted(self.patterns.items())
            for channel, notes in sorted(pattern.rolls.items())
            for note in sorted(notes, key=lambda note: (note.time, note.number))
        ]
