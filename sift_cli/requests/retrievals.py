"""Answer a retrieval that failed where the agent runs, as in a container with no sift or another stash."""

from __future__ import annotations

from collections.abc import Iterable, Set

from sift_cli.calls.call import ToolCall
from sift_cli.conversation.hashing import name_of
from sift_cli.conversation.history import History, Result
from sift_cli.core.errors import SiftError, StashError
from sift_cli.core.patterns import lazy
from sift_cli.core.storage import Stash
from sift_cli.engine import recover, retrieve_tool
from sift_cli.requests.asking import Asked, is_alone, retrievals
from sift_cli.stash import reading
from sift_cli.stash.local import is_key

_NO_SIFT = lazy(
    r"(?im)sh(?:\.exe)?:(?: eval:)?(?: (?:line )?\d+:)? sift: "
    r"|\bexit\w*[ _](?:with )?(?:code|status)\W{1,3}127\b"
    r"|(?:not found|unknown command|no such file or directory):? ['\"]?sift\b"
    r"|\bsift['\"’]?:? (?:command not found|not found|No such file|ENOENT|is not recognized|executable file)"
    r"|^(?:.{0,40}\b)?sift(?:_retrieve failed)?: nothing is stashed under"
)
_HIDES_ERRORS = lazy(r"2> ?/dev/null")
_NO_OUTPUT = lazy(r"(?i)\s*(?:0|\(.{0,40}(?:no output|no content|empty)\))?\s*")
_OPTIONS = ("lines", "grep", "context", "count", "pointer", "query", "budget")
_NEXT_PAGE = lazy(r'for the next page, repeat this call with "offset": \d+\]\Z')
_LONG_TEXT = 1500
_FENCED = lazy(r"(?s)(<(untrusted\w*)>\n)(.*)(\n</\2>\s*)")
_MOST_ANSWERS = 8
_HEADING = "[sift's proxy answers `sift retrieve {}`{}]\n"
_NOT_EXACT = ", but not what the line does with its output: use --lines or --grep"


class Answers:
    """For one request. `session` is what its headers say of the conversation, if anything.

    `given_before` are the keys in messages that the provider holds.
    """

    def __init__(self, stash: Stash, history: History, session: str, given_before: Iterable[str]) -> None:
        self._given_before = set(given_before)
        self._stash = stash
        self._history = history
        self._session = session

    def refused(self, call: ToolCall, keys: Set[str]) -> list[str]:
        """The keys that a call asks for, and that this conversation wasn't given."""
        wanted = [str(asked.arguments.get("key", "")) for asked in retrievals(call)]
        return [key for key in wanted if not self._given(key, keys)]

    def text_for(self, result: Result, keys: Set[str]) -> str | None:
        """What a result should have been, or None to leave it as it is."""
        asked = [
            each._replace(arguments=each.arguments | {"key": key})
            for each in retrievals(result.call)
            if (key := self._given(str(each.arguments.get("key", "")), keys))
        ]
        # Where sift ran, its output stands. So does a user's refusal to run it.
        if not asked or result.call.for_program or not _lacks_sift(result):
            return None
        before, output, after = _without_hosts_words(result.text)
        if is_alone(result.call):
            # A long text is an original that tells of such a failure itself.
            return before + self._answer(asked[0], result.call) + after if len(output) < _LONG_TEXT else None
        answers = [
            _HEADING.format(each.arguments["key"], "" if each.exact else _NOT_EXACT)
            + self._answer(each, result.call).removesuffix("\n")
            for each in asked[:_MOST_ANSWERS]
        ]
        if left := len(asked[_MOST_ANSWERS:]):
            answers.append(f"[{left} more not answered: ask in another call]")
        return "\n".join([before + output.removesuffix("\n"), *answers, after])

    def note_given(self, keys: Iterable[str]) -> None:
        """So that they are still known when the host has replaced its history by a summary."""
        try:
            for key in keys if self._session else ():
                self._stash.remember(self._grant(key), b"given")
        except StashError:
            pass  # they are then answered only while their views are in the request

    def _grant(self, key: str) -> str:
        return name_of(f"{self._session} got {key}")

    def _given(self, wanted: str, keys: Set[str]) -> str | None:
        """The command line also takes the start of a key."""
        start = reading.bare_key(wanted)
        matching = [key for key in keys | self._given_before if key.startswith(start)] if start else []
        if len(matching) == 1:
            return matching[0]
        texts = (text for message in self._history.messages for text in message.texts)
        in_summary = self._session and is_key(start) and any(start in text for text in texts)
        try:
            return start if in_summary and self._stash.recall(self._grant(start)) else None
        except StashError:
            return None

    def _answer(self, asked: Asked, call: ToolCall) -> str:
        if call.tool.endswith(retrieve_tool.NAME):
            return retrieve_tool.answer(self._stash, asked.arguments)
        if asked.arguments.keys() - {"key", "stash-dir", *_OPTIONS}:
            return f"sift: retrieve takes KEY, and these options: --{', --'.join(_OPTIONS)}\n"
        try:
            page = self._piped(asked) if asked.filters else retrieve_tool.page(self._stash, asked.arguments)
        except (SiftError, OSError, ValueError) as error:
            return f"sift: {error}\n"
        return _NEXT_PAGE.sub("ask for the rest with --lines]\n", page) or "(nothing)\n"

    def _piped(self, asked: Asked) -> str:
        """The filters get all that was asked for, not only its first page."""
        given = {name: str(value) for name, value in asked.arguments.items()}
        chunks = recover.retrieve(
            self._stash,
            given["key"],
            lines=given.get("lines"),
            pattern=given.get("grep"),
            context=abs(int(given.get("context", 0))),
            pointer=given.get("pointer"),
            only_count="count" in given,
            query=given.get("query"),
            budget=abs(int(given.get("budget", 0))) or None,
            counted=False,
        )
        text = "".join(reading.as_viewed(self._stash, given["key"], chunks))
        for apply in asked.filters:
            text = apply(text)
        data = text.encode("utf-8", "replace")
        page = data[: retrieve_tool.PAGE_BYTES].decode(errors="ignore")
        if len(data) > retrieve_tool.PAGE_BYTES:
            page = f"{page.rpartition(chr(10))[0] or page}\n[... more follows; ask for less at a time]\n"
        recover.count(self._stash, given["key"], page)
        return page


def _lacks_sift(result: Result) -> bool:
    if _NO_SIFT.search(result.text):
        return True
    hides_errors = any(map(_HIDES_ERRORS.search, result.call.commands))
    return hides_errors and bool(_NO_OUTPUT.fullmatch(result.text)) and is_alone(result.call)


def _without_hosts_words(text: str) -> tuple[str, str, str]:
    """A host's fence around tool output, and its reminders, must stand around the answer too."""
    if fenced := _FENCED.fullmatch(text):
        return fenced[1], fenced[3], fenced[4]
    output, opening, reminders = text.partition("\n<system-reminder>")
    return "", output, opening + reminders
