"""Notes are read and written back as JSON or as notation, by ranges, and in pages."""

import random

import pytest

from hums import MEMO, hum
from scripted_client import wire_size
from studio import Studio

BASS, LEAD, PAD = 4, 5, 6
BAR = 384
EVERY_DETAIL = (
    "1|1 A2 1/8 v100 1|1.125 C3 1|2+1/3 E3 G3 1/8T v91 pan=-0.25 1|3.03 A3 47/384 v128 cents=-30\n"
    "2|1 A2 1/1 v1 color=2 2|1 C5 step muted 2|2 A3 1/4 slide color=2\n"
    "3|1 E3 3/16 v0 porta release=0.25 fcut=0.2 fres=1 group=3 repeats=2"
)
LINE = "1|1 A1 1/4 v100 1|3 A2\n2|1 F1 1/4 v100 2|3 F2\n3|1 C2 1/4 v100 3|3 C3\n4|1 G1 1/4 v100 4|3 G2"
# The same, as the producer's own.
DRAWN = [
    f"note=1:{BASS}:{root + 12 * half}:{BAR * bar + BAR // 2 * half}:96"
    for bar, root in enumerate((33, 29, 36, 31))
    for half in (0, 1)
]


@pytest.fixture(scope="module")
def running():
    with Studio() as fl:
        agent = fl.agent()
        agent.tools()  # From now on the client checks each result against its schema.
        yield fl, agent


@pytest.fixture
def fl(running):
    running[0].user("load-project")
    return running[0]


@pytest.fixture
def agent(running, fl):
    return running[1]


@pytest.fixture
def drawn(fl):
    for note in DRAWN:
        fl.user(note)


def text(agent, channel=BASS, **arguments):
    return agent("piano_roll_read", channel=channel, format="notation", **arguments)["notation"]


def held(fl, channel):
    """Every field of each note, as FL has it."""
    return [note | {"channel": None} for note in fl.state()["notes"] if note["channel"] == channel]


def test_what_is_read_in_either_format_is_written_back_unchanged(fl, agent):
    assert agent("piano_roll_add_notes", channel=BASS, notation=EVERY_DETAIL)["verified"]
    assert text(agent) == EVERY_DETAIL
    notes = agent("piano_roll_read", channel=BASS)["state"]["notes"]
    assert agent("piano_roll_add_notes", channel=PAD, notes=notes)["verified"]
    assert held(fl, PAD) == held(fl, BASS)

    again = agent("piano_roll_add_notes", channel=BASS, notes=notes, replace_bars="1-")
    assert (again["added"], again["removed"], again["already_there"]) == (0, 0, len(notes))
    assert agent("piano_roll_delete_notes", channel=PAD, notes=notes)["after"] == 0
    assert agent("piano_roll_delete_notes", channel=BASS, notation=EVERY_DETAIL)["after"] == 0


def test_every_detail_reaches_a_roll_that_cannot_be_read(fl, agent):
    agent("piano_roll_add_notes", channel=BASS, notation=EVERY_DETAIL)
    with Studio(profile="21") as old:
        old.agent()("piano_roll_add_notes", channel=BASS, notation=EVERY_DETAIL)
        assert held(old, BASS) == held(fl, BASS)


def test_beats_follow_the_projects_time_signature_and_resolution():
    with Studio("meter=6/8", "ppq=960") as fl:
        agent = fl.agent()
        line = "1|6 C4 3/8 v100\n2|1+1/3 D4 1/16T v100"
        agent("piano_roll_add_notes", channel=BASS, notation=line)
        assert fl.notes(1, BASS) == [(60, 2400, 1440), (62, 3040, 160)]
        assert text(agent) == line
        refusal = agent.refused("bad_arguments", "piano_roll_add_notes", channel=BASS, notation="1|7 C4")
        assert "6/8 has beats 1 to 6" in refusal["message"]


def test_bad_notation_is_refused_with_its_place_and_writes_nothing(fl, agent, drawn):
    rng = random.Random(1)
    before = fl.project()
    calls = [
        ("piano_roll_add_notes", {"clear_first": True}),
        ("piano_roll_add_notes", {"replace_bars": "1-4"}),
        ("piano_roll_delete_notes", {}),
    ]
    # Only FL's time signature shows that the first is wrong.
    for wrong in ("1|5 C4", "H2", "60", "v129", "1/0", "0|1", "pan=2", "loud"):
        for tool, arguments in calls:
            lines = LINE.split("\n")
            line = rng.randrange(len(lines))
            column = len(lines[line]) + 2
            lines[line] += f" {wrong}"
            refusal = agent.refused(
                "bad_arguments", tool, channel=BASS, notation="\n".join(lines), **arguments
            )
            assert (refusal["field"], refusal["line"], refusal["column"]) == ("notation", line + 1, column)
            assert "checkpoint" not in refusal and fl.project() == before


def test_a_read_names_the_key_and_each_bars_chord(agent, drawn):
    bass = agent("piano_roll_read", channel=BASS, bars="3-4", format="notation")
    assert (bass["key"], bass["chords"], bass["count"]) == ("A minor", "3:(C) 4:(G)", 4)
    agent("piano_roll_add_notes", channel=PAD, notation="1|1 F3 Ab3 C4 2/1 3|1 Db3 F3 Ab3 1/2 3|3 Eb3 G3 Bb3")
    pad = agent("piano_roll_read", channel=PAD)
    assert (pad["key"], pad["chords"]) == ("F minor", "1:Fm 2:Fm 3:Db,Eb")
    agent("piano_roll_add_notes", channel=0, notation="1-2|1,2,3,4 C4 step")
    kick = agent("piano_roll_read", channel=0)
    assert (kick["key"], kick["chords"], kick["count"]) == (None, None, 8)


def test_a_long_roll_comes_in_pages_that_add_up_to_it(fl, agent):
    rng = random.Random(1)
    notes = [
        {"midi": rng.randrange(48, 84), "time_bars": at / 8, "duration_bars": 1 / 8, "velocity": rng.random()}
        for at in range(2000)
    ]
    agent("piano_roll_add_notes", channel=BASS, notes=notes)
    first = agent.start("piano_roll_read", {"channel": BASS}).result()
    page = first.structured_content
    assert wire_size(first) < 40_000
    assert (page["count"], page["next_offset"]) == (2000, len(page["state"]["notes"]))
    assert f"offset {page['next_offset']}" in page["more"] and "notation" in page["more"]
    assert len(agent("piano_roll_read", channel=BASS, limit=2000)["state"]["notes"]) == 2000
    agent.refused("out_of_range", "piano_roll_read", channel=BASS, offset=2001)

    pages = []
    offset = 0
    while offset is not None:
        result = agent.start(
            "piano_roll_read", {"channel": BASS, "format": "notation", "offset": offset}
        ).result()
        assert wire_size(result) < 40_000
        pages.append(result.structured_content)
        offset = pages[-1].get("next_offset")
        assert offset is None or offset % 8 == 0, "a page ends with a bar"
    notation = "\n".join(page["notation"] for page in pages)
    print(f"{len(pages)} pages, {len(notation) / 2000} bytes a note")
    assert len(notation) / 2000 < 16.5
    bars = [chord.partition(":")[0] for page in pages for chord in page["chords"].split()]
    assert bars == [str(bar) for bar in range(1, 251)]
    agent("piano_roll_add_notes", channel=PAD, notation=notation)
    assert held(fl, PAD) == held(fl, BASS)


def test_an_edit_keeps_to_its_range(agent, drawn):
    agent("piano_roll_transpose", channel=BASS, bars=2, semitones=2)
    agent("piano_roll_delete_notes", channel=BASS, bars="3-", pitches="G2-G3")
    assert text(agent) == "1|1 A1 1/4 v100 1|3 A2\n2|1 G1 1/4 v100 2|3 G2\n3|1 C2 1/4 v100\n4|1 G1 1/4 v100"
    loose = text(agent, bars="2-")
    agent("piano_roll_humanize", channel=BASS, bars="1", pitches="A2", seed=3)
    assert "1|3 " not in text(agent) and text(agent, bars="2-") == loose
    assert agent("piano_roll_quantize", channel=BASS, pitches="A1", grid="1/16")["changed"] == 0
    assert agent("piano_roll_quantize", channel=BASS, bars="1", grid="1/16")["changed"] == 1
    assert "1|3 A2" in text(agent)


def test_replacing_bars_leaves_the_producers_unchanged_notes_theirs(fl, agent, drawn):
    before = fl.project()
    written = agent(
        "piano_roll_add_notes", channel=BASS, notation="3|1 C2 3|4 E2 4|1 G1 4|4 B1", replace_bars="3-4"
    )
    assert (written["added"], written["removed"], written["verified"]) == (2, 2, True)
    agent("piano_roll_add_notes", channel=BASS, notation="5|1 A1", replace_own=True)
    assert text(agent, bars="3-") == "3|1 C2 1/4 v100\n4|1 G1 1/4 v100\n5|1 A1 1/4 v100"
    assert agent("checkpoint_restore", checkpoint=written["checkpoint"])["verified"]
    assert fl.project() == before


def test_a_copy_goes_to_other_bars_channels_and_patterns(fl, agent, drawn):
    before = fl.project()
    source = {"channel": BASS, "bars": "3-4"}
    first = agent("piano_roll_copy", **source, to_channel=PAD, to_pattern=2, to_bar=1, times=2, semitones=12)
    assert (first["channel"], first["pattern"], first["added"], first["verified"]) == (PAD, 2, 8, True)
    copied = [(48, 0), (60, 192), (43, 384), (55, 576)]
    assert fl.notes(2, PAD) == [(midi, tick + 2 * BAR * time, 96) for time in (0, 1) for midi, tick in copied]
    assert fl.state()["current_pattern"] == 1

    agent("piano_roll_copy", **source, to_bar=1, replace=True)
    assert text(agent, bars="1-2") == "1|1 C2 1/4 v100 1|3 C3\n2|1 G1 1/4 v100 2|3 G2"
    assert agent("piano_roll_copy", channel=BASS, to_bar=5, times=2)["after"] == 24
    assert text(agent, bars="12") == "12|1 G1 1/4 v100 12|3 G2"
    assert agent("checkpoint_restore", checkpoint=first["checkpoint"])["verified"]
    assert fl.project() == before


@pytest.mark.parametrize(
    ("tool", "arguments", "code", "hint"),
    [
        ("piano_roll_read", {"bars": "0-1"}, "bad_arguments", "count from 1"),
        ("piano_roll_read", {"pitches": "low"}, "bad_arguments", "C2-B3"),
        ("piano_roll_transpose", {"bars": "9", "semitones": 1}, "not_found", "bars 1-4"),
        ("piano_roll_quantize", {"grid": "off"}, "bad_arguments", "1/16"),
        ("piano_roll_delete_notes", {}, "bad_arguments", "piano_roll_clear"),
        ("piano_roll_delete_notes", {"bars": "1", "notation": "1|1 A1"}, "bad_arguments", "one of"),
        ("piano_roll_add_notes", {}, "bad_arguments", "notation"),
        ("piano_roll_add_notes", {"notation": " ", "clear_first": True}, "bad_arguments", "no notes"),
        ("piano_roll_copy", {}, "bad_arguments", "to_bar"),
        ("piano_roll_copy", {"to_channel": 8}, "out_of_range", "0 to 7"),
        ("piano_roll_copy", {"semitones": 100}, "bad_arguments", "-29 to 79"),
        ("piano_roll_copy", {"to_bar": 9999, "times": 2}, "bad_arguments", "10000"),
    ],
)
def test_a_mistake_changes_nothing(fl, agent, drawn, tool, arguments, code, hint):
    before = fl.project()
    assert hint in agent.refused(code, tool, channel=BASS, **arguments)["message"]
    assert fl.project() == before


def test_a_generator_shows_what_it_wrote(agent):
    short = agent("gen_emit_bassline", channel=BASS)
    assert short["notation"] == text(agent)
    long = agent("gen_emit_arpeggio", channel=PAD, step_bars=1 / 16, length_bars=32)
    assert (
        long["notation"]
        == text(agent, PAD, bars="1-5") + "\n# and 432 more notes, which piano_roll_read gives"
    )


def test_a_lane_is_read_as_notation_that_a_roll_takes(fl, agent):
    agent(
        "compose",
        edits=[{"node": "in", "text": "kernel = 'input@1'"}, {"output": "pad", "text": "notes = 'in'"}],
    )
    triads = [(57, 60, 64), (53, 57, 60), (52, 56, 59), (57, 60, 64)] * 10
    notes = [
        {"start": 4 * bar, "length": 4, "midi": midi} for bar, triad in enumerate(triads) for midi in triad
    ]
    agent("write", node="in", notes=notes)
    lane = agent("lane_read", format="notation", bars="2-3")
    assert (lane["key"], lane["chords"]) == ("A minor", "2:F 3:E")
    assert lane["notation"] == "2|1 F3 A3 C4 1/1 v102\n3|1 E3 G#3 B3 1/1 v102"
    agent("piano_roll_add_notes", channel=PAD, notation=lane["notation"])
    assert fl.notes(1, PAD)[0] == (53, BAR, BAR)

    first = agent("lane_read")
    rest = agent("lane_read", offset=first["next_offset"], limit=1000)
    assert [note["midi"] for note in first["notes"] + rest["notes"]] == [note["midi"] for note in notes]


def test_a_voice_memo_is_read_as_notation_that_a_roll_takes(fl, agent, tmp_path):
    memo = hum(tmp_path / "memo.wav")
    heard = agent("voice_transcribe_file", audio_path=memo, format="notation")
    assert (heard["key"], heard["meter"], heard["count"]) == ("A minor", "4/4", len(MEMO))
    assert "notes" not in heard and heard["chords"].startswith("1:(Am)")
    agent("piano_roll_add_notes", channel=LEAD, notation=heard["notation"])
    assert [note[:2] for note in fl.notes(1, LEAD)] == [(midi, 96 * start) for start, _, midi in MEMO]

    low = agent("voice_transcribe_file", audio_path=memo, format="notation", fmax_hz=230)
    assert low["count"] == low["notation"].count("A3") == 3
