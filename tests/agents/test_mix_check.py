"""Meters, and a mix check whose fixes mend what it finds."""

import pytest
from pytest import approx

from scripted_client import scripted_client
from studio import Studio, wait_for

# Kick, Bass and Pad sound all through the pattern, each at -9 dBFS.
BAND = ("note=1:0:60:0:384", "note=1:4:36:0:384", "note=1:6:60:0:384")


@pytest.fixture(scope="module")
def running():
    with Studio() as fl:
        agent = fl.agent()
        agent.tools()
        yield fl, agent


@pytest.fixture
def band(running):
    for action in ("load-project", *BAND):
        running[0].user(action)
    return running


def faults(diagnosis):
    return [(finding["fault"], finding["track"]) for finding in diagnosis["findings"]]


def glance(fl, agent):
    fl.user("play")
    return agent("mixer_diagnose")


@pytest.mark.parametrize("profile", ["2026", "2025", "2024", "21", "20.9"])
def test_a_scripted_client_checks_a_mix_mends_it_and_undoes_that(profile):
    with Studio(*BAND, "level=4:0", "fader=5:1", profile=profile) as fl:
        with fl.connected(fl.stdio()) as producer:
            producer("mixer_mute", track=2, muted=True)
            producer("mixer_route", src_track=7, dst_track=0, enabled=False)
            producer("mixer_set_slots_enabled", track=1, enabled=False)
        before = fl.project()

        with scripted_client(fl) as client:
            found = client("mixer_diagnose", listen_seconds=0.5)
            assert faults(found)[:6] == [
                ("master_clipping", 0),
                ("unrouted", 7),
                ("hot_insert", 5),
                ("muted", 2),
                ("effects_bypassed", 1),
                ("fader_high", 5),
            ]
            assert (
                "+5.7 dBFS" in found["findings"][0]["evidence"] and "Bass" in found["findings"][2]["evidence"]
            )
            assert fl.project() == before

            fixed = client("fl_batch", calls=found["fixes"])
            again = client("mixer_diagnose", listen_seconds=0.5)
            assert fixed["verified"] and again["fixes"] == [] and -6 < again["master_peak_db"] < -1

            assert client("checkpoint_restore", checkpoint=fixed["checkpoint"])["verified"]
        assert fl.project() == before and not fl.state()["transport"]["playing"]


def test_a_sound_mix_has_no_findings_and_a_stopped_fl_is_said_to_be_unmeasured(band):
    fl, agent = band
    fl.user("automation-clip=3")
    stopped = agent("mixer_diagnose")
    assert (stopped["findings"], stopped["master_peak_db"]) == ([], None)
    assert "listen_seconds" in stopped["warnings"][0] and not fl.state()["transport"]["playing"]
    playing = glance(fl, agent)
    assert (playing["findings"], playing["master_peak_db"]) == ([], approx(-4.23))


def test_a_crowded_master_is_brought_down_by_its_own_fader(band):
    fl, agent = band
    for channel in (0, 4, 6):
        fl.user(f"level={channel}:-5")
    found = glance(fl, agent)
    assert faults(found) == [("master_headroom", 0)]
    agent("fl_batch", calls=found["fixes"])
    assert agent("mixer_diagnose")["master_peak_db"] == approx(-3, abs=0.11)


def test_a_bus_and_the_master_are_not_turned_down_for_what_is_mended_before_them(band):
    fl, agent = band
    for action in ("load-project", BAND[1], "level=4:6"):
        fl.user(action)
    agent("mixer_route", src_track=5, dst_track=12)
    agent("mixer_route", src_track=5, dst_track=0, enabled=False)
    found = glance(fl, agent)
    assert faults(found) == [("master_clipping", 0), ("hot_insert", 5), ("hot_insert", 12)]
    assert found["fixes"] == [{"tool": "mixer_set_volume_db", "arguments": {"track": 5, "db": -9}}]


def test_a_check_names_the_one_pattern_that_it_heard(band):
    found = band[1]("mixer_diagnose", listen_seconds=0.1)
    assert found["listened"]["pattern"] == 1
    assert "Only pattern 1 was heard" in found["warnings"][0]


@pytest.mark.parametrize(("tool", "which"), [("mixer_solo", {"track": 5}), ("channel_solo", {"index": 4})])
def test_a_solo_is_one_finding_and_not_a_mute_on_every_other_strip(band, tool, which):
    fl, agent = band
    before = fl.project()
    agent(tool, **which)
    found = agent("mixer_diagnose", listen_seconds=0.1)
    assert faults(found) == [("solo", 5)] and "check again" in found["warnings"][0]
    agent("fl_batch", calls=found["fixes"])
    assert fl.project() == before


def test_what_may_be_meant_has_a_fix_of_its_own_that_is_not_among_the_fixes(band):
    fl, agent = band
    for channel in (1, 2, 3, 5):
        agent("channel_route_to_mixer", index=channel, mixer_track=0 if channel < 3 else 1)
    agent("mixer_set_slot", track=5, slot=2, enabled=False)
    agent("channel_mute", index=6, muted=True)
    fl.user("fader=8:0")
    found = agent("mixer_diagnose", listen_seconds=0.1)
    lesser = [
        ("fader_down", 8),
        ("effect_bypassed", 5),
        ("silent_insert", 7),
        *[("straight_to_master", 0)] * 2,
    ]
    assert (faults(found), found["fixes"]) == (lesser, [])

    agent("fl_batch", calls=[finding["fix"] for finding in found["findings"]])
    assert [channel["mixer_track"] for channel in fl.state()["channel_details"][1:3]] == [2, 3]
    assert agent("mixer_diagnose")["findings"] == []


def test_a_sidechain_is_read_and_is_no_fault_unlike_a_dead_send_to_the_master(band):
    _, agent = band
    agent("mixer_set_send_level", src_track=1, dst_track=5, level=0)
    agent("mixer_route", src_track=1, dst_track=0, enabled=False)
    agent("mixer_set_send_level", src_track=7, dst_track=0, level=0)
    kick, bass = agent("mixer_routing", track=5)["tracks"]
    assert kick["sends"] == [{"to": 5, "level_db": -144}] and bass["sends"] == [{"to": 0, "level_db": 0}]
    assert bass["effects"][1] == {"slot": 2, "name": "Fruity Reeverb 2", "enabled": True, "mix": 1}
    found = agent("mixer_diagnose")
    assert faults(found) == [("unrouted", 7)] and agent("fl_batch", calls=found["fixes"])["verified"]
    assert "Sidechain to this track" in agent.refused("unsupported", "mixer_set_sidechain")["manual"]


def test_a_watch_holds_a_passing_peak_and_puts_the_playhead_back(band):
    fl, agent = band
    for action in ("load-project", "note=1:2:60:192:0", "level=2:2"):
        fl.user(action)
    agent("channel_set_pan", index=2, pan=-1)
    agent("transport_jog", steps=1)
    hat = agent("mixer_peak_watch", seconds=2)["tracks"][1]
    assert (hat["track"], hat["peak_db"], hat["right"], hat["clipping"]) == (3, 2, 0, True)
    transport = fl.state()["transport"]
    assert (transport["playing"], transport["tick"]) == (False, 24)


@pytest.mark.parametrize("ending", ["cancel", "transport_stop"])
def test_a_watch_that_is_cut_short_leaves_fl_stopped(band, ending):
    fl, agent = band
    reports = []

    async def note(*report):
        reports.append(report)

    call = agent.start("mixer_peak_watch", {"seconds": 120}, note)
    wait_for(lambda: reports)
    if ending == "cancel":
        call.cancel()
    else:
        agent(ending)
        assert "was stopped" in call.result().structured_content["warnings"][0]
    wait_for(lambda: not fl.state()["transport"]["playing"])


def test_listening_never_records_and_never_starts_fl_for_a_client_that_may_only_read(band):
    fl, agent = band
    fl.user("record")
    agent.refused("needs_user", "mixer_diagnose", listen_seconds=1)
    fl.user("record")
    with fl.connected(fl.stdio("--read-only")) as reader:
        reader.refused("read_only", "mixer_peak_watch")
        assert reader("mixer_diagnose")["findings"] == [] and not fl.state()["transport"]["playing"]
        fl.user("play")
        assert reader("mixer_diagnose", listen_seconds=0.1)["master_peak_db"] == approx(-4.23)
    assert fl.state()["transport"]["playing"]


def test_a_fader_in_decibels_says_where_it_falls_short(band):
    _, agent = band
    levels = {-144: True, -1e300: True, -40: True, 5.6: True, -90: False, 1e300: False}
    for db, is_reached in levels.items():
        result = agent("mixer_set_volume_db", track=1, db=db)
        assert (result["verified"], "warnings" in result, result["clamped"]) == (
            is_reached,
            not is_reached,
            db > 6,
        )
    for tool in ("mixer_peaks", "mixer_routing"):
        assert agent.refused("out_of_range", tool, track=17)["max"] == 16
