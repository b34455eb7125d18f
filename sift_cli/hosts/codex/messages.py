"""Codex's transcript as messages. Its `response_item` lines are the items that it sends."""

from __future__ import annotations

from typing import Any

from sift_cli.conversation.saved import Call, Item, Saved, joined
from sift_cli.conversation.transcript import count, text_of

Json = dict[str, Any]


def wrote(entry: Json) -> bool:
    return entry.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in entry


class Reader:
    def __init__(self, saved: Saved) -> None:
        self._saved = saved
        self._model = ""
        self._last_reply: Item | None = None
        self._counted = False  # the usage of that reply has come, so it is over

    def read(self, entry: Json) -> None:
        kind, payload = entry["type"], entry["payload"]
        if kind == "turn_context":
            self._model = payload.get("model") or self._model
        elif kind == "response_item":
            self._item(payload, entry.get("timestamp"))
        elif kind == "compacted":
            self._compacted(payload)
        elif payload.get("type") == "token_count" and self._last_reply and not self._counted:
            self._last_reply.input_tokens = count(payload["info"]["last_token_usage"], "input_tokens")
            self._counted = True

    def _compacted(self, payload: Json) -> None:
        self._saved.reset()
        first = len(self._saved.items)
        for item in payload.get("replacement_history") or []:
            self._item(item, None)
        if first == len(self._saved.items):
            self._saved.prompt(text_of(payload.get("message")))
        for carried in self._saved.items[first:]:
            carried.carried = True
        self._counted = True

    def _item(self, item: Json, stamp: object) -> None:
        kind = item["type"]
        if kind.endswith("_call_output"):
            self._saved.result(item["call_id"], text_of(item["output"]))
        elif kind == "message" and item["role"] == "user":
            self._saved.prompt(text_of(item["content"]))
        elif kind == "message" and item["role"] == "assistant":
            reply = self._reply(stamp)
            reply.text = joined(reply.text, text_of(item["content"]))
        elif kind == "reasoning":
            reply = self._reply(stamp)
            reply.thought = joined(reply.thought, text_of(item.get("summary")))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            arguments = item.get("arguments") or item.get("input") or item.get("action")
            self._reply(stamp).calls.append(
                Call(str(item["call_id"]), str(item.get("name", "shell")), arguments)
            )

    def _reply(self, stamp: object) -> Item:
        """The one that the last item belongs to, or a new one."""
        reply = self._last_reply
        if reply is None or reply is not self._saved.items[-1] or (self._counted and not reply.calls):
            reply = self._last_reply = self._saved.reply(self._model, stamp)
            self._counted = False
        return reply
