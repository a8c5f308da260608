"""project_overview gives the whole project in one short result, and leaves FL as it was."""

import pytest

from scripted_client import wire_size
from studio import Studio

# Pattern 1 has a kick and a bass, 3 a lead from its third bar, and 4 only a name.
PROJECT = ("note=1:0:60:0:0", "note=1:4:40:96:96", "note=3:5:72:768:384", "pattern-name=4:Outro")
VIEW = ("current_pattern", "selected_channel", "windows", "undo", "changed")


def patterns_of(overview):
    return {it["pattern"]: (it["has_notes"], it.get("channels")) for it in overview["patterns"]}


def view_of(fl):
    state = fl.state()
    return fl.project(), [state[field] for field in VIEW]


@pytest.mark.parametrize("profile", ["2026", "21"])
def test_it_has_channels_plugins_routing_and_patterns(profile):
    with Studio(*PROJECT, profile=profile) as fl:
        agent = fl.agent()
        agent("channel_route_to_mixer", index=4, mixer_track=12)
        agent("mixer_route", src_track=12, dst_track=5)
        agent("channel_mute", index=2)
        before = view_of(fl)
        result = fl.agent("--read-only").start("project_overview").result()
        overview = result.structured_content
        assert view_of(fl) == before and "warnings" not in overview and wire_size(result) < 5_000

        assert (overview["tempo"], overview["time_signature"], overview["current_pattern"]) == (140, "4/4", 1)
        channels = overview["channels"]
        assert [(it["channel"], it["name"], it["track"]) for it in channels] == [
            (it["index"], it["name"], it["fx_track"]) for it in agent("channel_all")["channels"]
        ]
        assert (channels[0]["plugin"], channels[4]["plugin"]) == (
            "Sampler",
            agent("plugin_name", index=4)["name"],
        )
        assert [it["name"] for it in channels if it.get("muted")] == ["Hat"]
        mixer = {it["track"]: it for it in overview["mixer"]}
        assert [send["to"] for send in mixer[12]["sends"]] == [0, 5]
        assert (2, "Fruity Reeverb 2") in [(it["slot"], it["name"]) for it in mixer[5]["effects"]]
        assert patterns_of(overview) == {1: (True, [0, 4]), 3: (True, [5]), 4: (False, None)}
        assert [(it["name"], it["bars"]) for it in overview["patterns"][1:]] == [
            ("Pattern 3", 3),
            ("Outro", 1),
        ]


@pytest.mark.parametrize(
    ("action", "arguments"), [("play", {}), ("dialog=open", {}), ("look", {"visit_patterns": False})]
)
def test_it_stays_in_the_current_pattern_if_it_must_and_says_so(action, arguments):
    with Studio(*PROJECT) as fl:
        agent = fl.agent()
        fl.user(action)
        overview = agent("project_overview", **arguments)
        assert patterns_of(overview) == {1: (True, [0, 4]), 3: (True, None), 4: (False, None)}
        assert ["not looked into" in warning for warning in overview["warnings"]] == [True]
        assert fl.state()["current_pattern"] == 1


def test_an_fl_that_cannot_tell_which_patterns_have_notes_claims_no_more_than_its_steps_show():
    with Studio(*PROJECT, profile="20.9") as fl:
        overview = fl.agent()("project_overview")
        assert patterns_of(overview) == {1: (True, [0, 4]), 4: (None, [])}
        assert "only the named ones" in overview["warnings"][0]


def test_of_many_patterns_all_are_listed_and_some_looked_into():
    with Studio(*(f"note={pattern}:4:40:0:96" for pattern in range(1, 31))) as fl:
        overview = fl.agent()("project_overview")
        assert list(patterns_of(overview).values()) == [(True, [4])] * 25 + [(True, None)] * 5
        assert overview["warnings"] and fl.state()["current_pattern"] == 1
