"""The command line: parse, call, print."""

COMMANDS = frozenset(
    "run retrieve detect request proxy replay stash stats install uninstall doctor hook mcp compact".split()
)
