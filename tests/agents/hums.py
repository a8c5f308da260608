"""Voice memos and loops, synthesised from their notes."""

import math
import random
import struct
import wave
from collections.abc import Iterable
from pathlib import Path

RATE = 16_000
BPM = 99
# Four bars of A minor. Each note is a start and a length in quarter notes, and a MIDI number.
MEMO = [
    (0, 1, 57), (1, 0.5, 60), (1.5, 0.5, 62), (2, 1.5, 64), (3.5, 0.5, 62),
    (4, 1, 60), (5, 0.5, 57), (5.5, 0.5, 60), (6, 2, 65),
    (8, 1, 64), (9, 0.5, 67), (9.5, 0.5, 64), (10, 1.5, 62), (11.5, 0.5, 59),
    (12, 1, 60), (13, 1, 59), (14, 2, 57),
]  # fmt: skip


def write_wav(path: Path, samples: Iterable[float]) -> str:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", int(32767 * sample)) for sample in samples))
    return str(path)


def add_tone(samples: list[float], start: float, length: float, pitch: float, level: float = 0.2) -> None:
    count = int(length * RATE)
    step = math.tau * 440 * 2 ** ((pitch - 69) / 12) / RATE
    for index in range(count):
        sound = sum(math.sin(harmonic * step * index) / harmonic**2 for harmonic in (1, 2, 3))
        samples[int(start * RATE) + index] += level * sound * min(1, index / 400, (count - index) / 600)


def hum(path: Path, notes: list[tuple[float, float, int]] = MEMO) -> str:
    """As someone hums into a phone: after a pause, a little flat, loose in time, and slowing down."""
    loosely = random.Random(1)

    def seconds(beat: float) -> float:
        return 0.83 + beat * 60 / BPM * (0.98 + 0.02 * beat / 16)

    samples = [0.0] * int((seconds(notes[-1][0] + notes[-1][1]) + 0.7) * RATE)
    for start, length, midi in notes:
        onset = seconds(start) + loosely.gauss(0, 0.015)
        add_tone(samples, onset, seconds(start + length) - onset - 0.07, midi - 0.2 + loosely.gauss(0, 0.08))
    return write_wav(path, samples)


def band(path: Path, bpm: float) -> str:
    """Four bars of chords in D minor, over a drum on every eighth."""
    beat = 60 / bpm
    noise = random.Random(0)
    samples = [0.0] * int(16.7 * beat * RATE)
    for bar, chord in enumerate([(50, 57, 62, 65), (46, 58, 62, 65), (48, 55, 60, 64), (50, 57, 62, 65)]):
        for midi in chord:
            for half in (0, 2):
                add_tone(samples, (4 * bar + half) * beat, 1.9 * beat, midi, 0.08)
    for eighth in range(32):
        for index in range(RATE // 10):
            level = 0.3 if eighth % 2 == 0 else 0.1
            samples[int(eighth * beat / 2 * RATE) + index] += (
                level * noise.uniform(-1, 1) * math.exp(-50 * index / RATE)
            )
    return write_wav(path, samples)
