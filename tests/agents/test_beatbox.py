"""An agent hears beatbox as drums, reads its lane, and writes drums of its own."""

import math
import random
import struct
import wave

import pytest
from pytest import approx

from studio import Studio

RATE = 44_100
BPM = 120
EIGHTH = 30 / BPM
KICK, SNARE, HAT = 36, 38, 42
# In the simulated FL.
CHANNELS = {KICK: 0, HAT: 2, SNARE: 3}
GROOVE = [KICK, HAT, SNARE, HAT, KICK, KICK, SNARE, HAT]


def resonance(noise, hertz, radius):
    """White noise, through a band-pass filter of two poles."""
    inputs, outputs = [0.0, 0.0], [0.0, 0.0]
    feedback = 2 * radius * math.cos(math.tau * hertz / RATE)
    while True:
        sample = noise.uniform(-1, 1)
        output = (1 - radius) * (sample - inputs[1]) + feedback * outputs[0] - radius**2 * outputs[1]
        inputs, outputs = [sample, inputs[0]], [output, outputs[0]]
        yield output


def stroke(drum, noise):
    ages = [index / RATE for index in range(int(EIGHTH * RATE))]
    if drum == KICK:
        return [
            0.5 * math.sin(math.tau * (75 * age + 1 - math.exp(-age / 0.015))) * math.exp(-age / 0.04)
            for age in ages
        ]
    hertz, radius, level, decay = (1700, 0.92, 0.9, 0.04) if drum == SNARE else (8000, 0.75, 0.3, 0.014)
    return [
        level * sound * math.exp(-age / decay) for age, sound in zip(ages, resonance(noise, hertz, radius))
    ]


def beatbox(path):
    """The groove starts after one eighth."""
    noise = random.Random(0)
    rest = [0.0] * int(EIGHTH * RATE)
    samples = rest + [sample for drum in GROOVE for sample in stroke(drum, noise)] + rest
    path.parent.mkdir(exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(struct.pack("<h", int(32767 * sample)) for sample in samples))
    return str(path)


@pytest.fixture
def fl():
    with Studio() as fl:
        yield fl


@pytest.fixture
def agent(fl):
    agent = fl.agent("--sketch", str(fl.folder / "sketch"))
    agent.tools()  # From now on the client checks each result against its schema.
    return agent


def test_a_file_of_beatbox_gives_hits_that_can_go_to_one_channel(fl, agent):
    path = beatbox(fl.folder / "groove.wav")
    assert "Set drums" in agent("voice_transcribe_file", audio_path=path)["warnings"][-1]
    agent.refused("bad_arguments", "voice_transcribe_file", audio_path=path, drums=True, polyphonic=True)
    agent.refused("bad_arguments", "voice_to_piano_roll", drums=True, transpose_semitones=2)

    heard = agent("voice_transcribe_file", audio_path=path, drums=True)
    assert (heard["engine"], heard["key"], heard["warnings"]) == ("drums", None, [])
    assert [(hit["midi"], hit["start_sec"]) for hit in heard["notes"]] == [
        (drum, approx(EIGHTH * place, abs=0.005)) for place, drum in enumerate(GROOVE, 1)
    ]
    agent("voice_notes_to_piano_roll", notes=heard["notes"], channel=4, quantize_grid_sec=EIGHTH)
    assert [note[:2] for note in fl.notes(1, 4)] == [
        (drum, 48 * place) for place, drum in enumerate(GROOVE, 1)
    ]


def compose_drum_lane(fl, agent):
    agent("status")
    beatbox(fl.folder / "sketch/takes/groove.wav")
    nodes = {
        "take": "kernel = 'take@1'\nfile = 'takes/groove.wav'",
        "hits": "kernel = 'transcribe@1'\ntake = 'take'",
        "placed": f"kernel = 'place@1'\nnotes = 'hits'\nbpm = {BPM}\nbar_one = {EIGHTH}",
        "snapped": "kernel = 'quantize@1'\nnotes = 'placed'\ngrid = '1/16'",
    }
    edits = [{"node": node, "text": text} for node, text in nodes.items()]
    agent("compose", edits=[*edits, {"output": "beat", "text": "notes = 'snapped'"}])


def test_a_drum_lane_is_sent_to_its_channels_and_taken_back(fl, agent):
    compose_drum_lane(fl, agent)
    fl.user("channel-name=2:Perc")
    agent.refused("no_channel", "lane_send")
    fl.user("channel-name=2:808 HiHat")

    sent = agent("lane_send")
    assert [channel["name"] for channel in sent["drum_channels"]] == ["Kick", "808 HiHat", "Snare"]
    for channel, drum in ((0, KICK), (2, HAT), (3, SNARE)):
        steps = [(60, 48 * place, 0) for place, hit in enumerate(GROOVE) if hit == drum]
        assert fl.notes(1, channel) == steps
    assert agent("lane_take_back")["removed"] == len(GROOVE)
    assert fl.state()["notes"] == []


def test_a_composed_take_is_a_drum_lane_whose_hits_can_be_set(fl, agent):
    compose_drum_lane(fl, agent)
    lane = agent("lane_read")
    assert [row["name"] for row in lane["drums"]["rows"]] == ["Kick", "Snare", "Closed hat", "Open hat"]
    assert [(hit["start"], hit["midi"]) for hit in lane["notes"]] == [
        (at / 2, it) for at, it in enumerate(GROOVE)
    ]

    onset = 3 * EIGHTH
    agent("compose", edits=[{"node": "hits", "member": "set", "text": f"[{{ onset = {onset}, note = 39 }}]"}])
    read = agent("read", format="notes")
    assert [hit["midi"] for hit in read["notes"]] == [39 if drum == SNARE else drum for drum in GROOVE]
    assert read["drums"]["rows"][4]["name"] == "Clap"

    outside = "[{ file = '../groove.wav', note = 36 }]"
    refusal = agent.attempt("compose", edits=[{"node": "hits", "member": "taught", "text": outside}])
    assert "outside the sketch's folder" in refusal["message"]


def test_written_drums_have_no_key_and_go_to_their_rows(fl, agent):
    drums = {"node": "in", "text": "kernel = 'input@1'\ndrums = true"}
    agent("compose", edits=[drums, {"output": "beat", "text": "notes = 'in'"}])
    agent(
        "write",
        node="in",
        notes=[{"start": at, "length": 0.25, "midi": it} for at, it in enumerate(CHANNELS)],
    )
    assert agent("lane_read")["key"] is None
    agent("lane_send")
    assert [fl.notes(1, channel)[0][1] for channel in CHANNELS.values()] == [0, 96, 192]
