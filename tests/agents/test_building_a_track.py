"""The job from end to end, on both transports and in both generations of the protocol."""

import pytest
from pytest import approx

from studio import Studio


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("connect", [Studio.agent, Studio.agent_over_http])
def test_a_track_is_built_read_back_and_rolled_back(connect, mode):
    with Studio("note=1:4:40:0:96") as fl:
        agent = connect(fl, mode=mode)
        before = fl.project()
        start = agent("checkpoint_create", name="Before the track")["checkpoint"]
        pattern = agent("pattern_create", name="Roller")["index"]
        bass = next(
            channel for channel in agent.read("fl://channels")["channels"] if channel["name"] == "Bass"
        )
        kit = {"kick": 0, "snare": 3, "clhat": 2}
        writes = [
            agent("transport_set_tempo", bpm=174),
            agent("gen_emit_drum_pattern_step_seq", channel_map=kit, style="drum_and_bass", repeats=2),
            agent("gen_emit_bassline", channel=4, progression="i-VII-VI-V", root="C2", scale="minor"),
            agent("channel_route_to_mixer", index=bass["index"], mixer_track=12),
            agent("mixer_set_eq_band", track=12, band=1, gain=-0.2, frequency=180),
        ]
        assert all(write["verified"] for write in writes)

        line = [36, 48, 46, 58, 44, 56, 43, 55]
        assert fl.notes(pattern, 4) == [(midi, 192 * place, 192) for place, midi in enumerate(line)]
        assert [note["midi"] for note in agent("piano_roll_read", channel=4)["state"]["notes"]] == line
        snare = agent("channel_get_step_sequence", index=3)["steps"]
        assert snare[:16] == snare[16:32] and snare[4] == snare[12] == 1 and not any(snare[32:])
        assert [time // 24 for _, time, _ in fl.notes(pattern, 3)] == [
            at for at, on in enumerate(snare) if on
        ]
        assert agent.read("fl://transport")["bpm"] == fl.state()["tempo"] == 174
        assert (
            agent("channel_info", index=4)["fx_track"]
            == fl.state()["channel_details"][4]["mixer_track"]
            == 12
        )
        band = agent("mixer_get_eq", track=12)["bands"][1]
        real = fl.state()["mixer"][12]["eq"][1]
        assert (band["gain"], band["frequency_hz"], real["db"], real["hz"]) == approx((-0.2, 180, -3.6, 180))

        assert agent("checkpoint_restore", checkpoint=start)["not_restored"] == []
        assert fl.project() == before
