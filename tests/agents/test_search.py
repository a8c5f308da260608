"""tool_search finds the tool for a producer's wish. scripts/bench-search scores it on other wishes."""

import re
import subprocess
import sys

import pytest

from studio import HUMROLL, ROOT, Studio


@pytest.fixture(scope="module")
def agent():
    with Studio() as fl, fl.connected(fl.stdio()) as agent:
        yield agent


def names(agent, query, **arguments):
    return [tool["name"] for tool in agent("tool_search", query=query, **arguments)["tools"]]


def test_known_wishes_still_find_their_tools_in_small_results():
    command = [sys.executable, ROOT / "scripts/bench-search", "--humroll", HUMROLL, "--misses"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(re.search(r"first three: .* ([\d.]+)%", report)[1]) >= 95, report
    assert int(re.search(r"most (\d+)", report)[1]) <= 16_000, report


def test_names_give_just_those_tools(agent):
    assert (
        names(agent, "mixer_arm") == names(agent, " Mixer_Arm ") == names(agent, "mixer.arm") == ["mixer_arm"]
    )
    assert names(agent, "pattern_clone, mixer_arm") == ["pattern_clone", "mixer_arm"]
    assert names(agent, "mixer_arm", limit=2)[0] == names(agent, "how does mixer_arm work?")[0] == "mixer_arm"


def test_every_tool_is_first_for_its_own_name(agent):
    everything = agent("tool_search")
    assert everything["tools"] == [] and len(everything["more"]) >= 200
    for name in everything["more"]:
        assert names(agent, name)[0] == name


def test_a_name_that_is_a_plain_word_hides_no_other_tool(agent):
    assert names(agent, "pause")[:2] == ["pause", "transport_stop"]


def test_a_misspelt_word_is_understood(agent):
    assert names(agent, "metronmoe") == names(agent, "metronome")


def test_a_query_without_a_known_word_finds_nothing(agent):
    for query in ("zzzqqq", "?!", "音楽", "..."):
        assert agent("tool_search", query=query) == {"ok": True, "tools": [], "more": []}
