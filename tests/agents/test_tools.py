"""Every tool, on every version of FL, does what the table of tools says of it."""

import json
import subprocess

import pytest

from cases import CASES
from studio import HUMROLL, Studio

TABLE = json.loads(subprocess.run([HUMROLL, "help", "--json"], capture_output=True, check=True).stdout)
TOOLS = {tool["name"]: tool for tool in TABLE}
TOOLS["voice_notes_to_piano_roll"]["fl"] = TOOLS["piano_roll_add_notes"]["fl"]

# These need more than a call and a look. Most need a microphone, a window or a file: see agents_and_window.rs
# and test_audio.py. test_memo_to_song.py runs those for the sketch on every FL.
# The group "creation" has ../protocol to itself.
TESTED_APART = """
    checkpoint_create checkpoint_restore fl_self_test piano_roll_status voice_transcribe_file lane_send
    result_page voice_open_gui voice_list_devices voice_record_and_transcribe voice_to_piano_roll
    lane_take_back sketch_read lane_read notes_propose proposal_read
    audio_analyze audio_slice audio_melody_to_piano_roll song_to_dnb_flip
    sketch_new sketch_open sketch_list sketch_undo take_import lane_set lane_rows lane_add lane_remove
    lane_move_to_key chords_suggest part_add song_set song_arrange song_send song_export
"""


@pytest.fixture(scope="module", params=["2026", "2025", "2024", "21", "20.9"], ids="fl{}".format)
def running(request):
    with Studio(profile=request.param) as fl:
        agent = fl.agent()
        agent.tools()  # From now on the client checks each result against its schema.
        yield request.param, fl, agent


def assert_has(whole, part, path):
    if isinstance(part, dict):
        for key, value in part.items():
            assert_has(whole[key], value, f"{path}.{key}")
    elif isinstance(part, list):
        assert len(whole) == len(part), (path, whole)
        assert_has(whole, dict(enumerate(part)), path)
    else:
        assert whole == part, path


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.tool)
def test_a_tool_has_its_effect_and_its_checkpoint_takes_it_back(running, case):
    version, fl, agent = running
    for action in ("group=all", "edison=closed", "load-project"):
        fl.user(action)
    for step in case.given:
        fl.user(step) if isinstance(step, str) else agent(step[0], **step[1])
    before = fl.project()
    support = TOOLS[case.tool].get("fl", {}).get(version, "yes")

    if support == "no":
        refusal = agent.refused("unsupported", case.tool, **case.arguments)
        assert refusal["reason"] and refusal["manual"]
        assert fl.project() == before
        return
    result = agent(case.tool, **case.arguments)
    assert_has(result, case.answer, "result")
    assert_has(fl.state(), case.effect, "FL")

    if TOOLS[case.tool]["effect"] != "reads":
        assert case.tool == "fl_batch" or {"before", "after"} <= result.keys()
        assert case.verified is None or result["verified"] is (case.verified and support == "yes")
    if "checkpoint" not in result:
        assert fl.project() == before
        return
    restored = agent("checkpoint_restore", checkpoint=result["checkpoint"])
    assert case.restores is None or restored["verified"] is (case.restores and support == "yes"), restored
    assert restored["not_restored"] or fl.project() == before


def test_no_tool_goes_untested(running):
    _, _, agent = running
    tools = {tool.name for tool in agent.tools() if TOOLS[tool.name]["group"] != "creation"}
    assert tools == {case.tool for case in CASES} | set(TESTED_APART.split())


def test_the_piano_rolls_status_tells_what_this_fl_can_do(running):
    version, _, agent = running
    status = agent("piano_roll_status")
    assert status["can_add"] is (version != "20.9")
    assert status["can_read"] is status["hotkey_armed"] is (version not in ("20.9", "21"))
