"""Compact a request, or repeat the digest that its conversation already has.

Every request leaves a small record, named by its messages, that says which digest it went out with.
The next one finds it by its own first messages. So a restart, another machine and a fork all go on
with the same digest, and a history that the host has changed finds none. One more record, named by
the conversation's opening, tells a request that doesn't ask for compaction to look for a digest all the same.
"""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from sift_cli.conversation import timing, tracking
from sift_cli.conversation.archive import Archive
from sift_cli.conversation.history import History, Message, Result
from sift_cli.conversation.passages import passages_of
from sift_cli.conversation.recorder import Recorder
from sift_cli.conversation.records import Records, opening_name
from sift_cli.conversation.rule import COMPACT
from sift_cli.conversation.timing import Moment, tokens_in
from sift_cli.conversation.work import Work
from sift_cli.core import faults
from sift_cli.core.errors import StashError
from sift_cli.core.storage import Stash
from sift_cli.core.tokens import rough
from sift_cli.settings import Settings

Json = dict[str, Any]

_VERSION = b"digest 1"  # in every record's name
_RENEW_SECONDS = 3600
_CANONICAL = json.JSONEncoder(sort_keys=True, default=str)


class Digest(NamedTuple):
    """It stands for the first `count` messages. `fresh`: this very request made it."""

    count: int  # type: ignore[assignment]
    parts: list[Any]
    keys: list[str]
    fresh: bool
    tokens_saved: int


class Compaction:
    """One request. `problem` says why the stash failed; nothing is compacted then."""

    def __init__(self, history: History, stash: Stash, settings: Settings, now: float | None = None) -> None:
        self._history = history
        self._stash = stash
        self._settings = settings
        self._now = time.time() if now is None else now
        self._records = Records(stash)
        self._names = [] if history.stateful else _names(history.messages)
        self._last_count, self._last = self._last_record()
        self._made = self._records.get(self._last["digest"]) if self._last.get("digest") else None
        self.standing = self._digest(self._made, fresh=False)
        if self._last.get("digest") and not self.standing:  # it was pruned, so another may be made at once
            self._last |= {"digest": None, "tried": None}

    @property
    def problem(self) -> str | None:
        return self._records.problem

    def decide(self, tokens_saved: int, view_of: Callable[[Result], str], anew: bool = True) -> Digest | None:
        """The digest to send, which is the standing one unless it may be made `anew`.

        `tokens_saved` is what views save in the messages after the standing one.
        """
        if not self._names or not (anew or self.standing):
            return None
        try:
            renewed = self._renew()
            if self._last_count == len(self._names):
                return self.standing  # the same request again
            record = self._new_record(tokens_saved, view_of, anew) | {"renewed": renewed}
        except StashError as error:
            self._records.problem = str(error)
            return self.standing
        except Exception as error:  # a bug must not cost the agent its request
            faults.tolerate(error)
            return self.standing
        if "parts" in record:
            self._note_opening()
        stored = self._records.add(self._names[-1], record)
        if stored and "parts" in stored:
            return self._digest(stored, fresh=True)
        return self.standing

    def _note_opening(self) -> None:
        self._records.add(opening_name(self._history), {})

    def _last_record(self) -> tuple[int, Json]:
        """The newest request that this one extends: how many messages it had, and its record."""
        messages = self._history.messages
        ends = [n for n in range(len(self._names), 0, -1) if messages[n - 1].role != "assistant"]
        at, batch = 0, 1
        while at < len(ends):
            counts = ends[at : at + batch]
            found = self._records.get_all([self._names[count - 1] for count in counts])
            for count, record in zip(counts, found, strict=True):
                if record:
                    return count, record
            at, batch = at + batch, min(2 * batch, self._stash.parallel_calls)
        return 0, {}

    def _digest(self, made: Json | None, fresh: bool) -> Digest | None:
        if not made:
            return None
        # Messages that add nothing to a name, such as instructions, stay where they were.
        count = min(self._names.index(made["digest"]) + 1 + made["trailing"], len(self._names))
        while self._history.messages[count - 1].role == "assistant":
            count -= 1
        attachments = _attachments(self._history.messages[:count])
        parts = [part if isinstance(part, str) else attachments[part] for part in made["parts"]]
        return Digest(count, parts, made["keys"], fresh, made["saved"])

    def _renew(self) -> float:
        """Keep what the digest points at from being pruned, or store it again. Returns when it was done."""
        renewed = float(self._last.get("renewed", self._now))
        if not self._made or (
            self._stash.renew(self._made["keys"][-1]) and self._now - renewed < _RENEW_SECONDS
        ):
            return renewed
        if not all(map(self._stash.renew, self._made["keys"])):
            for count in self._made["cuts"]:
                Archive(passages_of(self._history.messages[:count], self._settings), self._stash)
        self._note_opening()
        for name in (self._last["digest"], opening_name(self._history)):
            self._records.renew(name)
        return self._now

    def _new_record(self, tokens_saved: int, view_of: Callable[[Result], str], anew: bool) -> Json:
        history, last = self._history, self._last
        work = Work("", "")
        vars(work).update(last.get("work", {}))
        tracking.follow(Recorder(work, live=False), history.messages[self._last_count :])
        record = {"digest": last.get("digest"), "tried": last.get("tried")}
        if anew and self._may_compact():
            moment = self._moment(tokens_saved)
            (action, reason), lines = timing.decision(history, work, moment, self._settings)
            if action == COMPACT:
                made = self._compacted(moment, moment.size - lines.minimum, view_of)
                record |= {"tried": len(history.messages), "reason": reason, **made}
                work.finished = ""
        work.files = {}  # only the notes need them
        return record | {"time": self._now, "work": vars(work)}

    def _moment(self, tokens_saved: int) -> Moment:
        messages, last, made = self._history.messages, self._last, self._made or {}
        digested = self.standing.count if self.standing else 0
        size = tokens_in(messages[digested:]) - tokens_saved + made.get("tokens", 0)
        newest = min(tokens_in(messages[self._history.answered_messages :]), size)
        extends = made and timing.may_extend(
            self._history, digested, made["tokens"], self._now - made["time"]
        )
        silence = self._now - last.get("time", self._now)
        return Moment(size, newest, digested, last.get("tried"), silence, made["tokens"] if extends else 0)

    def _may_compact(self) -> bool:
        """Not while a reply is unfinished, or a call has no result."""
        history = self._history
        answered = {id(result.call) for result in history.results}
        reply = []
        for message in reversed(history.messages[: history.answered_messages]):
            if message.role != "assistant":
                break
            reply += message.calls
        return (
            self.problem is None
            and 0 < history.answered_messages < len(history.messages)
            and all(id(call) in answered for call in reply)
        )

    def _compacted(self, moment: Moment, most_tokens: int, view_of: Callable[[Result], str]) -> Json:
        """Nothing, if the digest turns out too long to pay."""
        from sift_cli.conversation.digest import Earlier, digest_of

        messages = self._history.messages
        kept = self._made if self._made and moment.extended else {"parts": [], "keys": [], "cuts": []}
        earlier = Earlier(moment.digested, _text(kept["parts"]))
        parts, keys = digest_of(messages, earlier, self._stash, self._settings, view_of)
        tokens = moment.extended + rough(_text(parts))
        if tokens > most_tokens:
            return {}
        numbers = {id(each): at for at, each in enumerate(_attachments(messages))}
        return {
            "digest": self._names[-1],
            "trailing": len(messages) - 1 - self._names.index(self._names[-1]),
            "parts": kept["parts"] + [part if isinstance(part, str) else numbers[id(part)] for part in parts],
            "keys": [*dict.fromkeys(kept["keys"] + keys[:-1]), keys[-1]],
            "cuts": [*kept["cuts"], len(messages)],  # each part has a key for the messages up to its own
            "tokens": tokens,
            "saved": max(0, tokens_in(messages) - tokens),
        }


def _text(parts: list[Any]) -> str:
    return "\n".join([part for part in parts if isinstance(part, str)])


def _attachments(messages: list[Message]) -> list[Any]:
    return [each for message in messages for each in (*message.attachments, *message.result_attachments)]


def _names(messages: list[Message]) -> list[str]:
    """A name for the history up to each message. Instructions, reasoning and cache marks don't count."""
    names, so_far = [], hashlib.sha256(_VERSION)
    for message in messages:
        calls = [[call.id, call.tool, call.arguments] for call in message.calls]
        attachments = _attachments([message])
        texts = [*message.texts, *[result.outline or result.text for result in message.results]]
        if message.role != "system" and (texts or calls or attachments):
            results = [[result.call.id, result.failed] for result in message.results]
            shape = _CANONICAL.encode([message.role, calls, results, attachments, list(map(len, texts))])
            so_far.update("".join([shape, *texts]).encode("utf-8", "surrogatepass"))
        names.append(so_far.hexdigest()[:32])
    return names
