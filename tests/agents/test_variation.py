"""A scripted client varies bars 3 and 4 of the producer's bassline into a new pattern."""

from collections.abc import Iterator

import pytest

from scripted_client import scripted_client
from studio import Studio

BASS = 4
BAR = 384
EIGHTH = 48
A_MINOR = {9, 11, 0, 2, 4, 5, 7}
# Eight bars of eighths, on the root and the fifth of Am, F, C and G.
BASSLINE = [
    (root + step, BAR * bar + EIGHTH * place, EIGHTH)
    for bar, root in enumerate((33, 29, 36, 31) * 2)
    for place, step in ((0, 0), (2, 0), (3, 12), (4, 0), (6, 7), (7, 0))
]
BARS_3_AND_4 = [(midi, tick - 2 * BAR, length) for midi, tick, length in BASSLINE if 2 <= tick // BAR < 4]


@pytest.fixture
def fl() -> Iterator[Studio]:
    with Studio(*(f"note=1:{BASS}:{midi}:{tick}:{length}" for midi, tick, length in BASSLINE)) as fl:
        yield fl
        assert fl.notes(1, BASS) == BASSLINE


def test_humroll_makes_the_variation(fl):
    with scripted_client(fl) as client:
        [bass] = [it["channel"] for it in client("project_overview")["channels"] if it["name"] == "Bass"]
        source = {"channel": bass, "pattern": 1, "bars": "3-4"}
        read = client("piano_roll_read", **source, format="notation")
        assert (read["key"], read["chords"]) == ("A minor", "3:(C) 4:(G)")
        new = client("pattern_create", name="Bass B")["index"]
        varied = client("piano_roll_vary", **source, to_pattern=new, to_bar=1, seed=1)
        assert varied["verified"]
        assert (
            client("piano_roll_read", channel=bass, pattern=new, format="notation")["notation"]
            == varied["notation"]
        )

    notes = fl.notes(new, BASS)
    assert notes != BARS_3_AND_4 and len(set(notes) & set(BARS_3_AND_4)) >= len(BARS_3_AND_4) / 3
    assert all(midi % 12 in A_MINOR and tick < 2 * BAR for midi, tick, _ in notes)


def test_the_client_writes_its_own(fl):
    with scripted_client(fl) as client:
        read = client("piano_roll_read", channel=BASS, bars="3-4", format="notation")
        new = client("pattern_create", name="Bass B")["index"]
        turnaround = read["notation"].replace("4|4.5 G1", "4|4.5 B1 1/16 4|4.75 G#1")
        assert client("piano_roll_add_notes", channel=BASS, pattern=new, notation=turnaround)["verified"]

    unchanged = [note for note in BASSLINE if 2 <= note[1] // BAR < 4][:-1]
    assert fl.notes(new, BASS) == [*unchanged, (35, 4 * BAR - 48, 24), (32, 4 * BAR - 24, 24)]
