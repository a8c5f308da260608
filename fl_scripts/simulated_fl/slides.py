"""What FL's own instruments make of slide and porta notes, tick by tick."""

from __future__ import annotations

from dataclasses import dataclass, field

from .instruments import VST_PARAMETERS
from .piano_roll_api import Note
from .project import Channel

# A slide moves each of these to its own value. `pitch` is a fractional MIDI number.
GLIDING = ("pitch", "velocity", "pan", "fcut", "fres")
IGNORE_VELOCITY_GLIDE = ("GMS", "PoiZone", "Sakura", "Sawer", "MiniSynth")
PORTAMENTO_BEATS = 1 / 8
FINE_STEPS_PER_SEMITONE = 10

Values = dict[str, float]


def values_of(note: Note) -> Values:
    pitch = note.number + note.pitchofs / FINE_STEPS_PER_SEMITONE
    return {"pitch": pitch} | {name: getattr(note, name) for name in GLIDING[1:]}


@dataclass
class Voice:
    """A note that sounds, and its values from each tick at which they change."""

    note: Note
    steps: list[tuple[int, Values]] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.note.time + self.note.length

    def before(self, tick: int) -> Values:
        return next((values for time, values in reversed(self.steps) if time < tick), values_of(self.note))

    def glide(self, start: int, end: int, origin: Values, goal: Values) -> None:
        """n ticks give n + 1 equal steps, of which a note that ends sooner gets only some."""
        self.steps = [step for step in self.steps if step[0] < start]
        for tick in range(start, min(end + 1, self.end)):
            share = (tick - start + 1) / (end - start + 1)
            values = {name: origin[name] + share * (goal[name] - origin[name]) for name in GLIDING}
            self.steps.append((tick, values))


def play(notes: list[Note], channel: Channel, ppq: int) -> list[Voice]:
    """The notes of one roll that sound, in order."""
    heard = sorted((note for note in notes if not note.muted), key=lambda note: (note.time, note.number))
    voices = [Voice(note) for note in heard if not note.slide]
    if channel.plugin and len(channel.plugin.names) == VST_PARAMETERS:
        return voices
    keeps_velocity = bool(channel.plugin and channel.plugin.name in IGNORE_VELOCITY_GLIDE)
    slides = [note for note in heard if note.slide]
    # Slides first, since a porta note starts from where they have left the note before.
    for slide in slides:
        bend(voices, slide, keeps_velocity=keeps_velocity)
    for earlier, voice in zip(voices, voices[1:]):
        if voice.note.porta != channel.portamento:
            glide_in(voice, earlier.before(voice.note.time)["pitch"], round(PORTAMENTO_BEATS * ppq))
    return voices


def bend(voices: list[Voice], slide: Note, *, keeps_velocity: bool) -> None:
    end = slide.time + slide.length
    chords: dict[int, list[Voice]] = {}
    for voice in voices:
        if (
            voice.note.color == slide.color
            and voice.note.time < max(end, slide.time + 1)
            and slide.time < voice.end
        ):
            chords.setdefault(max(voice.note.time, slide.time), []).append(voice)
    for start, chord in chords.items():
        interval = values_of(slide)["pitch"] - max(voice.before(start)["pitch"] for voice in chord)
        for voice in chord:
            origin = voice.before(start)
            goal = values_of(slide) | {"pitch": origin["pitch"] + interval}
            if keeps_velocity:
                goal["velocity"] = origin["velocity"]
            voice.glide(start, end, origin, goal)


def glide_in(voice: Voice, pitch: float, ticks: int) -> None:
    slid = voice.steps
    own = values_of(voice.note)
    voice.glide(voice.note.time, voice.note.time + ticks, own | {"pitch": pitch}, own)
    voice.steps = [step for step in voice.steps if not slid or step[0] < slid[0][0]] + slid
