"""An FL that shows a write late, or lets a script make it late."""

import pytest
from pytest import approx

from studio import Studio

CUTOFF = {"index": 4, "param": 1}
LONGER_THAN_ANY_WAIT = "parameter-lag=600000"


def cutoff(fl):
    return fl.state()["plugins"][0]["values"]["1"]


def writes(fl):
    return [edit for edit in fl.state()["journal"] if edit["function"] == "plugins.setParamValue"]


@pytest.mark.parametrize("needed", ["once", "twice"])
def test_a_parameter_whose_number_lags_is_verified_and_restored(needed):
    with Studio("parameter-lag=300", f"plugin-writes={needed}") as fl:
        agent = fl.agent()
        result = agent("plugin_set_param", **CUTOFF, value=0.75)
        assert (result["verified"], result["before"], result["after"]) == (True, 0.5, 0.75)
        assert len(writes(fl)) == 1
        assert agent("checkpoint_restore", checkpoint=result["checkpoint"])["verified"]
        assert cutoff(fl) == 0.5


@pytest.mark.parametrize("way_back", ["checkpoint_restore", "plugin_set_param"])
def test_a_number_that_stays_old_is_no_failure_and_no_reason_to_leave_the_way_back_out(way_back):
    with Studio(LONGER_THAN_ANY_WAIT) as fl:
        agent = fl.agent()
        result = agent("plugin_set_param", **CUTOFF, value=0.75)
        assert (result["verified"], result["value_string"], cutoff(fl)) == (False, "75%", 0.75)
        assert '"75%"' in result["warnings"][0]

        restoring = way_back == "checkpoint_restore"
        arguments = {"checkpoint": result["checkpoint"]} if restoring else CUTOFF | {"value": 0.5}
        assert agent(way_back, **arguments)["verified"]
        assert cutoff(fl) == 0.5


def test_a_parameter_that_takes_no_write_is_still_an_error():
    with Studio("parameter-lag=300", "ignore=plugins.setParamValue") as fl:
        fl.agent().refused("not_applied", "plugin_set_param", **CUTOFF, value=0.75)


def test_the_last_point_of_a_lagging_parameter_is_verified():
    with Studio("parameter-lag=300") as fl:
        points = [{"time_bars": 0, "value": 0.25}]
        result = fl.agent()("automation_record_plugin_param", channel=4, param=1, points=points)
        assert (result["verified"], result["after"]) == (True, approx(0.25))


@pytest.mark.parametrize("profile", ["2026", "21"])
def test_in_the_background_on_macos_edits_wait_for_idle_calls_through_their_gaps(profile):
    with Studio("system=macos", "idle=250", profile=profile) as fl:
        agent = fl.agent()
        assert agent("ui_show_window", name="mixer")["verified"]
        fl.user("idle-gap=7000")
        assert agent("mixer_set_volume", track=1, volume=0.5)["verified"]
        assert "edits_outside_idle" not in fl.state()["counts"]


def test_a_point_that_waits_for_an_idle_call_is_said_to_be_as_late_as_it_is():
    with Studio("system=macos", "idle=250") as fl:
        points = [{"time_bars": bars, "value": bars} for bars in (0, 0.25, 0.5)]
        result = fl.agent()("automation_record_mixer_volume", track=1, points=points)
        events = fl.state()["automation"]
        late = max(event["tick"] / 384 - point["time_bars"] for event, point in zip(events, points))
        assert result["latest_bars"] == approx(late, abs=0.03)
