"""What a tool that is no shell does, to judge by its name."""

from __future__ import annotations

from sift_cli.core.patterns import lazy

_READ_VERBS = frozenset("read get view open cat".split())
# The end of a tool's name, in lower case without separators. A server's name may stand before it.
_READ_TOOL = lazy(
    r"(?:(?:read|view|open|get)(?:text|many|multiple)?files?(?:range|lines|contents?)?|file(?:read|view)(?:er)?"
    r"|(?:fs|notebook)read|read(?:mcp)?resource|texteditor|strreplace.*)(?:tool)?$"
)
_EDITORS = frozenset("edit editor multiedit write patch replace".split())
SCRIPT_RUNNERS = frozenset({"code", "codemode"})
# They carry instructions, or an agent's report.
MESSENGERS = frozenset(
    "skill task agent agents subagent todo todowrite todoread question ask plan goal workflow ralph "
    "message".split()
)
# Tools whose result is what was asked for, and its content type where that is sure.
_PRODUCTS = {
    "glob": "listing", "ls": "listing", "grep": "search", "rg": "search", "grep search": "search",
    **dict.fromkeys("find search websearch fetch webfetch list get query lsp show describe".split()),
}  # fmt: skip


def tool_words(name: str) -> list[str]:
    """The words of a tool's name in lower case, without an MCP server's prefix."""
    name = name[-100:]
    for separator in ("__", ".", "/", ":"):
        name = name.rpartition(separator)[2]
    spaced = "".join([f" {sign}" if sign.isupper() else sign if sign.isalnum() else " " for sign in name])
    return (name.replace("_", " ") if name.isupper() else spaced).lower().split()


def is_read_tool(name: str, hosts_own: bool = False) -> bool:
    """Whether a tool returns a file or instructions."""
    words = tool_words(name)
    verbs = _READ_VERBS.intersection(words)
    return bool(
        (len(words) == 1 and (verbs or words[0] in ("memory", "skill")))
        or (verbs and {"file", "files"}.intersection(words))
        or (hosts_own and verbs & {"read", "view"})
        or _READ_TOOL.search("".join(words))
    )


def is_editor(name: str) -> bool:
    words = tool_words(name)
    return not _EDITORS.isdisjoint(words) and "stdin" not in words


def product_of(name: str) -> tuple[bool, str | None]:
    """Whether the tool shows what it was asked for, and of which type."""
    words = tool_words(name)
    if not {"log", "logs", "output"}.isdisjoint(words):
        return False, None
    return not _PRODUCTS.keys().isdisjoint(words), _PRODUCTS.get(" ".join(words))
