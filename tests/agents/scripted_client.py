"""An agent that knows only what the server has told it, and counts what a job costs it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcp.types import CallToolResult

from studio import Agent, Studio

MOST_CALLS = 12
MOST_BYTES = 30_000


def wire_size(result: CallToolResult) -> int:
    """The bytes of a result as it is sent. It holds its JSON twice: as text, and as structured content."""
    whole = result.model_dump(mode="json", by_alias=True, exclude_none=True)
    return len(json.dumps(whole, separators=(",", ":"), ensure_ascii=False).encode())


class ScriptedClient:
    """It calls a tool of the default list by name. It calls another through `tool_call`, and only once the
    server has named that: in its instructions, in the list or in a result."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        tools = agent.tools()
        self._listed = {tool.name for tool in tools}
        self._words_seen: set[str] = set()
        self._read(agent.client.instructions or "")
        for tool in tools:
            self._read(tool.model_dump_json())
        # Each call's tool, and the bytes of its result.
        self.calls: list[tuple[str, int]] = []

    @property
    def bytes(self) -> int:
        return sum(size for _, size in self.calls)

    def attempt(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        batched = (
            [call.get("tool") or call["name"] for call in arguments["calls"]] if tool == "fl_batch" else []
        )
        for name in (tool, *batched):
            assert name in self._words_seen, f"Nothing has led to {name}. Find it with tool_search."
        if tool in self._listed:
            result = self._agent.start(tool, arguments).result()
        else:
            result = self._agent.start("tool_call", {"name": tool, "arguments": arguments}).result()
        self.calls.append((tool, wire_size(result)))
        content: dict[str, Any] = result.structured_content
        self._read(json.dumps(content))
        return content

    def __call__(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        result = self.attempt(tool, **arguments)
        assert result["ok"], result
        return result

    def _read(self, text: str) -> None:
        self._words_seen.update(re.findall(r"\w+", text))


@contextmanager
def scripted_client(fl: Studio, *arguments: str) -> Iterator[ScriptedClient]:
    """A client of `humroll mcp` with its default list. On leaving, it checks what the job has cost."""
    with fl.connected(fl.stdio(*arguments)) as agent:
        client = ScriptedClient(agent)
        yield client
    print(f"{len(client.calls)} calls, {client.bytes} bytes: {client.calls}")
    assert len(client.calls) <= MOST_CALLS, client.calls
    assert client.bytes <= MOST_BYTES, client.calls
