"""The simulator plays slide and porta notes as FL is reported to."""

from __future__ import annotations

import pytest

from simulated_fl import instruments
from simulated_fl.piano_roll_api import Note
from simulated_fl.project import Channel
from simulated_fl.slides import Voice, play

PPQ = 96


def note(number: int, time: int, length: int, **fields: float) -> Note:
    made = Note()
    for name, value in {"number": number, "time": time, "length": length, **fields}.items():
        setattr(made, name, value)
    return made


def slide(number: int, time: int, length: int, **fields: float) -> Note:
    return note(number, time, length, slide=True, **fields)


def played(*notes: Note, channel: Channel | None = None) -> list[Voice]:
    return play(list(notes), channel or Channel(), PPQ)


def at(voice: Voice, *ticks: int, name: str = "pitch") -> list[float]:
    return [voice.before(tick + 1)[name] for tick in ticks]


def test_a_slide_is_silent_and_n_ticks_give_n_plus_one_equal_steps() -> None:
    assert played(slide(60, 0, 96)) == []
    (voice,) = played(note(48, 0, 96), slide(52, 10, 3))
    assert at(voice, 9, 10, 11, 12, 13, 95) == [48, 49, 50, 51, 52, 52]


def test_a_later_slide_starts_from_where_the_pitch_is() -> None:
    (voice,) = played(note(48, 0, 96), slide(52, 10, 3), slide(44, 20, 3))
    assert at(voice, 19, 20, 23) == [52, 50, 44]
    (overtaken,) = played(note(48, 0, 96), slide(56, 0, 7), slide(48, 4, 3))
    assert at(overtaken, 3, 4, 7, 20) == [52, 51, 48, 48]


def test_the_bend_ends_with_its_note_and_leaves_the_next_alone() -> None:
    short, following = played(note(48, 0, 4), slide(56, 0, 7), note(60, 7, 10))
    assert (at(short, 99), following.steps) == ([52], [])


def test_a_chord_moves_in_parallel_under_its_top_note_and_each_colour_alone() -> None:
    voices = played(note(60, 0, 96), note(64, 0, 96), note(72, 0, 96, color=3), slide(66, 10, 10))
    assert [at(voice, 50) for voice in voices] == [[62], [66], [72]]


def test_velocity_pan_cutoff_and_resonance_glide_too_but_velocity_not_in_some_instruments() -> None:
    notes = note(48, 0, 96, velocity=1.0), slide(48, 0, 3, velocity=0.0, pan=1.0, fcut=1.0, fres=1.0)
    (voice,) = played(*notes)
    assert [at(voice, 1, name=name) for name in ("velocity", "pan", "fcut", "fres")] == [[0.5]] + [[0.75]] * 3
    (voice,) = played(*notes, channel=Channel(plugin=instruments.native("Sakura", "Volume")))
    assert (at(voice, 50, name="velocity"), at(voice, 50, name="pan")) == ([1.0], [1.0])


def test_a_vst_follows_neither_slide_nor_porta() -> None:
    notes = note(48, 0, 96), slide(60, 0, 48), note(55, 96, 96, porta=True)
    voices = played(*notes, channel=Channel(plugin=instruments.vst()))
    assert [(voice.note.number, voice.steps) for voice in voices] == [(48, []), (55, [])]


@pytest.mark.parametrize("switch", [False, True])
@pytest.mark.parametrize("porta", [False, True])
def test_porta_inverts_the_channels_switch(switch: bool, porta: bool) -> None:
    _, second = played(note(48, 0, 96), note(61, 96, 96, porta=porta), channel=Channel(portamento=switch))
    assert at(second, 96, 150) == [49 if porta != switch else 61, 61]
