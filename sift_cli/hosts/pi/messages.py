"""Pi's transcript as messages. Its entries form a tree: going back to one starts a branch."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sift_cli.conversation.saved import Call, Item, Saved, joined
from sift_cli.conversation.transcript import count, text_of

Json = dict[str, Any]


def wrote(entry: Json) -> bool:
    return entry.get("type") == "message" and isinstance(entry.get("message"), dict)


class Reader:
    def __init__(self, saved: Saved) -> None:
        self._saved = saved
        self._entries: dict[str, tuple[Json, list[Item]]] = {}  # and what each added
        self._last: str | None = None

    def read(self, entry: Json) -> None:
        if entry["type"] == "session":
            return
        if (
            "parentId" in entry
            and self._last
            and entry["parentId"] != self._last
            and (entry["parentId"] is None or entry["parentId"] in self._entries)
        ):
            self._start_again(entry["parentId"])
        added: list[Item] = []
        self._last = name = entry.get("id") or f"line {self._saved.line}"
        self._entries[name] = entry, added
        first = len(self._saved.items)
        if entry["type"] == "compaction":
            self._start_again(name)
        elif entry["type"] == "message":
            self._message(entry["message"], entry.get("timestamp"))
        elif entry["type"] in ("custom_message", "branch_summary"):
            self._saved.prompt(text_of(entry.get("content") or entry.get("summary")))
        added += self._saved.items[first:] if entry["type"] != "compaction" else []

    def _start_again(self, leaf: str | None) -> None:
        """With the context at that entry: the last summary, and the messages that it doesn't stand for."""
        path: dict[str, list[Item]] = {}
        summary, first_kept = None, None
        while leaf in self._entries and leaf not in path:
            entry, path[leaf] = self._entries[leaf]
            if entry["type"] == "compaction" and summary is None:
                summary, first_kept = text_of(entry.get("summary")), entry.get("firstKeptEntryId")
                first_kept = first_kept if first_kept in self._entries else leaf
            leaf = None if leaf == first_kept else entry.get("parentId")
        self._saved.reset()
        self._saved.prompt(summary or "")
        self._saved.items += [
            replace(item, carried=True) for items in reversed(path.values()) for item in items
        ]

    def _message(self, message: Json, stamp: object) -> None:
        role, saved = message["role"], self._saved
        if role == "toolResult":
            saved.result(message["toolCallId"], text_of(message["content"]), message.get("isError"))
        elif role == "bashExecution" and not message.get("excludeFromContext"):
            saved.prompt(f"{message['command']}\n{message['output']}")
        elif role in ("user", "custom"):
            saved.prompt(text_of(message["content"]))
        elif role == "assistant" and message["content"]:
            reply = saved.reply(message.get("model"), stamp)
            reply.input_tokens = count(message.get("usage") or {}, "input", "cacheRead", "cacheWrite")
            for block in message["content"]:
                reply.text = joined(reply.text, block.get("text"))
                reply.thought = joined(reply.thought, block.get("thinking"))
                if block["type"] == "toolCall":
                    reply.calls.append(Call(str(block["id"]), str(block["name"]), block.get("arguments")))
