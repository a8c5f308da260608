"""The tool list, under snapshot, and the page that is generated from it. UPDATE_SNAPSHOTS=1 rewrites both."""

import json
import re
import subprocess

import jsonschema
import pytest

from studio import HUMROLL, ROOT, Studio, assert_snapshot

INTRODUCTION = """# Tools

`UPDATE_SNAPSHOTS=1 pytest tests/agents/test_listing.py` generates this page from the table of operations.
`humroll help NAME --json` gives a tool's arguments and result, and [Agents](agents.md) their shared rules.

The columns are versions of FL Studio, as [simulated](../contributing/simulator.md). "Adds only" means that
notes are sent but not confirmed, and that `clear_first` must be false. Tools in bold are on the default list.
The group `creation` needs no FL, and is in the [protocol's reference](protocol-reference.md).
"""


@pytest.fixture(scope="module")
def fl():
    with Studio() as fl:
        yield fl


def listed(fl, *arguments):
    with fl.connected(fl.stdio(*arguments)) as agent:
        return agent.tools()


def test_the_list_is_as_clients_know_it(fl):
    tools = [
        tool.model_dump(mode="json", by_alias=True, exclude_none=True)
        for tool in listed(fl, "--tools", "all")
    ]
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
        jsonschema.Draft202012Validator.check_schema(tool["outputSchema"])
        assert tool["description"] and tool["inputSchema"]["additionalProperties"] is False
    lines = "".join(json.dumps(tool, sort_keys=True, separators=(",", ":")) + "\n" for tool in tools)
    assert_snapshot(ROOT / "tests/agents/tools.jsonl", lines)


def test_the_page_of_tools_is_current(fl):
    table = {tool["name"]: tool for tool in json.loads(fl.humroll("help", "--json").stdout)}
    core = {tool.name for tool in listed(fl)}
    groups = {}
    senders = (
        "voice_to_piano_roll voice_notes_to_piano_roll lane_send audio_melody_to_piano_roll song_to_dnb_flip"
    )
    for name in senders.split():
        table[name]["fl"] = table["piano_roll_add_notes"]["fl"]
    for tool in (table[tool.name] for tool in listed(fl, "--tools", "all")):
        if tool["group"] == "creation":
            continue
        name = f"**`{tool['name']}`**" if tool["name"] in core else f"`{tool['name']}`"
        support = [
            tool.get("fl", {}).get(version, "yes") for version in ("20.9", "21", "2024", "2025", "2026")
        ]
        groups.setdefault(tool["group"], []).append(
            f"| {name} | {tool['description']} | {' | '.join(support)} |\n"
        )
    header = "| Tool | What it does | 20.9 | 21 | 2024 | 2025 | 2026 |\n|---|---|---|---|---|---|---|\n"
    sections = "".join(f"\n## {group}\n\n{header}{''.join(rows)}" for group, rows in groups.items())
    assert_snapshot(ROOT / "docs/reference/tools.md", INTRODUCTION + sections)


def test_the_default_list_is_short_and_leads_to_the_rest(fl):
    with fl.connected(fl.stdio()) as agent:
        names = {tool.name for tool in agent.tools()}
        assert "mixer_arm" not in names
        found = agent("tool_search", query="arm a mixer track")["tools"][0]
        assert (found["name"], found["arguments"]["required"]) == ("mixer_arm", ["track"])
        assert agent("tool_call", name="mixer_arm", arguments={"track": 2})["is_armed"]
        assert not agent("mixer_arm", track=2)["is_armed"]


def test_the_default_list_is_small_and_has_the_tools_that_its_page_names(fl):
    tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed(fl)]
    sizes = {tool["name"]: len(json.dumps(tool, separators=(",", ":"))) for tool in tools}
    print(sum(sizes.values()), sizes)
    # Even with a space after each comma and colon.
    assert len(json.dumps({"tools": tools})) < 24_000, sizes
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["inputSchema"])
    page = (ROOT / "docs/reference/finding-tools.md").read_text()
    table = re.search(r"\| Job \|.*?\n\n", page, re.DOTALL)[0]
    assert set(re.findall(r"`(\w+)`", table)) == set(sizes)


def test_the_servers_own_text_names_only_tools_that_there_are(fl):
    with fl.connected(fl.stdio()) as agent:
        names = set(agent("tool_search")["more"])
        text = agent.client.instructions + "".join(
            tool.model_dump_json(by_alias=True) for tool in agent.tools()
        )
    words = set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", text))
    arguments = set(re.findall(r'"(\w+)":', text))
    groups = {"piano", "gen", "mixer", "pattern", "lane", "sketch", "song", "checkpoint", "plugin", "tool"}
    assert {word for word in words - arguments if word.partition("_")[0] in groups} <= names


def test_groups_are_listed_on_request(fl):
    names = {tool.name for tool in listed(fl, "--tools", "ui, automation")}
    assert {name.partition("_")[0] for name in names} == {"ui", "automation", "tool", "result"}
    wrong = subprocess.run([HUMROLL, "mcp", "--tools", "mixr"], capture_output=True, text=True)
    assert wrong.returncode == 2 and "mixer" in wrong.stderr
