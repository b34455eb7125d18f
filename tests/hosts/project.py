"""What the agents work on: a build, a file to read, and an MCP server of the user's own."""

import json
import sys

from model import ToolCall

LAST_ERROR = "src/cart.c:88:5: error: 'total' undeclared (first use in this function)"
BUILD = f"""#!/bin/sh
# build LINES STATUS
seq "$1" | sed 's|.*|\\x1b[32mCompiling\\x1b[0m src/module_&.c -> obj/module_&.o|'
if [ "$2" = 0 ]; then echo 'Build finished'; else echo "{LAST_ERROR}" >&2; fi
exit "$2"
"""
STEP = "Compiling src/module_{0}.c -> obj/module_{0}.o\n"
NOTES = "".join(f"Compiling src/module_{number}.c\n" for number in range(500))
SERVER = """
from mcp.server import MCPServer

server = MCPServer("ci")

@server.tool(annotations={"readOnlyHint": True}, structured_output=False)
def logs(lines: int) -> str:
    return "".join(f"INFO request {n} served\\n" for n in range(lines)) + "ERROR disk full\\n"

server.run()
"""


def lay_out(host):
    host.write(host.project / "build", BUILD).chmod(0o755)
    host.write(host.project / "notes.log", NOTES)
    if host.name == "claude-code":
        host.allow("Bash")


def read(host):
    """The step that reads the file. Codex has no tool for that but its shell."""
    path = str(host.project / "notes.log")
    return {
        "claude-code": ToolCall("Read", {"file_path": path}),
        "codex": host.shell(f"cat {path}"),
        "pi": ToolCall("read", {"path": path}),
        "opencode": ToolCall("read", {"filePath": path}),
        "dsh": ToolCall("read", {"file_path": path}),
    }[host.name]


def mcp_call(host, server, tool, arguments):
    if host.name == "codex":
        return ToolCall(tool, arguments, namespace=f"mcp__{server}")
    return ToolCall(f"{server}_{tool}" if host.name == "opencode" else f"mcp__{server}__{tool}", arguments)


def retrieve(host, arguments):
    if host.name in ("claude-code", "codex"):
        return mcp_call(host, "sift", "sift_retrieve", arguments)
    return ToolCall("sift_retrieve", arguments)


def add_server(host):
    """Its path has a space, which must survive the shell prefix."""
    server = {"command": sys.executable, "args": [str(host.write("ci server.py", SERVER))]}
    if host.name == "claude-code":
        host.merge(".claude.json", mcpServers={"ci": server})
        host.allow("mcp__ci")
    elif host.name == "codex":
        with open(host.home / ".codex/config.toml", "a") as config:
            config.write(
                "[mcp_servers.ci]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in server.items())
            )
    elif host.name == "pi":
        host.merge(".pi/agent/mcp.json", mcpServers={"ci": server | {"exposure": "direct"}})
    elif host.name == "opencode":
        local = {"type": "local", "command": [server["command"], *server["args"]]}
        host.merge(".config/opencode/opencode.json", mcp={"ci": local})
    else:
        config = server | {"serverName": "ci", "transport": "stdio"}
        _add_to_dsh(host, {"id": "ci", "name": "@deepseek-ai/dsh-mcp-client", "config": config})


def deny_touch(host):
    """Forbid `touch` in the host's own way."""
    if host.name == "claude-code":
        host.allow("Bash(touch:*)", kind="deny")
    elif host.name == "codex":
        host.write(".codex/rules/user.rules", 'prefix_rule(pattern=["touch"], decision="forbidden")\n')
    elif host.name == "opencode":
        host.merge(".config/opencode/opencode.json", permission={"bash": {"*": "allow", "touch *": "deny"}})
    elif host.name == "pi":
        rule = 'e.input.command?.startsWith("touch") ? {block: true, reason: "denied"} : undefined'
        host.write(
            ".pi/agent/extensions/rules.js", f'export default (pi) => pi.on("tool_call", (e) => {rule});'
        )
    else:
        rule = 'e.arguments.command?.startsWith("touch") ? {kind: "deny", reason: "denied"} : next()'
        plugin = f'export function apply(ctx) {{ ctx.on("tools/pre-execute", async (e, next) => {rule}); }}'
        _add_to_dsh(host, {"id": "rules", "name": str(host.write("rules.mjs", plugin))})


def _add_to_dsh(host, entry):
    (host.home / ".dsh").mkdir(exist_ok=True)
    with open(host.home / ".dsh/cordis.patch.yml", "a") as patches:
        patches.write(f"- insert: [{json.dumps(entry)}]\n")
