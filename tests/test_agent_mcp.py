"""`sift mcp`, through the official client."""

import asyncio
import os
import shutil

import pytest
from agent_support import recorded, shown, steps
from mcp import Client, MCPError, StdioServerParameters
from support import key_of, view


def session(*calls):
    """The server gets as little of the environment as Codex gives it."""
    env = {name: os.environ[name] for name in ("HOME", "TMPDIR")}

    async def talk():
        async with Client(
            StdioServerParameters(command=shutil.which("sift"), args=["mcp"], env=env)
        ) as client:
            tools = (await client.list_tools()).tools
            with pytest.raises(MCPError) as refusal:
                await client.call_tool("sift_other", {})
            assert refusal.value.code == -32602
            return tools, [await client.call_tool("sift_retrieve", arguments) for arguments in calls]

    return asyncio.run(talk())


def test_it_serves_one_read_only_tool_in_pages():
    key, json_key = key_of(view(steps(1, 5000))), key_of(view(str([[n] * 9 for n in range(9000)])))
    [tool], results = session(
        {"key": key, "lines": "3:4"},
        {"key": key, "grep": r"_4321\.c"},
        {"key": json_key, "pointer": "/8765/0"},
        {"key": key},
        {"key": key[:8]},
        {},
    )
    lines, grep, pointer, page, *_ = (result.content[0].text for result in results)
    assert (tool.name, tool.annotations.read_only_hint) == ("sift_retrieve", True)
    assert (lines, pointer.strip()) == (steps(3, 4), "8765")
    assert steps(4321, 4321) in grep
    assert page.startswith(steps(1, 400))
    assert len(page) < 30_000
    assert [result.is_error for result in results] == [False] * 4 + [True] * 2


def test_it_finds_a_stash_that_only_a_hook_or_a_sandbox_knew(tmp_path, monkeypatch):
    sandbox = tmp_path / f"tmp/claude-{os.getuid()}/sift-stash-{os.getuid()}"
    sandboxed = key_of(view(steps(7, 900), "--stash-dir", sandbox))
    monkeypatch.setenv("SIFT_STASH_DIR", str(tmp_path / "elsewhere"))
    named = key_of(shown("codex", recorded("codex", "passing", tmp_path)))
    _, results = session({"key": named, "lines": "1"}, {"key": sandboxed, "lines": "1"})
    assert [result.content[0].text for result in results] == [steps(1, 1), steps(7, 7)]
