"""The prompts of fLMCP 0.5, and those of its tools that are not about the mix."""

import json
import re

import pytest
from mcp import MCPError

from studio import Studio

PROMPTS = "make_beat write_chord_progression hum_to_melody flip_song_to_dnb mix_check project_overview"


@pytest.fixture(scope="module")
def running():
    with Studio() as fl:
        yield fl, fl.agent()


def prompt(agent, name, **arguments):
    [message] = agent.portal.call(agent.client.get_prompt, name, arguments).messages
    return message.content.text


def test_each_prompt_names_only_tools_and_their_own_arguments_and_fields(running):
    _, agent = running
    tools = {tool.name: json.dumps([tool.input_schema, tool.output_schema]) for tool in agent.tools()}
    listed = agent.portal.call(agent.client.list_prompts).prompts
    assert [each.name for each in listed] == PROMPTS.split()
    for each in listed:
        text = prompt(agent, each.name, **{it.name: f"my {it.name}" for it in each.arguments})
        assert all(f"my {it.name}" in text for it in each.arguments)
        words = set(re.findall(r"`(\w+)`", text))
        schemas = "".join(tools[word] for word in words & tools.keys())
        assert [word for word in words - tools.keys() if f'"{word}"' not in schemas] == [], each.name


def test_a_prompts_arguments_have_defaults_stay_text_and_are_checked(running):
    _, agent = running
    assert "Genre: <bpm>. Tempo: the project's own. Bars: 4." in prompt(
        agent, "make_beat", genre="<bpm>", bars=""
    )
    wrong = [
        ("flip_song_to_dnb", {}, "path"),
        ("make_beat", {"tempo": "9"}, "bpm"),
        ("mixcheck", {}, "mix_check"),
    ]
    for name, arguments, remedy in wrong:
        with pytest.raises(MCPError, match=remedy):
            prompt(agent, name, **arguments)


def test_the_toolsets_say_what_this_client_is_shown(running):
    fl, agent = running
    with fl.connected(fl.stdio()) as default:
        toolsets = default("tool_call", name="fl_list_toolsets")
        assert toolsets["listed"] == [tool.name for tool in default.tools()]
    everything = {tool.name for tool in agent.tools()}
    assert {name for group in toolsets["groups"].values() for name in group} == everything
    assert toolsets["presets"] == {"core": len(toolsets["listed"]), "all": len(everything)}


def test_the_oldest_fl_says_what_it_lacks():
    with Studio(profile="20.9") as fl:
        agent = fl.agent()
        api = agent("fl_introspect", search="swing")
        assert (api["api_version"], api["python_version"], api["functions"]) == (19, "3.9.1", [])
        assert agent("transport_recording_options")["step_edit"] is None
        agent.refused("unsupported", "transport_set_recording_options", metronome=True, step_edit=True)
        assert not fl.state()["transport"]["metronome"]
        assert agent("mixer_routing", track=1)["tracks"][0]["sends"] == [{"to": 0, "level_db": None}]


def test_the_newest_fl_has_more(running):
    fl, agent = running
    found = agent("fl_call_raw", action="meta.introspect", params={"search": "swing", "include_docs": True})
    assert [it["name"] for it in found["functions"] if it["doc"]] == [
        "channels.getSwing",
        "channels.setSwing",
    ]
    assert "mixer" in agent.refused("bad_arguments", "fl_introspect", module="os")["valid"]
    for _ in range(2):
        result = agent("transport_set_recording_options", step_edit=True)
        assert result["verified"] and fl.state()["transport"]["step_edit"]


def test_the_plugin_picker_is_said_to_hold_edits_up_until_it_is_closed(running):
    fl, agent = running
    assert "Esc" in agent("ui_show_picker")["warnings"][-1]
    agent.refused("busy", "channel_set_swing", amount=0.5)
    fl.user("no")
    assert agent("channel_set_swing", amount=0.5)["verified"]


def test_clearing_a_pattern_opens_no_dialog_and_removes_nothing_while_notes_are_hidden(running):
    fl, agent = running
    for action in ("load-project", "note=3:0:60:5:96", "note=3:1:62:5:96:selected"):
        fl.user(action)
    before = fl.project()
    agent.refused("selection", "pattern_clear", index=3)
    assert fl.project() == before
    assert agent("pattern_clear", index=4)["before"] == 0
    agent.refused("out_of_range", "pattern_clear", index=0)
    fl.user("deselect")
    assert agent("pattern_clear", index=3)["verified"]
    state = fl.state()
    assert (state["notes"], state["current_pattern"], state["windows"]["dialog"]) == ([], 1, "none")
