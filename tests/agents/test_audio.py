"""The tools that listen to a file, with the real model."""

import math
import random
import shutil
import struct
import wave
from pathlib import Path

import pytest
from pytest import approx

from studio import ROOT, Studio

RATE = 22_050
BEAT = 0.6
# Two bars of F sharp minor.
TUNE = [66, 69, 73, 66, 71, 69, 68, 66]
CHORDS = [[54, 57, 61], [54, 59, 62], [56, 61, 64], [54, 57, 61]]


def write(path, strokes, channels=1):
    """Each stroke is a start and a length in beats, and a MIDI number, or None for a drum."""
    samples = [0.0] * int(8 * BEAT * RATE)
    noise = random.Random(0)
    for start, length, key in strokes:
        count = int(length * BEAT * RATE)
        for index in range(count):
            age = index / RATE
            if key is None:
                sound = noise.uniform(-3, 3) * math.exp(-40 * age)
            else:
                phase = math.tau * 440 * 2 ** ((key - 69) / 12) * age
                sound = sum(math.sin(n * phase) * math.exp(-0.7 * n * age) / n**1.5 for n in range(1, 7))
            samples[int(start * BEAT * RATE) + index] += (
                0.12 * sound * min(1, index / 60, (count - index) / 400)
            )
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", int(32767 * sample)) * channels for sample in samples))
    return str(path)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("音")
    chords = [(2 * place, 1.8, key) for place, keys in enumerate(CHORDS) for key in keys]
    return {
        "tune": write(folder / "tune.wav", [(beat, 0.75, key) for beat, key in enumerate(TUNE)]),
        "chords": write(folder / "chords.wav", chords),
        "drums": write(folder / "drums.wav", [(beat, 0.5, None) for beat in range(8)], channels=2),
        "silence": write(folder / "silence.wav", []),
    }


@pytest.fixture
def fl():
    with Studio(environment={"HUMROLL_MODELS": str(ROOT / "target/models")}) as fl:
        yield fl


@pytest.fixture
def agent(fl):
    agent = fl.agent()
    agent.tools()  # From now on the client checks each result against its schema.
    return agent


def test_a_file_gives_its_tempo_beats_key_onsets_loudness_and_notes(agent, files):
    found = agent("audio_analyze", path=files["tune"], extract_melody=True)
    beats = approx([BEAT * beat for beat in range(8)], abs=0.025)
    assert (found["tempo_bpm"], found["key"]) == (approx(100, rel=0.02), "F# minor")
    assert found["onsets_sec"] == beats and found["beats_sec"] == beats
    assert (found["duration_sec"], found["sample_rate"], found["channels"]) == (approx(4.8), RATE, 1)
    assert -30 < found["loudness_lufs"] < found["peak_db"] < -12
    assert ([note["midi"] for note in found["notes"]], found["engine"]) == (TUNE, "pyin")

    silent = agent("audio_analyze", path=files["silence"])
    assert [silent[field] for field in ("tempo_bpm", "key", "loudness_lufs", "onsets_sec")] == [None] * 3 + [
        []
    ]
    assert "notes" not in silent
    agent.refused("file_not_found", "audio_analyze", path="nowhere.wav")


def test_a_path_is_from_the_agents_own_folder_or_home_though_another_process_serves_it(fl, files, tmp_path):
    fl.agent_over_http()("transport_status")
    fl.environment["HOME"] = str(tmp_path)
    agent = fl.agent()
    for folder, start in ((fl.folder, ""), (tmp_path, "~/")):
        shutil.copy(files["drums"], folder / "loop.wav")
        assert agent("audio_slice", path=f"{start}loop.wav", output_dir=f"{start}cut")["count"] == 8
        assert len(list((folder / "cut").iterdir())) == 8
        shutil.copy(files["tune"], folder / "tune.wav")
        assert agent("voice_transcribe_file", audio_path=f"{start}tune.wav")["count"] == len(TUNE)


def test_polyphonic_hears_chords(agent, files):
    analysed = agent("audio_analyze", path=files["chords"], extract_melody=True, polyphonic=True)
    for found in (analysed, agent("voice_transcribe_file", audio_path=files["chords"], polyphonic=True)):
        heard = sorted((round(note["start_sec"] / BEAT), note["midi"]) for note in found["notes"])
        assert heard == [(2 * place, key) for place, keys in enumerate(CHORDS) for key in keys]
        assert found["engine"] == "basic-pitch"


def test_slices_hold_the_whole_sound_and_never_replace_a_file(agent, files, tmp_path):
    first = agent("audio_slice", path=files["drums"], output_dir=str(tmp_path))["slices"]
    assert [piece["start_sec"] for piece in first] == approx([BEAT * beat for beat in range(8)], abs=0.015)
    written = [agent("audio_analyze", path=piece["path"]) for piece in first]
    assert {(piece["channels"], piece["sample_rate"], piece["onset_count"]) for piece in written} == {
        (2, RATE, 1)
    }
    assert sum(piece["duration_sec"] for piece in written) == approx(8 * BEAT, abs=1e-5)
    for piece in first:
        Path(piece["path"]).write_text("edited")

    assert agent("audio_slice", path=files["drums"], output_dir=str(tmp_path), max_slices=3)["count"] == 3
    assert {Path(piece["path"]).read_text() for piece in first} == {"edited"}
    assert len(list(tmp_path.iterdir())) == 11
    agent.refused("no_onsets", "audio_slice", path=files["silence"])


def test_a_melody_lands_on_the_beats_of_its_own_tempo(fl, agent, files):
    result = agent("audio_melody_to_piano_roll", path=files["tune"], channel=4, transpose_semitones=-12)
    assert result["verified"] and result["bpm"] == approx(100, rel=0.02)
    placed = [(number + 12, time) for number, time, _ in fl.notes(1, 4)]
    assert placed == [(key, approx(96 * beat, abs=5)) for beat, key in enumerate(TUNE)]

    agent.refused("no_notes", "audio_melody_to_piano_roll", path=files["silence"], channel=4)
    assert len(fl.notes(1, 4)) == len(TUNE)


def test_a_flip_writes_tempo_drums_bass_and_melody_and_is_taken_back_whole(fl, agent, files):
    before = fl.project()
    result = agent("song_to_dnb_flip", audio_path=files["tune"], channel=4, bass_channel=5, melody_channel=6)
    assert (fl.state()["tempo"], result["key"]) == (174, "F# minor")
    assert len(fl.notes(1, 4)) == result["drum_notes"] > 30
    assert {number for number, _, _ in fl.notes(1, 5)} == {30}
    assert [note[:2] for note in fl.notes(1, 6)] == [(key, 192 * beat) for beat, key in enumerate(TUNE)]
    agent("checkpoint_restore", checkpoint=result["checkpoint"])
    assert fl.project() == before


def test_a_flip_that_fails_changes_nothing(fl, agent, files):
    before = fl.project()
    assert not agent.attempt("song_to_dnb_flip", audio_path=files["tune"], channel=4, bass_channel=99)["ok"]
    assert fl.project() == before
