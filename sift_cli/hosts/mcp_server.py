"""`sift mcp`: the retrieval tool, over stdio."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from sift_cli.core.errors import SiftError
from sift_cli.core.faults import tolerate
from sift_cli.engine import retrieve_tool
from sift_cli.hosts import stashes
from sift_cli.stash.reading import bare_key

# Takes a call's arguments and its `_meta`.
Answer = Callable[[dict[str, Any], dict[str, Any]], str]

# Some hosts leave the tool out of the first request, but they all pass this on.
_INSTRUCTIONS = (
    "sift shortens long tool output. Such output ends with «stash:KEY» and marks each gap, as in "
    "[... 12:340 omitted]. To see a gap, call sift_retrieve instead of running the command again."
)
_READ_ONLY = {"readOnlyHint": True, "destructiveHint": False, "idempotentHint": True, "openWorldHint": False}


def _retrieve(arguments: dict[str, Any], _meta: dict[str, Any]) -> str:
    return retrieve_tool.page(stashes.stash_with(bare_key(str(arguments.get("key")))), arguments)


def _definition(tool: Any, annotations: dict[str, bool]) -> types.Tool:
    fields = {"name": tool.NAME, "description": tool.DESCRIPTION, "inputSchema": tool.PARAMETERS}
    return types.Tool.model_validate(fields | {"annotations": annotations})


def serve(compact: bool = False) -> None:
    tools = [_definition(retrieve_tool, _READ_ONLY)]
    answers: dict[str, Answer] = {retrieve_tool.NAME: _retrieve}
    if compact:
        from sift_cli.hosts import checkpoint_tool

        tools.append(_definition(checkpoint_tool, checkpoint_tool.ANNOTATIONS))
        answers[checkpoint_tool.NAME] = checkpoint_tool.answer

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if call.name not in answers:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {call.name}")
        try:
            text = await asyncio.to_thread(answers[call.name], call.arguments or {}, dict(call.meta or {}))
            failed = False
        except SiftError as error:
            text, failed = retrieve_tool.complaint(error).replace(retrieve_tool.NAME, call.name, 1), True
        except Exception as error:
            tolerate(error)
            text, failed = f"{call.name} failed inside sift; `sift doctor` shows where", True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def run() -> None:
        server = Server(
            "sift",
            version=version("sift-cli"),
            instructions=_INSTRUCTIONS,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())
