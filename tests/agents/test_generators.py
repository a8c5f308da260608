"""Parts that follow what a pattern holds, as FL then has them. Their music is tested in app/score."""

from itertools import pairwise
from typing import Any

import pytest

from studio import Studio

KICK, CLAP, HAT, SNARE, BASS, VST, PAD, KEYS = range(8)
BEAT = 96
BAR = 4 * BEAT
# The pitch classes of Am, F, C and E, the root first.
TONES = [(9, 0, 4), (5, 9, 0), (0, 4, 7), (4, 8, 11)]


def held(fl: Studio, channel: int, pattern: int = 1) -> list[dict[str, Any]]:
    notes = [it for it in fl.state()["notes"] if (it["pattern"], it["channel"]) == (pattern, channel)]
    return sorted(notes, key=lambda note: note["time"])


def starts(fl: Studio, channel: int, pattern: int = 1) -> list[int]:
    return [note["time"] for note in held(fl, channel, pattern) if not note["slide"]]


def first_of_each_bar(fl: Studio, channel: int, pattern: int = 1) -> list[int]:
    firsts: dict[int, int] = {}
    for note in held(fl, channel, pattern):
        firsts.setdefault(note["time"] // BAR, note["number"])
    return list(firsts.values())


def drawn(channel: int, *pitches: int, step: int) -> list[str]:
    return [f"note=1:{channel}:{pitch}:{place * step}:{step}" for place, pitch in enumerate(pitches)]


def test_four_parts_follow_each_other_and_one_restore_takes_them_back() -> None:
    with Studio() as fl:
        agent = fl.agent()
        before = fl.project()
        beat = agent("gen_drums", style="trap", seed=1)
        chords = agent("gen_chords", channel=PAD, chords="Am F C E", rhythm="offbeat")
        bass = agent("gen_bass", channel=BASS, kick_channel=KICK, slides=True, seed=2)
        melody = agent("gen_melody", channel=KEYS, seed=3)
        assert all(part["verified"] and "warnings" not in part for part in (beat, chords, bass, melody))
        assert beat["channel_map"] == {"kick": KICK, "snare": SNARE, "clhat": HAT, "clap": CLAP}
        for part in (bass, melody):
            assert (part["chords"], part["key"], part["followed"]) == ("Am F C E", "A minor", [PAD])

        assert all(note["number"] % 12 in TONES[note["time"] // BAR] for note in held(fl, PAD))
        assert starts(fl, BASS) == starts(fl, KICK)
        assert first_of_each_bar(fl, BASS) == [33, 29, 36, 40]
        slides = [
            note for note in held(fl, BASS) if note["slide"] and (note["time"] + note["length"]) % BAR == 0
        ]
        # Bar 2 ends on its fifth, which is already the next root.
        assert [slide["number"] for slide in slides] == [29, 40]
        assert [note["number"] for note in held(fl, BASS) if note["time"] < 2 * BAR][-1] == 36
        assert all(
            pitch % 12 in tones for pitch, tones in zip(first_of_each_bar(fl, KEYS), TONES, strict=True)
        )
        assert not any(it["time"] < 2 * BAR < it["time"] + it["length"] + BEAT for it in held(fl, KEYS))

        assert agent("checkpoint_restore", checkpoint=beat["checkpoint"])["verified"]
        assert fl.project() == before


def test_chords_are_fitted_to_the_producers_bassline_and_given_back_as_they_can_be_asked_for() -> None:
    with Studio(*drawn(BASS, 33, 29, 36, 31, step=BAR)) as fl:
        agent = fl.agent()
        fitted = agent("gen_chords", channel=PAD, sevenths=True)
        assert (fitted["chords"], fitted["followed"]) == ("Am7 Fmaj7 Cmaj7 G7", [BASS])
        agent("gen_chords", channel=KEYS, chords=fitted["chords"], length_bars=8)
        assert {note[0] % 12 for note in fl.notes(1, KEYS) if note[1] == 7 * BAR} == {7, 11, 2, 5}
        voices = [sorted(note[0] for note in fl.notes(1, PAD) if note[1] == bar * BAR) for bar in range(4)]
        moves = [abs(a - b) for pair in pairwise(voices) for a, b in zip(*pair, strict=True)]
        assert max(moves) <= 2


def test_with_nothing_to_follow_it_says_what_it_chose_and_a_seed_gives_that_again() -> None:
    with Studio("note=1:0:60:0:0", "note=1:7:60:0:0") as fl:
        agent = fl.agent()
        first = agent("gen_melody", channel=PAD, key="F minor")
        assert first["chords"].startswith("Fm ") and first["chords"] in first["warnings"][0]
        again = agent("gen_melody", channel=PAD, pattern=2, key="F minor", seed=first["seed"])
        assert fl.notes(1, PAD) == fl.notes(2, PAD) and again["notation"] == first["notation"]


def test_a_beat_has_swing_ghosts_rolls_and_a_fill_and_replaces_only_humrolls_own() -> None:
    with Studio("note=1:0:60:24:0") as fl:
        agent = fl.agent()
        agent("gen_drums", style="house", length_bars=4, swing=1, ghosts=1, rolls=1, seed=1)
        hats = starts(fl, HAT)
        assert 80 in hats and 72 not in hats
        assert min(b - a for a, b in pairwise(hats)) < BEAT // 6
        assert any(note["velocity"] < 0.35 for note in held(fl, SNARE))
        assert max(hats) < 4 * BAR - BEAT <= starts(fl, SNARE)[-3]

        plain = agent(
            "gen_drums", style="rock", length_bars=1, ghosts=0, channel_map={"kick": KICK, "clhat": HAT}
        )
        assert plain["verified"] and plain["hits"] == {"kick": 3, "clhat": 8}
        assert starts(fl, KICK) == [0, 24, 192, 240]
        assert fl.notes(1, HAT) == [(60, 48 * eighth, 0) for eighth in range(8)]
        assert held(fl, CLAP) and agent("gen_drums", style="rock")["verified"] and not held(fl, CLAP)


def test_a_kit_on_one_channel_is_no_harmony_and_only_its_kicks_lead_the_bass() -> None:
    with Studio() as fl:
        agent = fl.agent()
        agent("gen_drums", channel=KEYS, length_bars=1)
        bass = agent("gen_bass", channel=BASS, kick_channel=KEYS)
        kicks = [note["time"] for note in held(fl, KEYS) if note["number"] == 36]
        assert "followed" not in bass
        assert starts(fl, BASS) == [bar * BAR + kick for bar in range(4) for kick in kicks]


def test_a_vst_gets_overlapping_notes_for_slides() -> None:
    with Studio() as fl:
        bass = fl.agent()("gen_bass", channel=VST, chords="Am F", style="root", slides=True)
        assert "overlapping" in bass["warnings"][0]
        assert not any(note["slide"] for note in held(fl, VST))
        assert fl.notes(1, VST)[0][2] > fl.notes(1, VST)[1][1]


@pytest.mark.parametrize(("meter", "bar"), [("3/4", 3 * BEAT), ("6/8", 3 * BEAT), ("5/4", 5 * BEAT)])
def test_parts_follow_the_time_signature(meter: str, bar: int) -> None:
    with Studio(f"meter={meter}") as fl:
        agent = fl.agent()
        agent("gen_chords", channel=PAD, chords="C G")
        assert agent("gen_bass", channel=BASS)["chords"] == "C G"
        agent("gen_drums", style="rock", length_bars=2)
        assert set(starts(fl, PAD)) == {0, bar}
        assert all(
            bar in starts(fl, channel) and starts(fl, channel)[-1] < 2 * bar for channel in (BASS, KICK)
        )


def test_on_fl_21_a_beat_is_steps_and_the_bass_locks_to_them() -> None:
    with Studio(profile="21") as fl:
        agent = fl.agent()
        beat = agent("gen_drums", style="trap", length_bars=1)
        assert beat["verified"] and beat["rolls"] == 0 and "rolls" in beat["warnings"][0]
        agent("gen_bass", channel=BASS, chords="Am", kick_channel=KICK)
        assert starts(fl, BASS) == starts(fl, KICK)
        agent.refused("unsupported", "gen_melody", channel=KEYS, follow=BASS)
        agent.refused("unsupported", "gen_drums", pattern=2, rolls=1)
        assert held(fl, KICK, pattern=2) == []


def test_a_variation_changes_only_its_bars_and_keeps_how_each_begins() -> None:
    roots = [root for root in (33, 29, 36, 40) for _ in range(4)]
    with Studio(*drawn(BASS, *roots, step=BEAT)) as fl:
        agent = fl.agent()
        agent("gen_chords", channel=PAD, chords="Am F C E")
        original = fl.notes(1, BASS)
        elsewhere = agent(
            "piano_roll_vary", channel=BASS, bars="3-4", to_pattern=2, to_bar=1, amount=1, seed=5
        )
        assert elsewhere["verified"] and fl.notes(1, BASS) == original
        assert first_of_each_bar(fl, BASS, pattern=2) == [36, 40]
        # Over E, the scale has G# for G.
        assert not any(number % 12 == 7 for number, time, _ in fl.notes(2, BASS) if time >= BAR)

        in_place = agent("piano_roll_vary", channel=BASS, bars="3-4", amount=1, seed=5)
        varied = sorted(fl.notes(1, BASS), key=lambda note: note[1])
        assert varied[:8] == original[:8] and varied[8:] != original[8:]
        assert {(number, time - 2 * BAR, length) for number, time, length in varied[8:]} == set(
            fl.notes(2, BASS)
        )
        agent("checkpoint_restore", checkpoint=in_place["checkpoint"])
        assert sorted(fl.notes(1, BASS)) == sorted(original)


def test_varied_steps_are_still_steps() -> None:
    with Studio(*(f"note=1:0:60:{beat * BEAT}:0" for beat in range(4))) as fl:
        fl.agent()("piano_roll_vary", channel=KICK, seed=1)
        assert {0, 96, 192, 288} < set(starts(fl, KICK))
        assert {(number, length) for number, _, length in fl.notes(1, KICK)} == {(60, 0)}


def test_flmcps_generators_take_a_voicing_a_register_and_a_progression() -> None:
    with Studio() as fl:
        agent = fl.agent()
        agent("gen_emit_chord_progression", channel=PAD, progression="I-vi", voicing="smooth")
        assert [note[0] for note in fl.notes(1, PAD)] == [60, 64, 67, 60, 64, 69]
        agent("gen_emit_bassline", channel=BASS, pattern_style="root", lowest="E1")
        assert first_of_each_bar(fl, BASS) == [36, 34, 32, 31]
        agent("gen_emit_melody", channel=KEYS, root="A3", progression="i-VI-III-V", seed=1)
        assert all(
            pitch % 12 in tones for pitch, tones in zip(first_of_each_bar(fl, KEYS), TONES, strict=True)
        )


def test_what_cannot_be_made_is_refused_with_a_remedy_and_writes_nothing() -> None:
    with Studio("note=1:4:33:0:384") as fl:
        agent = fl.agent()
        before = fl.project()
        refusals: list[tuple[str, dict[str, Any], str, str]] = [
            ("gen_chords", {"channel": PAD, "chords": "Am H7"}, "bad_arguments", "G7/B"),
            ("gen_chords", {"channel": PAD, "chords": "Am", "follow": BASS}, "bad_arguments", "not both"),
            ("gen_chords", {"channel": 99}, "out_of_range", "0 to 7"),
            ("gen_melody", {"channel": PAD, "follow": KEYS}, "no_notes", "give chords"),
            ("gen_melody", {"channel": PAD, "grid": "off"}, "bad_arguments", "1/8"),
            ("gen_melody", {"channel": PAD, "chords": "C", "lowest": "C9"}, "bad_arguments", "127"),
            ("gen_bass", {"channel": PAD, "chords": "Am", "kick_channel": KICK}, "no_notes", "gen_drums"),
            ("gen_drums", {"channel_map": {"cowbell": 1}}, "bad_arguments", "clhat"),
            ("gen_drums", {"channel_map": {"kick": 0, "snare": 99}}, "out_of_range", "0 to 7"),
            ("gen_drums", {"channel_map": {}}, "no_channel", "channel_map"),
            ("piano_roll_vary", {"channel": BASS, "keep": "rhythm"}, "bad_arguments", "keep"),
        ]
        for tool, arguments, code, remedy in refusals:
            assert remedy in agent.refused(code, tool, **arguments)["message"], (tool, arguments)
        assert fl.project() == before
