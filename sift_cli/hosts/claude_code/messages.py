"""Claude Code's transcript as messages. A reply has a line for each block, and results may lie between."""

from __future__ import annotations

from typing import Any

from sift_cli.conversation.prices import HOUR
from sift_cli.conversation.saved import Call, Item, Saved, joined
from sift_cli.conversation.transcript import count, text_of

Json = dict[str, Any]


def wrote(entry: Json) -> bool:
    return entry.get("type") in ("user", "assistant") and isinstance(entry.get("message"), dict)


class Reader:
    def __init__(self, saved: Saved) -> None:
        self._saved = saved
        self._replies: dict[str, Item] = {}
        self._seen: set[str] = set()
        self._sidechain: bool | None = None  # a subagent's own file has nothing else

    def read(self, entry: Json) -> None:
        if self._sidechain is None and wrote(entry):
            self._sidechain = bool(entry.get("isSidechain"))
        name = entry.get("uuid")
        if (
            name in self._seen
            or entry.get("parent_tool_use_id")
            or (entry.get("isSidechain") and not self._sidechain)
        ):
            return
        if name:
            self._seen.add(name)
        if entry.get("subtype") == "compact_boundary":
            self._saved.reset()
        elif entry["type"] == "user":
            self._user(entry["message"]["content"])
        elif entry["type"] == "assistant" and entry["message"].get("model") != "<synthetic>":
            self._assistant(entry["message"], entry.get("timestamp"))

    def _user(self, content: Any) -> None:
        for block in content if isinstance(content, list) else []:
            if block["type"] == "tool_result":
                self._saved.result(block["tool_use_id"], text_of(block.get("content")), block.get("is_error"))
        self._saved.prompt(text_of(content).strip("\n"))

    def _assistant(self, message: Json, stamp: object) -> None:
        reply = self._replies.get(message.get("id") or "") or self._saved.reply(message.get("model"), stamp)
        if message.get("id"):
            self._replies[message["id"]] = reply
        usage = message.get("usage") or {}
        reply.input_tokens = count(
            usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        )
        if count(usage.get("cache_creation") or {}, "ephemeral_1h_input_tokens"):
            self._saved.cache_seconds = HOUR
        for block in message["content"]:
            reply.text = joined(reply.text, block.get("text"))
            reply.thought = joined(reply.thought, block.get("thinking"))
            if block["type"] == "tool_use" and block["id"] not in [call.id for call in reply.calls]:
                reply.calls.append(Call(str(block["id"]), str(block["name"]), block.get("input")))
