"""The official TypeScript client, which checks failures against a tool's output schema too.

scripts/test-compatibility installs it and runs these.
"""

import json
import subprocess

import pytest

from cases import CASES
from studio import HUMROLL, ROOT, Studio
from test_audio import write
from test_tools import TOOLS

# For the groups that have no case.
FURTHER_SUCCESSES = [
    ("audio_analyze", {"path": "tune.wav"}),
    ("voice_transcribe_file", {"audio_path": "tune.wav"}),
    ("sketch_read", {}),
    ("help", {}),
    ("status", {}),
    ("evaluate", {"notes": True}),
]


class TypeScriptAgent:
    def __init__(self, process):
        self.process = process
        self.tools = json.loads(process.stdout.readline())

    def attempt(self, tool, arguments):
        print(json.dumps({"name": tool, "arguments": arguments}), file=self.process.stdin, flush=True)
        result = json.loads(self.process.stdout.readline())
        assert "thrown" not in result, (tool, result)
        content = result["structuredContent"]
        assert content["ok"] is not result.get("isError", False)
        assert json.loads(result["content"][0]["text"]) == content
        return content


@pytest.fixture(scope="module")
def running():
    command = ["node", ROOT / "tests/agents/typescript_client.cjs", HUMROLL, "mcp", "--tools", "all"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with Studio() as fl, subprocess.Popen(command, env=fl.environment, cwd=fl.folder, **pipes) as process:
        yield fl, TypeScriptAgent(process)


def test_every_group_has_a_success(running):
    fl, agent = running
    first_cases = {
        case.tool: case for case in reversed(CASES) if TOOLS[case.tool].get("fl", {}).get("2026") != "no"
    }
    for case in first_cases.values():
        for action in ("group=all", "edison=closed", "load-project"):
            fl.user(action)
        for step in case.given:
            fl.user(step) if isinstance(step, str) else agent.attempt(*step)
        assert agent.attempt(case.tool, case.arguments)["ok"], case
    write(fl.folder / "tune.wav", [(0, 0.9, 60), (1, 0.9, 64)])
    for tool, arguments in FURTHER_SUCCESSES:
        assert agent.attempt(tool, arguments)["ok"], tool
    called = [*first_cases, *dict(FURTHER_SUCCESSES)]
    assert {TOOLS[tool]["group"] for tool in called} == {TOOLS[tool]["group"] for tool in agent.tools}


def test_every_tool_fails_with_its_message(running):
    _, agent = running
    for tool in agent.tools:
        failure = agent.attempt(tool, {"no_such_argument": 1})
        assert failure["code"] == "bad_arguments" and "no_such_argument" in failure["message"], tool


def test_a_failure_keeps_its_fields(running):
    fl, agent = running
    failure = agent.attempt("mixer_set_volume", {"track": 99, "volume": 1})
    assert (failure["code"], failure["min"], failure["max"]) == ("out_of_range", 0, 16)
    assert "Export" in agent.attempt("project_render", {"path": "a.wav"})["manual"]
    fl.user("ignore=mixer.setTrackVolume")
    failure = agent.attempt("mixer_set_volume", {"track": 1, "volume": 1})
    fl.user("ignore=")
    assert (failure["code"], failure["after"], failure["verified"]) == ("not_applied", 0.8, False)
