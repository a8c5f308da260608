"""From a voice memo to a song: the sketch's tools, and the one tempo and key of a file."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from pytest import approx

from hums import BPM, MEMO, band, hum
from scripted_client import scripted_client
from studio import ROOT, Agent, Studio

KICK, HAT, SNARE, BASS, LEAD, PAD, KEYS = 0, 2, 3, 4, 5, 6, 7
PPQ = 96
BAR = 4 * PPQ
ON_THE_GRID = [(midi, start * PPQ) for start, _, midi in MEMO]
A_MINOR = {9, 11, 0, 2, 4, 5, 7}


@pytest.fixture(scope="module")
def memo(tmp_path_factory: pytest.TempPathFactory) -> str:
    return hum(tmp_path_factory.mktemp("memos") / "New Recording.wav")


@pytest.fixture
def fl() -> Iterator[Studio]:
    with Studio(environment={"HUMROLL_MODELS": str(ROOT / "target/models")}) as fl:
        yield fl


@pytest.fixture
def agent(fl: Studio) -> Agent:
    agent: Agent = fl.agent()
    agent.tools()  # From now on the client checks each result against its schema.
    return agent


def starts(fl: Studio, channel: int, pattern: int = 1) -> list[tuple[int, int]]:
    return [(number, time) for number, time, _ in fl.notes(pattern, channel)]


def names(sketch: dict) -> list[str]:
    return [lane["name"] for lane in sketch["lanes"]]


def test_a_scripted_client_turns_a_voice_memo_into_a_pattern_of_four_parts(fl: Studio, memo: str) -> None:
    with scripted_client(fl) as client:
        lane = client("take_import", path=memo)
        assert (lane["bpm"], lane["key"]) == (approx(BPM, abs=1), "A minor")
        arranged = client("song_arrange")
        assert arranged["chords"].startswith("Am ") and names(arranged) == ["Chords", "Drums", "Bass"]
        assert client("transport_set_tempo", bpm=lane["bpm"])["verified"]
        sent = client("song_send", pattern=2)
        assert sent["verified"] and "warnings" not in sent

    assert starts(fl, LEAD, 2) == ON_THE_GRID
    for channel in (KEYS, BASS, KICK, SNARE, HAT):
        assert {time // BAR for _, time in starts(fl, channel, 2)} == {0, 1, 2, 3}, channel
    for number, time in starts(fl, BASS, 2):
        chord = {tone % 12 for tone, start in starts(fl, KEYS, 2) if start // BAR == time // BAR}
        assert number < 52 and number % 12 in (A_MINOR if time % BAR else chord) and chord <= A_MINOR
    assert {note["pattern"] for note in fl.state()["notes"]} == {2}


def test_a_change_is_sent_as_an_update_and_one_checkpoint_takes_a_send_back(
    fl: Studio, agent: Agent, memo: str
) -> None:
    fl.user("note=1:5:84:0:48")
    before = fl.state()["notes"]
    agent("take_import", path=memo, settings={"name": "Hook"})
    agent("song_arrange", chords="Am F G Am", bass_style="root")
    first = agent("song_send")
    assert "99 BPM and FL at 140" in first["warnings"][0]
    assert [number % 12 for number, _ in starts(fl, BASS)] == [9, 5, 7, 9]

    agent("lane_set", lane="Hook", settings={"transpose": 12})
    again = agent("song_arrange", chords="i-iv-v-i", bass_style="root", drum_style="boom_bap")
    assert again["chords"] == "Am Dm Em Am"
    assert names(agent("sketch_read")) == ["Hook", "Chords", "Drums", "Bass"]
    assert agent("song_send")["verified"]
    assert sorted(starts(fl, LEAD)) == sorted([(84, 0), *((midi + 12, time) for midi, time in ON_THE_GRID)])
    assert [number % 12 for number, _ in starts(fl, BASS)] == [9, 2, 4, 9]

    agent("song_arrange", parts=["bass"], on_kick=True)
    agent("song_send", lanes=["Bass"])
    assert {time for _, time in starts(fl, BASS)} >= {time for _, time in starts(fl, KICK)}

    assert agent("checkpoint_restore", checkpoint=first["checkpoint"])["verified"]
    assert fl.state()["notes"] == before


def test_lanes_without_a_channel_stop_the_send_which_says_how_to_go_on(fl: Studio, agent: Agent) -> None:
    agent.refused("bad_arguments", "lane_add", notation="1|1 H4")
    agent("lane_add", notation="1|1 C4 1/4", settings={"name": "Zither"})
    agent("lane_add", notation="1|1 G#3 1/16", settings={"name": "Beat", "sound": "drums"})
    row = agent("lane_read")["drums"]["rows"][-1]["name"]
    refusal = agent.refused("no_channel", "song_send")["message"]
    assert all(words in refusal for words in ("Zither", row, "`channels`", "6 Pad"))
    agent.refused("out_of_range", "song_send", channels={"Zither": 99})
    agent.refused("unknown_lane", "song_send", channels={row: 1, "Zitter": PAD})
    assert fl.state()["notes"] == []

    agent("song_send", channels={"Zither": PAD}, lanes=["Zither"])
    assert [note["channel"] for note in fl.state()["notes"]] == [PAD]
    agent("song_send", channels={row: 1})
    assert sorted(note["channel"] for note in fl.state()["notes"]) == [1, PAD]


def test_given_chords_share_a_bar_between_bar_lines(fl: Studio, agent: Agent, memo: str) -> None:
    agent("take_import", path=memo)
    arranged = agent("song_arrange", chords="Am | F G", parts=["chords", "bass"], bass_style="root")
    assert arranged["chords"] == "Am | F G | Am | F G"
    agent("song_send")
    roots = [(number % 12, time / BAR) for number, time in starts(fl, BASS)]
    assert roots == [(9, 0), (5, 1), (7, 1.5), (9, 2), (5, 3), (7, 3.5)]

    assert agent("song_arrange", chords="Am F G", chord_bars=2, bass_style="root")["chords"] == "Am F"


def test_a_wrong_arrangement_adds_no_lane(agent: Agent, memo: str) -> None:
    assert "take_import" in agent.refused("no_notes", "song_arrange")["message"]
    agent("take_import", path=memo)
    assert "Hm" in agent.refused("bad_arguments", "song_arrange", chords="Am Hm")["message"]
    agent("song_arrange", parts=["bass", "harmony", "drums"])
    assert len(agent("sketch_read")["lanes"]) == 5
    assert agent("sketch_undo")["changed"]
    assert names(agent("sketch_read")) == ["New Recording"]


def test_an_arrangement_says_when_the_key_is_unsure_or_the_melody_low(agent: Agent, tmp_path: Path) -> None:
    three_pitches = [(beat / 2, 0.5, midi) for beat, midi in enumerate([47, 45, 43, 45, 47, 47, 47])]
    agent("take_import", path=hum(tmp_path / "low.wav", three_pitches))
    key, register = agent("song_arrange")["warnings"]
    assert "key is uncertain" in key and "lane_set" in register

    agent("song_set", change={"key": "G major"})
    agent("lane_set", lane="low", settings={"transpose": 24})
    assert "warnings" not in agent("song_arrange")


def test_chords_without_their_model_have_a_remedy_that_needs_no_shell(tmp_path: Path) -> None:
    with Studio(environment={"HUMROLL_MODELS": str(tmp_path / "none")}) as fl:
        lane = fl.agent()("take_import", path=band(tmp_path / "band.wav", 100))
    assert '{"engine": "basic-pitch"}' in lane["warnings"][0]


def test_one_call_takes_a_memo_to_the_piano_roll_on_the_grid(fl: Studio, agent: Agent, memo: str) -> None:
    result = agent("audio_melody_to_piano_roll", path=memo, channel=LEAD)
    assert result["verified"] and starts(fl, LEAD) == ON_THE_GRID
    assert all(length % (PPQ / 4) == 0 for *_, length in fl.notes(1, LEAD))

    # A tempo that is only about right names the beat, which still follows the singer.
    assert agent("audio_melody_to_piano_roll", path=memo, channel=LEAD, bpm=104)["bpm"] == 104
    assert starts(fl, LEAD) == ON_THE_GRID

    loose = agent("audio_melody_to_piano_roll", path=memo, channel=LEAD, bpm=120, grid="off")
    sung = [(note["midi"], approx(note["start_sec"] * 2 * PPQ, abs=1)) for note in loose["heard"]["notes"]]
    assert starts(fl, LEAD) == sung


def tempos_and_keys(agent: Agent, path: str) -> set[tuple]:
    agent("sketch_new")
    analysed = agent("audio_analyze", path=path)
    flipped = agent("song_to_dnb_flip", audio_path=path, dnb_bars=1)
    results = [
        analysed | {"bpm": analysed["tempo_bpm"]},
        flipped | {"bpm": flipped["source_bpm"]},
        agent("voice_transcribe_file", audio_path=path),
        agent("voice_transcribe_file", audio_path=path, polyphonic=True),
        agent("audio_melody_to_piano_roll", path=path, channel=LEAD, min_confidence=0),
        agent("take_import", path=path),
    ]
    for result in results[2:]:
        assert f"{result['bpm']:g} BPM" in result["summary"] and result["key"] in result["summary"]
    return {(it["bpm"], it["bpm_confidence"], it["key"], it["key_confidence"]) for it in results}


def test_all_tools_give_one_tempo_and_one_key_for_a_hum_and_for_a_band(
    agent: Agent, memo: str, tmp_path: Path
) -> None:
    for path, tempo, key in ((memo, BPM, "A minor"), (band(tmp_path / "band.wav", 112), 112, "D minor")):
        [(bpm, bpm_confidence, found, key_confidence)] = tempos_and_keys(agent, path)
        assert (bpm, found) == (approx(tempo, abs=1), key)
        assert 0.8 < bpm_confidence <= 1 and 0.5 < key_confidence <= 1


def test_what_cannot_be_told_has_no_confidence(fl: Studio, agent: Agent, tmp_path: Path) -> None:
    two_notes = hum(tmp_path / "two.wav", MEMO[:2])
    found = agent("voice_transcribe_file", audio_path=two_notes)
    assert [found[field] for field in ("bpm", "bpm_confidence", "key", "key_confidence")] == [
        None,
        0,
        None,
        0,
    ]
    placed = agent("audio_melody_to_piano_roll", path=two_notes, channel=LEAD)
    assert (placed["bpm"], placed["bpm_confidence"], starts(fl, LEAD)[0]) == (140, 0, (57, 0))

    beats = [0, 0.83, 2.1, 2.67, 4.05, 4.61, 5.95, 7.12, 7.72, 9.3]
    wandering = hum(tmp_path / "free.wav", [(at, 0.5, note[2]) for at, note in zip(beats, MEMO)])
    assert agent("audio_analyze", path=wandering)["bpm_confidence"] < 0.5


def test_a_sketch_outlasts_the_server_and_the_memo_and_replaces_no_file(fl: Studio, memo: str) -> None:
    shutil.copy(memo, fl.folder / "memo.wav")
    with fl.connected(fl.stdio()) as agent:
        agent("take_import", path="memo.wav")
        folder = agent("sketch_new")["closed"]
    (fl.folder / "memo.wav").unlink()

    with fl.connected(fl.stdio()) as agent:
        assert agent("sketch_list")["folders"] == [folder]
        assert agent("sketch_open", path=folder)["warnings"] == []
        assert agent("song_set", change={"transpose": 2, "bpm": 90})["key"] == "B minor"
        (fl.folder / "song.mid").write_text("the producer's")
        assert agent("song_export", path="song.mid")["path"] == str(fl.folder / "song (2).mid")
        assert (fl.folder / "song.mid").read_text() == "the producer's"
    assert fl.humroll("send", folder, "--channel", "5").returncode == 0
    assert starts(fl, LEAD) == [(midi + 2, time) for midi, time in ON_THE_GRID]


def test_help_and_a_call_say_that_an_operation_is_the_producers(agent: Agent) -> None:
    assert agent("help", name="record_start")["producer_only"]
    assert "producer_only" not in agent("help", name="take_import")
    refusal = agent.refused("unknown_operation", "tool_call", name="notes_edit")
    assert "Only the producer" in refusal["message"]


@pytest.mark.parametrize("version", ["2026", "2025", "2024", "21", "20.9"], ids="fl{}".format)
def test_the_sketchs_tools_make_a_song_on_every_fl(version: str, memo: str) -> None:
    with Studio(profile=version) as fl:
        agent = fl.agent()
        agent.tools()
        assert agent("sketch_new")["lanes"] == []
        agent("take_import", path=memo)
        agent("song_set", change={"bpm": 100})
        agent("lane_set", settings={"grid": "1/8"})
        chords = agent("chords_suggest")["progressions"][0]["chords"]
        agent("part_add", part={"chords": chords})
        agent("song_arrange", parts=["bass", "drums"])
        agent("lane_rows", lane="Drums", change={"channels": [{"note": 38, "channel": 1}]})
        in_c_sharp = [{"start": at, "length": 1, "midi": it + 1, "velocity": 0.5} for at, _, it in MEMO]
        agent("lane_add", notes=in_c_sharp, settings={"name": "Pad"})
        agent("lane_move_to_key")
        agent("lane_remove")
        agent("sketch_undo")
        assert agent("song_export", path="song.mid")["bpm"] == 100
        agent("sketch_open", path=agent("sketch_list")["folders"][0])

        if version == "20.9":
            assert agent.refused("unsupported", "song_send")["manual"]
            assert agent("song_send", lanes=["Drums"])["verified"]
        else:
            assert agent("song_send")["verified"] is (version != "21")
            assert starts(fl, LEAD) == ON_THE_GRID
            assert starts(fl, KEYS) and starts(fl, BASS) and len(starts(fl, PAD)) == len(MEMO)
        assert starts(fl, KICK) and starts(fl, 1) and not starts(fl, SNARE)
