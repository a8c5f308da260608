"""No result passes 40 KB by default. A longer one comes in pages, which together are the whole."""

import base64

import pytest

from scripted_client import wire_size
from studio import Studio

LIMIT = 40_000
ALL_TRACKS = {"include_empty": True}


@pytest.fixture(scope="module")
def fl():
    with Studio("inserts=500") as fl:
        yield fl


@pytest.fixture(scope="module")
def agent(fl):
    return fl.agent()


def pages_of(agent, tool, arguments):
    results = [agent.start(tool, arguments).result()]
    while cursor := results[-1].structured_content["page"]["next"]:
        results.append(agent.start("result_page", {"cursor": cursor}).result())
    assert max(map(wire_size, results)) <= LIMIT
    pages = [result.structured_content for result in results]
    assert [(it["page"]["number"], it["page"]["of"]) for it in pages] == [
        (number + 1, len(pages)) for number in range(len(pages))
    ]
    return pages


def joined(pages):
    """As the reference says to put them together."""
    whole = pages[0]
    del whole["page"]
    for part in (part for page in pages[1:] for part in page["parts"]):
        *parents, last = [int(step) if step.isdigit() else step for step in part["path"].split("/")[1:]]
        holder = whole
        for step in parents:
            holder = holder[step]
        assert len(holder[last]) == part["from"]
        holder[last] += part["more"]
    return whole


def test_a_long_list_comes_in_pages_that_say_so(fl, agent):
    pages = pages_of(agent, "mixer_all_tracks", ALL_TRACKS)
    assert (
        len(pages) > 2 and "/tracks" in pages[0]["page"]["note"] and "result_page" in pages[0]["page"]["note"]
    )
    with fl.connected(fl.stdio("--whole-results")) as unpaged:
        whole = unpaged("mixer_all_tracks", **ALL_TRACKS)
    assert len(whole["tracks"]) == 501 and joined(pages) == whole


def test_later_pages_are_of_the_same_moment_and_repeat_no_write(fl, agent):
    calls = [{"tool": "mixer_mute", "arguments": {"track": 500}}]
    calls += [{"tool": "mixer_all_tracks", "arguments": ALL_TRACKS}, {"tool": "transport_status"}]
    pages = pages_of(agent, "fl_batch", {"calls": calls})
    assert pages[0]["verified"] and fl.state()["mixer"][500]["muted"]
    cursor = pages[-2]["page"]["next"]
    agent("checkpoint_restore", checkpoint=pages[0]["checkpoint"])
    assert agent("result_page", cursor=cursor) == pages[-1]
    _, tracks, status = joined(pages)["results"]
    assert tracks["tracks"][500]["is_muted"] and status["bpm"] == 140


def test_a_long_failure_keeps_its_code_and_message(agent):
    calls = [{"tool": "mixer_all_tracks", "arguments": ALL_TRACKS}]
    calls += [{"tool": "mixer_mute", "arguments": {"track": 999}}]
    pages = pages_of(agent, "fl_batch", {"calls": calls})
    assert (pages[0]["ok"], pages[0]["code"]) == (False, "out_of_range") and "Call 1" in pages[0]["message"]
    assert len(joined(pages)["results"][0]["tracks"]) == 501


def test_a_file_in_base64_is_joined_again(agent):
    agent("lane_add", notation="1|1 C4 1/4")
    sound = base64.b64decode(joined(pages_of(agent, "read", {"format": "wav"}))["data"])
    assert sound[:4] == b"RIFF" and int.from_bytes(sound[4:8], "little") == len(sound) - 8


def test_the_picture_and_the_notes_of_a_long_lane_fit(agent):
    agent("lane_add", notation="1-250|1,2,3,4 C3 G4 1/8")
    picture = agent.start("read", {}).result()
    assert picture.content[1].type == "image" and wire_size(picture) <= LIMIT
    assert len(joined(pages_of(agent, "read", {"format": "notes"}))["notes"]) == 2000


def test_a_caller_that_gives_a_limit_gets_that_many(agent):
    found = agent.start(
        "tool_call", {"name": "tool_search", "arguments": {"query": "the notes", "limit": 60}}
    )
    assert wire_size(found.result()) > LIMIT and len(found.result().structured_content["tools"]) == 60


def test_pages_are_held_by_the_clients_own_server_over_http_too(fl, agent):
    agent("fl_ping")  # So another process owns the link.
    assert len(joined(pages_of(fl.agent_over_http(), "mixer_all_tracks", ALL_TRACKS))["tracks"]) == 501


def test_a_wrong_cursor_says_what_to_do(agent):
    name = agent("mixer_all_tracks", **ALL_TRACKS)["page"]["next"].partition("-")[0]
    for cursor in ("", "2", "abcdef-2", f"{name}-0", f"{name}-1", f"{name}-99", f"{name}--2"):
        assert "page.next" in agent.refused("not_found", "result_page", cursor=cursor)["message"]


def test_no_read_without_arguments_passes_the_limit():
    with Studio() as fl:
        agent = fl.agent()
        tools = [
            it
            for it in agent.tools()
            if it.annotations.read_only_hint and not it.input_schema.get("required")
        ]
        # These two listen for seconds.
        names = [tool.name for tool in tools if tool.name not in ("mixer_diagnose", "mixer_peak_watch")]
        results = {name: agent.start(name, {}).result() for name in names}
    sizes = {name: wire_size(result) for name, result in results.items() if not result.is_error}
    assert len(sizes) > 40 and max(sizes.values()) <= LIMIT, sizes
